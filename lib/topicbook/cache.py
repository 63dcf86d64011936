"""The fit cache: costly results on disk, keyed by data, parameters and the code behind them."""

import contextlib
import dataclasses
import functools
import inspect
import io
import os
import pickle
import sys
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from topicbook import disk
from topicbook.paths import PACKAGE, names_a_file

#: The packages that a fit can call. The others only show results, or execute notebooks.
COMPUTING = (
    "corpus",
    "text",
    "models",
    "k_selection",
    "classification",
    "evaluation",
    "chapters",
)
INSTALLED = {"site-packages", "dist-packages"}
#: The keys that this process has read and written, from which a run tells whether it was cold.
loaded: set[str] = set()
stored: set[str] = set()


def key(*parts: Any) -> str | None:
    """Return a hash of these values, of the library's code and of all installed versions.

    Return ``None`` if the values hold something that could change without the hash changing: a
    function or class of the user's own, or the path of a file. Such a result is not cached.
    """
    finder = _DependencyFinder(io.BytesIO(), protocol=5, buffer_callback=lambda array: None)
    try:
        finder.dump(parts)
    except pickle.PicklingError:
        return None
    folders = sorted(finder.folders | {PACKAGE, *(PACKAGE / name for name in COMPUTING)})
    return joblib.hash((content_hash(*parts), [*map(_code_hash, folders)], _installed_packages()))


def content_hash(*parts: Any) -> str:
    """Return a hash of the values alone."""
    return joblib.hash(_content(parts))


def _content(value: Any) -> Any:
    """Reduce a sparse matrix to its numbers, without the flags that scipy sets as it is used.

    Many strings become one, since joblib would hash each apart, and slowly.
    """
    if isinstance(value, tuple):
        return [_content(item) for item in value]
    if dataclasses.is_dataclass(type(value)) and not hasattr(value, "get_params"):
        return type(value), [_content(getattr(value, f.name)) for f in dataclasses.fields(value)]
    if hasattr(value, "indptr"):
        return value.format, value.shape, value.indptr, value.indices, value.data
    if isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        return (type(value), repr(list(value))) if set(map(type, value)) == {str} else value
    return value


class _DependencyFinder(pickle.Pickler):
    """Visit every object inside a value, and note the folders of topicbook's code among them."""

    folders: frozenset[Path] = frozenset()

    def reducer_override(self, value: Any) -> Any:
        if inspect.isfunction(value) or inspect.isclass(value):
            package = value.__module__.partition(".")[0]
            file = Path(getattr(sys.modules.get(value.__module__), "__file__", None) or "")
            if package == "topicbook" and "<" not in value.__qualname__:
                self.folders |= {file.parent}
            elif not (package in sys.stdlib_module_names or INSTALLED.intersection(file.parts)):
                raise pickle.PicklingError
        else:
            settings = value.get_params(deep=False) if hasattr(value, "get_params") else {}
            names = [settings.get("embedding_model"), settings.get("stop_words")]
            if isinstance(value, os.PathLike) or any(map(names_a_file, names)):
                raise pickle.PicklingError
        return NotImplemented


@functools.cache
def _code_hash(folder: Path) -> str:
    return joblib.hash([file.read_bytes() for file in sorted(folder.glob("*.py"))])


@functools.cache
def _installed_packages() -> str:
    """Return Python's version and every package's, which is part of its metadata folder's name."""
    found = {entry.name for folder in sys.path for entry in Path(folder).glob("*.dist-info")}
    return " ".join([sys.version, *sorted(found)])


def load(entry: str) -> Any:
    """Return the value stored under a key, or ``None`` if it is missing or damaged."""
    file = disk.folder("fits") / entry
    content = disk.read_fit(file)
    if content is None:
        return None
    disk.mark_used(file)
    loaded.add(entry)
    return pickle.loads(content)


def store(entry: str, value: Any) -> None:
    """Store a value behind its checksum. A full disk loses only time."""
    content = pickle.dumps(value)
    with contextlib.suppress(OSError):
        disk.write_fit(disk.folder("fits") / entry, content)
        stored.add(entry)
    disk.prune_if_due()
