"""A probability for every document of a corpus, none of them from a fit that saw its label."""

import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from topicbook.classification.base import TextClassifier
from topicbook.classification.evaluation import fit_to_corpus
from topicbook.classification.giveaways import find_giveaways
from topicbook.classification.held_out import Folds
from topicbook.corpus.base import Corpus
from topicbook.errors import InputError
from topicbook.evaluation.splits import leaked


@dataclass(frozen=True)
class Predictions:
    """A classifier that has learned from a corpus's labels, and what it says of each document.

    Attributes
    ----------
    probabilities : ndarray, shape (n_documents, n_classes)
        For a training document they are out of fold, or NaN if it could not be held out.
    y : ndarray of int, shape (n_documents,)
        The number of each document's class, or -1 if it has no label.
    used_for : ndarray of "training", "test" and "nothing"
    checked : ndarray of int
        The rows by which to judge the classifier: the test side of the corpus's own split, or else
        the training documents that were held out.
    """

    classifier: TextClassifier
    corpus: Corpus
    probabilities: np.ndarray
    y: np.ndarray
    used_for: np.ndarray
    checked: np.ndarray
    folds: Folds

    @property
    def classes(self) -> list[str]:
        """The name of each column of ``probabilities``."""
        return self.classifier.classes_.tolist()

    @property
    def unlabelled(self) -> np.ndarray:
        """The rows that have no label."""
        return np.flatnonzero(self.y < 0)

    @functools.cached_property
    def giveaways(self) -> pd.DataFrame:
        """The openings and words that give a class away. Counts have none."""
        if self.corpus.counts is not None:
            return pd.DataFrame()
        labelled = self.corpus.take(self.y >= 0).sample(5000)
        return find_giveaways(labelled.texts, np.asarray(labelled.labels))

    def learning_curve(self) -> pd.DataFrame:
        """Return the out-of-fold accuracy with fewer labels, as :meth:`Folds.learning_curve`."""
        return self.folds.learning_curve(self.probabilities[self.used_for == "training"])


def fit_and_predict(
    classifier: TextClassifier, corpus: Corpus, seed: int = 0, n_jobs: int = -1
) -> Predictions:
    """Fit a copy of a classifier to a corpus, calibrate it, and predict every document.

    It learns from every labelled document, except the test side of the corpus's own split.

    Parameters
    ----------
    classifier : text classifier
        The unfitted classifier.
    corpus : Corpus
        Some of its documents may have no label.
    seed : int from 0
        Draws the folds. By default 0.
    n_jobs : int from 1, or -1 for all cores
        Folds at once, all cores by default. The result does not depend on it.
    """
    if corpus.labels is None:
        raise InputError(f"Classifying needs labels, and {corpus.name} has none.")
    has_label = pd.notna(corpus.labels)
    is_test = np.zeros(len(corpus), bool) if corpus.split is None else corpus.split != "train"
    used_for = np.select([~has_label | leaked(corpus), is_test], ["nothing", "test"], "training")
    is_training = used_for == "training"
    fitted = fit_to_corpus(classifier, corpus.take(is_training | (~has_label & ~is_test)))
    y = pd.Index(fitted.classes_).get_indexer(corpus.labels)
    if len(unseen := corpus.labels[has_label & (y < 0)]):
        raise InputError(f"Class {unseen[0][:40]!r} has no training document in {corpus.name}.")

    folds = Folds(fitted, corpus.take(is_training), seed, n_jobs)
    probabilities = np.empty((len(corpus), len(fitted.classes_)))
    probabilities[is_training] = folds.calibrate()
    if not is_training.all():
        probabilities[~is_training] = fitted.probabilities(corpus.take(~is_training).documents)
    is_checked = used_for == ("test" if (used_for == "test").any() else "training")
    checked = np.flatnonzero(is_checked & ~np.isnan(probabilities[:, 0]))
    return Predictions(fitted, corpus, probabilities, y, used_for, checked, folds)
