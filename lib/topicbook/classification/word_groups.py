"""Grouping, scoring and modelling: the core of TextNetTopics and ENTM-TS.

Voskergian, Jayousi and Yousef (2024), Topic selection for text classification using ensemble topic
modeling with grouping, scoring, and modeling approach, Scientific Reports 14, 23516.
"""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import MultiLabelBinarizer

from topicbook.classification.forest import Forest
from topicbook.classification.naive_bayes import NaiveBayesScore
from topicbook.errors import InputError, unknown
from topicbook.evaluation.folds import inner_folds
from topicbook.evaluation.scores import macro_f1
from topicbook.models.base import TopicModel
from topicbook.tasks import draw_seeds, run_tasks


class Group(NamedTuple):
    """Columns of words, the topics that they came from, and their score once it is known.

    Parameters
    ----------
    columns : tuple of int
        The group's words, as columns of the matrix.
    sources : tuple of str
        The names of the topics that the words came from.
    score : float from 0 to 100, or NaN
        The macro F1 of a forest on these words alone. It is NaN until the group is ranked.
    """

    columns: tuple[int, ...]
    sources: tuple[str, ...]
    score: float = np.nan


def topic_lists(models: Iterable[TopicModel], n_words: int = 20) -> dict[str, list[str]]:
    """Return the top words of every topic of some fitted models, under names such as "LDA 3".

    Parameters
    ----------
    models : iterable of topic models
        The fitted models.
    n_words : int from 1
        The words to take from each topic.
    """
    lists: dict[str, list[str]] = {}
    for model in models:
        for topic, words in enumerate(model.top_words(n_words)):
            name = f"{type(model).__name__} {topic}"
            lists[f"{name} ({len(lists)})" if name in lists else name] = words
    return lists


def as_groups(lists: Mapping[str, Sequence[str]], vocabulary: Iterable[str]) -> list[Group]:
    """Turn named word lists into groups, leaving out unknown words and lists with none known.

    Parameters
    ----------
    lists : dict of str to list of str
        The words of each list, by its name.
    """
    column_of = {word: column for column, word in enumerate(vocabulary)}
    groups = [
        Group(tuple(sorted({column_of[word] for word in words if word in column_of})), (name,))
        for name, words in lists.items()
    ]
    if not any(group.columns for group in groups):
        raise InputError("No word of any group is in the vocabulary of the training documents.")
    return [group for group in groups if group.columns]


def merge(groups: list[Group], threshold: float = 0.7, n_rounds: int = 3) -> list[Group]:
    """Unite each group with its nearest neighbour by Jaccard index, the closest pairs first.

    A group joins at most one other per round, and none below ``threshold``.

    Parameters
    ----------
    groups : list of Group
        The groups of words.
    threshold : float from 0 to 1
        The least Jaccard index at which two groups merge: the words in both, divided by the words
        in either.
    n_rounds : int from 0
        The number of rounds.

    Examples
    --------
    >>> a, b, c = Group((1, 2, 3), ("a",)), Group((1, 2, 3, 4), ("b",)), Group((4, 5), ("c",))
    >>> [group[:2] for group in merge([a, b, c])]
    [((1, 2, 3, 4), ('a', 'b')), ((4, 5), ('c',))]
    """
    for _ in range(n_rounds):
        sets = [set(group.columns) for group in groups]
        members = MultiLabelBinarizer(sparse_output=True).fit_transform(sets)
        shared = (members @ members.T).toarray()
        jaccard = shared / (np.add.outer(shared.diagonal(), shared.diagonal()) - shared)
        np.fill_diagonal(jaccard, -1)
        free, merged = dict(enumerate(groups)), []
        for i in np.argsort(-jaccard.max(axis=1), kind="stable"):
            j = jaccard[i].argmax()
            if jaccard[i, j] >= threshold and i in free and j in free:
                sources = free.pop(i).sources + free.pop(j).sources
                merged.append(Group(tuple(sorted(sets[i] | sets[j])), sources))
        if not merged:
            break
        groups = merged + list(free.values())
    return groups


def _for_each(function: Callable, shared: tuple, tasks: list[tuple], n_jobs: int | None) -> list:
    return run_tasks(
        function, tasks, shared=shared, label="Groups", n_jobs=n_jobs, threads=True, cached=False
    )


def trim(
    X: sparse.csc_matrix, y: np.ndarray, groups: list[Group], size: int, n_jobs: int | None = 1
) -> list[Group]:
    """Keep the ``size`` words of each group that matter most to XGBoost, with its defaults.

    Parameters
    ----------
    X : sparse matrix, shape (n_documents, n_words)
        The relative frequency of each word in each training document.
    y : ndarray of int, shape (n_documents,)
        The class of each document, numbered from 0.
    groups : list of Group
        The groups of words.
    size : int from 1
        The most words that a group keeps.
    """
    return _for_each(_trimmed, (X, y), [(group, size) for group in groups], n_jobs)


def _trimmed(X: sparse.csc_matrix, y: np.ndarray, group: Group, size: int) -> Group:
    import xgboost

    if len(group.columns) <= size:
        return group
    booster = xgboost.XGBClassifier(n_jobs=1).fit(X[:, group.columns].toarray(), y)
    order = np.argsort(-np.nan_to_num(booster.feature_importances_), kind="stable")
    return group._replace(columns=tuple(sorted(group.columns[i] for i in order[:size])))


def _out_of_bag(X: sparse.csc_matrix, y: np.ndarray, linked: np.ndarray, seed: int) -> float:
    """Return the macro F1 of one forest, in which each tree votes on the rows that it never saw."""
    # More documents need fewer trees for a steady score: 100 up to 3,000, and at least 30.
    forest = Forest(int(np.clip(300_000 // len(y), 30, 100)), seed)
    return macro_f1(y, forest.fit(X, y, linked).oob_proba_.argmax(axis=1))


def _monte_carlo(X: sparse.csc_matrix, y: np.ndarray, linked: np.ndarray, seed: int) -> float:
    """Return the mean score on five random tenths of the documents, each held out in turn."""
    splits = [fold for s in draw_seeds(seed, 5) for fold in inner_folds(y, linked, 10, s)[:1]]
    scores = [
        macro_f1(y[test], Forest(random_state=seed).fit(X[train], y[train]).predict(X[test]))
        for train, test in splits
    ]
    return float(np.mean(scores or 0))


SCORINGS: dict[str, Callable[..., Callable[[sparse.csc_matrix], float]]] = {
    "linear": NaiveBayesScore,
    "out-of-bag": lambda **known: functools.partial(_out_of_bag, **known),
    "monte-carlo": lambda **known: functools.partial(_monte_carlo, **known),
}


def _score(X: sparse.csc_matrix, scorer: Callable, columns: tuple) -> float:
    return scorer(X[:, columns])


def rank(
    X: sparse.csc_matrix,
    y: np.ndarray,
    linked: np.ndarray,
    groups: list[Group],
    scoring: str,
    seed: int,
    n_jobs: int | None = 1,
) -> list[Group]:
    """Score each group by the macro F1 of a forest on its words alone, and sort the best first.

    "monte-carlo" is the paper's way, five stratified 90/10 splits. "out-of-bag" grows one forest
    and scores every document with the trees that did not see it. "linear" uses naive Bayes in place
    of a forest. Documents with the same number in ``linked`` are always held out together.

    Parameters
    ----------
    X : sparse matrix, shape (n_documents, n_words)
        The relative frequency of each word in each training document.
    y : ndarray of int, shape (n_documents,)
        The class of each document, numbered from 0.
    linked : ndarray of int, shape (n_documents,)
        Documents with the same number are held out together, as in ``Corpus.linked``.
    groups : list of Group
        The groups of words.
    scoring : {"out-of-bag", "monte-carlo", "linear"}
        How documents are held out to score a group.
    """
    if scoring not in SCORINGS:
        raise unknown("scoring", scoring, SCORINGS)
    distinct = list({group.columns for group in groups})
    scorer = SCORINGS[scoring](y=y, linked=linked, seed=seed)
    found = _for_each(_score, (sparse.csc_matrix(X), scorer), [(c,) for c in distinct], n_jobs)
    scores = dict(zip(distinct, found, strict=True))
    scored = [group._replace(score=scores[group.columns]) for group in groups]
    return sorted(scored, key=lambda group: -group.score)


def accumulate(
    X: sparse.csc_matrix, y: np.ndarray, linked: np.ndarray, ranked: list[Group], seed: int
) -> Iterator[tuple[list[int], Forest, float]]:
    """Yield the columns, the forest and its out-of-bag macro F1 for the first 1, 2, ... groups.

    Parameters
    ----------
    X : sparse matrix, shape (n_documents, n_words)
        The relative frequency of each word in each training document.
    y : ndarray of int, shape (n_documents,)
        The class of each document, numbered from 0.
    linked : ndarray of int, shape (n_documents,)
        Documents with the same number are held out together, as in ``Corpus.linked``.
    ranked : list of Group
        The groups with the best first, as :func:`rank` gives them.
    """
    columns: list[int] = []
    for group in ranked:
        if set(group.columns) - set(columns):
            columns = sorted({*columns, *group.columns})
            forest = Forest(random_state=seed).fit(X[:, columns], y, linked)
        yield columns, forest, macro_f1(y, forest.oob_proba_.argmax(axis=1))
