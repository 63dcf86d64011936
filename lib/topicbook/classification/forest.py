"""A random forest (Breiman 2001) for sparse, non-negative features.

It grows the trees of scikit-learn's default forest: bootstrap samples, Gini splits on the square
root of the features, no pruning. It is faster on word frequencies because a split reads only the
non-zero values, and those in at most 63 quantile bins.
"""

import itertools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from topicbook.classification.trees import N_BINS, Data, count_votes, grow
from topicbook.tasks import Seed, draw_seeds


@dataclass(repr=False, eq=False)
class Forest(ClassifierMixin, BaseEstimator):
    """A forest of ``n_estimators`` unpruned trees.

    Parameters
    ----------
    n_estimators : int from 1
        The number of trees.

    Attributes
    ----------
    oob_proba_ : ndarray, shape (n_samples, n_classes)
        For each training row, the vote of the trees that never saw it or any row of its group.

    Examples
    --------
    >>> X = sparse.csr_matrix([[0.0, 1], [0, 2], [1, 0], [2, 0]] * 3)
    >>> Forest(random_state=0).fit(X, list("aabb") * 3).predict([[0, 3]]).tolist()
    ['a']
    """

    n_estimators: int = 100
    random_state: Seed = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Grow the trees. With ``groups``, each tree's sample is drawn a whole group at a time.

        Parameters
        ----------
        X : sparse matrix or array, shape (n_samples, n_features)
            The features, none of them negative.
        y : array-like, shape (n_samples,)
            The class of each row.
        groups : array-like, shape (n_samples,), optional
            The group of each row. By default each row is a group of its own.
        """
        X, y = validate_data(self, X, y, accept_sparse="csc", dtype=np.float64)
        check_non_negative(X, "Forest")
        X = sparse.csc_matrix(X, copy=True)
        X.sum_duplicates()
        X.eliminate_zeros()
        self.classes_, y = np.unique(y, return_inverse=True)
        groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        self.edges_ = _edges(X)
        columns = X.indptr.astype(np.uint64), X.indices.astype(np.uint32)
        data = Data(*columns, _bins(X, self.edges_), y.astype(np.uint32), groups)
        votes = np.zeros((len(y), len(self.classes_)))
        seeds = draw_seeds(self.random_state, self.n_estimators)
        self.nodes_, self.shares_, self.roots_ = grow(data, seeds, votes)
        self.oob_proba_ = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-12)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the mean of the trees' class shares.

        Parameters
        ----------
        X : sparse matrix or array, shape (n_samples, n_features)
            The features, none of them negative.
        """
        check_is_fitted(self, "nodes_")
        X = sparse.csc_matrix(
            validate_data(self, X, accept_sparse="csc", dtype=np.float64, reset=False)
        )
        votes = count_votes(self.nodes_, self.shares_, self.roots_, _bins(X, self.edges_))
        return votes / len(self.roots_)

    def predict(self, X: Any) -> np.ndarray:
        """Return the class with most votes.

        Parameters
        ----------
        X : sparse matrix or array, shape (n_samples, n_features)
            The features, none of them negative.
        """
        votes = self.predict_proba(X)
        return self.classes_[votes.argmax(axis=1)]


def _edges(X: sparse.csc_matrix) -> np.ndarray:
    """Return the upper edge of each bin of each feature. Bin 0 holds the zeros."""
    edges = np.full((X.shape[1], N_BINS - 1), np.inf)
    for feature, values in enumerate(np.split(X.data, X.indptr[1:-1])):
        distinct = np.unique(np.append(values, 0.0))
        middles = (distinct[1:] + distinct[:-1]) / 2
        b = np.arange(min(len(middles), N_BINS - 1))
        edges[feature, b] = middles[np.maximum(b, b * len(middles) // (N_BINS - 1))]
    return edges


def _bins(X: sparse.csc_matrix, edges: np.ndarray) -> np.ndarray:
    """Return the bin of each value, with a row for each feature."""
    bins = np.zeros(X.shape[::-1], dtype=np.uint8)
    for feature, (start, end) in enumerate(itertools.pairwise(X.indptr)):
        bins[feature, X.indices[start:end]] = edges[feature].searchsorted(X.data[start:end])
    return bins
