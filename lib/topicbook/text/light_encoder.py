"""The English encoder of the base install: all-MiniLM-L6-v2 with 8-bit weights, without torch."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np

from topicbook.errors import InputError
from topicbook.extras import quiet

ENGLISH_MINILM = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
SHA256 = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
MAX_TOKENS = 256


class LightEncoder:
    """The encoder, run by ONNX Runtime. Its files are fetched from the hub on first use."""

    def __init__(self) -> None:
        import onnxruntime
        import tokenizers

        self.tokenizer = tokenizers.Tokenizer.from_file(str(_fetch(TOKENIZER)))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(
            _fetch(WEIGHTS), options, providers=["CPUExecutionProvider"]
        )

    def encode(self, texts: list[str]) -> list[tuple[np.ndarray, bool]]:
        """Return each text's vector, and whether the text was cut short.

        The 8-bit arithmetic is scaled to all that one call holds, so in a batch a vector would
        depend on the other texts. Each text gets its own call, and the cores share the texts.
        """
        with ThreadPoolExecutor(joblib.cpu_count()) as threads:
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


def _fetch(name: str) -> Path:
    """Return one of the encoder's files, checked. Once it is on disk, no connection is needed."""
    import huggingface_hub

    try:
        with quiet():
            file = Path(huggingface_hub.hf_hub_download(ENGLISH_MINILM, name, revision=REVISION))
    except Exception as error:  # the hub's client changes its errors from release to release
        raise InputError(
            f"The English encoder, {ENGLISH_MINILM} (23 MB), cannot be fetched from "
            "huggingface.co. It needs a connection once."
        ) from error
    if hashlib.sha256(file.read_bytes()).hexdigest() != SHA256[name]:
        raise InputError(
            f"{file.resolve()} does not have the encoder's checksum. Delete it, and run again."
        )
    return file
