"""Embedding and whole runs on Dask workers that share no folder with the client."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from huggingface_hub import constants

from topicbook.chapters.planted import planted_texts
from topicbook.extras import has_neural, require
from topicbook.text import embeddings, vector_cache
from topicbook.text.embeddings import ENGLISH_MINILM, MULTILINGUAL_MINILM, embed

distributed = pytest.importorskip("distributed")
OTHER_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [f"Text {n}, über {'green tea ' * (n % 9)}" for n in range(30)]
neural = pytest.mark.skipif(not has_neural(), reason="needs the neural extra")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The only folder of the workers."""
    folder = tmp_path_factory.mktemp("workers")
    yield folder
    shutil.rmtree(folder)  # it holds copies of the models


@pytest.fixture(scope="module")
def client(home):
    """Two workers that cannot reach the hub."""
    own = {name: str(home / name) for name in ("HF_HOME", "TOPICBOOK_CACHE", "TOPICBOOK_FITS")}
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    variables = kept | own | {"HOME": str(home), "TMPDIR": str(home), "HF_HUB_OFFLINE": "1"}
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        contextlib.ExitStack() as workers,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        for _ in range(2):
            worker = subprocess.Popen(command, cwd=home, env=variables, stderr=subprocess.DEVNULL)
            workers.callback(workers.enter_context(worker).kill)
        client.wait_for_workers(2, timeout=120)
        yield client


@pytest.fixture
def serial(tmp_path, monkeypatch):
    """Embed here, and leave an empty cache for the cluster's turn."""

    def vectors(model):
        monkeypatch.setenv("TOPICBOOK_CACHE", str(tmp_path / "serial"))
        found = embed(TEXTS, model)
        monkeypatch.setenv("TOPICBOOK_CACHE", str(tmp_path / "client"))
        monkeypatch.setattr(embeddings, "CHUNK", 8)
        return found

    return vectors


def give_to_workers(model, home):
    name = f"models--{model.replace('/', '--')}"
    if not (copy := home / "HF_HOME" / "hub" / name).exists():
        shutil.copytree(Path(constants.HF_HUB_CACHE, name), copy, symlinks=True)


@contextlib.contextmanager
def tasks_done(client):
    """List the names of the tasks that the workers finish."""
    names = []
    with distributed.get_task_stream(client) as stream:
        yield names
    names += [str(task["key"]) for task in stream.data if task["status"] == "OK"]


@pytest.mark.parametrize(
    "model",
    [ENGLISH_MINILM, *(pytest.param(m, marks=neural) for m in (MULTILINGUAL_MINILM, OTHER_MODEL))],
)
def test_the_workers_embed_and_the_client_keeps_the_same_vectors(
    model, client, home, serial, monkeypatch
):
    expected = serial(model)
    give_to_workers(model, home)
    monkeypatch.setattr(embeddings, "_load", None)  # the client cannot embed now
    with joblib.parallel_config("dask", client=client):
        assert np.array_equal(embed(TEXTS, model), expected)
    assert np.array_equal(embed(TEXTS, model), expected)
    assert not (home / "TOPICBOOK_CACHE").exists()


def test_an_interrupted_call_resumes(client, home, serial, monkeypatch):
    expected, write = serial(ENGLISH_MINILM), vector_cache.write
    give_to_workers(ENGLISH_MINILM, home)
    written = []

    def write_and_interrupt_once(file, records):
        write(file, records)
        written.append(records)
        if len(written) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(vector_cache, "write", write_and_interrupt_once)
    with joblib.parallel_config("dask", client=client):
        with pytest.raises(KeyboardInterrupt):
            embed(TEXTS, ENGLISH_MINILM)
        assert np.array_equal(embed(TEXTS, ENGLISH_MINILM), expected)
    assert sorted(text for records in written for text in records) == sorted(TEXTS)


def test_the_client_embeds_if_the_workers_cannot_get_the_model(client, home, serial):
    expected = serial(ENGLISH_MINILM)
    shutil.rmtree(home / "HF_HOME", ignore_errors=True)
    client.run(lambda: __import__("topicbook.text.embeddings").text.embeddings._load.cache_clear())
    with (
        joblib.parallel_config("dask", client=client),
        pytest.warns(UserWarning, match="a worker cannot.*cannot be fetched"),
    ):
        assert np.array_equal(embed(TEXTS, ENGLISH_MINILM), expected)


@neural
def test_the_client_embeds_with_a_model_in_a_folder(client, serial, tmp_path):
    require("sentence_transformers").SentenceTransformer(OTHER_MODEL).save(str(tmp_path / "own"))
    expected = serial(tmp_path / "own")
    with joblib.parallel_config("dask", client=client), tasks_done(client) as names:
        assert np.array_equal(embed(TEXTS, tmp_path / "own"), expected)
    assert names == []


@pytest.mark.parametrize("notebook", ["topic_map", "classify"])
def test_a_run_embeds_and_fits_on_the_workers_and_gives_the_serial_table(
    notebook, client, home, cli, tmp_path, monkeypatch
):
    texts, topics = planted_texts(n_documents=120)
    labels = [f"class {topic}" if n % 6 else "" for n, topic in enumerate(topics)]
    pd.DataFrame({"text": texts, "label": labels}).to_csv(tmp_path / "texts.csv", index=False)

    def run(out, *options):
        monkeypatch.setenv("TOPICBOOK_CACHE", str(tmp_path / f"{out}-cache"))
        monkeypatch.setenv("TOPICBOOK_FITS", str(tmp_path / f"{out}-fits"))
        reading = ["--corpus", "texts.csv", "--language", "en"]
        done = cli("run", notebook, *reading, "--out", out, *options, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return (tmp_path / out / "documents.csv").read_bytes()

    expected = run("serial", "-p", "n_jobs", 1)
    give_to_workers(ENGLISH_MINILM, home)
    with tasks_done(client) as names:
        assert run("cluster", "--scheduler", client.scheduler.address) == expected
    assert any("_embed_chunk" in name for name in names)
    assert any("_serially" in name for name in names)
