"""GSDMM: collapsed Gibbs sampling for the Dirichlet multinomial mixture model.

Yin and Wang (2014), A Dirichlet multinomial mixture model-based approach for short text
clustering, KDD. Equation numbers are theirs.
"""

from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicbook.compiling import inlined
from topicbook.models.base import CountModel, check_positive, whole_counts
from topicbook.models.simd import (
    csr_arrays,
    kernel,
    load_row,
    pad,
    row_width,
    store_row,
)


@dataclass(repr=False, eq=False)
class GSDMM(CountModel):
    """Assign each document to one topic. It is meant for short texts, but long ones work too.

    ``transform`` gives the probability of each topic under the counts of the last sweep. Topics
    can end up empty, so ``n_components`` is an upper bound; an empty one has no top words, and
    no document is placed in it.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The maximum number of topics, K.
    alpha : float above 0
        The Dirichlet prior on a topic's share of the documents.
    beta : float above 0
        The Dirichlet prior on a topic's words. A larger one leaves fewer topics in use.
    n_sweeps : int from 1
        The number of passes over the documents.

    Attributes
    ----------
    components_ : ndarray, shape (n_topics, n_words)
        How often each word occurs in each topic.
    sizes_ : ndarray, shape (n_topics,)
        The number of documents in each topic.

    Examples
    --------
    >>> counts = [[3, 2, 0, 0], [2, 3, 0, 0], [0, 0, 3, 2], [0, 0, 1, 4]]
    >>> model = GSDMM(2, random_state=0).fit(counts, vocabulary=["cat", "dog", "tax", "vote"])
    >>> sorted(model.top_words(2))
    [['cat', 'dog'], ['vote', 'tax']]
    """

    n_components: int = 10
    _: KW_ONLY
    alpha: float = 0.1
    beta: float = 0.1
    n_sweeps: int = 30

    def _fit(self, counts: sparse.csr_matrix, seed: int) -> None:
        check_positive(self, "alpha", "beta", "n_sweeps")
        rng, k = np.random.default_rng(seed), self.n_components
        topics = rng.integers(k, size=counts.shape[0])
        cells = counts.indices.astype(np.int64) * k + topics.repeat(np.diff(counts.indptr))
        word_counts = np.bincount(cells, whole_counts(counts), counts.shape[1] * k).reshape(-1, k)
        self.components_, self.sizes_ = word_counts.T, np.bincount(topics, minlength=k)
        documents, state = self._kernel_inputs(counts)
        for _ in range(self.n_sweeps):
            _sweep(documents, state, topics, rng.random(len(topics)), row_width(k))
        self.components_ = state.word_counts[:, :k].T.copy()
        self.sizes_ = np.bincount(topics, minlength=k)

    def _transform(self, counts: sparse.csr_matrix) -> np.ndarray:
        weights = np.empty((counts.shape[0], self.n_components))
        documents, state = self._kernel_inputs(counts)
        state.table[SIZES, np.flatnonzero(self.sizes_ == 0)] = -self.alpha  # so m_z + alpha is 0
        _weigh_documents(documents, state, weights, row_width(self.n_components))
        return weights / weights.sum(axis=1, keepdims=True)

    def _kernel_inputs(self, counts: sparse.csr_matrix) -> tuple[tuple, "State"]:
        starts, words, _ = csr_arrays(counts)
        whole, totals = whole_counts(counts), self.components_.sum(axis=1)
        largest_factor = totals.sum() + whole.sum() + counts.shape[1] * self.beta + 2
        return (starts, words, whole), State(
            word_counts=pad(self.components_.T, np.float64),
            table=pad(np.array([self.sizes_, totals, 0 * totals, 0 * totals]), np.float64),
            n_topics=self.n_components,
            alpha=float(self.alpha),
            beta=float(self.beta),
            max_factors=max(1, int(280 / np.log10(largest_factor / min(self.beta, 1)))),
        )


class State(NamedTuple):
    """The sampler's counts and settings. Both arrays have a column for each topic."""

    word_counts: np.ndarray  # n_z^w, with a row for each word
    table: np.ndarray  # the four rows named below
    n_topics: int
    alpha: float
    beta: float
    max_factors: int  # how many words' factors can be multiplied before a float might overflow


# Each topic's number of documents (m_z) and of words (n_z), then two rows of working space.
SIZES, TOTALS, WEIGHTS, LOGS = range(4)


@kernel
def _sweep(
    documents: tuple, state: State, topics: np.ndarray, draws: np.ndarray, width: tuple
) -> None:
    """Take each document out of its topic, and put it into one drawn from equation 4."""
    for d in range(len(topics)):
        _add_document(documents, d, state, topics[d], -1)
        _weigh_topics(documents, d, state, width)
        cumulative = 0.0
        for k in range(state.n_topics):
            cumulative += state.table[WEIGHTS, k]
            state.table[WEIGHTS, k] = cumulative
        topics[d] = 0
        for k in range(state.n_topics - 1):
            topics[d] += state.table[WEIGHTS, k] <= draws[d] * cumulative
        _add_document(documents, d, state, topics[d], 1)


@kernel
def _weigh_documents(documents: tuple, state: State, weights: np.ndarray, width: tuple) -> None:
    for d in range(len(weights)):
        _weigh_topics(documents, d, state, width)
        for k in range(state.n_topics):
            weights[d, k] = state.table[WEIGHTS, k]


@inlined
def _add_document(documents: tuple, d: int, state: State, topic: int, sign: int) -> None:
    """Add document ``d`` to a topic's counts, or remove it if ``sign`` is -1."""
    starts, words, counts = documents
    length = 0
    for i in range(starts[d], starts[d + 1]):
        state.word_counts[words[i], topic] += sign * counts[i]
        length += counts[i]
    state.table[SIZES, topic] += sign
    state.table[TOTALS, topic] += sign * length


@inlined
def _weigh_topics(documents: tuple, d: int, state: State, width: tuple) -> None:
    """Write equation 4 for document ``d``, up to a constant factor, to the row WEIGHTS.

    The equation has a factor for each word. In a long document their product would overflow or
    underflow, so after every ``max_factors`` words it is moved into a sum of logarithms.
    """
    starts, words, counts = documents
    word_counts, table, n_topics, alpha, beta, max_factors = state
    numerator = load_row(table, SIZES, width) + alpha  # m_z + alpha
    denominator = ones = 0 * numerator + 1
    totals = load_row(table, TOTALS, width) + len(word_counts) * beta
    n_seen = n_factors = 0
    for i in range(starts[d], starts[d + 1]):
        for repeat in range(counts[i]):
            if n_factors == max_factors:
                store_row(table, WEIGHTS, numerator / denominator)
                for k in range(n_topics):
                    table[LOGS, k] += np.log(table[WEIGHTS, k])
                numerator, denominator, n_factors = ones, ones, 0
            numerator = numerator * (load_row(word_counts, words[i], width) + (beta + repeat))
            denominator = denominator * (totals + n_seen)  # n_z + V beta + i - 1
            n_seen, n_factors = n_seen + 1, n_factors + 1
    store_row(table, WEIGHTS, numerator / denominator)
    if n_seen > max_factors:
        largest = -np.inf
        for k in range(n_topics):
            table[LOGS, k] += np.log(table[WEIGHTS, k])
            largest = max(largest, table[LOGS, k])
        for k in range(n_topics):
            table[WEIGHTS, k], table[LOGS, k] = np.exp(table[LOGS, k] - largest), 0
