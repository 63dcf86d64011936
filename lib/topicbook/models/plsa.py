"""Probabilistic latent semantic analysis, fitted by expectation-maximisation (EM).

Hofmann (1999), Probabilistic latent semantic indexing, SIGIR.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from topicbook.models.base import CountModel, check_positive
from topicbook.models.lda import fold_in
from topicbook.models.simd import (
    csr_arrays,
    kernel,
    load_row,
    maximum,
    pad,
    row_sum,
    row_width,
    store_row,
)
from topicbook.models.starts import rough_mixtures

#: No probability falls below this, because arithmetic on tiny (subnormal) floats is slow.
FLOOR = np.float32(1e-15)


@dataclass(repr=False, eq=False)
class PLSA(CountModel):
    """Maximise the likelihood of p(word | document) = sum_z p(word | z) p(z | document).

    This is LDA without its priors. EM starts from a rough clustering of the documents.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The number of topics, K.
    max_iter : int from 1
        The maximum number of EM steps.
    tol : float from 0
        Stop when a step raises the log-likelihood per word by less than this.

    Attributes
    ----------
    components_ : ndarray, shape (n_topics, n_words)
        p(word | topic).
    likelihood_ : ndarray, shape (n_iterations,)
        The log-likelihood per word before each step.
    """

    n_components: int = 10
    _: KW_ONLY
    max_iter: int = 500
    tol: float = 2e-5

    def _fit(self, counts: sparse.csr_matrix, seed: int) -> None:
        check_positive(self, "max_iter")
        k = self.n_components
        start = rough_mixtures(counts, k, seed)
        mixtures, topics = pad(start), pad(normalize(counts.T @ start, "l1", axis=0))
        expected, floor = pad(np.zeros_like(topics)), pad(np.full((1, k), FLOOR))
        documents, word_probs = csr_arrays(counts), np.empty(counts.nnz, dtype=np.float32)
        frequencies, trace = counts.data / counts.data.sum(), [-np.inf]
        for _ in range(self.max_iter):
            _em_step(documents, mixtures, topics, expected, floor, word_probs, row_width(k))
            trace.append(float(np.dot(np.log(word_probs), frequencies)))
            if abs(trace[-1] - trace[-2]) < self.tol:
                break
        self.likelihood_, self.n_iter_ = np.array(trace[1:]), len(trace) - 1
        self.components_ = normalize(topics[:, :k].T.astype(np.float64), "l1")

    def _transform(self, counts: sparse.csr_matrix) -> np.ndarray:
        return fold_in(counts, self.components_, 0.0)


@kernel
def _em_step(
    documents: tuple,
    mixtures: np.ndarray,
    topics: np.ndarray,
    expected: np.ndarray,
    floors: np.ndarray,
    word_probs: np.ndarray,
    width: tuple,
) -> None:
    """Update ``mixtures`` and ``topics`` in place, and write p(w | d) to ``word_probs``.

    ``topics`` has a row for each word. ``expected`` collects expected counts, and is left as zeros.
    """
    starts, words, counts = documents
    floor = load_row(floors, 0, width)
    sizes = 0 * floor + FLOOR
    for d in range(len(mixtures)):
        mixture, in_doc = load_row(mixtures, d, width), 0 * floor
        for i in range(starts[d], starts[d + 1]):
            joint = mixture * load_row(topics, words[i], width)
            word_probs[i] = row_sum(joint)
            assigned = joint * (counts[i] / word_probs[i])  # E-step: n(d, w) p(z | d, w)
            in_doc = in_doc + assigned
            store_row(expected, words[i], load_row(expected, words[i], width) + assigned)
        store_row(mixtures, d, maximum(in_doc / row_sum(in_doc), floor))  # M-step: p(z | d)
        sizes = sizes + in_doc
    for word in range(len(topics)):
        in_word = load_row(expected, word, width)
        store_row(topics, word, maximum(in_word / sizes, floor))  # M-step: p(w | z)
        store_row(expected, word, 0 * floor)
