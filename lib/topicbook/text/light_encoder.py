"""The English encoder of the base install: all-MiniLM-L6-v2 with 8-bit weights, without torch."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from topicbook.text.hub import PinnedModel

ENGLISH_MINILM = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
MODEL = PinnedModel(
    ENGLISH_MINILM,
    "English encoder (23 MB)",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
)
MAX_TOKENS = 256


class LightEncoder:
    """The encoder, run by ONNX Runtime. Its files are fetched from the hub on first use."""

    def __init__(self) -> None:
        import onnxruntime

        self.tokenizer = MODEL.tokenizer(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(
            MODEL.fetch(WEIGHTS), options, providers=["CPUExecutionProvider"]
        )

    def encode(self, texts: list[str], n_threads: int) -> list[tuple[np.ndarray, bool]]:
        """Return each text's vector, and whether the text was cut short.

        The 8-bit arithmetic is scaled to all that one call holds, so in a batch a vector would
        depend on the other texts. Each text gets its own call, and the cores share the texts.
        """
        with ThreadPoolExecutor(n_threads) as threads:
            return list(threads.map(self._encode_one, texts))

    def _encode_one(self, text: str) -> tuple[np.ndarray, bool]:
        tokens = self.tokenizer.encode(text)
        ids = np.array([tokens.ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vector = self.session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector), bool(tokens.overflowing)
