"""Documents as vectors of meaning and of words, and the graph of their nearest neighbours."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from topicbook.waits import progress

N_NEIGHBOURS = 30
#: Without an encoder, so many singular vectors of the words stand in for the meaning.
N_DIMENSIONS = 80
BLOCK = 1000  # documents whose similarities are in memory at once


@dataclass(frozen=True)
class Vectors:
    """Two rows for each document or topic: a dense one for its meaning, a sparse one for words."""

    meaning: np.ndarray
    words: sparse.csr_matrix

    def __len__(self) -> int:
        return len(self.meaning)

    def __getitem__(self, rows: Any) -> Vectors:
        return Vectors(self.meaning[rows], self.words[rows])

    def sums(self, labels: np.ndarray) -> Vectors:
        """Return the sum of the rows that have each label."""
        members = membership(labels)
        return Vectors(members @ self.meaning, members @ self.words)

    def centres(self, labels: np.ndarray) -> Vectors:
        """Return the mean direction of the rows that have each label."""
        sums = self.sums(labels)
        return Vectors(normalize(sums.meaning), normalize(sums.words))

    def products(self, other: Vectors) -> tuple[np.ndarray, np.ndarray]:
        """Return the dot products with a few other rows: of the meanings, and of the words."""
        return self.meaning @ other.meaning.T, self.words @ other.words.T.toarray(order="C")


def membership(labels: np.ndarray) -> sparse.csr_matrix:
    """Return a matrix with a row for each label, and a 1 in the column of each of its members."""
    ones = np.ones(len(labels), np.float32)
    return sparse.csr_matrix((ones, (labels, np.arange(len(labels)))))


class VectorSpace(BaseEstimator):
    """Turn word counts, and embeddings if there are any, into :class:`Vectors` of length 1.

    Words are weighted by TF-IDF, and a word that only one document uses is left out, since it links
    nothing. The mean embedding is subtracted, because what all documents share tells none apart.
    """

    def fit(self, counts: sparse.csr_matrix, embeddings: np.ndarray | None, seed: int) -> Self:
        """Learn the weights of the words, and the mean meaning."""
        n_documents = counts.getnnz(axis=0)
        self.columns_ = np.flatnonzero(n_documents >= min(2, n_documents.max()))
        self.idf_ = 1 + np.log((1 + counts.shape[0]) / (1 + n_documents[self.columns_]))
        words = self._weigh(counts)
        if embeddings is None:
            self.directions_ = randomized_svd(words, N_DIMENSIONS, n_iter=2, random_state=seed)[2]
        self.mean_ = self._meaning(words, embeddings).mean(axis=0)
        return self

    def transform(self, counts: sparse.csr_matrix, embeddings: np.ndarray | None) -> Vectors:
        """Return the vectors of some documents. No row depends on another."""
        words = self._weigh(counts)
        return Vectors(normalize(self._meaning(words, embeddings) - self.mean_), words)

    def _weigh(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        words = counts[:, self.columns_].astype(np.float32)
        words.data = ((1 + np.log(words.data)) * self.idf_[words.indices]).astype(np.float32)
        return normalize(words)

    def _meaning(self, words: sparse.csr_matrix, embeddings: np.ndarray | None) -> np.ndarray:
        return normalize(words @ self.directions_.T) if embeddings is None else embeddings


def nearest_neighbours(vectors: Vectors, n_neighbours: int = N_NEIGHBOURS) -> np.ndarray:
    """Return the rows of each document's nearest others, nearest first.

    The similarity of two documents is the cosine of their meanings plus that of their words. A
    small corpus gets fewer neighbours, or else all its documents would be linked to each other.
    """
    n = len(vectors)
    k = min(n_neighbours, max(2, n // 6))
    is_common = vectors.words.getnnz(axis=0) > n / 25  # such columns multiply faster when dense
    dense = np.hstack([vectors.meaning, vectors.words[:, is_common].toarray()])
    rare = vectors.words[:, ~is_common]
    rare_by_word, blocks = rare.T.tocsr(), []
    for start in progress(range(0, n, BLOCK), "Finding each text's neighbours"):
        rows = slice(start, start + BLOCK)
        similarity = dense[rows] @ dense.T
        similarity += (rare[rows] @ rare_by_word).toarray()
        np.fill_diagonal(similarity[:, rows], -np.inf)
        nearest = np.argpartition(similarity, -k, axis=1)[:, -k:]
        order = np.argsort(-np.take_along_axis(similarity, nearest, axis=1), axis=1, kind="stable")
        blocks.append(np.take_along_axis(nearest, order, axis=1))
    return np.vstack(blocks)


def link(neighbours: np.ndarray) -> sparse.csr_matrix:
    """Return the graph of these neighbours as a symmetric matrix of weights.

    The link to a document's r-th neighbour weighs 1 / sqrt(r). If two documents name each other,
    the two weights add up.

    >>> link(np.array([[1], [0], [1]])).toarray()
    array([[0., 2., 0.],
           [2., 0., 1.],
           [0., 1., 0.]])
    """
    n, k = neighbours.shape
    weights = np.tile(np.arange(1, k + 1) ** -0.5, n)
    one_way = sparse.csr_matrix((weights, neighbours.ravel(), k * np.arange(n + 1)), shape=(n, n))
    return (one_way + one_way.T).sorted_indices()
