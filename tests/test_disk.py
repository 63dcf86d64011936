"""Keeping the caches within their limit, and ``topicbook cache``."""

import operator
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from topicbook import InputError, cache, disk
from topicbook.tasks import run_tasks
from topicbook.text import embed, vector_cache

A, B, C, D = (letter * 32 for letter in "abcd")


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("TOPICBOOK_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("TOPICBOOK_FITS")
    monkeypatch.delenv(disk.LIMIT_VARIABLE, raising=False)
    return tmp_path / "cache"


def add_fit(name, last_used):
    cache.store(name, bytes(100_000))
    os.utime(file := disk.folder("fits") / name, (last_used, last_used))
    return file


def add_embeddings(model, last_used):
    file = vector_cache.file_of(model)
    file.parent.mkdir(parents=True, exist_ok=True)
    vector_cache.write(file, {"a text": (bytes(90_000), 0)})
    os.utime(file, (last_used, last_used))
    return file


def make_pruning_due(root):
    (root / "locks" / "next-pruning").unlink()


def test_adding_a_fit_drops_what_was_used_longest_ago(root, monkeypatch):
    files = [add_fit(A, 1), add_embeddings("read", 2), add_embeddings("old", 3)]
    files += [add_fit(B, 4), add_fit(C, 5)]
    assert cache.load(A) and embed(["a text"], "read").size
    monkeypatch.setenv(disk.LIMIT_VARIABLE, "0.00035")
    make_pruning_due(root)
    cache.store(D, "small")
    assert [file.exists() for file in files] == [True, True, False, False, True]


def test_a_run_keeps_what_it_has_just_stored_and_does_not_prune_at_every_fit(root, monkeypatch):
    old = add_fit(A, 1)
    monkeypatch.setenv(disk.LIMIT_VARIABLE, "0")
    monkeypatch.setattr(disk, "REST", 1e9)
    make_pruning_due(root)
    cache.store(B, "new")
    assert not old.exists() and cache.load(B) == "new"
    old = add_fit(A, 1)
    cache.store(C, "newer")
    assert old.exists()


def test_embeddings_that_are_being_written_stay(cli):
    file = add_embeddings("model", 1)
    with disk.lock(file):
        assert "Files left" in cli("cache", "clear").stdout and file.exists()
    disk.prune(0)
    assert not file.exists()


@pytest.mark.parametrize("how", ["prune", "clear"])
def test_only_our_own_files_are_deleted(how, root, tmp_path, monkeypatch, cli):
    monkeypatch.setenv("TOPICBOOK_CACHE", str(tmp_path / "elsewhere"))
    outside = [add_fit(C, 1), add_embeddings("linked", 1)]
    monkeypatch.setenv("TOPICBOOK_CACHE", str(root))
    monkeypatch.setenv("TOPICBOOK_FITS", str(root))
    ours = [add_fit(A, 2), add_embeddings("model", 2)]
    names = ["thesis.txt", B, f"{D}/{A}", "corpora/lenta/news.csv", f"embeddings/{B}.v2.sqlite"]
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("The user's own.")
    with closing(sqlite3.connect(root / "embeddings" / f"{A}.sqlite")) as database:
        database.execute("CREATE TABLE texts (title)")
    (root / C).symlink_to(outside[0])
    (root / "embeddings" / outside[1].name).symlink_to(outside[1])
    before = set(tmp_path.rglob("*"))
    if how == "prune":
        disk.prune(0)
    else:
        assert cli("cache", "clear").returncode == 0
    assert before - set(tmp_path.rglob("*")) == set(ours)


def test_a_link_to_a_folder_is_not_followed(root, tmp_path, cli):
    root.mkdir()
    for name in ("fits", "embeddings"):
        (tmp_path / name).mkdir()
        (root / name).symlink_to(tmp_path / name)
    files = [add_fit(A, 1), add_embeddings("model", 1)]
    disk.prune(0)
    assert cli("cache", "clear").stdout.count("a link") == 2
    assert all(file.exists() for file in files)


def test_the_command_shows_the_caches_and_clears_them_by_name(root, cli):
    assert cli("cache").returncode == 0 and not root.exists()
    fit, _, vectors = add_fit(A, 1), add_fit(B, 1), add_embeddings("model", 1)
    shown = cli("cache").stdout
    assert f"0.2 MB  {root / 'fits'}" in shown and f"0.1 MB  {root / 'embeddings'}" in shown
    assert "limit of 4 GB" in shown and str(root / "corpora") in shown
    assert cli("cache", "clear", "corpora").returncode == 2
    assert "Deleted 0.2 MB of fits" in cli("cache", "clear", "fits").stdout
    assert not fit.exists() and vectors.exists()


@pytest.mark.parametrize("given", ["4GB", "-1", "nan"])
def test_a_limit_that_is_no_size_is_refused_and_deletes_nothing(given, monkeypatch):
    file = add_fit(A, 1)
    monkeypatch.setenv(disk.LIMIT_VARIABLE, given)
    with pytest.raises(InputError, match="TOPICBOOK_CACHE_GB must be a number"):
        cache.store(B, "value")
    assert file.exists()


def test_results_stay_right_while_other_processes_prune():
    script = "from topicbook import disk\nprint(flush=True)\nwhile True: disk.prune(0)"
    others = [
        subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) for _ in range(2)
    ]
    try:
        for other in others:
            other.stdout.readline()
        for _ in range(5):
            found = run_tasks(operator.neg, [(n,) for n in range(40)], n_jobs=1)
            assert found == [-n for n in range(40)]
        assert [other.poll() for other in others] == [None, None]
    finally:
        for other in others:
            other.kill()
            other.communicate()


def test_the_command_loads_nothing_heavy():
    code = "import sys, topicbook.cli, topicbook.disk; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
