"""A column of dates as people type them, as years, months, weeks or days."""

import functools
import re
from typing import Any

import numpy as np
import pandas as pd

from topicbook.errors import InputError, unknown

#: What says nothing of the date: a time with its zone, a weekday before numbers, a final dot.
UNNEEDED = (
    r"(?i:(?:T|,? +(?:at )?)\d\d?(?::\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?| ?[ap]m))"
    r"(?: ?Z| [A-Z]{3,4}\b)?(?: ?[-+]\d\d:?\d\d)?"
    r"|(?<=\d{4}) \d\d?\.\d\d$|^[^\W\d]+\.?,? (?=\d\d?[-/.]\d\d?[-/.]\d)|\.$"
)
YEAR = r"^(1[0-9]{3}|20[0-9]{2})(?:\.0)?$"
YEAR_FIRST = r"^(1[0-9]{3}|20[0-9]{2})[-/.年] ?(1[0-2]|0?[1-9])(?:[-/.月] ?(\d\d?))?[/月日]*$"
COMPACT = r"^((?:19|20)\d\d)(1[0-2]|0[1-9])(\d\d)?$"
MONTH_AND_YEAR = r"^(\d\d?)[-/.](\d{4})$"
THREE_NUMBERS = r"^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)$"
ORDERS = {"dmy": (3, 2, 0), "mdy": (3, 0, 2), "ymd": (0, 2, 3)}  # the places of year, month, day
#: The periods that dates are gathered into, finest first, and the most of them in a figure.
PERIODS, MOST_PERIODS = ["D", "W", "M", "Q", "Y"], 30


def read_periods(cells: pd.Series, order: str = "") -> pd.Series | None:
    """Return the period of each date, or ``None`` if most of these cells are not dates.

    The periods are the finest that all dates specify, and of which there are at most 30; or else
    years. ``order`` is "dmy", "mdy" or "ymd", for dates such as 03/04/20 if the column does not
    show which is meant.

    >>> read_periods(pd.Series(["2020-03-04", "13/05/2020", "June 2020", ""])).tolist()
    [Period('2020-03', 'M'), Period('2020-05', 'M'), Period('2020-06', 'M'), NaT]
    """
    if order and order not in ORDERS:
        raise unknown("date_order", order, ORDERS)
    cells = cells.fillna("").astype(str).str.strip().map(lambda cell: re.sub(UNNEEDED, "", cell))
    distinct = pd.Series(cells[cells != ""].unique(), dtype=str)
    probe = cells[cells != ""].sample(frac=1, random_state=0).head(40).reset_index(drop=True)
    if probe.empty or _parts(probe, "dmy")["year"].notna().mean() < 0.6:
        return None
    parts = _parts(distinct, order)
    if (parts["day"].isna() & (parts["month"] == (parts["year"] + 1) % 100)).sum() > len(parts) / 2:
        return None  # school years, such as 2008/09
    dates = pd.to_datetime(parts.fillna({"month": 1, "day": 1}), errors="coerce")
    if order and len(wrong := distinct[dates.isna() & distinct.str.match(THREE_NUMBERS)]):
        raise InputError(f"{wrong.iloc[0]!r} is no date in the order {order}. Check date_order.")
    if (known := parts[dates.notna()]).empty:
        return None
    coarsest = "Y" if known["month"].isna().any() else "M" if known["day"].isna().any() else "D"
    for period in PERIODS[PERIODS.index(coarsest) :]:
        periods = dates.dt.to_period(period)
        if (periods.max() - periods.min()).n < MOST_PERIODS:
            break
    return cells.map(periods.set_axis(distinct))


def _parts(cells: pd.Series, order: str) -> pd.DataFrame:
    """Return the year, month and day of each cell, as far as it gives them."""
    numbers = cells.str.extract(THREE_NUMBERS).dropna()
    found = [
        cells.str.extract(YEAR_FIRST),
        cells.str.extract(COMPACT),
        cells.str.extract(YEAR),
        cells.str.extract(MONTH_AND_YEAR)[[1, 0]].set_axis([0, 1], axis=1),
    ]
    if len(numbers):
        in_order = _in_order(numbers, order or _order_shown(numbers, cells))
        found.append(in_order.set_axis(range(3), axis=1))
    parts = pd.concat([table.dropna(subset=0).astype(float) for table in found])
    worded = cells.drop(parts.index).loc[lambda rest: rest.str.contains(r"\d{4}|\d\D+\d\d")]
    spelt = pd.DataFrame([_from_words(cell) for cell in worded], worded.index, dtype=float)
    parts = pd.concat([parts, spelt]).reindex(index=cells.index, columns=range(3))
    return parts.set_axis(["year", "month", "day"], axis=1)


def _in_order(numbers: pd.DataFrame, order: str) -> pd.DataFrame:
    parts = numbers[list(ORDERS[order])].astype(int).set_axis(["year", "month", "day"], axis=1)
    year = parts["year"].mask(parts["year"] < 100, parts["year"] + 2000)
    is_too_late = (parts["year"] < 100) & (year > pd.Timestamp.now().year + 1)
    return parts.assign(year=year.mask(is_too_late, year - 100))


def _order_shown(numbers: pd.DataFrame, cells: pd.Series) -> str:
    """Return the one order in which these dates make sense. With dots, the day comes first."""
    first, last = (np.ptp(numbers[place].astype(int)) for place in (0, 3))
    looks_so = (numbers[1] == "-").all() or first < last  # years lie closer together than days
    may_lead_with_year = bool(looks_so and (numbers[[0, 3]].map(len) == 2).all(axis=None))
    orders = list(ORDERS)[: 2 + may_lead_with_year]
    dates = pd.DataFrame(
        {o: pd.to_datetime(_in_order(numbers, o), errors="coerce") for o in orders}
    )
    dates = dates.dropna(how="all")
    fitting = dates.dropna(axis=1)
    if fitting.columns.empty:
        examples = [cells[dates[order].isna().idxmax()] for order in orders[:2]]
        raise InputError(
            f"The dates mix two orders, as in {examples[0]!r} and {examples[1]!r}. Write them all "
            "in one, such as 2020-12-31."
        )
    differs = fitting.nunique(axis=1) > 1
    if differs.any() and not ((numbers[1] == ".").all() and "dmy" in fitting):
        raise InputError(
            f"The date {cells[differs.idxmax()]!r} can be read in more than one order, and no "
            f"other date shows which is meant. Add -p date_order {' or '.join(fitting.columns)} "
            "(d for the day, m the month, y the year)."
        )
    return fitting.columns[0]


def _from_words(cell: str) -> tuple[int | None, ...]:
    """Read a date that names its month, in any language."""
    has_word = re.search(r"[^\W\d_]{3}", cell) and len(cell) <= 60
    found = _parser().get_date_data(cell) if has_word else None
    if not found or not (date := found.date_obj):
        year = re.match(r"(1[89]|20)\d\d(?= [^\W\d])", cell)  # as in "2019 Jan-Feb"
        return int(year[0]) if year else None, None, None
    return date.year, date.month, date.day if found.period == "day" else None


@functools.cache
def _parser() -> Any:
    from dateparser.date import DateDataParser

    settings: Any = {"PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["year", "month"]}
    return DateDataParser(settings=settings | {"PREFER_DATES_FROM": "past"})
