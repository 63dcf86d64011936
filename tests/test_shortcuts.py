"""Each piece that was written for speed gives what the plain way gives."""

import os
import pickle
import threading

import numpy as np
import pytest
from sklearn import decomposition, metrics
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import topicbook as tb
from topicbook import tasks
from topicbook.chapters.planted import planted_texts
from topicbook.classification.blend import Blend
from topicbook.classification.latent_topics import _accuracies
from topicbook.classification.naive_bayes import NaiveBayesScore
from topicbook.evaluation import inner_folds
from topicbook.evaluation.scores import macro_f1
from topicbook.text import tokens

TEXTS, Y = planted_texts(5, 300, 8, noise=0.7)
COUNTS = tb.TextVectorizer().fit_transform(TEXTS)


@pytest.mark.filterwarnings("ignore:Maximum number of iterations")
@pytest.mark.parametrize("k", [1, 5, 20, 40])
def test_nmf_is_scikit_learns(k):
    ours = tb.models.NMF(k, max_iter=30, random_state=0).fit(COUNTS)
    peer = decomposition.NMF(k, init="nndsvd", max_iter=30, random_state=tasks.draw_seeds(0, 1)[0])
    peer.fit(TfidfTransformer().fit_transform(COUNTS))
    assert np.allclose(ours.components_, peer.components_, atol=1e-3)


@pytest.mark.parametrize("n_words", [1, 7, 100])
def test_the_score_of_a_group_is_that_of_scikit_learns_naive_bayes(n_words):
    X = tb.text.weigh(COUNTS, "relative").tocsc()[:, :n_words]
    linked = np.where(Y == 0, -1, np.arange(len(Y)))  # one class is never held out
    folds, tfidf = inner_folds(Y, linked, 3, 0), TfidfTransformer().fit_transform(X.tocsr())
    bayes = MultinomialNB(alpha=0.1, fit_prior=False)
    predicted = [bayes.fit(tfidf[train], Y[train]).predict(tfidf[test]) for train, test in folds]
    truth = np.concatenate([Y[test] for _, test in folds])
    expected = 100 * metrics.f1_score(truth, np.concatenate(predicted), average="macro")
    assert NaiveBayesScore(Y, linked, 0)(X) == pytest.approx(expected)


def test_macro_f1_counts_a_class_that_is_only_predicted():
    assert macro_f1(["a", "a", "b"], ["a", "c", "b"]) == pytest.approx(100 * (2 / 3 + 1 + 0) / 3)


def test_the_svms_search_scores_as_a_grid_search_does():
    features = tb.models.LDA(8, random_state=0).fit_transform(COUNTS)
    fold, grid = (np.arange(200), np.arange(200, 300)), {"svc__C": [1, 10], "svc__gamma": [0.01, 1]}
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=[fold]).fit(features, Y)
    settings = [tuple(setting.values()) for setting in search.cv_results_["params"]]
    assert _accuracies(features, Y, *fold, settings) == list(search.cv_results_["mean_test_score"])


@pytest.mark.parametrize(("n", "share", "n_fits"), [(6000, 0.5, 2), (6000, 0.01, 4), (500, 0.5, 6)])
def test_a_quick_blend_validates_until_it_has_enough_of_each_class(n, share, n_fits):
    class Counted(LogisticRegression):
        def fit(self, X, y):
            fits.append(len(y))
            return super().fit(X, y)

    fits, y = [], (np.arange(n) < share * n).astype(int)
    gaps = []
    for seed in range(8):
        views = {"x": np.random.default_rng(seed).normal(y)[:, None]}
        quick = Blend({"x": Counted()}, quick=True).fit(views, y)
        whole = Blend({"x": LogisticRegression()}).fit(views, y)
        gaps.append(np.abs(quick.predict_proba(views) - whole.predict_proba(views)).mean())
    assert len(fits) == 8 * n_fits and np.mean(gaps) < 0.02


def test_remembered_tokens_cannot_be_changed_and_follow_the_settings():
    next(tb.TextVectorizer().tokenize(["running cats"])).clear()
    for options, expected in [
        ({}, ["running", "cats"]),
        ({"stem": True}, ["run", "cat"]),
        ({"stop_words": ["cats"]}, ["running"]),
        ({"min_length": 5}, ["running"]),
        ({"phrases": ["running cats"]}, ["running_cats"]),
    ]:
        assert next(tb.TextVectorizer(**options).tokenize(["running cats"])) == expected


def test_a_tokenizer_remembers_only_so_much(monkeypatch):
    monkeypatch.setattr(tokens, "REMEMBERED_CHARACTERS", 2000)
    tokenizer = tokens.shared_tokenizer("en", False, 4, (), ())
    for start in range(0, 300, 5):
        batch = TEXTS[start : start + 5]
        assert list(tokenizer(batch)) == [text.split() for text in batch]
        assert sum(map(len, tokenizer.known)) <= 2000


def test_threads_can_share_a_stemmer():
    texts, found = [f"studies{'x' * (n % 50)}ing running {n}a" for n in range(3000)], {}

    def read(number):
        found[number] = list(tb.TextVectorizer(stem=True, min_length=3).tokenize(texts))

    threads = [threading.Thread(target=read, args=(number,)) for number in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    tokens.shared_tokenizer.cache_clear()
    read("alone")
    assert all(found[number] == found["alone"] for number in range(4))


def test_any_word_survives_being_saved_as_one_string():
    words = ["a\nb", '"', "", "é\U0001f600", "\ud800"]
    model = tb.models.NMF(2).fit(np.eye(5), vocabulary=words)
    assert isinstance(model.__getstate__()["vocabulary_"], str)
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.vocabulary_.tolist() == model.vocabulary_.tolist() == words
    assert vars(loaded).keys() == vars(model).keys()


def test_short_work_starts_no_worker_and_long_work_does(monkeypatch):
    monkeypatch.setattr(tasks.multiprocessing, "active_children", list)
    for worth, is_here in [(np.inf, True), (0, False)]:
        monkeypatch.setattr(tasks, "WORTH_WORKERS", worth)
        monkeypatch.setattr("joblib._parallel_backends.cpu_count", lambda: 2)
        processes = tasks.run_tasks(os.getpid, [()] * 3, n_jobs=-1, cached=False)
        assert [process == os.getpid() for process in processes] == [is_here] * 3
