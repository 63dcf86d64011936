"""The cache of embeddings: one SQLite file for each encoder, with a checked row for each text."""

import contextlib
import hashlib
import sqlite3
from pathlib import Path
from typing import Any

from topicbook import disk
from topicbook.text.multilingual_encoder import MULTILINGUAL_MINILM

#: A text's vector as bytes, and 1 if the text was cut short.
Record = tuple[bytes, int]
#: A damaged file can also make the text of SQLite's error message undecodable.
DAMAGE = (sqlite3.DatabaseError, UnicodeDecodeError)
#: An encoder that is computed in a new way gets a new cache, so old and new vectors never mix.
EDITIONS = {MULTILINGUAL_MINILM: ", in 8 bits"}


def file_of(model: str) -> Path:
    """Return the file that holds a model's vectors, or will."""
    return disk.folder("embeddings") / f"{_identity(model)}.v2.sqlite"


def _identity(model: str) -> str:
    """Name a model's cache. A folder gets a new one when any of its files changes."""
    if not Path(model).is_dir():
        return _digest(model + EDITIONS.get(model, "")).hex()
    files = sorted(file for file in Path(model).resolve().rglob("*") if file.is_file())
    return _digest(str([(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files])).hex()


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def _connect(file: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(file, timeout=60))


def _checksum(text: str, vector: bytes, cut: int) -> bytes:
    return hashlib.blake2b(f"{cut} {text}".encode() + vector, digest_size=16).digest()


def read(file: Path, texts: list[str]) -> dict[str, Record]:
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


def write(file: Path, records: dict[str, Record]) -> None:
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
