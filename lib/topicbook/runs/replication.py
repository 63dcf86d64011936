"""A run that judges a paper's claims."""

import math
from typing import Any

import pandas as pd

from topicbook.evaluation.intervals import corpora_needed, pooled_interval
from topicbook.report import plots, show
from topicbook.report.claims import Paper, Verdict
from topicbook.runs.run import Run

CHANGED = "This rule was changed after results had been seen."


class Replication(Run):
    """A run that tests the claims in ``data/papers``.

    Attributes
    ----------
    paper : Paper
        The printed numbers and the claims.
    compare : bool
        Whether these are the corpora on which the claims are judged. On others, the run shows the
        same evidence and gives no verdict.
    """

    is_replication = True

    def _sources(self) -> list[str]:
        self.paper = Paper(self.name)
        judged_on = self.paper.entry["judged_on"]
        named = super()._sources() if "corpus" in self.settings else judged_on[0]
        matches = [listed for listed in judged_on if sorted(listed) == sorted(named)]
        self.compare = bool(matches)
        return matches[0] if matches else named

    def show_claims(self) -> None:
        """Show the paper's claims, each with the rule that will judge it."""
        rows = []
        for claim in self.paper.claims.values():
            rule = claim.stated_rule()
            if claim.first:
                rule += f" {CHANGED} At first it was: {claim.first_form().stated_rule()}"
            rows.append((claim.number, claim.text, rule))
        table = pd.DataFrame(rows, columns=["", "Claim", "Rule"])
        show.table(table, "The claims in our words, and the rule for each.")

    def judge(
        self,
        name: str,
        measure: Any,
        evidence: str,
        *,
        other_data: bool = False,
        first: Any = None,
        first_on_own: bool = False,
        later: Any = None,
        needed: str = "",
    ) -> None:
        """Apply a claim's rule to its measure, and show and record the verdict.

        Parameters
        ----------
        name : str, a key in claims.toml
            The claim.
        measure : float, or tuple of two floats
            The number that was measured, or the ends of its interval.
        evidence : str, any text
            The sentence that gives the result.
        other_data : bool
            Whether the measure comes from other data than the paper's.
        first : measures, for a rule that was changed after results had been seen
            The measure for the first rule; and today's measure on only the data that came after
            the change. The verdict counts as confirmed only if that gives it too.
        first_on_own : bool
            Whether the first rule, unlike today's, used only the paper's own data.
        later : measures, for a rule that was changed after results had been seen
            The measure for the first rule; and today's measure on only the data that came after
            the change. The verdict counts as confirmed only if that gives it too.
        needed : str, any text
            A sentence on how much data would settle the claim, in case it stays inconclusive.
        """
        if not self.compare:
            return show.say(evidence)
        claim = self.paper.claims[name]
        verdict = claim.judge(measure, other_data)
        entry: dict[str, Any] = {
            "number": claim.number,
            "claim": claim.text,
            "rule": claim.stated_rule(),
        }
        entry |= {"measure": measure, "verdict": verdict, "caveat": ""}
        if verdict == Verdict.INCONCLUSIVE:
            evidence += f" {needed}"
        if claim.first:
            entry["first verdict"] = claim.first_form().judge(
                first, other_data and not first_on_own
            )
            evidence += f" {CHANGED} The first rule gives: {entry['first verdict']}."
            entry["caveat"] = "rule changed"
            since = None if later is None else claim.judge(later, other_data)
            if since:
                wording = since if since == Verdict.PARTLY else claim.judge(later, other_data=True)
                evidence += f" The later data alone give: {wording}."
            if verdict not in (Verdict.INCONCLUSIVE, Verdict.NOT_TESTABLE):
                entry["caveat"] += f", {'' if since == verdict else 'not '}confirmed on later data"
        others = [other for other in self.results["claims"] if other["number"] != claim.number]
        claims = [*others, entry | {"evidence": evidence}]
        self.results["claims"] = sorted(claims, key=lambda entry: entry["number"])
        show.say(f"Claim {claim.number}: {verdict}. {evidence}", anchor=f"claim-{claim.number}")

    def judge_pooled(
        self,
        name: str,
        values: pd.Series,
        test_share: float,
        what: str,
        bounds: tuple[float, float] = (-math.inf, math.inf),
        later: pd.Series | None = None,
        **options: Any,
    ) -> tuple[float, float, float]:
        """Judge a claim by a measure that is pooled over corpora, and draw its forest plot.

        ``values`` has an entry for each split, under the index level "corpus". ``what`` names the
        measure, and ``bounds`` its possible range. The ``options`` go to :meth:`judge`. Returns the
        pooled mean and its interval. If a corpus's value depends on the other corpora, give the
        values that the ``later`` corpora have on their own.

        Parameters
        ----------
        name : str, a key in claims.toml
            The claim.
        values : Series of float
            The measure on each split of each corpus.
        what : str, any text
            The name of the measure.
        bounds : tuple of two floats
            The lowest and the highest value that the measure can have.
        later : Series of float, optional
            The values that the later corpora have on their own.
        **options : parameters of judge
            Such as ``other_data``.
        """
        claim, corpora = self.paper.claims[name], values.index.get_level_values("corpus")
        is_later = corpora.isin(self.paper.entry.get("later", []))
        parts = {corpus: values[corpora == corpus] for corpus in corpora.unique()}
        pools = {
            "the later corpora": values[is_later] if later is None else later,
            "all corpora": values,
        }
        parts |= {name: part for name, part in pools.items() if len(part)}
        rows = {name: pooled_interval(part, test_share, bounds) for name, part in parts.items()}
        table = (
            pd.DataFrame(rows, index=[what, "low", "high"]).T.rename_axis("corpus").reset_index()
        )
        table["kind"] = ["pooled" if name in pools else "one corpus" for name in rows]
        self.save_table(f"claim-{claim.number}-by-corpus", table)

        pooled, limit = rows["all corpora"], claim.limit or 0
        evidence = f"{what[0].upper()}{what[1:]}, over all corpora: {show.estimate(*pooled, 2)}."
        drawing = plots.intervals(table, what, "corpus", hue="kind", reference={"limit": limit})
        show.figure(drawing, f"{evidence} The bars are 95% intervals.")
        since = rows["the later corpora"][1:] if is_later.any() else None
        needed = corpora_needed(pooled, limit, corpora.nunique())
        self.judge(name, pooled[1:], evidence, later=since, needed=needed, **options)
        return pooled

    def show_verdicts(self) -> None:
        """Show every verdict so far, each as a link to its evidence."""
        if self.compare:
            show.verdicts(self.results["claims"])
