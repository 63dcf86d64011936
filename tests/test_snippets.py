"""Every snippet of the README, the front page and the guide runs, page by page in a new folder.

A snippet that names a new kind of file, or a new variable, needs a line in ``snippets.py``.
"""

import ast
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import snippets
import yaml

from topicbook.paths import PROJECT
from topicbook.report.claims import Claim


def make_target_exists(command):
    targets = re.findall(r"^([\w-]+):", (PROJECT / "Makefile").read_text("utf-8"), re.M)
    assert {word for word in command.split()[1:] if "=" not in word} <= set(targets)


def extras_exist(command):
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    (extras,) = re.findall(r"""install (?:-e )?["']?\.(?:\[(.+)\])?["']?$""", command)
    assert set(filter(None, extras.split(","))) <= set(project["optional-dependencies"])


def names_a_folder_or_an_address(command):
    assert re.fullmatch(r"(git clone|cd|source) \S+( \S+)?", command)


#: What a test cannot run, why not, and what is checked instead.
NOT_RUN = {
    r"^make\b": ("makes an environment, or runs these tests", make_target_exists),
    r"^(python3? -m )?pip\b": ("changes the environment of these tests", extras_exist),
    r"^(git clone|cd|source) ": ("gets or enters the checkout", names_a_folder_or_an_address),
    r"SLURMCluster": ("needs a SLURM cluster", ast.parse),
}
PAGES = {page.name: snippets.find(page.read_text("utf-8")) for page in snippets.PAGES}


@pytest.fixture(scope="module")
def table():
    return snippets.starter_table()


@pytest.fixture
def scheduler():
    """A Dask scheduler on this machine, which stands in for any that a snippet names."""
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def run(table, tmp_path, monkeypatch, request):
    """Run snippets one after another, as a reader would in one folder and one Python session."""
    programs, namespace, supplied = Path(sys.executable).parent, snippets.variables(table), set()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "notebooks").symlink_to(PROJECT / "notebooks")
    (tmp_path / ".venv").symlink_to(programs.parent)

    def run(language, code):
        for pattern, (_, check) in NOT_RUN.items():
            if re.search(pattern, code):
                return check(code)
        code = re.sub(r"tcp://[\w.:-]+", lambda _: request.getfixturevalue("scheduler"), code)
        if language in ("bash", "python"):
            snippets.supply_files(code, table, tmp_path, supplied)
        if language == "bash":
            done = subprocess.run(["bash", "-c", code], capture_output=True, text=True)
            assert done.returncode == 0, f"{code}\n{done.stderr[-2000:]}"
        elif language == "python":
            exec(compile(code, "snippet", "exec"), namespace)
        elif language == "toml":
            for claim in tomllib.loads(code).get("claims", {}).values():
                Claim(1, **claim).stated_rule()
        elif language == "yaml":
            yaml.safe_load(code)
        else:
            assert language == "text", f"Name the language of this block, or call it text:\n{code}"

    return run


@pytest.mark.parametrize("page", [name for name, found in PAGES.items() if found])
def test_the_snippets_of_a_page_run(page, run):
    for snippet in PAGES[page]:
        run(*snippet)


def test_snippets_are_found_in_lists_and_without_their_comments():
    page = (
        "1. Do this:\n\n   ```python\n   if a:\n       b()\n   ```\n\n```{include} x.md\n```\n\n"
        "```bash\n# first\nls \\\n-l  # long\npwd\n```\n"
    )
    assert snippets.find(page) == [
        ("python", "if a:\n    b()"),
        ("bash", "ls  -l"),
        ("bash", "pwd"),
    ]
    assert sum(map(len, PAGES.values())) > 20


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("bash", "topicbook inspect abstracts.csv --colour red"),
        ("bash", "make pdf"),
        ("bash", 'pip install ".[gpu]"'),
        ("python", "tb.choose_K(texts)"),
        ("", "topicbook inspect abstracts.csv"),
    ],
)
def test_a_wrong_snippet_fails(language, code, run):
    with pytest.raises((AssertionError, AttributeError)):
        run(language, code)
