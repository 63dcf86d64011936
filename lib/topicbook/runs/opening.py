"""The first call of every notebook."""

import ast
from pathlib import Path
from typing import Any

from topicbook.runs import parameters
from topicbook.runs.replication import Replication
from topicbook.runs.run import Run


def start(name: str, namespace: dict[str, Any], *, may_change: str = "nothing") -> Run:
    """Check the parameters in a notebook's ``globals()``, convert them in place, and open the run.

    A shared parameter, such as ``label`` or ``seed``, has its default unless the notebook sets it.

    Parameters
    ----------
    name : str, a path under notebooks without its ending
        The notebook, such as "aicdr" or "replications/aicdr".
    namespace : dict
        The notebook's ``globals()``.
    may_change : {"nothing", "labels", "rows"}
        What of the corpus may differ from the earlier run's, if this one is to replace it unasked.
    """
    name = parameters.notebooks_called(name)[0]
    values = {key: namespace.get(key, p.default) for key, p in parameters.declared(name).items()}
    for source in namespace.get("In", []):  # papermill injects any name, even a misspelt one
        if source.startswith("# Parameters\n"):
            lines = [line for line in ast.parse(source).body if isinstance(line, ast.Assign)]
            values = dict.fromkeys(ast.unparse(line.targets[0]) for line in lines) | values
    settings = parameters.check(name, values)
    namespace.update({key: settings[key] for key in parameters.own_parameters(name)})
    kind = Replication if name.startswith(parameters.REPLICATIONS) else Run
    return kind(Path(name).name, settings, may_change)
