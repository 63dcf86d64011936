"""LDA as scikit-learn, gensim and tomotopy fit it, for repeating papers that used them.

Each library estimates the topics. A document's topic proportions then come from the deterministic
``fold_in`` of :class:`LDA`, because gensim's and tomotopy's own inference is random.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.preprocessing import normalize

from topicbook.models.base import CountModel, check_positive, whole_counts
from topicbook.models.lda import fold_in
from topicbook.text.weighting import token_lists


@dataclass(repr=False, eq=False)
class SklearnLDA(CountModel):
    """scikit-learn's batch variational Bayes, with both priors at its default, 1 / K.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The number of topics, K.
    max_iter : int from 1
        The number of passes over the documents.
    """

    threaded = False

    n_components: int = 10
    _: KW_ONLY
    max_iter: int = 50

    def _fit(self, counts: sparse.csr_matrix, seed: int) -> None:
        check_positive(self, "max_iter")
        self.components_ = normalize(self._estimate(counts, seed).astype(np.float64), "l1")
        self.n_iter_ = self.max_iter

    def _estimate(self, counts: sparse.csr_matrix, seed: int) -> np.ndarray:
        lda = LatentDirichletAllocation(
            self.n_components, max_iter=self.max_iter, random_state=seed
        )
        return lda.fit(counts).components_

    def _transform(self, counts: sparse.csr_matrix) -> np.ndarray:
        return fold_in(counts, self.components_, 1 / self.n_components)


@dataclass(repr=False, eq=False, kw_only=True)
class GensimLDA(SklearnLDA):
    """gensim's online variational Bayes, with both priors at its default, 1 / K.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The number of topics, K.
    max_iter : int from 1
        The number of passes over the documents. gensim's default, 1, is too few for a small corpus.
    """

    max_iter: int = 10

    def _estimate(self, counts: sparse.csr_matrix, seed: int) -> np.ndarray:
        from gensim.matutils import Sparse2Corpus
        from gensim.models import LdaModel

        return LdaModel(
            list(Sparse2Corpus(counts, documents_columns=False)),
            num_topics=self.n_components,
            id2word=dict(enumerate(self.vocabulary_)),
            passes=self.max_iter,
            eval_every=None,
            random_state=seed,
        ).get_topics()


@dataclass(repr=False, eq=False)
class TomotopyLDA(CountModel):
    """tomotopy's collapsed Gibbs sampler, with fixed priors.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The number of topics, K.
    alpha : float above 0
        The Dirichlet prior on a document's topics.
    beta : float above 0
        The Dirichlet prior on a topic's words.
    n_sweeps : int from 1
        The number of passes over the corpus.
    """

    n_components: int = 10
    _: KW_ONLY
    alpha: float = 0.1
    beta: float = 0.1
    n_sweeps: int = 1000

    def _fit(self, counts: sparse.csr_matrix, seed: int) -> None:
        import tomotopy

        check_positive(self, "alpha", "beta", "n_sweeps")
        sampler = tomotopy.LDAModel(k=self.n_components, alpha=self.alpha, eta=self.beta, seed=seed)
        sampler.optim_interval = 0
        self.components_ = sample_topics(sampler, counts, self.n_sweeps)

    def _transform(self, counts: sparse.csr_matrix) -> np.ndarray:
        return fold_in(counts, self.components_, self.alpha)


def sample_topics(sampler: Any, counts: sparse.csr_matrix, n_sweeps: int) -> np.ndarray:
    """Train a tomotopy model on counts, and return p(word | topic) in the order of the columns."""
    whole = sparse.csr_matrix((whole_counts(counts), counts.indices, counts.indptr), counts.shape)
    for words in token_lists(whole):
        sampler.add_doc(words)
    sampler.train(n_sweeps, workers=1)  # more workers would not be reproducible
    topics = np.zeros((sampler.k, counts.shape[1]))
    used = [int(word) for word in sampler.used_vocabs]
    topics[:, used] = [sampler.get_topic_word_dist(k) for k in range(sampler.k)]
    return normalize(topics, "l1")
