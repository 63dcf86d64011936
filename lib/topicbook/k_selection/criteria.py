"""Criteria that choose K from the distances within and between a sweep's clusters."""

import dataclasses

import numpy as np
import pandas as pd
from scipy import sparse

from topicbook.errors import NoClustersError
from topicbook.k_selection.distances import average_class_distance, class_diameters
from topicbook.k_selection.sweep import Sweep


@dataclasses.dataclass(frozen=True, eq=False)
class Choice:
    """A chosen number of topics.

    Attributes
    ----------
    best_k : int from 2
        The number of topics that the criterion chose.
    curve : Series
        The criterion's value at each K.
    at_edge : bool
        Whether ``best_k`` is the first or last K that could have been chosen. A wider range may
        then give another answer.
    sweep : Sweep
        The fits behind the choice. ``sweep.model_at(best_k)`` gives the topics.
    likely : tuple of two ints, or None
        From the default criterion only: a range meant to hold K at least four times in five.
    confidence : float from 0 to 1, or None
        From the default criterion only: the chance that ``best_k`` is within one of K. The range
        and the chance are calibrated on labelled corpora with 2 to 30 classes, and are more
        cautious than the probabilities in ``curve``.
    has_structure : bool
        From the default criterion only: whether the words show any pattern at all. If they do not,
        ``best_k`` means nothing and the confidence is 0.
    """

    best_k: int
    curve: pd.Series
    at_edge: bool
    sweep: Sweep
    likely: tuple[int, int] | None = None
    confidence: float | None = None
    has_structure: bool = True

    def to_frame(self) -> pd.DataFrame:
        """Return the curve as a table with the columns K, value, criterion and chosen."""
        table = self.curve.rename("value").reset_index()
        return table.assign(criterion=self.curve.name, chosen=table["K"] == self.best_k)

    def __repr__(self) -> str:
        return f"Choice({self})"

    def __str__(self) -> str:
        parts = [f"K = {self.best_k} by {self.curve.name}"]
        if self.likely:
            parts.append("likely {} to {}".format(*self.likely))
            parts.append(f"{self.confidence:.0%} sure to within one")
        if self.at_edge:
            parts.append("at the edge of the range")
        if not self.has_structure:
            parts = ["no clear structure: the words keep together no more than shuffled ones"]
        if self.sweep.n_documents:
            sample = f"{self.sweep.counts.shape[0]:,} of the {self.sweep.n_documents:,} documents"
            parts.append(f"from a random sample of {sample}")
        return ", ".join(parts)


def highest(sweep: Sweep, name: str, scores: pd.Series, curve: pd.Series | None = None) -> Choice:
    """Choose the K of the highest score. NaN never wins, and a tie goes to the smaller K."""
    valid = scores.dropna()
    if valid.empty:
        raise NoClustersError(
            f"{name} has no value for K from {sweep.ks[0]} to {sweep.ks[-1]}. Widen the range, or "
            "try another model if this one finds fewer than two clusters."
        )
    best = int(valid.idxmax())
    shown = (scores if curve is None else curve).rename(name).rename_axis("K")
    return Choice(best, shown, best in (valid.index[0], valid.index[-1]), sweep)


def aicdr(sweep: Sweep, X: sparse.csr_matrix | None = None) -> Choice:
    """Choose the K after which the average distance between clusters changes most (equation 7).

    Distances are taken on TF-IDF, or on ``X`` if it is given.
    """
    fits = sweep.fits({k + step for k in sweep.ks for step in (0, 1)})
    X = sweep.tfidf if X is None else X
    distance = {k: average_class_distance(X, fit.labels) for k, fit in fits.items()}
    change = {k: abs(distance[k + 1] - distance[k]) for k in sweep.ks}
    return highest(sweep, "AICDR", pd.Series(change))


def elbow(sweep: Sweep) -> Choice:
    """Choose the K that is reached by the largest drop in the summed distances to the means."""
    curve = summed_distances(sweep)
    return highest(sweep, "elbow", -curve.diff(), curve)


def aqdeb(sweep: Sweep) -> Choice:
    """Choose the vertex of the smallest angle in the elbow curve, scaled to 0..10.

    Shi et al. (2021), A quantitative discriminant method of elbow point for the optimal number of
    clusters in clustering algorithm. The curve of the result holds the angles, in degrees.
    """
    curve = summed_distances(sweep)
    height = 10 * (curve - curve.min()) / (curve.max() - curve.min())
    slope = np.degrees(np.arctan(height.diff() / curve.index.to_series().diff()))
    angles = 180 - (slope.shift(-1) - slope).abs()
    return highest(sweep, "AQDEB", -angles, angles)


def summed_distances(sweep: Sweep) -> pd.Series:
    """Return, for each K, the sum of every document's distance to the mean of its cluster."""
    fits = sweep.fits(sweep.ks)
    return pd.Series(
        {k: class_diameters(sweep.tfidf, fit.labels).trace() for k, fit in fits.items()}
    )
