"""Confidence intervals for a score, or for the difference between two methods."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.metrics import f1_score


def paired_interval(
    differences: ArrayLike,
    test_share: float,
    n_comparisons: int = 1,
    bounds: tuple[float, float] = (-np.inf, np.inf),
) -> tuple[float, float, float]:
    """Return the mean of a score, or of paired differences, over splits, and its 95% interval.

    Random splits share documents, so their results are not independent: the variance is widened
    as Nadeau and Bengio (2003) propose. With ``n_comparisons``, all the intervals hold together
    (Bonferroni). One split gives no interval. The interval ends at ``bounds``, such as
    (0, 100) for a score in per cent.

    Parameters
    ----------
    differences : array-like of float, shape (n_splits,)
        A score, or the difference between two methods' scores, on each split.
    n_comparisons : int from 1
        How many intervals are read together.
    bounds : tuple of two floats
        The lowest and the highest value that the score can have.

    Examples
    --------
    >>> [round(value, 2) for value in paired_interval([1, 2, 3], test_share=0.2)]
    [2.0, -1.29, 5.29]
    """
    values = np.asarray(differences, dtype=float)
    mean, n = float(values.mean()), len(values)
    if n < 2:
        return mean, np.nan, np.nan
    error = np.sqrt(_variance_of_mean(values, test_share))
    reach = float(stats.t.ppf(1 - 0.025 / n_comparisons, n - 1) * error)
    return mean, max(mean - reach, bounds[0]), min(mean + reach, bounds[1])


def _variance_of_mean(values: np.ndarray, test_share: float) -> float:
    return (1 / len(values) + test_share / (1 - test_share)) * values.var(ddof=1)


def pooled_interval(
    differences: pd.Series, test_share: float, bounds: tuple[float, float] = (-np.inf, np.inf)
) -> tuple[float, float, float]:
    """Return the mean over corpora and its 95% interval, allowing the corpora to differ.

    ``differences`` has one value for each split, under an index whose level "corpus" names its
    corpus. Every corpus counts the same, and the interval is Student's over the corpora's means. If
    these agree by chance, it is widened to what the noise within the corpora demands. Weighting the
    corpora by their precision would cover the truth too seldom, since a few splits estimate that
    precision poorly. One corpus gets :func:`paired_interval`.

    Parameters
    ----------
    differences : Series of float
        A score, or the difference between two methods' scores, on each split of each corpus.
    bounds : tuple of two floats
        The lowest and the highest value that the score can have.
    """
    parts = [part.to_numpy(float) for _, part in differences.groupby("corpus")]
    if (n := len(parts)) == 1:
        return paired_interval(parts[0], test_share, bounds=bounds)
    means = np.array([part.mean() for part in parts])
    between = stats.t.ppf(0.975, n - 1) * stats.sem(means)
    noise = sum(_variance_of_mean(part, test_share) for part in parts)
    mean, reach = float(means.mean()), float(max(between, stats.norm.ppf(0.975) * noise**0.5 / n))
    return mean, max(mean - reach, bounds[0]), min(mean + reach, bounds[1])


def jackknife(
    table: pd.DataFrame, sources: pd.Series, measure: Callable[[pd.DataFrame], float]
) -> tuple[float, float]:
    """Return the standard error of a measure, and how many of those a 95% interval reaches.

    Rows from one source are not independent, so the measure is taken again with each source left
    out in turn. With few sources a bootstrap's interval would be too narrow.
    """
    n = sources.nunique()
    if n < 2:
        return np.nan, np.nan
    values = [measure(table[sources != name]) for name in sources.unique()]
    return float(np.sqrt((n - 1) * np.var(values))), float(stats.t.ppf(0.975, n - 1))


def ratio_interval(first: pd.Series, second: pd.Series, sources: pd.Series) -> np.ndarray:
    """Return the ratio of two sums and the ends of its 95% interval, by :func:`jackknife`."""

    def log_ratio(pairs: pd.DataFrame) -> float:
        return float(np.log(pairs["first"].sum()) - np.log(pairs["second"].sum()))

    pairs = pd.DataFrame({"first": first, "second": second})
    error, reach = jackknife(pairs, sources, log_ratio)
    return np.exp(log_ratio(pairs) + np.array([0, -reach * error, reach * error]))


def share_interval(hits: ArrayLike, n: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a share in per cent, and the ends of its 95% interval by Wilson's method.

    >>> np.round(share_interval(8, 10)).tolist()
    [80.0, 49.0, 94.0]
    """
    share, pull = np.divide(hits, n), np.divide(stats.norm.ppf(0.975) ** 2, n)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return 100 * share, 100 * np.clip(low, 0, share), 100 * np.clip(high, share, 1)


def clustered_variance(values: np.ndarray, sets: np.ndarray) -> float:
    """Return the variance of a mean whose rows come in sets, and need not be independent there."""
    sums = pd.Series(values - np.mean(values)).groupby(sets).sum()
    return float((sums**2).sum() / len(values) ** 2)


def clustered_share(hits: np.ndarray, sets: np.ndarray) -> tuple[float, float, float]:
    """Return :func:`share_interval` for rows that come in sets, such as the texts of one author.

    Where the rows of a set tend to agree, they count as fewer independent ones.
    """
    share, n = float(np.mean(hits)), len(hits)
    spread = clustered_variance(hits, sets)
    independent = min(n, share * (1 - share) / spread) if spread else len(np.unique(sets))
    _, low, high = share_interval(share * independent, independent)
    return 100 * share, float(low), float(high)


def corpora_needed(interval: tuple[float, float, float], limit: float, n_corpora: int) -> str:
    """Say how many corpora would narrow an interval until it left out ``limit``.

    Parameters
    ----------
    interval : tuple of three floats
        The mean and the two ends of its interval, as :func:`pooled_interval` gives them.
    limit : float, any number
        The value that the interval should leave out.
    n_corpora : int from 1
        The number of corpora behind the interval.

    Examples
    --------
    >>> corpora_needed((1.0, -1.0, 3.0), limit=0, n_corpora=4)
    'If further corpora gave the same mean and spread, about 17 in all would settle it.'
    """
    mean, low, high = interval
    ratio = max(high - mean, mean - low) / max(abs(mean - limit), 1e-12)
    needed = np.floor(n_corpora * ratio**2) + 1  # an interval narrows with the root of their number
    amount = f"about {needed:.0f} in all would" if needed <= 1000 else "even 1,000 would not"
    return f"If further corpora gave the same mean and spread, {amount} settle it."


def bootstrap_error(
    truth: np.ndarray, first: np.ndarray, second: np.ndarray, average: str = "macro"
) -> float:
    """Return the standard error of the difference in F1 between two sets of predictions.

    It comes from drawing the test documents again, with replacement, so one split is enough.
    """
    draws = np.random.default_rng(0).integers(len(truth), size=(100, len(truth)))
    f1 = [[f1_score(truth[i], p[i], average=average) for p in (first, second)] for i in draws]
    return 100 * float(np.diff(f1).std(ddof=1))
