"""TopicMap: its graph against literal computations, its contract, its words and its encoder."""

import functools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.utils import estimator_checks

import topicbook as tb
from topicbook.chapters.planted import planted_texts
from topicbook.models import communities, neighbours, topic_map
from topicbook.models.description import name_topics
from topicbook.text import light_encoder
from topicbook.text.light_encoder import ENGLISH_MINILM
from topicbook.text.passages import embed_whole, passages

TEXTS, TOPICS = planted_texts(5, 400)
offline = functools.partial(tb.models.TopicMap, embedding_model=None, random_state=0)


@pytest.fixture(scope="module")
def model():
    return offline().fit([*TEXTS, "", None, "the"])


def test_planted_topics_and_their_number_are_found(model):
    assert len(model.names_) == 5 and model.has_structure_
    assert adjusted_mutual_info_score(TOPICS, model.labels_[:400]) > 0.98
    assert sorted({word[5] for word in top}.pop() for top in model.top_words(5)) == list("01234")
    assert model.stability_.min() > 0.9 and model.labels_[400:].tolist() == [-1] * 3


def test_real_posts_with_the_encoder():
    corpus = tb.load_corpus("20-newsgroups-6").sample(500)
    fitted = tb.models.TopicMap(random_state=0).fit([*corpus.texts, "what is it", "?!"])
    assert adjusted_mutual_info_score(corpus.labels, fitted.labels_[:500]) > 0.7
    assert fitted.labels_[500] >= 0 and fitted.labels_[501] == -1
    new = ["The goalie stopped the puck in overtime", "The shuttle reached orbit"]
    classes = [
        pd.Series(corpus.labels[fitted.labels_[:500] == t]).mode()[0] for t in fitted.predict(new)
    ]
    assert classes == ["rec.sport.hockey", "sci.space"]


def test_new_documents_are_placed_alone_and_as_in_the_fit(model):
    weights = model.transform(pd.Series(TEXTS, range(400, 0, -1)))
    assert np.allclose(weights, model.doc_topics_[:400]) and np.allclose(weights.sum(axis=1), 1)
    assert np.array_equal(weights.argmax(axis=1), model.labels_[:400])
    assert [model.predict([text])[0] for text in TEXTS[:9]] == model.labels_[:9].tolist()
    pd.testing.assert_frame_equal(model.levels(TEXTS), model.levels_[:400])
    assert model.transform([]).shape == (0, 5) and model.predict(["zebra"]).tolist() == [-1]


def test_the_levels_nest(model):
    levels = model.levels_[:400]
    assert (levels.groupby("fine_topic")["topic"].nunique() == 1).all()
    assert (levels.groupby("topic")["broad_topic"].nunique() == 1).all()
    assert levels["broad_topic"].nunique() < 5 < levels["fine_topic"].nunique()
    assert levels["fine_topic"].nunique() == levels["fine_topic_name"].nunique()


@pytest.mark.parametrize("k", [1, 2, 12, 70])
def test_a_given_number_of_topics_is_met_exactly(k):
    fitted = offline(k).fit(TEXTS)
    sizes = np.bincount(fitted.labels_)
    assert len(sizes) == len(set(fitted.names_)) == k and sizes.min() > 0
    assert (np.diff(sizes) <= 0).all()


def test_neither_order_nor_copies_change_the_graph(model):
    again = offline().fit([*TEXTS[::-1], *TEXTS[:50] * 3])
    assert adjusted_mutual_info_score(again.labels_[:400][::-1], model.labels_[:400]) == 1
    assert np.allclose(again.scores_, model.scores_)


def test_texts_beyond_the_graphs_size_join_the_nearest_topic(monkeypatch):
    monkeypatch.setattr(topic_map, "GRAPH_SIZE", 150)
    assert adjusted_mutual_info_score(TOPICS, offline().fit(TEXTS).labels_) > 0.95


def test_topics_with_one_name_are_merged(model):
    merged = model.levels(names=["a", "Sport", "b", "sport", "c"])
    assert set(merged["topic"][np.isin(model.labels_, [1, 3])]) == {1}
    assert set(merged["topic_name"].dropna()) == {"a", "Sport", "b", "c"}
    assert merged.groupby("topic")["broad_topic"].nunique().max() == 1


@pytest.mark.parametrize(("n", "length"), [(60, 40), (300, 8), (1000, 30)])
def test_random_words_have_no_structure(n, length):
    rng, shares = np.random.default_rng(n), 1 / np.arange(1, 801)
    words = rng.choice(800, (n, length), p=shares / shares.sum())
    texts = [" ".join(f"word{w}" for w in row) for row in words]
    assert not offline().fit(texts + [f"{text} news" for text in texts[:10]]).has_structure_


def test_neighbours_are_those_of_the_dense_similarities(monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK", 37)
    rng = np.random.default_rng(0)
    words = sparse.hstack([sparse.random(200, 9, 0.5, rng=0), sparse.random(200, 300, 0.02, rng=1)])
    vectors = neighbours.Vectors(rng.normal(size=(200, 6)), words.tocsr())
    dense = np.hstack([vectors.meaning, words.toarray()])
    expected = np.argsort(-dense @ dense.T + 1e9 * np.eye(200), axis=1)[:, :30]
    assert np.array_equal(neighbours.nearest_neighbours(vectors), expected)


def test_a_hierarchys_labels_are_the_nearest_centres(model):
    vectors = model.vectors(TEXTS)
    graph = neighbours.link(neighbours.nearest_neighbours(vectors))
    hierarchy = communities.Hierarchy(vectors, graph, 0)
    centres = vectors.centres(hierarchy.groups[9][hierarchy.pieces])
    assert np.array_equal(hierarchy.labels(9), communities.similarity(vectors, centres).argmax(1))


def test_fillers_go_and_phrases_and_written_forms_come():
    rng = np.random.default_rng(0)
    themes = ["Prime Minister elections voting", "studies studies study molecules"]
    texts = [
        f"said said {themes[i % 2]}, " + " ".join(f"w{n}" for n in rng.integers(900, size=40))
        for i in range(60)
    ]
    words = tb.TextVectorizer(stem=True).fit(texts)
    first, second = tb.models.distinctive_words(words, texts, np.arange(60) % 2, 3)
    assert "prime minister" in first and "said" not in " ".join(first + second).split()
    assert "studies" in " ".join(second) and "studi" not in " ".join(second).split()


def test_names_differ_even_if_the_words_do_not():
    assert name_topics([["tax"], ["tax"], []]) == ["tax", "tax, topic 1", "topic 2"]


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    estimator_checks.check_estimator(offline(), on_skip=None)
    for name in ("no_attributes_set_in_init", "get_params_invariance", "set_params"):
        getattr(estimator_checks, f"check_{name}")("TopicMap", offline())


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        ("one string", {}, "list of texts"),
        (sparse.csr_matrix(np.eye(3)), {}, "not counts"),
        (TEXTS[:4] * 9, {}, "at least 10 different texts with words, but there are 4"),
        (TEXTS, {"n_components": 0}, "whole number"),
        (TEXTS[:20], {"n_components": 21}, "21 topics"),
        (["Die Katze ist nicht auf dem Dach und der Hund auch nicht"] * 20, {}, "look German"),
        (TEXTS, {"embedding_model": 3}, "name or a folder"),
    ],
)
def test_mistakes_are_named(texts, settings, message):
    with pytest.raises(tb.InputError, match=message):
        offline(**settings).fit(texts)


def test_it_is_a_criterion_and_the_default_one_never_embeds(monkeypatch):
    monkeypatch.setattr("topicbook.k_selection.choose.embed_whole", None)
    assert tb.choose_k(TEXTS, criterion="topic_map", embedding_model=None).best_k == 5
    assert tb.choose_k(TEXTS, range(2, 8), n_jobs=1).best_k == 5


def test_a_vector_does_not_depend_on_its_batch_and_needs_no_torch(tmp_path, monkeypatch):
    monkeypatch.setenv("TOPICBOOK_CACHE", str(tmp_path / "alone"))
    script = f"""
import sys, numpy
from topicbook.text import embed
numpy.save({str(tmp_path / "alone.npy")!r}, embed(["A cat sleeps."], {ENGLISH_MINILM!r}))
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    monkeypatch.setenv("TOPICBOOK_CACHE", str(tmp_path / "together"))
    cat, kitten, tax = tb.text.embed(
        ["A cat sleeps.", "A kitten naps.", "Tax " * 99], ENGLISH_MINILM
    )
    assert (
        np.array_equal(cat, np.load(tmp_path / "alone.npy")[0]) and cat @ kitten > cat @ tax + 0.3
    )


def test_the_end_of_a_long_text_counts():
    opening, end = (
        "The committee met on Tuesday. " * 70,
        "The rocket reached orbit around Mars. " * 50,
    )
    plain, whole, space = embed_whole([opening, opening + end, "spaceflight"], ENGLISH_MINILM)
    assert whole @ space > plain @ space + 0.1
    assert "".join(passages("猫" * 500)) == "猫" * 500 and len(passages("word " * 9999)) == 4


@pytest.mark.parametrize("cause", ["cannot be fetched", "checksum"])
def test_an_encoder_that_cannot_be_had_names_the_setting(cause, monkeypatch, tmp_path):
    def download(*_, **__):
        if cause != "checksum":
            raise ConnectionError
        (tmp_path / "file").write_text("other content")
        return tmp_path / "file"

    monkeypatch.setenv("TOPICBOOK_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("topicbook.text.embeddings._load", lambda *_: light_encoder.LightEncoder())
    with pytest.raises(tb.InputError, match=f"(?s){cause}.*embedding_model=None"):
        tb.models.TopicMap().fit(TEXTS)
