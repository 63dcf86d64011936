"""TopicMap's way of choosing K, as a criterion."""

import dataclasses

import numpy as np

from topicbook.k_selection.criteria import Choice, highest
from topicbook.k_selection.sweep import Sweep
from topicbook.models.communities import Hierarchy
from topicbook.models.neighbours import VectorSpace, link, nearest_neighbours
from topicbook.models.structure import words_keep_together
from topicbook.models.topic_map import GRAPH_SIZE


def topic_map(sweep: Sweep) -> Choice:
    """Choose the K at which communities of nearest neighbours score best. No model is fitted."""
    filled = np.flatnonzero(sweep.counts.getnnz(axis=1))
    rows = np.sort(np.random.default_rng(sweep.seed).permutation(filled)[:GRAPH_SIZE])
    counts, embeddings = sweep.counts[rows], None
    if sweep.embed:
        embeddings = sweep.embed(rows if sweep.rows is None else sweep.rows[rows])
    vectors = VectorSpace().fit(counts, embeddings, sweep.seed).transform(counts, embeddings)
    neighbours = nearest_neighbours(vectors)
    hierarchy = Hierarchy(vectors, link(neighbours), sweep.seed, at_least=sweep.ks[-1])
    scores = hierarchy.scores(neighbours, sweep.ks, has_encoder=embeddings is not None)
    choice = highest(sweep, "TopicMap", scores["score"])
    return dataclasses.replace(choice, has_structure=words_keep_together(counts, sweep.seed))
