"""The base class of BERTopic and Top2Vec, which find topics as dense groups of embeddings."""

import numpy as np
from scipy import sparse

from topicbook.errors import InputError, NoClustersError
from topicbook.extras import quiet
from topicbook.models.base import check_whole
from topicbook.models.manifold import N_NEIGHBOURS, umap
from topicbook.models.neighbours import membership
from topicbook.models.text_model import EncoderModel
from topicbook.tasks import run_tasks
from topicbook.waits import waiting


class ClusterModel(EncoderModel):
    """A text model whose topics are clusters of document embeddings, found by UMAP and HDBSCAN.

    It finds their number itself. ``n_components`` is only an upper limit, or ``None``.

    Attributes
    ----------
    n_found_ : int
        The number of topics before any were merged.
    """

    min_topic_size: int

    def _check_size(self, counts: sparse.csr_matrix) -> None:
        if self.n_components is not None:
            check_whole(self, 1, "n_components")
        check_whole(self, 2, "min_topic_size")
        n_documents, needed = np.count_nonzero(counts.getnnz(axis=1)), 2 * self.min_topic_size
        if n_documents < max(needed, N_NEIGHBOURS + 1):
            raise InputError(
                f"{type(self).__name__} needs at least {N_NEIGHBOURS + 1} non-empty documents, and "
                f"twice min_topic_size ({self.min_topic_size}), but there are {n_documents}."
            )

    def _cluster(self, embeddings: np.ndarray, min_dist: float, seed: int) -> np.ndarray:
        """Return each document's cluster, or -1 for noise."""
        # scikit-learn's HDBSCAN takes a time that grows with the square of the documents.
        from hdbscan import HDBSCAN

        repeatable = self.random_state is not None
        (points,) = run_tasks(umap, [(embeddings, min_dist, seed)], n_jobs=1, cached=repeatable)
        with waiting("Clustering by HDBSCAN"), quiet():
            clusters = HDBSCAN(int(self.min_topic_size), core_dist_n_jobs=1).fit_predict(points)
        if clusters.max() < 0:
            raise NoClustersError(
                f"{type(self).__name__} found no clusters: all {len(clusters):,} documents are "
                f"noise. Lower min_topic_size ({self.min_topic_size}), or give more documents."
            )
        return clusters


def cluster_sums(vectors: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Return the sum of the vectors of each cluster. Noise is left out."""
    return membership(clusters + 1)[1:] @ vectors
