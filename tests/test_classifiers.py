import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.class_weight import compute_sample_weight

import topicbook as tb
from topicbook.chapters.planted import planted_texts
from topicbook.classification import Blend, Forest, evaluation, index_by_topics, make_splits
from topicbook.classification.lean import forward_selection
from topicbook.classification.word_groups import Group, merge, rank, trim

CLASSIFIERS = [
    tb.LatentTopicClassifier(random_state=0),
    tb.TopicInformedClassifier(random_state=0),
    tb.TextNetTopicsClassifier(n_components=6, random_state=0),
    tb.EnsembleTopicClassifier(n_components=4, random_state=0),
    tb.LeanTopicClassifier(random_state=0),
    tb.BlendedClassifier(None, random_state=0),
]
each = pytest.mark.parametrize("classifier", CLASSIFIERS, ids=lambda c: type(c).__name__)
TEXTS, TOPICS = planted_texts(3, 120)
LABELS = np.array(["cats", "dogs", "eels"])[TOPICS]


@each
def test_three_classes_in_cross_validation_with_arrow_columns(classifier):
    texts, labels = (
        pd.Series(column, index=range(500, 620), dtype="str") for column in (TEXTS, LABELS)
    )
    assert cross_val_score(classifier, texts, labels, cv=2).mean() > 0.9


@each
def test_unlabelled_rows_are_left_out_and_unknown_words_get_an_answer(classifier):
    fitted = clone(classifier).fit([*TEXTS, "zebra zebra", None], [*LABELS, None, np.nan])
    assert fitted.n_unlabelled_ == 2 and list(fitted.classes_) == ["cats", "dogs", "eels"]
    without = clone(classifier).fit(TEXTS, LABELS).decision_function(TEXTS)
    slack = 0.01 * isinstance(classifier, tb.BlendedClassifier)  # it learns how rare words are
    assert np.abs(fitted.decision_function(TEXTS) - without).max() <= slack
    assert set(pickle.loads(pickle.dumps(fitted)).predict(["zebra", "", None])) <= set(LABELS)
    assert fitted.score([TEXTS[0], TEXTS[1]], ["cats", None]) == 1


@each
def test_counts_with_a_vocabulary(classifier):
    words = tb.TextVectorizer()
    counts = words.fit_transform(TEXTS)
    fitted = clone(classifier).fit(counts[:90], TOPICS[:90], vocabulary=words.vocabulary_)
    assert fitted.score(counts[90:], TOPICS[90:]) > 0.9
    assert list(fitted.topic_model_.vocabulary_) == list(words.vocabulary_)


@each
def test_test_documents_cannot_affect_anything_learned(classifier):
    fitted = clone(classifier).fit(TEXTS[:90], LABELS[:90])
    before = pickle.dumps(fitted)
    alone = fitted.decision_function(TEXTS[90:91])
    among = fitted.decision_function([TEXTS[90], *["topic1word0 zebra " * 50] * 29])
    assert np.allclose(alone[0], among[0]) and pickle.dumps(fitted) == before
    assert "zebra" not in fitted.vectorizer_.vocabulary_


def test_the_evaluation_shows_fit_only_the_training_side(monkeypatch):
    seen, fit = [], tb.TextVectorizer.fit_transform
    monkeypatch.setattr(
        tb.TextVectorizer,
        "fit_transform",
        lambda self, X, **kw: seen.extend(X) or fit(self, X, **kw),
    )
    corpus = tb.Corpus.from_frame("planted", pd.DataFrame({"text": TEXTS, "label": LABELS}))
    splits = make_splits(corpus, 1, seed=5)
    evaluation.evaluate(corpus, {str(i): c for i, c in enumerate(CLASSIFIERS)}, splits, n_jobs=1)
    assert set(seen) == {TEXTS[row] for row in splits[0].train}


@each
@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a"] * 120, "120 labelled documents have 1"),
        (["a"] * 119 + ["b"], "'b' has 1"),
        (["a", "b"], "120 documents"),
    ],
)
def test_unusable_labels_are_named(classifier, labels, message):
    with pytest.raises(tb.InputError, match=message):
        clone(classifier).fit(TEXTS, labels)


@pytest.mark.parametrize("kind", [tb.LatentTopicClassifier, tb.EnsembleTopicClassifier])
def test_a_k_that_was_asked_for_is_never_cut_down_but_a_default_fits_itself(kind):
    with pytest.raises(tb.InputError, match="Cannot fit 30 topics to 12 non-empty documents"):
        kind(n_components=30).fit(TEXTS[:12], LABELS[:12])
    assert len(kind().fit(TEXTS[:12], LABELS[:12]).topic_model_.components_) <= 12


def test_indexing_by_hand():
    topics = np.array([[6.0, 1, 3, 0], [2, 12, 6, 0]])  # as shares: .6 .1 .3 and .1 .6 .3
    index = index_by_topics([[2, 0, 1, 5], [0, 0, 0, 1]], topics)
    first = (2 * 6 / 7 + 1 / 2) / 3
    assert np.allclose(index, [[first, 1 - first], [0.5, 0.5]])


def test_indexing_takes_any_non_negative_model():
    assert (
        tb.LatentTopicClassifier(3, topic_model="nmf").fit(TEXTS, LABELS).score(TEXTS, LABELS) > 0.9
    )
    with pytest.raises(tb.InputError, match="non-negative"):
        tb.LatentTopicClassifier(3, topic_model="lsi").fit(TEXTS, LABELS)


@pytest.mark.parametrize(
    ("name", "floor"), [("20-newsgroups-4", 82), ("reuters-r8", 90), ("bbc-news", 90)]
)
def test_latent_topics_with_defaults_on_real_corpora(name, floor, real):
    corpus = real(name) if name == "bbc-news" else tb.load_corpus(name)
    scores = evaluation.evaluate(
        corpus, {"ours": CLASSIFIERS[0]}, make_splits(corpus, 1), baselines=False, n_jobs=1
    )
    assert scores["accuracy"][0] > floor


def test_topic_informed_features_are_words_then_topics():
    fitted = tb.TopicInformedClassifier(
        tb.models.NMF(3), RandomForestClassifier(5), random_state=0
    ).fit(TEXTS, LABELS)
    assert (
        fitted.classifier_.n_features_in_ == 60 + 3 and fitted.classifier_.random_state is not None
    )
    assert np.allclose(fitted.predict_proba(TEXTS).sum(axis=1), 1)


def test_merging_takes_the_closest_pair_first_and_repeats():
    a, b, c = (Group(tuple(range(n)), (name,)) for n, name in [(8, "a"), (10, "b"), (11, "c")])
    assert [sorted(g.sources) for g in merge([a, b, c], 0.7, 1)] == [["b", "c"], ["a"]]
    assert [sorted(g.sources) for g in merge([a, b, c], 0.7, 2)] == [["a", "b", "c"]]  # 8 / 11
    assert len(merge([a, b, c], 0.95, 3)) == 3


@pytest.mark.parametrize("scoring", ["out-of-bag", "monte-carlo"])
def test_the_informative_words_survive_and_rank_first(scoring):
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    X = rng.random((200, 8))
    X[:, 5] += y
    X, groups = (
        sparse.csc_matrix(X),
        [Group((0, 1, 2, 3), ("noise",)), Group((4, 5, 6, 7), ("signal",))],
    )
    best = rank(X, y, np.arange(200), trim(X, y, groups, 1), scoring, 0)[0]
    assert best.columns == (5,) and best.score > 95


@pytest.mark.parametrize("sizes", [{"scoring": "out-of-bag"}, {"n_words": 20, "group_size": 10}])
def test_a_selector_exposes_its_choice_and_feeds_a_pipeline(sizes):
    ensemble = clone(CLASSIFIERS[3]).set_params(**sizes)
    pipeline = make_pipeline(ensemble, LogisticRegression(C=100)).fit(TEXTS, LABELS)
    selector, ranking = pipeline[0], pipeline[0].ranking_
    assert pipeline.score(TEXTS, LABELS) > 0.9 and ranking["score"].is_monotonic_decreasing
    assert set(selector.words_) == set(ranking[ranking["chosen"]]["words"].sum())
    assert list(selector.vectorizer_.vocabulary_[selector.get_support()]) == list(
        selector.get_feature_names_out()
    )
    assert {source.split()[0] for source in ranking["sources"].sum()} == {"LSI", "NMF", "LDA"}
    assert len(ranking) == 12 - selector.n_merges_ and ranking["words"].map(len).max() == 10


def test_forward_selection_is_a_literal_search_over_ridge_regressions():
    rng = np.random.default_rng(0)
    X, y = rng.poisson(0.7, (60, 12)).astype(float), rng.choice(3, 60, p=[0.6, 0.3, 0.1])
    weights, targets, order = compute_sample_weight("balanced", y), np.eye(3)[y], []

    def loss(columns):
        ridge = Ridge(20).fit(X[:, columns], targets, weights)
        errors = (ridge.predict(X[:, columns]) - targets) ** 2
        return weights @ errors.sum(axis=1) + 20 * (ridge.coef_**2).sum()

    for _ in range(6):
        order.append(min(set(range(12)) - set(order), key=lambda column: loss([*order, column])))
    assert forward_selection(sparse.csr_matrix(X), y, 6).tolist() == order


def test_entm_ts_ranks_alike_on_one_core_and_on_two():
    texts, y = planted_texts(3, 120, noise=0.6)
    one, two = (
        tb.EnsembleTopicClassifier(n_components=4, random_state=0, n_jobs=n).fit(texts, y).ranking_
        for n in (1, 2)
    )
    assert one.equals(two)


def test_the_blend_reads_a_compound_that_it_has_never_seen():
    texts = ["Katzenfutter Katzenkorb", "Steuerrecht Steuerlast", "Katzenhaar", "Steuerjahr"] * 5
    blend = tb.BlendedClassifier(None, language="de", random_state=0)
    blend.fit(texts, ["Tier", "Amt"] * 10)
    assert blend.predict(["Steuerberater", "Katzenklappe"]).tolist() == ["Amt", "Tier"]


def test_a_blend_leans_on_the_view_that_knows():
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    views = {"signal": rng.normal(2 * y)[:, None], "noise": rng.normal(size=(300, 20))}
    signal, noise = Blend(dict.fromkeys(views, LogisticRegression())).fit(views, y).weights_
    assert signal > 3 * noise


def test_one_tree_makes_scikit_learns_splits():
    """With one feature, nothing is random but the bag, and pure leaves fix every prediction."""
    x = np.arange(40.0).repeat(20)[:, None]
    y = (x[:, 0] // 5 % 3).astype(int)
    probes = np.arange(0, 45, 0.4)[:, None] + 0.01
    assert np.array_equal(
        Forest(1, 0).fit(x, y).predict(probes),
        RandomForestClassifier(1, random_state=0).fit(x, y).predict(probes),
    )


@pytest.mark.parametrize("name", ["20-newsgroups-2", "reuters-r4"])
def test_the_forest_agrees_with_scikit_learns_as_two_of_its_seeds_do(name):
    corpus = tb.load_corpus(name)
    X, y = (
        tb.TextVectorizer(max_words=50, weighting="relative").fit_transform(corpus.texts),
        corpus.labels,
    )
    ours = Forest(200, random_state=0).fit(X[::2], y[::2])
    first, second = (
        RandomForestClassifier(200, oob_score=True, random_state=s).fit(X[::2], y[::2])
        for s in (0, 1)
    )

    def gap(a, b):
        return np.abs(a.predict_proba(X[1::2]) - b.predict_proba(X[1::2])).mean()

    assert gap(ours, first) < 1.25 * gap(second, first)
    assert len(ours.nodes_) == pytest.approx(sum(tree.tree_.node_count for tree in first), rel=0.05)
    assert np.abs(ours.oob_proba_ - first.oob_decision_function_).mean() < 0.06
