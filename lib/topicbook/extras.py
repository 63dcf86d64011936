"""The optional packages: finding them, and keeping them quiet."""

import contextlib
import importlib
import importlib.metadata
import importlib.util
import io
import logging
import sys
import warnings
from collections.abc import Iterator
from types import ModuleType

from topicbook.errors import InputError

#: The modules that the ``neural`` extra installs.
NEURAL = "torch sentence_transformers umap bertopic"
#: The packages whose versions a run records, since they can change a result.
NUMERICAL_PACKAGES = (
    "numpy scipy pandas scikit-learn numba gensim tomotopy jieba pymorphy3 pystemmer torch "
    "sentence-transformers bertopic umap-learn hdbscan "
    "xgboost xgboost-cpu onnxruntime graspologic-native"
)


def package_versions() -> dict[str, str]:
    """Return the version of each numerical package that is installed."""
    versions = {}
    for name in NUMERICAL_PACKAGES.split():
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions


def has_neural() -> bool:
    """Return whether the ``neural`` extra is installed, without importing any of it."""
    return all(importlib.util.find_spec(name) for name in NEURAL.split())


def require(name: str, extra: str = "neural") -> ModuleType:
    """Import a module of an extra, or say how to install it."""
    try:
        with quiet():
            return importlib.import_module(name)
    except ImportError as error:
        cause = f"This needs {name}, which cannot be imported ({error})."
        raise InputError(f"{cause} {how_to_install(extra)}") from error


def how_to_install(extra: str) -> str:
    """Return the sentence that gives an extra's install command."""
    return f'In a clone of topicbook, run: pip install ".[{extra}]"'


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Hold back warnings, log messages and progress bars. It acts on every thread."""
    level = logging.root.manager.disable
    logging.disable(max(level, logging.WARNING))
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(level)


@contextlib.contextmanager
def as_if_missing(*names: str) -> Iterator[None]:
    """Make these packages fail to import, for a library that would load them in vain."""
    hidden = [name for name in names if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
