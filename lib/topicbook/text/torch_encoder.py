"""Any encoder that sentence-transformers can load, on a GPU if there is one."""

import functools
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from topicbook.errors import InputError
from topicbook.extras import quiet, require

#: The text on which a model's half precision is compared with its full precision.
PROBE = "The committee met on Tuesday. Дети читают сказки. Die Straße ist leer. 今天下雨。"


class TorchEncoder:
    """The encoder with this name on the hub, or in this folder."""

    def __init__(self, model: str) -> None:
        package, torch = require("sentence_transformers"), require("torch")
        bars = require("transformers.utils.logging")
        shown = bars.is_progress_bar_enabled()
        self.in_use = threading.Lock()
        with quiet(), torch.random.fork_rng():
            bars.disable_progress_bar()  # in a notebook these are widgets, which bypass stderr
            try:
                self.model = package.SentenceTransformer(model)
            except Exception as error:  # the hub, the files and the weights fail in their own ways
                raise InputError(
                    f"The embedding model {model!r} cannot be loaded. Check the name and the "
                    f"connection to the hub, or give a folder that holds the model. ({error})"
                ) from error
            finally:
                if shown:
                    bars.enable_progress_bar()
            if self.model.device.type == "cpu" and has_bfloat16():
                self._try_bfloat16()

    def encode(self, texts: list[str], n_threads: int) -> list[tuple[np.ndarray, bool]]:
        """Return each text's vector, and whether the text was cut short."""
        limit = self.model.max_seq_length
        with self.in_use, quiet():
            tokens = self.model.tokenizer(texts, truncation=True, max_length=limit + 1)["input_ids"]
            if self.model.device.type == "cpu":
                # Padding would make a vector depend on its batch, so each text gets its own call.
                # The first call changes the tokenizer's settings, which needs it to be idle.
                vectors = map_in_threads(self._vectors, texts[:1], 1)
                vectors += map_in_threads(self._vectors, texts[1:], n_threads)
            else:
                vectors = list(self._vectors(texts))
        return [(vector, len(ids) > limit) for vector, ids in zip(vectors, tokens, strict=True)]

    def _vectors(self, texts: str | list[str]) -> np.ndarray:
        return self.model.encode(texts, show_progress_bar=False).astype(np.float32)

    def _try_bfloat16(self) -> None:
        """Halve the precision, if a trial vector stays within 2%."""
        exact, weights = self._vectors(PROBE), self.model.state_dict()
        self.model.to(require("torch").bfloat16)
        if not np.linalg.norm(self._vectors(PROBE) - exact) < 0.02 * np.linalg.norm(exact):
            self.model.float().load_state_dict(weights)


def map_in_threads(function: Callable[[Any], Any], items: Iterable, n_threads: int) -> list:
    """Share the items among threads. torch does not split an item, which would change its sums."""
    import torch

    before = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(
            n_threads, initializer=torch.set_num_threads, initargs=(1,)
        ) as pool:
            return list(pool.map(function, items))
    finally:
        torch.set_num_threads(before)


def has_gpu() -> bool:
    """Tell whether torch finds a graphics card, or another accelerator, that it can use."""
    return require("torch").accelerator.is_available()


@functools.cache
def has_instructions(name: str) -> bool:
    """Tell whether the processor has a set of instructions, such as "avx512_vnni"."""
    capabilities: dict = getattr(require("torch").cpu, "get_capabilities", dict)()
    return bool(capabilities.get(name))


def has_bfloat16() -> bool:
    """Tell whether the processor computes in half precision."""
    return has_instructions("avx512_bf16") or has_instructions("amx_bf16")
