"""Whole processes as users start them: the notebooks, growth with the corpus, the book, installing.

Each has the default settings and threads, and no fit in its cache. Embeddings and compiled code are
made beforehand, and have rows of their own.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from harness import whole_process

import topicbook as tb
from topicbook.paths import PROJECT
from topicbook.text.passages import choose_encoder, embed_whole

PROGRAM = Path(sys.executable).with_name("topicbook")
NOTEBOOKS = ["topic_map", "classify", "aicdr", "dbscan_lda_svm", "age_classification", "entm_ts"]
SHORT_TEXTS = ["ag-news", "biomedical", "google-news", "clinc150", "banking77"]


def _as_file(table, folder):
    """Write a table of texts and labels, and put the texts' embeddings in the cache."""
    embed_whole(table["text"], choose_encoder("auto", "en"))
    table.to_csv(file := Path(folder, f"{len(table)}.csv"), index=False)
    return file


def _sample(name, n, folder):
    corpus = tb.load_corpus(name).sample(n)
    return _as_file(pd.DataFrame({"text": corpus.texts, "label": corpus.labels}), folder)


def _run(name, file, program=PROGRAM, **environment):
    out = ["--out", f"{file}-{name}", "--overwrite"]
    return whole_process(program, "run", name, "--corpus", file, *out, **environment)


def notebooks():
    rows = {name: {"Notebook": name} for name in NOTEBOOKS}
    for corpus, n in [(corpus, n) for n in (300, 7000) for corpus in ("ag-news", "biomedical")]:
        with tempfile.TemporaryDirectory() as folder:
            file = _sample(corpus, n, folder)
            for name in NOTEBOOKS:
                if n == 300:
                    _run(name, file)  # so that all is compiled
                rows[name][f"{n:,} of {corpus}"] = _run(name, file).processor
    return rows.values()


def compilation():
    """What compiling adds to a first run: of each notebook alone, and of all six in turn."""
    with tempfile.TemporaryDirectory() as folder:
        file = _sample("ag-news", 300, folder)

        def compiling(names):
            kernels = tempfile.mkdtemp(dir=folder)
            first, later = (
                sum(_run(name, file, NUMBA_CACHE_DIR=kernels).processor for name in names)
                for _ in range(2)
            )
            return {"First time": first, "Later": later, "Difference": first - later}

        for name in NOTEBOOKS:
            yield {"Notebook": name} | compiling([name])
        yield {"Notebook": "all six"} | compiling(NOTEBOOKS)


def growth():
    """Five corpora of short texts, mixed. A text's class is its corpus, and 30% have that label."""
    parts = [pd.DataFrame({"text": tb.load_corpus(n).texts, "label": n}) for n in SHORT_TEXTS]
    mixed = pd.concat(parts).drop_duplicates("text").sample(frac=1, random_state=0)
    mixed["label"] = mixed["label"].where([row % 10 < 3 for row in range(len(mixed))])
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        _run("classify", _as_file(mixed.head(500), folder))  # so that all is compiled
        for n in (5000, 50_000):
            for work, cost in _costs(_as_file(mixed.head(n), folder)).items():
                rows.setdefault(work, {"Work": work})
                rows[work] |= {f"Seconds, {n:,}": cost.processor, f"MB, {n:,}": cost.megabytes}
    return rows.values()


def _costs(file):
    def python(statement, **environment):
        code = f"import topicbook as tb; c = tb.read_corpus({str(file)!r}); {statement}"
        return whole_process(sys.executable, "-c", code, **environment)

    embed = "tb.text.embed(c.texts, 'Xenova/all-MiniLM-L6-v2')"
    costs = {"Python: embed": python(embed, TOPICBOOK_CACHE=f"{file}-cache")}
    for name, fit, load in [
        ("topic_map", "tb.models.TopicMap().fit(c.texts)", "load_model"),
        ("classify", "tb.BlendedClassifier().fit(c.texts, c.labels)", "load_classifier"),
    ]:
        run = f"{file}-{name}"
        costs[f"topicbook run {name}"] = _run(name, file)
        costs[f"Python: fit, as in {name}"] = python(fit)
        costs[f"topicbook predict ({name})"] = whole_process(PROGRAM, "predict", run, file)
        costs[f"Python: predict ({name})"] = python(f"tb.runs.{load}({run!r}).predict(c.texts)")
    return costs


def book():
    """`make book` with no cached corpus, fit, embedding or kernel, and then again."""
    with tempfile.TemporaryDirectory() as folder:
        fresh = dict.fromkeys(["XDG_DATA_HOME", "NUMBA_CACHE_DIR", "TOPICBOOK_CACHE"], folder)
        for state in ("cold", "nothing changed"):
            cost = whole_process(PROGRAM, "build", "--out", f"{folder}/book", **fresh)
            yield {"make book": state, "Seconds": cost.wall}


def install():
    """A base install into a new environment, which must then write three reports without torch."""
    with tempfile.TemporaryDirectory() as folder:
        file, venv = _sample("ag-news", 300, folder), Path(folder, "venv")
        build = [sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, PROJECT]
        subprocess.run(build, check=True, capture_output=True)
        (wheel,) = Path(folder).glob("*.whl")
        for source, name in {"a wheel": wheel, "a git URL": f"git+{PROJECT.as_uri()}"}.items():
            shutil.rmtree(venv, ignore_errors=True)
            subprocess.run([sys.executable, "-m", "venv", venv], check=True)
            cost = whole_process(
                venv / "bin" / "pip", "install", "--no-cache-dir", name, PYTHONPATH=""
            )
            size = sum(path.lstat().st_size for path in venv.glob("lib/**/*"))
            if any(venv.glob("lib/*/site-packages/torch")):
                raise RuntimeError("The base install brought torch.")
            for notebook in NOTEBOOKS[:3]:
                _run(notebook, file, venv / "bin" / "topicbook", PYTHONPATH="")
            yield {
                "From": source,
                "Seconds": cost.wall,
                "Packages": len(list(venv.glob("lib/*/site-packages/*.dist-info"))),
                "MB on disk": size / 1e6,
                "Reports written": len(list(Path(folder).glob("*/report.html"))),
            }
            for run in Path(folder).glob("*.csv-*"):
                shutil.rmtree(run)
