"""BERTopic, which clusters sentence embeddings.

Grootendorst (2022), BERTopic: Neural topic modeling with a class-based TF-IDF procedure,
arXiv:2203.05794.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn.preprocessing import normalize

from topicbook.models.cluster_model import ClusterModel, cluster_sums
from topicbook.models.manifold import N_NEIGHBOURS, memberships
from topicbook.models.nearest import cell_centres, nearest
from topicbook.models.neighbours import membership
from topicbook.models.text_model import Documents


@dataclass(repr=False, eq=False)
class BERTopic(ClusterModel):
    """Cluster sentence embeddings by UMAP and HDBSCAN, and describe each cluster by c-TF-IDF.

    c-TF-IDF is TF-IDF with each cluster taken as one document. The ``bertopic`` package assigns a
    new document by running UMAP again, so the result depends on the rest of the batch. Here
    ``transform`` lets the 15 nearest training documents vote for their topics, weighted as in UMAP.
    Votes for noise are dropped, so a row can sum to less than 1. A training document does not vote
    for itself. ``predict`` gives the cluster of the nearest training document, which can be the
    same document. Among more than 10,000 training documents, the search is approximate.

    Parameters
    ----------
    n_components : int from 1, optional
        Merge similar topics down to this many, noise not counted. If fewer are found, they are
        kept as they are, and ``components_`` has fewer rows.
    min_topic_size : int from 2
        The minimum number of documents in a cluster. Fits that differ only in this, or in
        ``n_components``, share one UMAP reduction through the cache.
    embedding_model : str, a name or a folder
        The Hugging Face name or the folder of the model that embeds the raw texts. "auto" is a
        small, quick encoder for English, and otherwise a multilingual one (the neural extra).
    vectorizer : TextVectorizer, optional
        It supplies the words of the topics.

    Attributes
    ----------
    components_ : ndarray, shape (n_topics, n_words)
        c-TF-IDF.
    embeddings_ : ndarray, shape (n_non_empty_documents, n_dimensions)
    clusters_ : ndarray of int, shape (n_non_empty_documents,)
    """

    n_components: int | None = None
    _: KW_ONLY
    min_topic_size: int = 10
    embedding_model: str = "auto"

    def _fit(self, documents: Documents, seed: int) -> None:
        self._choose_encoder(documents)
        self.embeddings_ = self._embed(documents.texts)
        self.cells_ = cell_centres(self.embeddings_, seed)
        clusters = self._cluster(self.embeddings_, 0.0, seed)
        self.n_found_ = int(clusters.max()) + 1
        if self.n_components is not None and self.n_found_ > self.n_components:
            clusters = merge_similar(self.embeddings_, clusters, self.n_components)
        self.clusters_ = largest_first(clusters)
        self.components_ = class_tfidf(documents.counts, self.clusters_)

    def _transform(self, documents: Documents) -> np.ndarray:
        neighbours, distances = self._neighbours(documents, N_NEIGHBOURS, others_only=True)
        weights = normalize(memberships(distances, np.log2(N_NEIGHBOURS)), "l1")
        rows = np.arange(len(neighbours)).repeat(neighbours.shape[1])
        votes = weights.ravel(), (rows, self.clusters_[neighbours].ravel() + 1)
        shape = len(neighbours), len(self.components_) + 1
        return sparse.coo_matrix(votes, shape).toarray()[:, 1:]

    def _label(self, documents: Documents, doc_topics: np.ndarray) -> np.ndarray:
        return self.clusters_[self._neighbours(documents, 1, others_only=False)[0][:, 0]]

    def _neighbours(
        self, documents: Documents, n: int, others_only: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        cells = getattr(self, "cells_", None)  # a model saved by version 0.1 has none
        return nearest(self._embed(documents.texts), self.embeddings_, n, cells, others_only)


def class_tfidf(counts: sparse.csr_matrix, clusters: np.ndarray) -> np.ndarray:
    """Return each word's share of each cluster, times log(1 + A / the word's total count).

    A is the mean number of words in a cluster, rounded down. Noise counts as one more cluster, but
    gets no row.
    """
    classes = membership(clusters + 1) @ counts
    mean_length = classes.sum() // len(np.unique(clusters))
    idf = np.log1p(mean_length / np.asarray(classes.sum(axis=0)))
    return normalize(classes[1:], "l1").toarray() * idf


def merge_similar(embeddings: np.ndarray, clusters: np.ndarray, k: int) -> np.ndarray:
    """Merge clusters down to ``k``, by average linkage of the cosines of their mean embeddings."""
    tree = hierarchy.linkage(cluster_sums(embeddings, clusters), "average", "cosine")
    return np.where(clusters < 0, -1, hierarchy.cut_tree(tree, k)[clusters, 0])


def largest_first(clusters: np.ndarray) -> np.ndarray:
    """Number the clusters again, by falling size. Noise stays -1."""
    ranks = np.argsort(-np.bincount(clusters[clusters >= 0]), kind="stable").argsort()
    return np.where(clusters < 0, -1, ranks[clusters])
