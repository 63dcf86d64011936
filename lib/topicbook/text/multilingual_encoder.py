"""The multilingual encoder on a processor: paraphrase-multilingual-MiniLM-L12-v2 in 8 bits.

It reads the model's weights itself, so it needs torch but not sentence-transformers, which takes
longer to import than a few hundred texts take to embed.
"""

import itertools

import numpy as np

from topicbook.extras import require
from topicbook.text.hub import PinnedModel
from topicbook.text.torch_encoder import map_in_threads

MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MODEL = PinnedModel(
    MULTILINGUAL_MINILM,
    "multilingual encoder (480 MB)",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
)
MAX_TOKENS, N_LAYERS = 128, 12
#: About so many tokens go through the layers together. More would not stay in a core's own memory.
BATCH_TOKENS = 384


class MultilingualEncoder:
    """The encoder. Its files are fetched from the hub on first use."""

    def __init__(self) -> None:
        from topicbook.text.eight_bit import Layer

        self.tokenizer = MODEL.tokenizer(MAX_TOKENS)
        # The file is mapped into memory, so only the vectors of the words that occur are read.
        tensors = require("safetensors.torch").load_file(MODEL.fetch("model.safetensors"))

        def under(prefix: str) -> dict[str, np.ndarray]:
            names = [name for name in tensors if name.startswith(prefix)]
            return {name.removeprefix(prefix): tensors[name].numpy() for name in names}

        first = under("embeddings.")
        self.words = first["word_embeddings.weight"]
        self.places = first["position_embeddings.weight"] + first["token_type_embeddings.weight"][0]
        self.norm = first["LayerNorm.weight"], first["LayerNorm.bias"]
        self.layers = [Layer(under(f"encoder.layer.{n}.")) for n in range(N_LAYERS)]
        self._encode_batch([[0]])  # the first use compiles, which belongs to loading

    def encode(self, texts: list[str], n_threads: int) -> list[tuple[np.ndarray, bool]]:
        """Return each text's vector, and whether the text was cut short."""
        tokens = [self.tokenizer.encode(text.strip()) for text in texts]
        batches: dict[int, list[list[int]]] = {}
        for own, n_so_far in zip(tokens, itertools.accumulate(map(len, tokens)), strict=True):
            batches.setdefault(n_so_far // BATCH_TOKENS, []).append(own.ids)
        vectors = itertools.chain(*map_in_threads(self._encode_batch, batches.values(), n_threads))
        return [(v, bool(own.overflowing)) for v, own in zip(vectors, tokens, strict=True)]

    def _encode_batch(self, ids: list[list[int]]) -> list[np.ndarray]:
        """Return for each text the mean of its tokens' vectors after the last layer."""
        from topicbook.text.eight_bit import add_and_normalise

        places = np.concatenate([self.places[: len(own)] for own in ids])
        x = add_and_normalise(self.words[np.concatenate(ids)], places, *self.norm)
        edges = [0, *itertools.accumulate(map(len, ids))]
        for layer in self.layers:
            x = layer(x, edges)
        return [x[start:end].mean(axis=0) for start, end in itertools.pairwise(edges)]
