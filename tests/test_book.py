"""The recordings, and the pages that are made from them."""

from pathlib import Path

import nbformat
import pytest

from topicbook.book import pages, recording
from topicbook.runs import notebooks, parameters


@pytest.mark.parametrize("name", parameters.notebook_names())
def test_a_recording_is_current_and_holds_nothing_private(name):
    assert recording.reasons_to_rerecord(name) == []
    source = notebooks.read(parameters.notebook_path(name))
    assert not any(cell.outputs for cell in notebooks.code_cells(source))
    recorded = notebooks.read(recording.recorded_folder(name) / "notebook.ipynb")
    outputs = [output for cell in notebooks.code_cells(recorded) for output in cell.outputs]
    assert {output.output_type for output in outputs} == {"display_data"}
    assert not any("<li>" in output.data["text/html"] for output in outputs)  # top documents
    assert not (recording.recorded_folder(name) / "documents.csv").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "reasons"),
    [
        (
            "dbscan_lda_svm.ipynb",
            "run.finish()",
            "run.finish(a=1)",
            ["its code cells have changed"],
        ),
        ("dbscan_lda_svm.ipynb", "squeeze", "press", []),
        ("experiments.py", "[1, 10, 100]", "[1, 10, 99]", ["experiments.py has changed"]),
        ("experiments.py", "Whether its score", "If its score", []),
        ("claims.toml", "limit = 92.2", "limit = 82.2", ["claims.toml has changed"]),
        ("table-2.csv", "class", "group", ["table-2.csv has changed"]),
        ("dbscan_lda_svm.paper.yaml", "n_repeats: 10", "n_repeats: 9", ["n_repeats has changed"]),
    ],
)
def test_what_makes_a_recording_stale(file, old, new, reasons, monkeypatch):
    read_text, edited = Path.read_text, []

    def read_edited(path, *arguments):
        text = read_text(path, *arguments)
        edited.append(path.name == file and old in text)
        return text.replace(old, new) if path.name == file else text

    monkeypatch.setattr(Path, "read_text", read_edited)
    monkeypatch.setattr(notebooks, "read", lambda path: nbformat.reads(path.read_text("utf-8"), 4))
    assert recording.reasons_to_rerecord("replications/dbscan_lda_svm") == reasons and any(edited)


def test_a_change_in_the_librarys_results_makes_a_recording_stale(monkeypatch):
    monkeypatch.setattr("topicbook.classification.latent_topics.normalize", lambda X, norm: X)
    (reason,) = recording.reasons_to_rerecord("replications/dbscan_lda_svm")
    assert reason.startswith("decisions has moved")


def test_prose_comes_from_the_source_and_the_answer_comes_first():
    recorded = notebooks.read(recording.recorded_folder("aicdr") / "notebook.ipynb")
    recorded.cells[0].source = "# Outdated"
    title, answer, *_ = pages.recorded_page("aicdr", recorded).cells
    assert "AICDR" in title.source and "lead-answer" in answer.outputs[0].data["text/html"]


def test_a_repository_address_gives_launch_links(monkeypatch, tmp_path):
    (tmp_path / "_config.yml").write_text(
        "repository: {url: 'https://github.com/a/b.git', branch: main}"
    )
    monkeypatch.setattr(pages, "PROJECT", tmp_path)
    text = pages._ways_to_run("aicdr")
    assert "mybinder.org/v2/gh/a/b/main?labpath=notebooks/aicdr.ipynb" in text
    assert "colab.research.google.com/github/a/b/blob/main/notebooks/aicdr.ipynb" in text
