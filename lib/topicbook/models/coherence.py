"""Topic coherence by normalised pointwise mutual information.

Bouma (2009), Normalized (pointwise) mutual information in collocation extraction, GSCL; applied to
topics by Lau, Newman and Baldwin (2014), Machine reading tea leaves, EACL.
"""

import itertools
import numbers
from collections.abc import Iterable, Sequence

import numpy as np

from topicbook.compiling import compiled
from topicbook.errors import InputError

#: Added to a joint probability, as in gensim, so that its logarithm is finite.
EPSILON = 1e-12


def npmi(
    topics: Iterable[Sequence[str]], token_lists: Iterable[Sequence[str]], window: int = 10
) -> np.ndarray:
    """Return each topic's mean NPMI over its pairs of words. It is from -1 to 1; chance gives 0.

    A probability is the share of sliding windows that hold the word, or both words. A document
    shorter than the window is one window, and an empty one is none. A pair scores -1 if one of
    its words never occurs. A topic of fewer than two words is NaN.

    gensim's ``c_npmi`` is the same, except that it counts empty documents, and forgets a word when
    one copy leaves the window although another is still inside.

    Parameters
    ----------
    topics : lists of str
        The words of each topic, as ``top_words`` gives them.
    token_lists : lists of str
        The words of each reference document in order, as ``TextVectorizer.tokenize`` gives them.
    window : int from 2
        The number of consecutive words within which two words count as occurring together.

    Examples
    --------
    >>> documents = [["cat", "dog"], ["cat", "dog", "tax"], ["tax", "vote"], ["vote"]]
    >>> npmi([["cat", "dog"], ["cat", "tax"]], documents).round(3)
    array([1., 0.])
    """
    if not isinstance(window, numbers.Integral) or window < 2:
        raise InputError(f"window must be a whole number from 2 up, not {window!r}.")
    topics, documents = list(topics), list(token_lists)
    if any(isinstance(words, str) for words in (*topics, *documents)):
        raise InputError("Each topic and each document must be a list of words, not one string.")
    word_ids = {word: i for i, word in enumerate(dict.fromkeys(itertools.chain(*topics)))}
    tokens = np.array([word_ids.get(word, -1) for words in documents for word in words], np.int32)
    if not len(tokens):
        raise InputError("The reference documents hold no words.")
    starts = np.cumsum([0, *map(len, documents)])
    together, n_windows = _count_windows(tokens, starts, len(word_ids), window)

    scores = np.full(len(topics), np.nan)
    for k, topic in enumerate(topics):
        members = dict.fromkeys(word_ids[word] for word in topic)
        if len(members) > 1:
            a, b = np.array(list(itertools.combinations(members, 2))).T
            joint = together[a, b] / n_windows + EPSILON
            chance = (together[a, a] / n_windows) * (together[b, b] / n_windows)
            values = np.log(joint / np.where(chance > 0, chance, 1)) / -np.log(joint)
            scores[k] = np.where(joint > 1, 1, values).mean()  # in every window: 0 / 0
    return scores


@compiled(makes_arrays=True)
def _count_windows(
    tokens: np.ndarray, starts: np.ndarray, n_words: int, window: int
) -> tuple[np.ndarray, int]:
    """Count the windows that hold each pair (on the diagonal, each word), and all windows."""
    together = np.zeros((n_words, n_words), np.uint32)
    last_seen, inside = np.full(n_words, -1), np.empty(n_words, np.int32)
    n_windows = 0
    for d in range(len(starts) - 1):
        width = min(window, starts[d + 1] - starts[d])
        if width == 0:
            continue
        for first in range(starts[d], starts[d + 1] - width + 1):
            n = 0
            for word in tokens[first : first + width]:
                if word >= 0 and last_seen[word] != n_windows:
                    last_seen[word], inside[n] = n_windows, word
                    n += 1
            for i in range(n):
                for j in range(n):
                    together[inside[i], inside[j]] += 1
            n_windows += 1
    return together, n_windows
