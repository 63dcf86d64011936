"""A recorded run as a page of the book."""

import shutil
from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode, v4

from topicbook.book.recording import page_name, recorded_folder
from topicbook.paths import PROJECT
from topicbook.report.tables import without_long_cells
from topicbook.runs import folders, notebooks, parameters


def add_recorded_pages(source: Path) -> None:
    """Write a page for each recorded run into the staged book ``source``."""
    for name in parameters.notebook_names():
        if (recording := recorded_folder(name) / folders.NOTEBOOK).exists():
            target = source / f"{page_name(name)}.ipynb"
            target.parent.mkdir(exist_ok=True)
            page = recorded_page(name, notebooks.read(recording))
            if not name.startswith(parameters.REPLICATIONS):
                shutil.copy(parameters.notebook_path(name), source / notebooks.DOWNLOADS)
                page.cells.append(v4.new_markdown_cell(_ways_to_run(name), id="run-it"))
            nbformat.write(page, target)


def recorded_page(name: str, recording: NotebookNode) -> NotebookNode:
    """Return today's prose with the recorded outputs, and the answer moved up under the title.

    A method's code stays in view. In a replication, long cells are folded.
    """
    today = notebooks.read(parameters.notebook_path(name))
    is_current = notebooks.same_code(today, recording)
    page = notebooks.with_outputs(today, recording) if is_current else recording
    for output in (output for cell in notebooks.code_cells(page) for output in cell.outputs):
        if "text/html" in output.get("data", ()):
            output.data["text/html"] = without_long_cells(output.data["text/html"])
    answer = v4.new_code_cell("# The answer", id="answer")  # a cell with no code would be dropped
    answer.metadata.tags = ["remove-input"]
    for cell in notebooks.tagged(page, "answer"):
        answer.outputs, cell.outputs = answer.outputs + cell.outputs, []
    if name.startswith(parameters.REPLICATIONS):
        for cell in notebooks.code_cells(page):
            if cell.source.count("\n") > 6:
                notebooks.fold(cell, "the code")
    page.cells.insert(1, answer)
    return page


def _ways_to_run(name: str) -> str:
    """Offer the notebook for download, and in Binder and Colab if the project is on GitHub."""
    text = (
        f"## Run this page\n\n{{download}}`Download the notebook </{notebooks.DOWNLOADS}/{name}"
        ".ipynb>`, and run it wherever topicbook is [installed](../guide/install.md)."
    )
    repository = yaml.safe_load((PROJECT / "_config.yml").read_text("utf-8"))["repository"]
    url, branch = repository["url"].rstrip("/").removesuffix(".git"), repository["branch"]
    if project := url.partition("github.com/")[2]:
        path = f"notebooks/{name}.ipynb"
        text += (
            " Or open it in "
            f"[Binder](https://mybinder.org/v2/gh/{project}/{branch}?labpath={path}) or "
            f"[Colab](https://colab.research.google.com/github/{project}/blob/{branch}/{path}). In "
            f"Colab, run this first:\n\n```text\n%pip install git+{url}@{branch}\n```"
        )
    return text
