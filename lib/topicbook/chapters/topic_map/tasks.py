"""The labelled tasks of the comparison: three from each corpus."""

import dataclasses

import numpy as np
import pandas as pd

from topicbook.corpus.base import Corpus
from topicbook.errors import InputError

FEWEST_DOCUMENTS = 20  # in a class that a subset can draw


def draw_tasks(corpus: Corpus, n_documents: int, seed: int) -> list[Corpus]:
    """Return a sample of all classes, a skewed subset of them, and three of them, balanced.

    The three aim at ``n_documents``, a half of that and a quarter. The number of classes in the
    skewed subset is the geometric mean of the other two, and its largest class aims at eight times
    its smallest.
    """
    sizes = pd.Series(corpus.labels).value_counts().sort_index()
    sizes = sizes[sizes >= FEWEST_DOCUMENTS]
    if len(sizes) < 3:
        raise InputError(f"{corpus.name} needs three classes of {FEWEST_DOCUMENTS} documents.")
    rng = np.random.default_rng([seed, *corpus.name.encode()])

    def subset(shares: np.ndarray, total: float) -> Corpus:
        picked = sizes[rng.choice(sizes.index, len(shares), replace=False)]
        quotas = np.maximum(total * shares / shares.sum(), FEWEST_DOCUMENTS).round().astype(int)
        largest_first = picked.sort_values(ascending=False, kind="stable").index
        return corpus.sample_classes(dict(zip(largest_first, quotas, strict=True)), rng)

    tasks = {
        "all": corpus.select(corpus.classes).sample(n_documents, seed),
        "skewed": subset(np.geomspace(8, 1, round(np.sqrt(3 * len(sizes)))), n_documents / 2),
        "three": subset(np.ones(3), n_documents / 4),
    }
    return [dataclasses.replace(t, name=f"{corpus.name} · {kind}") for kind, t in tasks.items()]
