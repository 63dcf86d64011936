"""Which row of a file is the header, and the table under it."""

import itertools
import re
import statistics
from collections.abc import Iterable, Iterator

import pandas as pd

from topicbook import limits
from topicbook.corpus.columns import fold, listing
from topicbook.corpus.storage import frame_of
from topicbook.errors import InputError

BATCH = 1_000  # rows that are held as lists at a time
LONGEST_NAME = 100_000  # characters in a cell that may still be the name of a column
SAMPLE = 200  # rows that decide the delimiter and the header
#: Words that mark a header, although they do not make their column the text.
HEADINGS = {"answer", "answers", "comments", "description", "feedback", "question", "response"}
HEADINGS |= {"responses", "reviews", "sentence", "summary", "texts", "tweet", "tweets"}

Rows = list[list[str]]


def header_number(header: int | str | None) -> int | None:
    """Return the option ``header`` as a row number, 0 for no header, or None for "choose"."""
    written = "" if header is None else fold(header)
    if not re.fullmatch(r"\d{0,9}|none", written):
        raise InputError(f"Set header (--header) to a row number from 1 or none, not {header!r}.")
    return int(written.replace("none", "0")) if written else None


def under_header(
    every_row: Iterable[list[str]], most: int, header: int | None, names: set[str], notes: list[str]
) -> pd.DataFrame:
    """Return the table under row ``header``, counted from 1, or under the row that is found.

    There are at ``most`` so many rows, and they can be iterated over more than once.
    """
    rows: Rows = []
    top: list[int] = []  # the places of the first rows that are not blank
    for row in every_row:
        if len(top) < SAMPLE and _count(row):
            top.append(len(rows))
        rows.append(row)
        if len(top) == SAMPLE and len(rows) >= (header or 0):
            break
    if not top:
        return pd.DataFrame()
    if header and (header > len(rows) or not _count(rows[header - 1])):
        raise InputError(f"Row {header:,} is empty or past the end. Set another header (--header).")
    usual = max(statistics.multimode(_count(rows[n]) for n in top))
    full = next(n for n in top if _count(rows[n]) > usual / 2)  # the first row that is no title
    advice = ""
    if header is None:
        header = _named_row(rows, top, names | HEADINGS)
        if not header or (header > 1 and usual == 1):
            advice = " If that is wrong, set header (--header) to a row number, or to none."
        if not header and _is_unlike(rows[full], [rows[n] for n in top if n > full]):
            header = full + 1
    if header:
        n_titles = header - 1
        shown = f": {listing(rows[header - 1], 3)}" if advice else ""
        taken = f"Header from row {header:,}{shown}."
    else:  # the data start after the last blank or short row above the first full one
        breaks = [n + 1 for n in range(full) if not _count(rows[n]) or len(rows[n]) < usual]
        n_titles = max(breaks, default=0)
        taken = "No row was taken as the header, so columns are numbered from 1."
    if titles := [" ".join(row).strip() for row in rows[:n_titles] if _count(row)]:
        notes.append(f"Left out above the table: {listing(titles)}.")
    notes.append(taken + advice)
    start, model = header or n_titles, header - 1 if header else full
    if most - start > limits.MAX_DOCUMENTS:  # to count rows is far quicker than to keep them
        below = itertools.islice(every_row, start, None)
        n_rows = sum(map(rows[model].__ne__, below)) if header else sum(1 for _ in below)
        limits.check_limit(n_rows, limits.MAX_DOCUMENTS, "rows")
    batches = _batches(every_row, start, rows[model], model + 1, bool(header), notes)
    return frame_of(batches, rows[model] if header else [""] * len(rows[model]))


def _count(row: list[str]) -> int:
    """Count the cells that are not empty."""
    return sum(bool(cell.strip()) for cell in row)


def _named_row(rows: Rows, top: list[int], names: set[str]) -> int:
    """Return the number, from 1, of the first row that holds known column names, or else 0."""
    for rank, n in enumerate(top[:20]):
        known = {cell for cell in rows[n] if len(cell) < LONGEST_NAME and fold(cell) in names}
        # One name may be a class or a text. It must not recur, and only titles may be above it.
        recurs = any(known.intersection(rows[m]) for m in top if rows[m] != rows[n])
        under_titles = all(_count(rows[m]) < max(_count(rows[n]), 2) for m in top[:rank])
        # In a single column, a title cannot be told from a text, so few are left out.
        near_top = _count(rows[n]) > 1 or rank < 3 or not _count(rows[n - 1])
        if len(known) > 1 or (known and not recurs and under_titles and near_top):
            return n + 1
    return 0


def _is_unlike(first: list[str], below: Rows) -> bool:
    """Tell whether a row with no known name is unlike the data below it, and so is a header."""
    cells = [cell.strip() for cell in first if cell.strip()]
    if cells == [str(n) for n in range(len(cells))]:
        return True  # how pandas writes columns that have no names
    above_codes = False
    for n, cell in enumerate(first):
        shapes = {_shape(row[n]) for row in below if n < len(row) and row != first} - {""}
        if _shape(cell) in shapes or re.fullmatch(r"-?[\d.,]+", cell):
            return False  # a class, number, date or code, like those under it
        above_codes |= len(shapes) == 1 and "9" in shapes.pop() and bool(cell.strip())
    return len(cells) > 1 and (above_codes or not any(map(_is_sentence, cells)))


def _shape(cell: str) -> str:
    """Return a cell with 9 in place of each number, so that "a1" and "a27" are equal."""
    return re.sub(r"\d+", "9", cell.strip())


def _is_sentence(cell: str) -> bool:
    """Tell whether a cell is a sentence. A question is none, because surveys use it as a name."""
    long = len(cell.encode()) > 30 and (len(cell.split()) > 4 or re.search("[。，]", cell))
    return bool(long) and "?" not in cell


def _batches(
    rows: Iterable[list[str]],
    start: int,
    model: list[str],
    model_number: int,
    is_header: bool,
    notes: list[str],
) -> Iterator[Rows]:
    """Iterate over batches of the rows from ``start`` on, each as wide as the row ``model``."""
    width, short, repeats = len(model), [], 0
    numbered = enumerate(itertools.islice(rows, start, None), start + 1)
    batch: Rows = []
    for number, row in numbered:
        if len(row) != width:
            if _count(row[width:]):
                raise InputError(
                    f"Row {number:,} has {len(row)} cells, but row {model_number} has {width}: "
                    f"{listing(model)}. Put quotes around cells that hold the separator, or "
                    "set header (--header) to the row of the column names."
                )
            if len(row) < width and _count(row):
                short.append(number)
            batch.append((row + [""] * width)[:width])
        elif is_header and row == model:
            repeats += 1
        else:
            batch.append(row)
        if len(batch) == BATCH:
            yield batch
            batch = []
    if batch:
        yield batch
    if short:
        notes.append(f"Rows with too few cells, taken as empty at the end: {listing(short)}.")
    if repeats:
        notes.append(f"Repeats of the header left out: {repeats:,}.")
