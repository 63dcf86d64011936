"""The five models that take texts."""

import functools
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.metrics import homogeneity_score

from topicbook import InputError, TextVectorizer
from topicbook.errors import NoClustersError
from topicbook.extras import has_neural, require
from topicbook.models import make_model, manifold
from topicbook.models.combinedtm import divergence, encoder_layers
from topicbook.models.etm import negative_elbo
from topicbook.models.lda2vec import Pairs, sampling_loss
from topicbook.models.training import EarlyStopping, seeded_torch
from topicbook.text.embeddings import MULTILINGUAL_MINILM, embed
from topicbook.text.light_encoder import ENGLISH_MINILM

pytestmark = pytest.mark.skipif(not has_neural(), reason="needs the neural extra")

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
THEMES = [
    ["cat", "dog", "horse", "rabbit", "sheep", "goat", "mouse", "wolf"],
    ["tax", "vote", "senate", "law", "budget", "party", "mayor", "court"],
    ["сказка", "книга", "ёжик", "школа", "мама", "лес", "река", "зима"],
]
BRIEF = {
    "BERTopic": {"embedding_model": MINILM},
    "CombinedTM": {"embedding_model": MINILM, "n_epochs": 200},
    "ETM": {"n_dimensions": 50, "word_epochs": 100},
    "LDA2Vec": {"n_dimensions": 20, "batch_size": 512, "word_epochs": 100},
    "Top2Vec": {"embedding_model": MINILM},
    "doc2vec": {"speed": "deep-learn"},
}


def write(n, seed):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(THEMES[i % 3], 20)) for i in range(n)]


TEXTS, UNSEEN = write(90, 0), write(6, 1)


@functools.cache
def fitted(name):
    model = make_model(name.replace("doc2vec", "Top2Vec"), n_components=3, random_state=0)
    return model.set_params(**BRIEF[name]).fit([*TEXTS, "the", None])


@pytest.fixture(params=BRIEF)
def model(request):
    return fitted(request.param)


def test_planted_topics_are_recovered_in_any_script(model):
    assert homogeneity_score(np.arange(90) % 3, model.labels_[:90]) > 0.9
    for theme, label in zip(THEMES, model.predict(UNSEEN[:3]), strict=True):
        assert set(model.top_words(3)[label]) <= set(theme)


def test_topics_are_over_the_vectorizers_vocabulary(model):
    assert model.vocabulary_.tolist() == TextVectorizer().fit(TEXTS).vocabulary_.tolist()
    assert model.components_.shape == (3, 24)
    assert model.signed or min(model.components_.min(), model.doc_topics_.min()) >= 0


def test_empty_documents_keep_their_rows(model):
    assert model.labels_[90:].tolist() == model.predict(["", "zebra"]).tolist() == [-1, -1]
    assert not model.doc_topics_[90:].any()
    assert model.transform([]).shape == (0, 3)


def test_each_row_is_placed_alone_and_as_in_training(model):
    together = model.transform(pd.Series([*UNSEEN, *TEXTS], index=range(96, 0, -1)))
    np.testing.assert_allclose(together[6:], model.doc_topics_[:90], atol=1e-9)
    np.testing.assert_allclose(together[:6], [model.transform([t])[0] for t in UNSEEN], atol=1e-9)


def test_a_pickle_holds_no_object_of_the_neural_packages(model):
    stored = pickle.dumps(model)
    assert not any(name in stored for name in (b"torch", b"umap", b"hdbscan", b"gensim"))
    assert (pickle.loads(stored).transform(UNSEEN) == model.transform(UNSEEN)).all()


def test_a_clone_repeats_quietly_and_leaves_global_state_alone(model, capfd, recwarn):
    def states():
        numpy_state = np.random.get_state()  # noqa: NPY002
        torch_state = require("torch").get_rng_state().tolist()
        return pickle.dumps((random.getstate(), numpy_state, torch_state))

    before = states()
    again = clone(model).fit([*TEXTS, "the", None])
    assert (again.components_ == model.components_).all()
    assert (again.doc_topics_ == model.doc_topics_).all()
    assert states() == before
    assert capfd.readouterr() == ("", "")
    assert not recwarn.list


@pytest.mark.parametrize("name", [name for name in BRIEF if name != "doc2vec"])
def test_bad_input_is_refused(name):
    for texts, settings, message in [
        ("one string", {}, "list of texts"),
        (sparse.csr_matrix(np.eye(3)), {}, "not counts"),
        (TEXTS[:2], {"n_components": 5}, "non-empty documents"),
        (TEXTS, {"n_components": 0}, "whole number"),
        (TEXTS, {"vectorizer": "en"}, "TextVectorizer"),
    ]:
        with pytest.raises(InputError, match=message):
            make_model(name, **settings).fit(texts)


def test_bertopic_sizes_and_limits_share_one_reduction(monkeypatch):
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(THEMES[0] + THEMES[1], 4)) for _ in range(90)]
    model = clone(fitted("BERTopic")).set_params(n_components=None, min_topic_size=2).fit(texts)
    assert len(model.components_) == model.n_found_ > 4
    assert (model.labels_ == model.clusters_).all()
    assert -1 in model.labels_

    monkeypatch.setattr(manifold, "fuzzy_graph", None)
    assert len(model.set_params(n_components=4).fit(texts).components_) == 4
    model.set_params(n_components=50, min_topic_size=4).fit(texts)
    assert len(model.components_) == model.n_found_ < 50


def test_top2vec_merges_down_to_the_limit_quietly(capfd):
    model = clone(fitted("Top2Vec")).set_params(n_components=1).fit(TEXTS)
    assert (model.n_found_, model.doc_topics_.shape) == (3, (90, 1))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["BERTopic", "Top2Vec"])
def test_no_clusters_says_what_to_change(name):
    with pytest.raises(NoClustersError, match=r"no clusters.*Lower min_topic_size \(45\)"):
        clone(fitted(name)).set_params(min_topic_size=45).fit(TEXTS)


def test_top2vec_refuses_an_unknown_speed():
    with pytest.raises(InputError, match="deep-learn"):
        make_model("Top2Vec", speed="slow").fit(TEXTS)


@pytest.mark.parametrize("name", ["BERTopic", "Top2Vec", "CombinedTM"])
def test_an_encoder_is_needed(name):
    with pytest.raises(InputError, match="needs an embedding_model"):
        make_model(name, embedding_model="none").fit(TEXTS)


@pytest.mark.parametrize(
    ("opening", "language", "encoder"),
    [
        ("", "en", ENGLISH_MINILM),
        ("", "de", MULTILINGUAL_MINILM),
        ("und nicht der ist auch eine ", "en", MULTILINGUAL_MINILM),
        ("გამარჯობა მსოფლიო ", "en", MULTILINGUAL_MINILM),
    ],
)
def test_only_english_gets_the_english_encoder(opening, language, encoder, monkeypatch):
    used = set()

    def record(texts, model):
        used.add(model)
        return np.random.default_rng(0).random((len(texts), 4))

    monkeypatch.setattr("topicbook.models.text_model.embed", record)
    model = make_model("CombinedTM", n_epochs=1, vectorizer=TextVectorizer(language))
    model.fit([opening + " ".join(THEMES[i % 2]) for i in range(20)])
    assert used == {encoder} == {model.embedding_model_}


def test_a_bertopic_saved_by_the_first_release_still_predicts():
    model = pickle.loads(pickle.dumps(fitted("BERTopic")))
    del model.embedding_model_, model.cells_
    assert (model.transform(UNSEEN) == fitted("BERTopic").transform(UNSEEN)).all()


def test_combinedtm_arrays_give_the_networks_posterior_mean():
    model = pickle.loads(pickle.dumps(fitted("CombinedTM")))
    with seeded_torch(0) as torch:
        nn, counts = torch.nn, model.vectorizer_.transform(UNSEEN).toarray()
        inputs = torch.tensor(np.hstack([counts, embed(UNSEEN, MINILM)])).float()
        network = nn.Sequential(
            nn.Linear(24 + 384, 9), nn.Softplus(), nn.Linear(9, 6), nn.BatchNorm1d(6, affine=False)
        )
        network(inputs)  # moves the batch statistics
        expected = network.eval()(inputs)[:, :3].softmax(1).detach()
    model.layers_ = encoder_layers(network)
    np.testing.assert_allclose(model.transform(UNSEEN), expected, atol=1e-6)


def test_combinedtm_divergence_is_torchs():
    torch = require("torch")
    values = torch.tensor(np.random.default_rng(0).normal(size=(4, 2, 3)))
    normals = [torch.distributions.Normal(values[i], (values[i + 1] / 2).exp()) for i in (0, 2)]
    expected = torch.distributions.kl_divergence(*normals).sum(1)
    np.testing.assert_allclose(divergence(*values), expected)


def test_etm_loss_is_the_negative_elbo():
    rng = np.random.default_rng(0)
    (mean, log_variance, noise), logits = rng.normal(size=(3, 1, 4)), rng.normal(size=(4, 6))
    counts, deviation = rng.poisson(2, (1, 6)), np.exp(log_variance / 2)
    kl = -stats.norm(mean, deviation).entropy() + (np.log(2 * np.pi) + mean**2 + deviation**2) / 2
    words = softmax(mean + deviation * noise) @ softmax(logits, axis=1)
    tensors = map(require("torch").tensor, (mean, log_variance, noise, logits))
    loss = negative_elbo(sparse.csr_matrix(counts, dtype=float), *tensors)
    assert loss.item() == pytest.approx(kl.sum() - (counts * np.log(words)).sum())


def test_lda2vec_loss_is_negative_sampling():
    rng = np.random.default_rng(0)
    (context, target), negatives = rng.normal(size=(2, 1, 4)), rng.normal(size=(15, 4))
    expected = np.log(expit(context[0] @ target[0])) + np.log(expit(-negatives @ context[0])).sum()
    loss = sampling_loss(*map(require("torch").tensor, (context, target, negatives)))
    assert loss.item() == pytest.approx(-expected)


def test_lda2vec_pairs_are_all_and_only_the_neighbours():
    groups = [range(12), range(12, 14), range(14, 15)]
    _, pivots, targets, _ = Pairs([list(map(str, group)) for group in groups], 0).draw(5000)
    expected = {(a, b) for group in groups for a in group for b in group if 0 < abs(a - b) <= 5}
    assert set(zip(pivots, targets, strict=True)) == expected | {(14, 14)}


def test_only_steady_top_words_have_converged():
    rng, steady, moving = np.random.default_rng(0), EarlyStopping(), EarlyStopping()
    topics = rng.random((3, 200))
    assert [steady.converged(topics) for _ in range(21)] == [False] * 20 + [True]
    assert not any(moving.converged(rng.random((3, 200))) for _ in range(40))
