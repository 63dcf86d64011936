"""Predictions for labelled documents from fits that never saw their labels."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from sklearn import config_context
from sklearn.base import clone

from topicbook.classification.base import TextClassifier
from topicbook.classification.blend import Blend, BlendedClassifier
from topicbook.classification.calibration import fit_weights
from topicbook.classification.evaluation import fit_to_corpus
from topicbook.corpus.base import Corpus
from topicbook.evaluation.folds import inner_folds
from topicbook.evaluation.intervals import clustered_share, clustered_variance
from topicbook.evaluation.splits import Split, limit_training
from topicbook.tasks import run_tasks

N_FOLDS = 5


class Folds:
    """A labelled corpus in five parts, each of which is predicted from the other four.

    Groups, copies and near copies stay in one part. A class that is all one group is never held
    out, and nor is one of which that would leave a single document.

    Parameters
    ----------
    fitted : TextClassifier
        It has been fitted to ``corpus``. Each fold fits a copy with the same settings.
    """

    def __init__(self, fitted: TextClassifier, corpus: Corpus, seed: int, n_jobs: int = -1) -> None:
        self.fitted, self.seed, self.n_jobs = fitted, seed, n_jobs
        self.corpus = dataclasses.replace(corpus, columns=None)  # the workers need no other columns
        self.y, self.linked = pd.Index(fitted.classes_).get_indexer(corpus.labels), corpus.linked
        self.splits = []
        for train, test in inner_folds(self.y, self.linked, N_FOLDS, seed):
            too_few = np.bincount(self.y[train]) < 2
            test = test[~np.isin(self.linked[test], self.linked[too_few[self.y]])]
            if len(test):
                self.splits.append(Split(np.setdiff1d(np.arange(len(corpus)), test), test))
        if isinstance(fitted, BlendedClassifier):  # views need no labels, so the folds share them
            self.views = fitted.views(corpus.documents)

    def calibrate(self) -> np.ndarray:
        """Return each document's held-out class probabilities, or NaN if it is never held out.

        A classifier that does not calibrate itself is calibrated here, on its held-out scores.
        """
        scores = self._held_out(self.splits)
        is_scored = ~np.isnan(scores[:, 0])
        if isinstance(self.fitted, BlendedClassifier):
            return scores
        scale, sizes = max(scores[is_scored].std(), 1e-9) if self.splits else 1, np.bincount(self.y)

        def calibration(rows: np.ndarray) -> tuple[float, np.ndarray]:
            (weight,), offsets = fit_weights(scores[rows, :, None] / scale, self.y[rows], sizes)
            return float(weight / scale), offsets

        probabilities = scores.copy()
        for train, test in self.splits:
            weight, offsets = calibration(train[is_scored[train]])
            probabilities[test] = special.softmax(weight * scores[test] + offsets, axis=1)
        self.fitted.calibration_ = calibration(np.flatnonzero(is_scored))
        return probabilities

    def learning_curve(self, probabilities: np.ndarray) -> pd.DataFrame:
        """Return the held-out accuracy in per cent with an eighth, a quarter, half and all labels.

        ``probabilities`` are those of :meth:`calibrate`. "missed" is the mean share of each class
        that is missed. "gain" is the accuracy gained since the row before, with its standard error.
        """
        rows, before = {}, None
        for share in (1 / 8, 1 / 4, 1 / 2, 1) if self.splits else ():
            splits = [
                limit_training(self.corpus, split, round(share * len(split.train)), self.seed)
                for split in self.splits
            ]
            scores = probabilities if share == 1 else self._held_out(splits)
            scored = np.flatnonzero(~np.isnan(scores[:, 0]))
            is_right, sets = scores[scored].argmax(axis=1) == self.y[scored], self.linked[scored]
            row = dict(
                zip(["accuracy", "low", "high"], clustered_share(is_right, sets), strict=True)
            )
            row["missed"] = 100 - 100 * pd.Series(is_right).groupby(self.y[scored]).mean().mean()
            if before is not None:
                gains = 100.0 * is_right - 100.0 * before
                error = np.sqrt(clustered_variance(gains, sets))
                row |= {"gain": gains.mean(), "error of the gain": error}
            rows[round(np.mean([len(split.train) for split in splits]))], before = row, is_right
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("labels")

    def _held_out(self, splits: list[Split]) -> np.ndarray:
        options: dict[str, Any] = {"label": "Folds", "n_jobs": self.n_jobs}
        if isinstance(self.fitted, BlendedClassifier):
            blend = clone(self.fitted.classifier_).set_params(quick=True)
            shared = blend, self.views, self.y, self.linked
            parts = run_tasks(blend_fold, splits, shared=shared, cached=False, **options)
        else:
            parts = run_tasks(_fold, splits, shared=(clone(self.fitted), self.corpus), **options)
        scores = np.full((len(self.y), len(self.fitted.classes_)), np.nan)
        for split, part in zip(splits, parts, strict=True):
            scores[split.test] = part
        return scores


def _fold(classifier: TextClassifier, corpus: Corpus, train: np.ndarray, test: np.ndarray) -> Any:
    return fit_to_corpus(classifier, corpus.take(train)).raw_scores(corpus.take(test).documents)


def blend_fold(
    blend: Blend,
    views: dict,
    y: np.ndarray,
    linked: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
) -> np.ndarray:
    """Fit a copy of a blend to some rows of its views, and return the probabilities of others."""
    with config_context(assume_finite=True, skip_parameter_validation=True):  # done once already
        fitted = clone(blend).fit(
            {name: view[train] for name, view in views.items()}, y[train], linked[train]
        )
        return fitted.predict_proba({name: view[test] for name, view in views.items()})
