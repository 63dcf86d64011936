import gc
import operator
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import joblib
import pytest

import topicbook as tb
from topicbook import cache
from topicbook.chapters.planted import planted_texts
from topicbook.tasks import run_tasks


@pytest.fixture(autouse=True)
def fits(tmp_path, monkeypatch):
    monkeypatch.setenv("TOPICBOOK_FITS", str(tmp_path / "fits"))
    return tmp_path / "fits"


def test_an_interrupted_call_resumes(fits):
    with pytest.raises(ZeroDivisionError):
        run_tasks(operator.truediv, [(1,), (2,), (0,)], shared=(8,))
    before = len(cache.loaded)
    assert run_tasks(operator.truediv, [(1,), (2,), (4,)], shared=(8,)) == [8, 4, 2]
    assert len(cache.loaded) == before + 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:3],
        lambda content: b"",
        lambda content: content.replace(b"abab", b"abba"),
        lambda content: b"cno_such_module\nthing\n.",
        lambda content: pickle.dumps("a whole pickle of something else"),
    ],
)
def test_a_damaged_entry_is_a_miss(damage, fits):
    run_tasks(operator.mul, [("ab", 2)])
    (entry,) = fits.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert run_tasks(operator.mul, [("ab", 2)]) == ["abab"]


def test_the_key_follows_data_and_parameters(planted):
    counts = planted[0]
    keys = {
        cache.key(X, tb.models.LDA(k))
        for X, k in [(counts, 2), (counts.copy(), 2), (counts, 3), (2 * counts, 2)]
    }
    assert len(keys) == 3


@pytest.mark.parametrize("file", ["tasks.py", "languages.py", "gsdmm.py", "copies.py"])
def test_the_key_follows_all_the_code_that_a_fit_can_call(file, monkeypatch):
    before, read = cache.key(tb.models.LDA()), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * (path.name == file))
    cache._code_hash.cache_clear()
    assert cache.key(tb.models.LDA()) != before
    cache._code_hash.cache_clear()


def test_a_change_to_the_users_own_code_is_never_hidden_by_the_cache(planted, monkeypatch):
    def labels():
        return tb.Sweep(planted[0], OwnModel(), n_jobs=1).fits([3])[3].labels

    first = labels()
    monkeypatch.setattr(OwnModel, "_label", lambda self, counts, weights: weights.argmin(axis=1))
    assert (labels() != first).all()


class OwnModel(tb.models.LDA):
    pass


def test_what_names_a_file_is_not_cached(tmp_path):
    (tmp_path / "stop.txt").write_text("cat")
    for stop_words in (tmp_path / "stop.txt", str(tmp_path / "stop.txt")):
        assert cache.key(tb.TextVectorizer(stop_words=stop_words)) is None
    assert cache.key(tb.BlendedClassifier(str(tmp_path))) is None
    assert cache.key(tb.BlendedClassifier(vectorizer=tb.TextVectorizer(stop_words=["cat"])))


@pytest.fixture
def client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_a_dask_cluster_gives_the_serial_result_though_a_worker_is_killed(
    client, fits, monkeypatch
):
    texts, model = planted_texts(n_documents=400)[0], tb.models.SklearnLDA(max_iter=3)
    options = {"k_range": range(2, 16), "model": model, "criterion": "aicdr"}
    victim, done_at_kill = next(iter(client.run(os.getpid).values())), []

    def kill_midway():
        while len(list(fits.glob("?" * 32))) < 2:
            time.sleep(0.01)
        os.kill(victim, signal.SIGKILL)
        done_at_kill.append(len(list(fits.glob("?" * 32))))

    threading.Thread(target=kill_midway, daemon=True).start()
    with joblib.parallel_config("dask"):
        on_cluster = tb.choose_k(texts, **options).curve
    assert done_at_kill[0] < 15 and victim not in client.run(os.getpid).values()
    monkeypatch.setenv("TOPICBOOK_FITS", str(fits / "serial"))
    assert on_cluster.equals(tb.choose_k(texts, n_jobs=1, **options).curve)


def test_the_corpus_goes_to_a_cluster_once_however_many_batches_follow(client):
    sweep = tb.k_selection.make_sweep(planted_texts(n_documents=400)[0])
    with (
        joblib.parallel_config("dask"),
        pytest.importorskip("distributed").get_task_stream() as ran,
    ):
        for k in range(2, 8, 2):
            sweep.fits([k, k + 1])
            gc.collect()
            time.sleep(0.2)  # for the scheduler to drop whatever has been let go
    assert [task["key"] for task in ran.data].count(f"data-{cache.content_hash(sweep.counts)}") == 1


def test_the_command_fits_on_a_scheduler_and_gives_the_serial_tables(
    client, cli, tmp_path, monkeypatch
):
    def run(out, *options):
        monkeypatch.setenv("TOPICBOOK_FITS", str(tmp_path / f"{out}-fits"))
        done = cli("run", "aicdr", "--corpus", "20-newsgroups-2", "--out", tmp_path / out, *options)
        assert done.returncode == 0, done.stderr
        return {file.name: file.read_bytes() for file in (tmp_path / out).glob("*.csv")}

    quick = ["-p", "k_max", 4, "-p", "n_seeds", 1]
    with pytest.importorskip("distributed").get_task_stream() as ran:
        on_cluster = run("cluster", *quick, "--scheduler", client.scheduler.address)
    assert ran.data and on_cluster and on_cluster == run("serial", *quick, "-p", "n_jobs", 1)


def test_importing_the_package_and_the_command_loads_nothing_heavy():
    code = "import sys, topicbook.cli; print({'numpy', 'sklearn', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("n_jobs", [1, -1])
def test_a_cluster_of_one_thread(n_jobs):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(dashboard_address=None, **options) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config("dask"),
    ):
        assert run_tasks(pow, [(2,), (3,)], shared=(5,), n_jobs=n_jobs, cached=False) == [25, 125]
