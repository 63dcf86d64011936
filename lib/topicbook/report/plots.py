"""The kinds of figure that the chapters draw, in one theme, from tidy tables.

Axes are labelled with the names of the columns. A figure's label is its alt text.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

COLOURS = [*sns.color_palette("colorblind")[:8], "#56b4e9", "#000000", "#7a1f5c", "#6b6b00"]
MARKERS = "osD^vP<>Xph*"
WIDTH = 8.0


def canvas(
    titles: list[str], alt: str, height: float = 2.6, n_columns: int = 3, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """Return a figure with one titled panel for each of ``titles``.

    Parameters
    ----------
    titles : list of str
        The title of each panel.
    alt : str, any text
        What the figure shows, for a reader who cannot see it.
    height : float above 0
        The height of a row of panels, in inches.
    n_columns : int from 1
        The most panels in a row. Four panels always make two rows of two.
    **sharing : options of matplotlib's subplots
        Such as ``sharey=True``.
    """
    sns.set_theme("paper", "whitegrid", COLOURS, font_scale=1.05)
    n_columns = 2 if len(titles) == 4 else min(n_columns, len(titles))
    n_rows = -(-len(titles) // n_columns)
    size = (6.5, max(height, 3.4)) if len(titles) == 1 else (WIDTH, 0.6 + height * n_rows)
    figure = Figure(size, layout="constrained")
    figure.set_label(alt)
    axes = list(figure.subplots(n_rows, n_columns, squeeze=False, **sharing).flat)
    for spare in axes[len(titles) :]:
        spare.remove()
    for ax, title in zip(axes, titles, strict=False):
        ax.set_title(title, parse_math=False)
    return figure, axes[: len(titles)]


def finish(figure: Figure, x: str, y: str = "") -> Figure:
    """Label the axes once, and put one legend above all panels.

    Parameters
    ----------
    figure : matplotlib Figure
        A figure from :func:`canvas`, with its panels drawn.
    x : str, any text
        The label of the horizontal axis.
    y : str, any text
        The label of the vertical axis.
    """
    entries = {
        label: handle
        for ax in figure.axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    if entries:
        per_row = max(2, int(9 * figure.get_figwidth() // (6 + max(map(len, entries)))))
        figure.legend(
            entries.values(), entries, loc="outside upper center", ncols=per_row, frameon=False
        )
    names = [
        label for ax in figure.axes for label in ax.get_yticklabels() if ax.get_yscale() != "log"
    ]
    for text in names + [text for legend in figure.legends for text in legend.get_texts()]:
        text.set_parse_math(False)  # these can hold a user's words
    if len(figure.axes) == 1:
        figure.axes[0].set(xlabel=x, ylabel=y)
    else:
        figure.supxlabel(x, fontsize="medium")
        figure.supylabel(y, fontsize="medium")
    return figure


def _panels(table: pd.DataFrame, panel: str | None) -> dict[str, pd.DataFrame]:
    return {str(k): part for k, part in table.groupby(panel, sort=False)} if panel else {"": table}


def curves(
    table: pd.DataFrame,
    x: str,
    y: str,
    hue: str,
    panel: str | None = None,
    *,
    upright: Mapping[str, Mapping[str, float]] | None = None,
    level: Mapping[str, Mapping[str, float]] | None = None,
    log_x: bool = False,
    **layout: Any,
) -> Figure:
    """Draw a line of ``y`` against ``x`` for each ``hue``.

    Several rows at one x give their mean, in a band of one standard deviation that ends at the
    lowest and highest value. Rows whose column "chosen" is true are ringed. ``upright`` and
    ``level`` add reference lines: for each name in the legend, the position in each panel.

    Parameters
    ----------
    table : DataFrame
        The data, with a row for each observation.
    x : str, a column
        What goes along the horizontal axis.
    y : str, a column
        What goes along the vertical axis.
    hue : str, a column
        Each of its values gets a colour.
    panel : str, a column
        Each of its values gets a panel.
    upright : dict of str to dict, optional
        Vertical lines: by their name in the legend, the position in each panel.
    level : dict of str to dict, optional
        Horizontal lines, given in the same way.
    log_x : bool
        Whether the horizontal axis is logarithmic.
    **layout : parameters of canvas
        Such as ``height`` or ``sharey``.
    """
    parts, hues = _panels(table, panel), list(table[hue].unique())
    alt = f"Lines of {y} against {x} for {', '.join(map(str, hues))}"
    figure, axes = canvas(list(parts), alt, **layout)
    for ax, (title, part) in zip(axes, parts.items(), strict=True):
        for name, rows in part.groupby(hue, sort=False):
            colour, marker = COLOURS[hues.index(name) % 12], MARKERS[hues.index(name) % 12]
            mean, spread = rows.groupby(x)[y].mean(), rows.groupby(x)[y].std()
            ax.plot(mean, color=colour, marker=marker, ms=3, lw=1.3, label=name)
            seen = rows.groupby(x)[y].min(), rows.groupby(x)[y].max()
            low, high = (mean - spread).clip(*seen), (mean + spread).clip(*seen)
            ax.fill_between(mean.index, low, high, color=colour, alpha=0.15, lw=0)
            if "chosen" in rows:
                chosen = rows[rows["chosen"]]
                ax.scatter(chosen[x], chosen[y], s=90, fc="none", ec=colour, lw=1.5, zorder=3)
        references: list[tuple[Any, Any]] = [(ax.axvline, item) for item in (upright or {}).items()]
        references += [(ax.axhline, item) for item in (level or {}).items()]
        for i, (draw, (name, positions)) in enumerate(references):
            if positions.get(title):
                draw(positions[title], color="0.25", lw=1, ls=["--", ":", "-."][i % 3], label=name)
        if log_x:
            ax.set_xscale("log")
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            ax.xaxis.set_major_formatter("{x:g}")
            ax.xaxis.set_minor_formatter("")
        else:
            ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    return finish(figure, x, y)


def line(values: pd.Series, x: str, y: str) -> Figure:
    """Draw one series against its index.

    Parameters
    ----------
    values : Series
        The heights of the line, under an index of numbers.
    x : str, any text
        The label of the horizontal axis.
    y : str, any text
        The label of the vertical axis.
    """
    figure, (ax,) = canvas([""], f"A line of {y} against {x}")
    ax.plot(values.sort_index(), marker="o", ms=4)
    is_whole = pd.api.types.is_integer_dtype(values.index)
    ax.xaxis.set_major_locator(MaxNLocator(10, integer=is_whole, steps=[1, 2, 5, 10]))
    return finish(figure, x, y)


def tallies(
    table: pd.DataFrame, x: str, row: str, panel: str, marks: Mapping[str, pd.DataFrame]
) -> Figure:
    """Draw how often each whole ``x`` occurs in each row, as a disc of that area.

    ``marks`` holds, by their name in the legend, tables of one value per row and panel.

    Parameters
    ----------
    table : DataFrame
        The data, with a row for each observation.
    x : str, a column
        What goes along the horizontal axis.
    row : str, a column
        Each of its values gets a row of the figure.
    panel : str, a column
        Each of its values gets a panel.
    marks : dict of str to DataFrame
        Up to two sets of marks, each with the figure's rows as rows and its panels as columns.
    """
    parts, rows = _panels(table, panel), list(table[row].unique())
    alt = f"How often each {x} occurs, by {row} and {panel}"
    height = 0.9 + 0.27 * len(rows)
    figure, axes = canvas(list(parts), alt, height, n_columns=4, sharex=True, sharey=True)
    for ax, (title, part) in zip(axes, parts.items(), strict=True):
        shares = part.groupby(row)[x].value_counts(normalize=True).reset_index()
        areas = 170 * shares["proportion"]
        ax.scatter(shares[x], shares[row].map(rows.index), areas, alpha=0.6, lw=0, label="ours")
        styles = [("|", "black", 220), ("x", COLOURS[3], 28)]
        for (name, values), (marker, colour, size) in zip(marks.items(), styles, strict=False):
            position = values[title].reindex(rows)
            ax.scatter(position, range(len(rows)), size, color=colour, marker=marker, label=name)
        ax.set(yticks=range(len(rows)), yticklabels=rows, ylim=(len(rows) - 0.4, -0.6))
        ax.xaxis.set_major_locator(MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]))
    return finish(figure, x)


def against_truth(table: pd.DataFrame, x: str, y: str, panel: str) -> Figure:
    """Draw how often each whole ``y`` occurs at each ``x``, around the line y = x.

    Parameters
    ----------
    table : DataFrame
        The data, with a row for each observation.
    x : str, a column
        What goes along the horizontal axis.
    y : str, a column
        What goes along the vertical axis.
    panel : str, a column
        Each of its values gets a panel.
    """
    parts = _panels(table, panel)
    alt = f"Chosen {y} against the number of {x}, by {panel}"
    figure, axes = canvas(list(parts), alt, 2.9, sharex=True, sharey=True)
    top = table[[x, y]].max(axis=None) + 1
    for ax, part in zip(axes, parts.values(), strict=True):
        shares = part.groupby(x)[y].value_counts(normalize=True).reset_index()
        ax.plot([1, top], [1, top], color="0.25", lw=1, ls="--")
        ax.scatter(shares[x], shares[y], 200 * shares["proportion"], alpha=0.7, lw=0, zorder=3)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]))
    return finish(figure, f"number of {x}", f"chosen {y}")


def intervals(
    table: pd.DataFrame,
    x: str,
    row: str,
    panel: str | None = None,
    hue: str | None = None,
    *,
    reference: Mapping[str, float] | None = None,
    thin: str = "",
) -> Figure:
    """Draw ``x`` as a dot in each row, with a bar from the column "low" to "high" if they exist.

    ``thin`` is the prefix of two more such columns, for a thinner bar that the axis may cut.

    Parameters
    ----------
    table : DataFrame
        The data, with a row for each observation.
    x : str, a column
        What goes along the horizontal axis.
    row : str, a column
        Each of its values gets a row of the figure.
    panel : str, a column
        Each of its values gets a panel.
    hue : str, a column
        Each of its values gets a colour.
    reference : dict of str to float, optional
        The positions of up to two vertical lines, by their name in the legend.
    thin : str, the start of two columns' names
        With "wide", the columns "wide low" and "wide high" give a thinner bar.
    """
    parts, rows = _panels(table, panel), list(table[row].unique())
    hues = list(table[hue].unique()) if hue else [""]
    height = 0.9 + (0.2 + 0.04 * len(hues)) * len(rows)
    figure, axes = canvas(list(parts), f"{x} for each {row}", height, sharey=True)
    for ax, part in zip(axes, parts.values(), strict=True):
        for i, name in enumerate(hues):
            dots = part[part[hue] == name] if hue else part
            dodge = 0.22 * part[row].duplicated().any()
            y = dots[row].map(rows.index).astype(float) + dodge * (i - (len(hues) - 1) / 2)
            ax.scatter(dots[x], y, 22, color=COLOURS[i], marker=MARKERS[i], label=name, zorder=3)
            if "low" in dots:
                ax.hlines(y, dots["low"], dots["high"], color=COLOURS[i], lw=1.8)
            if thin:
                ax.set_xlim(np.add(ax.get_xlim(), np.diff(ax.get_xlim()) * [-0.3, 0.3]))
                ax.hlines(y, dots[f"{thin} low"], dots[f"{thin} high"], color=COLOURS[i], lw=0.5)
        for (name, position), style in zip((reference or {}).items(), ["--", ":"], strict=False):
            ax.axvline(position, color="0.25", lw=1, ls=style, label=name)
        ax.set(yticks=range(len(rows)), yticklabels=rows, ylim=(len(rows) - 0.4, -0.6))
    return finish(figure, x)


def heatmap(table: pd.DataFrame, quantity: str, *, log: bool = False) -> Figure:
    """Draw a table of whole numbers as coloured cells, each with its number.

    Parameters
    ----------
    table : DataFrame
        The numbers. The names of its index and of its columns label the axes.
    quantity : str, any text
        What the numbers count, as the title.
    log : bool
        Whether the shades follow the logarithm of the numbers.
    """
    x, y = str(table.columns.name), str(table.index.name)
    figure, (ax,) = canvas([quantity], f"{quantity} by {y} and {x}", 1.6 + 0.3 * len(table))
    shades = np.log1p(table) if log else table
    sns.heatmap(shades, annot=table, fmt=".0f", cmap="Blues", cbar=False, linewidths=0.5, ax=ax)
    ax.tick_params(axis="y", rotation=0)
    return finish(figure, x, y)


def bars(table: pd.DataFrame, quantity: str) -> Figure:
    """Draw each row as one bar, stacked from its columns. The first index level is the panel.

    Parameters
    ----------
    table : DataFrame
        The lengths of the bars' parts, under an index of two levels: panel and bar.
    quantity : str, any text
        The label of the horizontal axis.
    """
    parts = _panels(table, table.index.names[0])
    alt = f"Bars of {quantity} for each {table.index.names[1]}"
    figure, axes = canvas(list(parts), alt, 0.8 + 0.22 * len(table) / len(parts), sharey=True)
    for ax, part in zip(axes, parts.values(), strict=True):
        part.droplevel(0).iloc[::-1].plot.barh(
            stacked=True, ax=ax, legend=False, width=0.75, ylabel=""
        )
    return finish(figure, quantity)
