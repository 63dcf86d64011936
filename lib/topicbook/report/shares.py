"""Each topic's share of the documents over time or by group, with its interval."""

from html import escape

import numpy as np
import pandas as pd
from scipy import stats

from topicbook.corpus.base import Corpus
from topicbook.corpus.columns import fold
from topicbook.corpus.dates import MOST_PERIODS, read_periods
from topicbook.errors import InputError, unknown
from topicbook.evaluation.intervals import share_interval
from topicbook.report import show

MOST_GROUPS, N_RANGES, N_IN_VIEW = 12, 6, 12
OTHERS = "(all others)"


def read_groups(corpus: Corpus, column: str, date_order: str = "") -> pd.Series:
    """Return each document's period, range of numbers or group, as a categorical series.

    The categories of periods and ranges are ordered. Groups past the twelve largest are pooled.
    """
    columns = {} if corpus.labels is None else {"label": pd.Series(corpus.labels)}
    columns |= {} if corpus.columns is None else {fold(n): c for n, c in corpus.columns.items()}
    if fold(column) not in columns:
        if not columns:
            raise InputError(f"{corpus.name} has no columns, so it cannot be shown by {column!r}.")
        raise unknown("column", column, columns)
    cells = columns[fold(column)].fillna("").astype(str).str.strip().rename(column)
    cells = cells.mask(cells == "")
    if cells.nunique() < 2:
        raise InputError(f"The column {column!r} has {cells.nunique()} different values, not two.")
    if (periods := read_periods(cells, date_order)) is not None:
        return _name_periods(periods).rename(column)
    numbers = pd.to_numeric(cells, errors="coerce")
    if numbers.count() == cells.count() and numbers.nunique() > MOST_GROUPS:
        ranges = numbers.groupby(pd.qcut(numbers, N_RANGES, duplicates="drop"))
        lows, highs = ranges.transform("min"), ranges.transform("max")
        spans = pd.Series(
            [f"{a:g} to {b:g}" for a, b in zip(lows, highs, strict=True)], name=column
        )
        in_order = spans[lows.dropna().sort_values().index].unique()
        return spans.where(lows.notna()).astype(pd.CategoricalDtype(in_order, ordered=True))
    sizes = cells.value_counts()
    if sizes.iloc[0] == 1:
        raise InputError(
            f"No two documents have the same {column!r}. Name a column of dates or groups."
        )
    leading = pd.to_numeric(sizes.index.to_series().str.extract(r"^(-?\d+(?:\.\d+)?)")[0])
    if leading.notna().all() and len(sizes) <= MOST_PERIODS:  # such as ratings, or school years
        in_order = leading.sort_index().sort_values(kind="stable").index
        return cells.astype(pd.CategoricalDtype(in_order, ordered=True))
    largest = list(sizes.index[:MOST_GROUPS])
    cells = cells.where(cells.isin(largest) | cells.isna(), OTHERS)
    return cells.astype(pd.CategoricalDtype(largest + [OTHERS] * (len(sizes) > MOST_GROUPS)))


def _name_periods(periods: pd.Series) -> pd.Series:
    """Return periods as ordered categories, with the gaps between them. Many years are pooled."""
    every = pd.period_range(periods.min(), periods.max())
    names = pd.Series([str(period).partition("/")[0] for period in every], every)  # a week's start
    if len(every) > MOST_PERIODS:
        first = int(periods.dropna().dt.year.quantile(0.01))  # the few before that become one group
        step = next(n for n in (1, 2, 5, 10, 25, 50) if (every[-1].year - first) / n < MOST_PERIODS)
        starts = pd.Series(every.year // step * step, every)
        names = names if step == 1 else starts.astype(str) + "–" + (starts + step - 1).astype(str)
        names = names.mask(starts + step <= first, f"before {first // step * step}")
    return periods.map(names).astype(pd.CategoricalDtype(names.unique(), ordered=True))


def shares_table(levels: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """Return each topic's share of each group in per cent, with a 95% interval."""
    placed = levels["topic"] >= 0
    counts = pd.crosstab(
        [levels["topic"][placed], levels["topic_name"][placed]], groups[placed].rename("group")
    )
    table = counts.loc[:, counts.sum() > 0].stack().rename("documents").reset_index()
    table["group"] = table["group"].astype(groups.dtype)
    table["out of"] = table.groupby("group")["documents"].transform("sum")
    table["share"], table["low"], table["high"] = share_interval(
        table["documents"], table["out of"]
    )
    return table


def show_shares(table: pd.DataFrame, groups: pd.Series) -> None:
    """Say which topic varies most, and draw a small chart for each topic, those that vary first."""
    chance = table.groupby("topic").apply(_chance, groups.cat.ordered).sort_values(kind="stable")
    chance *= len(chance)  # every topic is tested
    sentence = f"Topics whose share differs by {groups.name} more than chance would explain: "
    sentence += f"{(chance < 0.05).sum()} of {len(chance)}."
    if chance.iloc[0] < 0.05:
        own = table[table["topic"] == chance.index[0]]
        top, bottom = own.loc[own["low"].idxmax()], own.loc[own["high"].idxmin()]
        sentence += f" The clearest is “{top['topic_name']}”, with {top['share']:.0f}% of "
        sentence += f"{top['group']} and {bottom['share']:.0f}% of {bottom['group']}."
    if n_missing := int(groups.isna().sum()):
        sentence += f" Left out, since their {groups.name} is empty or unreadable: {n_missing:,}."
    show.say(sentence)

    charts = []
    for topic in chance.index:
        own = table[table["topic"] == topic]
        title = f"{topic}. {own['topic_name'].iloc[0]}"
        drawing = _in_order(own, groups.cat.categories) if groups.cat.ordered else _by_group(own)
        charts.append(f"<div><b>{escape(title)}</b>{drawing}</div>")
    first, rest = (
        f'<div class="shares">{"".join(c)}</div>' for c in (charts[:N_IN_VIEW], charts[N_IN_VIEW:])
    )
    more = f"<details><summary>The other topics</summary>{rest}</details>" * (
        len(charts) > N_IN_VIEW
    )
    caption = (
        f"Each topic's share of the documents, by {groups.name}. The bars are 95% intervals, which "
        "take the documents for a random sample. Each chart has its own scale."
    )
    show.markup(f'<p class="table-caption">{escape(caption)}</p>{first}{more}')


def _chance(own: pd.DataFrame, is_ordered: bool) -> float:
    """Return the p-value of one topic having the same share in all groups.

    Ordered groups are also tested for a steady trend, by the test of Cochran and Armitage.
    """
    sizes, overall = own["out of"], own["documents"].sum() / own["out of"].sum()
    excess, variance = own["documents"] - overall * sizes, max(overall * (1 - overall), 1e-9)
    if len(own) < 2:
        return 1.0
    unequal = stats.chi2.sf((excess**2 / sizes).sum() / variance, len(own) - 1)
    if not is_ordered:
        return unequal
    place = own["group"].cat.codes - np.average(own["group"].cat.codes, weights=sizes)
    trend = stats.chi2.sf((place @ excess) ** 2 / (variance * (sizes @ place**2)), 1)
    return 2 * min(unequal, trend)


def _mark(row: pd.Series, x: float, y: float, bar: tuple[float, ...]) -> str:
    """Draw a share as a dot on its interval. Pointing at it gives the figures."""
    figures = f"{row['group']}: {show.estimate(row['share'], row['low'], row['high'], 0)} per cent"
    box = 'x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"'.format(*bar)
    return (
        f'<g><title>{escape(figures)}</title><rect class="band" {box}/>'
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5"/></g>'
    )


def _in_order(own: pd.DataFrame, periods: pd.Index) -> str:
    top, step = (
        np.ceil(max(own["high"].median() * 1.5, own["share"].max()).clip(1, 100)),
        205 / len(periods),
    )
    marks = ""
    for _, row in own.iterrows():
        x = 34 + step * (periods.get_loc(row["group"]) + 0.5)
        y, low, high = (80 - 72 * min(row[key] / top, 1) for key in ("share", "low", "high"))
        marks += _mark(row, x, y, (x - 0.4 * step, high, 0.8 * step, low - high))
    first, last = map(escape, periods[[0, -1]])
    return (
        f'<svg viewBox="0 0 240 98" role="img" aria-label="The share from {first} to {last}">'
        f'<path class="axis" d="M34 8H240M34 80H240"/>{marks}<text y="12">{top:.0f}%</text>'
        f'<text y="83">0%</text><text x="34" y="95">{first}</text>'
        f'<text x="240" y="95" text-anchor="end">{last}</text></svg>'
    )


def _by_group(own: pd.DataFrame) -> str:
    scale, marks = 95 / own["high"].max(), ""
    for line, (_, row) in enumerate(own.iterrows()):
        y, name = 10 + 16 * line, str(row["group"])
        x, low, high = (110 + scale * row[key] for key in ("share", "low", "high"))
        marks += f'<text y="{y + 4}">{escape(name if len(name) <= 17 else name[:16] + "…")}</text>'
        marks += _mark(row, x, y, (low, y - 4, high - low, 8))
        marks += f'<text x="240" y="{y + 4}" text-anchor="end">{row["share"]:.0f}%</text>'
    height = 16 * len(own) + 4
    return (
        f'<svg viewBox="0 0 240 {height}" role="img" aria-label="The share in each group">'
        f'<path class="axis" d="M110 0V{height}"/>{marks}</svg>'
    )
