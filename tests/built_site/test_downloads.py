"""The notebooks that the site offers for download."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from topicbook.book import recording
from topicbook.course.lessons import lesson_names


def test_every_notebook_on_the_site_runs_as_it_is_outside_the_checkout(built, tmp_path):
    offered = [Path(shutil.copy(file, tmp_path)) for file in built.rglob("*.ipynb")]
    assert {file.stem for file in offered} == {*recording.method_notebooks(), *lesson_names()}

    def execute(file):
        command = [sys.executable, "-m", "papermill", file.name, f"out-{file.name}"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.stderr[-2000:] if done.returncode else ""

    with ThreadPoolExecutor(2) as threads:
        assert "".join(threads.map(execute, offered)) == ""
