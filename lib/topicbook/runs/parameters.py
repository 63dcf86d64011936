"""The notebooks and their parameters, which are checked before any work.

A notebook goes by its path under ``notebooks/``, such as "aicdr" or "replications/aicdr". It
declares its parameters in its first code cell, one ``name: type = default  # meaning`` a line.
"""

import ast
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pydantic
import yaml

from topicbook.errors import InputError, unknown
from topicbook.paths import PROJECT
from topicbook.runs.shared_parameters import SHARED, Parameter

NOTEBOOKS, REPLICATIONS = PROJECT / "notebooks", "replications/"
#: The types that a parameter can have.
TYPES: dict[str, Any] = {
    "bool": bool,
    "int": int,
    "float": float,
    "str": str,
    "list[int]": list[int],
    "list[str]": list[str],
    "str | list[str]": str | list[str],
}


def notebook_names() -> list[str]:
    """Return the method notebooks, and then the replications."""
    paths = [*sorted(NOTEBOOKS.glob("*.ipynb")), *sorted(NOTEBOOKS.glob(f"{REPLICATIONS}*.ipynb"))]
    return [path.relative_to(NOTEBOOKS).with_suffix("").as_posix() for path in paths]


def notebooks_called(name: str) -> list[str]:
    """Return the method notebook and the replication of this name, as far as they exist."""
    if found := [own for own in notebook_names() if name in (own, Path(own).name)]:
        return found
    raise unknown("notebook", name, {Path(own).name for own in notebook_names()})


def notebook_path(name: str) -> Path:
    """Return the source of a notebook."""
    return NOTEBOOKS / f"{notebooks_called(name)[0]}.ipynb"


def own_parameters(name: str) -> dict[str, Parameter]:
    """Return the parameters that a notebook declares itself."""
    cells = json.loads(notebook_path(name).read_text("utf-8"))["cells"]
    cell = next(cell for cell in cells if "parameters" in cell["metadata"].get("tags", ()))
    source = "".join(cell["source"])
    return {
        ast.unparse(line.target): Parameter(
            ast.unparse(line.annotation),
            ast.literal_eval(line.value),
            source.splitlines()[line.lineno - 1].partition("  # ")[2],
        )
        for line in ast.parse(source).body
        if isinstance(line, ast.AnnAssign) and line.value
    }


def declared(name: str) -> dict[str, Parameter]:
    """Return all the parameters that a notebook takes."""
    return own_parameters(name) | SHARED


def preset(name: str, settings: str) -> dict[str, Any]:
    """Return the values that the "starter" or "paper" settings give a notebook, if it has any."""
    path = NOTEBOOKS / "parameters" / f"{Path(name).name}.{settings}.yaml"
    values = yaml.safe_load(path.read_text("utf-8")) if path.exists() else {}
    return {key: value for key, value in values.items() if key in declared(name)}


def choose_notebook(name: str, settings: str, values: Mapping[str, Any]) -> str:
    """Return the notebook that ``topicbook run NAME`` executes.

    That is the method notebook, or with the paper's settings or several corpora the replication.
    If only one of the two takes all the given parameters, it is that one.
    """
    candidates = notebooks_called(name)
    corpora = _as_list(values.get("corpus"), "str | list[str]")
    if settings == "paper" or (isinstance(corpora, list) and len(corpora) > 1):
        candidates.reverse()
    if misspelt := values.keys() - {key for own in candidates for key in declared(own)}:
        raise unknown("parameter", min(misspelt), {k for c in candidates for k in declared(c)})
    return min(candidates, key=lambda own: len(values.keys() - declared(own).keys()))


def check(name: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values in their declared types, or refuse a misspelt name or a wrong value."""
    parameters, checked = declared(name), {}
    for key, value in values.items():
        if key not in parameters:
            raise unknown("parameter", key, parameters)
        annotation = parameters[key].annotation
        adapter = pydantic.TypeAdapter(TYPES[annotation], config={"coerce_numbers_to_str": True})
        try:
            checked[key] = adapter.validate_python(_as_list(value, annotation))
        except pydantic.ValidationError:
            raise InputError(f"Parameter {key} must be {annotation}, not {value!r}.") from None
        if checked[key] != parameters[key].default:  # a default of 0 leaves the choice to the run
            _check_range(key, checked[key])
    return checked


def _as_list(value: Any, annotation: str) -> Any:
    """Read a list from the command line's ``a,b`` or ``[a, b]``. Leave other values as they are."""
    if annotation.startswith("list") and not isinstance(value, list | tuple | range):
        value = f"[{str(value).strip('[]')}]"
    if "list" in annotation and isinstance(value, str) and value[:1] + value[-1:] == "[]":
        try:
            return yaml.load(value, yaml.BaseLoader)
        except yaml.YAMLError:
            raise InputError(f"Cannot read the list {value}. Write it as [a, b].") from None
    return str(value) if isinstance(value, Path) else value


def _check_range(key: str, value: Any) -> None:
    """Numbers are never negative, and a count (``n_...``) is at least 1. -1 jobs is all cores."""
    lowest = -1 if key == "n_jobs" else int(key.startswith("n_"))
    for number in value if isinstance(value, list) else [value]:
        if isinstance(number, int | float) and (not number >= lowest or (lowest and not number)):
            raise InputError(f"Parameter {key} cannot be {number}.")
