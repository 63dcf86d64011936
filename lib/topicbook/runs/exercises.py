"""The check under each exercise: it tries a student's function on ``book/course/checks.toml``.

Like ``start``, it is called from inside a running notebook. Notebooks that students already hold
import it from here.
"""

import copy
import functools
import tomllib
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Set
from typing import Any

import numpy as np

from topicbook.errors import unknown
from topicbook.paths import PROJECT

#: The words of a failure's message that come before its hint, and the hint of a blank exercise.
HINT = "\nHint: "
BLANK = "Write your code in place of `raise NotImplementedError()`, run that cell, then the check."
#: Hints for the errors that beginners meet in any exercise, by a piece of the error's message.
ERROR_HINTS = {
    "broadcast": "Two arrays have shapes that do not fit together. Print the shapes. A sum along "
    "an axis drops that axis, unless you pass keepdims=True. Also, * multiplies entry by entry, "
    "while @ is the matrix product.",
    "mismatch in its core dimension": "In A @ B, A needs as many columns as B has rows. Print "
    "both shapes. You may have to swap the two, or transpose one with .T.",
    "only integer scalar arrays": "A Python list, such as a list of words, takes one position at "
    "a time. Loop over the positions, or turn the list into an array with np.array first.",
    "truth value of an array": "`if`, `and`, `or` and `max` need single values, and got a whole "
    "array. Use np.where or np.maximum, or select entries with a mask.",
    "Cannot cast ufunc": "An operator such as /= writes into the input, which holds whole numbers "
    "and cannot hold fractions. Make a new array: write a = a / b.",
    "no attribute 'toarray'": "The check passes ordinary NumPy arrays, not sparse matrices, so "
    "leave out .toarray().",
    "unhashable type": "A set or a dictionary can hold words, but not whole lists. Loop over the "
    "inner lists to reach the words.",
    "for ^": "In Python a power is written with **, not ^.",
    "bitwise_xor": "In Python a power is written with **, not ^.",
    "is not defined": "Python does not know this name. Check its spelling, and that it is an "
    "argument of your function or comes from a cell that has been run.",
    "positional argument": "A function got the wrong number of arguments. Keep the exercise's "
    "`def` line as it was given, and check the calls inside your function.",
}
MAX_SHOWN = 600  # characters of a student's result


class NotYet(AssertionError):
    """A missing or wrong answer. The message is a hint."""

    def _render_traceback_(self) -> list[str]:
        """Have IPython show the hint alone."""
        return [f"Not yet. {self}"]


@functools.cache
def cases() -> dict[str, list[dict[str, Any]]]:
    """Return the test cases of each exercise, by the name of its function."""
    return tomllib.loads((PROJECT / "book" / "course" / "checks.toml").read_text("utf-8"))


def check(name: str, function: Callable) -> None:
    """Say that ``function`` solves the exercise ``name``, or raise :class:`NotYet` with a hint."""
    if name not in cases():
        raise unknown("exercise", name, cases())
    for number, case in enumerate(cases()[name], 1):
        if failure := _failure(function, case):
            raise NotYet(
                f"Check {number} of {len(cases()[name])} failed.\n"
                f"Input: {name}({', '.join(map(_as_code, arguments(case)))})\n"
                f"Expected: {case['answer']!r}\n{failure}"
            )
    print(f"Correct: {name} passes every check.")


def arguments(case: dict[str, Any]) -> list[Any]:
    """Return a fresh copy of a case's arguments, with lists of numbers as arrays."""
    return [
        np.array(value) if isinstance(value, list) and _is_numeric(value) else copy.deepcopy(value)
        for value in case["given"]
    ]


def _as_code(value: Any) -> str:
    """Write an argument so that a student can paste it into a cell."""
    return f"np.array({value.tolist()})" if isinstance(value, np.ndarray) else repr(value)


def _failure(function: Callable, case: dict[str, Any]) -> str:
    """Try one case. Return what went wrong and a hint, or nothing if the function passes."""
    given = arguments(case)
    try:
        with warnings.catch_warnings(action="ignore"):
            result = function(*given)
    except NotImplementedError:
        raise NotYet(BLANK) from None
    except KeyboardInterrupt:
        return f"Your function was interrupted.{HINT}Look for a loop that never ends."
    except Exception as error:
        line = traceback.extract_tb(error.__traceback__)[1:2]
        where = f" at `{line[0].line}`" if line and line[0].line else ""
        hint = next((h for text, h in ERROR_HINTS.items() if text in str(error)), case["hint"])
        message = f"{type(error).__name__}: {error}"[:MAX_SHOWN]
        return f"Your function stopped{where} with\n{message}{HINT}{hint}"
    if result is None:
        return f"Your function gave nothing.{HINT}End it with `return`. Printing is not enough."
    if not all(map(_same, given, case["given"])):
        return (
            f"Your function changed its input.{HINT}The caller still needs the original. Work on "
            "a copy, made with .copy(), and avoid operators such as += on an argument."
        )
    if _same(result, case["answer"]):
        return ""
    with np.printoptions(precision=6, suppress=True, legacy="1.25"):
        return f"Your result: {repr(result)[:MAX_SHOWN]}{HINT}{_hint(result, case)}"


def _hint(result: Any, case: dict[str, Any]) -> str:
    """Look for a known mistake in this exercise, then for a slip that any exercise invites."""
    for mistake in case.get("mistakes", ()):
        if _same(result, mistake["gives"]):
            return mistake["hint"]
    if isinstance(result, Set | Mapping | Iterator):
        return f"You returned a {type(result).__name__}. Compare that with the expected result."
    try:
        found, answer = np.asarray(result, float), np.asarray(case["answer"], float)
    except (TypeError, ValueError):  # words, or rows of different lengths
        return case["hint"]
    if _same(found / 100, case["answer"]):
        return "You gave a percentage. Give a share from 0 to 1."
    if _same(found.T, case["answer"]):
        return "The numbers are right, but rows and columns have changed places."
    if found.shape != answer.shape:
        return f"You gave {_describe(found)}, not {_describe(answer)}. {case['hint']}"
    if np.allclose(found, answer, rtol=0, atol=0.005):
        return f"You are very close. If you rounded the result, do not. {case['hint']}"
    return case["hint"]


def _describe(array: np.ndarray) -> str:
    return f"an array of shape {array.shape}" if array.ndim else "a single number"


def _is_numeric(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_numeric, value))
    return isinstance(value, int | float)


def _same(result: Any, expected: Any) -> bool:
    """Compare numbers to four digits, and lists, tuples and arrays item by item."""
    if hasattr(result, "__array__"):
        result = np.asarray(result).tolist()
    if isinstance(expected, list):
        return (
            isinstance(result, list | tuple)
            and len(result) == len(expected)
            and all(map(_same, result, expected))
        )
    if _is_numeric(expected) and isinstance(result, int | float):
        return bool(np.isclose(result, expected, rtol=1e-4, atol=1e-6, equal_nan=True))
    return isinstance(result, str) and result == expected
