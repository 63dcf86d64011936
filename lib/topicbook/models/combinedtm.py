"""CombinedTM, a neural topic model of word counts and sentence embeddings.

Bianchi, Terragni and Hovy (2021), Pre-training is a hot topic: Contextualized document embeddings
improve topic coherence, ACL.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from topicbook.models.base import check_whole
from topicbook.models.text_model import Documents, EncoderModel
from topicbook.models.training import as_array, seeded_torch
from topicbook.waits import progress

BATCH_SIZE, N_HIDDEN, DROPOUT = 64, 100, 0.2
LEARNING_RATE, MOMENTA = 0.002, (0.99, 0.99)
#: Embeddings are scaled to this mean length. One map learns more slowly than the paper's two, and
#: at a length of 1 the counts would drown them.
EMBEDDING_LENGTH = 10


@dataclass(repr=False, eq=False)
class CombinedTM(EncoderModel):
    """ProdLDA, a variational autoencoder of counts, whose encoder also reads a sentence embedding.

    The paper maps the embedding to the size of the vocabulary, and that to the first hidden layer.
    Both maps are linear, so here they are one, which is far smaller. ``transform`` gives the
    softmax of the posterior mean, where the authors' package averages random draws.

    Parameters
    ----------
    n_components : int from 2 to 1,000
        The number of topics, K.
    n_epochs : int from 1
        The number of passes over the documents.
    embedding_model : str, a name or a folder
        The Hugging Face name or the folder of the model that embeds the raw texts. "auto" is a
        small, quick encoder for English, and otherwise a multilingual one.
    vectorizer : TextVectorizer, optional
        It supplies the counts. By default, of the 2,000 commonest words, as the authors advise.

    Attributes
    ----------
    components_ : ndarray, shape (n_topics, n_words)
        The softmax of each topic's weights in the decoder.
    layers_ : list of (weights, biases)
        The layers of the encoder that computes the posterior mean.
    """

    _max_words = 2000

    n_components: int = 10
    _: KW_ONLY
    n_epochs: int = 100
    embedding_model: str = "auto"

    def _fit(self, documents: Documents, seed: int) -> None:
        check_whole(self, 2, "n_components")
        check_whole(self, 1, "n_epochs")
        self._choose_encoder(documents)
        embeddings, counts = self._embed(documents.texts), documents.counts.astype(np.float32)
        (n_documents, n_words), k = counts.shape, int(self.n_components)
        gain = EMBEDDING_LENGTH / np.linalg.norm(embeddings, axis=1).mean()
        with seeded_torch(seed) as torch:
            nn, context = torch.nn, torch.from_numpy(gain * embeddings).float()
            encoder = nn.Sequential(
                nn.Linear(n_words + context.shape[1], N_HIDDEN),
                nn.Softplus(),
                nn.Linear(N_HIDDEN, N_HIDDEN),
                nn.Softplus(),
                nn.Dropout(DROPOUT),
                nn.Linear(N_HIDDEN, 2 * k),  # the mean, then the log-variance
                nn.BatchNorm1d(2 * k, affine=False),
            )
            decoder = nn.Sequential(
                nn.Softmax(1),
                nn.Dropout(DROPOUT),
                nn.Linear(k, n_words, bias=False),
                nn.BatchNorm1d(n_words, affine=False),
                nn.LogSoftmax(1),
            )
            nn.init.xavier_uniform_(decoder[2].weight)
            # The Laplace approximation of a flat Dirichlet: means and log-variances, both learned.
            prior = nn.Parameter(torch.tensor([[0.0] * k, [float(np.log(1 - 1 / k))] * k]))
            parameters = [prior, *encoder.parameters(), *decoder.parameters()]
            optimizer = torch.optim.Adam(parameters, LEARNING_RATE, MOMENTA, fused=True)
            for _ in progress(range(self.n_epochs), "Training CombinedTM"):
                for rows in torch.randperm(n_documents).tensor_split(-(-n_documents // BATCH_SIZE)):
                    batch = torch.from_numpy(counts[rows.numpy()].toarray())
                    mean, log_variance = encoder(torch.cat([batch, context[rows]], 1)).chunk(2, 1)
                    sample = mean + torch.randn(len(rows), k) * (log_variance / 2).exp()
                    likelihood = (batch * decoder(sample)).sum()
                    optimizer.zero_grad()
                    (divergence(mean, log_variance, *prior).sum() - likelihood).backward()
                    optimizer.step()
        self.components_ = softmax(as_array(decoder[2].weight).T, axis=1)
        self.layers_ = encoder_layers(encoder)
        self.layers_[0][0][n_words:] *= gain

    def _transform(self, documents: Documents) -> np.ndarray:
        (weights, biases), *later = self.layers_
        embeddings, n_words = self._embed(documents.texts), len(self.vocabulary_)
        values = documents.counts @ weights[:n_words] + embeddings @ weights[n_words:] + biases
        for weights, biases in later:
            values = np.logaddexp(values, 0) @ weights + biases  # softplus
        return softmax(values, axis=1)


def divergence(mean: Any, log_variance: Any, prior_mean: Any, prior_log_variance: Any) -> Any:
    """Return the KL divergence of each row's normal distribution from the prior."""
    ratio = log_variance - prior_log_variance
    return (ratio.exp() - ratio - 1 + (mean - prior_mean) ** 2 / prior_log_variance.exp()).sum(
        1
    ) / 2


def encoder_layers(encoder: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    """Copy the layers that give the mean as (weights, biases), with the batch norm in the last."""
    *linear, norm = (layer for layer in encoder if layer.state_dict())
    *hidden, (weights, biases) = ((as_array(x.weight).T, as_array(x.bias)) for x in linear)
    scale, k = np.sqrt(as_array(norm.running_var) + norm.eps), len(biases) // 2
    return [
        *hidden,
        ((weights / scale)[:, :k], ((biases - as_array(norm.running_mean)) / scale)[:k]),
    ]
