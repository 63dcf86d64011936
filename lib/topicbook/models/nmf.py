"""Non-negative matrix factorisation of TF-IDF (Lee and Seung 1999), by scikit-learn."""

import warnings
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse
from sklearn import decomposition
from sklearn.exceptions import ConvergenceWarning

from topicbook.models.base import CountModel
from topicbook.models.least_squares import project


@dataclass(repr=False, eq=False)
class NMF(CountModel):
    """Approximate the TF-IDF matrix X by W H, both non-negative, starting from an SVD.

    The seed affects only that initialisation (NNDSVD), so it hardly changes the result.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The number of topics, K.
    max_iter : int from 1
        The maximum number of passes of coordinate descent.
    """

    weighting = "tfidf"

    n_components: int = 10
    _: KW_ONLY
    max_iter: int = 200

    def _fit(self, counts: sparse.csr_matrix, seed: int) -> None:
        solver = decomposition.NMF(
            self.n_components, init="nndsvd", max_iter=self.max_iter, random_state=seed
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            solver.fit(self.weighting_.transform(counts))
        self.components_, self.n_iter_ = solver.components_, solver.n_iter_

    def _transform(self, counts: sparse.csr_matrix) -> np.ndarray:
        return project(self.weighting_.transform(counts), self.components_)
