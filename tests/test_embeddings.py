"""Sentence embeddings and their cache."""

import contextlib
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from topicbook import InputError
from topicbook.extras import has_neural, require
from topicbook.text import embeddings
from topicbook.text.embeddings import count_cut, embed

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["A cat sleeps.", "The kitten is napping.", "Taxes rose again.", "word " * 300, ""]
neural = pytest.mark.skipif(not has_neural(), reason="needs the neural extra")


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TOPICBOOK_CACHE", str(tmp_path))


@pytest.fixture
def encoded(monkeypatch):
    """Put a slow stand-in in place of the model, and list the texts that reach it."""
    seen = []

    def encode(encoder, texts):
        seen.extend(texts)
        time.sleep(0.1)
        return [(np.float32([len(text), 1]).tobytes(), 0) for text in texts]

    monkeypatch.setattr(embeddings, "_load", lambda *arguments: None)
    monkeypatch.setattr(embeddings, "_encode", encode)
    return seen


@neural
def test_vectors_are_the_models_own_and_come_quietly(capfd, monkeypatch):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)  # a notebook does get a bar
    vectors = embed(TEXTS, MODEL)
    assert capfd.readouterr() == ("", "")
    exact = require("sentence_transformers").SentenceTransformer(MODEL).encode(TEXTS)
    assert np.linalg.norm(vectors - exact, axis=1).max() < 0.03
    assert count_cut([*TEXTS, "word " * 254, "word " * 255], MODEL) == 2  # 256 with the two marks


@neural
def test_a_model_that_cannot_be_loaded(tmp_path):
    (tmp_path / "hollow").mkdir()
    with pytest.raises(InputError, match=r"hollow.*cannot be loaded"):
        embed(TEXTS, tmp_path / "hollow")


def test_another_process_reads_any_selection_without_torch(encoded):
    embed(["a", "bb", "ccc"], MODEL)
    script = f"""
import sys
from topicbook import extras, models
from topicbook.text.embeddings import embed
assert embed(["ccc", "a", "ccc"], {MODEL!r})[:, 0].tolist() == [3, 1, 3]
extras.has_neural(), [getattr(models, name) for name in models.model_names()]
assert not {{"torch", "umap"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_each_text_is_embedded_once_even_by_two_callers(encoded):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(embed, [["a", "bb", "a"], ["bb", None]])
    assert sorted(encoded) == ["", "a", "bb"]
    assert (first[1] == second[0]).all()


def test_a_changed_folder_or_a_damaged_cache_is_embedded_again(encoded, tmp_path):
    (folder := tmp_path / "model").mkdir()
    embed(["a"], folder)
    (folder / "weights").write_text("new")
    embed(["a"], folder)
    for file in tmp_path.glob("embeddings/*.sqlite"):
        file.write_text("damaged" * 100)
    embed(["a"], folder)
    embed(["a"], folder)
    assert encoded == ["a"] * 3


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE texts SET vector = substr(vector, 1, 4)",
        "UPDATE texts SET vector = zeroblob(8)",
        "UPDATE texts SET vector = 'text', cut = NULL",
        "UPDATE texts SET cut = 1",
        "ALTER TABLE texts RENAME COLUMN vector TO other",
        "truncate",
    ],
)
def test_damage_is_a_miss_and_is_repaired(damage, encoded, tmp_path):
    embed(["abc"])
    (file,) = tmp_path.glob("embeddings/*.sqlite")
    if damage == "truncate":
        file.write_bytes(file.read_bytes()[:5000])
    else:
        with contextlib.closing(sqlite3.connect(file)) as db, db:
            db.execute(damage)
    assert embed(["abc"]).tolist() == [[3, 1]]
    assert count_cut(["abc"]) == 0
    assert encoded == ["abc"] * 2


def test_a_missing_package_gives_the_install_command():
    with pytest.raises(InputError, match=r'pip install "\.\[neural\]"'):
        require("a_package_that_is_not_there")
