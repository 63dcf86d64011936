"""SeaNMF: semantics-assisted NMF, which uses word co-occurrence to model short texts.

Shi, Kang, Choo and Reddy (2018), Short-text topic modeling via non-negative matrix factorization
enriched with local word-context correlations, WWW.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from topicbook.errors import InputError
from topicbook.models.base import CountModel, check_positive
from topicbook.models.least_squares import project
from topicbook.models.simd import csr_arrays, kernel, load_row, pad, row_width, store_row


@dataclass(repr=False, eq=False)
class SeaNMF(CountModel):
    """Factorise the TF-IDF matrix X and the words' PPMI matrix P with shared topics H.

    PPMI is positive pointwise mutual information. Block coordinate descent minimises::

        ||X - W H'||^2 + alpha ||P - H Q'||^2 + beta * sum over words of (sum_k H[word, k])^2

    over non-negative W, H and Q, with columns of H of unit length. X and P stay sparse. P has an
    entry for most pairs of words that share a document, so long texts cost much more than short.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The number of topics, K.
    alpha : float from 0
        The weight of the co-occurrence term in the objective.
    beta : float from 0
        The penalty on a word that belongs to several topics.
    max_iter : int from 1
        The number of rounds, each of which updates W, Q and H.

    Attributes
    ----------
    objective_ : ndarray, shape (max_iter,)
        The objective after each round.
    """

    weighting = "tfidf"

    n_components: int = 10
    _: KW_ONLY
    alpha: float = 1.0
    beta: float = 0.1
    max_iter: int = 100

    def _fit(self, counts: sparse.csr_matrix, seed: int) -> None:
        check_positive(self, "max_iter")
        if min(self.alpha, self.beta) < 0:
            raise InputError(f"alpha and beta cannot be negative: {self.alpha}, {self.beta}.")
        tfidf = self.weighting_.transform(counts)
        X, X_t, P = csr_arrays(tfidf), csr_arrays(tfidf.T.tocsr()), csr_arrays(ppmi(counts))
        constant = (tfidf.data**2).sum() + self.alpha * (P[2].astype(float) ** 2).sum()

        # The factors are held transposed, a row per topic.
        H = np.random.default_rng(seed).random((self.n_components, counts.shape[1]))
        H = normalize(H).astype(np.float32)
        W, Q = np.zeros((len(H), counts.shape[0]), np.float32), np.zeros_like(H)
        self.objective_, topic_gram = np.empty(self.max_iter), H @ H.T
        for step in range(self.max_iter):
            _update(W, multiply(X, H.T).T, topic_gram)
            _update(Q, multiply(P, H.T).T, topic_gram)
            target = multiply(X_t, W.T).T + self.alpha * multiply(P, Q.T).T
            gram = W @ W.T + self.alpha * Q @ Q.T + self.beta
            _update(H, target, gram, unit=True)
            topic_gram = H @ H.T
            self.objective_[step] = constant - 2 * np.sum(H * target) + np.vdot(topic_gram, gram)
        self.components_, self.n_iter_ = H.astype(np.float64), self.max_iter

    def _transform(self, counts: sparse.csr_matrix) -> np.ndarray:
        return project(self.weighting_.transform(counts), self.components_)


def ppmi(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """Return the positive pointwise mutual information of words within a document.

    Every ordered pair of a document's tokens counts once, unless both are the same word: a word
    is not its own context. Xu et al. (2025) count so; the code of Shi et al. keeps those pairs.
    """
    by_word, others = counts.T.tocsr(), counts.astype(float)
    lengths = np.asarray(counts.sum(axis=1)).ravel()
    others.data *= lengths.repeat(np.diff(others.indptr)) - others.data
    pairs_of_word = np.asarray(others.sum(axis=0)).ravel()
    parts, block = [], 1024  # the pairs of all words at once might not fit in memory
    for first in range(0, counts.shape[1], block):
        pairs = by_word[first : first + block] @ counts
        words = first + np.arange(pairs.shape[0]).repeat(np.diff(pairs.indptr))
        by_chance = pairs_of_word[words] * pairs_of_word[pairs.indices]
        counted = (words != pairs.indices) & (by_chance > 0)
        ratio = np.divide(
            pairs.data * pairs_of_word.sum(), by_chance, out=np.ones(pairs.nnz), where=counted
        )
        pairs.data = np.log(np.maximum(ratio, 1)).astype(np.float32)
        pairs.eliminate_zeros()
        parts.append(pairs)
    return sparse.vstack(parts, format="csr")


def _update(factor: np.ndarray, target: np.ndarray, gram: np.ndarray, unit: bool = False) -> None:
    """Solve for each non-negative row in turn, with the others fixed. ``unit`` normalises it."""
    others = gram - np.diag(gram.diagonal())
    for k, target_row in enumerate(np.ascontiguousarray(target)):
        row = np.maximum(target_row - others[k] @ factor, 0)
        if (scale := np.sqrt(row @ row) if unit else gram[k, k]) > 0:
            factor[k] = row / scale


def multiply(X: tuple, dense: np.ndarray) -> np.ndarray:
    """Return ``X @ dense`` in single precision, for a sparse X from ``csr_arrays``."""
    n_columns = dense.shape[1]
    product = pad(np.zeros((len(X[0]) - 1, n_columns), dtype=np.float32))
    _multiply(X, pad(dense), product, row_width(n_columns))
    return product[:, :n_columns]


@kernel
def _multiply(X: tuple, dense: np.ndarray, product: np.ndarray, width: tuple) -> None:
    starts, columns, values = X
    for row in range(len(product)):
        partial = load_row(product, row, width)
        for i in range(starts[row], starts[row + 1]):
            partial = partial + values[i] * load_row(dense, columns[i], width)
        store_row(product, row, partial)
