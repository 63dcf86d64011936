"""Many independent fits: in parallel, through the cache, behind one progress bar."""

import collections
import functools
import multiprocessing
import pickle
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from joblib.parallel import LokyBackend, get_active_backend
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from topicbook import cache
from topicbook.errors import InputError
from topicbook.extras import require
from topicbook.waits import progress

Seed = int | np.random.RandomState | np.random.Generator | None
#: Each worker process takes seconds to start, so less work than this, in seconds, is done without.
WORTH_WORKERS = 8
#: Dask keeps a value for as long as someone holds its future. These are the latest shared ones.
_on_cluster: collections.deque = collections.deque(maxlen=64)


def draw_seeds(random_state: Seed, n: int) -> list[int]:
    """Draw ``n`` seeds without touching global random state. A larger ``n`` extends the list."""
    if isinstance(random_state, np.random.RandomState):
        random_state = int(random_state.randint(2**31))
    return np.random.default_rng(random_state).integers(2**31, size=n).tolist()


def run_tasks(
    function: Callable[..., Any],
    tasks: Sequence[tuple],
    *,
    shared: tuple = (),
    label: str = "Fitting",
    n_jobs: int | None = None,
    threads: bool = False,
    cached: bool = True,
) -> list[Any]:
    """Return ``function(*shared, *task)`` for each task, in order.

    Each call gets one thread, so results do not depend on ``n_jobs``. The caller, not the worker,
    reads and writes the cache, and does so task by task: an interrupted call resumes. A task
    that holds code from outside topicbook and the installed packages is never cached.

    Parameters
    ----------
    function : callable
        Deterministic given its arguments, which hold any seed. It never returns ``None``.
    shared : tuple
        Leading arguments that all tasks have in common. They are hashed once.
    threads : bool
        Prefer threads to processes, for a function that releases the interpreter lock.
    """
    common = cache.key(function, shared) if cached else None
    entries = [common and cache.key(common, task) for task in tasks]
    results = [cache.load(entry) if entry else None for entry in entries]
    missing = [i for i, result in enumerate(results) if result is None]
    if not missing:
        return results

    # Thread limits and warning filters are global, so worker threads must find them already set.
    with _thread_pools().limit(limits=1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "A worker stopped")  # replaced, after importing torch
        outcomes = _outcomes(function, shared, [tasks[i] for i in missing], n_jobs, threads)
        for i, outcome in zip(progress(missing, label), outcomes, strict=True):
            results[i] = outcome
            if entry := entries[i]:
                cache.store(entry, outcome)
    return results


def _outcomes(
    function: Callable[..., Any],
    shared: tuple,
    tasks: list[tuple],
    n_jobs: int | None,
    threads: bool,
) -> Iterator[Any]:
    """Yield each task's result. With all cores on offer, short work still starts no process."""
    n_done, began = 0, time.monotonic()
    if n_jobs == -1 and not threads and isinstance(get_active_backend()[0], LokyBackend):
        while n_done < len(tasks) and not _worth_workers(began, n_done, len(tasks) - n_done):
            yield _serially(function, *shared, *tasks[n_done])
            n_done += 1
    if n_done < len(tasks):
        parallel = Parallel(n_jobs, return_as="generator", prefer="threads" if threads else None)
        calls = _send_to_workers(shared, tasks[n_done:])
        yield from parallel(delayed(_serially)(function, *arguments) for arguments in calls)


def _worth_workers(began: float, n_done: int, n_left: int) -> bool:
    """Judge the tasks that are left by those done, or at first by the work done before."""
    if n_left == 1:
        return False
    if multiprocessing.active_children():  # the workers of an earlier call are waiting
        return True
    if not n_done:
        return time.process_time() > 3 * WORTH_WORKERS
    elapsed = time.monotonic() - began
    return elapsed > 1 and elapsed / n_done * n_left > WORTH_WORKERS


def use_scheduler(address: str) -> None:
    """Send all further tasks of this thread to a Dask scheduler, through joblib's own backend."""
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    parallel_config("dask", client=client)


def dask_client() -> Any:
    """Return the Dask client to which joblib sends this thread's tasks, or ``None``."""
    return getattr(get_active_backend()[0], "client", None)


def _send_to_workers(shared: tuple, tasks: list[tuple]) -> list[tuple]:
    """Return each call's arguments. On Dask they are futures, so that a worker receives each once.

    joblib would scatter the large ones, but scattered data is lost with the worker that holds it.
    """
    calls = [(*shared, *task) for task in tasks]
    client = dask_client()
    if client is None or effective_n_jobs() == 1:  # joblib then makes the calls itself, right here
        return calls
    distinct = {id(value): value for call in calls for value in call}
    futures = {
        identity: client.submit(
            pickle.loads, pickle.dumps(value), key=f"data-{cache.content_hash(value)}"
        )
        for identity, value in distinct.items()
    }
    _on_cluster.extend(futures[id(value)] for value in shared)
    return [tuple(futures[id(value)] for value in call) for call in calls]


def _serially(function: Callable[..., Any], *arguments: Any) -> Any:
    with _thread_pools().limit(limits=1), parallel_config("sequential"):
        return function(*arguments)


def _thread_pools() -> ThreadpoolController:
    return _find_thread_pools(len(sys.modules))


@functools.lru_cache(maxsize=1)
def _find_thread_pools(n_modules: int) -> ThreadpoolController:
    """The search costs as much as a small fit, so it is repeated only after an import."""
    return ThreadpoolController()
