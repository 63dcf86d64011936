"""The runs that the book shows, in ``book/reproductions``: recording them, and finding stale ones.

A replication is recorded with its paper settings, and a method notebook with its defaults.
"""

import ast
import hashlib
import importlib
import re
import shutil
import tomllib
from pathlib import Path
from typing import Any

import nbformat
import numpy as np

from topicbook.chapters.planted import shared_fingerprint
from topicbook.errors import InputError
from topicbook.paths import PACKAGE, PROJECT
from topicbook.runs import folders, notebooks, parameters
from topicbook.runs.cleanup import scratch_folder
from topicbook.runs.execute import run_notebook

RECORDED = PROJECT / "book" / "reproductions"
#: These tables quote the corpus, so no recording keeps them.
WITH_PASSAGES = {"documents.csv", "reading-list.csv", "to-label.csv", "probably-mislabelled.csv"}


def page_name(name: str) -> str:
    """Return the page of a notebook, as the table of contents names it."""
    is_replication = name.startswith(parameters.REPLICATIONS)
    return f"{RECORDED.name if is_replication else 'methods'}/{Path(name).name}"


def recorded_folder(name: str) -> Path:
    """Return the folder of a notebook's recorded run."""
    return RECORDED / page_name(name).removeprefix(f"{RECORDED.name}/")


def record(name: str) -> Path:
    """Execute a notebook, and replace its recorded run. No passage of a corpus is kept."""
    target, source = recorded_folder(name), notebooks.read(parameters.notebook_path(name))
    inputs = {
        "settings": _values(name),
        "sources": _sources(name),
        "fingerprint": fingerprint(name),
    }
    with scratch_folder() as run:
        results = run_notebook(name, _values(name), run, overwrite=True, **inputs)
        if results["replication"] and not results["claims"]:
            raise InputError(
                f"The paper settings of {name} do not name the corpora it is judged on."
            )
        folders.update_results(run, **_times(results, folders.read_results(target) or {}))
        with folders.replacing(target, overwrite=True) as kept:
            page = notebooks.with_outputs(source, notebooks.read(run / folders.NOTEBOOK))
            nbformat.write(page, kept / folders.NOTEBOOK)
            for file in [run / folders.RESULTS, *run.glob("*.csv")]:
                if file.name not in WITH_PASSAGES:
                    shutil.copy(file, kept)
    return target


def _values(name: str) -> dict[str, Any]:
    values = parameters.preset(name, "paper") if name.startswith(parameters.REPLICATIONS) else {}
    return values | {"show_documents": False}


def _times(new: dict[str, Any], old: dict[str, Any]) -> dict[str, float]:
    """A cold run gives the cold time. One that drew on the cache keeps that, and adds its own."""
    if not new["results_from_cache"]:
        return {"cold_seconds": new["seconds"]}
    same = all(old.get(key) == new[key] for key in ("parameters", "fingerprint"))
    kept = {"cold_seconds": old["cold_seconds"]} if same and "cold_seconds" in old else {}
    return kept | {"cached_seconds": new["seconds"]}


def fingerprint(name: str) -> dict[str, float]:
    """Return a few cheap results that move when the library would give a chapter other results."""
    if not (PACKAGE / "chapters" / Path(name).name / "__init__.py").exists():
        return shared_fingerprint()
    chapter = importlib.import_module(f"topicbook.chapters.{Path(name).name}")
    return shared_fingerprint() | chapter.fingerprint()


def _sources(name: str) -> dict[str, str]:
    """Return a checksum for each file of a replication's package, claims and printed numbers."""
    if not name.startswith(parameters.REPLICATIONS):
        return {}
    code = (PACKAGE / "chapters" / Path(name).name).glob("*.py")
    data = (PROJECT / "data" / "papers" / Path(name).name).glob("[!.]*")
    return {
        file.name: hashlib.sha256(_without_prose(file).encode()).hexdigest()[:16]
        for file in sorted([*code, *data])
    }


def _without_prose(file: Path) -> str:
    """Return a file's content less comments and docstrings, which change no result."""
    text = file.read_text("utf-8")
    if file.suffix != ".py":
        return repr(tomllib.loads(text)) if file.suffix == ".toml" else text
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return re.sub(r"""['"]""", "", ast.unparse(tree))  # versions of Python choose other quotes


def reasons_to_rerecord(name: str) -> list[str]:
    """Say how a recorded run differs from today's notebook, settings, chapter and library."""
    results = folders.read_results(recorded_folder(name))
    if results is None:
        return ["it has no recorded run"]
    reasons = []
    recorded = notebooks.read(recorded_folder(name) / folders.NOTEBOOK)
    if not notebooks.same_code(recorded, notebooks.read(parameters.notebook_path(name))):
        reasons.append("its code cells have changed")
    for field, today in {"settings": _values(name), "sources": _sources(name)}.items():
        keys = sorted(today.keys() | results[field].keys())
        reasons += [f"{k} has changed" for k in keys if today.get(k) != results[field].get(k)]
    for key, value in fingerprint(name).items():
        before = results["fingerprint"].get(key, np.nan)
        if not np.isclose(value, before, rtol=0.01, atol=1e-3):
            reasons.append(f"{key} has moved from {before:.4g} to {value:.4g}")
    return reasons


def method_notebooks() -> list[str]:
    """Return the names of the method notebooks."""
    return [name for name in parameters.notebook_names() if "/" not in name]
