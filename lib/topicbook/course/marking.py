"""Marking a folder of submissions: find the work, grade it, and write the results."""

import re
import warnings
from pathlib import Path

from topicbook.course import feedback, lessons
from topicbook.course.feedback import Marked
from topicbook.course.grading import grade
from topicbook.course.students import Submission, read_submission, tell_apart
from topicbook.errors import InputError
from topicbook.extras import require
from topicbook.report.tables import write_csv
from topicbook.runs import notebooks
from topicbook.waits import progress

ARCHIVES = {".zip", ".7z", ".rar", ".tar", ".gz", ".tgz"}
N_HARDEST = 3


def mark(folder: Path, out: Path, timeout: int = 120) -> list[str]:
    """Mark every notebook under ``folder`` into the CSV file ``out``, and return a summary.

    Beside ``out`` go a table of the students, a table of the exercises, and a folder with a page
    of feedback for each student. Each notebook is executed afresh and followed by the course's own
    checks. A cell is interrupted after ``timeout`` seconds. The students' code runs with the
    rights of the caller.
    """
    require("nbgrader", "course")
    students_file, exercises_file, pages_folder = (
        out.parent / f"{out.stem}-{end}" for end in ("students.csv", "exercises.csv", "feedback")
    )
    for path in out, students_file, exercises_file, pages_folder:
        if path.exists():
            raise InputError(f"{path} exists already. Choose another --out.")
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the one that holds the notebooks.")
    files = _submitted(folder)
    submissions = [read_submission(folder, file) for file in files if _is_notebook(file)]
    if not submissions:
        raise InputError(f"{folder} holds no .ipynb file. Unpack any archives first.")
    out.parent.mkdir(parents=True, exist_ok=True)

    exercises = {name: lessons.exercise_names(name) for name in lessons.lesson_names()}
    marked = [
        _mark_one(folder, submission, exercises, timeout)
        for submission in progress(submissions, "Marking")
    ]
    marked += _without_a_notebook(folder, files, submissions)
    tell_apart([work.submission for work in marked])
    _choose_attempts(marked)

    write_csv(feedback.notebook_table(marked, max(map(len, exercises.values()))), out)
    pages = feedback.write_pages(marked, pages_folder)
    write_csv(feedback.student_table(marked, pages), students_file)
    write_csv(by_exercise := feedback.exercise_table(marked), exercises_file)

    lines = [f"{work.file}: {work.note}" for work in marked if work.note]
    lines += [f"{file}: an archive, not opened" for file in files if file.suffix in ARCHIVES]
    if doubtful := {work.submission.student for work in marked if work.submission.doubt}:
        lines.append(f"Check who is who: {len(doubtful)} names have a note in {students_file}")
    hardest = by_exercise[by_exercise["share passed"] < 1].head(N_HARDEST)
    lines += ["The exercises that the class found hardest:"] if len(hardest) else []
    lines += [
        f"  {row.lesson}, exercise {row.exercise} ({row.function}): "
        f"{row.passed} of {row.students} passed"
        for row in hardest.itertuples()
    ]
    n_marked = sum(bool(work.outcomes) for work in marked)
    return [
        *lines,
        f"One row for each student: {students_file}",
        f"One row for each exercise: {exercises_file}",
        f"A page for each student: {pages_folder}",
        f"Marked {n_marked} of {len(submissions)} notebooks into {out}",
    ]


def _submitted(folder: Path) -> list[Path]:
    """List files relative to ``folder``, without checkpoints and other hidden copies."""
    files = [file.relative_to(folder) for file in folder.rglob("*") if file.is_file()]
    return sorted(file for file in files if not any(part[0] == "." for part in file.parts))


def _is_notebook(file: Path) -> bool:
    """A browser may have added .json or .txt, and Google Classroom a name, after the .ipynb."""
    return bool(re.search(r"\.ipynb(\.json|\.txt| - .+)?$", file.name, re.I))


def _without_a_notebook(folder: Path, files: list[Path], found: list[Submission]) -> list[Marked]:
    """List one file of each student who handed something in, but no notebook."""
    seen, missing = {(submission.name, submission.id) for submission in found}, []
    for file in files:
        other = read_submission(folder, file)
        is_work = other.platform or any(name in file.name for name in lessons.lesson_names())
        if is_work and (other.name, other.id) not in seen:
            seen.add((other.name, other.id))
            other.notes.append("no notebook was handed in")
            missing.append(Marked(other))
    return missing


def _mark_one(
    folder: Path, submission: Submission, exercises: dict[str, list[str]], timeout: int
) -> Marked:
    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = notebooks.read(folder / submission.file)
        code = [str(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
        stated = str(notebook.get("metadata", {}).get("lesson"))
    except Exception:  # nbformat fails in a different way for each kind of damage
        submission.notes.append("cannot be read as a notebook")
        return Marked(submission)
    lesson = stated if stated in exercises else _guess_lesson(code, submission.file, exercises)
    submission.lesson = lesson
    if not exercises.get(lesson):
        submission.notes.append("to be marked by hand" if lesson else "not a lesson of this course")
        return Marked(submission)
    outcomes, note = grade(code, exercises[lesson], timeout)
    submission.notes += [note] if note else []
    return Marked(submission, outcomes)


def _guess_lesson(code: list[str], file: Path, exercises: dict[str, list[str]]) -> str:
    """Where an editor has dropped the metadata, go by the functions and the file's name."""
    defined = set(re.findall(r"^def (\w+)", "\n".join(code), re.M))
    evidence = {
        name: len(defined.intersection(functions)) + (name in file.name)
        for name, functions in exercises.items()
    }
    return max(evidence, key=evidence.__getitem__) if any(evidence.values()) else ""


def _choose_attempts(marked: list[Marked]) -> None:
    """Count a student's latest attempt at each lesson, or the best if their order is unknown."""
    attempts: dict[tuple[str, str], list[Marked]] = {}
    for work in marked:
        if work.outcomes:
            attempts.setdefault((work.submission.student, work.submission.lesson), []).append(work)
    for works in attempts.values():
        orders = [work.submission.order for work in works]
        latest = [w for w in works if w.submission.order == max(orders)] if all(orders) else works
        chosen = max(latest, key=lambda work: work.marks)
        chosen.counted = True
        if len(works) > 1:
            which = "latest" if len(latest) == 1 else "best"
            chosen.submission.notes.append(f"the {which} of {len(works)} attempts is counted")
