"""Diameters of classes and distances between them: equations 3 to 6 of the AICDR paper.

Xu, Zhang, Sun and Zhou (2025), An adaptive method for determining the optimal number of topics in
topic modeling, PeerJ Computer Science 11, e2723.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.extmath import row_norms

from topicbook.errors import InputError


def class_diameters(X: Any, labels: ArrayLike) -> np.ndarray:
    """Return equation 3 for each class (the diagonal) and for each two classes merged.

    A diameter is the sum of the distances from the rows to their mean. The mean of two classes
    follows from their sums, so one sparse product serves every pair. Rows labelled -1, or not at
    all, are left out, and only classes with a member count.

    Parameters
    ----------
    X : sparse matrix or array, shape (n_documents, n_words)
        The documents as points, such as their TF-IDF rows.
    labels : array-like, shape (n_documents,)
        The class or cluster of each document. Rows labelled -1 are left out.
    """
    X = sparse.csr_matrix(check_array(X, accept_sparse="csr", dtype=np.float64))
    names = np.asarray(labels)
    if names.shape != X.shape[:1]:
        raise InputError(f"Got {X.shape[0]:,} documents and labels of shape {names.shape}.")
    if not (kept := pd.notna(names) & (names != -1)).all():
        X, names = X[kept], names[kept]
    classes, _ = pd.factorize(names, sort=True)
    sizes, rows = np.bincount(classes), np.arange(len(classes))
    members = sparse.csr_matrix((np.ones(len(rows)), (classes, rows)), (len(sizes), len(rows)))

    cells = X.indices.astype(np.int64) * len(sizes) + classes.repeat(np.diff(X.indptr))
    sums = np.bincount(cells, X.data, X.shape[1] * len(sizes)).reshape(X.shape[1], len(sizes))
    gram, merged_sizes = sums.T @ sums, np.add.outer(sizes, sizes)
    mean_norms = (np.add.outer(gram.diagonal(), gram.diagonal()) + 2 * gram) / merged_sizes**2

    # squares[i, q]: from row i to the mean of its own class merged with q (equation 4)
    squares = X @ sums
    squares += squares[rows, classes][:, None]
    squares *= (-2 / merged_sizes)[classes]
    squares += mean_norms[classes]
    norms = row_norms(X, squared=True)[:, None]
    squares += norms
    squares[squares < 1e-13 * norms] = 0  # rounding, which two square roots would magnify
    one_side = members @ np.sqrt(squares, out=squares)
    return one_side + one_side.T - np.diag(one_side.diagonal())


def average_class_distance(X: Any, labels: ArrayLike) -> float:
    """Return the mean distance between two classes, equation 6 of the AICDR paper.

    Merging two classes can shrink their diameters, since the mean does not minimise a sum of
    distances. Such a pair has distance 0. With fewer than two classes the result is NaN.

    Parameters
    ----------
    X : sparse matrix or array, shape (n_documents, n_words)
        The documents as points, such as their TF-IDF rows.
    labels : array-like, shape (n_documents,)
        The class or cluster of each document. Rows labelled -1 are left out.

    Examples
    --------
    >>> average_class_distance([[0], [2], [10], [12]], [0, 0, 1, 1])  # sqrt(20 - 2 - 2)
    4.0
    """
    merged = class_diameters(X, labels)
    if len(merged) < 2:
        return np.nan
    p, q = np.triu_indices(len(merged), 1)
    growth = merged[p, q] - merged[p, p] - merged[q, q]
    return float(np.sqrt(np.maximum(growth, 0)).mean())  # equations 5 and 6
