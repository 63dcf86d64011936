"""Look up a model by its name, for notebooks and the command line."""

from collections.abc import Iterable
from typing import Any

from sklearn.base import clone

from topicbook import models
from topicbook.errors import unknown
from topicbook.models.base import TopicModel
from topicbook.models.cluster_model import ClusterModel
from topicbook.text.light_encoder import ENGLISH_MINILM
from topicbook.text.passages import choose_encoder


def model_names() -> list[str]:
    """Return the name of every model in :mod:`topicbook.models`."""
    return [name for name in dir(models) if name[0].isupper() and not name.endswith("Model")]


def make_model(model: str | TopicModel, **parameters: Any) -> TopicModel:
    """Create a model from its name, ignoring case and hyphens, or clone a given model.

    Parameters
    ----------
    model : a name from model_names(), or a topic model
        The model to create or to copy.
    **parameters : parameters of that model
        Values to set, such as ``n_components=4``.

    Examples
    --------
    >>> make_model("k-means", n_components=4)
    KMeans(n_components=4)
    """
    if not isinstance(model, str):
        return clone(model).set_params(**parameters)
    classes = {name.lower(): name for name in model_names()}
    name = model.lower().replace("-", "").replace("_", "")
    if name not in classes:
        raise unknown("model", model, classes)
    return getattr(models, classes[name])(**parameters)


def needs_torch(model: TopicModel, languages: Iterable[str]) -> bool:
    """Tell whether a model needs the neural extra, for texts in these languages."""
    if not isinstance(model, ClusterModel):
        return model.takes == "texts"
    return any(choose_encoder(model.embedding_model, code) != ENGLISH_MINILM for code in languages)
