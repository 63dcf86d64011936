"""Rounds of labelling: ``to-label.csv`` goes out with rows to label, and comes back filled in."""

import dataclasses
from typing import NoReturn

import numpy as np
import pandas as pd

from topicbook.corpus.base import Corpus
from topicbook.errors import InputError
from topicbook.report.tables import write_csv
from topicbook.runs.edits import Edits, earlier_record
from topicbook.runs.folders import TO_LABEL, checksum
from topicbook.runs.run import Run

N_TO_LABEL = 100
LONGEST_CELL = 30_000  # a spreadsheet cuts a cell at 32,767 characters


class Labelling:
    """The labels of a run's corpus, with those that the user has added in ``to-label.csv``.

    Parameters
    ----------
    run : Run
        The run, which has one corpus.

    Attributes
    ----------
    corpus : Corpus
        With all labels. Where the corpus's own file has one, that counts.
    earlier : dict
        The record of the last run in the folder, if that was of the same texts.
    """

    def __init__(self, run: Run) -> None:
        self.run, self.corpus, self.filled = run, run.only_corpus(), pd.DataFrame()
        record = earlier_record(run)
        self.earlier = record if record.get("content") == run.results["content"] else {}
        self.edits = Edits.find(run, TO_LABEL)
        if self.edits and self.earlier:
            self._add_labels(self.edits)
        if self.edits and (self.earlier or self.edits.checksum == record.get("empty_to_label")):
            self.edits.carry_over()

    def _add_labels(self, edits: Edits) -> None:
        table = edits.table("row", "label")
        # Rows with a note in a column of the user's own are kept too.
        own = table.columns.difference(["row", "id", "prediction", "probability", "text"])
        self.filled = table = table[(table[own] != "").any(axis=1)]
        rows = pd.to_numeric(table["row"], errors="coerce")
        if len(wrong := table["row"][~rows.isin(range(1, len(self.corpus) + 1))]):
            raise edits.error(f"{wrong.iloc[0]!r} is not the number of a row of the corpus.")
        added = table["label"].set_axis(rows.astype(int) - 1).loc[lambda label: label != ""]
        spelling = {name.casefold(): name for name in [*added[::-1], *self.corpus.classes]}
        added = added.str.casefold().map(spelling)
        if (n_labels := added.groupby(level=0).nunique()).max() > 1:
            raise edits.error(f"Row {n_labels.idxmax() + 1} has two different labels.")
        if added.empty:
            return
        given = pd.Series(self.corpus.labels, range(len(self.corpus)), dtype=object)
        labels = given.where(given.notna(), added[~added.index.duplicated()])
        n_used = int(labels.count() - given.count())
        note = f"Labels from {TO_LABEL}: {n_used:,}."
        if n_overruled := int((labels[added.index] != added).sum()):
            note += f" Not used, because the corpus's own file has another: {n_overruled:,}."
        self.corpus = dataclasses.replace(
            self.corpus,
            labels=labels.to_numpy(object, na_value=None),
            split=None
            if self.corpus.split is None
            else np.where(given.isna() & labels.notna(), "train", self.corpus.split),
            notes=(*self.corpus.notes, note),
        )
        self.run.replace_corpus(self.corpus)

    @property
    def has_enough(self) -> bool:
        """Whether two classes have at least two labelled rows each."""
        return (pd.Series(self.corpus.labels, dtype=object).value_counts() >= 2).sum() >= 2

    def ask_for(self, table: pd.DataFrame) -> pd.DataFrame:
        """Write ``to-label.csv``: all that is filled in so far, then the first of these rows.

        Parameters
        ----------
        table : DataFrame with the columns row, label and text
            Unlabelled rows, those most worth labelling first.
        """
        listed = pd.to_numeric(self.filled.get("row", pd.Series()))
        table = table[~table["row"].isin(listed)].head(N_TO_LABEL)
        if self.run.folder:
            cells = table.assign(text=table["text"].astype(str).str[:LONGEST_CELL]).round(3)
            file = self.run.folder / TO_LABEL
            write_csv(pd.concat([self.filled, cells], ignore_index=True), file)
            if self.filled.empty:
                self.run.results["empty_to_label"] = checksum(file)
        return table

    def ask_for_first_labels(self) -> NoReturn:
        """End the run with a random sample to label, since there is too little to learn from."""
        corpus = self.corpus
        labels = pd.Series(corpus.labels, range(len(corpus)), dtype=object)
        have = ", ".join(f"{n:,} “{name}”" for name, n in labels.value_counts().head(3).items())
        cause = (
            f"Classifying needs two labelled rows in each of two classes, and {corpus.name} has "
        )
        cause += f"{have or 'no labels'}. "
        cause += "".join(f"{note} " for note in corpus.notes if "cannot be the label" in note)
        if not self.run.folder or labels.notna().all():
            raise InputError(f"{cause}Label more rows, or name their column with --label.")
        rows = np.random.default_rng(self.run.seed).permutation(np.flatnonzero(labels.isna()))
        texts = [corpus.texts[row] for row in rows]
        self.ask_for(
            pd.DataFrame({"row": rows + 1, "id": corpus.ids[rows], "label": "", "text": texts})
        )
        self.run.answer(
            f"Nothing is classified yet. {cause}If the labels are in a column, name it with "
            f"--label. Or fill in the column “label” of {TO_LABEL}, a random sample, and run this "
            "again."
        )
        self.run.finish()
        raise SystemExit(0)  # papermill takes this for the notebook's end


def label_of(corpus: Corpus, name: str) -> str | None:
    """Return the class of a corpus that has this name, in any case."""
    matches = [own for own in corpus.classes if own.casefold() == name.casefold()]
    return name if name in matches else next(iter(matches), None)
