"""Helpers for training the neural models: seeding torch, early stopping and word vectors."""

import collections
import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from topicbook.extras import quiet, require
from topicbook.waits import waiting

#: Training stops when MIN_OVERLAP of the top words were also top words PATIENCE epochs earlier.
MIN_OVERLAP, PATIENCE, N_TOP_WORDS = 0.98, 20, 20


@contextlib.contextmanager
def seeded_torch(seed: int) -> Iterator[Any]:
    """Yield the torch module, seeded and limited to one thread. Restore its state afterwards."""
    torch = require("torch")
    n_threads = torch.get_num_threads()
    with torch.random.fork_rng(), torch.enable_grad(), threadpool_limits(1):
        torch.manual_seed(seed)
        torch.set_num_threads(1)
        try:
            yield torch
        finally:
            torch.set_num_threads(n_threads)


def as_array(tensor: Any) -> np.ndarray:
    """Return a copy of a tensor in double precision."""
    return tensor.detach().cpu().numpy().astype(np.float64)


class EarlyStopping:
    """Tell, epoch by epoch, whether the topics' top words have stopped changing."""

    def __init__(self) -> None:
        self.history: collections.deque[np.ndarray] = collections.deque(maxlen=PATIENCE + 1)

    def converged(self, topics: np.ndarray) -> bool:
        """Record this epoch's topics, of shape (n_topics, n_words), and say whether to stop."""
        n = min(N_TOP_WORDS, -(-topics.shape[1] // 4))  # a list of most words would never change
        self.history.append(np.argpartition(topics, -n, axis=1)[:, -n:].copy())
        kept = self.history[0][:, :, None] == self.history[-1][:, None, :]
        return len(self.history) > PATIENCE and bool(kept.any(axis=2).mean() >= MIN_OVERLAP)


def word_vectors(
    sequences: list[list[str]], n_dimensions: int, n_epochs: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Train skip-gram word2vec (Mikolov et al. 2013) on sequences of column numbers.

    Return the input (pivot) and output (target) vectors of the words, in column order.
    """
    from gensim.models import Word2Vec

    pieces = [piece for _, piece in _pieces(sequences)]
    with _training("word", n_epochs, seed) as settings:
        model = Word2Vec(pieces, vector_size=n_dimensions, sg=1, epochs=n_epochs, **settings)
    order = _column_order(model)
    return model.wv.vectors[order], model.syn1neg[order]


def document_vectors(
    sequences: list[list[str]], schedule: dict[str, int], seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Train doc2vec (Le and Mikolov 2014) as Top2Vec does, on sequences of column numbers.

    Return the vectors of the documents, and those of the words in column order.
    """
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    tagged = [TaggedDocument(piece, [row]) for row, piece in _pieces(sequences)]
    np.random.default_rng(seed).shuffle(tagged)  # a corpus is often sorted by subject
    dbow = {"dm": 0, "dbow_words": 1, "vector_size": 300, "window": 15, "sample": 1e-5}
    with _training("document", schedule["epochs"], seed) as settings:
        model = Doc2Vec(tagged, **dbow, **schedule, **settings)
    return model.dv.vectors, model.wv.vectors[_column_order(model)]


def _pieces(sequences: list[list[str]]) -> Iterator[tuple[int, list[str]]]:
    """Yield each sequence's row with pieces of it, since gensim reads only 10,000 words of one."""
    for row, words in enumerate(sequences):
        for start in range(0, len(words), 10_000):
            yield row, words[start : start + 10_000]


def _column_order(model: Any) -> np.ndarray:
    return np.argsort([int(word) for word in model.wv.index_to_key])


@contextlib.contextmanager
def _training(kind: str, n_epochs: int, seed: int) -> Iterator[dict[str, Any]]:
    """Yield the settings with which gensim keeps every word, repeats itself and moves a bar."""
    from gensim.models.callbacks import CallbackAny2Vec

    with waiting(f"Training {kind} vectors", n_epochs) as step, quiet(), threadpool_limits(1):

        class Counter(CallbackAny2Vec):
            def on_epoch_end(self, model: Any) -> None:
                step.done += 1

        yield {"min_count": 1, "workers": 1, "seed": seed, "callbacks": [Counter()]}
