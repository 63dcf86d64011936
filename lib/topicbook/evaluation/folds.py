"""Folds for the validation inside a fit, which keep groups and copies together."""

import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold


def inner_folds(
    y: np.ndarray, linked: np.ndarray, n_folds: int, seed: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the training and validation rows of up to ``n_folds`` stratified folds.

    Rows with the same number in ``linked`` stay together. Every fold trains on every class, so a
    class that is all one set is never held out. If that is true of all classes, there is no fold.

    Parameters
    ----------
    y : ndarray, shape (n_documents,)
        The class of each document.
    linked : ndarray of int, shape (n_documents,)
        A number for each set of documents that must stay together, as in ``Corpus.linked``.
    n_folds : int from 2
        The most folds to make.

    Examples
    --------
    >>> folds = inner_folds(np.array([0, 0, 0, 1, 1]), np.array([7, 7, 8, 9, 9]), 3, seed=0)
    >>> sorted(held_out.tolist() for _, held_out in folds)
    [[0, 1], [2]]
    """
    sets = pd.factorize(linked)[0]
    class_of_set = y[np.unique(sets, return_index=True)[1]]
    n_sets = np.unique(class_of_set, return_counts=True)[1]
    if n_sets.max() < 2:
        return []
    splitter = StratifiedKFold(min(n_folds, *n_sets[n_sets > 1]), shuffle=True, random_state=seed)
    folds = []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        for _, chosen in splitter.split(class_of_set, class_of_set):
            held_out = np.isin(sets, chosen)
            lost = ~np.isin(y, y[~held_out])
            held_out &= ~np.isin(sets, sets[lost])
            if held_out.any():
                folds.append((np.flatnonzero(~held_out), np.flatnonzero(held_out)))
    return folds
