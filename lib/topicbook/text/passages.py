"""One vector for a whole text, however long, and the choice of an encoder for a language."""

import math
import os
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from topicbook.errors import InputError
from topicbook.text.embeddings import MULTILINGUAL_MINILM, embed
from topicbook.text.light_encoder import ENGLISH_MINILM
from topicbook.text.markup import remove_html
from topicbook.text.tokens import as_texts

#: So many bytes of UTF-8 are at most about 128 tokens, in English and in Chinese alike. That is the
#: length of text on which both encoders were trained.
PASSAGE_BYTES = 540
MAX_PASSAGES = 4


def choose_encoder(embedding_model: str | os.PathLike | None, language: str) -> str | None:
    """Return the encoder that a setting stands for. "auto" suits the language; "none" is none.

    >>> choose_encoder("auto", "en"), choose_encoder("none", "en")
    ('Xenova/all-MiniLM-L6-v2', None)
    """
    if not isinstance(embedding_model, str | os.PathLike | None):
        raise InputError(f"embedding_model must be a name or a folder, not {embedding_model!r}.")
    if embedding_model == "auto":
        return ENGLISH_MINILM if language == "en" else MULTILINGUAL_MINILM
    return None if str(embedding_model).lower() == "none" else str(embedding_model)


def embed_whole(texts: Any, model: str | os.PathLike) -> np.ndarray:
    """Return a vector of length 1 for each text: the mean of the vectors of its passages.

    An encoder reads only the opening of a long text. Here it reads up to four passages, spread from
    the start to the end. A text's vector depends on no other text.
    """
    parts = [passages(text) for text in as_texts(texts)]
    if not parts:
        return np.empty((0, 0), np.float32)
    try:
        vectors = normalize(embed([passage for own in parts for passage in own], model))
    except InputError as error:
        raise InputError(
            f"{error}\nOr use the words alone: set embedding_model=None, or in a run "
            "-p embedding_model none."
        ) from error
    starts = np.cumsum([0, *map(len, parts[:-1])])
    return normalize(np.add.reduceat(vectors, starts))


def passages(text: str) -> list[str]:
    """Cut a text into passages of about equal length, and return at most four, evenly spread.

    >>> [len(passage.split()) for passage in passages("word " * 200)]
    [100, 100]
    """
    text = " ".join(remove_html(text).split())
    n = math.ceil(len(text.encode(errors="replace")) / PASSAGE_BYTES)
    if n <= 1:
        return [text]
    chosen = np.linspace(0, n - 1, min(n, MAX_PASSAGES)).round().astype(int).tolist()

    def edge(number: int) -> int:
        position = number * len(text) // n
        space = text.find(" ", position, position + 30)  # Chinese has none to wait for
        return space if number and space >= 0 else position

    return [text[edge(number) : edge(number + 1)].strip() for number in chosen]
