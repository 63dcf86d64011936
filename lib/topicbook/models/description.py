"""Describing groups of documents: the words that set each apart, and a short name made of them."""

from typing import Any

import numpy as np
from scipy import sparse

from topicbook.models.base import highest_words
from topicbook.models.neighbours import membership
from topicbook.text.terms import count_terms
from topicbook.text.vectorizer import TextVectorizer

#: A name is complete at so many terms, or at so many words. Words that start alike count as one.
MOST_TERMS, MOST_WORDS, SAME_START = 3, 4, 6


def distinctiveness(users: sparse.csr_matrix, sizes: np.ndarray) -> np.ndarray:
    """Return how strongly each word sets each group apart, of shape (n_groups, n_words).

    ``users`` counts the documents of each group that use each word. If a share p of a group's
    documents use a word, and a share q of all others, it scores (p - q) log(p / q), or 0 if p is
    the smaller. So a word that every group uses scores nothing, however frequent it is.

    >>> distinctiveness(sparse.csr_matrix([[50, 25], [50, 0]]), np.array([50, 50])).round(2)
    array([[0.  , 1.92],
           [0.  , 0.  ]], dtype=float32)
    """
    cells, total = users.tocoo(), sizes.sum()
    elsewhere = np.asarray(users.sum(axis=0)).ravel()[cells.col] - cells.data
    p = cells.data / sizes[cells.row]
    q = elsewhere / np.maximum(total - sizes[cells.row], 1) + 1 / total  # so that q is never 0
    scores = np.zeros(users.shape, np.float32)
    scores[cells.row, cells.col] = np.maximum(p - q, 0) * np.abs(np.log(p / q))
    return scores


def count_users(counts: sparse.csr_matrix, labels: np.ndarray) -> sparse.csr_matrix:
    """Return how many documents of each group use each word. A label of -1 is no group."""
    return membership(labels + 1)[1:] @ (counts > 0)


def distinctive_words(
    vectorizer: TextVectorizer, documents: Any, labels: np.ndarray, n: int = 10
) -> list[list[str]]:
    """Return the ``n`` words and phrases that best set each group of documents apart.

    ``vectorizer`` is fitted. ``labels`` numbers the groups from 0, with -1 for no group.

    Parameters
    ----------
    vectorizer : TextVectorizer
        It has been fitted, and supplies the words.
    documents : list of str, or sparse counts
        The documents of all groups.
    labels : ndarray of int, shape (n_documents,)
        Each document's group, from 0, or -1 for none.
    n : int from 1
        How many to return for each group.

    Examples
    --------
    >>> texts = ["said cats", "said cats", "said tax", "said tax"]
    >>> distinctive_words(TextVectorizer().fit(texts), texts, np.array([0, 0, 1, 1]))
    [['cats'], ['tax']]
    """
    counts, terms = count_terms(vectorizer, documents)
    scores = distinctiveness(count_users(counts, labels), np.bincount(labels[labels >= 0]))
    return highest_words(scores, terms, n)


def name_topics(top_words: list[list[str]]) -> list[str]:
    """Return a short name for each topic: its first few terms that do not repeat each other.

    A name that an earlier topic has taken gets further terms, and at last a number.

    >>> name_topics([["oil price", "oil", "crude tanker"], ["crude tanker", "oil price", "gas"]])
    ['oil price, crude tanker', 'crude tanker, oil price, gas']
    """
    names, taken = [], set()
    for number, terms in enumerate(top_words):
        chosen: list[str] = []
        for term in terms:
            starts = [word[:SAME_START] for word in " ".join(chosen).split()]
            is_complete = len(chosen) >= MOST_TERMS or len(starts) >= MOST_WORDS
            if is_complete and frozenset(chosen) not in taken:
                break
            if not any(word[:SAME_START] in starts for word in term.split()):
                chosen.append(term)
        if not chosen or frozenset(chosen) in taken:
            chosen.append(f"topic {number}")
        taken.add(frozenset(chosen))
        names.append(", ".join(chosen))
    return names
