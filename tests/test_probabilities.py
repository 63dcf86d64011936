"""Calibrated and out-of-fold probabilities, style, giveaways, and the rule for stopping."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import special

import topicbook as tb
from topicbook.chapters.classify import simulation
from topicbook.chapters.planted import planted_texts
from topicbook.classification import fit_and_predict, make_baseline, screening
from topicbook.classification.calibration import calibration_error, fit_weights
from topicbook.classification.giveaways import find_giveaways
from topicbook.evaluation.intervals import clustered_share, share_interval
from topicbook.report import classifier as report

CLASSIFIERS = [
    tb.BlendedClassifier(None, random_state=0),
    tb.EnsembleTopicClassifier(["nmf"], n_components=4, random_state=0),
    make_baseline("TF-IDF + linear SVM"),
]
each_classifier = pytest.mark.parametrize("classifier", CLASSIFIERS, ids=lambda c: type(c).__name__)


def corpus_of(texts, labels, **columns):
    return tb.Corpus.from_frame("made", pd.DataFrame({"text": texts, "label": labels, **columns}))


def test_the_weights_of_a_known_model_are_recovered():
    rng, sizes = np.random.default_rng(0), np.array([1, 3, 6])
    scores = rng.normal(size=(20_000, 3, 2))
    truth = special.softmax(2 * scores[:, :, 0] + np.log(sizes), axis=1)
    y = (truth.cumsum(axis=1) < rng.random((20_000, 1))).sum(axis=1)
    weights, offsets = fit_weights(scores, y, sizes, doubtful=[False, True])
    assert weights == pytest.approx([2, 0], abs=0.08)
    assert offsets == pytest.approx(np.log(sizes), abs=0.1)


@each_classifier
def test_a_rare_class_gets_its_true_share_of_the_probability(classifier):
    texts, topics = planted_texts(10, 2500, 20, noise=0.85)
    is_rare = topics == 0
    labels = np.where(is_rare, "rare", "usual").astype(object)
    labels[800:] = None
    found = fit_and_predict(classifier, corpus_of(texts, labels), n_jobs=1)
    assert found.probabilities[800:, 0].mean() == pytest.approx(0.1, abs=0.025)
    assert calibration_error(found.probabilities[800:], (~is_rare[800:]).astype(int)) < 0.04
    predicted = found.classifier.predict(texts[800:])
    assert np.array_equal(predicted == "rare", found.probabilities[800:, 0] > 0.5)


@each_classifier
@pytest.mark.parametrize("link", ["group", "copy"])
def test_labels_that_can_only_be_memorised_are_not_predicted(classifier, link):
    rng = np.random.default_rng(0)
    own = [" ".join(f"w{n}" for n in rng.integers(300, size=25)) for _ in range(150)]
    labels, texts = np.repeat(["a", "b"] * 75, 3), np.repeat(own, 3).tolist()
    if link == "group":
        texts = [" ".join(rng.permutation(text.split())) for text in texts]
    columns = {"group": np.arange(450) // 3} if link == "group" else {}
    found = fit_and_predict(classifier, corpus_of(texts, labels, **columns), n_jobs=1)
    assert report.accuracy(found)[0] < 62


def test_rows_in_groups_count_as_fewer():
    hits = np.repeat([1] * 6 + [0] * 4, 20)
    assert clustered_share(hits, np.arange(200) // 20) == pytest.approx(share_interval(6, 10))
    assert clustered_share(hits, np.arange(200)) == pytest.approx(share_interval(120, 200))


@pytest.mark.parametrize("lengths", [(4, 16), (3, 8, 24)])
def test_style_is_used_where_the_words_say_nothing(lengths):
    rng, y = np.random.default_rng(0), np.arange(150) % len(lengths)
    words = ["".join(letters) for letters in itertools.product("bcdfg", "aeiou", "klmnp", "aeiou")]
    texts = [
        " ".join(
            " ".join(part) + " ." for part in rng.choice(words, (48 // lengths[c], lengths[c]))
        )
        for c in y
    ]
    blend = tb.BlendedClassifier(None, random_state=0).fit(texts[:90], y[:90])
    assert blend.score(texts[90:], y[90:]) > 0.95 and blend.weights_["style"] > 0.2


def test_slips_in_the_labels_and_giveaways_are_found():
    texts, topics = planted_texts(3, 150, noise=0.6)
    labels = topics.astype(str).astype(object)
    labels[[3, 40]] = "2"
    found = fit_and_predict(CLASSIFIERS[0], corpus_of(texts, labels), n_jobs=1)
    assert {4, 41} <= set(report.probably_mislabelled(found)["row"].head(3))
    assert find_giveaways(texts, topics).empty
    marked = [
        f"{text} {'zzz' * int(topic == 1)}" for text, topic in zip(texts, topics, strict=True)
    ]
    assert find_giveaways(marked, topics).iloc[0].tolist() == [1, "has the word “zzz”", 100, 0]


def test_entm_ts_by_default_copes_with_short_texts_of_many_classes():
    texts, y = planted_texts(25, 1250, 4, noise=0.2)
    default, svm = (
        c.fit(texts[:750], y[:750]).score(texts[750:], y[750:])
        for c in (tb.EnsembleTopicClassifier(random_state=0), CLASSIFIERS[2])
    )
    assert default > svm - 0.05


def literal_p_value(read, n_unread, before):
    found, smallest = before + sum(read), 1
    unseen = next(n for n in itertools.count(1) if found / (found + n) < 0.95)
    for start in range(len(read) + 1):
        n, k = len(read) - start, sum(read[start:])
        urn, wanted = n + n_unread, k + unseen
        ways = sum(math.comb(wanted, i) * math.comb(urn - wanted, n - i) for i in range(k + 1))
        smallest = min(smallest, ways / math.comb(urn, n))
    return smallest


@pytest.mark.parametrize("seed", range(8))
def test_the_stopping_rule_is_the_literal_test(seed):
    rng = np.random.default_rng(seed)
    read = (rng.random(150) < np.linspace(0.8, 0, 150) ** 2).astype(int).tolist()
    n_unread, before = int(rng.integers(10, 90)), int(rng.integers(20))
    assert screening.stopping_p_value(read, n_unread, before) == pytest.approx(
        literal_p_value(read, n_unread, before)
    )
    n = screening.misses_needed(read, n_unread, before)
    assert literal_p_value(read + [0] * n, n_unread - n, before) < 0.005
    assert n == 0 or literal_p_value(read + [0] * (n - 1), n_unread - n + 1, before) >= 0.005


def test_the_rule_keeps_its_promise_on_lists_in_random_order():
    rng, is_wanted = np.random.default_rng(0), np.arange(1200) < 500
    stops = pd.DataFrame([simulation.stop(rng.permutation(is_wanted), 0, 10) for _ in range(100)])
    assert (
        (stops["recall at the stop"] < 95).mean()
        <= 0.05
        < (stops["recall at the first level"] < 95).mean()
    )
    assert stops["read at the stop"].mean() < 99


def test_a_simulated_reviewer_reads_every_record_once_in_the_rankers_order():
    y = np.array([1, 0, 0, 0, 1, 0, 1, 0])
    order = simulation.read_in_order(
        lambda _, unread: np.sort(unread)[::-1], y, np.array([0, 1]), 0, 1
    )
    assert order.tolist() == [0, 1, 7, 6, 5, 4, 3, 2] and screening.share_read(y[order]) == 6 / 8
