"""The embedded topic model.

Dieng, Ruiz and Blei (2020), Topic modeling in embedding spaces, TACL 8.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.preprocessing import normalize

from topicbook.models.base import check_whole
from topicbook.models.text_model import Documents, TextModel
from topicbook.models.training import EarlyStopping, as_array, seeded_torch, word_vectors

BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 128, 0.005, 1.2e-6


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
    word_epochs : int from 1
        The number of epochs for training the word vectors.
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
    max_epochs: int = 300
    n_dimensions: int = 300
    n_hidden: int = 300
    word_epochs: int = 20

    def _fit(self, documents: Documents, seed: int) -> None:
        check_whole(self, 1, "max_epochs", "n_dimensions", "n_hidden", "word_epochs")
        counts, k = documents.counts.astype(np.float32), self.n_components
        with seeded_torch(seed) as torch:
            sequences, nn = self._sequences(documents), torch.nn
            rho = torch.tensor(
                word_vectors(sequences, self.n_dimensions, self.word_epochs, seed)[0]
            )
            alpha = nn.Linear(self.n_dimensions, k, bias=False).weight
            encoder = nn.Sequential(
                nn.Linear(counts.shape[1], self.n_hidden),
                nn.ReLU(),
                nn.Linear(self.n_hidden, self.n_hidden),
                nn.ReLU(),
                nn.Linear(self.n_hidden, 2 * k),  # the mean, then the log-variance
            )
            optimizer = torch.optim.Adam(
                [alpha, *encoder.parameters()], LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True
            )
            stopping = EarlyStopping()
            for epoch in range(self.max_epochs):
                for rows in torch.randperm(counts.shape[0]).split(BATCH_SIZE):
                    batch = torch.from_numpy(counts[rows.numpy()].toarray())
                    mean, log_variance = encoder(batch / batch.sum(1, True)).chunk(2, dim=1)
                    noise = torch.randn(len(batch), k)
                    optimizer.zero_grad()
                    negative_elbo(batch, mean, log_variance, noise, alpha @ rho.T).mean().backward()
                    optimizer.step()
                self.components_, self.n_epochs_ = softmax(as_array(alpha @ rho.T), 1), epoch + 1
                if stopping.converged(self.components_):
                    break
        self.layers_ = [(as_array(layer.weight).T, as_array(layer.bias)) for layer in encoder[::2]]

    def _transform(self, documents: Documents) -> np.ndarray:
        (weights, biases), *later = self.layers_
        values = normalize(documents.counts, "l1") @ weights + biases
        for weights, biases in later:
            values = np.maximum(values, 0) @ weights + biases
        return softmax(values[:, : len(self.components_)], axis=1)


def negative_elbo(counts: Any, mean: Any, log_variance: Any, noise: Any, logits: Any) -> Any:
    """Return each document's KL divergence from N(0, I) minus its log-likelihood at one sample."""
    theta = (mean + noise * (log_variance / 2).exp()).softmax(1)
    likelihood = (counts * (theta @ logits.softmax(1) + 1e-10).log()).sum(1)
    return (mean**2 + log_variance.exp() - log_variance - 1).sum(1) / 2 - likelihood
