"""The embedded topic model.

Dieng, Ruiz and Blei (2020), Topic modeling in embedding spaces, TACL 8.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize

from topicbook.models.base import check_whole
from topicbook.models.text_model import Documents, TextModel
from topicbook.models.training import EarlyStopping, as_array, seeded_torch, word_vectors
from topicbook.waits import progress

#: An epoch has at least MIN_STEPS batches, each of at most the paper's 1,000 documents.
MIN_STEPS, MAX_BATCH_SIZE = 8, 1000
#: The topics' rate starts at the encoder's, which is the paper's, and rises by as much in each
#: epoch, up to TOPIC_RATE. At the paper's rate, the topics need several times the epochs.
ENCODER_RATE, TOPIC_RATE, WEIGHT_DECAY = 0.005, 0.04, 1.2e-6


@dataclass(repr=False, eq=False)
class ETM(TextModel):
    """Embed words (rho) and topics (alpha) in one space: p(word | topic) = softmax(rho alpha).

    The word vectors come from skip-gram on the same texts, and stay fixed. Topics and an encoder
    of documents are fitted by amortised variational inference. ``transform`` gives the softmax of
    the posterior mean.

    Parameters
    ----------
    n_components : int from 1 to 1,000
        The number of topics, K.
    max_epochs : int from 1
        The maximum number of epochs. Training stops early once the top words stop changing.
    n_dimensions : int from 1
        The length of a word vector.
    n_hidden : int from 1
        The width of the encoder's two hidden layers.
    word_epochs : int from 1, optional
        The number of epochs for training the word vectors. By default 20, and up to 100 for a
        corpus of under 15,000 words, whose vectors would otherwise all stay alike.
    vectorizer : TextVectorizer, optional
        It supplies the words.

    Attributes
    ----------
    components_ : ndarray, shape (n_topics, n_words)
        p(word | topic).
    layers_ : list of (weights, biases)
        The layers of the encoder that computes the posterior mean.
    n_epochs_ : int
    """

    n_components: int = 10
    _: KW_ONLY
    max_epochs: int = 40
    n_dimensions: int = 100
    n_hidden: int = 100
    word_epochs: int | None = None

    def _fit(self, documents: Documents, seed: int) -> None:
        check_whole(self, 1, "max_epochs", "n_dimensions", "n_hidden")
        if self.word_epochs is not None:
            check_whole(self, 1, "word_epochs")
        counts, k = documents.counts.astype(np.float32), self.n_components
        word_epochs = self.word_epochs or int(np.clip(300_000 / counts.sum(), 20, 100))
        n_documents, n_words = counts.shape
        n_steps = min(n_documents, max(MIN_STEPS, -(-n_documents // MAX_BATCH_SIZE)))
        with seeded_torch(seed) as torch:
            sequences, nn = self._sequences(documents), torch.nn
            rho = torch.tensor(word_vectors(sequences, self.n_dimensions, word_epochs, seed)[0])
            alpha = nn.Linear(self.n_dimensions, k, bias=False).weight
            # The first layer is linear too, but reads only the words that a document has.
            first = nn.EmbeddingBag(n_words, self.n_hidden, mode="sum", include_last_offset=True)
            nn.init.uniform_(first.weight, -(n_words**-0.5), n_words**-0.5)
            bias = torch.zeros(self.n_hidden, requires_grad=True)
            encoder = nn.Sequential(
                nn.ReLU(),
                nn.Linear(self.n_hidden, self.n_hidden),
                nn.ReLU(),
                nn.Linear(self.n_hidden, 2 * k),  # the mean, then the log-variance
            )
            groups = [
                {"params": [first.weight, bias, *encoder.parameters()], "lr": ENCODER_RATE},
                {"params": [alpha]},
            ]
            optimizer = torch.optim.Adam(groups, weight_decay=WEIGHT_DECAY, fused=True)
            stopping, shares = EarlyStopping(), normalize(counts, "l1")
            for epoch in progress(range(self.max_epochs), "Training ETM"):
                optimizer.param_groups[1]["lr"] = min(TOPIC_RATE, ENCODER_RATE * (epoch + 1))
                for rows in np.array_split(torch.randperm(n_documents).numpy(), n_steps):
                    batch = shares[rows]
                    hidden = first(*map(torch.tensor, (batch.indices, batch.indptr, batch.data)))
                    mean, log_variance = encoder(hidden + bias).chunk(2, dim=1)
                    noise = torch.randn(len(rows), k)
                    loss = negative_elbo(counts[rows], mean, log_variance, noise, alpha @ rho.T)
                    optimizer.zero_grad()
                    (loss / len(rows)).backward()
                    optimizer.step()
                self.components_, self.n_epochs_ = softmax(as_array(alpha @ rho.T), 1), epoch + 1
                if stopping.converged(self.components_):
                    break
        later = [(as_array(layer.weight).T, as_array(layer.bias)) for layer in encoder[1::2]]
        self.layers_ = [(as_array(first.weight), as_array(bias)), *later]

    def _transform(self, documents: Documents) -> np.ndarray:
        (weights, biases), *later = self.layers_
        values = normalize(documents.counts, "l1") @ weights + biases
        for weights, biases in later:
            values = np.maximum(values, 0) @ weights + biases
        return softmax(values[:, : len(self.components_)], axis=1)


def negative_elbo(
    counts: sparse.csr_matrix, mean: Any, log_variance: Any, noise: Any, logits: Any
) -> Any:
    """Return the documents' KL divergence from N(0, I) minus their log-likelihood at one sample."""
    import torch

    cells, theta = counts.tocoo(), (mean + noise * (log_variance / 2).exp()).softmax(1)
    rows, columns = torch.tensor(cells.row).long(), torch.tensor(cells.col).long()
    terms = theta.T.index_select(1, rows) * logits.softmax(1).index_select(1, columns)
    likelihood = torch.tensor(cells.data) @ (terms.sum(0) + 1e-10).log()
    return (mean**2 + log_variance.exp() - log_variance - 1).sum() / 2 - likelihood
