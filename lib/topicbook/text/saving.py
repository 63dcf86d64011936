"""Saving a vocabulary as one string. Word by word, skops would take seconds to minutes."""

import json
from typing import Any

import numpy as np
from pandas.api.types import infer_dtype
from sklearn.base import BaseEstimator

#: The key under which a saved estimator lists the attributes that were made into strings.
PACKED = "_packed_words"


class WordHolder(BaseEstimator):
    """An estimator whose arrays of words are each saved as one string of JSON."""

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        packed = {name: json.dumps(v.tolist()) for name, v in state.items() if _is_words(v)}
        return state | packed | {PACKED: list(packed)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name in state.pop(PACKED, []):
            state[name] = np.array(json.loads(state[name]), dtype=object)
        super().__setstate__(state)


def _is_words(value: Any) -> bool:
    is_list = isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1
    return is_list and infer_dtype(value, skipna=False) == "string"
