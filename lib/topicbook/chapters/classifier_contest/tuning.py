"""One budget for every method: nine candidates, judged on the same validation documents."""

import copy
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from topicbook.classification.base import TextClassifier, class_weights
from topicbook.classification.evaluation import fit_to_corpus
from topicbook.classification.forest import Forest
from topicbook.classification.latent_topics import index_by_topics
from topicbook.corpus.base import Corpus
from topicbook.evaluation.folds import inner_folds
from topicbook.evaluation.scores import macro_f1
from topicbook.evaluation.splits import Split
from topicbook.models.base import most_topics
from topicbook.text.weighting import weigh

#: A value of the method's own setting, and the power that ``class_weights`` takes.
Candidate = tuple[Any, float]
#: For each candidate, the class numbers that it predicts and how many words it reads.
Predictions = Iterator[tuple[np.ndarray, int]]


def count_words(fitted: TextClassifier) -> int:
    """Return how many words a fitted classifier reads."""
    return len(getattr(fitted, "words_", fitted.vectorizer_.vocabulary_))


def class_numbers(corpus: Corpus) -> np.ndarray:
    """Return each document's place in the ``classes_`` of a classifier fitted to the corpus."""
    return np.unique(np.asarray(corpus.labels), return_inverse=True)[1]


def inner_split(y: np.ndarray, linked: np.ndarray, seed: int) -> Split:
    """Hold out one inner fold, except where a class would keep fewer than two documents."""
    held_out = np.zeros(len(y), dtype=bool)
    for _, rows in inner_folds(y, linked, 3, seed)[:1]:
        held_out[rows] = True
    too_few = np.bincount(y[~held_out], minlength=y.max() + 1) < 2
    held_out &= ~np.isin(linked, linked[too_few[y]])
    return Split(np.flatnonzero(~held_out), np.flatnonzero(held_out))


@dataclass(frozen=True)
class Contestant:
    """An estimator and its candidates. Here they train its last stage again, on the same features.

    The estimator's own value and power come first, and so win a tie.
    """

    estimator: TextClassifier
    setting: str
    values: tuple
    powers: tuple[float, ...] = (0, 0.5, 1)

    @property
    def candidates(self) -> list[Candidate]:
        """Every value with every power."""
        return list(itertools.product(self.values, self.powers))

    def choose(self, estimator: TextClassifier, corpus: Corpus, seed: int) -> Candidate:
        """Return the candidate with the best macro F1 on the inner split of a training side."""
        y = class_numbers(corpus)
        inner = inner_split(y, corpus.linked, seed)
        if not len(inner.test):
            return self.candidates[0]
        train, documents = corpus.take(inner.train), corpus.take(inner.test).documents
        tried = self.predict(fit_to_corpus(estimator, train), train, documents, self.candidates)
        return self.candidates[np.argmax([macro_f1(y[inner.test], p) for p, _ in tried])]

    def predict(
        self, fitted: Any, train: Corpus, documents: Any, candidates: list[Candidate]
    ) -> Predictions:
        """Classify documents under each candidate, reusing what was ``fitted`` to ``train``."""
        y = class_numbers(train)
        X, new = fitted.transform(train.documents), fitted.transform(documents)
        for value, power in candidates:
            last = clone(fitted.classifier_).set_params(**{self.setting: value})
            last.fit(X, y, sample_weight=class_weights(y, power)[y])
            yield last.predict(new), count_words(fitted)


class ByTopics(Contestant):
    """Indexing by LDA, fitted again for each number of topics. None stands for DBSCAN's."""

    def predict(
        self, fitted: Any, train: Corpus, documents: Any, candidates: list[Candidate]
    ) -> Predictions:
        """Classify documents under each candidate."""
        y, fits = class_numbers(train), {None: fitted}
        counts = [fitted.vectorizer_.transform(side) for side in (train.documents, documents)]
        for k, power in candidates:
            if k not in fits:
                resized = clone(fitted).set_params(n_components=min(k, most_topics(counts[0])))
                fits[k] = fit_to_corpus(resized, train)
            if not count_words(fits[k]):  # it found no cluster, and can only guess
                yield fits[k].classifier_.predict(counts[1]), 0
                continue
            X, new = (index_by_topics(side, fits[k].topic_model_.components_) for side in counts)
            svm = clone(fits[k].classifier_)
            svm.fit(X, y, svc__sample_weight=class_weights(y, power)[y])
            yield svm.predict(new), count_words(fits[k])


class ByGroups(Contestant):
    """A selector that keeps a share of its ranked groups. None stands for its own choice."""

    def predict(
        self, fitted: Any, train: Corpus, documents: Any, candidates: list[Candidate]
    ) -> Predictions:
        """Classify documents under each candidate. The class weights multiply a forest's votes."""
        y, groups, vectorizer = class_numbers(train), fitted.ranking_["words"], fitted.vectorizer_
        X, new = (weigh(vectorizer.transform(d), "relative") for d in (train.documents, documents))
        forests = {None: (fitted.columns_, fitted.classifier_)}
        for share, power in candidates:
            if share not in forests:
                words = np.concatenate(groups.head(int(np.ceil(share * len(groups)))).tolist())
                kept = np.flatnonzero(np.isin(vectorizer.vocabulary_, words))
                forests[share] = kept, Forest(random_state=fitted.random_state).fit(X[:, kept], y)
            columns, forest = forests[share]
            votes = forest.predict_proba(new[:, columns]) * class_weights(y, power)
            yield votes.argmax(axis=1), len(columns)


class ByWeights(Contestant):
    """The blend, with its members' weights moved part of the way toward being equal."""

    def predict(
        self, fitted: Any, train: Corpus, documents: Any, candidates: list[Candidate]
    ) -> Predictions:
        """Classify documents under each candidate."""
        y, views = class_numbers(train), fitted.views(documents)
        blend, learned = copy.copy(fitted.classifier_), fitted.classifier_.weights_
        for part, power in candidates:
            blend.weights_ = learned + part * (learned.mean() - learned)
            shares = blend.predict_proba(views) * class_weights(y, power)
            yield shares.argmax(axis=1), count_words(fitted)
