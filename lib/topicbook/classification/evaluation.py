"""Comparing classifiers with each other and with the baselines, on the same splits."""

import dataclasses
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone

from topicbook.classification.base import TextClassifier
from topicbook.classification.baselines import BASELINES, make_baseline
from topicbook.corpus.base import Corpus
from topicbook.evaluation.intervals import bootstrap_error, paired_interval
from topicbook.evaluation.scores import classification_scores, confusion
from topicbook.evaluation.splits import Split, leaked, make_splits
from topicbook.tasks import draw_seeds, run_tasks


def evaluate(
    corpus: Corpus,
    classifiers: Mapping[str, TextClassifier],
    splits: list[Split] | None = None,
    *,
    baselines: bool = True,
    seed: int = 0,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """Fit each classifier on each split's training side, and score it on the test side.

    Returns one row per method and split. Every split gets its own seed, so a split that is listed
    several times shows the spread over seeds. The columns "truth" and "predicted" hold the classes
    of the test documents. The splits are by default those of :func:`make_splits`.

    Parameters
    ----------
    classifiers : dict of str to text classifier
        The unfitted classifiers, under the names that the result gives them.
    splits : list of splits, as make_splits gives them, optional
        The training and test rows of each split.
    baselines : bool
        Also score the three classifiers of :func:`make_baseline`.
    """
    splits = make_splits(corpus, seed=seed) if splits is None else splits
    methods = dict(classifiers)
    for name in BASELINES if baselines else ():
        baseline = make_baseline(name, corpus.language)
        methods[name] = baseline.set_params(stop_words=corpus.stop_words)
    keys, tasks = [], []
    for name, classifier in methods.items():
        for number, drawn in enumerate(draw_seeds(seed, len(splits))):
            keys.append({"method": name, "split": number})
            tasks.append((clone(classifier).set_params(random_state=drawn), splits[number]))
    shared = (dataclasses.replace(corpus, columns=None),)  # the workers need no other columns
    rows = run_tasks(_fit_and_score, tasks, shared=shared, label="Classifiers", n_jobs=n_jobs)
    return pd.DataFrame([key | row for key, row in zip(keys, rows, strict=True)])


def fit_to_corpus(classifier: TextClassifier, corpus: Corpus) -> TextClassifier:
    """Return a copy of a classifier, fitted to a corpus's documents, labels and groups.

    Parameters
    ----------
    classifier : text classifier
        Any of this package's classifiers of texts. It is left as it is.
    """
    return clone(classifier).fit(corpus.documents, corpus.labels, corpus.vocabulary, corpus.groups)


def _fit_and_score(corpus: Corpus, classifier: TextClassifier, split: Split) -> dict[str, Any]:
    start, test = time.thread_time(), corpus.take(split.test)
    classifier = fit_to_corpus(classifier, corpus.take(split.train))
    truth, predicted = np.asarray(test.labels, dtype=str), classifier.predict(test.documents)
    return classification_scores(truth, predicted) | {
        "words": len(getattr(classifier, "words_", classifier.vectorizer_.vocabulary_)),
        "seconds": time.thread_time() - start,
        "truth": truth,
        "predicted": predicted,
    }


def mean_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each method's mean accuracy and macro F1, and the standard deviation of the first.

    Parameters
    ----------
    scores : DataFrame
        The result of :func:`evaluate`.
    """
    methods = scores.groupby("method", sort=False)
    means = methods[["accuracy", "macro F1"]].mean()
    means.insert(1, "s.d.", methods["accuracy"].std())
    return means


def mean_confusion(scores: pd.DataFrame, method: str) -> pd.DataFrame:
    """Return a method's confusion matrix, as a mean over the splits.

    Parameters
    ----------
    scores : DataFrame
        The result of :func:`evaluate`.
    method : str, a method in scores
        The method whose predictions are counted.
    """
    rows = scores[scores["method"] == method]
    return confusion(*(np.concatenate(list(rows[c])) for c in ("truth", "predicted"))) / len(rows)


def gains(
    scores: pd.DataFrame, over: str, test_share: float, average: str = "macro", n_tests: int = 1
) -> pd.DataFrame:
    """Return each method's gain in F1 over the method ``over``, with its 95% interval.

    ``average`` is "macro" or "weighted". With ``n_tests``, that many intervals hold together. With
    only one split, the intervals come from resampling its test documents.

    Parameters
    ----------
    scores : DataFrame
        The result of :func:`evaluate`.
    over : str, a method in scores
        The method that the others are compared with.
    average : {"macro", "weighted"}
        Whether every class counts the same in the F1, or in proportion to its size.
    n_tests : int from 1
        How many comparisons are read together. More make each interval wider.
    """
    by_method = dict(list(scores.set_index("split").groupby("method", sort=False)))
    plain, rows = by_method.pop(over), {}
    for name, own in by_method.items():
        differences = own[f"{average} F1"] - plain[f"{average} F1"]
        gain, low, high = paired_interval(differences, test_share, n_tests)
        if len(own) == 1:
            truth, predicted = own["truth"][0], own["predicted"][0]
            error = bootstrap_error(truth, predicted, plain["predicted"][0], average)
            low, high = gain + error * stats.norm.ppf([0.025 / n_tests, 1 - 0.025 / n_tests])
        rows[name] = {"gain": gain, "low": low, "high": high}
    return pd.DataFrame(rows).T.rename_axis("method").reset_index()


def headline(scores: pd.DataFrame, method: str, corpus: Corpus, *rivals: str) -> dict[str, Any]:
    """Return the sentence that sets a method beside rivals and the baselines, and its figures.

    Parameters
    ----------
    scores : DataFrame
        The result of :func:`evaluate`, with the baselines.
    method : str, a method in scores
        The method that the sentence is about.
    *rivals : str, methods in scores
        Further methods without topics, to name before the baselines.
    """
    means = mean_scores(scores).drop(columns="s.d.")
    f1 = means["macro F1"]
    others = "; ".join(f"{name}, {f1[name]:.1f}" for name in [*rivals, *BASELINES])
    sentence = (
        f"On held-out documents of {corpus.name}, {method} reaches a macro F1 of {f1[method]:.1f} "
        f"and an accuracy of {means['accuracy'][method]:.1f}%. Macro F1 without topics: {others}."
    )
    if n_leaked := leaked(corpus).sum():
        sentence += (
            f" Test documents left out of these scores: {n_leaked:,}. They share a group with a "
            "training document, or are a copy or near copy of one."
        )
    return {"sentence": sentence, "scores": means.round(2).to_dict("index")}
