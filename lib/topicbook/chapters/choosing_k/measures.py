"""Running the tasks, fitting our criterion's weights, and scoring every contestant."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special

from topicbook.chapters.choosing_k.contestants import OURS
from topicbook.chapters.choosing_k.tasks import source_of
from topicbook.corpus.base import Corpus
from topicbook.k_selection import consensus
from topicbook.k_selection.choose import choose_k
from topicbook.tasks import run_tasks
from topicbook.text.tokens import shared_tokenizer

BANDS = {"2 to 5": 5, "6 to 12": 12, "13 to 30": 30}


def on_each(
    tasks: list[Corpus], function: Callable[..., pd.DataFrame], *settings: Any, n_jobs: int
) -> pd.DataFrame:
    """Stack the tables that ``function(*settings, task)`` gives, with each task's true K."""
    tables = run_tasks(
        function, [(task,) for task in tasks], shared=settings, label="Tasks", n_jobs=n_jobs
    )
    named = [
        table.assign(task=task.name, source=source_of(task), classes=len(task.classes))
        for task, table in zip(tasks, tables, strict=True)
    ]
    return pd.concat(named, ignore_index=True)


def describe(parts: dict[str, list[Corpus]]) -> pd.DataFrame:
    """Return, for each source, its tasks and their ranges of classes and documents."""
    rows = [
        (part, source_of(t), t.language, len(t.classes), len(t))
        for part, tasks in parts.items()
        for t in tasks
    ]
    table = pd.DataFrame(rows, columns=["part", "source", "language", "classes", "documents"])

    def span(values: pd.Series) -> str:
        return " to ".join(f"{end:,}" for end in sorted({values.min(), values.max()}))

    sources = table.groupby(["part", "source"], sort=False)
    return sources.agg(
        language=("language", "first"),
        tasks=("classes", "size"),
        classes=("classes", span),
        documents=("documents", span),
    )


def fit_weights(terms: pd.DataFrame) -> pd.Series:
    """Fit the probabilities over each task's K to its number of classes.

    The loss is the ranked probability score, which grows with the distance of a miss, plus half the
    cross-entropy with the truth blurred by about 6%.
    """
    names, n_tasks = consensus.WEIGHTS.index, terms["task"].nunique()
    X = terms[names].to_numpy().reshape(n_tasks, -1, len(names))
    X = X - X.mean(axis=1, keepdims=True)
    scales = X.std(axis=(0, 1))
    misses = (terms["K"] - terms["classes"]) / (0.06 * terms["classes"] + 0.2)
    misses = misses.to_numpy().reshape(n_tasks, -1)
    blurred = special.softmax(-0.5 * misses**2, axis=1)

    def loss(weights: np.ndarray) -> float:
        logs = special.log_softmax(X @ (weights / scales), axis=1)
        ranked = ((np.exp(logs).cumsum(axis=1) - (misses >= 0)) ** 2).sum()
        return ranked - (blurred * logs).sum() / 2 + weights @ weights / 4

    return pd.Series(optimize.minimize(loss, np.zeros(len(names))).x / scales, names)


def families(table: pd.DataFrame) -> pd.Series:
    """Return each row's family of sources. Reuters' subsets, say, are one family."""
    return table["source"].str.extract("([a-z]+)")[0].fillna(table["source"])


def left_out(terms: pd.DataFrame) -> pd.DataFrame:
    """Answer each task with weights from the other families of sources, before calibration."""
    family, rows = families(terms), []
    for name, part in terms.groupby(family):
        weights = fit_weights(terms[family != name])
        for _, task in part.groupby("task"):
            shares = consensus.probabilities(task.set_index("K"), weights)
            known = task.iloc[0][["task", "source", "classes", "has_structure"]].to_dict()
            rows.append(known | consensus.summary(shares))
    return pd.DataFrame(rows).assign(method=OURS)


def with_constant(choices: pd.DataFrame, constant: int) -> pd.DataFrame:
    """Add always answering ``constant`` as a method, and each choice's error."""
    guess = choices.drop_duplicates("task")[["task", "source", "classes"]]
    table = pd.concat(
        [choices, guess.assign(method=f"always {constant}", K=constant, seconds=0.0)],
        ignore_index=True,
    )
    return table.assign(error=(table["K"] - table["classes"]).abs())


def scores(choices: pd.DataFrame) -> pd.DataFrame:
    """Return each method's mean error, overall and by true K, and its other scores."""
    methods = choices.assign(near=100.0 * (choices["error"] <= 1)).groupby("method")
    bands = pd.cut(choices["classes"], [0, *BANDS.values()], labels=list(BANDS))
    errors = choices.groupby(["method", bands], observed=True)["error"].mean().unstack()
    errors.columns = errors.columns.astype(str)
    rest = methods.agg(
        **{
            "within one, %": ("near", "mean"),
            "NMI": ("NMI", "mean"),
            "seconds": ("seconds", "mean"),
            "tasks": ("error", "size"),
        }
    )
    table = pd.concat(
        {"mean error": errors.assign(all=methods["error"].mean())[["all", *errors]], "": rest},
        axis=1,
    )
    return table.sort_values(("mean error", "all"))


def by_source(choices: pd.DataFrame) -> pd.DataFrame:
    """Return the mean error of each method on each source."""
    return choices.pivot_table("error", "method", "source", sort=False)


def by_band(choices: pd.DataFrame) -> pd.DataFrame:
    """Return the share within one, the NMI and the time, for each band of true K."""
    table = choices.assign(**{"within one, %": 100.0 * (choices["error"] <= 1)})
    table["band"] = pd.cut(table["classes"], [0, *BANDS.values()], labels=list(BANDS)).astype(str)
    wide = table.pivot_table(["within one, %", "NMI", "seconds"], "method", "band", sort=False)
    return wide.reindex(columns=list(BANDS), level="band")


def seconds_for(corpus: Corpus) -> float:
    """Return the processor time from a corpus's texts to K. A fresh seed keeps the cache out."""
    shared_tokenizer.cache_clear()  # or it might remember the texts
    start = time.process_time()
    choose_k(corpus.texts, random_state=None, n_jobs=1)
    return time.process_time() - start
