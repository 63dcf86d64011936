"""Top2Vec, which embeds words and documents in one space.

Angelov (2020), Top2Vec: Distributed representations of topics, arXiv:2008.09470.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from sklearn.cluster import dbscan
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from topicbook.errors import unknown
from topicbook.models.cluster_model import ClusterModel, cluster_sums
from topicbook.models.text_model import Documents
from topicbook.models.training import document_vectors

#: doc2vec's settings at each speed: hierarchical softmax or negative sampling, and the epochs.
SPEEDS = {
    "fast-learn": {"hs": 0, "negative": 5, "epochs": 40},
    "learn": {"hs": 1, "negative": 0, "epochs": 40},
    "deep-learn": {"hs": 1, "negative": 0, "epochs": 400},
}
#: An encoder embeds the words that occur MIN_COUNT times, and at least the MIN_WORDS commonest.
MIN_COUNT, MIN_WORDS = 50, 200
#: Topics within this cosine distance of each other are one.
DUPLICATE = 0.1


@dataclass(repr=False, eq=False)
class Top2Vec(ClusterModel):
    """Embed words and documents in one space. A topic is the centre of a dense group of documents.

    The vectors come from a sentence encoder, as by default in the ``top2vec`` package, or with a
    ``speed`` from doc2vec, as in the paper. ``transform`` gives a document's cosine to each topic,
    and no document is noise. doc2vec's vector for a new document is random, so there the cosines
    are predicted from TF-IDF, by a ridge regression fitted to the training documents.

    Parameters
    ----------
    n_components : int from 1, optional
        Merge the smallest topic into its nearest until this many are left. If fewer are found,
        they are kept as they are, and ``components_`` has fewer rows.
    min_topic_size : int from 2
        The minimum number of documents in a cluster.
    embedding_model : str, a name or a folder
        The Hugging Face name or the folder of the model that embeds the raw texts. "auto" is a
        small, quick encoder for English, and otherwise a multilingual one (the neural extra).
    speed : {"fast-learn", "learn", "deep-learn"}, optional
        Train doc2vec on the texts, in place of ``embedding_model``: 40 epochs of negative sampling,
        or 40 or 400 of hierarchical softmax. A small corpus needs the most.
    vectorizer : TextVectorizer, optional
        It supplies the words. For doc2vec, set its ``min_df`` or ``min_count``, or the top words
        will be rare.

    Attributes
    ----------
    components_ : ndarray, shape (n_topics, n_words)
        The cosine between each topic's vector and each word's. An encoder embeds only the words
        that occur 50 times, and at least the 200 commonest; the others get 0.
    topic_vectors_ : ndarray, shape (n_topics, n_dimensions)
    """

    signed = True

    n_components: int | None = None
    _: KW_ONLY
    min_topic_size: int = 15
    embedding_model: str = "auto"
    speed: str | None = None

    def _fit(self, documents: Documents, seed: int) -> None:
        if self.speed is None:
            self._choose_encoder(documents)
            vectors = self._embed(documents.texts)
            columns, words = self._common_words(documents)
        elif self.speed in list(SPEEDS):
            vectors, words = document_vectors(self._sequences(documents), SPEEDS[self.speed], seed)
            columns = np.arange(len(words))
        else:
            raise unknown("speed", self.speed, SPEEDS)
        vectors = normalize(vectors.astype(np.float64))
        with threadpool_limits(1):
            topics = distinct_centres(vectors, self._cluster(vectors, 0.1, seed))
            self.n_found_ = len(topics)
            if self.n_components is not None and self.n_found_ > self.n_components:
                topics = merge_smallest(vectors, topics, self.n_components)
            self.topic_vectors_ = topics[np.argsort(-_sizes(vectors @ topics.T), kind="stable")]
            self.components_ = np.zeros((len(topics), len(self.vocabulary_)))
            self.components_[:, columns] = self.topic_vectors_ @ normalize(words).T
            if self.speed is not None:
                self.weighting_ = TfidfTransformer(sublinear_tf=True)
                tfidf = self.weighting_.fit_transform(documents.counts)
                self.regression_ = Ridge(0.1).fit(tfidf, vectors @ self.topic_vectors_.T)

    def _common_words(self, documents: Documents) -> tuple[np.ndarray, np.ndarray]:
        """Return the columns and the embeddings of the words that can describe a topic."""
        totals = np.asarray(documents.counts.sum(axis=0)).ravel()
        n_words = max(MIN_WORDS, np.count_nonzero(totals >= MIN_COUNT))
        columns = np.argsort(-totals, kind="stable")[:n_words]
        return columns, self._embed(self.vocabulary_[columns].tolist())

    def _transform(self, documents: Documents) -> np.ndarray:
        if self.speed is None:
            vectors = self._embed(documents.texts).astype(np.float64)
            return normalize(vectors) @ self.topic_vectors_.T
        cosines = self.regression_.predict(self.weighting_.transform(documents.counts))
        return cosines.reshape(len(cosines), -1)


def distinct_centres(vectors: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Return the mean direction of each cluster, with those that nearly coincide averaged."""
    centres = normalize(cluster_sums(vectors, clusters))
    _, groups = dbscan(centres, DUPLICATE, min_samples=1, metric="cosine")
    return normalize(cluster_sums(centres, groups))


def merge_smallest(vectors: np.ndarray, topics: np.ndarray, k: int) -> np.ndarray:
    """Merge the smallest topic into its nearest until ``k`` are left, and return their vectors.

    A topic's size is the number of documents that are nearest to it. In the end, each topic moves
    to the centre of its documents.
    """
    topics, cosines = topics.copy(), vectors @ topics.T
    labels, is_left = cosines.argmax(axis=1), np.ones(len(topics), bool)
    while is_left.sum() > k:
        sizes = np.maximum(np.bincount(labels, minlength=len(topics)), 1)
        smallest = np.where(is_left, sizes, np.inf).argmin()
        is_left[smallest] = False
        into = np.where(is_left, topics @ topics[smallest], -np.inf).argmax()
        merged = sizes[smallest] * topics[smallest] + sizes[into] * topics[into]
        topics[into] = merged / np.linalg.norm(merged)
        cosines[:, smallest], cosines[:, into] = -np.inf, vectors @ topics[into]
        own = cosines[np.arange(len(labels)), labels]
        may_move = (labels == into) | (cosines[:, into] > own)
        labels[may_move] = cosines[may_move].argmax(axis=1)
    topics[np.unique(labels)] = normalize(cluster_sums(vectors, labels))[np.unique(labels)]
    return topics[is_left]


def _sizes(cosines: np.ndarray) -> np.ndarray:
    return np.bincount(cosines.argmax(axis=1), minlength=cosines.shape[1])
