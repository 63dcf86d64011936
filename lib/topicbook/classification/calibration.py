"""From the scores of classifiers to probabilities that can be taken at face value."""

from typing import Any

import numpy as np
from scipy import optimize, special


def class_scores(scores: np.ndarray) -> np.ndarray:
    """Return decision scores with a column for each class, centred in each row.

    >>> class_scores(np.array([0.5]))
    array([[-0.5,  0.5]])
    """
    scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    return scores - scores.mean(axis=1, keepdims=True)


def fit_weights(
    scores: np.ndarray, y: np.ndarray, sizes: np.ndarray, doubtful: Any = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return weights and offsets such that softmax(scores @ weights + offsets) is calibrated.

    They maximise the likelihood of scores that were given to held-out documents. The weights are
    not negative, and are drawn toward being equal, which matters when labels are few. The offsets
    are a multiple of the logarithm of each class's size.

    Parameters
    ----------
    scores : ndarray, shape (n_documents, n_classes, n_classifiers)
        Each classifier's should have a standard deviation of about 1.
    sizes : ndarray, shape (n_classes,)
    doubtful : array of bool, shape (n_classifiers,)
        The weights of these are drawn toward 0 instead, so they count only as far as they help.
    """
    n, n_classes, n_weights = scores.shape
    logs, is_doubtful = np.log(sizes), np.broadcast_to(doubtful, n_weights)
    # As if two more documents had every class in part, so that a few easy ones give no certainty.
    targets = (n * np.eye(n_classes)[y] + 2 / n_classes) / (n + 2)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        offset, weights = values[0], values[1:]
        log_shares = special.log_softmax(scores @ weights + offset * logs, axis=1)
        errors = np.exp(log_shares) - targets
        gaps = weights - np.where(is_doubtful, 0, weights[~is_doubtful].mean())
        value = -(targets * log_shares).sum() + 10 * gaps @ gaps + (offset - 1) ** 2
        slopes = np.einsum("dc,dcw->w", errors, scores) + 20 * gaps
        return value, np.array([errors.sum(axis=0) @ logs + 2 * (offset - 1), *slopes])

    start, bounds = [1, *(0.5 * ~is_doubtful)], [(-3, 3)] + [(1e-3, 20)] * n_weights
    best = optimize.minimize(loss, start, jac=True, bounds=bounds).x
    return best[1:], best[0] * logs


def calibration_error(probabilities: np.ndarray, y: np.ndarray, n_bins: int = 10) -> float:
    """Return the expected calibration error: the mean gap between stated and observed chances.

    With two classes the stated chance is the second class's, and otherwise the predicted class's.
    The documents are sorted by it, and put in bins of equal size.

    >>> round(calibration_error(np.array([[0.2, 0.8]] * 4), np.array([1, 1, 1, 0]), 1), 2)
    0.05
    """
    named = np.ones(len(y), int) if probabilities.shape[1] == 2 else probabilities.argmax(axis=1)
    stated = probabilities[np.arange(len(y)), named]
    gaps = (stated - (named == y))[np.argsort(stated, kind="stable")]
    return float(sum(abs(part.sum()) for part in np.array_split(gaps, n_bins)) / len(y))
