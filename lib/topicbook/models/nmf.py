"""Non-negative matrix factorisation of TF-IDF (Lee and Seung 1999).

The solver is coordinate descent (Cichocki and Phan 2009), and it starts from NNDSVD (Boutsidis and
Gallopoulos 2008). Those are scikit-learn's choices, and the result is the same but for rounding.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from topicbook.models.base import CountModel, check_whole
from topicbook.models.least_squares import gram_matrix, improve, multiply, project
from topicbook.models.simd import csr_arrays, pad

#: The descent ends when its slopes have fallen to this share of what they were in the first pass.
TOLERANCE = 1e-4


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
        check_whole(self, 1, "max_iter")
        tfidf, k = self.weighting_.transform(counts), self.n_components
        X, X_t = csr_arrays(tfidf), csr_arrays(tfidf.T.tocsr())
        W, H = map(pad, nndsvd(tfidf, k, seed))  # H is held transposed, with a row for each word
        slopes: list[float] = []
        while len(slopes) < self.max_iter and not (slopes and slopes[-1] <= TOLERANCE * slopes[0]):
            of_documents = improve(W, multiply(X, H), gram_matrix(H, k))
            slopes.append(of_documents + improve(H, multiply(X_t, W), gram_matrix(W, k)))
        self.components_, self.n_iter_ = H[:, :k].T.astype(np.float64, order="C"), len(slopes)

    def _transform(self, counts: sparse.csr_matrix) -> np.ndarray:
        return project(self.weighting_.transform(counts), self.components_)


def nndsvd(X: sparse.csr_matrix, k: int, seed: int) -> list[np.ndarray]:
    """Return a first W and H': of each pair of singular vectors, the stronger of its two signs."""
    left, strengths, right = randomized_svd(X, k, random_state=seed)

    def lengths(vectors: np.ndarray) -> np.ndarray:
        return np.maximum(np.linalg.norm(np.maximum(vectors, 0), axis=0), 1e-30)

    signs = np.where(lengths(left) * lengths(right.T) > lengths(-left) * lengths(-right.T), 1, -1)
    parts = [np.maximum(signs * vectors, 0) for vectors in (left, right.T)]
    size = np.sqrt(strengths * lengths(parts[0]) * lengths(parts[1]))
    factors = [part * (size / lengths(part)) for part in parts]
    return [np.where(factor < 1e-6, 0, factor) for factor in factors]
