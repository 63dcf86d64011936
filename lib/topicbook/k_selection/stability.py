"""Stability of the top words under resampling.

Greene, O'Callaghan and Cunningham (2014), How many topics? Stability analysis for topic models.
"""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from topicbook.k_selection.criteria import Choice, highest
from topicbook.k_selection.sweep import Sweep
from topicbook.models.base import top_words_of_each
from topicbook.tasks import draw_seeds, run_tasks


def stability(sweep: Sweep, n_samples: int = 10, share: float = 0.8) -> Choice:
    """Choose the K whose top 10 words, fitted on samples, agree best with those of the whole."""
    reference = sweep.fits(sweep.ks)
    samples = [sweep.subsample(share, seed) for seed in draw_seeds(sweep.seed + 1, n_samples)]
    found = run_tasks(
        top_words_of_each,
        [(s.counts, s.vocabulary, [s.unfitted(k) for k in sweep.ks], 10) for s in samples],
        label="Fitting to samples",
        n_jobs=sweep.n_jobs,
        threads=sweep.unfitted(2).threaded,
    )
    scores = [
        {
            k: agreement(reference[k].top_words, words)
            for k, words in zip(sweep.ks, tops, strict=True)
        }
        for tops in found
    ]
    return highest(sweep, "stability", pd.DataFrame(scores).mean())


def agreement(first: list[list[str]], second: list[list[str]], depth: int = 10) -> float:
    """Return the mean average Jaccard of two sets of ranked words, under their best matching.

    The average Jaccard of two rankings is the mean, over d up to ``depth``, of the Jaccard index
    of their first d words.

    >>> agreement([["a", "b"], ["x", "y"]], [["x", "y"], ["b", "a"]], depth=2)
    0.75
    """
    column = {word: i for i, word in enumerate({w for words in first + second for w in words})}
    ranks = np.full((len(first) + len(second), len(column)), depth)
    for row, words in enumerate(first + second):
        ranks[row, [column[word] for word in words]] = np.arange(len(words))
    similarity = np.zeros((len(first), len(second)))
    for d in range(1, depth + 1):
        a, b = np.split((ranks < d).astype(float), [len(first)])
        common = a @ b.T
        similarity += common / np.maximum(np.add.outer(a.sum(axis=1), b.sum(axis=1)) - common, 1)
    return float(similarity[linear_sum_assignment(similarity, maximize=True)].mean() / depth)
