"""Sentence embeddings (Reimers and Gurevych 2019), computed once for each text and model."""

import contextlib
import functools
import hashlib
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from topicbook.errors import InputError
from topicbook.extras import quiet, require
from topicbook.paths import cache_folder
from topicbook.text.light_encoder import ENGLISH_MINILM, LightEncoder
from topicbook.text.tokens import as_texts
from topicbook.waits import progress

MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#: Texts embedded between two writes to the cache, so that an interrupted run resumes.
CHUNK = 128
#: A damaged file can also make the text of SQLite's error message undecodable.
DAMAGE = (sqlite3.DatabaseError, UnicodeDecodeError)
#: The text on which a model's half precision is compared with its full precision.
PROBE = "The committee met on Tuesday. Дети читают сказки. Die Straße ist leer. 今天下雨。"


def embed(texts: Any, model: str | os.PathLike = MULTILINGUAL_MINILM) -> np.ndarray:
    """Return one vector for each text, as float32 of shape (n_texts, n_dimensions).

    Vectors are kept on disk text by text. Any selection of texts seen before, in any order, is
    read back without loading the model or torch.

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


def _records(texts: Any, model: str | os.PathLike) -> list[tuple[bytes, int]]:
    """Return each text's vector and whether it was cut, embedding those not yet in the cache."""
    if not isinstance(model, str | os.PathLike) or not os.fspath(model):
        raise InputError(f"The embedding model must be a hub name or a folder, not {model!r}.")
    texts, name = [text.encode(errors="replace").decode() for text in as_texts(texts)], str(model)
    file = cache_folder() / "embeddings" / f"{_identity(name)}.v2.sqlite"
    file.parent.mkdir(parents=True, exist_ok=True)
    found = _read(file, texts)
    if len(found) < len(set(texts)):
        # A second process waits here, and then finds the work done.
        with FileLock(file.with_suffix(".lock")):
            found = _read(file, texts)
            missing = [text for text in dict.fromkeys(texts) if text not in found]
            label = f"Embedding {len(missing):,} texts, {CHUNK} at a step"
            for start in progress(range(0, len(missing), CHUNK), label):
                chunk = missing[start : start + CHUNK]
                records = dict(zip(chunk, _encode(_load(name, file.stem), chunk), strict=True))
                _write(file, records)
                found |= records
    return [found[text] for text in texts]


def _identity(model: str) -> str:
    """Name a model's cache. A folder gets a new one when any of its files changes."""
    if not Path(model).is_dir():
        return _digest(model).hex()
    files = sorted(file for file in Path(model).resolve().rglob("*") if file.is_file())
    return _digest(str([(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files])).hex()


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def _connect(file: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(file, timeout=60))


def _checksum(text: str, vector: bytes, cut: int) -> bytes:
    return hashlib.blake2b(f"{cut} {text}".encode() + vector, digest_size=16).digest()


def _read(file: Path, texts: list[str]) -> dict[str, tuple[bytes, int]]:
    """Return the records that the cache holds intact. A damaged file is deleted."""
    query = "SELECT vector, cut, checksum FROM texts WHERE digest = ?"
    try:
        with _connect(file) as db:
            db.execute("BEGIN")
            rows = {text: db.execute(query, (_digest(text),)).fetchone() for text in texts}
    except sqlite3.OperationalError:  # nothing has been written yet
        return {}
    except DAMAGE:
        file.unlink(missing_ok=True)
        return {}
    return {text: row[:2] for text, row in rows.items() if row and _is_intact(text, *row)}


def _is_intact(text: str, vector: Any, cut: Any, checksum: Any) -> bool:
    has_types = isinstance(vector, bytes) and isinstance(cut, int)
    return has_types and checksum == _checksum(text, vector, cut)


def _write(file: Path, records: dict[str, tuple[bytes, int]]) -> None:
    """Add records to the cache, in a new file if the old one is damaged."""
    rows = [(_digest(text), *record, _checksum(text, *record)) for text, record in records.items()]
    try:
        _insert(file, rows)
    except DAMAGE:
        file.unlink(missing_ok=True)
        _insert(file, rows)


def _insert(file: Path, rows: list[tuple[bytes, bytes, int, bytes]]) -> None:
    columns = "digest BLOB PRIMARY KEY, vector, cut, checksum"
    with _connect(file) as db, db:
        db.execute(f"CREATE TABLE IF NOT EXISTS texts ({columns})")
        db.executemany(
            "INSERT OR REPLACE INTO texts (digest, vector, cut, checksum) VALUES (?, ?, ?, ?)", rows
        )


def _encode(encoder: Any, texts: list[str]) -> list[tuple[bytes, int]]:
    if isinstance(encoder, LightEncoder):
        return [(vector.tobytes(), int(cut)) for vector, cut in encoder.encode(texts)]
    # A CPU gains little from batches, and padding would make a vector depend on its batch.
    batch_size = 1 if encoder.device.type == "cpu" else 32
    with quiet():
        vectors = encoder.encode(texts, batch_size=batch_size, show_progress_bar=False)
        limit = encoder.max_seq_length
        tokens = encoder.tokenizer(texts, truncation=True, max_length=limit + 1)["input_ids"]
    return [
        (vector.astype(np.float32).tobytes(), int(len(ids) > limit))
        for vector, ids in zip(vectors, tokens, strict=True)
    ]


@functools.lru_cache(maxsize=1)
def _load(model: str, identity: str) -> Any:
    """Load a model, on a GPU if there is one. ``identity`` tells a changed folder from the old."""
    if model == ENGLISH_MINILM:
        return LightEncoder()
    package, torch = require("sentence_transformers"), require("torch")
    bars = require("transformers.utils.logging")
    shown = bars.is_progress_bar_enabled()
    with quiet(), torch.random.fork_rng():
        bars.disable_progress_bar()  # in a notebook these are widgets, which bypass stderr
        try:
            encoder = package.SentenceTransformer(model)
        except Exception as error:  # the hub, the files and the weights each fail in their own way
            raise InputError(
                f"The embedding model {model!r} cannot be loaded. Check the name and the "
                f"connection to the hub, or give a folder that holds the model. ({error})"
            ) from error
        finally:
            if shown:
                bars.enable_progress_bar()
        return _in_bfloat16(encoder) if encoder.device.type == "cpu" else encoder


def _in_bfloat16(encoder: Any) -> Any:
    """Halve the precision, if the processor computes in it and a trial vector stays within 2%."""
    torch = require("torch")
    capabilities: dict = getattr(torch.cpu, "get_capabilities", dict)()
    if not (capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")):
        return encoder
    exact, weights = encoder.encode(PROBE, show_progress_bar=False), encoder.state_dict()
    rough = encoder.to(torch.bfloat16).encode(PROBE, show_progress_bar=False)
    if not np.linalg.norm(rough - exact) < 0.02 * np.linalg.norm(exact):
        encoder.float().load_state_dict(weights)
    return encoder


def cut_by_models(texts: Any, models: Iterable[Any]) -> dict[str, int]:
    """Return :func:`count_cut` as a column of a summary, if any of these models embeds texts."""
    names = [model.embedding_model for model in models if hasattr(model, "embedding_model")]
    return {"cut for embedding": count_cut(texts, names[0])} if names else {}
