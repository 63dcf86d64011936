"""Fuzzy latent semantic analysis of words, FLSA-W.

Rijcken, Scheepers, Mosteiro, Zervanou, Spruit and Kaymak (2021), A comparative study of fuzzy
topic models and LDA in terms of interpretability, IEEE SSCI.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from topicbook.models.base import CountModel, check_positive


@dataclass(repr=False, eq=False)
class FLSAW(CountModel):
    """Reduce the words to a few dimensions by SVD, and cluster them by fuzzy c-means.

    Counts get the "normal" weighting, which scales each word's column to unit length. A word's
    memberships are read as p(topic | word), and Bayes' rule gives the rest.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The number of topics, K.
    n_factors : int from 1
        The number of dimensions that the SVD keeps.
    max_iter : int from 1
        The maximum number of steps of fuzzy c-means.
    tol : float from 0
        Stop when no membership moves by more than this.

    Attributes
    ----------
    components_ : ndarray, shape (n_topics, n_words)
        p(word | topic).
    memberships_ : ndarray, shape (n_words, n_topics)
        p(topic | word).
    word_weights_ : ndarray, shape (n_words,)
        1 / sqrt(sum of the word's squared counts), or 0 for a word that never occurred.
    """

    n_components: int = 10
    _: KW_ONLY
    n_factors: int = 2
    max_iter: int = 1000
    tol: float = 1e-4

    def _fit(self, counts: sparse.csr_matrix, seed: int) -> None:
        check_positive(self, "n_factors", "max_iter")
        lengths = np.sqrt(np.asarray(counts.power(2).sum(axis=0)).ravel())
        seen = lengths > 0
        self.word_weights_ = seen / np.where(seen, lengths, 1)
        weighted = counts @ sparse.diags(self.word_weights_)
        factors = randomized_svd(weighted[:, seen], self.n_factors, n_iter=20, random_state=seed)[2]
        start = np.random.default_rng(seed).dirichlet(np.ones(self.n_components), seen.sum())
        self.memberships_ = np.zeros((len(seen), self.n_components))
        self.memberships_[seen], self.n_iter_ = c_means(factors.T, start, self.max_iter, self.tol)
        # p(w | t) is proportional to p(t | w) p(w), and p(w) to the word's total weight.
        self.components_ = normalize(self.memberships_.T * np.asarray(weighted.sum(axis=0)), "l1")

    def _transform(self, counts: sparse.csr_matrix) -> np.ndarray:
        # p(t | d) = sum_w p(t | w) p(w | d)
        return normalize(counts @ (self.word_weights_[:, None] * self.memberships_), "l1")


def c_means(
    points: np.ndarray, memberships: np.ndarray, max_iter: int, tol: float
) -> tuple[np.ndarray, int]:
    """Run fuzzy c-means (Bezdek 1981) with exponent 2. Return the memberships and steps taken."""
    n_steps, change = 0, np.inf
    while n_steps < max_iter and change > tol:
        weights = memberships**2
        centres = weights.T @ points / weights.sum(axis=0)[:, None]
        affinity = 1 / np.maximum(cdist(points, centres, "sqeuclidean"), 1e-24)
        previous, memberships = memberships, affinity / affinity.sum(axis=1, keepdims=True)
        n_steps, change = n_steps + 1, np.abs(memberships - previous).max()
    return memberships, n_steps
