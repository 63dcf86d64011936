"""Running the tasks, and TopicMap's lead over each other method, with its interval."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from topicbook.chapters.topic_map.contestants import OURS, YARDSTICKS
from topicbook.corpus.base import Corpus
from topicbook.evaluation.intervals import pooled_interval, ratio_interval
from topicbook.tasks import run_tasks

#: Two corpora that come from one collection count as one source in an interval.
SAME_SOURCE = {"csl-abstracts": "csl-titles"}


def on_each(
    tasks: list[Corpus], function: Callable[..., pd.DataFrame], *settings: Any, n_jobs: int
) -> pd.DataFrame:
    """Stack the tables that ``function(*settings, task)`` gives, with what each task is."""
    tables = run_tasks(
        function, [(task,) for task in tasks], shared=settings, label="Tasks", n_jobs=n_jobs
    )
    for task, table in zip(tasks, tables, strict=True):
        table[["corpus", "task"]] = task.name.rsplit(" · ", 1)
        table[["documents", "classes"]] = len(task), len(task.classes)
    return pd.concat(tables, ignore_index=True)


def _by_method(results: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Return a column for each peer that has this measure, and ours; and a row for each task."""
    peers = results[~results["method"].isin(YARDSTICKS)]
    table = peers.pivot(index=["corpus", "task"], columns="method", values=measure)
    return table.dropna(axis=1, how="all").rename(index=SAME_SOURCE)


def leads(results: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Return our mean lead over each peer, with its 95% interval over the sources."""
    table = _by_method(results, measure)
    rows = {
        peer: pooled_interval((table[OURS] - table[peer]).dropna(), test_share=0)
        for peer in table.columns.drop(OURS)
    }
    return pd.DataFrame(rows, index=["lead", "low", "high"]).T.rename_axis("peer")


def error_ratios(results: pd.DataFrame) -> pd.DataFrame:
    """Return our mean error in K over each peer's, with its 95% interval over the sources."""
    table = _by_method(results, "error in K").reset_index()
    rows = {
        peer: ratio_interval(table[OURS], table[peer], table["corpus"])
        for peer in table.columns.drop([OURS, "corpus", "task"])
    }
    return pd.DataFrame(rows, index=["ratio", "low", "high"]).T.rename_axis("peer")
