"""UMAP, which places vectors in a few dimensions so that neighbours stay together.

McInnes, Healy and Melville (2018), UMAP: Uniform manifold approximation and projection for
dimension reduction, arXiv:1802.03426. The settings are those that BERTopic and Top2Vec use.
"""

import numpy as np
from scipy import optimize, sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from topicbook.compiling import compiled
from topicbook.models.nearest import cell_centres, nearest
from topicbook.waits import progress

N_NEIGHBOURS, N_DIMENSIONS, N_NEGATIVES, N_EPOCHS = 15, 5, 5, 200
MAX_STEP = 4.0


def umap(vectors: np.ndarray, min_dist: float, seed: int) -> np.ndarray:
    """Return a point for each vector. Neighbours by cosine lie about ``min_dist`` apart.

    The points start from the principal components, where the paper has a spectral embedding.
    """
    rng, (a, b) = np.random.default_rng(seed), kernel_shape(min_dist)
    with threadpool_limits(1):
        graph = fuzzy_graph(vectors, seed).tocoo()
        points = _principal_components(vectors, seed)
    points += rng.normal(0, 1e-4, points.shape)  # equal vectors could never be pushed apart
    for epoch in progress(range(N_EPOCHS), "Reducing the embeddings by UMAP"):
        # An edge of weight w takes its turn in every 1 / w epochs.
        is_due = np.floor((epoch + 1) * graph.data) > np.floor(epoch * graph.data)
        strangers = rng.integers(len(points), size=(is_due.sum(), N_NEGATIVES))
        partners = np.column_stack([graph.col[is_due], strangers])
        _move(points, graph.row[is_due], partners, a, b, 1 - epoch / N_EPOCHS)
    return points


def fuzzy_graph(vectors: np.ndarray, seed: int) -> sparse.csr_matrix:
    """Link each vector to its nearest. An edge's weight is the chance that either end names it."""
    n, centres = len(vectors), cell_centres(vectors, seed)
    rows, distances = nearest(vectors, vectors, N_NEIGHBOURS, centres, others_only=False)
    # The first of a vector's neighbours is itself, or else an equal vector.
    weights = memberships(distances[:, 1:], np.log2(N_NEIGHBOURS))
    edges = np.arange(n).repeat(N_NEIGHBOURS - 1), rows[:, 1:].ravel()
    one_way = sparse.csr_matrix((weights.ravel(), edges), shape=(n, n))
    return one_way + one_way.T - one_way.multiply(one_way.T)


def memberships(distances: np.ndarray, total: float) -> np.ndarray:
    """Turn each row's sorted distances into weights that sum to ``total`` (Algorithm 3).

    A weight is exp(-(distance - smallest distance) / sigma), and bisection finds sigma.
    """
    gaps = distances - distances[:, :1]
    low, high = np.zeros((len(gaps), 1)), np.full((len(gaps), 1), 4.0)
    for _ in range(40):
        sigma = (low + high) / 2
        weights = np.exp(-gaps / sigma)
        wide = weights.sum(axis=1, keepdims=True) > total
        low, high = np.where(wide, low, sigma), np.where(wide, sigma, high)
    return weights


def kernel_shape(min_dist: float) -> tuple[float, float]:
    """Fit 1 / (1 + a d^2b) to a curve that is 1 up to ``min_dist`` and then decays. Return a, b."""
    distances = np.linspace(0, 3, 300)
    wanted = np.minimum(1, np.exp(min_dist - distances))
    (a, b), _ = optimize.curve_fit(lambda d, a, b: 1 / (1 + a * d ** (2 * b)), distances, wanted)
    return a, b


def _principal_components(vectors: np.ndarray, seed: int) -> np.ndarray:
    """Return the leading components, each scaled to a range of 10."""
    directions = normalize(vectors.astype(np.float64))
    points = randomized_svd(directions - directions.mean(axis=0), N_DIMENSIONS, random_state=seed)
    return np.ascontiguousarray(10 * points[0] / np.maximum(np.ptp(points[0], axis=0), 1e-12))


@compiled(makes_arrays=True)
def _move(
    points: np.ndarray, heads: np.ndarray, partners: np.ndarray, a: float, b: float, rate: float
) -> None:
    """Draw each head and its first partner together, and push the head from its other partners."""
    for edge in range(len(heads)):
        for turn in range(partners.shape[1]):
            i, j, squared = heads[edge], partners[edge, turn], 0.0
            for axis in range(points.shape[1]):
                gap = points[i, axis] - points[j, axis]
                squared += gap * gap
            if squared == 0:
                continue
            power = a * squared**b
            if turn == 0:  # the gradient of log(1 / (1 + a d^2b))
                force = -2 * b * power / (squared * (1 + power))
            else:  # the gradient of log(1 - 1 / (1 + a d^2b))
                force = 2 * b / ((0.001 + squared) * (1 + power))
            for axis in range(points.shape[1]):
                step = force * (points[i, axis] - points[j, axis])
                step = rate * max(-MAX_STEP, min(MAX_STEP, step))
                points[i, axis] += step
                if turn == 0:
                    points[j, axis] -= step
