"""Fragments of the book from the benchmarks' committed measurements."""

import itertools
import json
from typing import Any

import pandas as pd

from topicbook.paths import PROJECT
from topicbook.report.tables import markdown_table, plain

#: The targets of the tables that have no peer: the most that a column may hold, by its first word.
LIMITS: dict[str, dict[str, float]] = {
    "notebooks": {"300": 5, "7,000": 15},
    "compilation": {"Difference": 10},
    "book": {"Seconds": 90},
    "csv_memory": {"Ratio": 3},
}


def fragments() -> dict[str, str]:
    """Return each fragment by the name under which a page holds it."""
    files = sorted((PROJECT / "book" / "measurements").glob("*.json"))
    records = {file.stem: json.loads(file.read_text("utf-8")) for file in files}
    rows = [row for record in records.values() for row in record["rows"]]
    versions = {name: v for record in records.values() for name, v in record["versions"].items()}
    machines = ", ".join(sorted({record["processor"] for record in records.values()}))
    packages = ", ".join(map(" ".join, versions.items()))
    own = {
        name: _own_times(record["rows"], LIMITS.get(name, {}))
        for name, record in records.items()
        if "peer" not in record["rows"][0]
    }
    return own | {
        "ratios": _ratios([row for row in rows if "peer" in row]),
        "machine": f"Processor: {machines}. Versions: {packages}.",
    }


def _seconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _ratios(rows: list[dict[str, Any]]) -> str:
    blocks, n_met = [], 0
    for work, part in pd.DataFrame(rows).groupby(
        lambda i: rows[i]["work"].split(",")[0], sort=False
    ):
        lines = []
        for row in part.itertuples():
            met = row.theirs / row.ours >= row.target and row.equal
            n_met += met
            lines.append([
                plain(f"{row.corpus}{row.work.removeprefix(work)}"),
                plain(row.peer),
                f"{_seconds(row.ours)} / {_seconds(row.theirs)}",
                _badge(f"{_seconds(row.theirs / row.ours)}×", met),
                f"{row.target:g}×",
                plain(row.quality),
            ])  # fmt: skip
        header = "Corpus | Peer | Seconds, ours / peer | Ratio | Target | Quality, ours first"
        blocks.append(f"### {plain(work)}\n\n{markdown_table(header, lines)}")
    summary = f"{n_met} of the {len(rows)} comparisons meet their target in both speed and quality."
    return "\n".join([summary, "", *blocks])


def _own_times(rows: list[dict[str, Any]], limits: dict[str, float]) -> str:
    def cell(column: str, value: Any) -> str:
        if not isinstance(value, float):
            return f"`{value}`" if "topicbook" in str(value) else plain(value)
        meets = [value <= limit for start, limit in limits.items() if column.startswith(start)]
        return _badge(_seconds(value), all(meets)) if meets else _seconds(value)

    cells = (itertools.starmap(cell, row.items()) for row in rows)
    return markdown_table(" | ".join(rows[0]), cells)


def _badge(figure: str, is_met: bool) -> str:
    if is_met:
        return f'<span class="verdict met">{figure}</span>'
    return f'<span class="verdict missed">{figure}, missed</span>'
