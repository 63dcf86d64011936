"""The corpus: documents, with what is known about each."""

from __future__ import annotations

import dataclasses
import functools
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from topicbook.corpus.storage import release_unused, strings
from topicbook.errors import InputError
from topicbook.waits import waiting

if TYPE_CHECKING:  # scipy is slow to import, and to read a corpus does not need it
    from scipy import sparse


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Corpus:
    """Documents in a fixed order. Every per-document attribute lines up with ``ids``.

    Attributes
    ----------
    name : str, any text
        What messages and reports call the corpus.
    ids : ndarray of str
        The name of each document.
    texts : list of str
        The documents. A missing text is ``""``, as is every text of a corpus of ``counts``.
    labels : ndarray of str, or None
        The class of each document, ``None`` where it has none.
    groups : ndarray of str, or None
        Documents of one group, such as a book or an author, stay on one side of a split.
    split : ndarray of "train" and "test", or None
        A split that comes with the corpus.
    counts : sparse matrix, or None
        For a corpus without raw text, how often each word occurs in each document.
    vocabulary : ndarray of str, or None
        The word of each column of ``counts``.
    columns : DataFrame, or None
        Every column of the table that the corpus was read from, as strings.
    text_columns : tuple of str
        The names of the columns that were joined into ``texts``.
    language : str, a two-letter code
        The language of the texts.
    stop_words : bool, or tuple of str
        The words to leave out, in the form that ``TextVectorizer`` takes.
    notes : tuple of str
        What the reader chose or left out, as sentences.
    checksums : dict
        The SHA-256 of each source file.
    """

    name: str
    ids: np.ndarray
    texts: list[str]
    labels: np.ndarray | None = None
    groups: np.ndarray | None = None
    split: np.ndarray | None = None
    counts: sparse.csr_matrix | None = None
    vocabulary: np.ndarray | None = None
    language: str = "en"
    notes: tuple[str, ...] = ()
    checksums: dict[str, str] = dataclasses.field(default_factory=dict)
    columns: pd.DataFrame | None = None
    text_columns: tuple[str, ...] = ()
    stop_words: bool | tuple[str, ...] = True

    @classmethod
    def from_frame(cls, name: str, frame: pd.DataFrame, **attributes: Any) -> Corpus:
        """Build a corpus from the columns ``text`` and, optionally, id, label, group and split.

        Parameters
        ----------
        name : str, any text
            What messages and reports call the corpus.
        frame : DataFrame
            A row for each document. Without a column ``id``, the rows are numbered from 1.
        **attributes : fields of Corpus
            Further fields, such as ``language``.

        Examples
        --------
        >>> Corpus.from_frame("pets", pd.DataFrame({"text": ["a cat", None], "label": [1, 2]}))
        Corpus('pets', 2 documents, 2 classes)
        """
        if "id" not in frame:
            frame = frame.assign(id=np.arange(1, len(frame) + 1))
        fields = {"label": "labels", "group": "groups", "split": "split"}
        for column, field in fields.items():
            if column in frame:  # the documents of a class share one string
                numbers, names = frame[column].astype("str").factorize()
                attributes[field] = np.array([*names, None], dtype=object)[numbers]
                del numbers
        release_unused()
        ids = np.fromiter(strings(frame["id"].astype("str")), dtype=object, count=len(frame))
        ids[frame["id"].isna()] = None
        texts = frame["text"] if frame["text"].dtype == "string" else frame["text"].astype("str")
        texts = texts.fillna("") if texts.hasnans else texts
        return cls(name, texts=texts.tolist(), **attributes | {"ids": ids})

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"Corpus({self.name!r}, {len(self):,} documents, {len(self.classes)} classes)"

    @property
    def documents(self) -> list[str] | sparse.csr_matrix:
        """What to fit on, together with ``vocabulary``: the texts, or else the counts."""
        return self.texts if self.counts is None else self.counts

    @property
    def classes(self) -> list[str]:
        """The distinct labels, sorted."""
        return [] if self.labels is None else sorted(set(self.labels) - {None})

    def take(self, rows: ArrayLike) -> Corpus:
        """Return the documents at these positions, or under this mask.

        Parameters
        ----------
        rows : array-like of int or of bool
            Positions from 0, or a mask with an entry for each document.
        """
        positions = np.arange(len(self))[np.asarray(rows)]
        parts = {
            name: values[positions]
            for name in ("ids", "labels", "groups", "split", "counts")
            if (values := getattr(self, name)) is not None
        }
        if self.columns is not None:
            parts["columns"] = self.columns.iloc[positions].reset_index(drop=True)
        return dataclasses.replace(self, texts=[self.texts[i] for i in positions], **parts)

    def select(self, classes: list[str]) -> Corpus:
        """Return the documents of these classes.

        Parameters
        ----------
        classes : list of str
            The classes to keep. Each must be one of the corpus's.
        """
        if missing := sorted(set(classes) - set(self.classes)):
            raise InputError(f"{self.name} has no class {missing[0]!r}; it has {self.classes}.")
        return self.take(pd.Series(self.labels).isin(classes).to_numpy())

    def sample(self, n: int, random_state: int = 0) -> Corpus:
        """Return at most ``n`` documents, drawn at random and kept in their order.

        Parameters
        ----------
        n : int from 0
            The most documents to keep.
        random_state : int from 0
            The seed of the draw.
        """
        return self.take(np.sort(np.random.default_rng(random_state).permutation(len(self))[:n]))

    def sample_classes(self, sizes: dict[str, int], rng: np.random.Generator) -> Corpus:
        """Return up to so many random documents of each of these classes, kept in their order.

        Parameters
        ----------
        sizes : dict of str to int
            The most documents to take from each class. Other classes are left out.
        rng : numpy Generator
            The source of the random draws.
        """
        rows = [rng.permutation(np.flatnonzero(self.labels == c))[:n] for c, n in sizes.items()]
        return self.take(np.sort(np.concatenate(rows)))

    def without_split(self) -> Corpus:
        """Return the same documents, to be split at random."""
        return dataclasses.replace(self, split=None)

    @functools.cached_property
    def linked(self) -> np.ndarray:
        """A number per document, shared by those of one group and by copies and near copies."""
        from topicbook.corpus.copies import link_documents

        return link_documents(self.documents, self.groups)

    def fingerprints(self) -> list[int | None]:
        """Return a number that exact copies of a document share. An empty document has None."""
        from topicbook.corpus.copies import exact_copies

        return [None if number < 0 else number for number in exact_copies(self.documents).tolist()]

    @waiting("Looking for near copies")
    def summary(self) -> dict[str, int]:
        """Count documents and classes, and the rows that are empty, copied or unlabelled.

        A text that occurs three times counts as two repeats. Near copies are counted likewise.
        """
        from topicbook.corpus.copies import exact_copies, link_documents

        copies = self.linked if self.groups is None else link_documents(self.documents)
        numbers = exact_copies(self.documents)
        n_filled = int((numbers >= 0).sum())
        n_repeated = n_filled - int(numbers.max(initial=-1) + 1)
        figures = {
            "documents": len(self),
            "classes": len(self.classes),
            "empty texts": len(self) - n_filled,
            "repeated texts": n_repeated,
            "near copies": len(self) - len(np.unique(copies)) - n_repeated,
        }
        if self.labels is not None:
            figures["rows with no label"] = int(pd.isna(self.labels).sum())
        return figures


def opening(text: str, length: int = 160) -> str:
    """Return the start of a text on one line."""
    line = " ".join(text[: 4 * length].split())
    return line if len(line) <= length else line[:length].rstrip() + "…"
