"""DBSCAN for K, indexing by LDA for features, and an RBF SVM.

Wang and Choi (2012), A text classification method based on latent topics, ICORES.
"""

import functools
import itertools
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import SVC

from topicbook.classification.base import TextClassifier, TrainingSet, fit_topics
from topicbook.errors import InputError
from topicbook.evaluation.folds import inner_folds
from topicbook.k_selection.dbscan import count_word_clusters
from topicbook.models.base import TopicModel, most_topics
from topicbook.models.catalog import make_model
from topicbook.text.vectorizer import TextVectorizer

MOST_TOPICS = 100


def index_by_topics(counts: Any, topics: np.ndarray) -> np.ndarray:
    """Return each document as the count-weighted mean of its words' p(topic | word): equation 3.

    p(topic | word) follows from Bayes' rule with all topics equally likely. Words with no weight
    in any topic are skipped, and a document of only such words gets equal shares.

    Parameters
    ----------
    counts : sparse matrix or array, shape (n_documents, n_words)
    topics : ndarray, shape (n_topics, n_words)
        Non-negative weights, such as a fitted model's ``components_``.

    Examples
    --------
    >>> index_by_topics([[3, 1]], np.array([[0.75, 0.25], [0.25, 0.75]]))
    array([[0.625, 0.375]])
    """
    if np.min(topics) < 0:
        raise InputError("Indexing needs topics without negative weights: use LDA, NMF or PLSA.")
    topic_given_word = normalize(normalize(topics, "l1").T, "l1")
    index = sparse.csr_matrix(counts) @ topic_given_word
    index[~index.any(axis=1)] = 1
    return normalize(index, "l1")


def tuned_svm(features: np.ndarray, y: np.ndarray, linked: np.ndarray, seed: int = 0) -> Pipeline:
    """Fit an RBF SVM on standardised features, with C and the width set by cross-validation.

    The search sees about 2,000 of the documents at most. Rows with the same number in ``linked``
    stay in one fold. If no fold can be made, the SVM keeps scikit-learn's defaults.
    """
    rng, share = np.random.default_rng(seed), 2000 / len(y)
    members = [rng.permutation(np.flatnonzero(y == name)) for name in np.unique(y)]
    rows = np.concatenate([rows[: max(3, round(share * len(rows)))] for rows in members])
    settings = list(itertools.product([1, 10], np.array([0.1, 0.5]) / features.shape[1]))
    svm = make_pipeline(StandardScaler(), SVC())
    if folds := inner_folds(y[rows], linked[rows], 3, seed):
        scores = [_accuracies(features[rows], y[rows], *fold, settings) for fold in folds]
        cost, gamma = settings[np.mean(scores, axis=0).argmax()]
        svm.set_params(svc__C=cost, svc__gamma=float(gamma))
    return svm.fit(features, y)


def _accuracies(
    features: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray, settings: list
) -> list[float]:
    """Score each C and gamma on one fold. The SVM is quicker if it is given its kernel."""
    points = StandardScaler().fit(features[train]).transform(features)
    squares = [
        euclidean_distances(points[rows], points[train], squared=True) for rows in (train, test)
    ]
    kernels = functools.cache(lambda gamma: [np.exp(-gamma * side) for side in squares])
    scores = []
    with config_context(assume_finite=True):
        for cost, gamma in settings:
            within, across = kernels(gamma)
            svm = SVC(C=cost, kernel="precomputed").fit(within, y[train])
            scores.append(np.mean(svm.predict(across) == y[test]))
    return scores


@dataclass(repr=False, eq=False)
class LatentTopicClassifier(TextClassifier):
    """Classify documents by the topics of their words.

    Parameters
    ----------
    n_components : int from 1 to 1,000, optional
        The number of topics. By default DBSCAN's number of word clusters, kept between the number
        of classes and 100.
    eps : float, above 0 and at most 0.99, optional
        DBSCAN's radius: two words are neighbours if their cosine distance is at most this. By
        default the radius that gives most clusters.
    min_size : int from 1, optional
        The neighbours, itself included, that a word needs to start a cluster. By default the
        natural logarithm of the number of words.
    topic_model : a name from model_names(), or a topic model
        Any model whose topics are non-negative.
    vectorizer : TextVectorizer, optional
        By default, words of ``language`` that occur in three documents or more.

    Attributes
    ----------
    n_components_ : int
    dbscan_ : dict, or None
        The radius, minimum size, number of clusters and share of noise behind ``n_components_``.

    Examples
    --------
    >>> texts, y = ["cats dogs pets", "tax vote law"] * 5, ["home", "state"] * 5
    >>> LatentTopicClassifier(random_state=0).fit(texts, y).predict(["a new tax"]).tolist()
    ['state']
    """

    n_components: int | None = None
    _: KW_ONLY
    eps: float | None = None
    min_size: int | None = None
    topic_model: str | TopicModel = "lda"

    def _default_vectorizer(self) -> TextVectorizer:
        return TextVectorizer(self.language, stop_words=self.stop_words, min_df=3)

    def _fit(self, train: TrainingSet) -> None:
        if make_model(self.topic_model).signed:
            raise InputError(
                f"Indexing needs non-negative topics, and {self.topic_model} has none."
            )
        documents, counts, seed = train.documents, train.counts, train.seed
        k, self.dbscan_ = self.n_components, None
        if k is None:
            self.dbscan_ = count_word_clusters(counts, self.eps, self.min_size).to_dict("records")[
                0
            ]
            k = min(
                max(self.dbscan_["clusters"], len(self.classes_)), MOST_TOPICS, most_topics(counts)
            )
        self.n_components_ = k
        self.topic_model_ = fit_topics(
            self.topic_model, documents, counts, self.vectorizer_, n_components=k, random_state=seed
        )
        self.classifier_ = tuned_svm(self._features(documents, counts), train.y, train.linked, seed)

    def _features(self, documents: Any, counts: sparse.csr_matrix) -> np.ndarray:
        return index_by_topics(counts, self.topic_model_.components_)
