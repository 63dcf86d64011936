"""SeaNMF: semantics-assisted NMF, which uses word co-occurrence to model short texts.

Shi, Kang, Choo and Reddy (2018), Short-text topic modeling via non-negative matrix factorization
enriched with local word-context correlations, WWW.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from topicbook.compiling import compiled
from topicbook.errors import InputError
from topicbook.models.base import CountModel, check_positive
from topicbook.models.least_squares import gram_matrix, improve, multiply, project
from topicbook.models.simd import csr_arrays, pad, zeros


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

        k, (n_documents, n_words) = self.n_components, counts.shape
        H = pad(normalize(np.random.default_rng(seed).random((k, n_words))).T)
        W, Q = zeros(n_documents, k), zeros(n_words, k)
        self.objective_, topic_gram = np.empty(self.max_iter), gram_matrix(H, k)
        for step in range(self.max_iter):
            improve(W, multiply(X, H), topic_gram)
            improve(Q, multiply(P, H), topic_gram)
            target = multiply(X_t, W) + np.float32(self.alpha) * multiply(P, Q)
            gram = gram_matrix(W, k) + self.alpha * gram_matrix(Q, k) + self.beta
            topics = H[:, :k].T.copy()
            _update_topics(topics, target[:, :k].T.copy(), gram.astype(np.float32))
            H[:, :k] = topics.T
            topic_gram = gram_matrix(H, k)
            self.objective_[step] = constant - 2 * np.sum(H * target) + np.vdot(topic_gram, gram)
        self.components_, self.n_iter_ = H[:, :k].T.astype(np.float64, order="C"), self.max_iter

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


@compiled(fastmath={"reassoc", "contract"})
def _update_topics(topics: np.ndarray, targets: np.ndarray, gram: np.ndarray) -> None:
    """Solve for each non-negative row in turn, with the others fixed, and give it length 1."""
    for k in range(len(topics)):
        for j in range(len(topics)):
            overlap = gram[k, j] if j != k else np.float32(0)
            for word in range(topics.shape[1]):
                targets[k, word] -= overlap * topics[j, word]
        squares = np.float32(0)
        for word in range(topics.shape[1]):
            targets[k, word] = max(targets[k, word], np.float32(0))
            squares += targets[k, word] * targets[k, word]
        for word in range(topics.shape[1] if squares > 0 else 0):
            topics[k, word] = targets[k, word] / np.sqrt(squares)
