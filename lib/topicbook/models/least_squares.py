"""Non-negative least squares by coordinate descent, on which NMF and SeaNMF are built.

Both find factors with a row for each document or word. Each row w >= 0 should minimise
``w gram w' - 2 w target'``, and coordinate descent sets one entry at a time to its best value.
"""

import numpy as np
from scipy import sparse

from topicbook.compiling import compiled
from topicbook.models.simd import kernel, load_row, row_width, store_row, zeros

#: So many rows are improved together, since they fit in the processor's fastest memory.
BLOCK = 128


def project(X: sparse.csr_matrix, topics: np.ndarray) -> np.ndarray:
    """Return the W >= 0 that minimises ``||X - W topics||``. No row of W depends on another."""
    weights = np.zeros((X.shape[0], len(topics)))
    _solve(weights, np.ascontiguousarray(X @ topics.T), topics @ topics.T)
    return weights


@compiled(fastmath={"reassoc", "contract"})
def _solve(weights: np.ndarray, target: np.ndarray, gram: np.ndarray) -> None:
    """Pass over each row until it no longer changes."""
    for row in range(len(weights)):
        for _ in range(200):
            change = size = 0.0
            for k in range(len(gram)):
                if gram[k, k] > 0:
                    slope = target[row, k]
                    for j in range(len(gram)):
                        slope -= weights[row, j] * gram[k, j]
                    value = max(weights[row, k] + slope / gram[k, k], 0.0)
                    change += abs(value - weights[row, k])
                    size += value
                    weights[row, k] = value
            if change <= 1e-7 * size:
                break


def improve(factor: np.ndarray, target: np.ndarray, gram: np.ndarray) -> float:
    """Pass once over each row of a ``factor`` from :func:`pad`, in place.

    Return the summed size of the slopes that could be followed. That is 0 at the solution.
    """
    weights, slopes = np.zeros((2, len(gram), BLOCK), np.float32)
    return _improve(factor, target, np.ascontiguousarray(gram), weights, slopes)


@compiled(fastmath={"reassoc", "contract"})
def _improve(
    factor: np.ndarray, target: np.ndarray, gram: np.ndarray, block: np.ndarray, slopes: np.ndarray
) -> float:
    """A block holds its rows as columns, so the processor can work on many of them at once."""
    zero, total = np.float32(0), 0.0
    for first in range(0, len(factor), BLOCK):
        n = min(BLOCK, len(factor) - first)
        for i in range(n):
            for k in range(len(gram)):
                block[k, i], slopes[k, i] = factor[first + i, k], target[first + i, k]
        for k in range(len(gram)):
            for j in range(len(gram)):
                overlap = gram[k, j]
                for i in range(BLOCK):
                    slopes[k, i] -= overlap * block[j, i]
            step, open_slopes = np.float32(1 / gram[k, k] if gram[k, k] > 0 else 0), zero
            for i in range(n):
                open_slopes += abs(slopes[k, i]) if block[k, i] > 0 else max(slopes[k, i], zero)
                block[k, i] = max(block[k, i] + step * slopes[k, i], zero)
            total += float(open_slopes)
        for i in range(n):
            for k in range(len(gram)):
                factor[first + i, k] = block[k, i]
    return total


def gram_matrix(factor: np.ndarray, k: int) -> np.ndarray:
    """Return the products of the first ``k`` columns of a factor with each other."""
    return (factor.T @ factor)[:k, :k]


def multiply(X: tuple, factor: np.ndarray) -> np.ndarray:
    """Return ``X @ factor``, for a sparse X from ``csr_arrays`` and a factor from :func:`pad`."""
    product = zeros(len(X[0]) - 1, factor.shape[1])
    _multiply(X, factor, product, row_width(factor.shape[1]))
    return product


@kernel
def _multiply(X: tuple, factor: np.ndarray, product: np.ndarray, width: tuple) -> None:
    starts, columns, values = X
    for row in range(len(product)):
        partial = load_row(product, row, width)
        for i in range(starts[row], starts[row + 1]):
            partial = partial + values[i] * load_row(factor, columns[i], width)
        store_row(product, row, partial)
