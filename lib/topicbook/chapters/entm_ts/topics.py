"""The topics of the paper's eleven models, and how much they overlap."""

import dataclasses
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topicbook.classification.base import fit_topics, take_rows
from topicbook.classification.topic_selection import stem_vectorizer
from topicbook.classification.word_groups import topic_lists
from topicbook.corpus.base import Corpus
from topicbook.errors import NoClustersError
from topicbook.models.base import TopicModel, most_topics
from topicbook.models.catalog import make_model
from topicbook.models.coherence import npmi
from topicbook.tasks import run_tasks

N_TOPICS = N_WORDS = 20
FAMILIES = {
    "algebraic": ["LSI", "NMF", "FLSAW"],
    "probabilistic": ["PLSA", "TomotopyLDA", "LDA", "CTM"],
    "embedding": ["BERTopic", "CombinedTM", "ETM"],
}
PAPER_SETTINGS: dict[str, dict[str, Any]] = {
    "BERTopic": {"min_topic_size": 25},
    "Top2Vec": {"speed": "deep-learn"},
}
BRIEF_SETTINGS: dict[str, dict[str, Any]] = {
    "TomotopyLDA": {"n_sweeps": 100},
    "CTM": {"n_sweeps": 50},
    "LDA2Vec": {"max_epochs": 50, "word_epochs": 10, "n_dimensions": 50},
    "Top2Vec": {"speed": "learn", "min_topic_size": 5},
    "BERTopic": {"min_topic_size": 5},
    "CombinedTM": {"n_epochs": 20},
    "ETM": {"max_epochs": 40, "word_epochs": 10, "n_dimensions": 100, "n_hidden": 100},
}


def configure(models: dict[str, TopicModel], brief: bool) -> dict[str, TopicModel]:
    """Return the models with the paper's settings, or set to train only briefly."""
    settings = BRIEF_SETTINGS if brief else PAPER_SETTINGS
    return {name: make_model(model, **settings.get(name, {})) for name, model in models.items()}


def ensembles(models: Iterable[str]) -> dict[str, list[str]]:
    """Return the members of each family that has two or more of them, or else of one ensemble."""
    present = {family: [m for m in members if m in models] for family, members in FAMILIES.items()}
    return {family: members for family, members in present.items() if len(members) > 1} or {
        "ensemble": list(models)
    }


@dataclasses.dataclass(frozen=True)
class Topics:
    """The counts of all documents, and each model's named lists of top words."""

    counts: sparse.csr_matrix
    vocabulary: np.ndarray
    lists: dict[str, dict[str, list[str]]]

    def words(self, model: str) -> list[str]:
        """Return a model's top words, repeats included."""
        return list(itertools.chain(*self.lists[model].values()))


def extract(
    corpus: Corpus,
    row_sets: list[np.ndarray],
    models: dict[str, TopicModel],
    seed: int,
    n_jobs: int,
) -> list[Topics]:
    """Learn the vocabulary and every model's topics from each of these sets of rows."""
    tasks = [(rows, model, seed) for rows in row_sets for model in models.values()]
    lists = iter(
        run_tasks(_top_words, tasks, shared=(corpus,), label="Topic models", n_jobs=n_jobs)
    )
    found = []
    for rows in row_sets:
        words = stem_vectorizer(corpus.language, corpus.stop_words)
        words.fit(take_rows(corpus.documents, rows), vocabulary=corpus.vocabulary)
        counts = words.transform(corpus.documents)
        found.append(Topics(counts, words.vocabulary_, {name: next(lists) for name in models}))
    return found


def _top_words(
    corpus: Corpus, rows: np.ndarray, model: TopicModel, seed: int
) -> dict[str, list[str]]:
    words = stem_vectorizer(corpus.language, corpus.stop_words)
    documents = take_rows(corpus.documents, rows)
    counts = words.fit_transform(documents, vocabulary=corpus.vocabulary)
    k = min(N_TOPICS, most_topics(counts))  # the table of top words shows how many each model has
    settings = {"n_components": k, "random_state": seed}
    try:
        fitted = fit_topics(model, documents, counts, words, **settings)
    except NoClustersError:  # the paper's smallest topic is too large for a few hundred documents
        fitted = fit_topics(model, documents, counts, words, min_topic_size=5, **settings)
    return topic_lists([fitted], N_WORDS)


def describe(corpus: Corpus, topics: Topics, seed: int) -> pd.DataFrame:
    """Figures 5 and 6: each model's distinct and repeated words; and NPMI, beside random lists."""
    rng, size = np.random.default_rng(seed), min(N_WORDS, len(topics.vocabulary))
    random = {
        str(k): list(rng.choice(topics.vocabulary, size, replace=False)) for k in range(N_TOPICS)
    }
    tokens, rows = (
        list(stem_vectorizer(corpus.language, corpus.stop_words).tokenize(corpus.texts)),
        {},
    )
    for model, lists in (topics.lists | {"random words": random}).items():
        words = list(itertools.chain(*lists.values()))
        coherence = (
            np.nanmean(npmi([top[:10] for top in lists.values()], tokens))
            if any(tokens)
            else np.nan
        )
        rows[model] = len(lists), len(set(words)), len(words) - len(set(words)), coherence
    table = pd.DataFrame.from_dict(
        rows, orient="index", columns=["topics", "distinct", "repeated", "NPMI"]
    )
    return table.rename_axis("model")


def overlap(topics: Topics) -> pd.DataFrame:
    """Table 2: the percentage of the row's words that the column has, or else their number."""
    sets = {model: set(topics.words(model)) for model in topics.lists}
    cells = {
        b: {
            a: len(sets[a]) if a == b else 100 * len(sets[a] & sets[b]) / len(sets[a]) for a in sets
        }
        for b in sets
    }
    return pd.DataFrame(cells).rename_axis(index="words of", columns="also in")


def overlap_agreement(ours: pd.DataFrame, printed: pd.DataFrame) -> float:
    """Return the correlation of two overlap tables, off their diagonals."""
    cells = pd.concat([ours.stack(), printed.stack()], axis=1, join="inner")
    return cells[[a != b for a, b in cells.index]].corr().iloc[0, 1]
