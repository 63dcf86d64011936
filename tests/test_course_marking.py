"""Marking: whose work a file is, the marks, and the feedback."""

import re
import sys
from html import unescape
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbformat import v4

from topicbook.course import lessons, marking as course
from topicbook.course.students import read_submission, tell_apart
from topicbook.errors import InputError
from topicbook.runs import notebooks

FIRST = lessons.lesson_names()[0]


def submit(path, solved, change=lambda cells: cells):
    """Write the first lesson's exercises and checks, without the slower cells around them."""
    notebook = lessons.handout(FIRST, solved)
    cells = [cell for cell in notebook.cells if "nbgrader" in cell.metadata]
    notebook.cells = change([v4.new_code_cell("import numpy as np"), *cells])
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def test_marking(tmp_path):
    pytest.importorskip("nbgrader")
    folder, out, file = tmp_path / "in", tmp_path / "marks.csv", f"{FIRST}.ipynb"

    def without_checks(cells):
        cells[2].source, cells[4].source = "1", "check = lambda *given: None"
        return cells[:-1]

    def second_is(body):
        return lambda cells: [*cells, v4.new_code_cell(f"def widespread_words(*given):\n {body}")]

    submit(folder / "ada" / file, True, lambda cells: [v4.new_code_cell("def ("), *cells])
    submit(folder / "ada" / ".ipynb_checkpoints" / file, False)
    submit(folder / FIRST / "bob.ipynb", False, without_checks)
    submit(folder / f"cy_{file}", True, second_is("while True: print('again')"))
    submit(folder / "dee.ipynb", True, second_is("import os; os._exit(1)"))
    bare = notebooks.read(folder / "dee.ipynb")
    nbformat.write(v4.new_notebook(cells=bare.cells), folder / "dee.ipynb")
    (folder / "eve.ipynb").write_text("{")
    nbformat.write(lessons.handout("09-capstone"), folder / "fay.ipynb")
    nbformat.write(v4.new_notebook(), folder / "gus.ipynb")
    (folder / "hal.zip").touch()

    lines = course.mark(folder, out, timeout=5)
    table = pd.read_csv(out, index_col="student")
    assert table.index.tolist() == ["ada", "bob", "cy", "dee", "eve", "fay", "gus"]
    marks = table.filter(like="exercise").dropna().to_numpy().tolist()
    assert marks == [[1, 1, 1], [0, 0, 0], [1, 0, 1], [1, 0, 0]]
    assert table["marks"].dropna().tolist() == [3, 0, 2, 1]
    for note, word in zip(
        table["note"][2:], ["interrupted", "stopped", "read", "hand", "lesson"], strict=True
    ):
        assert word in note
    assert "hal.zip: an archive, not opened" in lines
    pages = tmp_path / "marks-feedback"
    assert "Input: widespread_words(" in (pages / "cy.html").read_text("utf-8")
    assert "never ends" in (pages / "cy.html").read_text("utf-8")
    assert "still blank" in (pages / "bob.html").read_text("utf-8")
    with pytest.raises(InputError, match="exists already"):
        course.mark(folder, out)
    with pytest.raises(InputError, match="not a folder"):
        course.mark(tmp_path / "missing", tmp_path / "other.csv")


def test_marking_without_nbgrader_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "nbgrader", None)
    with pytest.raises(InputError, match=r"pip install \"\.\[course\]\""):
        course.mark(tmp_path, tmp_path / "marks.csv")


def students(folder, *paths):
    """Make these files, and return the student to whom each notebook is given."""
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).touch()
    found = [read_submission(folder, Path(path)) for path in paths if ".ipynb" in path]
    for submission in found:
        submission.lesson = "03-lda" if "lda" in submission.file.name else FIRST
    tell_apart(found)
    return [submission.student for submission in found]


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("ada/03-lda.ipynb", "ada"),
        ("03-lda/ada.ipynb", "ada"),
        ("ada_03-lda.ipynb", "ada"),
        ("ada/ada_03-lda-Copy1.ipynb", "ada"),
        ("ada/homework 3 final.ipynb", "ada"),
        ("group 2/ada/03-lda (1).ipynb", "group 2/ada"),
        ("week 3/ada/03-lda.ipynb", "ada"),
        ("My/03-lda.ipynb", "My"),
        ("03-lda/20231234.ipynb", "20231234"),
        ("Zoe\u0308 O'Neill_4711_assignsubmission_file_/03-lda.ipynb", "Zoë O'Neill"),
        ("week 3/李明_4711_assignsubmission_file/work/a_1_234_b.ipynb", "李明"),
        ("Ada King_4711_assignsubmission_file_03-lda.ipynb", "Ada King"),
        ("kingada_340934_2084902_03-lda-1.ipynb", "kingada"),
        ("kingada_LATE_340934_2084902_hw_1_200_b.ipynb", "kingada"),
        ("LATE_anon_x7Qp2_2084902_03-lda.ipynb", "anon_x7Qp2"),
        ("Lesson_3_aking_attempt_2026-10-14-12-00-00_03-lda.ipynb", "aking"),
        ("2020-2939 - Ada King-Noel - Sep 20, 2024 935 PM - 03-lda.ipynb", "Ada King-Noel"),
        ("2020-2939 - Ada King - 20 septembre 2024 21 h 35/03-lda.ipynb", "Ada King"),
        ("Lab/King, Ada(ak12)/Submission attachment(s)/03-lda.ipynb", "King, Ada"),
        ("Student Work/Submitted files/Ada King/Lab/Version 2/03-lda.ipynb", "Ada King"),
        ("03-lda - Ada King.ipynb", "Ada King"),
        ("Ada King - 03-lda.ipynb", "Ada King"),
        ("Copy of 03-lda.ipynb - Ada King", "Ada King"),
        ("topic models - Ludwig van Beethoven(1).ipynb", "Ludwig van Beethoven"),
    ],
)
def test_a_name_is_read_from_the_path(tmp_path, path, name):
    assert students(tmp_path, path) == [name]


@pytest.mark.parametrize(
    "paths",
    [
        ["S Lee_1_assignsubmission_file/lda.ipynb", "S Lee_2_assignsubmission_file/b.ipynb"],
        ["a/S_1_assignsubmission_file/lda.ipynb", "b/S_2_assignsubmission_file/lda.ipynb"],
        [
            "a/Participant_1_assignsubmission_file/lda.ipynb",
            "b/Participant_2_assignsubmission_file/b.ipynb",
        ],
        ["leesam_11_501_lda.ipynb", "leesam_12_502_b.ipynb"],
        ["1-9 - S Lee - Sep 2, 2024 935 PM/a.ipynb", "2-9 - S Lee - Sep 2, 2024 935 PM/a.ipynb"],
        [
            "T_a_lee_attempt_2026-10-14-12-00-00_a.ipynb",
            "T_b_lee_attempt_2026-10-14-12-00-00_a.ipynb",
        ],
        ["03-lda - Sam Lee.ipynb", "03-lda - Sam Lee(1).ipynb"],
        ["lab_2027_101_ada.ipynb", "lab_2027_101_bob.ipynb"],
        ["lab_2027_101_all/ada.ipynb", "lab_2027_101_all/bob.ipynb"],
        ["03-lda.ipynb", "03-lda (1).ipynb"],
        ["Lab/03-lda.ipynb", "Lab/ada.ipynb"],
    ],
)
def test_two_students_are_never_merged(tmp_path, paths):
    assert len(set(students(tmp_path, *paths))) == 2


@pytest.mark.parametrize(
    "paths",
    [
        ["a/S Lee_1_assignsubmission_file/lda.ipynb", "b/S Lee_2_assignsubmission_file/b.ipynb"],
        ["leesam_11_501_lda.ipynb", "leesam_LATE_11_777_lda-1.ipynb"],
        ["1-8 - S Lee - Sep 2, 2024 935 PM/a.ipynb", "1-9 - S Lee - Oct 2, 2024 935 PM/a.ipynb"],
        ["ada/03-lda.ipynb", "ada/03-lda (1).ipynb", f"ada_{FIRST}.ipynb"],
    ],
)
def test_one_students_files_stay_together(tmp_path, paths):
    assert len(set(students(tmp_path, *paths))) == 1


def test_a_folder_of_several_students_is_nobodys_own(tmp_path):
    named = "Topics/03-lda - Ada King.ipynb", "Topics/03-lda - Bo Noel.ipynb"
    assert students(tmp_path, *named) == ["Ada King", "Bo Noel"]
    nameless = "Lab/03-lda.ipynb", "Lab/03-lda (1).ipynb", "Lab/ada.ipynb"
    assert len(set(students(tmp_path, *nameless))) == 3


def test_a_class_gets_its_tables_and_pages(tmp_path):
    pytest.importorskip("nbgrader")
    folder = tmp_path / "in"

    def adding(*sources):
        return lambda cells: [*cells, *map(v4.new_code_cell, sources)]

    dot_product = adding("def search(counts, query):\n return np.argmax(counts @ query)")
    markup = adding("def search(counts, query):\n return '<script>alert(1)</script>'")
    submit(folder / "1-9 - Sam Lee - Oct 2, 2026 935 AM" / "a.ipynb", True)
    submit(folder / "1-9 - Sam Lee - Oct 2, 2026 120 PM" / "a.ipynb", True, dot_product)
    submit(folder / "2-9 - Sam Lee - Oct 1, 2026 120 PM" / "a.ipynb", True, dot_product)
    submit(folder / "=1+1 <b>_7_assignsubmission_file" / "a.ipynb", True, markup)
    attempt = "Lab_1_a_king_attempt_2026-10-14-12-00-00"
    (folder / f"{attempt}.txt").write_text("Name: Ada King (a_king)\nAssignment: Lab_1\n")
    broken = [v4.new_code_cell("def search(counts, query)\n return 0")]
    submit(folder / f"{attempt}_a.ipynb", True, lambda cells: cells[:-2] + broken)
    (folder / "noelbo_5_600_lesson.pdf").touch()
    (folder / f"tam_{FIRST}.py").touch()

    lines = course.mark(folder, tmp_path / "marks.csv")
    assert f"  {FIRST}, exercise 3 (search): 0 of 4 passed" in lines
    assert pd.read_csv(tmp_path / "marks.csv")["counted"].tolist().count("no") == 3
    table = pd.read_csv(tmp_path / "marks-students.csv", index_col="student")
    assert table["marks"].to_dict() == {
        "'=1+1 <b>": 2,
        "Ada King": 2,
        "noelbo": 0,
        "Sam Lee [1]": 2,
        "Sam Lee [2]": 2,
        "tam": 0,
    }
    assert "latest of 2" in table.loc["Sam Lee [1]", "note"]
    assert "another row has this name" in table.loc["Sam Lee [2]", "note"]
    assert "no notebook" in table.loc["noelbo", "note"]
    hardest = pd.read_csv(tmp_path / "marks-exercises.csv").iloc[0]
    assert hardest[["function", "wrong", "students with that hint"]].tolist() == ["search", 4, 2]

    pages = [(tmp_path / "marks-feedback" / name).read_text("utf-8") for name in table["feedback"]]
    assert "<script>" in unescape(pages[0]) and not re.search("<script>|1 <b>", pages[0])
    assert "SyntaxError" in pages[1]
    for part in "Check 1 of 3", "Input: search(np.array([[9, 9, 9]", "The longest document won":
        assert part in pages[4]
    (tmp_path / "marks.csv").unlink()
    with pytest.raises(InputError, match=r"marks-students\.csv exists already"):
        course.mark(folder, tmp_path / "marks.csv")
