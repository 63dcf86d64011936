"""A random forest (Breiman 2001) for sparse, non-negative features.

It grows the trees of scikit-learn's default forest: bootstrap samples, Gini splits on the square
root of the features, no pruning. It is faster on word frequencies because a split reads only the
non-zero values, and those in at most 63 quantile bins.
"""

from dataclasses import dataclass
from typing import Any, Self

import numba
import numpy as np
from numba.cpython.unsafe import numbers
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from topicbook.tasks import Seed, draw_seeds

N_BINS = 64
trailing_zeros: Any = numbers.trailing_zeros
# The columns of a tree's nodes. A leaf has feature -1. The right child follows the left.
FEATURE, BIN, LEFT = range(3)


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
        self.edges_ = _edges(X.indptr, X.data)
        bins = _bin(X.indptr, X.indices, X.data, self.edges_, X.shape[0])
        columns = X.indptr.astype(np.uint64), X.indices.astype(np.uint32)
        votes = np.zeros((len(y), len(self.classes_)))
        seeds = np.array(draw_seeds(self.random_state, self.n_estimators), dtype=np.uint64)
        self.nodes_, self.shares_, self.roots_ = _grow(
            *columns, bins, y.astype(np.uint32), groups, seeds, votes
        )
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
        bins = _bin(X.indptr, X.indices, X.data, self.edges_, X.shape[0])
        votes = np.zeros((X.shape[0], len(self.classes_)))
        for root in self.roots_:
            _vote(
                self.nodes_, self.shares_, root, bins, np.arange(len(votes), dtype=np.uint32), votes
            )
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


@numba.njit(cache=True, nogil=True)
def _edges(starts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the upper edge of each bin of each feature. Bin 0 holds the zeros."""
    edges = np.full((len(starts) - 1, N_BINS - 1), np.inf)
    for feature in range(len(edges)):
        distinct = np.unique(np.append(values[starts[feature] : starts[feature + 1]], 0.0))
        middles = (distinct[1:] + distinct[:-1]) / 2
        for b in range(min(len(middles), N_BINS - 1)):
            edges[feature, b] = middles[max(b, b * len(middles) // (N_BINS - 1))]
    return edges


@numba.njit(cache=True, nogil=True)
def _bin(
    starts: np.ndarray, rows: np.ndarray, values: np.ndarray, edges: np.ndarray, n_rows: int
) -> np.ndarray:
    bins = np.zeros((len(edges), n_rows), dtype=np.uint8)
    for feature in range(len(edges)):
        for i in range(starts[feature], starts[feature + 1]):
            bins[feature, rows[i]] = np.searchsorted(edges[feature], values[i])
    return bins


@numba.njit(inline="always")
def _draw(state: np.uint64, n: int) -> tuple[np.uint64, Any]:
    """Step Knuth's 64-bit congruential generator, and return a number below n from its top bits."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.int64((state >> np.uint64(32)) * np.uint64(n) >> np.uint64(32))


@numba.njit(cache=True, nogil=True)
def _vote(
    nodes: np.ndarray,
    shares: np.ndarray,
    root: int,
    bins: np.ndarray,
    rows: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Add one tree's vote for these rows. They go down together, which beats one by one."""
    pending: list[tuple] = [(root, 0, len(rows))]
    right = np.empty_like(rows)
    while pending:
        node, low, high = pending.pop()
        feature, edge, left = nodes[node, FEATURE], nodes[node, BIN], np.int64(nodes[node, LEFT])
        if feature < 0:
            for i in range(low, high):
                for c in range(shares.shape[1]):
                    votes[rows[i], c] += shares[node, c]
            continue
        middle, n_right = np.uint64(low), np.uint64(0)
        for i in range(np.uint64(low), np.uint64(high)):
            rows[middle] = right[n_right] = row = rows[i]
            middle += np.uint64(bins[feature, row] <= edge)
            n_right += np.uint64(bins[feature, row] > edge)
        for i in range(n_right):
            rows[middle + np.uint64(i)] = right[i]
        if n_right:
            pending.append((left + 1, np.int64(middle), high))
        if middle > low:
            pending.append((left, low, np.int64(middle)))


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _grow(
    starts: np.ndarray,
    rows: np.ndarray,
    bins: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    seeds: np.ndarray,
    votes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Grow a tree per seed, adding to ``votes`` for the rows out of its bag."""
    n_rows, n_classes = votes.shape
    n_groups = groups.max() + 1
    nodes = np.empty((4 * n_rows, 3), dtype=np.int32)
    shares = np.empty((4 * n_rows, n_classes), dtype=np.float32)
    roots, n_nodes = np.empty(len(seeds), dtype=np.int64), 0
    for tree, state in enumerate(seeds):
        if n_nodes + 2 * n_rows > len(nodes):
            nodes, shares = np.vstack((nodes, nodes)), np.vstack((shares, shares))
        times_drawn = np.zeros(n_groups, dtype=np.float32)
        for _ in range(n_groups):
            state, group = _draw(state, n_groups)
            times_drawn[group] += 1
        weights = times_drawn[groups]
        roots[tree] = n_nodes
        n_nodes = _grow_tree(starts, rows, bins, y, weights, state, nodes, shares, n_nodes)
        _vote(
            nodes, shares, roots[tree], bins, np.flatnonzero(weights == 0).astype(np.uint32), votes
        )
    return nodes[:n_nodes].copy(), shares[:n_nodes].copy(), roots


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _grow_tree(
    starts: np.ndarray,
    rows: np.ndarray,
    bins: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    state: np.uint64,
    nodes: np.ndarray,
    shares: np.ndarray,
    root: int,
) -> int:
    """Write a tree from ``nodes[root]`` on, and return the next free node.

    A node's rows are ``order[low:high]``. Until it is done, its ``shares`` are weights per class.
    """
    n_features, n_classes = len(bins), shares.shape[1]
    order = np.flatnonzero(weights).astype(np.uint32)
    place = np.full(len(y), len(y), dtype=np.uint32)
    shares[root] = 0
    for i, row in enumerate(order):
        place[row] = i
        shares[root, y[row]] += weights[row]
    spans = np.empty((2 * len(order), 2), dtype=np.int64)
    spans[0] = 0, len(order)
    features, found = np.arange(n_features), np.empty(len(y) + 1, dtype=np.uint32)
    histogram, right = np.zeros((N_BINS, n_classes), dtype=np.float32), np.zeros(n_classes)

    node, n_nodes = root, root + 1
    while node < n_nodes:
        low, high = spans[node - root, 0], spans[node - root, 1]
        total = largest = 0.0
        for c in range(n_classes):
            total, largest = total + shares[node, c], max(largest, shares[node, c])
        best, best_feature, best_bin = 0.0, -1, 0
        for tried in range(n_features if largest < total else 0):
            if tried >= int(np.sqrt(n_features)) and best_feature >= 0:
                break
            state, other = _draw(state, n_features - tried)
            feature = features[tried + other]
            features[tried + other], features[tried] = features[tried], feature
            occupied = 0  # bit 63 - b stands for bin b, so the lowest bit is the top bin
            for i in range(_non_zero(starts, rows, bins, feature, order, place, low, high, found)):
                histogram[bins[feature, found[i]], y[found[i]]] += weights[found[i]]
                occupied |= 1 << (N_BINS - 1 - bins[feature, found[i]])
            n_right = 0.0
            for c in range(n_classes):
                right[c] = 0
            while occupied:  # move one more bin to the right, and score that split
                b = N_BINS - 1 - trailing_zeros(occupied)
                occupied &= occupied - 1
                left_squares = right_squares = 0.0
                for c in range(n_classes):
                    right[c] += histogram[b, c]
                    n_right += histogram[b, c]
                    histogram[b, c] = 0
                    left_squares += (shares[node, c] - right[c]) ** 2
                    right_squares += right[c] ** 2
                purity = left_squares / (total - n_right) + right_squares / n_right  # less Gini
                if n_right < total and purity > best:
                    below = N_BINS - 1 - trailing_zeros(occupied) if occupied else 0
                    best, best_feature, best_bin = purity, feature, (below + b - 1) // 2

        nodes[node, FEATURE], nodes[node, BIN], nodes[node, LEFT] = best_feature, best_bin, n_nodes
        if best_feature >= 0:
            for c in range(n_classes):
                shares[n_nodes, c], shares[n_nodes + 1, c] = shares[node, c], 0
            middle = high
            for i in range(
                _non_zero(starts, rows, bins, best_feature, order, place, low, high, found)
            ):
                row = found[i]
                if bins[best_feature, row] > best_bin:  # swap it to the end of the node's rows
                    middle -= 1
                    swapped = order[middle]
                    order[place[row]], place[swapped] = swapped, place[row]
                    order[middle], place[row] = row, middle
                    shares[n_nodes, y[row]] -= weights[row]
                    shares[n_nodes + 1, y[row]] += weights[row]
            spans[n_nodes - root, 0], spans[n_nodes - root, 1] = low, middle
            spans[n_nodes + 1 - root, 0], spans[n_nodes + 1 - root, 1] = middle, high
            n_nodes += 2
        for c in range(n_classes):
            shares[node, c] /= total
        node += 1
    return n_nodes


@numba.njit(inline="always")
def _non_zero(
    starts: np.ndarray,
    rows: np.ndarray,
    bins: np.ndarray,
    feature: int,
    order: np.ndarray,
    place: np.ndarray,
    low: int,
    high: int,
    found: np.ndarray,
) -> Any:
    """List a node's rows where a feature is not zero, from the node or the column: the shorter."""
    n = np.uint64(0)
    if high - low < starts[feature + 1] - starts[feature]:
        for i in range(np.uint64(low), np.uint64(high)):
            found[n] = order[i]
            n += np.uint64(bins[feature, order[i]] > 0)
    else:
        for i in range(starts[feature], starts[feature + 1]):
            found[n] = rows[i]
            n += np.uint64((low <= place[rows[i]]) & (place[rows[i]] < high))
    return np.int64(n)
