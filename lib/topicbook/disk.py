"""The caches on disk: where they are, which files are ours, and keeping them within a limit.

The folders may be the user's own, so a file is deleted only if its name and its content both show
that topicbook wrote it. Corpora are never deleted: they may be impossible to download again, and
one that the user put there looks like any other.
"""

import contextlib
import hashlib
import math
import os
import re
import stat
import time
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from topicbook.errors import InputError
from topicbook.paths import cache_folder, writing

LIMIT_VARIABLE, DEFAULT_GB = "TOPICBOOK_CACHE_GB", 4
#: The caches that the limit covers, and the names of their files.
FILE_NAMES = {
    "fits": re.compile(r"[0-9a-f]{32}"),
    "embeddings": re.compile(r"[0-9a-f]{32}(\.v2)?\.sqlite"),
}
#: After pruning, we wait this many times as long as it took, so it costs little in any cache.
REST = 500
HOUR = 3600
_began = time.time()


class Entry(NamedTuple):
    """A file that has the name of one of ours."""

    last_used: float
    size: int
    file: Path
    cache: str


def folder(cache: str) -> Path:
    """Return the folder of "fits", "embeddings" or "corpora"."""
    chosen = os.environ.get("TOPICBOOK_FITS") if cache == "fits" else None
    return Path(chosen or cache_folder() / cache)


def limit() -> float:
    """Return how many bytes the fits and the embeddings may take together."""
    given = os.environ.get(LIMIT_VARIABLE) or DEFAULT_GB
    with contextlib.suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 1e9
    raise InputError(f"{LIMIT_VARIABLE} must be a number of gigabytes, such as 10, not {given!r}.")


def write_fit(file: Path, content: bytes) -> None:
    """Write a fit behind a checksum, which shows both that it is whole and that it is ours."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with writing(file) as partial:
        partial.write_bytes(_checksum(file, content) + content)


def read_fit(file: Path) -> bytes | None:
    """Return what :func:`write_fit` wrote, or ``None`` if the file is missing or not that."""
    try:
        whole = file.read_bytes()
    except OSError:
        return None
    return whole[32:] if whole[:32] == _checksum(file, whole[32:]) else None


def _checksum(file: Path, content: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + content).digest()


def lock(file: Path) -> FileLock:
    """Return the lock that is held while a file of embeddings is written or deleted."""
    return FileLock(file.with_suffix(".lock"))


def mark_used(file: Path) -> None:
    """Note that a file was read, as its time of change. Many disks keep no time of reading."""
    with contextlib.suppress(OSError):
        os.utime(file)


def entries(cache: str) -> list[Entry]:
    """List a cache's files. No link is followed, unless the user's variable itself names one."""
    found = []
    if not _is_behind_link(cache):
        with contextlib.suppress(OSError), os.scandir(folder(cache)) as items:
            for item in items:
                with contextlib.suppress(OSError):  # another process has just deleted it
                    about = item.stat(follow_symlinks=False)
                    if stat.S_ISREG(about.st_mode) and FILE_NAMES[cache].fullmatch(item.name):
                        found.append(Entry(about.st_mtime, about.st_size, Path(item.path), cache))
    return found


def _is_behind_link(cache: str) -> bool:
    return folder(cache) == cache_folder() / cache and folder(cache).is_symlink()


def prune_if_due() -> None:
    """Prune, unless some process did so a moment ago. Whoever adds to a cache calls this."""
    most, began, due = limit(), time.time(), cache_folder() / "locks" / "next-pruning"
    with contextlib.suppress(OSError):
        if due.exists() and began < due.stat().st_mtime:
            return
        due.parent.mkdir(parents=True, exist_ok=True)
        due.touch()
        prune(most, spare_since=max(_began, began - HOUR))
        next_time = time.time() + min(REST * (time.time() - began), HOUR)
        os.utime(due, (next_time, next_time))


def prune(most: float, spare_since: float = math.inf) -> None:
    """Delete what was used longest ago, until ``most`` bytes are left, or only what is spared."""
    found = [entry for cache in FILE_NAMES for entry in entries(cache)]
    total = sum(entry.size for entry in found)
    for entry in sorted(found):
        if total <= most or entry.last_used >= spare_since:
            return
        _delete(entry)
        total -= entry.size  # a file that turns out not to be ours does not count either


def clear(cache: str) -> str:
    """Delete all of our files in a cache, and return a sentence that says what was done."""
    found = entries(cache)
    deleted = [entry.size for entry in found if _delete(entry)]
    said = f"Deleted {_size(sum(deleted))} of {cache} from {_place(cache)}."
    if n_left := len(found) - len(deleted):
        said += f" Files left, since they are in use, protected or not known as ours: {n_left:,}."
    return said


def _delete(entry: Entry) -> bool:
    """Delete a file if it is ours and is not being written. Tell whether it is gone."""
    try:
        if entry.cache == "fits" and _holds_a_fit(entry.file):
            entry.file.unlink()
        elif entry.cache == "embeddings" and _holds_embeddings(entry.file):
            with lock(entry.file).acquire(blocking=False):
                entry.file.unlink()
        else:
            return False
    except OSError as error:  # a lock that is held raises one too
        return isinstance(error, FileNotFoundError)
    return True


def _holds_a_fit(file: Path) -> bool:
    """Like :func:`read_fit`, but it never holds a large file in memory."""
    with file.open("rb") as content:
        checksum = content.read(32)
        found = hashlib.file_digest(content, lambda: hashlib.sha256(file.name.encode()))
    return checksum == found.digest()


def _holds_embeddings(file: Path) -> bool:
    with file.open("rb") as content:
        first_page = content.read(4096)
    return first_page.startswith(b"SQLite format 3") and b"TABLE texts (digest BLOB" in first_page


def describe() -> list[str]:
    """Return a line for each cache, with its size and place, and then the limit."""
    sizes = {cache: sum(entry.size for entry in entries(cache)) for cache in FILE_NAMES}
    sizes["corpora"] = sum(f.lstat().st_size for f in folder("corpora").rglob("*") if f.is_file())
    return [
        *(f"{cache:<10} {_size(size):>11}  {_place(cache)}" for cache, size in sizes.items()),
        f"Fits and embeddings share a limit of {limit() / 1e9:g} GB, set by {LIMIT_VARIABLE}.",
        "Corpora have no limit, and are never deleted.",
    ]


def _place(cache: str) -> str:
    is_left_alone = cache in FILE_NAMES and _is_behind_link(cache)
    return f"{folder(cache)}{' (a link, which is not followed)' * is_left_alone}"


def _size(n_bytes: int) -> str:
    return f"{n_bytes / 1e6:,.1f} MB"
