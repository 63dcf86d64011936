"""Simulated screening: a reviewer who reads what a method suggests, and labels it rightly."""

import contextlib
import importlib.util
import tempfile
from collections.abc import Callable

import numpy as np
import pandas as pd

from topicbook.classification.blend import BlendedClassifier
from topicbook.classification.held_out import blend_fold
from topicbook.classification.screening import LEVEL, RECALL, share_read, stopping_p_value
from topicbook.corpus.base import Corpus
from topicbook.tasks import draw_seeds, run_tasks

WANTED, N_STARTING = "included", 2
#: The level of the stopping rule as it was published, and as we first used it.
FIRST_LEVEL = 0.05
#: From the rows that have been read, and the unread ones, to the unread ones in a new order.
Ranker = Callable[[np.ndarray, np.ndarray], np.ndarray]


def screen_each(reviews: list[Corpus], n_starts: int, seed: int, n_jobs: int) -> pd.DataFrame:
    """Screen each review from several random starts. All shares are in per cent."""
    seeds = draw_seeds(seed, n_starts)
    tasks = [(review, drawn) for review in reviews for drawn in seeds]
    ours = pd.DataFrame(run_tasks(_with_our_blend, tasks, label="Our screening", n_jobs=n_jobs))
    if importlib.util.find_spec("asreview"):
        ours["ASReview"] = run_tasks(_with_asreview, tasks, label="ASReview", n_jobs=n_jobs)
    names = [review.name for review in reviews]
    return ours.set_axis(
        pd.MultiIndex.from_product([names, range(n_starts)], names=["corpus", "start"])
    )


def _start(review: Corpus, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return which records are wanted, and two random ones of each kind to start from."""
    y, rng = np.where(review.labels == WANTED, 1, 0), np.random.default_rng(seed)
    return y, np.concatenate(
        [rng.choice(np.flatnonzero(y == c), N_STARTING, False) for c in (0, 1)]
    )


def read_in_order(
    rank: Ranker, y: np.ndarray, read: np.ndarray, growth: float, recall: float
) -> np.ndarray:
    """Return all rows in the order of reading. Ranking ends once ``recall`` is reached.

    A new ranking is made whenever the labels have grown by the share ``growth``, or by one.
    """
    unread = np.setdiff1d(np.arange(len(y)), read)
    while y[read].sum() < recall * y.sum():
        ranked, n = rank(read, unread), max(1, int(growth * len(read)))
        read, unread = np.concatenate([read, ranked[:n]]), ranked[n:]
    return np.concatenate([read, unread])


def _with_our_blend(review: Corpus, seed: int) -> dict[str, float]:
    y, first = _start(review, seed)
    labels = np.full(len(y), None)
    labels[first] = y[first]
    blend = BlendedClassifier(random_state=seed).fit(review.texts, labels)
    views = blend.views(review.texts)  # they do not depend on the labels

    def rank(read: np.ndarray, unread: np.ndarray) -> np.ndarray:
        chances = blend_fold(blend.classifier_, views, y, review.linked, read, unread)[:, 1]
        return unread[np.argsort(-chances, kind="stable")]

    hits = y[read_in_order(rank, y, first, growth=0.1, recall=1)]
    return {"blend": 100 * share_read(hits)} | stop(hits, len(first), every=1)


def _with_asreview(review: Corpus, seed: int) -> float:
    """Run the package's default model, which it fits again after every label."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
    ):  # it writes a cache here
        from asreview.learner import ActiveLearningCycle
        from asreview.models.models import get_ai_config

    y, first = _start(review, seed)
    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    cycle.classifier.set_params(random_state=seed)
    parts = [text.partition("\n")[::2] for text in review.texts]
    X = cycle.transform(pd.DataFrame(parts, columns=["title", "abstract"], dtype=object))

    def rank(read: np.ndarray, unread: np.ndarray) -> np.ndarray:
        return unread[cycle.fit(X[read], y[read]).rank(X[unread])]

    return 100 * share_read(y[read_in_order(rank, y, first, growth=0, recall=RECALL)])


def stop(hits: np.ndarray, n_starting: int, every: int) -> dict[str, float]:
    """Apply the stopping rule after ``every`` so many records, at our level and at the first."""
    ends, before = (
        np.array([*range(n_starting, len(hits), every), len(hits)]),
        hits[:n_starting].sum(),
    )
    p = np.array([stopping_p_value(hits[n_starting:n], len(hits) - n, before) for n in ends])
    end, first_end = ends[np.argmax(p < LEVEL)], ends[np.argmax(p < FIRST_LEVEL)]
    return {
        "read at the stop": 100 * end / len(hits),
        "recall at the stop": 100 * hits[:end].sum() / hits.sum(),
        "recall at the first level": 100 * hits[:first_end].sum() / hits.sum(),
    }


def stop_in_random_order(
    reviews: list[Corpus], n_runs: int, seed: int, n_jobs: int
) -> pd.DataFrame:
    """Apply the rule to lists in random order: the worst ranking that its conditions allow."""
    rng = np.random.default_rng(seed)
    orders = [(rng.permutation(r.labels == WANTED), 0, 20) for r in reviews for _ in range(n_runs)]
    return pd.DataFrame(run_tasks(stop, orders, label="Random orders", n_jobs=n_jobs, cached=False))
