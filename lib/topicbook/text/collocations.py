"""Collocations: pairs of words that occur together often enough to count as one."""

import itertools
from collections.abc import Collection, Iterable, Iterator

import numpy as np
import pandas as pd

MIN_COUNT, THRESHOLD = 5, 100


def find_collocations(documents: Iterable[list[str]]) -> set[str]:
    """Return the pairs, joined by "_", that gensim's Phrases finds at count 5 and threshold 100.

    The score is equation 6 of Mikolov et al. (2013), times the number of distinct words and pairs.
    """
    documents = list(documents)
    tokens, words = pd.factorize(np.array(list(itertools.chain(*documents)), dtype=object))
    rows = np.repeat(np.arange(len(documents)), list(map(len, documents)))
    adjacent = (tokens[:-1] * len(words) + tokens[1:])[rows[:-1] == rows[1:]]
    pairs, together = np.unique(adjacent, return_counts=True)
    (first, second), uses = np.divmod(pairs, len(words)), np.bincount(tokens)
    scores = (together - MIN_COUNT) / (uses[first] * uses[second]) * (len(words) + len(pairs))
    return set(words[first[scores > THRESHOLD]] + "_" + words[second[scores > THRESHOLD]])


def join_collocations(
    documents: Iterable[list[str]], pairs: Collection[str]
) -> Iterator[list[str]]:
    """Join known pairs from left to right.

    >>> next(join_collocations([["in", "new", "york", "city"]], {"new_york", "york_city"}))
    ['in', 'new_york', 'city']
    """
    openers = {pair[:end] for pair in pairs for end, sign in enumerate(pair) if sign == "_"}
    for words in documents:
        joined: list[str] = []
        may_pair = False
        for word in words:
            if may_pair and (pair := f"{joined[-1]}_{word}") in pairs:
                joined[-1], may_pair = pair, False
            else:
                joined.append(word)
                may_pair = word in openers
        yield joined
