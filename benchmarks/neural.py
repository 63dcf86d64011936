"""The five text models beside their peers, from raw text to topics, each in a new process.

Imports, compiling and embedding are timed; only numba's caches on disk are warm. No setting of ours
was chosen on these corpora. Quality is equal if our AMI with the classes, and our NPMI of the top
ten words, are each at most MARGIN below the peer's. Noise counts as one more cluster. Our figures
are the means of two seeds, and a peer's are of one, because the peers are slow.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import row
from sklearn.metrics import adjusted_mutual_info_score

import topicbook as tb
from topicbook.models.manifold import umap

CORPORA, N_DOCUMENTS, MARGIN = ["banking77", "wos-fields"], 1000, 0.03
#: Each model's conditions, and its peer's.
CONDITIONS = {
    "BERTopic": ("MiniLM-L6 in 8 bits", "bertopic, MiniLM-L6, stop words dropped"),
    "Top2Vec": ("MiniLM-L6 in 8 bits", "top2vec, MiniLM-L6"),
    "CombinedTM": (
        "K = 10, MiniLM-L6 in 8 bits, 256 tokens",
        "contextualized-topic-models, MiniLM-L6, 128 tokens",
    ),
    "ETM": ("K = 10", "embedded-topic-model, with its word2vec"),
    "LDA2Vec": ("K = 10", "no package: our network on every word pair, 20 epochs, 300 dimensions"),
}


def neural():
    umap(np.random.default_rng(0).random((20, 8)), 0.0, 0)  # fills numba's cache
    corpora = {name: sample(name) for name in CORPORA}
    peers = {
        (model, name): measure(model.lower(), corpora[name], 0)
        for model, name in itertools.product(CONDITIONS, CORPORA)
    }
    for (model, name), (theirs, their_ami, their_npmi) in peers.items():
        ours, ami, npmi = np.mean([measure(model, corpora[name], seed) for seed in (0, 1)], axis=0)
        conditions, peer = CONDITIONS[model]
        yield row(
            f"Five models with embeddings, {model} ({conditions})",
            f"{name}, {N_DOCUMENTS:,} texts",
            peer,
            2,
            ours,
            theirs,
            f"AMI {ami:.3f}, NPMI {npmi:.3f}; peer {their_ami:.3f}, {their_npmi:.3f}",
            ami >= their_ami - MARGIN and npmi >= their_npmi - MARGIN,
        )


def sample(name):
    corpus = tb.load_corpus(name)
    return corpus.take(np.random.default_rng(0).permutation(len(corpus))[:N_DOCUMENTS])


def measure(fit, corpus, seed):
    """Return the processor seconds, AMI and NPMI of a fit of neural_fits.py, with empty caches.

    NPMI is of a topic's first ten words that are in the default vocabulary, so that no side gains
    or loses by its stop words.
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "texts.json").write_text(json.dumps(list(corpus.texts)))
        caches = {"TOPICBOOK_CACHE": f"{folder}/cache", "TOPICBOOK_FITS": f"{folder}/fits"}
        script = Path(__file__).with_name("neural_fits.py")
        done = subprocess.run(
            [sys.executable, script, fit, str(seed), folder],
            env=os.environ | caches,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        found = json.loads(Path(folder, "fit.json").read_text())
    words = tb.TextVectorizer().fit(corpus.texts)
    known = set(words.vocabulary_)
    topics = [[word for word in topic if word in known][:10] for topic in found["topics"]]
    npmi = np.nanmean(tb.models.npmi(topics, list(words.tokenize(corpus.texts))))
    return found["seconds"], adjusted_mutual_info_score(corpus.labels, found["labels"]), npmi
