"""A run's classifier or topic model on disk, in skops's format, which runs no code on loading."""

import importlib
import io
import json
import zipfile
from pathlib import Path
from types import ModuleType
from typing import Any

from scipy import sparse
from sklearn.pipeline import Pipeline

from topicbook import classification, models
from topicbook.classification.base import TextClassifier
from topicbook.classification.baselines import WordClassifier
from topicbook.classification.blend import ChiSquaredScaler
from topicbook.classification.format_1 import Format1Blend
from topicbook.classification.views import CompactTfidf, Views
from topicbook.errors import InputError
from topicbook.extras import as_if_missing
from topicbook.models.neighbours import Vectors, VectorSpace
from topicbook.models.topic_map import TopicMap
from topicbook.models.topic_tree import TopicTree
from topicbook.runs.folders import read_results
from topicbook.text.format_1 import Format1Vectorizer
from topicbook.text.vectorizer import TextVectorizer
from topicbook.waits import waiting

CLASSIFIER, MODEL = "classifier.skops", "model.skops"
#: The parts of saved estimators that have no public name.
PARTS: list[type] = [TextVectorizer, Format1Vectorizer, ChiSquaredScaler, WordClassifier]
PARTS += [CompactTfidf, Format1Blend, Views, TopicTree, Vectors, VectorSpace, sparse.csr_matrix]
#: A skops file names each class by its module. For each earlier format of a run's folder, these
#: are the names that have changed, and the classes that take their place today. A parameter that a
#: class has gained since needs no entry, because its default is an attribute of the class.
MIGRATIONS: dict[int, dict[str, type]] = {
    1: {
        "topicbook.classification.blend.Stress": ChiSquaredScaler,
        "topicbook.classification.blend.BlendedClassifier": Format1Blend,
        "topicbook.text.vectorizer.TextVectorizer": Format1Vectorizer,
    },
}


def save_classifier(classifier: TextClassifier, folder: Path) -> None:
    """Write a fitted classifier into a run's folder, whose record gives the format's version."""
    _save(classifier, folder / CLASSIFIER)


def save_model(model: TopicMap | Pipeline, folder: Path) -> None:
    """Write a TopicMap, or a pipeline of a vectorizer and a count model, into a run's folder."""
    _save(model, folder / MODEL)


def _save(estimator: Any, file: Path) -> None:
    with waiting(f"Saving {file.name}"):
        _skops().dump(estimator, file, compression=zipfile.ZIP_DEFLATED, compresslevel=1)


def _skops() -> ModuleType:
    """Import skops. It visits all of scikit-learn, which would spend seconds on loading torch."""
    with as_if_missing("torch", "dask"):
        return importlib.import_module("skops.io")


def load_classifier(folder: str | Path) -> TextClassifier:
    """Return the classifier of a finished run, of this version of topicbook or an earlier one.

    Only topicbook's own estimators, and the types that skops trusts, are rebuilt.

    Parameters
    ----------
    folder : str or path
        The folder that the run wrote.
    """
    return _load(
        Path(folder, CLASSIFIER),
        "classifier. Only the classifying notebooks save one, given labels",
    )


def load_model(folder: str | Path) -> TopicMap | Pipeline:
    """Return the topic model of a finished run. ``predict`` gives the topics of new texts.

    ``topic_map`` saves a TopicMap, and ``aicdr`` a pipeline of a vectorizer and a model.

    Parameters
    ----------
    folder : str or path
        The folder that the run wrote.
    """
    return _load(Path(folder, MODEL), "topic model. Run topic_map or aicdr to save one")


def _load(file: Path, what: str) -> Any:
    if (results := read_results(file.parent)) is None:
        raise InputError(f"{file.parent} is not the folder of a finished run.")
    if not file.is_file():
        raise InputError(f"The run in {file.parent} has no {what}.")
    public = [
        getattr(package, name) for package in (classification, models) for name in dir(package)
    ]
    trusted = [kind for kind in public if isinstance(kind, type)] + PARTS
    moved = MIGRATIONS.get(results["topicbook_format"])
    try:
        with waiting(f"Loading {file.name}"):
            return _skops().load(_renamed(file, moved) if moved else file, trusted=trusted)
    except Exception as error:  # zipfile, zlib, json and skops each fail in their own way
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot load {file}: {cause}") from error


def _renamed(file: Path, moved: dict[str, type]) -> io.BytesIO:
    """Return a copy of a skops archive, in memory, that names today's classes."""

    def rename(node: dict[str, Any]) -> dict[str, Any]:
        if kind := moved.get(f"{node.get('__module__')}.{node.get('__class__')}"):
            return node | {"__module__": kind.__module__, "__class__": kind.__name__}
        return node

    copy = io.BytesIO()
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(copy, "w") as new:
        new.writestr(
            "schema.json", json.dumps(json.loads(old.read("schema.json"), object_hook=rename))
        )
        for name in set(old.namelist()) - {"schema.json"}:
            new.writestr(name, old.read(name))
    return copy
