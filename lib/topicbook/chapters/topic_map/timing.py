"""Whole Python processes that go from a file of raw texts to topics, timed from outside."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from topicbook.corpus.base import Corpus

PROGRAMS = {
    "TopicMap": "from topicbook.models import TopicMap as Model",
    "BERTopic": "from bertopic import BERTopic as Model",
}
FIT = """
import json, re, sys, time
texts = json.load(open(sys.argv[1]))
start = time.process_time()
Model().fit(texts)
# In kilobytes, on Linux. getrusage would give the parent's peak, if that is higher.
peak = int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
print(json.dumps([time.process_time(), time.process_time() - start, peak / 1e6]))
"""


def time_processes(method: str, corpora: list[list[str]]) -> list[dict[str, float]]:
    """Fit a method with its defaults to each corpus, in a new process each time.

    The first process starts with no embeddings in the cache, and the later ones share that cache.
    """
    results = []
    with tempfile.TemporaryDirectory() as folder:
        file, variables = Path(folder, "texts.json"), os.environ | {"TOPICBOOK_CACHE": folder}
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"):
            variables.pop(name, None)  # each method may use every core
        for texts in corpora:
            file.write_text(json.dumps(texts), "utf-8")
            start = time.monotonic()
            command = [sys.executable, "-c", PROGRAMS[method] + FIT, str(file)]
            done = subprocess.run(command, env=variables, capture_output=True, check=True)
            processor, fitting, peak = json.loads(done.stdout.splitlines()[-1])
            results.append(
                {
                    "texts": len(texts),
                    "seconds": time.monotonic() - start,
                    "processor seconds": processor,
                    "of those in the fit": fitting,
                    "peak GB": peak,
                }
            )
    return results


def short_texts(corpora: list[Corpus], n: int) -> list[str]:
    """Return ``n`` different sentences and titles, taken from these corpora in their order."""
    sentences = (s for c in corpora for text in c.texts for s in re.split(r"(?<=[.!?]) ", text))
    return list(dict.fromkeys(s for s in sentences if 20 <= len(s) <= 300))[:n]
