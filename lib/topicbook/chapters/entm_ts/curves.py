"""Test scores against the number of words kept, for every way of choosing the words."""

import dataclasses
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from topicbook.chapters.entm_ts.selectors import SELECTORS
from topicbook.chapters.entm_ts.topics import Topics
from topicbook.classification.forest import Forest
from topicbook.classification.topic_selection import (
    PAPER_SIZES,
    EnsembleTopicClassifier,
    TextNetTopicsClassifier,
    TopicSelector,
)
from topicbook.corpus.base import Corpus
from topicbook.evaluation.scores import classification_scores, macro_f1
from topicbook.evaluation.splits import Split
from topicbook.tasks import draw_seeds, run_tasks
from topicbook.text.vectorizer import TextVectorizer
from topicbook.text.weighting import weigh

BUDGETS = [10, 20, 30, 50, 75, 100, 150, 200, 300]
ALL_WORDS, AT_150 = "all words", "first 150 words"
METRICS = ["accuracy", "recall", "precision", "F1", "AUC", "specificity", "kappa"]


@dataclasses.dataclass(frozen=True)
class Experiment:
    """A corpus, its splits, and its topics: one set for each split, or one for them all."""

    corpus: Corpus
    splits: list[Split]
    topics: list[Topics]
    scoring: str
    seed: int
    n_jobs: int

    def single_models(self, names: list[str]) -> pd.DataFrame:
        """Return the curves of TextNetTopics on each of these models."""
        classifier = TextNetTopicsClassifier(scoring=self.scoring)
        return self._run(_topic_curve, {name: ([name], classifier) for name in names})

    def ensembles(self, members: dict[str, list[str]], **parameters: Any) -> pd.DataFrame:
        """Return the curves of ENTM-TS, with these parameters, on each named list of models."""
        classifier = EnsembleTopicClassifier(scoring=self.scoring, **PAPER_SIZES | parameters)
        return self._run(_topic_curve, {name: (own, classifier) for name, own in members.items()})

    def baselines(self) -> pd.DataFrame:
        """Return the curves of the selectors of single words, and the score with all words."""
        selectors = {name: (selector,) for name, selector in SELECTORS.items()}
        return self._run(_word_curve, selectors | {ALL_WORDS: (None,)})

    def _run(self, function: Callable, methods: dict[str, tuple]) -> pd.DataFrame:
        keys, tasks = [], []
        for number, seed in enumerate(draw_seeds(self.seed, len(self.splits))):
            data = self.topics[number % len(self.topics)], self.splits[number], seed
            keys += [(self.corpus.name, name, number) for name in methods]
            tasks += [(*data, *arguments) for arguments in methods.values()]
        shared = pd.factorize(np.asarray(self.corpus.labels), sort=True)[0], self.corpus.linked
        tables = run_tasks(function, tasks, shared=shared, label="Forests", n_jobs=self.n_jobs)
        table = pd.concat(tables, keys=keys, names=["corpus", "method", "split", None])
        return table.droplevel(-1).reset_index()


def _topic_curve(
    y: np.ndarray,
    linked: np.ndarray,
    topics: Topics,
    split: Split,
    seed: int,
    members: list[str],
    classifier: TopicSelector,
) -> pd.DataFrame:
    """Give the classifier its members' topics, and score it after each further group."""
    lists = {name: words for model in members for name, words in topics.lists[model].items()}
    every_word = TextVectorizer(min_count=0, min_df=0)  # the counts have had their cuts
    classifier = clone(classifier).set_params(
        groups=lists, vectorizer=every_word, store_steps=True, random_state=seed
    )
    train, test = split
    classifier.fit(topics.counts[train], y[train], topics.vocabulary, linked[train])

    ranking, rows = classifier.ranking_, []
    kept: list[str] = []
    for rank, shares in enumerate(classifier.staged_predict_proba(topics.counts[test]), 1):
        added = [word for word in ranking["words"][rank] if word not in kept]
        kept += added
        row = {"kind": "curve", "groups": rank, "words": len(kept), "added": " ".join(added)}
        row |= {"out of bag": ranking["accumulated score"][rank]}
        rows.append(row | _metrics(y[test], shares))
    if isinstance(classifier, EnsembleTopicClassifier):
        return pd.DataFrame(rows).assign(size=classifier.group_size, merges=classifier.n_merges_)

    in_order = itertools.chain(*(lists[sources[0]] for sources in ranking["sources"]))
    first_150 = np.flatnonzero(np.isin(topics.vocabulary, list(dict.fromkeys(in_order))[:150]))
    last_row = _forest_scores(y, linked, topics, split, seed, first_150) | {"kind": AT_150}
    return pd.DataFrame([*rows, last_row])


def _word_curve(
    y: np.ndarray,
    linked: np.ndarray,
    topics: Topics,
    split: Split,
    seed: int,
    selector: Callable | None,
) -> pd.DataFrame:
    """Score a forest on the best words of a selector, or without one on all words."""
    choices = [np.arange(len(topics.vocabulary))]
    if selector:
        scores = selector(weigh(topics.counts[split.train], "relative"), y[split.train], seed)
        choices = [np.sort(np.argsort(-scores, kind="stable")[:n]) for n in BUDGETS]
    rows = [_forest_scores(y, linked, topics, split, seed, columns) for columns in choices]
    return pd.DataFrame(rows).assign(kind="curve", groups=range(1, len(rows) + 1))


def _forest_scores(
    y: np.ndarray, linked: np.ndarray, topics: Topics, split: Split, seed: int, columns: np.ndarray
) -> dict[str, Any]:
    X, (train, test) = weigh(topics.counts, "relative")[:, columns], split
    (seed,) = draw_seeds(seed, 1)  # the seed that a classifier gives its own forests
    forest = Forest(random_state=seed).fit(X[train], y[train], linked[train])
    row = {
        "words": len(columns),
        "out of bag": macro_f1(y[train], forest.oob_proba_.argmax(axis=1)),
    }
    return row | _metrics(y[test], forest.predict_proba(X[test]))


def _metrics(truth: np.ndarray, shares: np.ndarray) -> dict[str, float]:
    decision = shares[:, 1] - shares[:, 0] if shares.shape[1] == 2 else shares
    scores = classification_scores(truth, shares.argmax(axis=1), decision)
    return {name: scores[name] for name in METRICS}
