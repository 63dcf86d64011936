"""Sentence embeddings and their cache."""

import contextlib
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special
from sklearn.metrics.pairwise import paired_cosine_distances

from topicbook import InputError
from topicbook.extras import has_neural, require
from topicbook.text import eight_bit, embeddings
from topicbook.text.embeddings import MULTILINGUAL_MINILM, count_cut, embed
from topicbook.text.multilingual_encoder import MultilingualEncoder

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["A cat sleeps.", "The kitten is napping.", "Taxes rose again.", "word " * 300, ""]
IN_MANY_LANGUAGES = [
    *TEXTS,
    "  Die Straße ist leer, und die Läden haben geschlossen.\n",
    "Дети читают сказки перед сном. " * 9,
    "今天下雨，比赛推迟到明天。",
    "القطار يصل في الصباح",
    "x",
    "🙂 <b>42</b>",
]
neural = pytest.mark.skipif(not has_neural(), reason="needs the neural extra")


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TOPICBOOK_CACHE", str(tmp_path))


@pytest.fixture
def encoded(monkeypatch):
    """Put a slow stand-in in place of the model, and list the texts that reach it."""
    seen = []

    def encode(texts, n_threads):
        if "interrupt" in texts:
            raise KeyboardInterrupt
        seen.extend(texts)
        time.sleep(0.1)
        return [(np.float32([len(text), 1]), False) for text in texts]

    monkeypatch.setattr(embeddings, "_load", lambda *arguments: SimpleNamespace(encode=encode))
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
@pytest.mark.parametrize("is_old_processor", [False, True])
def test_the_multilingual_encoder_agrees_with_sentence_transformers(is_old_processor, monkeypatch):
    if is_old_processor:
        monkeypatch.setattr(eight_bit, "has_instructions", lambda name: False)
        monkeypatch.setattr(eight_bit, "has_bfloat16", lambda: False)
    vectors, cut = zip(*MultilingualEncoder().encode(IN_MANY_LANGUAGES, 1), strict=True)
    peer = require("sentence_transformers").SentenceTransformer(MULTILINGUAL_MINILM)
    exact = peer.encode(IN_MANY_LANGUAGES)
    assert paired_cosine_distances(vectors, exact).max() < 0.002
    assert np.allclose(np.linalg.norm(vectors, axis=1), np.linalg.norm(exact, axis=1), rtol=0.02)
    assert list(cut) == [len(ids) > 128 for ids in peer.tokenizer(IN_MANY_LANGUAGES)["input_ids"]]


@neural
@pytest.mark.parametrize("model", [MULTILINGUAL_MINILM, MODEL])
def test_a_vector_depends_on_no_other_text_nor_on_the_cores_or_the_cache(
    model, tmp_path, monkeypatch
):
    texts = IN_MANY_LANGUAGES + [f"{n} " + "green tea " * n for n in range(1, 70, 3)]
    torch = require("torch")
    threads = torch.get_num_threads()
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)
    alone = np.vstack([embed([text], model) for text in texts])
    for n_cores in (1, 3):
        monkeypatch.setenv("TOPICBOOK_CACHE", str(tmp_path / str(n_cores)))
        monkeypatch.setattr("joblib.cpu_count", lambda n=n_cores: n)
        order = np.random.default_rng(n_cores).permutation(len(texts))
        embed(texts[::5], model)
        assert np.array_equal(embed([texts[i] for i in order], model), alone[order])
    assert torch.get_num_threads() == threads


@neural
def test_integers_and_floats_give_the_same_product_close_to_the_exact_one(monkeypatch):
    random = np.random.default_rng(0)
    x, weight, bias = (random.standard_normal(s, np.float32) for s in [(7, 1536), (64, 1536), 64])
    x[0], x[1], x[2] = 0, abs(x[1]), -abs(x[2])
    product = eight_bit.Linear(weight, bias)(x)
    monkeypatch.setattr(eight_bit, "has_instructions", lambda name: False)
    assert np.array_equal(eight_bit.Linear(weight, bias)(x), product)
    assert abs(product - (x @ weight.T + bias)).max() < 0.05 * product.std()


def test_the_polynomial_gives_gelu():
    x = np.linspace(-10, 10, 2001, dtype=np.float32)[None]
    assert abs(eight_bit._gelu(x.copy()) - x * special.ndtr(x)).max() < 5e-4


@neural
def test_with_a_gpu_the_multilingual_model_goes_to_sentence_transformers(monkeypatch):
    monkeypatch.setattr(embeddings, "has_gpu", lambda: True)
    monkeypatch.setattr(embeddings, "TorchEncoder", lambda model: f"{model} on the GPU")
    assert embeddings._load.__wrapped__(MULTILINGUAL_MINILM, "").endswith("on the GPU")


def test_an_interrupted_call_resumes_after_its_last_whole_chunk(encoded):
    texts = [str(n) for n in range(embeddings.CHUNK + 5)]
    with pytest.raises(KeyboardInterrupt):
        embed([*texts, "interrupt"])
    assert len(encoded) == embeddings.CHUNK
    embed(texts)
    assert encoded == texts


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
