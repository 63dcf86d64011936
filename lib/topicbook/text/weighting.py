"""Weightings of a matrix of counts, and its conversion to lists of words."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import Binarizer, FunctionTransformer, Normalizer

from topicbook.errors import unknown

WEIGHTINGS = {
    "counts": FunctionTransformer,
    "one-hot": Binarizer,
    "relative": lambda: Normalizer("l1"),
    "tfidf": TfidfTransformer,
}


def make_weighting(name: str) -> TfidfTransformer:
    """Return an unfitted transformer from counts to the named weighting."""
    if name not in WEIGHTINGS:
        raise unknown("weighting", name, WEIGHTINGS)
    return WEIGHTINGS[name]()


def weigh(counts: sparse.csr_matrix, weighting: str = "tfidf") -> sparse.csr_matrix:
    """Return counts as "counts", "one-hot", "relative" frequencies or "tfidf".

    TF-IDF is scikit-learn's default: smoothed, with rows of unit length.

    Parameters
    ----------
    weighting : {"counts", "one-hot", "relative", "tfidf"}
        What a cell of the result holds: how often the word occurs, 1 if it occurs at all, its share
        of the document's words, or its TF-IDF.
    """
    return make_weighting(weighting).fit_transform(counts)


def token_lists(counts: sparse.csr_matrix, vocabulary: ArrayLike | None = None) -> list[list[str]]:
    """Return each document's words, each as often as it occurs, or else their column numbers.

    >>> token_lists(sparse.csr_matrix([[2, 0, 1]]), ["a", "b", "c"])
    [['a', 'a', 'c']]
    """
    words = np.arange(counts.shape[1]).astype(str) if vocabulary is None else np.asarray(vocabulary)
    columns, times = (np.split(a, counts.indptr[1:-1]) for a in (counts.indices, counts.data))
    return [words[c.repeat(n.astype(int))].tolist() for c, n in zip(columns, times, strict=True)]
