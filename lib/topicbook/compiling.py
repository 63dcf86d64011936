"""Compiling the library's inner loops with numba, and telling the user when that takes a while."""

import contextlib
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

from topicbook.waits import waiting

MESSAGE = "Compiling fast code, which is needed only once after installing"


def compiled(makes_arrays: bool = False, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator that compiles a function at its first call, and keeps the result on disk.

    Such a function lets other threads run. If it is given all its arrays and makes none, numba is
    spared the counting of references, and with it much of the time that compiling takes.
    """
    usual: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}
    usual |= {"_nrt": makes_arrays, "no_cfunc_wrapper": True}
    return numba.njit(**usual | options)


#: The decorator of a function that only other compiled functions call. It becomes part of them.
inlined = compiled(cache=False, forceinline=True, no_cpython_wrapper=True)


class _Announcer(event.Listener):
    """Numba calls this around each compilation, and holds a lock for as long as that lasts."""

    def __init__(self) -> None:
        self.under_way: list[contextlib.ExitStack] = []

    def on_start(self, started: event.Event) -> None:
        self.under_way.append(contextlib.ExitStack())
        if started.data["dispatcher"].py_func.__module__.startswith("topicbook."):
            self.under_way[-1].enter_context(waiting(MESSAGE, urgent=True))

    def on_end(self, ended: event.Event) -> None:
        self.under_way.pop().close()


event.register("numba:compile", _Announcer())
