"""A place on a page for each document, such that similar documents lie close together.

Linked documents attract each other and random pairs repel, as in LargeVis (Tang et al. 2016).
"""

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from topicbook.models.neighbours import Vectors, nearest_neighbours

#: So many documents are laid out. Each of the others is put beside the one most like it.
MOST_POINTS, N_LINKS, N_STEPS = 4000, 10, 150


def lay_out(vectors: Vectors, topics: np.ndarray, seed: int = 0) -> np.ndarray:
    """Return two coordinates from 0 to 1 for each document.

    Each topic starts out in one place, but only the links hold it together.
    """
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(vectors))
    one_of_each = order[np.unique(topics[order], return_index=True)[1]]
    chosen = np.union1d(order[:MOST_POINTS], one_of_each)
    centres = vectors.centres(topics).meaning
    directions = randomized_svd(vectors.meaning[chosen], 2, random_state=seed)[2]
    start = normalize(centres @ directions.T, "max", axis=0) @ np.eye(len(directions), 2)
    points = np.zeros((len(vectors), 2))
    points[chosen] = _settle(
        8 * start[topics[chosen]] + rng.normal(0, 0.5, (len(chosen), 2)),
        nearest_neighbours(vectors[chosen], N_LINKS),
        rng,
    )
    others = np.setdiff1d(order, chosen)
    for topic in np.unique(topics[others]):
        rows, anchors = others[topics[others] == topic], chosen[topics[chosen] == topic]
        for block in np.array_split(rows, 1 + len(rows) // 5000):
            nearest = (vectors.meaning[block] @ vectors.meaning[anchors].T).argmax(axis=1)
            points[block] = points[anchors[nearest]] + rng.normal(0, 0.15, (len(block), 2))
    points -= points.min(axis=0)
    return points / np.maximum(points.max(axis=0), 1e-9)


def _settle(points: np.ndarray, neighbours: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Move the points in ever smaller steps."""
    z = points @ [1, 1j]  # a complex number holds both coordinates
    for rate in np.linspace(1, 0.02, N_STEPS):
        to_linked = z[neighbours] - z[:, None]
        from_random = z[:, None] - z[rng.integers(len(z), size=(len(z), 8))]
        pull = to_linked / (1 + np.abs(to_linked) ** 2)
        squared = np.abs(from_random) ** 2
        push = from_random / ((0.1 + squared) * (1 + squared))
        z += rate * (0.25 * pull.sum(axis=1) + push.sum(axis=1) - 0.002 * z)
    return np.column_stack([z.real, z.imag])
