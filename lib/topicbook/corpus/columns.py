"""Which column of a table is the text, the label, the id, the group and the split."""

import datetime
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from topicbook.corpus.labels import check_labels
from topicbook.corpus.storage import (
    SHARED,
    column_of,
    has_repeats,
    release_unused,
    strings,
    stripped,
)
from topicbook.errors import InputError

Column = str | int
TITLES = {"title", "headline", "article title", "document title"}
BODIES = {"text", "abstract", "content", "body", "document", "review", "comment", "message"}
#: The first columns of a table that is made from RIS, BibTeX and the like.
EXPORT_COLUMNS = ("title", "abstract", "year", "authors", "journal", "doi")
#: The title, the abstract, and other columns by which each database's table is recognised.
EXPORTS = [
    EXPORT_COLUMNS,
    ("ti", "ab", "pt"),  # Web of Science, tab-delimited
    ("article title", "abstract", "source title"),  # Web of Science, Excel
    ("title", "abstract", "source title"),  # Scopus
    ("title", "abstract note", "publication title"),  # Zotero
    ("title", "abstract", "pmid", "citation"),  # PubMed
]
NO_ABSTRACT = ["[No abstract available]", "[No Abstract Available]", "No abstract available."]
#: The columns that take each role unasked, in order of preference.
ROLES = {
    "label": ["label", "labels", "class", "category"],
    "id": ["id"],
    "group": ["group"],
    "split": ["split"],
}
KNOWN_NAMES = TITLES.union(BODIES, *ROLES.values(), {"abstract note", "ti", "ab"})
SPLITS = {"train": "train", "training": "train", "trn": "train"}
SPLITS |= {"test": "test", "testing": "test", "tst": "test", "holdout": "test"}
#: One Chinese or Japanese character, or else a run with a letter in it between spaces.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_][^\s\u3040-\u9fff]*")


def fold(name: object) -> str:
    """Return the form under which names that differ only in case or spaces are equal."""
    return " ".join(unicodedata.normalize("NFC", str(name)).casefold().split())


def listing(items: Iterable[object], most: int = 12) -> str:
    """Return the first items, on one line, for a message."""
    shown = [repr(item[:60] if isinstance(item, str) else item) for item in items]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if shown[most:] else "")


def as_string(value: Any) -> str:
    """Return a cell as a CSV file would hold it: "" if missing, and 1.0 as "1"."""
    if isinstance(value, str | bytes):  # half an emoji, as JSON can hold, is not valid UTF-8
        if type(value) is str and value.isascii():
            return value
        data = value.encode(errors="replace") if isinstance(value, str) else value
        return data.decode(errors="replace")
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).removesuffix(" 00:00:00" if isinstance(value, datetime.datetime) else "")


class Table:
    """A table of stripped strings, whose columns go by name or by number from 1."""

    def __init__(self, frame: pd.DataFrame, notes: list[str]) -> None:
        self.notes = notes
        self.names = [as_string(name).strip() or str(n) for n, name in enumerate(frame, 1)]
        self.nested: set[int] = set()
        self.text_columns: tuple[str, ...] = ()
        written = {}
        for n, (_, cells) in enumerate(frame.reset_index(drop=True).items()):
            if not isinstance(cells.dtype, pd.StringDtype):
                values = cells.tolist()
                if any(map(pd.api.types.is_list_like, values)):
                    self.nested.add(n)
                cells = column_of(list(map(as_string, values)))
            cells = cells if cells.dtype == SHARED else cells.astype("str")
            written[n] = cells.fillna("") if cells.hasnans else cells
        self.written = pd.DataFrame(written, copy=False)
        self.cells = pd.DataFrame({n: stripped(cells) for n, cells in written.items()}, copy=False)

    def drop_blank_rows(self) -> None:
        """Leave out the rows in which every cell is empty."""
        filled = self.cells.ne("").any(axis=1)
        if not filled.all():
            self.notes.append(f"Blank rows left out: {(~filled).sum():,}.")
            self.cells = self.cells[filled].reset_index(drop=True)
            self.written = self.written[filled].reset_index(drop=True)

    def as_written(self) -> pd.DataFrame:
        """Return every column with its cells unstripped, under names that do not repeat."""
        return self.written.set_axis(_distinct(self.names), axis=1)

    def choose(
        self, text: Sequence[Column], roles: dict[str, Column | None], expected: Sequence[str]
    ) -> pd.DataFrame:
        """Return the column ``text`` and one for each role that is named or obvious."""
        named = {role: self._find(name, role) for role, name in roles.items() if name or name == 0}
        if text:
            parts = [self._find(name, "text") for name in text]
        elif expected:
            parts = self._expected_text(expected, {*named.values()})
        else:
            parts = self._guess_text({*named.values()})
        self.text_columns = tuple(_distinct(self.names)[n] for n in parts)
        self.notes.append(f"Text from column{'s' * (len(parts) > 1)} {self._list(parts)}.")
        chosen, used = {}, {*parts, *named.values()}
        for role in ROLES:
            column = self._guess(role, used) if roles[role] is None else named.get(role)
            if column is None:
                continue
            used.add(column)
            try:
                if column in self.nested:
                    raise InputError("it holds lists or records")
                cells = self.cells[column].astype("str")
                if role == "label":
                    check_labels(cells)
                chosen[role] = clean(role, cells, self.notes)
                self.notes.append(f"{role.capitalize()} from column {self._list([column])}.")
            except InputError as error:
                cause = f"Column {self._list([column])} cannot be the {role}: {error}."
                if role in named:
                    raise self._error(cause, role) from None
                self.notes.append(f"{cause} It is not used.")
        if unused := [n for n in self.cells if n not in used and self.cells[n].ne("").any()]:
            self.notes.append(f"Columns not used: {self._list(unused)}.")
        release_unused()
        return pd.DataFrame({"text": _joined([self.cells[n] for n in parts])} | chosen, copy=False)

    def _find(self, name: Column, role: str) -> int:
        found = [n for n, own in enumerate(self.names) if own == str(name)] or self._called(name)
        found = found or [n for n in range(len(self.names)) if str(n + 1) == str(name)]
        if not found:
            raise self._error(f"There is no column {name!r}.", role)
        if len(found) > 1:
            raise self._error(f"Columns {listing(n + 1 for n in found)} are called {name!r}.", role)
        if role == "text" and found[0] in self.nested:
            raise self._error(f"Column {name!r} holds lists or records, not texts.", role)
        return found[0]

    def _called(self, *names: Column) -> list[int]:
        return [n for name in names for n, own in enumerate(self.names) if fold(own) == fold(name)]

    def _sample(self) -> pd.DataFrame:
        return self.cells.iloc[:: max(1, len(self.cells) // 500)]

    def _count_words(self, taken: set[int]) -> dict[int, int]:
        """Count the words in a sample of each column that is still free to be the text."""
        return {
            n: sum(len(WORD.findall(cell[:2000])) for cell in cells)
            for n, cells in self._sample().items()
            if n not in taken | self.nested
        }

    def _export_text(self, taken: set[int]) -> list[int]:
        """Return the title and any abstract if this is a database's export, or else nothing."""
        for title, abstract, *marks in EXPORTS:
            if all(self._called(name) for name in (title, *marks)):
                return [n for n in self._called(title, abstract) if n not in taken | self.nested]
        return []

    def _expected_text(self, expected: Sequence[str], taken: set[int]) -> list[int]:
        """Take the columns that a classifier was trained on, or else the only possible text."""
        names, words = _distinct(self.names), self._count_words(taken)
        # A number stands for a column with no name, which in another file may be a row number.
        usable = {fold(names[n]): n for n in words if words[n] or not names[n].isdigit()}
        if not (missing := listing(name for name in expected if fold(name) not in usable)):
            return [names.index(name) if name in names else usable[fold(name)] for name in expected]
        cause = f"The classifier was trained on {listing(expected)}, and there is no {missing}."
        if not (parts := self._export_text(taken)):
            sample, roles = self._sample(), self._called(*ROLES["label"], *ROLES)
            parts = [n for n in words if words[n] and n not in roles]
            # Beside a column of phrases, one of codes or single words is not a text.
            parts = [n for n in parts if words[n] > 1.5 * sample[n].ne("").sum()] or parts
            if len(parts) != 1:
                raise self._error(cause, "text")
        self.notes.append(f"{cause} The only possible text was taken.")
        return parts

    def _guess_text(self, taken: set[int]) -> list[int]:
        """Take "text"; or a title with an abstract or the like; or by far the wordiest column."""
        sample, words = self._sample(), self._count_words(taken)
        most = max(words.values(), default=0)
        long = [n for n in words if words[n] > most / 3]
        if len(found := [n for n in self._called("text") if words.get(n)]) == 1:
            return found
        if found := self._export_text(taken):
            return found
        found = [n for n in self._called(*sorted(BODIES)) if n in long]
        found = found or [n for n in self._called("abstract", "abstract note") if words.get(n)]
        if len(found) == 1:
            return [n for n in self._called(*sorted(TITLES)) if words.get(n)][:1] + found
        found = found or [n for n in long if n not in self._called(*ROLES["label"], *ROLES)]
        found = [n for n in found if not _repeats(sample[n])] or found
        if len(found) > 1:
            raise self._error(f"The text could be in any of {self._list(sorted(found))}.", "text")
        if not found or self.nested.intersection(self._called(*BODIES)):
            cause = "No column is plainly the text."
            if empty := [n for n in self._called(*sorted(BODIES)) if not words.get(n)]:
                cause = f"Column {self._list(empty)} has no words, or holds lists or records."
            raise self._error(cause, "text")
        return found

    def _guess(self, role: str, used: set[int]) -> int | None:
        found = self._called(*ROLES[role])
        if role == "id" and self._called("ti") and self._called("pt"):
            return None  # in Web of Science, ID holds keywords
        if role == "label" and self.names == ["1", "2"]:  # no header: a text beside its class
            found = [n for n in (0, 1) if _repeats(self.cells[n])]
        return next((n for n in found if n not in used), None)

    def _list(self, columns: Iterable[int]) -> str:
        return listing(self.names[n] for n in columns)

    def _error(self, cause: str, role: str) -> InputError:
        columns = listing(self.names, 30)
        return InputError(f"{cause}\nSet {role} (--{role}) to a name or number from: {columns}.")


def _joined(parts: list[pd.Series]) -> pd.Series:
    """Return the filled cells of each row as one text, with each cell on a new line."""
    parts = [
        cells.mask(found, "") if (found := cells.isin(NO_ABSTRACT)).any() else cells
        for cells in parts
    ]
    if len(parts) == 1:
        return parts[0]
    rows = zip(*map(strings, parts), strict=True)
    return pd.Series(["\n".join(filter(None, row)) for row in rows], dtype=SHARED)


def _distinct(names: list[str]) -> list[str]:
    """Return the names with a number after each that has occurred before.

    >>> _distinct(["note", "text", "note"])
    ['note', 'text', 'note (2)']
    """
    given, distinct = set(names), dict[str, None]()
    for name in names:
        new, copy = name, 1
        while new in distinct or (copy > 1 and new in given):
            copy += 1
            new = f"{name} ({copy})"
        distinct[new] = None
    return list(distinct)


def _repeats(cells: pd.Series) -> bool:
    """Tell whether a column has few distinct values, as classes do and texts do not."""
    filled = cells[cells != ""]
    return filled.nunique() <= len(filled) / 2


def clean(role: str, cells: pd.Series, notes: list[str]) -> pd.Series:
    """Return a column fit for its role, or raise an error that says why it is not."""
    empty = cells == ""
    if empty.all():
        raise InputError("it is empty")
    if role in ("id", "split") and empty.any():
        raise InputError(f"it is empty for document {empty.argmax() + 1:,}")
    if role == "split":
        split = cells.map({cell: SPLITS.get(fold(cell)) for cell in cells.unique()})
        if split.isna().any():
            raise InputError(f"it holds {listing(cells[split.isna()].unique(), 3)}, not train/test")
        return split
    if role == "id":
        if has_repeats(cells):
            raise InputError(f"it repeats {listing(cells[cells.duplicated()].unique(), 3)}")
        return cells
    if cells[~empty].str.fullmatch(r"-?\d+\.0").all():  # pandas writes integers with gaps so
        cells = cells.str.removesuffix(".0")
    commonest: dict[str, str] = {}
    spellings = cells[~empty].value_counts(sort=False).sort_values(ascending=False, kind="stable")
    usual = {cell: commonest.setdefault(fold(cell), cell) for cell in spellings.index}
    if merged := [cell for cell in usual if usual[cell] != cell]:
        notes.append(f"Merged with a {role} that differs in case or spaces: {listing(merged)}.")
    if role == "group" and empty.any():
        notes.append(f"Documents with no group, each given its own: {empty.sum():,}.")
        return cells.map(usual).fillna("document " + (cells.index.to_series() + 1).astype("str"))
    return cells.map(usual) if merged or empty.any() else cells
