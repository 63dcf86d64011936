"""Executing a notebook with papermill, in this very environment."""

import functools
import logging
import os
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, cast

import joblib
import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_client.provisioning import LocalProvisioner
from nbclient.exceptions import DeadKernelError
from papermill.exceptions import PapermillExecutionError
from papermill.translators import translate_parameters

from topicbook.errors import InputError, NoClustersError
from topicbook.extras import package_versions
from topicbook.paths import PACKAGE, PROJECT
from topicbook.runs import cleanup, folders, notebooks, parameters
from topicbook.runs.report import report_html
from topicbook.runs.watching import Watcher
from topicbook.waits import progress, waiting

#: Start a kernel that looks for garbage less often: imports make many objects, and little garbage.
KERNEL = (
    "import gc, runpy; gc.set_threshold(100_000, 50); runpy.run_module('ipykernel', {}, '__main__')"
)
#: Numerical libraries would otherwise keep every core spinning between their short bursts of work.
SLEEP_WHEN_IDLE = {"OPENBLAS_THREAD_TIMEOUT": "4", "OMP_WAIT_POLICY": "PASSIVE"}


def run_notebook(
    name: str, values: Mapping[str, Any], out: Path, overwrite: bool = False, **record: Any
) -> dict[str, Any]:
    """Execute a notebook into the folder ``out``, and return its record with ``record`` added."""
    values = parameters.check(name, values)
    with folders.replacing(out, overwrite) as scratch:
        environment = {
            folders.OUTPUT_VARIABLE: str(scratch),
            folders.EARLIER_VARIABLE: str(out),
            folders.OVERWRITE_VARIABLE: "yes" * overwrite,
        }
        notebook = execute(parameters.notebook_path(name), values, environment)
        folders.update_results(scratch, **record)
        results = folders.read_results(scratch) or {}
        _remove_paths(notebook, {key: results["parameters"][key] for key in values})
        nbformat.write(notebook, scratch / folders.NOTEBOOK)
        files = [file.name for file in scratch.glob("[!.]*")]
        (scratch / "report.html").write_text(report_html(notebook, results, files), "utf-8")
    return results


def _remove_paths(notebook: nbformat.NotebookNode, values: Mapping[str, Any]) -> None:
    """Put the recorded values, which name no folders, in place of those that papermill noted."""
    del notebook.metadata["papermill"]
    for cell in notebooks.tagged(notebook, "injected-parameters"):
        cell.source = translate_parameters("python3", "python", values)


@functools.cache
def library_digest() -> str:
    """Return a hash that changes with the library, the registry or a numerical package."""
    files = [*PACKAGE.rglob("*.py"), *(PROJECT / "data").rglob("*.*")]
    return joblib.hash(([file.read_bytes() for file in sorted(files)], package_versions()))


def side_by_side(function: Callable[[str], Any], names: list[str], label: str) -> list[Any]:
    """Return ``function(name)`` for each name, where each call waits for a notebook's process."""
    parallel = joblib.Parallel(min(4, joblib.cpu_count()), "threading", return_as="generator")
    results = parallel(map(joblib.delayed(function), names))
    return [result for _, result in zip(progress(names, label), results, strict=True)]


def execute(
    source: Path, values: Mapping[str, Any], environment: Mapping[str, str]
) -> nbformat.NotebookNode:
    """Return the executed notebook. Progress and warnings go to the terminal, not into it."""

    class ThisPython(KernelSpecManager):
        """Use the running Python, whatever kernels the user has and whatever they are called."""

        def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
            launch = [sys.executable, "-P", "-c", KERNEL, "-f", "{connection_file}"]
            idle = {name: os.environ.get(name, value) for name, value in SLEEP_WHEN_IDLE.items()}
            variables = {**idle, **environment, "JOBLIB_TEMP_FOLDER": str(scratch)}
            env = {key: value.replace("$", "$$") for key, value in variables.items()}
            quiet = ["--log-level=CRITICAL", "--HistoryManager.hist_file=:memory:"]
            return KernelSpec(argv=launch + quiet, env=env, language="python")

    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    with (
        waiting("Starting the notebook") as step,
        cleanup.scratch_folder() as scratch,
        ThreadPoolExecutor(1) as thread,
    ):
        kernel = KernelManager(kernel_spec_manager=ThisPython())
        kernel.client_class = "jupyter_client.asynchronous.AsyncKernelClient"
        kernel.connection_file = str(scratch / "kernel.json")
        kernel.start_kernel()
        # Papermill swallows interrupts, so it gets a thread of its own. They then arrive here,
        # and leaving the block kills the kernel together with its workers.
        with cleanup.run_on_exit(
            cleanup.KILL_PROCESS_GROUP, cast(LocalProvisioner, kernel.provisioner).pid
        ):
            running = thread.submit(_papermill, source, values, kernel, Watcher(step))
            notebook = running.result()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return notebook


def _papermill(
    source: Path, values: Mapping[str, Any], kernel: KernelManager, watcher: Watcher
) -> nbformat.NotebookNode:
    try:
        return papermill.execute_notebook(
            source,
            None,
            dict(values),
            progress_bar=False,
            stderr_file=watcher,
            on_cell_start=watcher.on_cell_start,
            km=kernel,
        )
    except PapermillExecutionError as error:
        if error.ename in (InputError.__name__, NoClustersError.__name__):
            raise InputError(error.evalue) from None
        raise
    except DeadKernelError:
        raise OSError(
            "Python was stopped before the notebook's end. If memory ran out, try -p n_jobs 1."
        ) from None
    finally:
        if kernel.has_kernel:
            kernel.shutdown_kernel(now=True)
