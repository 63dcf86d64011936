"""ENTM-TS's trimming and modelling with linear classifiers, which can afford many more words."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from topicbook.classification.blend import chi_squared
from topicbook.classification.word_groups import Group, linear_score


def trim(X: sparse.csc_matrix, y: np.ndarray, groups: list[Group], size: int) -> list[Group]:
    """Keep the ``size`` words of each group that depend most on the class, by chi-squared."""
    scores = chi_squared(X, y)
    best = (sorted(group.columns, key=lambda column: -scores[column])[:size] for group in groups)
    return [
        group._replace(columns=tuple(sorted(own))) for group, own in zip(groups, best, strict=True)
    ]


def accumulate(
    X: sparse.csc_matrix, y: np.ndarray, linked: np.ndarray, ranked: list[Group], seed: int
) -> Iterator[tuple[list[int], Pipeline, float]]:
    """Yield the columns, a logistic regression and their score for the first 1, 2, ... groups.

    A new step is taken whenever the words have grown by half, and at the end. In between, the last
    step is repeated.
    """
    waiting: set[int] = set()
    columns: list[int] = []
    for number, group in enumerate(ranked, 1):
        waiting |= set(group.columns)
        if len(waiting) >= 1.5 * len(columns) or number == len(ranked):
            columns = sorted(waiting)
            regression = LogisticRegression(C=10, class_weight="balanced", tol=1e-3, max_iter=300)
            model = make_pipeline(TfidfTransformer(), regression).fit(X[:, columns], y)
            score = linear_score(X[:, columns], y, linked, seed)
        yield columns, model, score
