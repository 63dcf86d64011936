"""A selector that takes single words from topics, each for what it adds to those before it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from topicbook.classification.base import TrainingSet, class_weights, default_topic_count
from topicbook.classification.topic_selection import WordSelector
from topicbook.evaluation.folds import inner_folds
from topicbook.evaluation.scores import macro_f1
from topicbook.models.base import TopicModel, check_positive
from topicbook.text.vectorizer import TextVectorizer
from topicbook.text.weighting import weigh

SIZES = [5, 10, 15, 20, 30, 45, 70, 100, 150, 220, 330, 500]
RIDGE = 20


def forward_selection(X: sparse.csr_matrix, y: np.ndarray, n_words: int) -> np.ndarray:
    """Return columns in the order in which each most lowers a ridge regression's error.

    The targets are the classes, and every class weighs the same. After each pick, the other
    columns are reduced to what that one does not explain, by one step of a Cholesky factorisation.
    """
    weights = class_weights(y, 1)[y]
    targets = np.eye(y.max() + 1)[y]
    weighted = sparse.csc_matrix(X.multiply(weights[:, None]))
    means = np.asarray(weighted.sum(axis=0)).ravel() / len(y)
    covariances = weighted.T @ (targets - 1 / targets.shape[1])
    variances = np.asarray(weighted.multiply(X).sum(axis=0)).ravel() - len(y) * means**2 + RIDGE
    factors = np.zeros((min(n_words, X.shape[1]), X.shape[1]))
    order: list[int] = []
    for factor in factors:
        gains = (covariances**2).sum(axis=1) / np.maximum(variances, 1e-9)
        gains[order] = -1
        order.append(best := int(gains.argmax()))
        overlaps = X.T @ weighted[:, best].toarray().ravel() - len(y) * means * means[best]
        scale = np.sqrt(variances[best])
        factor[:] = (overlaps - factors[:, best] @ factors) / scale
        covariances -= np.outer(factor, covariances[best] / scale)
        variances -= factor**2
    return np.array(order)


def fit_linear(X: sparse.csr_matrix, y: np.ndarray) -> LogisticRegression:
    """Fit the classifier that reads the chosen words."""
    return LogisticRegression(max_iter=500, tol=1e-3).fit(X, y, class_weights(y)[y])


@dataclass(repr=False, eq=False)
class LeanTopicClassifier(WordSelector):
    """Classify by as few words as will do, drawn from topics.

    ENTM-TS adds whole groups, and so pays for words that repeat each other. Here the topics only
    nominate words. These are then added one by one, each for what it adds to the words before it,
    and a logistic regression reads them. There is no group size, threshold or number of groups.

    Parameters
    ----------
    n_words : int from 1, optional
        The words to keep. By default the fewest, up to 500, whose cross-validated macro F1 is
        within a point of the best.
    topic_models : list of str or topic model
        Each fits 20 topics, or two per class if that is more, and nominates 50 words a topic.
        With none, every word is a candidate.
    vectorizer : TextVectorizer, optional
        By default, stems that occur in two documents or more.

    Attributes
    ----------
    words_ : ndarray of str
        The chosen words, the most useful first.
    scores_ : dict
        The cross-validated macro F1 at each number of words, if that was not given.

    Examples
    --------
    >>> texts, y = ["cats dogs today", "tax vote today"] * 5, ["home", "state"] * 5
    >>> LeanTopicClassifier(1, random_state=0).fit(texts, y).words_.tolist()
    ['cat']
    """

    n_words: int | None = None
    _: KW_ONLY
    topic_models: Sequence[str | TopicModel] = ("nmf", "lda")

    def _default_vectorizer(self) -> TextVectorizer:
        return TextVectorizer(self.language, stop_words=self.stop_words, stem=True, min_df=2)

    def _fit(self, train: TrainingSet) -> None:
        vocabulary, counts, y = self.vectorizer_.vocabulary_, train.counts, train.y
        self._fit_models(self.topic_models, default_topic_count(y, counts), train)
        nominated = {
            word for model in self.topic_models_ for top in model.top_words(50) for word in top
        }
        pool = np.flatnonzero([not nominated or word in nominated for word in vocabulary])
        X = self._scaled(counts, fit=True)[:, pool]
        if self.n_words is None:
            self.scores_ = _scores_by_size(X, y, inner_folds(y, train.linked, 3, train.seed))
            best = max(self.scores_.values(), default=0)
            size = min((n for n in self.scores_ if self.scores_[n] >= best - 1), default=SIZES[-1])
        else:
            check_positive(self, "n_words")
            size = self.n_words
        self.columns_ = pool[forward_selection(X, y, size)].tolist()
        self.words_ = vocabulary[self.columns_]
        self.classifier_ = fit_linear(self._features(train.documents, counts), y)

    def _features(self, documents: Any, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        return self._scaled(counts)[:, self.columns_]

    def _scaled(self, counts: sparse.csr_matrix, fit: bool = False) -> sparse.csr_matrix:
        """Return the roots of the relative frequencies, scaled to a mean of 1 where not 0."""
        roots = weigh(counts, "relative").sqrt()
        if fit:
            self.scale_ = 1 / roots.data.mean()
        return roots * self.scale_


def _scores_by_size(X: sparse.csr_matrix, y: np.ndarray, folds: list[tuple]) -> dict[int, float]:
    """Return the macro F1 of the held-out rows at each number of words."""
    if not folds:
        return {}
    sizes = sorted({min(size, X.shape[1]) for size in SIZES})
    predicted = np.empty((len(sizes), len(y)), dtype=int)
    for train, test in folds:
        ordered = X[:, forward_selection(X[train], y[train], sizes[-1])]
        for row, size in zip(predicted, sizes, strict=True):
            row[test] = fit_linear(ordered[train, :size], y[train]).predict(ordered[test, :size])
    rows = np.concatenate([test for _, test in folds])
    return {size: macro_f1(y[rows], row[rows]) for size, row in zip(sizes, predicted, strict=True)}
