"""Your own corpus, from a file, a folder of texts or a pandas frame."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from topicbook import limits
from topicbook.corpus.base import Corpus
from topicbook.corpus.columns import Column, Table, fold, listing
from topicbook.corpus.decoding import Content, file_size, open_bytes
from topicbook.corpus.folders import read_folder
from topicbook.corpus.headers import header_number
from topicbook.corpus.storage import strings
from topicbook.corpus.tables import read_table
from topicbook.errors import InputError
from topicbook.waits import waiting


@waiting("Reading the corpus")
def read_corpus(
    source: str | os.PathLike[str] | pd.DataFrame,
    *,
    text: Column | Sequence[Column] | None = None,
    label: Column | None = None,
    id: Column | None = None,
    group: Column | None = None,
    split: Column | None = None,
    language: str = "en",
    encoding: str | None = None,
    sheet: str | int | None = None,
    header: int | str | None = None,
    expected_text: str | Sequence[str] | None = None,
) -> Corpus:
    """Read a corpus. Whatever is chosen or left out on the way is told in its ``notes``.

    Parameters
    ----------
    source : path or DataFrame
        A CSV, TSV, Excel, JSON, JSON Lines or Parquet file; an export from a reference
        manager or database, such as RIS, MEDLINE or BibTeX; a file with one text per line; or a
        folder of text files, whose subfolders are the classes.
    text : column or list of columns, optional
        A column is a name, in any case, or a number from 1. Several are joined. By default the
        column "text", or a title with its abstract, or the column with by far the most words.
    label : column, optional
        The column of the classes. By default one called "label", "labels", "class" or "category",
        if it is fit for it. "none" takes none.
    id : column, optional
        The column that names the documents. By default one called "id", if it is fit for it. "none"
        takes none.
    group : column or regular expression, optional
        The column whose values stay on one side of a split. By default one called "group", and
        "none" takes none. For a folder it is a regular expression that is searched in each file's
        name, and by default the versions of a text are grouped.
    split : column, optional
        The column that says train or test. By default one called "split", if it is fit for it.
        "none" takes none.
    language : str, a two-letter code
        The language of the texts.
    encoding : str, an encoding that Python knows, optional
        The encoding of the file, such as "cp1250". By default it is detected.
    sheet : str, or int from 1, optional
        The name, or number from 1, of a sheet in a workbook where several hold data.
    header : int from 0, or "none", optional
        The number, from 1, of the row that names the columns. 0 or "none" says that no row does.
    expected_text : list of str, optional
        The text columns that a classifier was trained on. They are used if ``text`` is not given.
        A table that lacks any of them is refused, unless only one column could be the text.

    Examples
    --------
    >>> corpus = read_corpus(pd.DataFrame({"Abstract": ["On cats", "On dogs"], "Class": [1, None]}))
    >>> corpus.labels.tolist(), corpus.notes
    (['1', None], ("Text from column 'Abstract'.", "Label from column 'Class'."))
    """
    if not isinstance(source, str | os.PathLike | pd.DataFrame) or (
        isinstance(source, str) and not source
    ):
        raise InputError("The corpus must be the path of a file or folder, or a pandas frame.")
    texts = [text] if isinstance(text, str | int) else [] if text is None else list(text)
    label, id, group, split = ("" if name == "none" else name for name in (label, id, group, split))
    roles = {"label": label, "id": id, "group": group, "split": split}
    expected = [expected_text] if isinstance(expected_text, str) else list(expected_text or [])
    row = header_number(header)
    name, checksums, table = "frame", {}, None
    notes: list[str] = []
    try:
        if isinstance(source, pd.DataFrame):
            if row is not None:
                raise InputError("A frame names its columns already. Leave out header.")
            table = _table(source, notes)
            frame = table.choose(texts, roles, expected)
        else:
            path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's fails on "~$book.xlsx")
            name = Path(os.path.normpath(path.absolute())).name
            if path.is_dir():
                if texts or label or id or split or sheet is not None or row is not None:
                    raise InputError("A folder has no columns or sheets. Leave out those options.")
                pattern = None if group is None else str(group)
                frame, digest = read_folder(path, encoding, label != "", pattern, notes)
            else:
                content = _content(path)
                names = {fold(c) for c in (*(texts or expected), *roles.values()) if c}
                raw = read_table(content, path.suffix.lower(), names, encoding, sheet, row, notes)
                if isinstance(raw, pd.Series):  # lines, which have no columns to expect
                    raw, expected = raw.to_frame("text"), []
                table = _table(raw, notes, keep_blank=False)
                frame = table.choose(texts, roles, expected)
                digest = _checksum(content)
            checksums = {name: f"sha256:{digest}"}
        _check_lengths(frame["text"])
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or name}: {error.strerror}.") from None
    return Corpus.from_frame(
        name,
        frame,
        language=language,
        notes=tuple(notes),
        checksums=checksums,
        columns=table.as_written() if table else None,
        text_columns=table.text_columns if table else (),
    )


def _content(path: Path) -> Content:
    """Return the path of a file that can be read again and again, or the bytes of a pipe."""
    content = path if path.is_file() else path.read_bytes()
    limits.check_limit(file_size(content), limits.MAX_BYTES, "bytes")
    if not file_size(content):
        raise InputError("The file is empty.")
    return content


def _check_lengths(texts: pd.Series) -> None:
    lengths = np.fromiter(map(len, strings(texts)), dtype=int, count=len(texts))
    if not lengths.any():
        raise InputError("Every text is empty.")
    longest = f"characters in document {lengths.argmax() + 1:,}"
    limits.check_limit(lengths.max(), limits.MAX_CHARACTERS, longest, "Cut it into parts.")


def _checksum(content: Content) -> str:
    with open_bytes(content) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _table(frame: pd.DataFrame, notes: list[str], keep_blank: bool = True) -> Table:
    """A caller's own frame keeps its blank rows, so that results line up with it."""
    limits.check_limit(len(frame), limits.MAX_DOCUMENTS, "rows")
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    table = Table(frame, notes)
    if not keep_blank:
        table.drop_blank_rows()
    if table.cells.empty:
        under = f" under the header {listing(table.names)}" if table.names else ""
        raise InputError(f"There are no rows{under}.")
    return table
