"""A run's reading list: which class is wanted, what has been read in order, and when to stop."""

import numpy as np
import pandas as pd

from topicbook import cache
from topicbook.classification import screening
from topicbook.classification.predictions import Predictions
from topicbook.errors import unknown
from topicbook.report import plots, show
from topicbook.report.exports import document_table
from topicbook.report.ris import as_ris
from topicbook.runs.labelling import Labelling, label_of

#: Of two classes, one is taken to be wanted if it has such a name, or at most this share of labels.
WANTED_NAMES, RARE = ("included", "include", "relevant", "wanted"), 1 / 3
FEWEST_FOR_A_CURVE = 10
#: A list counts as read from the top down to where this share of its rows is labelled.
READ_CLOSELY = 0.9
CONDITIONS = (
    "The rule is the test of Callaghan and Müller-Hansen (2020), at a stricter level that allows "
    "for asking again after every round. It holds if you read each list from the top, if your "
    "labels are right, and if the order is no worse than random. It speaks only of the records in "
    "this file. Labels from before the first list count as found, but cannot show that the finds "
    "have dried up."
)


def choose_wanted(labelling: Labelling, wanted: str) -> str | None:
    """Return the class to screen for: the one named, or the last run's, or a rare one of two.

    Parameters
    ----------
    labelling : Labelling
        The run's labels.
    wanted : str, the name of a class, or "none" or ""
        The class to screen for. With "" it is chosen.
    """
    corpus = labelling.corpus
    if wanted and (label_of(corpus, wanted) or wanted.lower() == "none"):
        return label_of(corpus, wanted)
    if wanted:
        raise unknown("wanted class", wanted, corpus.classes)
    if before := label_of(corpus, labelling.earlier.get("wanted", "")):
        return before
    shares = pd.Series(corpus.labels).value_counts(normalize=True)
    rare = [shares.idxmin()] * bool(shares.min() <= RARE)
    candidates = (label_of(corpus, name) for name in [*WANTED_NAMES, *rare])
    return next(filter(None, candidates), None) if len(shares) == 2 else None


class ReadingList:
    """The unlabelled rows, the likeliest to be ``wanted`` first.

    Parameters
    ----------
    labelling : Labelling
        The run's labels.
    found : Predictions
        The probabilities, from ``Run.fit_and_check``.
    wanted : str, the name of a class
        The class to screen for.

    Attributes
    ----------
    rows : ndarray of int
    read : ndarray of int
        The rows that were labelled from earlier runs' lists, in that order. New records in the
        corpus empty it, since nothing that was read says anything about them.
    skipped : ndarray of int
        Unlabelled rows that stood among those.
    """

    conditions = CONDITIONS

    def __init__(self, labelling: Labelling, found: Predictions, wanted: str) -> None:
        self.run, self.found, self.wanted = labelling.run, found, wanted
        number = found.classes.index(wanted)
        self.chances, self.is_wanted = found.probabilities[:, number], found.y == number
        self.rows = found.unlabelled[np.argsort(-self.chances[found.unlabelled], kind="stable")]

        self.keys, self.text_lengths = labelling.keys, np.array(list(map(len, found.corpus.texts)))
        records = cache.content_hash(sorted(self.keys))
        is_same = [labelling.earlier.get(key) for key in ("wanted", "records")] == [wanted, records]
        self._follow(labelling.earlier if is_same else {})
        lists = {"read": self.read, "skipped": self.skipped, "reading_list": self.rows}
        self.run.results |= {name: self.keys[rows].tolist() for name, rows in lists.items()}
        self.run.results |= {"wanted": wanted, "records": records}

    def _follow(self, earlier: dict) -> None:
        """Work out from the last run's record what has been read since, and in which order."""
        distinct = self.keys.drop_duplicates()
        row_of = pd.Series(distinct.index, distinct)
        read, skipped, listed = (
            row_of[earlier.get(name, [])].unique() for name in ("read", "skipped", "reading_list")
        )
        is_labelled = self.found.y >= 0
        is_close = np.cumsum(is_labelled[listed]) >= READ_CLOSELY * np.arange(1, len(listed) + 1)
        end = np.flatnonzero(is_close & is_labelled[listed]).max(initial=-1) + 1
        top, rest = listed[:end], listed[end:]
        # Rows that were picked from further down prove nothing if unwanted, but a find is a find.
        read = np.concatenate([read, top, rest[self.is_wanted[rest]]])
        skipped = pd.unique(np.concatenate([skipped, top]))
        self.read, self.skipped = pd.unique(read[is_labelled[read]]), skipped[~is_labelled[skipped]]

    @property
    def next_rows(self) -> np.ndarray:
        """The rows to label: any that were skipped, and then the list."""
        return pd.unique(np.concatenate([self.skipped, self.rows]))

    def save(self) -> None:
        """Write the list with all of the input's columns, as CSV and as RIS."""
        if not self.run.folder or not len(self.rows):
            return
        corpus, chances = self.found.corpus.take(self.rows), self.chances[self.rows]
        columns = {"rank": np.arange(1, len(corpus) + 1), f"probability_{self.wanted}": chances}
        table = document_table(corpus, None, None, **columns, key=self.keys[self.rows].to_numpy())
        is_empty = table.fillna("").eq("").all()  # such as the input's own column of labels
        others = table.columns[~is_empty].drop(list(columns))
        self.run.save_table("reading-list", table[[*columns, "label", *others]])
        notes = (
            f"Rank {n:06}. Probability of {self.wanted}: {p:.3f}" for n, p in enumerate(chances, 1)
        )
        (self.run.folder / "reading-list.ris").write_bytes(
            as_ris(corpus, notes).encode(errors="replace")
        )

    def _checked_in_order(self) -> np.ndarray:
        """Whether each checked row is wanted, the likeliest first. Only a sample is a fair test."""
        rows = np.setdiff1d(self.found.checked, self.read)
        return self.is_wanted[rows[np.argsort(-self.chances[rows], kind="stable")]]

    def summary(self) -> str:
        """Return what the list holds, and how much of it would have to be read."""
        sentence, hits = "", self._checked_in_order()
        if len(self.rows):
            sentence = (
                f"The reading list has the {len(self.rows):,} unlabelled rows, the likeliest "
            )
            sentence += f"to be “{self.wanted}” first. "
        if hits.sum() < FEWEST_FOR_A_CURVE:
            return f"{sentence}Too few are “{self.wanted}” yet to say what a ranking saves."
        rng = np.random.default_rng(self.run.seed)
        draws = (np.sort(rng.integers(len(hits), size=len(hits))) for _ in range(500))
        low, high = np.quantile(
            [screening.share_read(hits[rows]) for rows in draws], [0.025, 0.975]
        )
        return (
            f"{sentence}Among {len(hits):,} of your labelled rows, the top "
            f"{screening.share_read(hits):.0%} by probability ({low:.0%} to {high:.0%}) hold 95% "
            f"of those that are “{self.wanted}”."
        )

    def show_recall(self) -> None:
        """Draw the share of the wanted rows that is found against the share that is read."""
        if (hits := self._checked_in_order()).sum() < FEWEST_FOR_A_CURVE:
            return
        read = np.linspace(0, 100, 51)
        found = (
            np.interp(read, np.linspace(0, 100, len(hits) + 1), [0, *hits.cumsum()]) / hits.sum()
        )
        curve = self.run.save_table(
            "recall", pd.DataFrame({"read, %": read, "found, %": 100 * found})
        )
        both = pd.concat(
            [
                curve.assign(order="by probability"),
                curve.assign(order="at random", **{"found, %": read}),
            ]
        )
        saved = screening.RECALL - screening.share_read(hits)
        self.run.results["work_saved"] = saved
        show.figure(
            plots.curves(both, "read, %", "found, %", "order", level={"95% found": {"": 95}}),
            f"Recall, the share of “{self.wanted}” that is found, against the share of the rows "
            f"that is read. The work saved at 95% recall, over reading at random, is {saved:.0%} "
            "of all rows. This is measured on held-out labelled rows, less those that you labelled "
            "from a reading list, and carries over only if they are a fair sample.",
        )

    def stopping(self) -> str:
        """Return whether the reviewer may stop, and if not, how soon."""
        if not len(self.rows):
            return "Every row is labelled, so there is nothing left to read."
        hits = self.is_wanted[self.read]
        evidence = hits, len(self.rows), int(self.is_wanted.sum() - hits.sum())
        p = screening.stopping_p_value(*evidence)
        may_stop = p < screening.LEVEL and not len(self.skipped)
        self.run.results["stopping"] = {"p": p, "may_stop": may_stop}
        if len(self.skipped):
            return f"Do not stop yet. First label the {len(self.skipped):,} rows that you skipped."
        if not may_stop:
            return (
                f"Do not stop screening yet. If you found no more “{self.wanted}”, you could stop "
                f"after {screening.misses_needed(*evidence):,} more rows; finds change that number."
            )
        sentence = (
            f"You may stop. With 95% confidence, the {self.is_wanted.sum():,} rows labelled "
            f"“{self.wanted}” are at least 95% of all such rows (p = {p:.4f})."
        )
        if len(self.found.classes) > 2:
            sentence += " Every other label counts as not wanted."
        if n_short := int((self.text_lengths[self.rows] < np.median(self.text_lengths) / 4).sum()):
            sentence += f" But {n_short:,} unread rows have little text, such as a title alone. "
            sentence += "A ranking knows little of those, so skim them too."
        return sentence
