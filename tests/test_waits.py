"""The status line: what it shows, where, and that it leaves nothing behind."""

import io
import os
import subprocess
import sys
import threading

import nbformat
import pytest

from topicbook import waits
from topicbook.compiling import MESSAGE
from topicbook.runs.watching import Watcher


class Terminal(io.StringIO):
    """Stands in for a terminal, and lets a test wait until some text has been drawn."""

    def __init__(self):
        super().__init__()
        self.written = threading.Condition()

    def isatty(self):
        return True

    def write(self, text):
        with self.written:
            super().write(text)
            self.written.notify_all()

    def shows(self, text):
        with self.written:
            return self.written.wait_for(lambda: text in self.getvalue().split("\r")[-1], 20)


@pytest.fixture
def terminal(monkeypatch):
    """Call this inside the test, since pytest sets standard error between a fixture and a test."""

    def attach(delay=0):
        monkeypatch.setattr(waits, "DELAY", delay)
        monkeypatch.setattr(waits, "INTERVAL", 0.01)
        monkeypatch.setattr(sys, "stderr", Terminal())
        return sys.stderr

    return attach


def test_a_slow_item_shows_its_bar_while_it_runs_and_the_line_is_wiped(terminal):
    screen = terminal()
    for item in waits.progress("abcd", "Reading"):
        if item == "b":
            assert screen.shows("Reading: 25%")
    *_, wiped, last = screen.getvalue().split("\r")
    assert wiped.isspace() and last == "" and "\n" not in screen.getvalue()


def test_the_line_shows_the_outermost_bar_or_else_the_newest_step(terminal):
    screen = terminal()
    with waits.waiting("Running"), waits.waiting("Loading"):
        assert screen.shows("Loading (")
        with waits.waiting("Folds", 5), waits.waiting("Words", 9):
            assert screen.shows("Folds: 0%")


def test_a_short_wait_shows_nothing_unless_it_is_urgent(terminal):
    screen = terminal(delay=1000)
    with waits.waiting("Folds", 5):
        threading.Event().wait(0.1)
        assert screen.getvalue() == ""
        with waits.waiting("Compiling", urgent=True):
            assert screen.shows("Compiling")


def test_a_log_file_gets_no_status_line(terminal, monkeypatch):
    screen = terminal()
    monkeypatch.setattr(screen, "isatty", lambda: False)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    with waits.waiting("Reading"):
        threading.Event().wait(0.1)
    assert screen.getvalue() == ""


def test_compiling_is_announced_the_first_time_only(tmp_path):
    code = (
        "import sys, topicbook as tb, topicbook.waits as w; sys.stderr.isatty = lambda: True; "
        "w.INTERVAL = 0.001; tb.models.LDA(2).fit([[1, 0], [0, 1]])"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "COLUMNS": "100"}
    first, later = (
        subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True).stderr
        for _ in range(2)
    )
    assert MESSAGE.encode() in first and MESSAGE.encode() not in later


def test_a_run_names_its_section_or_its_notebooks_own_step_and_passes_warnings_on(capsys):
    watcher = Watcher(step := waits.Step("Starting"))
    watcher.on_cell_start(nbformat.v4.new_markdown_cell("## Steps\n\n### 2. Count the stems\nWe"))
    watcher.on_cell_start(nbformat.v4.new_code_cell("# a comment"))
    assert step.line(80).startswith("Running: Count the stems (")
    watcher.write("\rFolds: 20%  \rFolds: 40%  ")
    assert step.line(80) == "Folds: 40%"
    watcher.write("\r      \rUserWarning: take care\n\r      \r")
    assert step.line(80).startswith("Running: Count the stems (")
    assert capsys.readouterr().err == "UserWarning: take care\n"
