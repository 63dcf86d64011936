"""An executed notebook as a report: the outputs of its tagged cells, without the code."""

from collections.abc import Collection
from html import escape
from typing import Any
from urllib.parse import quote

from nbformat import NotebookNode

from topicbook.paths import PACKAGE, PROJECT
from topicbook.runs.notebooks import tagged

#: The tag of the cells that fill each section, and the section's heading.
SECTIONS = {
    "answer": "",
    "next": "What to do next",
    "topics": "Topics",
    "words": "Words",
    "screening": "Screening",
    "evidence": "Evidence",
    "details": "Details of the method",
    "data": "Data",
    "settings": "Settings",
}
TABLE = "holds the numbers behind a table or figure."
FILES = {
    "documents.csv": "has every row of your file, with its results.",
    "topics.csv": "has a row for each topic.",
    "topic-names.csv": "is yours to edit: rename and merge topics there, and run again.",
    "to-label.csv": "is yours to edit: fill in its labels, and run again.",
    "reading-list.csv": "lists the unlabelled records, the likeliest to be wanted first.",
    "reading-list.ris": "is the same list for a reference manager.",
    "probably-mislabelled.csv": "lists the labels that are worth a second look.",
    "classifier.skops": "is the classifier, for <code>topicbook predict</code>.",
    "model.skops": "is the topic model, for <code>topicbook predict</code>.",
    "notebook.ipynb": "shows all the code that ran, with explanations.",
    "results.json": "records the answer, the settings and the versions.",
}


def report_sections(notebook: NotebookNode) -> dict[str, str]:
    """Return the HTML of each section of the report that has any, by its heading."""
    sections = {
        heading: "\n".join(
            output.get("data", {}).get("text/html", "")
            for cell in tagged(notebook, tag)
            for output in cell.get("outputs", ())
        )
        for tag, heading in SECTIONS.items()
    }
    return {heading: html for heading, html in sections.items() if html}


def title_of(notebook: NotebookNode, results: dict[str, Any]) -> str:
    """Return the title of a run as plain text: the notebook's heading, and the corpora."""
    heading = notebook.cells[0].source.partition("\n")[0].removeprefix("# ")
    return f"{heading} ({', '.join(results['names'])})"


def report_html(
    notebook: NotebookNode, results: dict[str, Any], files: Collection[str] = ()
) -> str:
    """Return the report: one file, with nothing to fetch."""
    sheets = PACKAGE / "report" / "report.css", PROJECT / "book" / "_static" / "outputs.css"
    style = "".join(sheet.read_text("utf-8") for sheet in sheets)
    body = "\n".join(
        f"<h2>{heading}</h2>{html}" if heading else html
        for heading, html in report_sections(notebook).items()
    )
    links = "".join(
        f'<li><a href="{escape(quote(name))}">{escape(name)}</a> {FILES.get(name, TABLE)}</li>'
        for name in sorted(files, key=lambda name: (name not in FILES, name))
    )
    body += f'<h2>Files</h2><ul class="files">{links}</ul>' if files else ""
    title = escape(title_of(notebook, results))
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{title}</title><style>{style}</style></head>\n'
        f"<body><h1>{title}</h1>\n{body}\n</body></html>\n"
    )
