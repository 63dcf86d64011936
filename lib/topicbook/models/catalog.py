"""Look up a model by its name, for notebooks and the command line."""

from typing import Any

from sklearn.base import clone

from topicbook import models
from topicbook.errors import unknown
from topicbook.models.base import TopicModel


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
