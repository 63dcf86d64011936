"""The rows of a CSV or TSV file, whatever separates and quotes its cells."""

import contextlib
import csv
import itertools
import re
import statistics
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from topicbook.corpus.columns import fold
from topicbook.corpus.decoding import START, Text
from topicbook.corpus.headers import SAMPLE, under_header
from topicbook.errors import InputError

#: A first line that tells Excel the delimiter, and that Excel does not show as a row.
HINT = re.compile(r"\Asep=.\n")


def read_delimited(
    text: Text, header: int | None, names: set[str], notes: list[str]
) -> pd.DataFrame:
    """Return the table in a text. The column ``names`` help to find its delimiter and header."""
    former_limit = csv.field_size_limit(2**31 - 1)
    try:
        rows = DelimitedRows(text, names)
        try:
            return under_header(rows, text.n_lines, header, names, notes)
        except (InputError, csv.Error):
            rows.check_quotes()  # a quote that is left open is the cause of whatever else is wrong
            raise
    finally:
        csv.field_size_limit(former_limit)


class DelimitedRows:
    """Rows that are read from the file each time that they are iterated over."""

    def __init__(self, text: Text, names: set[str]) -> None:
        self.text = text
        forms = [(mark, '"') for mark in "\0\t;,|"]  # NUL, which no text holds, is for one column
        top = HINT.sub("", text.start)[:START]
        for mark in ";,":  # single quotes count only around a cell that holds the delimiter
            cell = f"'[^'\n{mark}]*{mark}[^'\n]*'({mark}|$)"
            if re.search(f"(?m){cell}", top) and re.search(f"(?m)(^|{mark}){cell}", top):
                forms.append((mark, "'"))
        trials = dict(zip(forms, itertools.tee(self._lines(), len(forms)), strict=True))
        self.form = max(forms, key=lambda form: _fit(trials[form], form, names))
        # Tab-separated files are often written without quoting; then every line is a whole row.
        self.is_unquoted = (
            self.form[0] == "\t" and self._has_open_quotes() and self._lines_are_rows()
        )

    def __iter__(self) -> Iterator[list[str]]:
        if self.is_unquoted:
            return self._split_at_tabs()
        return _reader(self._lines(), self.form, strict=True)

    def check_quotes(self) -> None:
        """Raise an error that names the first row with a quote that is not closed, if any."""
        if not any(self.form[1] in piece for piece in self.text.pieces()):
            return
        n_rows = 0
        try:
            for _ in self:
                n_rows += 1
        except csv.Error:
            raise InputError(
                f"A quote in row {n_rows + 1:,} is not closed at the end of its cell, or the file "
                'is cut short. Close it, and write a quote inside a cell twice ("").'
            ) from None

    def _lines(self) -> Iterator[str]:
        return itertools.islice(self.text.lines(), 1 if HINT.match(self.text.start) else 0, None)

    def _has_open_quotes(self) -> bool:
        """Tell whether any line has a quote that is not closed at the end of a cell in it."""
        reader = _reader((line for line in self._lines() if '"' in line), self.form, strict=True)
        with contextlib.suppress(csv.Error):
            return any(n_rows < reader.line_num for n_rows, _ in enumerate(reader, 1))
        return True

    def _lines_are_rows(self) -> bool:
        filled = filter(any, self._split_at_tabs())
        width = len(next(filled))  # Web of Science ends each row but the header with one more tab
        return all(len(row) >= width and not any(row[width:]) for row in filled)

    def _split_at_tabs(self) -> Iterator[list[str]]:
        return (line.removesuffix("\n").split("\t") for line in self._lines())


def _fit(lines: Iterable[str], form: tuple[str, str], names: set[str]) -> tuple[int, int]:
    """Count the column names that a delimiter lays bare, then the rows of the usual width."""
    rows = [row for row in itertools.islice(_reader(lines, form), SAMPLE) if row] or [[]]
    widths = [len(row) for row in rows]
    usual = statistics.mode(widths)
    named = len(names.intersection(map(fold, rows[0]))) if widths[0] > 1 else 0
    alone = form[0] == "\0" and fold("".join(rows[0])) in names
    return named or alone, widths.count(usual) if usual > 1 else 0


def _reader(lines: Iterable[str], form: tuple[str, str], strict: bool = False) -> Any:
    delimiter, quote = form
    return csv.reader(
        lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=strict
    )
