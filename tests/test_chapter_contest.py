"""The contest of classifiers: its budget, its validation and its measures."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import topicbook as tb
from topicbook.chapters.classifier_contest import contest, contestants, measures, tuning
from topicbook.chapters.classifier_contest.contest import F1
from topicbook.chapters.planted import planted_texts
from topicbook.classification.evaluation import fit_to_corpus
from topicbook.errors import NoClustersError
from topicbook.evaluation import make_splits

METHODS = contestants.contestants("")


def corpus_of(texts, labels):
    return tb.Corpus.from_frame("my corpus", pd.DataFrame({"text": texts, "label": labels}))


def planted(**options):
    return corpus_of(*planted_texts(2, 120, **options))


def long_table(f1, **columns):
    table = pd.DataFrame(f1).rename_axis("split").reset_index()
    return table.melt("split", var_name="method", value_name=F1).assign(**columns)


def test_every_method_has_nine_candidates_and_the_same_class_weights():
    for method in contestants.contestants("a model").values():
        assert len(set(method.candidates)) == 9 and set(method.powers) == {0, 0.5, 1}


@pytest.mark.parametrize("name", [name for name in METHODS if not name.startswith("words +")])
def test_the_first_candidate_is_the_public_estimator(name):
    corpus, method = planted(noise=0.9), METHODS[name]
    train, test = corpus.take(np.arange(70)), corpus.take(np.arange(70, 120))
    fitted = fit_to_corpus(method.estimator.set_params(random_state=0), train)
    ((numbers, words),) = method.predict(fitted, train, test.documents, method.candidates[:1])
    assert fitted.classes_[numbers].tolist() == fitted.predict(test.documents).tolist()
    assert words == tuning.count_words(fitted)


def test_the_inner_split_keeps_sets_whole_and_two_documents_of_each_class():
    y, linked = np.array([0] * 8 + [1] * 2), np.array([0, 0, 1, 1, 2, 2, 3, 3, 4, 5])
    inner = tuning.inner_split(y, linked, 0)
    assert y[inner.test].tolist() == [0] * 4
    assert not set(linked[inner.train]) & set(linked[inner.test])


def test_tuning_takes_the_best_candidate_and_the_first_of_equals():
    class Scripted(tuning.Contestant):
        def predict(self, fitted, train, documents, candidates):
            right = np.searchsorted(fitted.classes_, fitted.predict(documents))
            return ((right if value == "right" else 1 - right, 1) for value, _ in candidates)

    method = Scripted(METHODS[contestants.SVM].estimator, "", ("wrong", "right"))
    assert method.choose(method.estimator, planted(), 0) == ("right", 0)


def test_the_test_labels_do_not_reach_the_tuning():
    texts, y = planted_texts(2, 120, noise=0.9)
    split = contest.Split(np.arange(80), np.arange(80, 120))
    (_, kept), (_, swapped) = (
        contest.play(corpus_of(texts, labels), METHODS[contestants.SVM], split, 0)
        for labels in (y, np.append(y[:80], 1 - np.asarray(y[80:])))
    )
    assert (kept["value"], kept["power"]) == (swapped["value"], swapped["power"])
    assert kept[F1] > swapped[F1]


def test_indexing_guesses_without_a_cluster_and_hides_no_other_error(monkeypatch):
    def refusing(*arguments):
        raise error("no")

    monkeypatch.setattr("topicbook.classification.latent_topics.count_word_clusters", refusing)
    corpus = planted()
    arguments = corpus, METHODS["indexing by LDA"], make_splits(corpus, 1, 0.3)[0], 0
    error = tb.InputError
    with pytest.raises(tb.InputError):
        contest.play(*arguments)
    error = NoClustersError
    published, tuned = contest.play(*arguments)
    assert published["words"] == 0 and 30 < published[F1] < 37  # F1 is 2/3 and 0
    assert tuned["words"] > 0 and tuned["value"] in (50, 100)


def test_a_sample_drops_the_classes_that_it_leaves_rare():
    corpus = corpus_of([f"text {i}" for i in range(24)], ["a"] * 10 + ["b"] * 10 + ["c"] * 4)
    assert contest.draw_sample(corpus, 23, 0).classes == ["a", "b"]
    assert contest.draw_sample(corpus, 24, 0).classes == ["a", "b", "c"]


def test_the_baseline_sets_words_beside_embeddings(monkeypatch):
    monkeypatch.setattr(
        contestants, "embed_whole", lambda texts, _: np.array([[0.6, 0.8]] * len(texts))
    )
    baseline = contestants.contestants("a model")[contestants.BOTH].estimator
    seen = baseline.fit(["cats", "tax"] * 2, [0, 1] * 2).transform(["cats"])
    assert seen.toarray().tolist() == [pytest.approx([1, 0, 0.6, 0.8])]


def test_the_chi_squared_baseline_keeps_the_words_that_tell():
    counts = sparse.csr_matrix(
        [[1, 1, 0, i % 3] for i in range(6)] + [[1, 0, 1, i % 3] for i in range(6)]
    )
    fitted = contestants.ChiSquared(2).fit(counts, [0] * 6 + [1] * 6, vocabulary=list("abcd"))
    assert fitted.words_.tolist() == ["b", "c"]


def test_a_lead_over_each_corpus_s_best_rival_by_hand():
    one = long_table({"ours": [99, 100, 95], "a": [50] * 3, "b": [98, 97, 90]}, corpus="one")
    two = long_table({"ours": [61, 63, 65], "a": [50] * 3, "b": [9] * 3}, corpus="two")
    reach = 4.302653 * np.sqrt((1 / 3 + 3 / 7) * 4)  # the leads 1, 3 and 5 have variance 4
    assert measures.lead(one, "ours", ["a", "b"])[:3] == pytest.approx((3, 3 - reach, 3 + reach))
    both = measures.lead(pd.concat([one, two]), "ours", ["a", "b"])
    assert both.corpora["rival"].tolist() == ["b", "a"] and both.each.tolist() == [3, 13]
    assert both[:3] == pytest.approx((8, 8 - 12.706205 * 5, 8 + 12.706205 * 5))
    single = pd.concat([one, two]).query("split == 0")
    assert str(measures.lead(single, "ours", ["a", "b"])) == "+6.0 points"


def test_the_standings_measure_both_forms_against_the_tuned_svm():
    svm, shared = contestants.SVM, {"corpus": "c", "seconds": 1}
    tuned = long_table({svm: [70, 72], "ENTM-TS": [65, 69]}, tuned=True, **shared)
    plain = long_table({svm: [10, 12], "ENTM-TS": [60, 60]}, tuned=False, **shared)
    table = measures.standings(pd.concat([tuned, plain]))
    assert table[["method", "form", F1, measures.LEAD]].to_numpy().tolist() == [
        [svm, "tuned", 71, 0],
        ["ENTM-TS", "tuned", 67, -4],
        ["ENTM-TS", "as published", 60, -11],
    ]
