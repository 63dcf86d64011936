"""Run the benchmarks, all or those named, and write their rows to book/measurements.

Each benchmark runs in a new process with one thread, and replaces only its own file, so an
interrupted set resumes with the names that are left.
"""

import importlib
import importlib.metadata
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from topicbook.paths import PROJECT

BENCHMARKS = {
    "gsdmm": "models",
    "lda": "models",
    "seanmf": "models",
    "plsa": "models",
    "aicdr_curve": "choosing_k",
    "text_to_k": "choosing_k",
    "search_k": "choosing_k",
    "stability": "choosing_k",
    "neural": "neural",
    "forests": "selection",
    "ensemble": "selection",
    "encoder": "encoder",
    "features": "own_times",
    "scale": "own_times",
    "notebooks": "commands",
    "compilation": "commands",
    "growth": "commands",
    "book": "commands",
    "install": "commands",
    "reading": "reading",
    "csv_memory": "reading",
}
PEERS = ["topica", "tweetopic", "tomotopy", "gensim", "scikit-learn", "xgboost-cpu", "numba"]
PEERS += ["bertopic", "top2vec", "contextualized-topic-models", "embedded-topic-model"]


def measure(name: str) -> None:
    sys.path.append(str(PROJECT / "tests"))  # for the literal equations
    rows = list(getattr(importlib.import_module(BENCHMARKS[name]), name)())
    info = Path("/proc/cpuinfo")
    model = re.search("model name.*: (.*)", info.read_text()) if info.exists() else None
    installed = {d.name.replace("_", "-"): d.version for d in importlib.metadata.distributions()}
    record = {
        "processor": model[1] if model else platform.processor(),
        "versions": {peer: installed[peer] for peer in PEERS if peer in installed},
        "rows": rows,
    }
    text = json.dumps(record, indent=1, default=lambda number: number.item())
    (PROJECT / "book" / "measurements" / f"{name}.json").write_text(text + "\n")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        measure(sys.argv[2])
    else:
        one_thread = dict.fromkeys(
            ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"], "1"
        )
        for name in sys.argv[1:] or BENCHMARKS:
            print(name, flush=True)
            with tempfile.TemporaryDirectory() as fits:
                environment = os.environ | one_thread | {"TOPICBOOK_FITS": fits}
                subprocess.run(
                    [sys.executable, __file__, "--one", name], env=environment, check=True
                )
