"""Building the book: gather the pages in a scratch folder, and hand that to jupyter-book."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import joblib
import yaml

from topicbook.book import explorers, generated
from topicbook.book.pages import add_recorded_pages
from topicbook.book.recording import RECORDED, method_notebooks
from topicbook.course.lessons import add_lessons
from topicbook.errors import InputError
from topicbook.paths import PROJECT
from topicbook.runs import folders, notebooks, parameters
from topicbook.runs.cleanup import remove_abandoned, scratch_folder
from topicbook.runs.execute import library_digest, run_notebook, side_by_side
from topicbook.waits import waiting

MARKER = ".topicbook-build"


def build_book(out: Path, *, execute: bool = True) -> Path:
    """Build the book into ``out/html`` and return its front page. Any warning fails the build.

    With ``execute``, the starter runs are executed, and shown with the user's own under "Your
    runs". Without, nothing is executed and nothing from this machine gets into the book.
    """
    if out.exists() and not (out / MARKER).exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} exists and is not a topicbook build. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    (out / MARKER).touch()
    remove_abandoned(out)
    with folders.lock(out), scratch_folder(out) as scratch:
        source = Path(scratch, "source")
        recordings = shutil.ignore_patterns(RECORDED.name, explorers.RECORDED.name)
        shutil.copytree(PROJECT / "book", source, ignore=recordings)
        shutil.copy(PROJECT / "_config.yml", source)
        (source / notebooks.DOWNLOADS).mkdir()
        add_recorded_pages(source)
        add_lessons(source, out / "lessons" if execute else None)
        runs = _starter_runs(out / "starter") | folders.remembered() if execute else {}
        generated.write_all(source, runs)
        _write_contents(source, runs)

        command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
        strict = ["--warningiserror", "--nitpick", "--keep-going", "--quiet"]
        with waiting("Making the pages"):
            done = subprocess.run([*command, source, *strict], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(
                f"jupyter-book failed:\n{done.stderr.partition('Traceback')[0] or done.stderr}"
            )
        shutil.rmtree(out / "html", ignore_errors=True)
        (source / "_build" / "html").rename(out / "html")
    return out.resolve() / "html" / "index.html"


def _starter_runs(folder: Path) -> dict[str, Path]:
    """Execute each method with its starter settings, unless nothing behind that has changed."""
    names = method_notebooks()
    side_by_side(lambda name: _starter_run(name, folder / name), names, "Executing the notebooks")
    return {f"starter-{name}": folder / name for name in names}


def _starter_run(name: str, out: Path) -> None:
    values = parameters.preset(name, "starter")
    cells = notebooks.code_cells(notebooks.read(parameters.notebook_path(name)))
    inputs = joblib.hash((library_digest(), [cell.source for cell in cells], values))
    if (folders.read_results(out) or {}).get("inputs") != inputs:
        run_notebook(name, values, out, overwrite=True, inputs=inputs)


def _write_contents(source: Path, runs: dict[str, Path]) -> None:
    contents: dict[str, Any] = yaml.safe_load((PROJECT / "_toc.yml").read_text("utf-8"))
    for part in contents["parts"]:
        if part["chapters"][0]["file"] == "runs/index":
            part["chapters"] += [{"file": f"runs/{name}"} for name in runs]
    (source / "_toc.yml").write_text(yaml.safe_dump(contents), "utf-8")
