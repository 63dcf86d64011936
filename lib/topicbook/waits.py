"""One line on standard error that says what is being done, once a wait has lasted two seconds.

Steps can lie inside each other, and in several threads. The line shows the outermost step that can
count its work, or else the newest. A thread of its own draws it, so one slow item shows too.
"""

import contextlib
import multiprocessing
import shutil
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TextIO, TypeVar

from tqdm import tqdm

#: In seconds: the wait before the line appears, and between two drawings of it.
DELAY, INTERVAL = 2.0, 0.5
Item = TypeVar("Item")


@dataclass(eq=False)
class Step:
    """Some work that is under way. Whoever does it keeps ``done`` up to date."""

    label: str
    total: int | None = None
    done: int = 0
    began: float = field(default_factory=time.monotonic)

    def line(self, width: int) -> str:
        """Return a bar, or the time so far if the work cannot be counted."""
        counted = "{desc}: {percentage:.0f}%|{bar}| {elapsed}, {remaining} to go"
        layout = counted if self.total else "{desc} ({elapsed})"
        elapsed = time.monotonic() - self.began
        return tqdm.format_meter(
            self.done, self.total, elapsed, width, self.label, bar_format=layout
        )


_steps: list[Step] = []
_drawing = threading.Lock()


@contextlib.contextmanager
def waiting(label: str, total: int | None = None) -> Iterator[Step]:
    """Show ``label`` while the block runs, with a bar if it has ``total`` units of work."""
    step = Step(label, total)
    _steps.append(step)
    try:
        with _line_on_screen():
            yield step
    finally:
        _steps.remove(step)


def progress(items: Sequence[Item], label: str) -> Iterator[Item]:
    """Iterate behind a bar."""
    with waiting(label, len(items) if len(items) > 1 else None) as step:
        for item in items:
            yield item
            step.done += 1


@contextlib.contextmanager
def _line_on_screen() -> Iterator[None]:
    """Keep the line drawn, unless an outer step does, or no terminal or notebook would show it."""
    is_worker = multiprocessing.current_process().name != "MainProcess"
    is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    if is_worker or not is_watched or not _drawing.acquire(blocking=False):
        yield
        return
    finished = threading.Event()
    drawer = threading.Thread(target=_draw, args=(sys.stderr, finished), daemon=True)
    drawer.start()
    try:
        yield
    finally:
        finished.set()
        drawer.join()
        _drawing.release()


def _draw(screen: TextIO, finished: threading.Event) -> None:
    if finished.wait(DELAY):
        return
    width = min(shutil.get_terminal_size().columns, 100) - 1
    while not finished.is_set():
        steps = list(_steps)
        shown = next((step for step in steps if step.total), steps[-1])
        print("\r" + shown.line(width).ljust(width), end="", file=screen, flush=True)
        finished.wait(INTERVAL)
    print("\r" + " " * width + "\r", end="", file=screen, flush=True)
