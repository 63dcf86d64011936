"""What the terminal shows while a notebook runs in a process of its own."""

import re
import sys
from typing import Any

from nbformat import NotebookNode

from topicbook.waits import Step

HEADING = re.compile(r"^#{1,3} (?:\d+\. )?(.+)", re.MULTILINE)


class Watcher:
    """Name the notebook's section in ``step``, or show the notebook's own status line there.

    It stands in for the notebook's standard error. Whole lines, such as warnings, are passed on.
    """

    def __init__(self, step: Step) -> None:
        self.step = step

    def on_cell_start(self, cell: NotebookNode, **_: Any) -> None:
        """Take the latest heading for the name of what is being done."""
        if cell.cell_type == "markdown" and (headings := HEADING.findall(cell.source)):
            self.step.label = f"Running: {headings[-1]}"

    def write(self, text: str) -> None:
        """Receive what the notebook has written. A status line starts with a carriage return."""
        lines, _, rest = text.rpartition("\n")
        if lines:
            print(re.sub(r"\r.*\r", "", lines), file=sys.stderr)
        if "\r" in rest:
            self.step.inner_line = rest.rpartition("\r")[2].strip()
        else:
            sys.stderr.write(rest)

    def flush(self) -> None:
        """Do nothing, since nothing is held back."""
