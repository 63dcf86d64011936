"""Latent Dirichlet allocation (Blei, Ng and Jordan 2003), fitted by CVB0.

CVB0 is zero-order collapsed variational Bayes, from Asuncion, Welling, Smyth and Teh (2009),
On smoothing and inference for topic models, UAI.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from topicbook.models.base import CountModel, check_positive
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


@dataclass(repr=False, eq=False)
class LDA(CountModel):
    """Describe each document as a mixture of topics, each a distribution over words.

    CVB0 is like collapsed Gibbs sampling, but keeps each token's topic probabilities instead of
    drawing a topic. It starts from a rough clustering, and converges in tens of sweeps.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The number of topics, K.
    alpha : float above 0
        The Dirichlet prior on a document's topics. A smaller one gives each document fewer topics.
    beta : float above 0
        The Dirichlet prior on a topic's words. A smaller one gives each topic fewer words.
    max_iter : int from 1
        The maximum number of sweeps, or passes over the documents.
    tol : float from 0
        Stop when a sweep raises the log-likelihood per word by less than this.

    Attributes
    ----------
    components_ : ndarray, shape (n_topics, n_words)
        p(word | topic).
    likelihood_ : ndarray, shape (n_iterations,)
        In each sweep, the mean log-probability of a word given all the others.

    Examples
    --------
    >>> counts = [[3, 2, 0, 0], [4, 1, 0, 0], [0, 0, 3, 2], [0, 0, 1, 4]]
    >>> model = LDA(2, random_state=0).fit(counts, vocabulary=["cat", "dog", "tax", "vote"])
    >>> sorted(model.top_words(2))
    [['cat', 'dog'], ['vote', 'tax']]
    """

    n_components: int = 10
    _: KW_ONLY
    alpha: float = 0.1
    beta: float = 0.1
    max_iter: int = 200
    tol: float = 2e-4

    def _fit(self, counts: sparse.csr_matrix, seed: int) -> None:
        check_positive(self, "alpha", "beta", "max_iter")
        k, width = self.n_components, row_width(self.n_components)
        start = rough_mixtures(counts, k, seed)
        posteriors = pad(start).repeat(np.diff(counts.indptr), axis=0)
        doc_counts = pad(start * np.asarray(counts.sum(axis=1)))
        word_counts = pad(counts.T @ start)
        priors = pad(np.full((1, k), self.alpha)), np.float32(self.beta)
        documents, word_probs = csr_arrays(counts), np.empty(counts.nnz, dtype=np.float32)
        trace = [-np.inf]
        for _ in range(self.max_iter):
            _sweep(documents, posteriors, doc_counts, word_counts, *priors, word_probs, width)
            trace.append(float(np.dot(np.log(word_probs), documents[2]) / counts.data.sum()))
            if abs(trace[-1] - trace[-2]) < self.tol:
                break
        self.likelihood_, self.n_iter_ = np.array(trace[1:]), len(trace) - 1
        topics = np.maximum(word_counts[:, :k].T, 0).astype(np.float64)
        self.components_ = normalize(topics + self.beta, "l1")

    def _transform(self, counts: sparse.csr_matrix) -> np.ndarray:
        return fold_in(counts, self.components_, self.alpha)


def fold_in(counts: sparse.csr_matrix, topics: np.ndarray, alpha: float) -> np.ndarray:
    """Estimate each document's topic proportions by EM, with p(word | topic) held fixed."""
    k = len(topics)
    mixtures, alphas = pad(np.full((counts.shape[0], k), 1 / k)), pad(np.full((1, k), alpha))
    _fold_in(csr_arrays(counts), pad(topics.T), mixtures, alphas, row_width(k))
    return normalize(mixtures[:, :k].astype(np.float64), "l1")


@kernel
def _sweep(
    documents: tuple,
    posteriors: np.ndarray,
    doc_counts: np.ndarray,
    word_counts: np.ndarray,
    alphas: np.ndarray,
    beta: np.float32,
    word_probs: np.ndarray,
    width: tuple,
) -> None:
    """Update ``posteriors``: p(topic | document, word) for each non-zero count.

    ``doc_counts`` and ``word_counts`` hold how many tokens of each document and word are expected
    in each topic. A document's counts and the topics' sizes change only after the whole document,
    so the processor can work on several words at once. ``word_probs`` receives p(word | document).
    """
    starts, words, counts = documents
    alpha = load_row(alphas, 0, width)
    sizes = 0 * alpha + len(word_counts) * beta
    for word in range(len(word_counts)):
        sizes = sizes + load_row(word_counts, word, width)
    for d in range(len(doc_counts)):
        in_doc, recount = load_row(doc_counts, d, width), 0 * alpha
        inverse, length = 1 / maximum(sizes, beta), row_sum(in_doc + alpha)
        for i in range(starts[d], starts[d + 1]):
            old, in_word = load_row(posteriors, i, width), load_row(word_counts, words[i], width)
            own = min(counts[i], np.float32(1))  # the token that the update leaves out
            weights = (
                (maximum(in_word - own * old, 0) + beta)
                * (maximum(in_doc - own * old, 0) + alpha)
                * inverse
            )
            new = weights * (np.float32(1) / row_sum(weights))
            word_probs[i] = row_sum(weights) / (length - own)
            store_row(posteriors, i, new)
            store_row(word_counts, words[i], in_word + counts[i] * (new - old))
            recount = recount + counts[i] * new
        store_row(doc_counts, d, recount)
        sizes = sizes + (recount - in_doc)


@kernel
def _fold_in(
    documents: tuple, topics: np.ndarray, mixtures: np.ndarray, alphas: np.ndarray, width: tuple
) -> None:
    """Run EM on each row of ``mixtures`` until it converges. ``topics`` has a row for each word."""
    starts, words, counts = documents
    tiny = np.float32(1e-30)  # avoids 0 / 0 for an empty document or an unseen word
    for d in range(len(mixtures)):
        mixture = load_row(mixtures, d, width)
        for _ in range(100):
            expected = load_row(alphas, 0, width) + tiny * mixture
            for i in range(starts[d], starts[d + 1]):
                joint = mixture * load_row(topics, words[i], width)
                expected = expected + joint * (counts[i] / (row_sum(joint) + tiny))
            step = expected / row_sum(expected) - mixture
            mixture = maximum(mixture + step, 0)
            if row_sum(step * step) < 1e-6:
                break
        store_row(mixtures, d, mixture)
