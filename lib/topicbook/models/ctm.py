"""The correlated topic model (Blei and Lafferty 2007), by tomotopy's Gibbs sampler."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax

from topicbook.models.base import CountModel, check_positive
from topicbook.models.lda_peers import sample_topics


@dataclass(repr=False, eq=False)
class CTM(CountModel):
    """LDA with a logistic normal prior on a document's topics, so that topics can correlate.

    tomotopy's own inference is random. ``transform`` gives the most probable proportions under
    the fitted topics and prior instead.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The number of topics, K.
    beta : float above 0
        The Dirichlet prior on a topic's words.
    n_sweeps : int from 1
        The number of passes over the corpus.

    Attributes
    ----------
    components_ : ndarray, shape (n_topics, n_words)
        p(word | topic).
    mean_ : ndarray, shape (n_topics,)
    covariance_ : ndarray, shape (n_topics, n_topics)
        The normal prior on the logarithms of a document's proportions.
    """

    n_components: int = 10
    _: KW_ONLY
    beta: float = 0.01
    n_sweeps: int = 200

    def _fit(self, counts: sparse.csr_matrix, seed: int) -> None:
        import tomotopy

        check_positive(self, "beta", "n_sweeps")
        sampler = tomotopy.CTModel(k=self.n_components, eta=self.beta, seed=seed)
        self.components_ = sample_topics(sampler, counts, self.n_sweeps)
        self.mean_ = np.array(sampler.prior_mean, dtype=np.float64)
        self.covariance_ = np.array(sampler.prior_cov, dtype=np.float64)

    def _transform(self, counts: sparse.csr_matrix) -> np.ndarray:
        return most_probable(counts, self.components_, self.mean_, self.covariance_)


def most_probable(
    counts: sparse.csr_matrix, topics: np.ndarray, mean: np.ndarray, covariance: np.ndarray
) -> np.ndarray:
    """Return each document's softmax(eta), where eta maximises p(words | eta) times the prior.

    This is Newton's method, with the Hessian that the likelihood would have if every word's topic
    were known. A step changes no coordinate by more than 1, so that it cannot overshoot far.
    """
    precision, mixtures = np.linalg.pinv(covariance), np.empty((counts.shape[0], len(topics)))
    for d, (start, end) in enumerate(zip(counts.indptr, counts.indptr[1:], strict=False)):
        words, times = topics[:, counts.indices[start:end]] + 1e-30, counts.data[start:end]
        eta, length = mean.copy(), times.sum()
        for _ in range(200):
            theta = softmax(eta)
            slope = theta * (words @ (times / (theta @ words)) - length) - precision @ (eta - mean)
            hessian = length * (np.diag(theta) - np.outer(theta, theta)) + precision
            step = np.linalg.solve(hessian, slope)
            eta += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-3:
                break
        mixtures[d] = softmax(eta)
    return mixtures
