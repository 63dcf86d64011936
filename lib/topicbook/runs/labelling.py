"""Rounds of labelling: ``to-label.csv`` goes out with rows to label, and comes back filled in."""

import dataclasses
import difflib
import hashlib
import warnings
from typing import NoReturn

import numpy as np
import pandas as pd

from topicbook.corpus.base import Corpus
from topicbook.errors import InputError
from topicbook.report.tables import write_csv
from topicbook.runs.edits import Edits, earlier_record
from topicbook.runs.folders import READING_LIST, TO_LABEL
from topicbook.runs.run import Run

N_TO_LABEL = 100
LONGEST_CELL = 30_000  # a spreadsheet cuts a cell at 32,767 characters


class Labelling:
    """The labels of a run's corpus, with all that the user has added in earlier rounds.

    An added label belongs to a text, not to a row, so the corpus may be sorted or extended between
    runs. The run's record keeps each one, so deleting rows from ``to-label.csv`` loses none.

    Parameters
    ----------
    run : Run
        The run, which has one corpus.

    Attributes
    ----------
    corpus : Corpus
        With all labels. Where the corpus's own file has one, that counts.
    has_enough : bool
        Whether two classes have at least two labelled rows each.
    keys : Series of str
        A short code for each row's text.
    earlier : dict
        The record of the last run in the folder, if that was of the same file.
    """

    def __init__(self, run: Run) -> None:
        self.run, self.corpus, self.filled = run, run.only_corpus(), pd.DataFrame({"key": []})
        self.keys = pd.Series(map(_key, self.corpus.texts, self.corpus.ids), dtype=str)
        record = earlier_record(run)
        self.earlier = record if record.get("content") == run.results["content"] else {}
        self.added: dict[str, str] = dict(self.earlier.get("added_labels", {}))
        for name in (TO_LABEL, READING_LIST):
            if edits := Edits.find(run, name):
                self._read(edits, is_edited=edits.checksum != record["file_checksums"].get(name))
        run.results["added_labels"] = self.added
        self._merge()

    def _read(self, edits: Edits, is_edited: bool) -> None:
        """Take the labels of a file. One that holds anything else of the user's is kept aside."""
        if self.earlier and (is_edited or edits.name == TO_LABEL):
            table = edits.table("key", "label")
            typed = table[table["label"] != ""].drop_duplicates(["key", "label"])
            if len(wrong := typed["key"][~typed["key"].str.fullmatch("k[0-9a-f]{12}")]):
                raise edits.error(f"{wrong.iloc[0]!r} is not a key. Leave that column as it is.")
            is_new = typed["label"] != typed["key"].map(self.added)
            if (twice := typed["key"][is_new].duplicated()).any():
                raise edits.error(
                    f"{typed['key'][is_new][twice].iloc[0]} has two different labels."
                )
            self.added |= self._spelt_alike(typed[is_new].set_index("key")["label"], edits)
            if edits.name == TO_LABEL:  # rows with a note in a column of the user's own stay too
                ours = table.columns.str.fullmatch("key|id|prediction|probability.*|text")
                self.filled = table[(table.loc[:, ~ours] != "").any(axis=1)]
                edits.carry_over()
        if edits.name == READING_LIST and not is_edited:
            edits.carry_over()

    def _spelt_alike(self, labels: pd.Series, edits: Edits) -> dict[str, str]:
        """Write labels in the case of the known classes, and refuse what looks like a slip."""
        known = {name.casefold(): name for name in [*self.added.values(), *self.corpus.classes]}
        sizes = labels.str.casefold().value_counts()
        for name in sizes.index:
            near = difflib.get_close_matches(name, known, 1, 0.85) if name.isalpha() else []
            if name not in known and near and sizes[name] < 5 and len(known) > 1:
                raise edits.error(
                    f"Is the label {name!r} a slip for {known[near[0]]!r}? If it is a class of its "
                    "own, give it five rows."
                )
            known.setdefault(name, labels[labels.str.casefold() == name].mode()[0])
        return labels.str.casefold().map(known).to_dict()

    def _merge(self) -> None:
        given = pd.Series(self.corpus.labels, self.keys.index, dtype=object)
        added = self.keys.map(self.added).astype(object)
        labels, notes, split = given.where(given.notna(), added), [], self.corpus.split
        if n_added := int(labels.count() - given.count()):
            notes.append(f"Labels that you added in earlier rounds: {n_added:,}.")
        if n_overruled := int((added.notna() & (labels != added)).sum()):
            notes.append(f"Added labels that the corpus's own file overrules: {n_overruled:,}.")
        sizes = labels.value_counts()
        self.has_enough = bool((sizes >= 2).sum() >= 2)
        if self.has_enough and len(alone := sizes.index[sizes == 1]):
            names = ", ".join(f"“{name}”" for name in alone[:5])
            notes.append(f"Classes of one row, which is treated as unlabelled: {names}.")
            labels = labels.mask(labels.isin(alone))
        if notes:
            self.corpus = dataclasses.replace(
                self.corpus,
                labels=labels.to_numpy(object, na_value=None),
                split=None if split is None else np.where(given.isna(), "train", split),
                notes=(*self.corpus.notes, *notes),
            )
            self.run.replace_corpus(self.corpus)

    def ask_for(self, table: pd.DataFrame) -> pd.DataFrame:
        """Write ``to-label.csv``: all that is filled in so far, then the first of these rows.

        Parameters
        ----------
        table : DataFrame with the columns row, id, label and text
            Unlabelled rows, those most worth labelling first.
        """
        keys = self.keys[table["row"] - 1].set_axis(table.index)
        table = table[~keys.duplicated() & ~keys.isin(self.added)].head(N_TO_LABEL)
        if self.run.folder:
            every = pd.DataFrame(
                {"key": self.keys, "id": self.corpus.ids, "text": self.corpus.texts}
            )
            listed = pd.DataFrame({"key": list(self.added)}, dtype=str).merge(every, "left")
            new = table.drop(columns="row").assign(key=keys).round(3)
            rows = pd.concat([self.filled, listed, new]).drop_duplicates("key")
            rows = rows.assign(
                label=rows["key"].map(self.added), text=rows["text"].str[:LONGEST_CELL]
            )
            first = ["key", *new.columns.drop("key")]
            write_csv(rows[[*first, *rows.columns.drop(first)]], self.run.folder / TO_LABEL)
        return table

    def ask_for_first_labels(self) -> NoReturn:
        """End the run with a random sample to label, since there is too little to learn from."""
        corpus = self.corpus
        labels = pd.Series(corpus.labels, range(len(corpus)), dtype=object)
        have = ", ".join(f"{n:,} “{name}”" for name, n in labels.value_counts().head(3).items())
        cause = "Classifying needs two labelled rows in each of two classes, and "
        cause += f"{corpus.name} has {have or 'no labels'}. "
        cause += "".join(f"{note} " for note in corpus.notes if "cannot be the label" in note)
        if not self.run.folder or labels.notna().all():
            raise InputError(f"{cause}Label more rows, or name their column with --label.")
        rows = np.random.default_rng(self.run.seed).permutation(np.flatnonzero(labels.isna()))
        columns = {"row": rows + 1, "id": corpus.ids[rows], "label": ""}
        self.ask_for(pd.DataFrame(columns | {"text": [corpus.texts[row] for row in rows]}))
        self.run.answer(
            f"Nothing is classified yet. {cause}If the labels are in a column, name it with "
            f"--label. Or fill in the column “label” of {TO_LABEL}, a random sample, and run this "
            "again."
        )
        self.run.finish()
        warnings.filterwarnings("ignore", "To exit: use")
        raise SystemExit(0)  # papermill takes this for the notebook's end


def _key(text: str, id: str) -> str:
    """Return a code for a text, or for an empty one's id, that no spreadsheet will alter."""
    content = " ".join(text.split()) or f"\0{id}"
    return "k" + hashlib.blake2b(content.encode(errors="replace"), digest_size=6).hexdigest()


def label_of(corpus: Corpus, name: str) -> str | None:
    """Return the class of a corpus that has this name, in any case."""
    matches = [own for own in corpus.classes if own.casefold() == name.casefold()]
    return name if name in matches else next(iter(matches), None)
