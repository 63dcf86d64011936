"""A blend of linear classifiers that each see a document in another way."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC

from topicbook.classification.base import (
    TextClassifier,
    TrainingSet,
    default_topic_count,
    fit_topics,
    take_rows,
)
from topicbook.classification.calibration import class_scores, fit_weights
from topicbook.classification.views import Views
from topicbook.errors import InputError
from topicbook.evaluation.folds import inner_folds
from topicbook.extras import has_neural
from topicbook.text.passages import choose_encoder
from topicbook.text.tokens import as_texts
from topicbook.text.vectorizer import TextVectorizer
from topicbook.waits import progress

#: At most so many unlabelled documents help to learn the views.
MOST_UNLABELLED = 5000
#: So many held-out documents, in all and of each class, settle a handful of weights.
ENOUGH, ENOUGH_OF_A_CLASS = 1000, 30


@dataclass(repr=False, eq=False)
class Blend(ClassifierMixin, BaseEstimator):
    """Add the class scores of several classifiers, each fed its own view, under learned weights.

    The weights are those under which out-of-fold scores give the best probabilities. So the blend's
    own probabilities are calibrated.

    Parameters
    ----------
    members : dict of str to classifier
        The unfitted scikit-learn classifiers, by name.
    quick : bool
        Stop validating once 1,000 documents, and 30 of each class, have been held out.
    """

    members: dict[str, Any]
    seed: int = 0
    quick: bool = False

    def fit(
        self, views: dict[str, Any], y: np.ndarray, groups: np.ndarray | None = None
    ) -> "Blend":
        """Fit to one matrix per member, and class numbers from 0. No fold separates a group.

        Parameters
        ----------
        views : dict of str to matrix
            The features that each member sees, by its name, with a row for each document.
        y : ndarray of int, shape (n_documents,)
            The class of each document, numbered from 0.
        groups : array-like, shape (n_documents,), optional
            Documents of one group stay in one fold.
        """
        self.members_ = {name: clone(m).fit(views[name], y) for name, m in self.members.items()}
        folds = inner_folds(y, np.arange(len(y)) if groups is None else groups, 5, self.seed)
        scores, is_validated = _scores(self.members_, views), np.zeros(len(y), dtype=bool)
        is_scaled = ~is_validated  # all, unless validation is cut short
        for train, test in progress(folds, "Weighing the views"):
            fitted = {
                name: clone(m).fit(views[name][train], y[train]) for name, m in self.members.items()
            }
            scores[test] = _scores(fitted, {name: view[test] for name, view in views.items()})
            is_validated[test] = True
            sizes = np.bincount(y, is_validated)
            if self.quick and sizes.sum() >= ENOUGH and sizes.min() >= ENOUGH_OF_A_CLASS:
                is_scaled = is_validated
                break
        self.scales_ = np.maximum(scores[is_scaled].std(axis=(0, 1)), 1e-9)
        self.weights_, self.offsets_ = fit_weights(
            scores[is_validated] / self.scales_,
            y[is_validated],
            np.bincount(y),
            doubtful=[name == "style" for name in self.members],
        )
        return self

    def predict_proba(self, views: dict[str, Any]) -> np.ndarray:
        """Return the calibrated probability of each class.

        Parameters
        ----------
        views : dict of str to matrix
            The features that each member sees, by its name, with a row for each document.
        """
        scores = _scores(self.members_, views) @ (self.weights_ / self.scales_)
        return special.softmax(scores + self.offsets_, axis=1)

    def predict(self, views: dict[str, Any]) -> np.ndarray:
        """Return class numbers.

        Parameters
        ----------
        views : dict of str to matrix
            The features that each member sees, by its name, with a row for each document.
        """
        return self.predict_proba(views).argmax(axis=1)


def _scores(members: dict[str, Any], views: dict[str, Any]) -> np.ndarray:
    """Return centred scores of shape (n_documents, n_classes, n_members)."""
    return np.dstack([member_scores(member, views[name]) for name, member in members.items()])


def member_scores(member: Any, view: Any) -> np.ndarray:
    """Return the scores that a fitted ``member`` of a blend gives each class, from its ``view``.

    Parameters
    ----------
    member : fitted scikit-learn classifier
        One of the blend's members.
    view : matrix, shape (n_documents, n_features)
        The documents as that member sees them.
    """
    scores = getattr(member, "decision_function", None) or member.predict_log_proba
    return class_scores(scores(view))


def chi_squared(X: sparse.csr_matrix, y: np.ndarray) -> np.ndarray:
    """Return how strongly each word's presence depends on the class."""
    return np.nan_to_num(chi2(X > 0, y)[0])


class ChiSquaredScaler(TransformerMixin, BaseEstimator):
    """Give more weight to the words that tell the classes apart, by the root of chi-squared."""

    def fit(self, X: sparse.csr_matrix, y: np.ndarray) -> "ChiSquaredScaler":
        """Score the words."""
        self.scales_ = np.sqrt(chi_squared(X, y))
        return self

    def transform(self, X: sparse.csr_matrix) -> sparse.csr_matrix:
        """Return the scaled rows, of unit length."""
        return normalize(X @ sparse.diags(self.scales_))


@dataclass(repr=False, eq=False)
class BlendedClassifier(TextClassifier):
    """The classifier to start with: words, letters, topics, embeddings and style, blended.

    Its members are linear SVMs on TF-IDF, on the same with words weighted by chi-squared, and on
    runs of letters; complement naive Bayes; and logistic regressions on indexing by LDA, on
    embeddings and on plain measures of style. With just two classes, one SVM on words, pairs of
    words, letters and embeddings together ranks better, and takes the place of all but the style.

    It predicts the most probable class. Unlabelled documents that are passed to ``fit`` help it to
    learn which words are rare. Letters, pairs and embeddings come from the raw text, whatever the
    vectorizer leaves out.

    Parameters
    ----------
    embedding_model : str, a name or a folder or "auto", or None
        A hub name or a folder. The default, "auto", is a small encoder for English that is fetched
        once. For other languages it is a multilingual one if the neural extra is installed, and
        otherwise none. ``None`` needs no connection.
    vectorizer : TextVectorizer, optional
        By default, all stems of ``language``.

    Attributes
    ----------
    embedding_model_ : str, or None
    weights_ : dict
        Each member's share of the blend.

    Examples
    --------
    >>> texts, y = ["cats dogs pets", "tax vote law"] * 5, ["home", "state"] * 5
    >>> BlendedClassifier(None, random_state=0).fit(texts, y).predict(["a new tax"]).tolist()
    ['state']
    """

    embedding_model: str | None = "auto"

    @property
    def is_calibrated(self) -> bool:
        """Always true: the blend calibrates its own probabilities."""
        return True

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the calibrated probability of each class."""
        features = self._features_of(X)
        return self.classifier_.predict_proba(features)

    def probabilities(self, X: Any) -> np.ndarray:
        """Return the same as :meth:`predict_proba`."""
        return self.predict_proba(X)

    def views(self, X: Any) -> dict[str, Any]:
        """Return the matrix that each member of the blend sees, by the member's name."""
        return self._features_of(X)

    def has_evidence(self, X: Any) -> np.ndarray:
        """Tell for each document whether it has known words or letters, or can be embedded."""
        evidence = super().has_evidence(X)
        if self.views_.readers_ and not evidence.all():
            texts = take_rows(as_texts(X), np.flatnonzero(~evidence))
            can_be_embedded = [bool(self.embedding_model_ and text.strip()) for text in texts]
            evidence[~evidence] = self.views_.knows_letters(texts) | can_be_embedded
        return evidence

    def _default_vectorizer(self) -> TextVectorizer:
        return TextVectorizer(self.language, stop_words=self.stop_words, stem=True)

    def _fit(self, train: TrainingSet) -> None:
        documents, counts, y, seed = train.documents, train.counts, train.y, train.seed
        language, are_texts = self.vectorizer_.language, isinstance(documents, list)
        self.embedding_model_ = choose_encoder(self.embedding_model, language)
        if self.embedding_model == "auto" and not (
            are_texts and (language == "en" or has_neural())
        ):
            self.embedding_model_ = None
        if self.embedding_model_ and not are_texts:
            raise InputError("An encoder needs raw text, and these documents are counts.")
        if are_texts and train.unlabelled:
            documents = (
                documents + train.unlabelled[:: 1 + len(train.unlabelled) // MOST_UNLABELLED]
            )
            counts = self.vectorizer_.fit_transform(documents)
        k = default_topic_count(y, counts[: len(y)])
        self.topic_model_ = fit_topics(
            "lda",
            train.documents,
            counts[: len(y)],
            self.vectorizer_,
            n_components=k,
            random_state=seed,
        )
        self.views_ = Views(language, self.embedding_model_, together=len(self.classes_) == 2)
        views = self.views_.fit_transform(documents, counts, self.topic_model_.components_)
        views = {name: view[: len(y)] for name, view in views.items()}

        svm = LinearSVC(class_weight="balanced", tol=1e-2, random_state=seed)
        members = {
            "together": svm,
            "words": svm,
            "telling words": make_pipeline(ChiSquaredScaler(), svm),
            "letters": svm,
            "naive Bayes": ComplementNB(alpha=0.3),
            "topics": make_pipeline(StandardScaler(), dense_classifier(0.1)),
            "embeddings": dense_classifier(10),
            "style": dense_classifier(1),
        }
        blend = Blend({name: members[name] for name in views}, seed)
        self.classifier_ = blend.fit(views, y, train.linked)
        shares = self.classifier_.weights_ / self.classifier_.weights_.sum()
        self.weights_ = dict(zip(views, shares.tolist(), strict=True))

    def _features(self, documents: Any, counts: sparse.csr_matrix) -> dict[str, Any]:
        return self.views_.transform(documents, counts)


def dense_classifier(cost: float) -> LogisticRegression:
    """Return a logistic regression in which every class weighs the same."""
    return LogisticRegression(C=cost, class_weight="balanced", max_iter=500)
