"""One line on standard error that says what is being done, once a wait has lasted two seconds.

Steps can lie inside each other, and in several threads. The line shows an urgent step, or the
outermost that can count its work, or else the newest. A thread of its own draws it, so one slow
item shows too.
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
    """Some work that is under way. Whoever does it keeps ``done`` up to date.

    If another process does it, ``inner_line`` can hold that one's line, to be shown instead.
    """

    label: str
    total: int | None = None
    urgent: bool = False
    done: int = 0
    inner_line: str = ""
    began: float = field(default_factory=time.monotonic)

    def line(self, width: int) -> str:
        """Return a bar, or the time so far if the work cannot be counted."""
        counted = "{desc}: {percentage:.0f}%|{bar}| {elapsed}, {remaining} to go"
        layout = counted if self.total else "{desc} ({elapsed})"
        elapsed = time.monotonic() - self.began
        return self.inner_line or tqdm.format_meter(
            self.done, self.total, elapsed, width, self.label, bar_format=layout
        )


_steps: list[Step] = []
_drawing = threading.Lock()


@contextlib.contextmanager
def waiting(label: str, total: int | None = None, urgent: bool = False) -> Iterator[Step]:
    """Show ``label`` while the block runs, with a bar if it has ``total`` units of work.

    An ``urgent`` step is shown at once, whatever else is under way.
    """
    step = Step(label, total, urgent)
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
    width, due = min(shutil.get_terminal_size().columns, 100) - 1, time.monotonic() + DELAY
    is_drawn = False
    while not finished.wait(INTERVAL):
        steps = list(_steps)
        first = [step for step in steps if step.urgent] + [step for step in steps if step.total]
        shown = first[0] if first else steps[-1]
        if is_drawn := is_drawn or shown.urgent or time.monotonic() >= due:
            print("\r" + shown.line(width)[:width].ljust(width), end="", file=screen, flush=True)
    if is_drawn:
        print("\r" + " " * width + "\r", end="", file=screen, flush=True)
