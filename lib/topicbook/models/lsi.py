"""Latent semantic indexing (Deerwester et al. 1990), by scikit-learn's truncated SVD."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD

from topicbook.models.base import CountModel


@dataclass(repr=False, eq=False)
class LSI(CountModel):
    """Take the leading right singular vectors of the TF-IDF matrix as topics.

    The sign of a singular vector is arbitrary, so it is chosen to make the largest entry, in
    absolute value, positive. The top words are those with the largest positive entries. A
    document's weights are its coordinates along the vectors, and can be negative.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The number of topics, K.

    Attributes
    ----------
    singular_values_ : ndarray, shape (n_topics,)
    """

    weighting = "tfidf"
    signed = True

    n_components: int = 10

    def _fit(self, counts: sparse.csr_matrix, seed: int) -> None:
        # ARPACK cannot return all singular vectors. In that case the randomised solver is exact.
        algorithm = "arpack" if self.n_components < min(counts.shape) else "randomized"
        solver = TruncatedSVD(self.n_components, algorithm=algorithm, random_state=seed)
        with np.errstate(invalid="ignore", divide="ignore"):  # identical rows have no variance
            self.components_ = solver.fit(self.weighting_.transform(counts)).components_
        self.singular_values_ = solver.singular_values_

    def _transform(self, counts: sparse.csr_matrix) -> np.ndarray:
        return self.weighting_.transform(counts) @ self.components_.T
