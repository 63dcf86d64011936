"""Running one submitted notebook with nbgrader, followed by the course's own checks."""

import logging
import re
import tempfile
from dataclasses import dataclass

from nbformat import NotebookNode, v4

from topicbook.runs.exercises import BLANK, HINT, MAX_SHOWN

#: Runs before a submission, so that a loop that prints for ever cannot fill the memory.
SILENCE = "import os, sys\nsys.stdout = sys.stderr = open(os.devnull, 'w', encoding='utf-8')"
#: Runs before each check, whatever the student has since called ``check``.
IMPORT = "from topicbook.runs.exercises import check\n"
RUN_AFRESH = "Restart the kernel and run all cells, to see the notebook as it is marked."


@dataclass(frozen=True)
class Outcome:
    """How one exercise went."""

    function: str
    passed: bool = False
    attempted: bool = True
    problem: str = ""
    hint: str = ""


def grade(code: list[str], functions: list[str], timeout: int) -> tuple[list[Outcome], str]:
    """Run a student's cells, then check ``functions``. Return the outcomes, and any note.

    Nothing else of the submission is trusted: neither its outputs nor its own checks.
    """
    checks = [f'check("{function}", {function})' for function in functions]
    theirs = [v4.new_code_cell(source) for source in [SILENCE, *code] if source not in checks]
    ours = [v4.new_code_cell(IMPORT + source) for source in checks]
    notebook, note = v4.new_notebook(cells=theirs + ours), ""
    try:
        _execute(notebook, timeout)
    except (RuntimeError, TimeoutError):
        note = "Python stopped or hung before the end"
    if any(e.ename == "CellTimeoutError" for cell in notebook.cells for e in _errors(cell)):
        note = note or f"a cell was interrupted after {timeout} seconds"
    theirs, ours = notebook.cells[: len(theirs)], notebook.cells[len(theirs) :]
    return [_outcome(*pair, theirs) for pair in zip(functions, ours, strict=True)], note


def _execute(notebook: NotebookNode, timeout: int) -> None:
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbgrader.preprocessors import Execute

    class ThisPython(AsyncKernelManager):
        def _kernel_spec_manager_default(self) -> KernelSpecManager:
            return KernelSpecManager(kernel_dirs=[])

    runner = Execute(
        timeout=timeout,
        kernel_name="python3",
        kernel_manager_class=ThisPython,
        shutdown_kernel="immediate",
        extra_arguments=["--log-level=CRITICAL"],
        log=logging.Logger("marking", logging.CRITICAL),
    )
    with tempfile.TemporaryDirectory() as scratch:
        runner.preprocess(notebook, {"metadata": {"path": scratch}})


def _errors(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.outputs if output.output_type == "error"]


def _outcome(function: str, check: NotebookNode, theirs: list[NotebookNode]) -> Outcome:
    errors = {error.ename: error.evalue for error in _errors(check)}
    if errors.get("NotYet") == BLANK:
        return Outcome(function, attempted=False, problem="It is still blank.", hint=BLANK)
    if "NotYet" in errors:
        problem, _, hint = errors["NotYet"].rpartition(HINT)
        return Outcome(function, problem=problem, hint=hint)
    if "NameError" in errors:
        return _undefined(function, theirs)
    # A check that shows no error has passed only if it ran to its end.
    if errors or "shell.execute_reply" not in check.metadata.get("execution", {}):
        problem = "Python stopped or hung, here or in an earlier cell, so the check did not finish."
        hint = f"Look for a loop that never ends, or a call that quits Python. {RUN_AFRESH}"
        return Outcome(function, problem=problem, hint=hint)
    return Outcome(function, passed=True)


def _undefined(function: str, theirs: list[NotebookNode]) -> Outcome:
    """Explain why a function does not exist: its cell failed, or no cell defines it."""
    for cell in theirs:
        if re.search(rf"\bdef {function}\b", cell.source) and (errors := _errors(cell)):
            error = f"{errors[0].ename}: {errors[0].evalue}"[:MAX_SHOWN]
            problem = f"The cell that defines {function} stopped with\n{error}"
            return Outcome(function, problem=problem, hint=f"Mend that error first. {RUN_AFRESH}")
    problem = f"The notebook defines no function called {function}."
    hint = "Keep the name that the exercise gives to the function, and keep it in a code cell."
    return Outcome(function, attempted=False, problem=problem, hint=hint)
