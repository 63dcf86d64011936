"""The tables of a run that a user edits by hand, as the next run reads them."""

import hashlib
import re
from dataclasses import dataclass

import pandas as pd

from topicbook.corpus.columns import fold
from topicbook.corpus.tables import read_table
from topicbook.errors import InputError
from topicbook.runs import folders
from topicbook.runs.run import Run


@dataclass
class Edits:
    """An editable file of the earlier run in a run's folder, as it was when this run read it."""

    run: Run
    name: str
    content: bytes

    @classmethod
    def find(cls, run: Run, name: str) -> "Edits | None":
        """Return the file of this name, if the earlier run wrote one and it is still there."""
        if not run.earlier or name not in earlier_record(run).get("files", ()):
            return None
        file = run.earlier / name
        return cls(run, name, file.read_bytes()) if file.is_file() else None

    @property
    def checksum(self) -> str:
        """The SHA-256 of what was read."""
        return hashlib.sha256(self.content).hexdigest()

    def table(self, *needed: str) -> pd.DataFrame:
        """Return its cells as text, however a spreadsheet has saved them, less the empty rows."""
        notes: list[str] = []
        try:
            table = pd.DataFrame(
                read_table(self.content, ".csv", set(needed), None, None, None, notes)
            )
        except InputError as error:
            raise self.error(str(error)) from None
        table = table.rename(columns=lambda name: fold(name) if fold(name) in needed else name)
        if wrong := [name for name in needed if list(table.columns).count(name) != 1]:
            raise self.error(f"It needs one column named {wrong[0]!r}.")
        table = table.fillna("").astype(str).map(_as_typed)
        is_guessed = any(re.match("Read as (?!utf)", note, re.IGNORECASE) for note in notes)
        if is_guessed and not table[list(needed)].map(str.isascii).all(axis=None):
            raise self.error(
                "A few words do not show which encoding this is. Save it as CSV UTF-8."
            )
        return table[(table != "").any(axis=1)]

    def error(self, cause: str) -> InputError:
        """Return the error for a mistake in the file."""
        return InputError(f"{self.name}: {cause} Nothing was changed. Mend it, and run again.")

    def carry_over(self) -> None:
        """Note that the new run holds all that the file says, so that it may be replaced."""
        self.run.results.setdefault("carried_over", {})[self.name] = self.checksum


def earlier_record(run: Run) -> dict:
    """Return the record of the run that this one is going to replace, or an empty one."""
    return (folders.read_results(run.earlier) if run.earlier else None) or {}


def _as_typed(cell: str) -> str:
    """Remove outer spaces, and the mark by which a table keeps text from being a formula."""
    return re.sub(r"^'(?=\s*[-=+@])", "", cell).strip()
