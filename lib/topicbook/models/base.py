"""The interface that all topic models share, and the checks of their input."""

import numbers
import warnings
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from topicbook.errors import InputError
from topicbook.limits import MAX_TOPICS
from topicbook.tasks import Seed, draw_seeds
from topicbook.text.saving import WordHolder
from topicbook.text.vectorizer import name_columns
from topicbook.text.weighting import make_weighting
from topicbook.waits import waiting


class TopicModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, WordHolder):
    """A topic model: ``fit``, then ``transform`` for topic weights or ``predict`` for labels.

    Attributes
    ----------
    takes : {"counts", "texts"}
        What ``fit`` and ``transform`` expect.
    signed : bool
        Whether weights can be negative.
    threaded : bool
        Whether a fit releases the interpreter lock, so that fits run side by side in threads.
    components_ : ndarray, shape (n_topics, n_words)
        The weight of each word in each topic.
    vocabulary_ : ndarray of str, shape (n_words,)
    doc_topics_ : ndarray, shape (n_documents, n_topics)
        What ``transform`` gives for the training documents.
    labels_ : ndarray of int, shape (n_documents,)
        The topic of each training document, -1 for an empty one or for noise.
    closeness_ : ndarray, shape (n_documents,)
        The cosine of each training document to its topic. It breaks ties in ``top_documents``.
    """

    takes: ClassVar[str]
    signed: ClassVar[bool] = False
    threaded: ClassVar[bool] = False
    n_components: Any
    random_state: Seed
    components_: np.ndarray
    vocabulary_: np.ndarray
    doc_topics_: np.ndarray
    labels_: np.ndarray
    closeness_: np.ndarray

    def fit_transform(self, X: Any, y: object = None, **options: Any) -> np.ndarray:
        """Fit, and return the topic weights of the same documents.

        Parameters
        ----------
        y : anything
            Ignored. It is there for scikit-learn's pipelines.
        **options : parameters of fit
            Such as ``vocabulary``.
        """
        return self.fit(X, y, **options).doc_topics_.copy()

    def transform(self, X: Any) -> np.ndarray:
        """Return topic weights of shape (n_documents, n_topics). No row depends on another."""
        check_is_fitted(self, "components_")
        return self._infer(X)[0]

    def predict(self, X: Any) -> np.ndarray:
        """Return the topic of each document, or -1 if it is empty or noise."""
        check_is_fitted(self, "components_")
        return self._infer(X)[1]

    def top_words(self, n: int = 10, vocabulary: ArrayLike | None = None) -> list[list[str]]:
        """Return each topic's ``n`` words of highest weight, leaving out those of weight zero.

        Pass ``vocabulary`` if ``fit`` was not given one, as inside a pipeline.

        Parameters
        ----------
        n : int from 1
            How many to return for each topic.
        """
        check_is_fitted(self, "components_")
        words = self.vocabulary_
        if vocabulary is not None:
            words = name_columns(self.components_, vocabulary)
        return highest_words(self.components_, words, n)

    def top_documents(self, n: int = 5) -> list[list[int]]:
        """Return the rows of the ``n`` training documents with most weight in each topic.

        Parameters
        ----------
        n : int from 1
            How many to return for each topic.
        """
        check_is_fitted(self, "doc_topics_")
        tops = []
        for weights in self.doc_topics_.T:
            rows = np.flatnonzero((self.labels_ >= 0) & (weights > 0))
            tops.append(rows[np.lexsort((-self.closeness_[rows], -weights[rows]))[:n]].tolist())
        return tops

    def _fit(self, documents: Any, seed: int) -> None:
        raise NotImplementedError

    def _transform(self, documents: Any) -> np.ndarray:
        raise NotImplementedError

    def _infer(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Check new input, and return its topic weights and its labels."""
        raise NotImplementedError

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)


@dataclass(repr=False, eq=False, kw_only=True)
class CountModel(TopicModel):
    """A topic model that is fitted to a document-term matrix of word counts.

    A subclass implements ``_fit``, which sets ``components_`` from the non-empty documents, and
    ``_transform``. Both get raw counts in CSR format, and can apply ``self.weighting_`` to them.
    """

    takes = "counts"
    threaded = True
    weighting: ClassVar[str] = "counts"

    random_state: Seed = None

    def fit(self, X: Any, y: object = None, vocabulary: ArrayLike | None = None) -> Self:
        """Fit to counts of shape (n_documents, n_words), whose columns ``vocabulary`` names.

        Parameters
        ----------
        y : anything
            Ignored. It is there for scikit-learn's pipelines.
        """
        counts = self._check_counts(X, reset=True)
        self.vocabulary_ = name_columns(counts, vocabulary)
        with waiting(f"Fitting {type(self).__name__}"), config_context(assume_finite=True):
            self._fit_topics(counts)
            self.doc_topics_ = self._transform(counts)
            self.labels_ = self._label(counts, self.doc_topics_)
            self.closeness_ = closeness(counts, self.components_, self.labels_)
        return self

    def _fit_topics(self, counts: sparse.csr_matrix) -> None:
        """Set ``components_`` from checked counts, without placing any document."""
        non_empty = counts[counts.getnnz(axis=1) > 0]
        check_topic_count(self.n_components, non_empty)
        self.weighting_ = make_weighting(self.weighting).fit(non_empty)
        self._fit(non_empty, draw_seeds(self.random_state, 1)[0])

    def _infer(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        counts = self._check_counts(X, reset=False)
        doc_topics = self._transform(counts)
        return doc_topics, self._label(counts, doc_topics)

    def _label(self, counts: sparse.csr_matrix, doc_topics: np.ndarray) -> np.ndarray:
        has_topic = (counts.getnnz(axis=1) > 0) & doc_topics.any(axis=1)
        return np.where(has_topic, doc_topics.argmax(axis=1), -1)

    def _check_counts(self, X: Any, reset: bool) -> sparse.csr_matrix:
        name = type(self).__name__
        if isinstance(X, list | pd.Series) and isinstance(next(iter(X), None), str):
            raise InputError(f"{name} takes counts, not texts: apply TextVectorizer first.")
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=reset, copy=True)
        check_non_negative(X, name)
        counts = sparse.csr_matrix(X)
        counts.sum_duplicates()
        counts.eliminate_zeros()
        return counts

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


def top_words_of_each(
    counts: sparse.csr_matrix, vocabulary: ArrayLike | None, models: list[CountModel], n: int
) -> list[list[list[str]]]:
    """Return the top words that each model finds. It is quicker than ``fit``, which does more."""
    counts, tops = clone(models[0])._check_counts(counts, reset=True), []
    words = name_columns(counts, vocabulary)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for model in map(clone, models):
            model.vocabulary_ = words
            model._fit_topics(counts)
            tops.append(model.top_words(n))
    return tops


def highest_words(weights: np.ndarray, words: np.ndarray, n: int) -> list[list[str]]:
    """Return the ``n`` words of highest weight in each row, leaving out those of weight zero."""
    tops = []
    for row in weights:
        cut = np.partition(row, -min(n, len(row)))[-min(n, len(row))]
        columns = np.flatnonzero((row >= cut) & (row != 0))
        tops.append(words[columns[np.argsort(-row[columns], kind="stable")[:n]]].tolist())
    return tops


def most_topics(counts: sparse.csr_matrix) -> int:
    """Return the largest K allowed, which is min(non-empty documents, words)."""
    return min(int(np.count_nonzero(counts.getnnz(axis=1))), counts.shape[1])


def check_topic_count(k: object, counts: sparse.csr_matrix) -> None:
    """Raise InputError unless ``k`` topics can be fitted to these counts."""
    if not isinstance(k, numbers.Integral) or int(k) < 1:
        raise InputError(f"The number of topics must be a whole number from 1 up, not {k!r}.")
    if int(k) > MAX_TOPICS:
        raise InputError(f"The limit is {MAX_TOPICS:,} topics, not {k:,}.")
    if int(k) > most_topics(counts):
        n_documents, n_words = np.count_nonzero(counts.getnnz(axis=1)), counts.shape[1]
        raise InputError(
            f"Cannot fit {k} topics to {n_documents} non-empty documents and {n_words} words "
            f"(n_samples={n_documents}, n_features={n_words}). Ask for fewer topics."
        )


def check_positive(model: BaseEstimator, *names: str) -> None:
    """Raise InputError unless each named parameter is a finite number above zero."""
    for name in names:
        value = getattr(model, name)
        if not isinstance(value, numbers.Real) or not 0 < float(value) < np.inf:
            raise InputError(f"{name} must be a number above 0, not {value!r}.")


def check_whole(model: BaseEstimator, minimum: int, *names: str) -> None:
    """Raise InputError unless each named parameter is a whole number of at least ``minimum``."""
    for name in names:
        value = getattr(model, name)
        if not isinstance(value, numbers.Integral) or int(value) < minimum:
            raise InputError(f"{name} must be a whole number from {minimum} up, not {value!r}.")


def whole_counts(counts: sparse.csr_matrix) -> np.ndarray:
    """Return the non-zero counts rounded up to integers, which Gibbs samplers need."""
    whole = np.ceil(counts.data)
    if (whole != counts.data).any():
        warnings.warn("This model takes whole counts, so fractions were rounded up.", stacklevel=4)
    return whole.astype(np.int32)


def closeness(counts: sparse.csr_matrix, topics: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the cosine similarity between each document and the topic that it is assigned to."""
    unit = normalize(counts)
    unit.data *= normalize(topics)[np.repeat(labels, np.diff(unit.indptr)), unit.indices]
    return np.asarray(unit.sum(axis=1)).ravel()
