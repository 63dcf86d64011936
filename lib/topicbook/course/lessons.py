"""The lessons in ``book/course``: each source as a page, a student's notebook and its solution.

A source is a MyST Markdown notebook. A cell that only draws is folded, by the tag ``hide-input``.
Other tags on code cells say what they are:

============  ==================================================================================
``exercise``  one function, its body between nbgrader's marks; a check is added after it
``passages``  shows corpus text, so its output is never recorded
============  ==================================================================================
"""

import re
import shutil
from pathlib import Path

import joblib
import nbformat
from nbformat import NotebookNode, v4

from topicbook.errors import InputError, unknown
from topicbook.paths import PROJECT, writing
from topicbook.runs import notebooks
from topicbook.runs.cleanup import scratch_folder

COURSE = PROJECT / "book" / "course"
RECORDED = COURSE / "recorded"
SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)\n *### END SOLUTION", re.M | re.S)
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
NO_PASSAGES = "This cell shows passages of the corpus. Run the lesson to see them."


def lesson_names() -> list[str]:
    """Return the lessons in order, the capstone last."""
    return sorted(path.stem for path in COURSE.glob("[0-9]*.md"))


def exercise_names(name: str) -> list[str]:
    """Return the functions that a lesson asks for, in order."""
    exercises = notebooks.tagged(read_lesson(name), "exercise")
    return [cell.metadata.nbgrader.grade_id for cell in exercises]


def read_lesson(name: str) -> NotebookNode:
    """Return a lesson with its solutions and checks, as nbgrader expects an assignment's source."""
    from myst_nb.core.read import read_myst_markdown_notebook

    cells = []
    for cell in read_myst_markdown_notebook((COURSE / f"{name}.md").read_text("utf-8")).cells:
        cells.append(cell)
        if "exercise" in notebooks.tags(cell):
            function = re.findall(r"^def (\w+)", cell.source, re.M)[0]
            cell.metadata.nbgrader = _graded(function, grade=False, solution=True, locked=False)
            cells.append(_check_cell(function))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}, "lesson": name}
    return v4.new_notebook(cells=cells, metadata=nbformat.from_dict(metadata))


def _graded(name: str, **fields: object) -> NotebookNode:
    return nbformat.from_dict({"schema_version": 3, "grade_id": name, "task": False} | fields)


def _check_cell(function: str) -> NotebookNode:
    cell = v4.new_code_cell(f'check("{function}", {function})')
    cell.metadata.update(tags=["check"], editable=False, deletable=False)
    cell.metadata.nbgrader = _graded(
        f"check-{function}", grade=True, solution=False, locked=True, points=1
    )
    return cell


def blank(code: str) -> str:
    """Return an exercise without its solution."""
    return SOLUTION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()", code)


def handout(name: str, solutions: bool = False) -> NotebookNode:
    """Return a lesson as a notebook to work in. Links into the book become plain text."""
    notebook = read_lesson(name)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = re.sub(r"\[([^][]+)\]\(\.\./[^)]+\)", r"\1", _link_lessons(cell.source))
        elif not solutions:
            cell.source = blank(cell.source)
    return notebook


def write_course(folder: Path, solutions: bool = False) -> list[str]:
    """Write the notebooks that ``folder`` lacks, and return lines that say what was done."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder for the notebooks.")
    target, lines = folder / "solutions" if solutions else folder, []
    target.mkdir(parents=True, exist_ok=True)
    for name in lesson_names():
        path, text = target / f"{name}.ipynb", nbformat.writes(handout(name, solutions))
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except FileExistsError:
            lines.append(f"Kept {path}, which exists already.")
        else:
            lines.append(f"Wrote {path}")
    return [*lines, "Open the folder in JupyterLab. For a fresh notebook, rename yours and repeat."]


def _link_lessons(text: str) -> str:
    return re.sub(r"\]\((\d[\w-]+)\.md", r"](\1.ipynb", text)


def add_lessons(source: Path, work: Path | None) -> None:
    """Replace the lessons' sources in the staged book ``source`` by finished pages.

    With ``work``, a folder that lasts between builds, lessons that have changed are executed.
    Without, the recorded outputs are shown.
    """
    folder = source / COURSE.name
    shutil.rmtree(folder / RECORDED.name, ignore_errors=True)
    runs = map(recording, lesson_names()) if work is None else _fresh_runs(work)
    for name, run in zip(lesson_names(), runs, strict=True):
        page = _page(notebooks.with_outputs(read_lesson(name), run))
        nbformat.write(
            handout(name, solutions=True), source / notebooks.DOWNLOADS / f"{name}.ipynb"
        )
        link = f"{{download}}`Download this lesson </{notebooks.DOWNLOADS}/{name}.ipynb>`"
        page.cells.append(
            v4.new_markdown_cell(f"{link} as a notebook, with any solutions.", id="get")
        )
        nbformat.write(page, folder / f"{name}.ipynb")
        (folder / f"{name}.md").unlink()
    for path in folder.glob("*.md"):
        path.write_text(_link_lessons(path.read_text("utf-8")), "utf-8")


def _page(lesson: NotebookNode) -> NotebookNode:
    """Show each exercise blank, with its solution in a drop-down."""
    cells = []
    for cell in lesson.cells:
        cell.metadata.pop("nbgrader", None)
        if cell.cell_type == "markdown":
            cell.source = _link_lessons(cell.source)
        elif "exercise" in notebooks.tags(cell):
            cells.append(v4.new_code_cell(blank(cell.source), id=f"{cell.id}-blank"))
            cell.source = SOLUTION.sub(r"\2", cell.source)
            notebooks.fold(cell, "the solution", "hide-cell")
        elif "hide-input" in notebooks.tags(cell):
            notebooks.fold(cell, "the drawing code")
        if "check" not in notebooks.tags(cell):
            cells.append(cell)
    lesson.cells = cells
    return lesson


def _fresh_runs(work: Path) -> list[NotebookNode]:
    from topicbook.runs.execute import side_by_side

    return side_by_side(lambda name: _fresh(name, work), lesson_names(), "Executing the lessons")


def _fresh(name: str, work: Path) -> NotebookNode:
    """Execute a lesson, unless neither its code nor the library has changed since the last time."""
    from topicbook.runs.execute import library_digest

    lesson = read_lesson(name)
    code = [cell.source for cell in notebooks.code_cells(lesson)]
    kept = work / f"{name}.{joblib.hash((library_digest(), code))}.ipynb"
    if not kept.exists():
        run = _execute(lesson)
        work.mkdir(parents=True, exist_ok=True)
        for stale in work.glob(f"{name}.*"):
            stale.unlink()
        with writing(kept) as file:
            nbformat.write(run, file)
    return notebooks.read(kept)


def _execute(lesson: NotebookNode) -> NotebookNode:
    from topicbook.runs.execute import execute

    with scratch_folder() as scratch:
        nbformat.write(lesson, path := Path(scratch, "lesson.ipynb"))
        return execute(path, {}, {})


def recording(name: str) -> NotebookNode:
    """Return the recorded code and outputs of a lesson, provided that its code is still that."""
    path = RECORDED / f"{name}.json"
    if path.exists() and notebooks.same_code(run := notebooks.read(path), read_lesson(name)):
        return run
    raise InputError(
        f"The code of lesson {name} has no recorded outputs. Run: topicbook record-lessons {name}"
    )


def record_lessons(*names: str) -> None:
    """Execute these lessons, or all, and replace their recordings. Passages are left out."""
    RECORDED.mkdir(exist_ok=True)
    for name in names or lesson_names():
        if name not in lesson_names():
            raise unknown("lesson", name, lesson_names())
        lesson = read_lesson(name)
        run = notebooks.with_outputs(lesson, _execute(lesson))
        note = f'<div class="topicbook"><p class="table-caption">{NO_PASSAGES}</p></div>'
        for cell in notebooks.tagged(run, "passages"):
            cell.outputs = [v4.new_output("display_data", {"text/html": note})]
        run.cells = notebooks.code_cells(run)
        nbformat.write(run, RECORDED / f"{name}.json")
