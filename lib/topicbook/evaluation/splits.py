"""Training and test splits that keep groups, and copies of a text, on one side."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from topicbook.corpus.base import Corpus
from topicbook.errors import InputError
from topicbook.tasks import draw_seeds


class Split(NamedTuple):
    """Two disjoint sets of rows of a corpus, all labelled."""

    train: np.ndarray
    test: np.ndarray


def make_splits(
    corpus: Corpus,
    n_splits: int = 5,
    test_share: float = 0.2,
    seed: int = 0,
    *,
    as_published: bool = False,
) -> list[Split]:
    """Return the corpus's own split if it has one, and else ``n_splits`` random, stratified ones.

    No split has a group, or copies or near copies of a text, on both sides. In the corpus's own
    split, the test documents that would break that rule are left out. ``as_published`` keeps them,
    to follow a paper's protocol. Rows with no label are on neither side.

    Parameters
    ----------
    n_splits : int from 1
        The number of random splits.
    as_published : bool
        Keep every labelled test document of the corpus's own split.
    """
    if corpus.labels is None:
        causes = "".join(f"{note} " for note in corpus.notes if "cannot be the label" in note)
        raise InputError(
            f"Classifying needs labels, and {corpus.name} has none. {causes}Name their column with "
            "--label, or give a folder with a subfolder per class."
        )
    if not 0 < test_share < 1:
        raise InputError(f"test_share must be between 0 and 1, not {test_share}.")
    rows = np.flatnonzero(pd.notna(corpus.labels))
    labels = corpus.labels[rows]
    if corpus.split is not None:
        in_test = corpus.split[rows] == "test"
        if not in_test.any():
            raise InputError(f"The split of {corpus.name} has no labelled test document.")
        scored = in_test if as_published else in_test & ~leaked(corpus)[rows]
        if not scored.any():
            raise InputError(
                f"All {in_test.sum():,} test documents of {corpus.name} share a group with a "
                "training document, or are copies of one. Mend the split, or remove its column."
            )
        splits = [Split(rows[~in_test], rows[scored])]
    else:
        check_classes(labels, fewest=3)
        sets = corpus.linked[rows]
        tests = [_draw_test(labels, sets, test_share, s) for s in draw_seeds(seed, n_splits)]
        splits = [Split(rows[~test], rows[test]) for test in tests]
    for split in splits:
        check_classes(corpus.labels[split.train])
        if unseen := sorted(set(labels) - set(corpus.labels[split.train])):
            raise InputError(f"Class {unseen[0][:40]!r} has no training document in {corpus.name}.")
    return splits


def limit_training(corpus: Corpus, split: Split, n: int, seed: int) -> Split:
    """Keep ``n`` training rows at most: two of each class, and the rest at random.

    Parameters
    ----------
    split : a split, as make_splits gives them
        Its test side stays as it is.
    n : int from 1
        The most training rows to keep.
    """
    rows = np.random.default_rng(seed).permutation(split.train)
    is_later = pd.Series(rows).groupby(np.asarray(corpus.labels)[rows]).cumcount().to_numpy() >= 2
    kept = rows[np.argsort(is_later, kind="stable")][: max(n, np.count_nonzero(~is_later))]
    return split._replace(train=np.sort(kept))


def check_classes(labels: np.ndarray, fewest: int = 2) -> None:
    """Refuse fewer than two classes, or a class with fewer than ``fewest`` documents."""
    classes, sizes = np.unique(labels, return_counts=True)
    if len(classes) < 2:
        raise InputError(
            f"Classifying needs two classes or more; the {len(labels):,} labelled documents have "
            f"{len(classes)}."
        )
    if sizes.min() < fewest:
        raise InputError(
            f"Every class needs {fewest} documents or more, and {(sizes < fewest).sum():,} of "
            f"{len(classes):,} have fewer: {str(classes[sizes.argmin()])[:40]!r} has "
            f"{sizes.min()}. Merge such classes, empty their labels, or remove their subfolders."
        )


def leaked(corpus: Corpus) -> np.ndarray:
    """Mark the labelled test documents of a corpus's own split that its training side gives away.

    They share a group with a training document, or are a copy or near copy of one.
    """
    if corpus.split is None or corpus.labels is None:
        return np.zeros(len(corpus), dtype=bool)
    train, test = (pd.notna(corpus.labels) & (corpus.split == side) for side in ("train", "test"))
    return test & np.isin(corpus.linked, corpus.linked[train])


def _draw_test(labels: np.ndarray, sets: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Fill each class's share of the test side with whole linked sets, the rarest class first."""
    rng = np.random.default_rng(seed)
    in_test, settled = np.zeros((2, sets.max() + 1), dtype=bool)
    classes, sizes = np.unique(labels, return_counts=True)
    for name in classes[np.argsort(sizes, kind="stable")]:
        members = np.bincount(sets[labels == name], minlength=len(in_test))
        if np.count_nonzero(members) < 2:
            raise InputError(
                f"Class {name[:40]!r} cannot be split: its {members.sum():,} documents are all one "
                "group, or copies of one text."
            )
        order = rng.permutation(np.flatnonzero((members > 0) & ~settled))
        taken, wanted, most = members[in_test].sum(), share * members.sum(), members.sum() - 2
        for number in order:
            if taken + 0.5 >= wanted:
                break
            if taken + members[number] / 2 < wanted and taken + members[number] <= most:
                in_test[number] = True  # it brings the test side closer to its share
                taken += members[number]
        if not taken and len(order):
            in_test[order[members[order].argmin()]] = True
        settled[order] = True
    return in_test[sets]
