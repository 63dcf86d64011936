"""Timing and inputs that the benchmarks share."""

import contextlib
import functools
import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

import topicbook as tb
from topicbook.text.tokens import shared_tokenizer
from topicbook.text.weighting import token_lists

warnings.simplefilter("ignore")


@functools.cache
def prepared(name, min_count=6):
    """Return a corpus without its emptied documents, its counts, and the same as token lists."""
    corpus, words = tb.load_corpus(name), tb.TextVectorizer(min_count=min_count)
    counts = words.fit_transform(corpus.texts)
    filled = counts.getnnz(axis=1) > 0
    return corpus.take(filled), counts[filled], token_lists(counts[filled])


def timed(function, repeats=3, warm=False):
    """Return the median processor time of ``function(seed)``, and its results, with no cache."""
    seconds, results = [], []
    for seed in range(-warm, repeats):
        shutil.rmtree(os.environ["TOPICBOOK_FITS"], ignore_errors=True)
        shared_tokenizer.cache_clear()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            start = time.process_time()
            results.append(function(abs(seed)))
            seconds.append(time.process_time() - start)
    return float(np.median(seconds[warm:])), results[warm:]


def nmi(corpus, labellings):
    return float(
        np.mean([normalized_mutual_info_score(corpus.labels, found) for found in labellings])
    )


def row(work, corpus, peer, target, ours, theirs, quality, equal=True):
    """Return one comparison. ``equal`` says whether our quality is as good as the target asks."""
    result = {"work": work, "corpus": corpus, "peer": peer, "target": target}
    result |= {"ours": ours, "theirs": theirs, "quality": quality, "equal": bool(equal)}
    print(f"{theirs / ours:7.1f}x", result, flush=True)
    return result


def in_new_process(setup, statement, **environment):
    """Return the processor seconds of a statement in a new Python, and that Python's peak MB."""
    code = (
        f"import time\nimport topicbook as tb\n{setup}\nstart = time.process_time()\n"
        f"{statement}\nprint(time.process_time() - start)\n"
        "print(next(l for l in open('/proc/self/status') if l.startswith('VmHWM')).split()[1])"
    )
    shutil.rmtree(os.environ["TOPICBOOK_FITS"], ignore_errors=True)
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        check=True,
        stdout=subprocess.PIPE,
    )
    seconds, kilobytes = done.stdout.split()[-2:]
    return float(seconds), int(kilobytes) / 1024


class Cost(NamedTuple):
    """The seconds of a command, and the peak memory of the largest of its processes."""

    processor: float
    wall: float
    megabytes: float


def whole_process(*command, **environment):
    """Run a command in an empty folder with the default threads, and return its cost."""
    shutil.rmtree(os.environ["TOPICBOOK_FITS"], ignore_errors=True)
    inherited = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, Path(__file__).with_name("cost.py"), *command],
            cwd=folder,
            env=inherited | {"XDG_DATA_HOME": folder} | environment,
            capture_output=True,
            text=True,
        )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(*map(float, done.stdout.split()))
