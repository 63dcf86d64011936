"""CombinedTM, by the ``contextualized-topic-models`` package.

Bianchi, Terragni and Hovy (2021), Pre-training is a hot topic: Contextualized document embeddings
improve topic coherence, ACL.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from topicbook.extras import require
from topicbook.models.base import check_whole
from topicbook.models.text_model import Documents, TextModel
from topicbook.models.training import as_array, seeded_torch
from topicbook.text.embeddings import MULTILINGUAL_MINILM, embed


@dataclass(repr=False, eq=False)
class CombinedTM(TextModel):
    """ProdLDA, a variational autoencoder of counts, whose encoder also reads a sentence embedding.

    ``transform`` gives the softmax of the posterior mean, where the package averages random draws.

    Parameters
    ----------
    n_components : int from 2 to 1,000
        The number of topics, K.
    n_epochs : int from 1
        The number of passes over the documents.
    embedding_model : str, a name or a folder
        The Hugging Face name or the folder of the model that embeds the raw texts.
    vectorizer : TextVectorizer, optional
        It supplies the counts. Time grows with the vocabulary; the authors advise 2,000 words.

    Attributes
    ----------
    components_ : ndarray, shape (n_topics, n_words)
        The softmax of each topic's weights in the decoder.
    layers_ : list of (weights, biases)
        The layers of the encoder that computes the posterior mean.
    """

    n_components: int = 10
    _: KW_ONLY
    n_epochs: int = 100
    embedding_model: str = MULTILINGUAL_MINILM

    def _fit(self, documents: Documents, seed: int) -> None:
        check_whole(self, 2, "n_components")
        check_whole(self, 1, "n_epochs")
        models = require("contextualized_topic_models.models.ctm")
        datasets = require("contextualized_topic_models.datasets.dataset")
        embeddings = embed(documents.texts, self.embedding_model)
        counts = documents.counts.astype(np.float32)
        n_documents, n_words = counts.shape
        rows = counts.toarray() if n_documents * n_words < 5e7 else counts  # dense is read faster
        with seeded_torch(seed):
            model = models.CombinedTM(
                bow_size=int(n_words),
                contextual_size=embeddings.shape[1],
                n_components=int(self.n_components),
                num_epochs=self.n_epochs,
                batch_size=min(64, n_documents),  # the package skips a batch that is not full
                num_data_loader_workers=0,
            )
            dataset = datasets.CTMDataset(embeddings, rows, dict(enumerate(self.vocabulary_)))
            model.fit(dataset, do_train_predictions=False)
        self.components_ = softmax(as_array(model.model.beta), axis=1)
        self.layers_ = encoder_layers(model.model.inf_net)

    def _transform(self, documents: Documents) -> np.ndarray:
        (weights, biases), *later = self.layers_
        embeddings, n_words = embed(documents.texts, self.embedding_model), len(self.vocabulary_)
        values = documents.counts @ weights[:n_words] + embeddings @ weights[n_words:] + biases
        for weights, biases in later:
            values = np.logaddexp(values, 0) @ weights + biases  # softplus
        return softmax(values, axis=1)


def encoder_layers(network: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    """Copy the package's encoder as (weights, biases), merging consecutive linear layers."""
    hidden = [block[0] for block in network.hiddens]
    adapt, first, *middle, last = (
        (as_array(layer.weight).T, as_array(layer.bias))
        for layer in (network.adapt_bert, network.input_layer, *hidden, network.f_mu)
    )
    of_counts, of_context = np.split(first[0], 2)
    norm = network.f_mu_batchnorm
    scale = np.sqrt(as_array(norm.running_var) + norm.eps)
    return [
        (np.vstack([of_counts, adapt[0] @ of_context]), first[1] + adapt[1] @ of_context),
        *middle,
        (last[0] / scale, (last[1] - as_array(norm.running_mean)) / scale),
    ]
