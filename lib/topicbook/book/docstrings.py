"""What the docstrings, in numpydoc's layout, say of each parameter and attribute."""

import dataclasses
import inspect
import re
import sys
import textwrap
from typing import Any, NamedTuple

HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.M)

#: Parameters that mean the same wherever they occur. A docstring need not repeat them.
COMMON = """
Parameters
----------
random_state : int from 0, numpy Generator or RandomState, or None
    The seed of every random step. With an int, the same input gives the same result.
seed : int from 0
    The seed of every random step.
n_jobs : int from 1, or -1 for all cores
    How many fits run at once. The result does not depend on it.
language : str, a two-letter code from :doc:`/guide/languages`
    The language of the texts, which decides the stop words and the stemming.
stop_words : bool, collection of str, or path
    The words to leave out: the language's list if ``True``, none if ``False``, or those given.
X : list of str, or sparse matrix of shape (n_documents, n_words)
    The documents: texts or word counts, whichever the estimator takes.
counts : sparse matrix, shape (n_documents, n_words)
    How often each word occurs in each document, as ``TextVectorizer`` gives it.
vocabulary : array-like of str, shape (n_words,)
    The word of each column of the counts.
corpus : Corpus
    The documents, with their labels and groups.
test_share : float, above 0 and below 1
    The share of the documents that a split sets aside for testing.
"""


class Entry(NamedTuple):
    """The values that a parameter or attribute can have, and what it means."""

    allowed: str = ""
    meaning: str = ""


class Parameter(NamedTuple):
    """A parameter as the reference shows it. A required one has the default ""."""

    name: str
    default: str
    allowed: str
    meaning: str


def sections(docstring: str | None) -> dict[str, str]:
    """Return the text under each heading of a docstring. That before any is under ""."""
    opening, *rest = HEADING.split(inspect.cleandoc(docstring or ""))
    return {"": opening} | dict(zip(rest[::2], rest[1::2], strict=True))


def entries(docstring: str | None, heading: str) -> dict[str, Entry]:
    """Return the entries of one section by name. ``a, b : int`` gives one to each name."""
    found, section = {}, sections(docstring).get(heading, "") + "\n"
    for line, meaning in re.findall(r"^(\S.*)\n((?:(?: .*)?\n)*)", section, re.M):
        names, _, allowed = line.partition(" : ")
        for name in names.split(", "):
            found[name.lstrip("*")] = Entry(allowed, textwrap.dedent(meaning).strip())
    return found


def own_classes(kind: type) -> list[type]:
    """Return a class and those of its ancestors that are topicbook's."""
    return [base for base in kind.__mro__ if base.__module__.startswith("topicbook")]


def parameters(thing: Any) -> list[Parameter]:
    """Return the parameters of a class, function or method, in the order of its signature.

    What its own docstring leaves out comes from its ancestors', then from a class of the same
    module that it refers to, and last from ``COMMON``.
    """
    sources = [entries(thing.__doc__, "Parameters")]
    if isinstance(thing, type):
        module = vars(sys.modules[thing.__module__])
        named = [module.get(name) for name in re.findall(r":class:`(\w+)`", thing.__doc__ or "")]
        for kind in [*own_classes(thing), *filter(None, named)]:
            sources += [entries(kind.__doc__, "Parameters"), entries(kind.__doc__, "Attributes")]
    sources.append(entries(COMMON, "Parameters"))

    found = []
    for name, parameter in signature(thing).parameters.items():
        said = [source[name] for source in sources if name in source]
        allowed = next((entry.allowed for entry in said if entry.allowed), "")
        meaning = next((entry.meaning for entry in said if entry.meaning), "")
        written, _, default = str(parameter).partition("=")
        found.append(Parameter(written, default, allowed, meaning))
    return found


def signature(thing: Any) -> inspect.Signature:
    """Return a signature as a caller writes it: without ``self`` and without annotations."""
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
    made = {f.name: f.default_factory() for f in fields if callable(f.default_factory)}
    shown = []
    for name, parameter in inspect.signature(thing).parameters.items():
        default = made.get(name, parameter.default)
        if hasattr(default, "tolist"):  # numpy's repr is no way to write a number
            default = default.tolist()
        if name != "self":
            shown.append(parameter.replace(annotation=parameter.empty, default=default))
    return inspect.Signature(shown)
