"""Reading records in order of probability: how much that saves, and when one may stop.

The stopping rule is that of Callaghan and Müller-Hansen (2020), Statistical stopping criteria for
automated screening in systematic reviews, Systematic Reviews 9, 273.
"""

import bisect

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

RECALL = 0.95
#: The p-value below which one may stop. The paper's 0.05 is right for a single test. But the best
#: of many stretches is taken, again after every round, and on lists in random order that stops too
#: soon in one review of ten, or more. This level keeps that share under 5%.
LEVEL = 0.005


def share_read(is_wanted: ArrayLike, recall: float = RECALL) -> float:
    """Return the share of a list that must be read, from the top, to find ``recall`` of the wanted.

    ``recall`` less this share is the work saved over reading in random order (Cohen et al. 2006).

    Parameters
    ----------
    is_wanted : array of bool, shape (n_records,)
        Whether each record of the list is wanted.
    recall : float, above 0 and up to 1
        The share of the wanted records to find.

    Examples
    --------
    >>> share_read([1, 0, 1, 0, 0])
    0.6
    """
    found = np.cumsum(is_wanted)
    return float((np.argmax(found >= round(recall * found[-1], 9)) + 1) / len(found))


def stopping_p_value(read: ArrayLike, n_unread: int, n_found_before: int = 0) -> float:
    """Return the p-value of the hypothesis that less than 95% of the wanted records were found.

    Suppose that just too many wanted records are still unread. Then even a random draw would seldom
    give as few as the last stretch of reading did. The p-value is the chance of that, for the
    stretch that makes it smallest. One may stop when it is below ``LEVEL``.

    Parameters
    ----------
    read : array of bool
        Whether each record was wanted, in the order in which a ranking gave them.
    n_unread : int from 0
        The records that have not been read.
    n_found_before : int from 0
        Wanted records that were found in another way, before those.

    Examples
    --------
    With one record found, one more would be too many. It would have escaped 9 of 10 draws:

    >>> round(stopping_p_value([1] + [0] * 9, n_unread=1), 2)
    0.1
    """
    hits = np.asarray(read, dtype=int)
    n_found = n_found_before + int(hits.sum())
    too_many = int(round(n_found / RECALL - n_found, 9)) + 1
    if too_many > n_unread:
        return 0.0
    starts = np.concatenate([[0], np.flatnonzero(hits) + 1])  # the best stretch follows a find
    lengths, finds = len(hits) - starts, np.arange(len(starts))[::-1]
    return float(stats.hypergeom.cdf(finds, n_unread + lengths, finds + too_many, lengths).min())


def misses_needed(read: ArrayLike, n_unread: int, n_found_before: int = 0) -> int:
    """Return how many more records must be read, none of them wanted, before one may stop.

    Parameters
    ----------
    read : array of bool
        Whether each record was wanted, in the order in which a ranking gave them.
    n_unread : int from 0
        The records that have not been read.
    n_found_before : int from 0
        Wanted records that were found in another way, before those.
    """

    def may_stop(n: int) -> bool:
        longer = np.concatenate([np.asarray(read, dtype=int), np.zeros(n, int)])
        return stopping_p_value(longer, n_unread - n, n_found_before) < LEVEL

    return bisect.bisect_left(range(n_unread + 1), True, key=may_stop)
