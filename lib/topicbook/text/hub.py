"""The files of our two own encoders: fetched from the Hugging Face hub once, and checked."""

import dataclasses
import hashlib
from pathlib import Path
from typing import Any

from topicbook.errors import InputError
from topicbook.extras import quiet
from topicbook.waits import waiting


@dataclasses.dataclass(frozen=True)
class PinnedModel:
    """One revision of a model on the hub, with the SHA-256 checksum of each file that we use."""

    name: str
    description: str
    revision: str
    checksums: dict[str, str]

    def fetch(self, name: str) -> Path:
        """Return one of the files, checked. Once it is on disk, no connection is needed."""
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import (
            are_progress_bars_disabled,
            disable_progress_bars,
            enable_progress_bars,
        )

        with waiting(f"Downloading the {self.description}"), quiet():
            shown = not are_progress_bars_disabled()
            disable_progress_bars()  # in a notebook these are widgets, which bypass stderr
            try:
                file = Path(hf_hub_download(self.name, name, revision=self.revision))
            except Exception as error:  # the hub's errors change from release to release
                raise InputError(
                    f"The {self.description}, {self.name}, cannot be fetched from "
                    "huggingface.co. It needs a connection once."
                ) from error
            finally:
                if shown:
                    enable_progress_bars()
        with file.open("rb") as content:
            if hashlib.file_digest(content, "sha256").hexdigest() != self.checksums[name]:
                raise InputError(
                    f"{file.resolve()} does not have the encoder's checksum. "
                    "Delete it, and run again."
                )
        return file

    def tokenizer(self, max_tokens: int) -> Any:
        """Return the model's tokenizer. It cuts long texts short, and pads none."""
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(str(self.fetch("tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        return tokenizer
