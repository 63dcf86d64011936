"""K as the number of dense clusters among the words (Wang and Choi 2012, equations 1 and 2)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from topicbook.errors import InputError, NoClustersError
from topicbook.k_selection.criteria import Choice
from topicbook.k_selection.sweep import Sweep

EPS_GRID = np.arange(1, 15) / 20
#: The most word pairs whose cosines are held at once.
BLOCK = 20_000_000


class WordGraph:
    """Each word's neighbours within ``max_eps``: one search that serves any smaller radius.

    A word is its column of the TF-IDF matrix, and distance is one minus the cosine. The IDF only
    scales a column, so the counts give the same cosines. Words with the same direction, such as
    all those seen in just one document, share a node, which keeps the graph small.

    Parameters
    ----------
    max_eps : float, above 0 and below 1
        The largest radius that will be asked for. A larger one takes more memory.

    Examples
    --------
    >>> counts = sparse.csr_matrix([[1, 2, 0, 0, 1], [0, 0, 1, 1, 1]])
    >>> WordGraph(counts).labels(eps=0.1, min_size=2).tolist()
    [0, 0, 1, 1, -1]
    """

    def __init__(self, counts: sparse.csr_matrix, max_eps: float = EPS_GRID[-1]) -> None:
        self.max_eps = max_eps
        words = normalize(sparse.csr_matrix(counts.T, dtype=np.float64))
        signature = words @ np.random.default_rng(0).standard_normal(words.shape[1])
        self.node_of_word, _ = pd.factorize(signature.round(12))
        _, first, self.sizes = np.unique(self.node_of_word, return_index=True, return_counts=True)
        nodes = words[first].astype(np.float32)
        by_document, blocks = nodes.T.tocsr(), []
        step = max(1, BLOCK // len(first))
        for start in range(0, len(first), step):
            cosines = nodes[start : start + step] @ by_document
            cosines.data[cosines.data < 1 - max_eps - 1e-6] = 0
            cosines.eliminate_zeros()
            blocks.append(cosines.copy())
        self.cosines = sparse.vstack(blocks, format="csr")

    def labels(self, eps: float, min_size: int) -> np.ndarray:
        """Return DBSCAN's cluster of each word, or -1 for noise.

        A word with ``min_size`` words within ``eps``, itself included, is a core word. Core words
        that are neighbours share a cluster, and any other word joins a core neighbour's.

        Parameters
        ----------
        eps : float, above 0 and at most max_eps
            The radius: two words are neighbours if their distance is at most this.
        min_size : int from 1
            The neighbours that a core word needs.
        """
        if not 0 < eps <= self.max_eps < 1:
            raise InputError(f"eps must be above 0, below 1 and at most {self.max_eps}, not {eps}.")
        near = self.cosines >= 1 - eps - 1e-6
        core = np.flatnonzero(near @ self.sizes >= min_size)
        clusters = np.full(len(self.sizes), -1)
        if len(core):
            to_core = near[:, core].astype(np.int32)
            to_core.data += connected_components(to_core[core], directed=False)[1][to_core.indices]
            clusters += to_core.max(axis=1).toarray().ravel()
        return clusters[self.node_of_word]

    def grid(self, eps: ArrayLike = EPS_GRID, min_sizes: ArrayLike | None = None) -> pd.DataFrame:
        """Return the number of clusters and the share of noise for each setting.

        The minimum size is by default the natural logarithm of the number of words.

        Parameters
        ----------
        eps : float or array-like of float, above 0 and at most max_eps
            The radii to try.
        min_sizes : int or array-like of int, from 1, optional
            The minimum sizes to try with each radius.
        """
        if min_sizes is None:
            min_sizes = max(2, round(np.log(len(self.node_of_word))))
        rows = [
            (radius, size, (labels := self.labels(radius, size)).max() + 1, (labels < 0).mean())
            for size in np.atleast_1d(min_sizes)
            for radius in np.atleast_1d(eps)
        ]
        return pd.DataFrame(rows, columns=["eps", "minimum size", "clusters", "noise"])


def count_word_clusters(
    counts: sparse.csr_matrix, eps: float | None = None, min_size: int | None = None
) -> pd.DataFrame:
    """Return the settings tried, the best first.

    Without ``eps``, the best is the radius with most clusters: below it words are still noise,
    and above it clusters fuse. Without ``min_size``, a corpus so small that the usual size gives
    no cluster gets a size of 2.

    Parameters
    ----------
    eps : float, above 0 and at most 0.99, optional
        DBSCAN's radius, as a cosine distance between words. By default several are tried.
    min_size : int from 1, optional
        The neighbours, itself included, that a word needs to start a cluster. By default the
        natural logarithm of the number of words.
    """
    for radii in [EPS_GRID, np.arange(1, 20) / 20] if eps is None else [np.array([eps])]:
        grid = WordGraph(counts, min(radii[-1], 0.99)).grid(radii, min_size)
        if grid["clusters"].iloc[-1] < grid["clusters"].max() or grid["noise"].iloc[-1] < 0.5:
            break  # past the peak. Only short texts need wider radii, and their graph stays small.
    if not grid["clusters"].any():
        if min_size is None and grid["minimum size"][0] > 2:
            return count_word_clusters(counts, eps, 2)
        raise NoClustersError(
            f"DBSCAN marks all {counts.shape[1]:,} words as noise. Raise eps ({radii[-1]}), lower "
            f"min_size ({grid['minimum size'][0]}), or give a classifier its n_components."
        )
    return grid.sort_values("clusters", ascending=False, kind="stable")


def dbscan(sweep: Sweep, eps: float | None = None, min_size: int | None = None) -> Choice:
    """Choose the K in range that is nearest to the number of word clusters. It fits no model.

    The curve gives the share of words that are noise, at each number of clusters seen.
    """
    grid = count_word_clusters(sweep.counts, eps, min_size)
    best = min(sweep.ks, key=lambda k: abs(k - grid["clusters"].iloc[0]))
    curve = grid.groupby("clusters")["noise"].max().rename("DBSCAN").rename_axis("K")
    return Choice(best, curve, best in (sweep.ks[0], sweep.ks[-1]), sweep)
