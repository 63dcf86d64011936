"""BERTopic, by the ``bertopic`` package.

Grootendorst (2022), BERTopic: Neural topic modeling with a class-based TF-IDF procedure,
arXiv:2203.05794.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import FunctionTransformer, normalize

from topicbook.extras import quiet, require
from topicbook.models.text_model import ClusterModel, Documents
from topicbook.tasks import run_tasks
from topicbook.text.embeddings import MULTILINGUAL_MINILM, embed

N_NEIGHBOURS = 15


@dataclass(repr=False, eq=False)
class BERTopic(ClusterModel):
    """Cluster sentence embeddings by UMAP and HDBSCAN, and describe each cluster by c-TF-IDF.

    c-TF-IDF is TF-IDF with each cluster taken as one document. The package assigns a new document
    by running UMAP again, so the result depends on the rest of the batch. Here ``transform`` lets
    the 15 nearest training documents vote for their topics, weighted as in UMAP. Votes for noise
    are dropped, so a row can sum to less than 1. A training document does not vote for itself.
    ``predict`` gives the cluster of the nearest training document, which can be the same document.

    Parameters
    ----------
    n_components : int from 1, optional
        Merge similar topics down to this many, noise not counted. If fewer are found, they are
        kept as they are, and ``components_`` has fewer rows.
    min_topic_size : int from 2
        The minimum number of documents in a cluster. Fits that differ only in this, or in
        ``n_components``, share one UMAP reduction through the cache.
    embedding_model : str, a name or a folder
        The Hugging Face name or the folder of the model that embeds the raw texts.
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
    embedding_model: str = MULTILINGUAL_MINILM

    def _fit(self, documents: Documents, seed: int) -> None:
        package, hdbscan = require("bertopic"), require("hdbscan")
        embeddings = embed(documents.texts, self.embedding_model)
        repeatable = self.random_state is not None
        (points,) = run_tasks(_reduce, [(embeddings, seed)], n_jobs=1, cached=repeatable)
        texts = [" ".join(words) for words in self._sequences(documents)]
        columns = [str(column) for column in range(len(self.vocabulary_))]
        with quiet():
            model = package.BERTopic(
                umap_model=FunctionTransformer(lambda _: points),  # UMAP has already run
                hdbscan_model=hdbscan.HDBSCAN(int(self.min_topic_size), core_dist_n_jobs=1),
                vectorizer_model=CountVectorizer(analyzer=str.split, vocabulary=columns),
            ).fit(texts, embeddings)
            self.n_found_, has_noise = int(max(model.topics_)) + 1, int(-1 in model.topics_)
            if not self.n_found_:
                raise self._no_clusters(documents)
            if self.n_components is not None and self.n_found_ > self.n_components:
                model.reduce_topics(texts, int(self.n_components) + has_noise)  # noise is a topic
        self.components_ = model.c_tf_idf_[has_noise:].toarray()
        self.embeddings_, self.clusters_ = embeddings, np.array(model.topics_)

    def _transform(self, documents: Documents) -> np.ndarray:
        neighbours, distances = self._neighbours(documents, N_NEIGHBOURS, others_only=True)
        rows = np.arange(len(neighbours)).repeat(neighbours.shape[1])
        votes = memberships(distances).ravel(), (rows, self.clusters_[neighbours].ravel() + 1)
        shape = len(neighbours), len(self.components_) + 1
        return sparse.coo_matrix(votes, shape).toarray()[:, 1:]

    def _label(self, documents: Documents, doc_topics: np.ndarray) -> np.ndarray:
        return self.clusters_[self._neighbours(documents, 1, others_only=False)[0][:, 0]]

    def _neighbours(
        self, documents: Documents, n: int, others_only: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the nearest training documents and their cosine distances, nearest first."""
        new = normalize(embed(documents.texts, self.embedding_model).astype(np.float64))
        known = normalize(self.embeddings_.astype(np.float64))
        neighbours, distances = [], []
        for start in range(0, len(new), 256):
            # Rounded, so that ties fall the same way in any batch.
            block = (1 - new[start : start + 256] @ known.T).round(10)
            if others_only:
                block[block <= 0] = 2
            nearest = np.argpartition(block, n - 1, axis=1)[:, :n]
            order = np.take_along_axis(block, nearest, axis=1).argsort(axis=1)
            neighbours.append(np.take_along_axis(nearest, order, axis=1))
            distances.append(np.take_along_axis(block, neighbours[-1], axis=1))
        return np.vstack(neighbours), np.vstack(distances)


def memberships(distances: np.ndarray) -> np.ndarray:
    """Turn each row's k sorted distances into weights that sum to 1, as UMAP does.

    A weight is exp(-(distance - smallest distance) / sigma). Bisection finds the sigma at which
    they sum to log2(k) (McInnes et al. 2018).
    """
    gaps = distances - distances[:, :1]
    low, high = np.zeros((len(gaps), 1)), np.full((len(gaps), 1), 4.0)
    for _ in range(40):
        sigma = (low + high) / 2
        weights = np.exp(-gaps / sigma)
        wide = weights.sum(axis=1, keepdims=True) > np.log2(gaps.shape[1])
        low, high = np.where(wide, low, sigma), np.where(wide, sigma, high)
    return normalize(weights, "l1")


def _reduce(embeddings: np.ndarray, seed: int) -> np.ndarray:
    """Run UMAP with the package's settings."""
    umap = require("umap")
    with quiet():
        return umap.UMAP(
            N_NEIGHBOURS, n_components=5, min_dist=0.0, metric="cosine", random_state=seed
        ).fit_transform(embeddings)
