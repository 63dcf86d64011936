"""Initialisation for LDA, PLSA and lda2vec: a quick, rough clustering of the documents."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from topicbook.compiling import compiled
from topicbook.text.weighting import weigh


def rough_mixtures(counts: sparse.csr_matrix, k: int, seed: int) -> np.ndarray:
    """Return initial topic proportions: half on the document's cluster, and half spread evenly."""
    return 0.5 * np.eye(k)[rough_clusters(counts, k, seed)] + 0.5 / k


def rough_clusters(counts: sparse.csr_matrix, k: int, seed: int) -> np.ndarray:
    """Reduce the TF-IDF matrix by an approximate SVD, and cluster its rows by spherical K-Means."""
    rng = np.random.default_rng(seed)
    X = weigh(counts.sqrt()).astype(np.float32)
    points = rng.standard_normal((counts.shape[0], min(k + 6, *counts.shape)))
    for _ in range(5):  # subspace iteration
        points = (X @ (X.T @ points.astype(np.float32))).astype(np.float64)
        eigenvalues, eigenvectors = np.linalg.eigh(points.T @ points)
        lengths = np.sqrt(np.maximum(eigenvalues, 1e-12 * eigenvalues[-1]))
        points = points @ (eigenvectors / lengths)
    points = points * np.maximum(eigenvalues, 0) ** 0.25
    return spherical_kmeans(points[:, -k:], k, rng, n_starts=3)[1]


def spherical_kmeans(
    points: np.ndarray, k: int, rng: np.random.Generator, n_starts: int
) -> tuple[float, np.ndarray]:
    """Cluster by cosine. Return the best run's mean cosine to the centres, and its labels."""
    points = np.ascontiguousarray(normalize(points), dtype=np.float64)
    attempts = [_spherical_kmeans(points, rng.random((k, 4))) for _ in range(n_starts)]
    fit, labels = max(attempts, key=lambda attempt: attempt[0])
    return fit / len(points), labels


def _spherical_kmeans(points: np.ndarray, draws: np.ndarray) -> tuple[float, np.ndarray]:
    """Seed centres by greedy k-means++ and run ten rounds. Return the summed cosines and labels."""
    centres, distances = np.zeros((len(draws), points.shape[1])), np.full(len(points), 2.0)
    _seed_centres(points, draws, centres, distances, np.empty((2, len(points))))
    labels, fit = np.full(len(points), -1), 0.0
    for _ in range(10):
        fit, n_moved = _move_centres(points, points @ centres.T, centres, labels)
        if not n_moved:
            break
    return fit, labels


@compiled(fastmath={"reassoc", "contract"})
def _seed_centres(
    points: np.ndarray,
    draws: np.ndarray,
    centres: np.ndarray,
    distances: np.ndarray,
    trials: np.ndarray,
) -> None:
    """For each centre, draw points by their distance to the others, and take the best of them.

    ``trials`` has two rows: the distances under the best draw so far, and under the next.
    """
    total = 2.0 * len(points)
    for k in range(len(centres)):
        best, best_total = 0, np.inf
        for draw in range(draws.shape[1]):
            row, passed = 0, distances[0]
            while passed < draws[k, draw] * total and row < len(points) - 1:
                row += 1
                passed += distances[row]
            new_total = 0.0
            for other in range(len(points)):
                cosine = 0.0
                for j in range(points.shape[1]):
                    cosine += points[other, j] * points[row, j]
                trials[1 - best, other] = min(distances[other], abs(1 - cosine))
                new_total += trials[1 - best, other]
            if new_total < best_total:
                best, best_total = 1 - best, new_total
                for j in range(points.shape[1]):
                    centres[k, j] = points[row, j]
        total = best_total
        for other in range(len(points)):
            distances[other] = trials[best, other]


@compiled(fastmath={"reassoc", "contract"})
def _move_centres(
    points: np.ndarray, cosines: np.ndarray, centres: np.ndarray, labels: np.ndarray
) -> tuple[float, int]:
    """Give each point to its nearest centre, and turn each centre toward its points.

    Return the summed cosines to the new centres, and how many points changed their centre.
    """
    fit, n_moved = 0.0, 0
    for k in range(len(centres)):
        for j in range(points.shape[1]):
            centres[k, j] = 0
    for row in range(len(points)):
        nearest, highest = 0, cosines[row, 0]
        for k in range(len(centres)):
            if cosines[row, k] > highest:
                nearest, highest = k, cosines[row, k]
        n_moved += labels[row] != nearest
        labels[row] = nearest
        for j in range(points.shape[1]):
            centres[nearest, j] += points[row, j]
    for k in range(len(centres)):
        squares = 0.0
        for j in range(points.shape[1]):
            squares += centres[k, j] * centres[k, j]
        fit += np.sqrt(squares)
        for j in range(points.shape[1]):
            centres[k, j] *= 1 / max(np.sqrt(squares), 1e-12)
    return fit, n_moved
