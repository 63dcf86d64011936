"""Communities in a graph of documents, at every grain from a few large ones to many small ones.

The smallest come from the Leiden algorithm (Traag, Waltman and van Eck 2019). They are then joined
two at a time, in the order that Bonald et al. (2018) propose.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse

from topicbook.models.neighbours import Vectors, membership
from topicbook.tasks import run_tasks

#: The higher Leiden's resolution, the smaller its communities.
RESOLUTION = 16
#: When a document is compared with a topic's centre, the words have this share of the say.
WORD_SHARE = 2 / 3
#: In the score of a number of topics: the weight of the variance explained, and the cost of being
#: lopsided. Words that stand in for the meaning have fewer dimensions than an encoder, so any
#: topics explain more of them. These weights were set on the development corpora.
WITH_ENCODER, WORDS_ALONE = (1.0, 0.1), (0.4, 0.3)


def leiden(graph: sparse.csr_matrix, resolution: float, seed: int) -> np.ndarray:
    """Return the community of each node, numbered from 0."""
    from graspologic_native import leiden_csr

    n = graph.shape[0]
    arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data
    found = leiden_csr(*arrays, n, resolution=resolution, seed=seed)[1]
    return pd.factorize(np.array([found[node] for node in range(n)]))[0]


def join_in_order(graph: sparse.csr_matrix, pieces: np.ndarray) -> dict[int, np.ndarray]:
    """Join small communities two at a time. Return, for each K, the group of each of them.

    The next two to join are those between which a walk of two steps passes most often, for their
    sizes.
    """
    first_step = membership(pieces) @ graph
    degrees = np.maximum(graph @ np.ones(len(pieces)), 1e-12)
    walks = (first_step.multiply(1 / degrees).tocsr() @ first_step.T).toarray()
    sizes = np.maximum(walks.sum(axis=1), 1e-12)
    affinity = walks / np.outer(sizes, sizes)
    np.fill_diagonal(affinity, -np.inf)
    group = np.arange(len(sizes))
    groups = {len(sizes): group}
    for k in range(len(sizes) - 1, 0, -1):
        a, b = divmod(int(affinity.argmax()), len(sizes))
        joined = (sizes[a] * affinity[a] + sizes[b] * affinity[b]) / (sizes[a] + sizes[b])
        affinity[a] = affinity[:, a] = joined
        affinity[b] = affinity[:, b] = -np.inf
        sizes[a] += sizes[b]
        group = np.where(group == b, a, group)
        groups[k] = np.unique(group, return_inverse=True)[1]
    return groups


def similarity(documents: Vectors, centres: Vectors) -> np.ndarray:
    """Return how close each document is to each centre: a weighted mean of two cosines."""
    meaning, words = documents.products(centres)
    return (1 - WORD_SHARE) * meaning + WORD_SHARE * words


def links_kept(neighbours: np.ndarray, labels: np.ndarray) -> float:
    """Return the share of links that stay inside a topic, scaled so that chance gives 0.

    This is Newman's (2003) assortativity, with every link counting the same.
    """
    inside = (labels[neighbours] == labels[:, None]).mean()
    chance = lopsidedness(labels)
    return float((inside - chance) / (1 - chance)) if chance < 1 else 0.0


def lopsidedness(labels: np.ndarray) -> float:
    """Return the chance that two documents drawn at random share a topic.

    >>> lopsidedness(np.array([0, 0, 0, 1]))
    0.625
    """
    return float(((np.bincount(labels) / len(labels)) ** 2).sum())


def variance_explained(meaning: np.ndarray, labels: np.ndarray) -> float:
    """Return the share of the spread in meaning that lies between topics, less that of chance."""
    sums, sizes = membership(labels) @ meaning, np.bincount(labels)
    between = (np.einsum("kd,kd->k", sums, sums) / np.maximum(sizes, 1)).sum()
    return float((between - np.count_nonzero(sizes)) / len(labels))


class Hierarchy:
    """The communities of some documents, from one up to ``most`` of them.

    Parameters
    ----------
    graph : sparse matrix, shape (n_documents, n_documents)
    at_least : int
        Cut the graph into at least so many small communities, if it has that many documents.

    Attributes
    ----------
    pieces : ndarray of int, shape (n_documents,)
        The smallest community of each document.
    groups : dict
        For each K, the group that each of the smallest communities belongs to.
    """

    def __init__(
        self, vectors: Vectors, graph: sparse.csr_matrix, seed: int, at_least: int = 2
    ) -> None:
        self.vectors, self.graph = vectors, graph
        resolution = RESOLUTION
        self.pieces = leiden(self.graph, resolution, seed)
        while self.pieces.max() + 1 < min(at_least, len(vectors)):
            resolution *= 2
            self.pieces = leiden(self.graph, resolution, seed)
        self.groups = join_in_order(self.graph, self.pieces)
        self.most = max(self.groups)
        # Sums of these products give the cosine to any group's centre, with no further pass.
        sums = vectors.sums(self.pieces)
        self._with_documents = [np.ascontiguousarray(p.T) for p in vectors.products(sums)]
        self._with_pieces = [membership(self.pieces) @ p.T for p in self._with_documents]

    def labels(self, k: int) -> np.ndarray:
        """Return for each document which of ``k`` communities has the nearest centre."""
        members = membership(self.groups[k])
        closeness = np.zeros((k, len(self.vectors)), np.float32)
        parts = (1 - WORD_SHARE, WORD_SHARE), self._with_documents, self._with_pieces
        for share, with_documents, with_pieces in zip(*parts, strict=True):
            squared_lengths = (members @ (members @ with_pieces).T).diagonal()
            scale = share / np.sqrt(np.maximum(squared_lengths, 1e-12))
            closeness += scale[:, None] * (members @ with_documents)
        return closeness.argmax(axis=0)

    def scores(
        self, neighbours: np.ndarray, ks: Iterable[int] | None = None, has_encoder: bool = True
    ) -> pd.DataFrame:
        """Return how good each number of topics is. The best has the highest "score".

        More topics cut more links, but explain more of the variance. The score is the sum of the
        two, less a little for being lopsided. By default every K up to 20 is tried, and from there
        steps of a tenth, for as long as an average topic keeps five documents.
        """
        if ks is None:
            steps = [*range(2, 20), *np.round(20 * 1.1 ** np.arange(42)).astype(int).tolist()]
            ks = [k for k in steps if k <= max(3, len(self.vectors) / 5)]
        (weight, cost), rows = WITH_ENCODER if has_encoder else WORDS_ALONE, {}
        for k in (k for k in ks if k <= self.most):
            labels = self.labels(k)
            kept = links_kept(neighbours, labels)
            explained = variance_explained(self.vectors.meaning, labels)
            score = kept + weight * explained - cost * lopsidedness(labels)
            rows[k] = kept, explained, score
        columns = ["links kept", "variance explained", "score"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("K")

    def repeats(self, k: int, seeds: list[int]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Find ``k`` communities again, in three quarters of the documents for each seed.

        Returns the rows that each repeat drew, and the labels that it gave them.
        """
        tasks, shared = [(k, seed) for seed in seeds], (self.vectors, self.graph)
        # They are too quick to be worth new processes, but a Dask cluster has its workers ready.
        return run_tasks(_repeat, tasks, shared=shared, label="Repeats", n_jobs=1, cached=False)


def _repeat(
    vectors: Vectors, graph: sparse.csr_matrix, k: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    n = len(vectors)
    rows = np.sort(np.random.default_rng(seed).permutation(n)[: round(0.75 * n)])
    part = Hierarchy(vectors[rows], graph[rows][:, rows], seed)
    return rows, part.labels(min(k, part.most))


def stability(
    labels: np.ndarray, k: int, repeats: list[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """Return for each of ``k`` topics its mean Jaccard overlap with its best match in a repeat.

    This is Hennig's (2007) measure. It is 1 if every repeat finds just the same documents.

    >>> stability(np.array([0, 0, 1, 1]), 2, [(np.arange(4), np.array([1, 1, 1, 0]))]).round(2)
    array([0.67, 0.5 ])
    """
    overlaps = []
    for rows, again in repeats:
        shared = np.zeros((k, again.max() + 1))
        np.add.at(shared, (labels[rows], again), 1)
        either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
        overlaps.append((shared / np.maximum(either, 1)).max(axis=1))
    return np.mean(overlaps, axis=0)
