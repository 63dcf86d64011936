"""What the text classifiers have in common: checked labels, a vocabulary and a topic model."""

import functools
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from topicbook.classification.calibration import class_scores
from topicbook.corpus.copies import link_documents
from topicbook.errors import InputError
from topicbook.evaluation.splits import check_classes
from topicbook.models.base import TopicModel, most_topics
from topicbook.models.catalog import make_model
from topicbook.tasks import Seed, draw_seeds
from topicbook.text.tokens import as_texts
from topicbook.text.vectorizer import TextVectorizer
from topicbook.waits import waiting


@dataclass(frozen=True)
class TrainingSet:
    """The labelled documents of one fit: as given, as counts, and with class numbers from 0.

    ``unlabelled`` holds the other documents that ``fit`` was given.
    """

    documents: Any
    counts: sparse.csr_matrix
    y: np.ndarray
    groups: np.ndarray | None
    seed: int
    unlabelled: Any = None

    @functools.cached_property
    def linked(self) -> np.ndarray:
        """A number per document, shared by those that no validation split may separate."""
        return link_documents(self.documents, self.groups)


@dataclass(repr=False, eq=False, kw_only=True)
class TextClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of texts, or of sparse counts with their vocabulary.

    Everything is learned in ``fit``, from the labelled documents given to it. A subclass writes
    ``_default_vectorizer``, ``_features`` and ``_fit``, which sets ``classifier_`` and
    ``topic_model_``.

    Parameters
    ----------
    language, stop_words
        As in :class:`TextVectorizer`. They apply unless a ``vectorizer`` of your own is given.

    Attributes
    ----------
    classes_ : ndarray
    n_unlabelled_ : int
        The rows that ``fit`` left out because they have no label.
    vectorizer_ : TextVectorizer
    topic_model_ : TopicModel
    classifier_ : estimator
        The last stage, which sees features and class numbers.
    calibration_ : (float, ndarray), or None
        A weight and offsets that turn ``raw_scores`` into probabilities. A run sets it on the
        classifier that it saves, which then predicts the most probable class.
    """

    #: With scikit-learn's metadata routing on, the groups of a cross-validation reach ``fit``.
    __metadata_request__fit: ClassVar = {"groups": True}
    calibration_ = None  # type: tuple[float, np.ndarray] | None

    language: str = "en"
    stop_words: Any = True
    vectorizer: TextVectorizer | None = None
    random_state: Seed = None
    topic_model_: TopicModel = field(init=False)
    classifier_: Any = field(init=False)

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        vocabulary: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit to documents and their classes. Documents with no label are left out.

        Parameters
        ----------
        y : array-like, shape (n_documents,)
            The class of each document. None or "" means that it has none.
        vocabulary : array-like of str, optional
            The word of each column, if X holds counts.
        groups : array-like, optional
            Each document's group, such as its author. Where the classifier validates its own
            settings, a group stays on one side of the split. So do copies and near copies of a
            text, with or without ``groups``.
        """
        every = as_documents(X, vocabulary is not None)
        documents, labels, known = drop_unlabelled(every, y)
        own_groups = None if groups is None else np.asarray(groups, dtype=object)
        if own_groups is not None:
            if own_groups.shape != known.shape:
                raise InputError(f"Got {len(known):,} documents and {own_groups.size:,} groups.")
            own_groups = own_groups[known]
        self.n_unlabelled_, self.calibration_ = int((~known).sum()), None
        check_classes(labels)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        given = self._default_vectorizer() if self.vectorizer is None else clone(self.vectorizer)
        self.vectorizer_ = given.set_params(weighting="counts")
        counts = self.vectorizer_.fit_transform(documents, vocabulary=vocabulary)
        (seed,) = draw_seeds(self.random_state, 1)
        others = take_rows(every, np.flatnonzero(~known))
        with waiting(f"Fitting {type(self).__name__}"):
            self._fit(TrainingSet(documents, counts, numbers, own_groups, seed, others))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of each document."""
        if self.calibration_:
            return self.classes_[self.probabilities(X).argmax(axis=1)]
        features = self._features_of(X)
        return self.classes_[self.classifier_.predict(features)]

    @property
    def is_calibrated(self) -> bool:
        """Whether :meth:`probabilities` can be called."""
        return self.calibration_ is not None

    def probabilities(self, X: Any) -> np.ndarray:
        """Return the calibrated probability of each class, of shape (n_documents, n_classes)."""
        if self.calibration_ is None:
            raise InputError("Only a classifier that a run has saved is calibrated.")
        weight, offsets = self.calibration_
        return special.softmax(weight * self.raw_scores(X) + offsets, axis=1)

    def raw_scores(self, X: Any) -> np.ndarray:
        """Return a score for each document and class, on a scale that is like log odds."""
        features = self._features_of(X)
        if hasattr(self.classifier_, "decision_function"):
            return class_scores(self.classifier_.decision_function(features))
        return class_scores(np.log(self.classifier_.predict_proba(features) + 0.01))

    def decision_function(self, X: Any) -> np.ndarray:
        """Return a score per document and class; with two classes, one that favours the second."""
        features = self._features_of(X)
        return decision_scores(self.classifier_, features)

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on the documents that have a label.

        Parameters
        ----------
        y : array-like, shape (n_documents,)
            The class of each document. None or "" means that it has none.
        sample_weight : array-like of float, shape (n_documents,), optional
            How much each document counts. By default all count the same.
        """
        predicted, labels, known = drop_unlabelled(self.predict(X), y)
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(accuracy_score(labels, predicted, sample_weight=weights))

    def topic_weights(self, X: Any) -> np.ndarray:
        """Return each document's weights in the topics of ``topic_model_``."""
        check_is_fitted(self, "topic_model_")
        takes_texts = self.topic_model_.takes == "texts"
        return self.topic_model_.transform(X if takes_texts else self._topic_counts(X))

    def count_known_words(self, X: Any) -> np.ndarray:
        """Return how many words of each document the classifier makes use of."""
        return np.asarray(self._used_counts(X).sum(axis=1)).ravel()

    def has_evidence(self, X: Any) -> np.ndarray:
        """Tell for each document whether its prediction rests on anything in its text."""
        return self.count_known_words(X) > 0

    def _used_counts(self, X: Any) -> sparse.csr_matrix:
        return self._topic_counts(X)

    def _topic_counts(self, X: Any) -> sparse.csr_matrix:
        return self.vectorizer_.transform(X)

    @waiting("Reading the texts")
    def _features_of(self, X: Any) -> Any:
        check_is_fitted(self, "classifier_")
        documents = as_documents(X, self.vectorizer_.counted_words_ is not None)
        return self._features(documents, self.vectorizer_.transform(documents))

    def _default_vectorizer(self) -> TextVectorizer:
        raise NotImplementedError

    def _fit(self, train: TrainingSet) -> None:
        raise NotImplementedError

    def _features(self, documents: Any, counts: sparse.csr_matrix) -> Any:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.sparse = True
        return tags


def as_documents(X: Any, counted: bool = False) -> list[str] | sparse.csr_matrix:
    """Return sparse counts as CSR, and anything else as a list of texts."""
    return sparse.csr_matrix(X) if counted or sparse.issparse(X) else as_texts(X)


def take_rows(documents: Any, rows: np.ndarray) -> Any:
    """Return these rows of a list, an array or a sparse matrix."""
    return [documents[row] for row in rows] if isinstance(documents, list) else documents[rows]


def drop_unlabelled(documents: Any, y: ArrayLike) -> tuple[Any, np.ndarray, np.ndarray]:
    """Return the documents that have a label, those labels, and the mask that picks them."""
    labels = np.asarray(y, dtype=object)
    n = len(documents) if isinstance(documents, list) else documents.shape[0]
    if labels.shape != (n,):
        raise InputError(f"Got {n:,} documents and labels of shape {labels.shape}.")
    known = pd.notna(labels) & (np.where(pd.notna(labels), labels, "") != "")
    return take_rows(documents, np.flatnonzero(known)), np.array(labels[known].tolist()), known


def class_weights(y: np.ndarray, power: float = 0.5) -> np.ndarray:
    """Return a weight per class, 1 on average over the documents, that falls with its size.

    At ``power`` 1 all classes weigh the same. At the default the rare ones are favoured by less,
    which suits macro F1 better, since that also counts their false alarms.

    >>> class_weights(np.array([0, 0, 0, 0, 1])).round(2)
    array([0.83, 1.67])
    """
    weights = np.bincount(y) ** -float(power)
    return weights / weights[y].mean()


def default_topic_count(y: np.ndarray, counts: sparse.csr_matrix) -> int:
    """Return 20, or two topics per class if that is more, as far as the counts can carry them."""
    return min(max(20, 2 * (int(y.max()) + 1)), most_topics(counts))


def fit_topics(
    model: str | TopicModel,
    documents: Any,
    counts: sparse.csr_matrix,
    vectorizer: TextVectorizer,
    **parameters: Any,
) -> TopicModel:
    """Fit a topic model, whether it takes counts or texts, with these ``parameters`` set.

    ``counts`` are what the fitted ``vectorizer`` gives for ``documents``.

    Parameters
    ----------
    model : a name from model_names(), or a topic model
        The model. A copy of it is fitted.
    documents : list of str, or sparse counts
        The training documents.
    vectorizer : TextVectorizer
        The fitted vectorizer, which supplies the words of the topics.
    **parameters : parameters of that model
        Values to set, such as ``n_components=4``.
    """
    model = make_model(model, **parameters)
    if model.takes == "counts":
        return model.fit(counts, vocabulary=vectorizer.vocabulary_)
    if sparse.issparse(documents):
        raise InputError(f"{type(model).__name__} needs raw text, and these documents are counts.")
    return model.set_params(vectorizer=clone(vectorizer)).fit(documents)


def decision_scores(classifier: Any, features: Any) -> np.ndarray:
    """Return any classifier's scores in the shape of ``decision_function``."""
    if hasattr(classifier, "decision_function"):
        return classifier.decision_function(features)
    shares = classifier.predict_proba(features)
    return shares[:, 1] - shares[:, 0] if shares.shape[1] == 2 else shares
