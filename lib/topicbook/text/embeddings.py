"""Sentence embeddings (Reimers and Gurevych 2019), computed once for each text and model."""

import functools
import os
import threading
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from topicbook import disk
from topicbook.errors import InputError
from topicbook.tasks import dask_client
from topicbook.text import vector_cache
from topicbook.text.light_encoder import ENGLISH_MINILM, LightEncoder
from topicbook.text.multilingual_encoder import MULTILINGUAL_MINILM, MultilingualEncoder
from topicbook.text.tokens import as_texts
from topicbook.text.torch_encoder import TorchEncoder, has_gpu
from topicbook.text.vector_cache import Record
from topicbook.waits import progress, waiting

#: Texts embedded between two writes to the cache, so that an interrupted run resumes.
CHUNK = 128
#: The threads of one process share one copy of a model.
_loading = threading.Lock()


def embed(texts: Any, model: str | os.PathLike = MULTILINGUAL_MINILM) -> np.ndarray:
    """Return one vector for each text, as float32 of shape (n_texts, n_dimensions).

    Vectors are kept on disk text by text. Any selection of texts seen before, in any order, is
    read back without loading the model or torch. Under joblib's Dask backend, the workers embed.

    Parameters
    ----------
    texts : list, array or Series of str
        The texts, as they were written.
    model : str or path
        A name on the Hugging Face hub, or a folder. A plain encoder such as BERT, which brings no
        pooling of its own, gives the mean of its token vectors. "Xenova/all-MiniLM-L6-v2" works
        in the base install, and every other model needs the neural extra.
    """
    vectors = [np.frombuffer(vector, np.float32) for vector, _ in _records(texts, model)]
    return np.array(vectors) if vectors else np.empty((0, 0), np.float32)


def count_cut(texts: Any, model: str | os.PathLike = MULTILINGUAL_MINILM) -> int:
    """Return how many texts exceed the model's token limit, so that their ends are not read."""
    return sum(cut for _, cut in _records(texts, model))


def _records(texts: Any, model: str | os.PathLike) -> list[Record]:
    """Return each text's vector and whether it was cut, embedding those not yet in the cache."""
    if not isinstance(model, str | os.PathLike) or not os.fspath(model):
        raise InputError(f"The embedding model must be a hub name or a folder, not {model!r}.")
    texts, name = [text.encode(errors="replace").decode() for text in as_texts(texts)], str(model)
    file = vector_cache.file_of(name)
    file.parent.mkdir(parents=True, exist_ok=True)
    with waiting(f"Embedding {len(texts):,} texts"):
        found = vector_cache.read(file, texts)
        if len(found) < len(set(texts)):
            disk.prune_if_due()
            with disk.lock(file):  # a second process waits here, and then finds the work done
                found = vector_cache.read(file, texts)
                missing = [text for text in dict.fromkeys(texts) if text not in found]
                for records in _embed_in_chunks(missing, name, file.stem):
                    vector_cache.write(file, records)
                    found |= records
    disk.mark_used(file)
    return [found[text] for text in texts]


def _embed_in_chunks(texts: list[str], model: str, identity: str) -> Iterator[dict[str, Record]]:
    """Yield the records of each chunk as soon as it is done, on a Dask cluster or else here.

    A model in a folder is never left to the workers. They may have another one under that path.
    """
    chunks = {start: texts[start : start + CHUNK] for start in range(0, len(texts), CHUNK)}
    label = f"Embedding {len(texts):,} texts"
    if (client := dask_client()) and not Path(model).is_dir():
        from distributed import as_completed

        job = functools.partial(_embed_chunk, model=model, identity=identity, n_threads=1)
        starts = {client.submit(job, chunk, pure=False): start for start, chunk in chunks.items()}
        try:
            finished = as_completed(starts, loop=client.loop)
            for _ in progress(range(len(starts)), f"{label} on the cluster"):
                future = next(finished)
                yield future.result()
                del chunks[starts[future]]
        except InputError as error:
            warnings.warn(f"Embedding here, since a worker cannot. {error}", stacklevel=1)
        finally:
            client.cancel(list(starts))
    if chunks:
        _encoder(model, identity)  # before the bar, which would hide what is being loaded
        for chunk in progress(list(chunks.values()), label):
            yield _embed_chunk(chunk, model, identity, joblib.cpu_count())


def _embed_chunk(texts: list[str], model: str, identity: str, n_threads: int) -> dict[str, Record]:
    encoded = _encoder(model, identity).encode(texts, n_threads)
    return {text: (v.tobytes(), int(cut)) for text, (v, cut) in zip(texts, encoded, strict=True)}


def _encoder(model: str, identity: str) -> LightEncoder | MultilingualEncoder | TorchEncoder:
    with _loading, waiting("Loading the encoder"):
        return _load(model, identity)


@functools.lru_cache(maxsize=1)
def _load(model: str, identity: str) -> LightEncoder | MultilingualEncoder | TorchEncoder:
    """Load a model. ``identity`` tells a changed folder from the old."""
    if model == ENGLISH_MINILM:
        return LightEncoder()
    if model == MULTILINGUAL_MINILM and not Path(model).is_dir() and not has_gpu():
        return MultilingualEncoder()
    with waiting("Loading the encoder, which is downloaded on first use"):
        return TorchEncoder(model)


def cut_by_models(texts: Any, models: Iterable[Any]) -> dict[str, int]:
    """Return :func:`count_cut` as a column of a summary, if any of these models embeds texts."""
    names = [model.embedding_model for model in models if hasattr(model, "embedding_model")]
    return {"cut for embedding": count_cut(texts, names[0])} if names else {}
