"""Intervals that allow for tasks sharing a source, by leaving out one family of them at a time."""

import numpy as np
import pandas as pd

from topicbook.chapters.choosing_k.contestants import OURS
from topicbook.chapters.choosing_k.measures import families
from topicbook.evaluation.intervals import jackknife, ratio_interval


def error_ratios(choices: pd.DataFrame) -> pd.DataFrame:
    """Return our mean error over each rival's, on the tasks that it ran on, with a 95% interval."""
    ours, rows = choices[choices["method"] == OURS].set_index("task")["error"], {}
    for rival, part in choices[choices["method"] != OURS].groupby("method"):
        interval = ratio_interval(part["task"].map(ours), part["error"], families(part))
        rows[rival] = *interval, len(part)
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["ratio", "low", "high", "tasks"])
    return table.rename_axis("rival").sort_values(["tasks", "ratio"], ascending=False)


def percentage(table: pd.DataFrame, column: str) -> tuple[float, float, float]:
    """Return the percentage of rows in which ``column`` is true, with Wilson's 95% interval.

    Where the sources differ by more than chance, the rows count as fewer independent ones.
    """
    share, n = table[column].mean(), len(table)
    error, reach = jackknife(table, families(table), lambda part: part[column].mean())
    if error > 0:
        n = min(n, share * (1 - share) / error**2)
    pull = reach**2 / n
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (share + pull / 2 + np.array([-half, half])) / (1 + pull)
    return 100 * share, 100 * low, 100 * high
