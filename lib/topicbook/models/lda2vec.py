"""lda2vec, which learns word vectors and topic vectors together.

Moody (2016), Mixing Dirichlet topic models and word embeddings to make lda2vec, arXiv:1605.02019.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.preprocessing import normalize

from topicbook.models.base import check_positive, check_whole
from topicbook.models.lda import fold_in
from topicbook.models.starts import rough_clusters
from topicbook.models.text_model import Documents, TextModel
from topicbook.models.training import EarlyStopping, as_array, seeded_torch, word_vectors
from topicbook.waits import progress

WINDOW, N_NEGATIVES, N_SHARED_NEGATIVES = 5, 15, 64
#: The minimum number of steps in an epoch. With fewer, a small corpus stops training too early.
MIN_STEPS = 5


@dataclass(repr=False, eq=False)
class LDA2Vec(TextModel):
    """Skip-gram in which a word's neighbours are predicted from its vector plus its document's.

    A document's vector is a mixture of topic vectors, which a Dirichlet prior makes sparse. Word
    vectors start from word2vec on the same texts, and are trained further; mixtures start from a
    rough clustering. The topic vectors are centred on zero, and a separate bias vector learns what
    all contexts have in common. Without that, every topic would get the same top words.

    The paper has no rule for new documents. ``transform`` uses LDA's ``fold_in``, with
    p(word | topic) proportional to the word's frequency times its weight in ``components_``.

    Parameters
    ----------
    n_components : int from 2 to 1,000
        The number of topics, K.
    max_epochs : int from 1
        The maximum number of epochs. Training stops early once the top words stop changing.
    pairs_per_document : int from 1
        An epoch draws this many pairs of neighbouring words for each document, on average, where
        the paper passes over every pair.
    batch_size : int from 1
        The number of word pairs in a gradient step.
    n_dimensions : int from 1
        The length of a word vector.
    sparsity : float above 0
        The strength of the Dirichlet prior, lambda. The paper has 200; under a strong prior,
        documents stay in the topics that they happen to start in.
    word_epochs : int from 1
        The number of epochs for training the initial word vectors.
    vectorizer : TextVectorizer, optional
        It supplies the words.

    Attributes
    ----------
    components_ : ndarray, shape (n_topics, n_words)
        The softmax of the products of each topic's vector with the word vectors.
    n_epochs_ : int
    """

    n_components: int = 10
    _: KW_ONLY
    max_epochs: int = 100
    pairs_per_document: int = 10
    batch_size: int = 2048
    n_dimensions: int = 50
    sparsity: float = 0.1
    word_epochs: int = 20

    def _fit(self, documents: Documents, seed: int) -> None:
        sizes = "max_epochs", "pairs_per_document", "batch_size", "n_dimensions", "word_epochs"
        check_whole(self, 1, *sizes)
        check_whole(self, 2, "n_components")
        check_positive(self, "sparsity")
        sequences, k = self._sequences(documents), self.n_components
        pairs, stopping = Pairs(sequences, seed), EarlyStopping()
        n_steps = max(MIN_STEPS, -(-self.pairs_per_document * len(sequences) // self.batch_size))
        start = np.eye(k, dtype=np.float32)[rough_clusters(documents.counts, k, seed)]
        with seeded_torch(seed) as torch:
            vectors = word_vectors(sequences, self.n_dimensions, self.word_epochs, seed)
            centre = pairs.noise.astype(np.float32) @ vectors[0]
            shared, pivots, targets, weights = (
                torch.tensor(values, requires_grad=True)
                for values in (centre, vectors[0] - centre, vectors[1], 2 * start)
            )
            topics = (0.01 * torch.randn(k, self.n_dimensions)).requires_grad_()
            groups = [
                {"params": [pivots, targets], "lr": 0.001},
                {"params": [topics, shared], "lr": 0.01},
                {"params": [weights], "lr": 0.03},
            ]
            optimizer = torch.optim.Adam(groups, fused=True)
            for epoch in progress(range(self.max_epochs), "Training LDA2Vec"):
                for _ in range(n_steps):
                    row, pivot, target, noise = map(torch.from_numpy, pairs.draw(self.batch_size))
                    kept = torch.rand(self.batch_size, self.n_dimensions) < 0.5  # dropout
                    context = shared + 2 * pivots.index_select(0, pivot) * kept
                    mixtures = weights.index_select(0, row).softmax(1)
                    context = context + mixtures @ (topics - topics.mean(0))
                    loss = sampling_loss(context, targets.index_select(0, target), targets[noise])
                    prior = self.sparsity * (1 / k - 1) * weights.log_softmax(1).sum()
                    optimizer.zero_grad()
                    (loss.mean() - prior / pairs.n_pairs).backward()
                    optimizer.step()
                self.components_ = softmax(as_array((topics - topics.mean(0)) @ targets.T), axis=1)
                self.n_epochs_ = epoch + 1
                if stopping.converged(self.components_):
                    break
        self.word_counts_ = np.bincount(pairs.words)

    def _transform(self, documents: Documents) -> np.ndarray:
        topics = normalize(self.components_ * self.word_counts_, "l1")
        return fold_in(documents.counts, topics, 1 / len(topics))


def sampling_loss(context: Any, targets: Any, negatives: Any) -> Any:
    """Return each pair's negative-sampling loss.

    A batch shares its negative words, weighted to count as the paper's 15 for each pair.
    """
    from torch.nn.functional import logsigmoid

    rejection = N_NEGATIVES * logsigmoid(context @ -negatives.T).mean(1)
    return -logsigmoid((context * targets).sum(1)) - rejection


class Pairs:
    """Random pairs of words that stand within a window of each other in one document."""

    def __init__(self, sequences: list[list[str]], seed: int) -> None:
        lengths = np.array([len(words) for words in sequences])
        self.words = np.array([int(word) for words in sequences for word in words])
        self.rows = np.arange(len(sequences)).repeat(lengths)
        self.n_pairs = 2 * WINDOW * len(self.words)
        self.noise = normalize([np.bincount(self.words) ** 0.75], "l1")[0]
        self.ends, self.starts = lengths.cumsum(), lengths.cumsum() - lengths
        self.rng = np.random.default_rng(seed)

    def draw(self, n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return the documents, pivots and targets of ``n`` pairs, and some negative words."""
        pivots = self.rng.integers(len(self.words), size=n)
        rows = self.rows[pivots]
        first = np.maximum(pivots - WINDOW, self.starts[rows])
        last = np.minimum(pivots + WINDOW, self.ends[rows] - 1)
        targets = first + self.rng.integers(np.maximum(last - first, 1))
        targets = np.minimum(targets + (targets >= pivots), last)  # a lone word pairs with itself
        negatives = self.rng.choice(len(self.noise), N_SHARED_NEGATIVES, p=self.noise)
        return rows, self.words[pivots], self.words[targets], negatives
