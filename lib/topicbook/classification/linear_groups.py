"""ENTM-TS's trimming and modelling with linear classifiers, which can afford many more words."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from topicbook.classification.blend import chi_squared
from topicbook.classification.naive_bayes import NaiveBayesScore
from topicbook.classification.word_groups import Group


def trim(X: sparse.csc_matrix, y: np.ndarray, groups: list[Group], size: int) -> list[Group]:
    """Keep the ``size`` words of each group that depend most on the class, by chi-squared."""
    scores = chi_squared(X, y)
    best = (sorted(group.columns, key=lambda column: -scores[column])[:size] for group in groups)
    return [
        group._replace(columns=tuple(sorted(own))) for group, own in zip(groups, best, strict=True)
    ]


def accumulate(
    X: sparse.csc_matrix, y: np.ndarray, linked: np.ndarray, ranked: list[Group], seed: int
) -> Iterator[tuple[list[int], None, float]]:
    """Yield the columns, no classifier and their score for the first 1, 2, ... groups.

    A new step is taken whenever the words have grown by half, and at the end. In between, the last
    step is repeated. The score needs no classifier, so one is fitted only to a step that is kept.
    """
    scorer = NaiveBayesScore(y, linked, seed)
    waiting: set[int] = set()
    columns: list[int] = []
    for number, group in enumerate(ranked, 1):
        waiting |= set(group.columns)
        if len(waiting) >= 1.5 * len(columns) or number == len(ranked):
            columns = sorted(waiting)
            score = scorer(X[:, columns])
        yield columns, None, score


def fit_regression(X: sparse.csc_matrix, y: np.ndarray) -> Pipeline:
    """Return a logistic regression on the TF-IDF of the chosen words."""
    regression = LogisticRegression(C=10, class_weight="balanced", tol=1e-3, max_iter=300)
    return make_pipeline(TfidfTransformer(), regression).fit(X, y)
