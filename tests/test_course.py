"""The course: its lessons, as notebooks and as pages."""

import re
import shutil

import nbformat
import pytest
from click.testing import CliRunner

from topicbook.course import commands as course_commands, lessons
from topicbook.errors import InputError
from topicbook.runs import notebooks

NAMES = lessons.lesson_names()
FIRST = NAMES[0]


def test_nine_lessons_have_all_their_parts_and_the_capstone_comes_last():
    assert NAMES[9:] == ["09-capstone"]
    for name in NAMES[:9]:
        assert len(notebooks.tagged(lessons.read_lesson(name), "check")) >= 3
        text = (lessons.COURSE / f"{name}.md").read_text("utf-8")
        for part in "You will learn", "You need", "show.figure", "## Summary", "../reproductions/":
            assert part in text, (name, part)


def test_student_notebooks_hold_no_solution_and_no_dead_link(tmp_path):
    assert CliRunner().invoke(course_commands.course, [str(tmp_path)]).exit_code == 0
    assert sorted(path.stem for path in tmp_path.iterdir()) == NAMES
    for path in tmp_path.iterdir():
        nbformat.validate(notebook := notebooks.read(path))
        assert "SOLUTION" not in path.read_text("utf-8")
        for cell in notebooks.tagged(notebook, "exercise"):
            assert cell.source.endswith(
                '"""\n    # YOUR CODE HERE\n    raise NotImplementedError()'
            )
        prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        assert all((tmp_path / link).exists() for link in re.findall(r"\]\(([^)]+)\)", prose))


def test_nothing_is_overwritten(tmp_path):
    mine = tmp_path / f"{FIRST}.ipynb"
    mine.write_text("my work")
    assert lessons.write_course(tmp_path)[0].startswith("Kept")
    lessons.write_course(tmp_path, solutions=True)
    assert mine.read_text() == "my work"
    assert "BEGIN SOLUTION" in (tmp_path / "solutions" / mine.name).read_text("utf-8")
    with pytest.raises(InputError, match="is a file"):
        lessons.write_course(mine)


@pytest.mark.parametrize("name", NAMES)
def test_the_recording_is_of_todays_code_and_holds_no_passage(name):
    recorded = notebooks.with_outputs(lessons.read_lesson(name), lessons.recording(name))
    for cell in notebooks.tagged(recorded, "passages"):
        assert [lessons.NO_PASSAGES in o.data["text/html"] for o in cell.outputs] == [True]
    assert "topic-card" not in nbformat.writes(recorded)


@pytest.fixture
def book(tmp_path, monkeypatch):
    """Stage a private copy of the course. Executing a lesson only notes its name."""
    copy = shutil.copytree(lessons.COURSE, tmp_path / "course")
    monkeypatch.setattr(lessons, "COURSE", copy)

    def build(work):
        executed = []
        monkeypatch.setattr(
            lessons, "_execute", lambda nb: executed.append(nb.metadata.lesson) or nb
        )
        shutil.copytree(copy, tmp_path / "source" / "course", dirs_exist_ok=True)
        (tmp_path / "source" / notebooks.DOWNLOADS).mkdir(exist_ok=True)
        lessons.add_lessons(tmp_path / "source", work)
        return sorted(executed)

    return build


def edit(name, old, new):
    path = lessons.COURSE / f"{name}.md"
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def test_the_published_page_has_todays_prose_and_recorded_outputs(book, tmp_path):
    edit(FIRST, "never reads", "cannot read")
    assert book(None) == []
    page = notebooks.read(tmp_path / "source" / "course" / f"{FIRST}.ipynb")
    assert "cannot read" in page.cells[0].source
    assert "<img" in nbformat.writes(page)
    assert ["return" in cell.source for cell in notebooks.tagged(page, "hide-cell")] == [True] * 3
    edit(FIRST, "min_df=3", "min_df=4")
    with pytest.raises(InputError, match=f"record-lessons {FIRST}"):
        book(None)


def test_a_build_executes_only_what_has_changed(book, tmp_path):
    assert book(tmp_path / "work") == NAMES
    edit(FIRST, "min_df=3", "min_df=4")
    edit(NAMES[1], "Allow an hour", "Allow a day")
    assert book(tmp_path / "work") == [FIRST]
