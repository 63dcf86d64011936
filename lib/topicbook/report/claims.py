"""A paper's printed numbers and claims, read from ``data/papers``, and verdicts on them."""

import dataclasses
import enum
import tomllib
from typing import Any

import pandas as pd

from topicbook.paths import PROJECT


class Verdict(enum.StrEnum):
    """What became of a paper's claim, or of a target of our own."""

    REPRODUCED = "reproduced"
    PARTLY = "partly reproduced"
    NOT_REPRODUCED = "not reproduced"
    HOLDS = "holds on other data"
    DOES_NOT_HOLD = "does not hold on other data"
    INCONCLUSIVE = "inconclusive"
    NOT_TESTABLE = "not testable"
    MET = "met"
    MISSED = "missed"


@dataclasses.dataclass(frozen=True)
class Claim:
    """A claim, and the rule that judges it.

    Every rule compares one measure with ``limit``. A measure at or above the limit supports the
    claim, or with ``at_most`` one at or below it; one that reaches ``partly`` does so in part. A
    measure with an interval decides only if the whole interval is on one side. A claim with no
    limit cannot be tested. ``first`` holds the fields of the rule as it was first written down, if
    it was changed after results had been seen.

    Parameters
    ----------
    number : int from 1
        The claim's place in its chapter.
    text : str, any text
        What is claimed.
    rule : str, any text
        The rule in words. ``{limit}`` and ``{partly}`` in it stand for those numbers.
    limit : float, any number, optional
        The value that the measure must reach.
    partly : float below limit, optional
        The value that the measure must reach for "partly reproduced".
    at_most : bool
        Whether the measure must be at or below the limit, and not at or above it.
    is_our_target : bool
        Whether the claim is about a method of ours. Its verdict is then "met" or "missed".
    first : dict, optional
        The fields of the rule as it was first written down.
    """

    number: int
    text: str
    rule: str
    limit: float | None = None
    partly: float | None = None
    at_most: bool = False
    is_our_target: bool = False
    first: dict[str, Any] | None = None

    def stated_rule(self) -> str:
        """Return the rule with its tolerances filled in."""
        return self.rule.format(limit=self.limit, partly=self.partly)

    def first_form(self) -> "Claim":
        """Return the claim under the rule that was first written down."""
        return Claim(self.number, self.text, is_our_target=self.is_our_target, **self.first or {})

    def judge(self, measure: float | tuple[float, float], other_data: bool = False) -> Verdict:
        """Apply the rule to a number, or to an interval (low, high).

        Parameters
        ----------
        measure : float, or tuple of two floats
            The number that was measured, or the ends of its interval.
        other_data : bool
            Whether the measure comes from other data than the paper's.

        Examples
        --------
        >>> claim = Claim(1, "It helps.", "The gain is at least {limit}.", limit=0)
        >>> claim.judge((0.2, 0.9)).value, claim.judge((-0.2, 0.9)).value
        ('reproduced', 'inconclusive')
        """
        if self.limit is None:
            return Verdict.NOT_TESTABLE
        low, high = measure if isinstance(measure, tuple) else (measure, measure)
        if self.at_most:
            mirrored = dataclasses.replace(self, limit=-self.limit, at_most=False)
            return mirrored.judge((-high, -low), other_data)
        if self.is_our_target:
            return Verdict.MET if low >= self.limit else Verdict.MISSED
        if low >= self.limit:
            return Verdict.HOLDS if other_data else Verdict.REPRODUCED
        if not high < self.limit:
            return Verdict.INCONCLUSIVE
        if other_data:
            return Verdict.DOES_NOT_HOLD
        partly = self.partly is not None and low >= self.partly
        return Verdict.PARTLY if partly else Verdict.NOT_REPRODUCED


class Paper:
    """The entry of one chapter in ``data/papers``.

    Parameters
    ----------
    name : str, a folder in data/papers
        The chapter, such as "aicdr".
    """

    def __init__(self, name: str) -> None:
        self.folder = PROJECT / "data" / "papers" / name
        self.entry: dict[str, Any] = tomllib.loads((self.folder / "claims.toml").read_text("utf-8"))

    @property
    def claims(self) -> dict[str, Claim]:
        """The claims by their short names, numbered in the order of the file."""
        listed = self.entry["claims"].items()
        own = self.entry.get("our_targets", False)
        return {
            name: Claim(number, is_our_target=own, **claim)
            for number, (name, claim) in enumerate(listed, 1)
        }

    def table(self, name: str, n_keys: int = 1) -> pd.DataFrame:
        """Return a table as the paper prints it, indexed by its first ``n_keys`` columns.

        Parameters
        ----------
        name : str, a CSV file of the chapter without its ending
            The table, such as "table-2".
        n_keys : int from 1
            How many columns name the rows.
        """
        return pd.read_csv(self.folder / f"{name}.csv", index_col=list(range(n_keys)))
