"""Nearest neighbours by cosine among embeddings, in a time that grows as their number does.

A large collection is divided into cells, and only the cells near a vector are searched: the
inverted file of Sivic and Zisserman (2003). A small collection is searched whole.
"""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from topicbook.extras import quiet
from topicbook.waits import progress

#: Up to MAX_EXACT vectors are searched whole. Beyond that, N_PROBES cells of about CELL_SIZE are.
MAX_EXACT, N_PROBES, CELL_SIZE = 10_000, 16, 400
BLOCK = 256  # vectors whose distances are in memory at once
FARTHEST = 2.0  # the largest cosine distance


def cell_centres(known: np.ndarray, seed: int) -> np.ndarray | None:
    """Return the directions of the cells, or ``None`` if there are too few vectors to need any."""
    if len(known) <= MAX_EXACT:
        return None
    kmeans = KMeans(len(known) // CELL_SIZE, init="random", n_init=1, max_iter=5, random_state=seed)
    with quiet(), threadpool_limits(1):
        return normalize(kmeans.fit(normalize(known)).cluster_centers_.astype(np.float64))


def nearest(
    new: np.ndarray, known: np.ndarray, n: int, centres: np.ndarray | None, others_only: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return each new vector's ``n`` nearest known rows and their distances, nearest first.

    With ``others_only``, a known vector that equals the new one counts as the farthest of all.
    """
    new, known = normalize(new.astype(np.float64)), normalize(known.astype(np.float64))
    if centres is None:
        return _search(new, known, n, others_only)
    cell_of = _search(known, centres, 1)[0][:, 0]
    probes = _search(new, centres, min(N_PROBES, len(centres)))[0]
    rows, distances = np.zeros((len(new), n), int), np.full((len(new), n), FARTHEST)
    for cell in progress(np.unique(cell_of).tolist(), "Finding neighbours"):
        asking, members = np.nonzero(probes == cell)[0], np.flatnonzero(cell_of == cell)
        if len(asking):
            found, near = _search(new[asking], known[members], min(n, len(members)), others_only)
            kept, distances[asking] = _smallest(np.hstack([distances[asking], near]), n)
            rows[asking] = np.take_along_axis(np.hstack([rows[asking], members[found]]), kept, 1)
    return rows, distances


def _search(
    new: np.ndarray, known: np.ndarray, n: int, others_only: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Compare each new vector with every known one. All have length 1."""
    found = []
    for start in range(0, len(new), BLOCK):
        # Rounded, so that ties fall the same way in any batch.
        block = (1 - new[start : start + BLOCK] @ known.T).round(10)
        if others_only:
            block[block <= 0] = FARTHEST
        found.append(_smallest(block, n))
    rows, distances = zip(*found, strict=True)
    return np.vstack(rows), np.vstack(distances)


def _smallest(values: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns and the values of each row's ``n`` smallest entries, smallest first."""
    columns = np.argpartition(values, n - 1, axis=1)[:, :n]
    order = np.take_along_axis(values, columns, axis=1).argsort(axis=1)
    columns = np.take_along_axis(columns, order, axis=1)
    return columns, np.take_along_axis(values, columns, axis=1)
