"""K-Means on TF-IDF (Lloyd 1982), by scikit-learn, read as a topic model."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse
from sklearn import cluster

from topicbook.models.base import CountModel


@dataclass(repr=False, eq=False)
class KMeans(CountModel):
    """Cluster TF-IDF rows. A topic is a centroid; a document has weight 1 in the nearest one.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The number of clusters, K.
    n_init : int from 1
        The number of k-means++ starts, of which the one with the lowest inertia is kept.
    """

    weighting = "tfidf"

    n_components: int = 10
    _: KW_ONLY
    n_init: int = 10

    def _fit(self, counts: sparse.csr_matrix, seed: int) -> None:
        solver = cluster.KMeans(self.n_components, n_init=self.n_init, random_state=seed)
        self.components_ = solver.fit(self.weighting_.transform(counts)).cluster_centers_

    def _transform(self, counts: sparse.csr_matrix) -> np.ndarray:
        centres = self.components_
        distances = (centres**2).sum(axis=1) - 2 * (self.weighting_.transform(counts) @ centres.T)
        return np.eye(len(centres))[distances.argmin(axis=1)] * (counts.getnnz(axis=1) > 0)[:, None]
