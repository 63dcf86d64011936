"""Tables for reading, as HTML or Markdown, and for spreadsheets, as CSV."""

import itertools
import re
from collections.abc import Iterable
from html import escape, unescape
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from topicbook.paths import writing

#: Text that a spreadsheet would run as a formula. A plain signed number is none.
FORMULA = r"^(?![-+]\d+(?:\.\d+)?\Z)(?=\s*[-=+@]|[\t\r])"
#: The characters that can start Markdown, HTML or maths within a line.
MARKUP = "\\`*_{}[]<>&#$|~^@"
#: About how many characters fit across an article or a sheet of paper, in a table's small type.
WIDTH = 110
#: A cell with more characters than this is prose, which a column is too narrow for.
LONGEST_CELL = 160


def table_html(frame: pd.DataFrame, caption: str, digits: int = 3) -> str:
    """Return the HTML of a table with one or two rows of headings, its numbers rounded.

    A table that is too wide for a page is cut into several, each of which repeats the index.
    """
    n_keys = frame.index.nlevels if any(frame.index.names) else 0
    flat = frame.reset_index(drop=not n_keys, col_level=-1, allow_duplicates=True)
    keys, parts = list(range(n_keys)), [list(range(n_keys))]
    widths = [_width(name, column, digits) for name, column in flat.items()]
    for column in range(n_keys, len(widths)):
        if parts[-1] != keys and sum(widths[c] for c in [*parts[-1], column]) > WIDTH:
            parts.append(keys.copy())
        parts[-1].append(column)
    tables = "".join(_table(flat.iloc[:, part], n_keys, digits) for part in parts)
    return f'<p class="table-caption">{escape(caption)}</p>{without_long_cells(tables)}'


def _width(heading: Any, column: pd.Series, digits: int) -> int:
    """Return the characters that a column needs if it wraps wherever it may, with its padding."""
    cells = [spell(value, digits) for value in column]
    pieces = " ".join(cells).split() if _kind(column) == "words" else cells
    name = spell(heading[-1] if isinstance(heading, tuple) else heading)
    return 2 + min(30, max(map(len, [*pieces, *re.split(r"[\s-]", name)])))


def _table(flat: pd.DataFrame, n_keys: int, digits: int) -> str:
    sides = [_kind(column) for _, column in flat.items()]

    def row(tag: str, values: Iterable[Any]) -> str:
        cells = zip(sides, (escape(spell(value, digits)) for value in values), strict=True)
        return "".join(f'<{tag} class="{side}">{text}</{tag}>' for side, text in cells)

    head = [row("th", flat.columns.get_level_values(-1))]
    if flat.columns.nlevels > 1:
        spans = itertools.groupby(flat.columns.get_level_values(0))
        head.insert(
            0, "".join(f'<th colspan="{len(list(n))}">{escape(str(t))}</th>' for t, n in spans)
        )
    body, above = [], None
    for values in flat.astype(object).itertuples(index=False):
        repeated = n_keys > 1 and values[0] == above
        body.append(row("td", ("" if repeated else values[0], *values[1:])))
        above = values[0]
    top, rest = ("".join(f"<tr>{cells}</tr>" for cells in rows) for rows in (head, body))
    return f'<div class="scroll"><table><thead>{top}</thead><tbody>{rest}</tbody></table></div>'


def without_long_cells(html: str) -> str:
    """Rewrite each of our tables that has prose in a cell as a list, with an entry for each row.

    It works on the HTML, so that the book can apply it to recorded outputs too.
    """

    def rewrite(table: re.Match) -> str:
        head, _, body = table[0].partition("</thead>")
        names = re.findall(r"<th [^>]*>(.*?)</th>", head.rpartition("<tr>")[2], re.S)
        rows = [re.findall(r"<td [^>]*>(.*?)</td>", row, re.S) for row in body.split("<tr>")[1:]]
        if all(len(unescape(cell)) <= LONGEST_CELL for row in rows for cell in row):
            return table[0]
        if len(names) <= 2:  # names and their values, or one column, need no labels
            names = [""] * len(names)
        return f'<dl class="records">{"".join(_record(names, row) for row in rows)}</dl>'

    return re.sub(r'<div class="scroll"><table>.*?</table></div>', rewrite, html, flags=re.S)


def _record(names: list[str], cells: list[str]) -> str:
    first, *rest = (f"<b>{n}:</b> {c}" if n else c for n, c in zip(names, cells, strict=True))
    return f"<div><dt>{first}</dt>{''.join(f'<dd>{cell}</dd>' for cell in rest)}</div>"


def _kind(column: pd.Series) -> str:
    if pd.api.types.is_numeric_dtype(column):
        return "number"
    return "words short" if all(len(spell(value)) <= 22 for value in column) else "words"


def spell(value: Any, digits: int = 3) -> str:
    """Write one value for a reader.

    >>> [spell(value, 1) for value in (12345, -0.01, None, True, ["a", "b"])]
    ['12,345', '0.0', '–', 'yes', 'a, b']
    """
    if isinstance(value, list | tuple):
        return ", ".join(spell(item, digits) for item in value)
    if pd.isna(value):
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_float(value):
        return f"{value:z,.{digits}f}"
    return f"{value:,}" if pd.api.types.is_integer(value) else str(value)


def beside(paper: pd.DataFrame, *extra: str, **ours: pd.DataFrame) -> pd.DataFrame:
    """Set each column of a paper's table next to ours of that name; then ``extra`` of ours."""
    sides = {"paper": paper} | {name.replace("_", " "): table for name, table in ours.items()}
    columns = {
        (column, side): table[column].reindex(paper.index)
        for column in [*paper, *extra]
        for side, table in sides.items()
        if column in table
    }
    return pd.DataFrame(columns)


def plain(text: object) -> str:
    """Escape text so that Markdown shows it as it is, on one line."""
    line = " ".join(str(text).split())
    escaped = "".join(f"&#{ord(c)};" if c in MARKUP else c for c in line)
    return re.sub(r"^[-+:]", lambda start: f"&#{ord(start[0])};", escaped)  # or it opens a list


def markdown_table(header: str, rows: Iterable[Iterable[str]]) -> str:
    """Return a table of Markdown cells, under headings that ``|`` separates."""
    lines = [header, "|".join("---" for _ in header.split("|")), *(" | ".join(r) for r in rows)]
    return "\n".join(f"| {line} |" for line in lines) + "\n"


def write_csv(frame: pd.DataFrame, path: Path | TextIO) -> None:
    """Write a table that a spreadsheet opens as UTF-8, with a ' before any would-be formula.

    A file appears whole or not at all.
    """
    levels = [name for name in frame.index.names if name]
    flat = frame.reset_index(levels or None, drop=not levels, allow_duplicates=True)
    names = flat.columns
    if names.nlevels > 1:
        names = [" ".join(map(str, parts)).strip() for parts in names]
    header = [re.sub(FORMULA, "'", str(name)) for name in names]
    flat.columns = range(len(header))  # two columns may have one name
    for name in flat.select_dtypes(exclude=["number", "bool"]):
        flat[name] = (
            flat[name]
            .astype(object)
            .map(lambda v: spell(v) if isinstance(v, list) else v)
            .replace(FORMULA, "'", regex=True)
        )
    options = {"header": header, "index": False, "float_format": "%.6g", "encoding": "utf-8-sig"}
    if isinstance(path, Path):
        with writing(path) as partial:
            flat.to_csv(partial, **options)
    else:
        flat.to_csv(path, **options)
