"""What marking hands back: a page for each student, and tables for the teacher."""

import itertools
import re
from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path

import pandas as pd

from topicbook.course.grading import Outcome
from topicbook.course.students import Submission, readable
from topicbook.paths import PACKAGE

STYLE = """
body { overflow-wrap: anywhere; }
h3 { font-size: 1.05rem; margin-bottom: 0.3rem; }
pre { background: #f3f5f7; font-size: 0.85rem; padding: 0.7rem; white-space: pre-wrap; }
"""


@dataclass
class Marked:
    """A submission with its outcomes. Of a student's attempts at one lesson, one is counted."""

    submission: Submission
    outcomes: list[Outcome] = field(default_factory=list)
    counted: bool = False

    @property
    def marks(self) -> int:
        """The number of exercises passed."""
        return sum(outcome.passed for outcome in self.outcomes)

    @property
    def file(self) -> str:
        """The file's path, as text."""
        return readable(self.submission.file.as_posix())

    @property
    def note(self) -> str:
        """All that the teacher should know about the file."""
        return "; ".join(self.submission.notes)


def by_student(marked: list[Marked]) -> dict[str, list[Marked]]:
    """Group the work by student, in the order of the alphabet and then of the lessons."""
    groups: dict[str, list[Marked]] = {}
    for work in sorted(marked, key=lambda w: (w.submission.student.lower(), w.submission.lesson)):
        groups.setdefault(work.submission.student, []).append(work)
    return groups


def notebook_table(marked: list[Marked], n_exercises: int) -> pd.DataFrame:
    """Return one row for each file, with one mark for each exercise."""
    numbers = ["marks", "out of", *(f"exercise {i + 1}" for i in range(n_exercises))]
    rows = []
    for work in itertools.chain(*by_student(marked).values()):
        row = {"student": work.submission.student, "lesson": work.submission.lesson}
        values = [work.marks, len(work.outcomes), *(int(o.passed) for o in work.outcomes)]
        scores = dict(zip(numbers, values, strict=False)) if work.outcomes else {}
        counted = "yes" if work.counted else "no"
        rows.append(row | scores | {"note": work.note, "file": work.file, "counted": counted})
    table = pd.DataFrame(rows, columns=["student", "lesson", *numbers, "note", "file", "counted"])
    return table.astype(dict.fromkeys(numbers, "Int64"))


def student_table(marked: list[Marked], pages: dict[str, str]) -> pd.DataFrame:
    """Return one row for each student. The total is out of all lessons that anyone handed in."""
    sizes = {work.submission.lesson: len(work.outcomes) for work in marked if work.counted}
    rows = []
    for student, works in by_student(marked).items():
        marks = {work.submission.lesson: work.marks for work in works if work.counted}
        ids = dict.fromkeys(readable(work.submission.id) for work in works)
        notes = dict.fromkeys(
            f"{work.submission.lesson or work.file}: {work.note}" for work in works if work.note
        )
        doubt = works[0].submission.doubt
        rows.append(
            {"student": student, "id": " ".join(ids).strip(), **marks}
            | {"marks": sum(marks.values()), "out of": sum(sizes.values())}
            | {"note": " | ".join(filter(None, [doubt, *notes])), "feedback": pages[student]}
        )
    columns = ["student", "id", *sorted(sizes), "marks", "out of", "note", "feedback"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(sizes, "Int64"))


def exercise_table(marked: list[Marked]) -> pd.DataFrame:
    """Return one row for each exercise, the one that the smallest share passed first."""
    groups: dict[tuple[str, int, str], list[dict]] = {}
    for work in marked:
        for number, outcome in enumerate(work.outcomes if work.counted else (), 1):
            key = work.submission.lesson, number, outcome.function
            groups.setdefault(key, []).append(asdict(outcome))
    rows = []
    for key, outcomes in sorted(groups.items()):
        table = pd.DataFrame(outcomes)
        hints = table.loc[table["attempted"] & ~table["passed"], "hint"].value_counts()
        counts = len(table), table["passed"].sum(), hints.sum(), (~table["attempted"]).sum()
        commonest = (hints.index[0], hints.iloc[0]) if len(hints) else ("", 0)
        rows.append((*key, *counts, table["passed"].mean(), *commonest))
    columns = ["lesson", "exercise", "function", "students", "passed", "wrong", "not attempted"]
    columns += ["share passed", "commonest hint", "students with that hint"]
    return pd.DataFrame(rows, columns=columns).sort_values("share passed", kind="stable")


def write_pages(marked: list[Marked], folder: Path) -> dict[str, str]:
    """Write each student's page into the new ``folder``, and return the names of the files."""
    folder.mkdir()
    pages, taken = {}, set()
    for student, works in by_student(marked).items():
        # 50 characters fit any file system, even at four bytes each.
        stem = re.sub(r"\W+", "-", student)[:50].strip("-") or "student"
        names = (f"{stem}-{n}.html" if n > 1 else f"{stem}.html" for n in itertools.count(1))
        pages[student] = next(name for name in names if name.casefold() not in taken)
        taken.add(pages[student].casefold())
        (folder / pages[student]).write_text(_page(student, works), "utf-8", "replace")
    return pages


def _page(student: str, works: list[Marked]) -> str:
    style = (PACKAGE / "report" / "report.css").read_text("utf-8") + STYLE
    title = f"Feedback for {escape(student)}"
    counted = [work for work in works if work.counted]
    passed, total = sum(w.marks for w in counted), sum(len(w.outcomes) for w in counted)
    summary = (
        f"You passed {passed} of the {total} exercises in the lessons that you handed in. Each "
        "exercise is checked on a few small inputs. Where one failed, this page shows the first "
        "input that went wrong, so that you can try it in your own notebook."
        if counted
        else "Nothing that you handed in could be marked automatically."
    )
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{title}</title><style>{style}</style></head>\n'
        f"<body><h1>{title}</h1>\n<p>{summary}</p>\n{''.join(map(_section, works))}</body></html>\n"
    )


def _section(work: Marked) -> str:
    heading = f"Lesson {work.submission.lesson}" if work.submission.lesson else "Another file"
    if work.outcomes:
        heading += f": {work.marks} of {len(work.outcomes)}"
        heading += "" if work.counted else " (not counted)"
    parts = [f"<h2>{heading}</h2>", f"<p>File: {escape(work.file)}</p>"]
    if work.note:
        parts.append(f"<p>Note: {escape(work.note)}.</p>")
    for number, outcome in enumerate(work.outcomes, 1):
        verdict = "passed" if outcome.passed else "not yet"
        parts.append(f"<h3>Exercise {number}, <code>{outcome.function}</code>: {verdict}</h3>")
        if not outcome.passed:
            hint = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(outcome.hint))
            parts.append(f"<pre>{escape(outcome.problem)}</pre><p><b>Hint.</b> {hint}</p>")
    return "\n".join(parts) + "\n"
