"""The API reference: a page for each package, with every name that its ``__init__.pyi`` lists."""

import enum
import functools
import importlib
import inspect
import re
import textwrap
from pathlib import Path
from types import ModuleType
from typing import Any

from sphinx.ext.napoleon.docstring import NumpyDocstring

from topicbook.book import docstrings

ROOT = importlib.import_module("topicbook")


@functools.cache
def public() -> dict[str, Any]:
    """Return every public class, function and table by its full name. Each is there once."""
    top = _contents(ROOT)
    named: dict[str, Any] = {}
    for package in top.values():
        if isinstance(package, ModuleType):
            for name, thing in _contents(package).items():
                named |= _defined_in(thing) if isinstance(thing, ModuleType) else {name: thing}
    named |= {name: thing for name, thing in top.items() if not isinstance(thing, ModuleType)}

    def is_away_from_home(name: str) -> tuple[bool, int]:
        home = getattr(named[name], "__module__", name).split(".")[1]
        return name.split(".")[1] != home, len(name)

    names: dict[int, str] = {}
    for name in sorted(named, key=is_away_from_home):
        names.setdefault(id(named[name]), name)
    return {name: thing for name, thing in named.items() if name in names.values()}


def _contents(package: ModuleType) -> dict[str, Any]:
    return {f"{package.__name__}.{name}": getattr(package, name) for name in package.__all__}


def _defined_in(module: ModuleType) -> dict[str, Any]:
    return {
        f"{module.__name__}.{name}": thing
        for name, thing in vars(module).items()
        if name[0] != "_" and getattr(thing, "__module__", None) == module.__name__
    }


def members(kind: type) -> dict[str, Any]:
    """Return the methods and properties to show with a class: all that no public ancestor shows."""
    found = {}
    for base in reversed(_shown_with(kind)):
        for name, member in vars(base).items():
            is_routing = re.fullmatch(r"set_\w+_request", name)  # scikit-learn adds these
            if name[0] != "_" and not is_routing and _is_method_or_property(member):
                found[name] = getattr(kind, name)
    return found


def _is_method_or_property(member: Any) -> bool:
    return inspect.isroutine(member) or isinstance(member, property)


def _public_ancestors(kind: type) -> dict[str, type]:
    names = {id(thing): name for name, thing in public().items()}
    return {names[id(base)]: base for base in docstrings.own_classes(kind)[1:] if id(base) in names}


def _shown_with(kind: type) -> list[type]:
    elsewhere = {base for ancestor in _public_ancestors(kind).values() for base in ancestor.__mro__}
    return [base for base in docstrings.own_classes(kind) if base not in elsewhere]


def packages() -> dict[str, dict[str, Any]]:
    """Return the public things of each package. Those that are in none go under "topicbook"."""
    found: dict[str, dict[str, Any]] = {}
    for name, thing in public().items():
        found.setdefault(".".join(name.split(".")[:-1][:2]), {})[name] = thing
    return found


def _short(name: str) -> str:
    return re.sub(r"^topicbook", "tb", name)


def _summary(package: str) -> str:
    return docstrings.sections(importlib.import_module(package).__doc__)[""].partition("\n\n")[0]


def overview() -> str:
    """Return a Markdown list of the packages, each with what it is for and the names in it."""
    blocks = []
    for package, things in packages().items():
        names = ", ".join(
            f"{{py:obj}}`{name.removeprefix(package + '.')} <{name}>`" for name in things
        )
        about = re.sub(r":\w+:(?=`)", "", " ".join(_summary(package).split()))  # less its roles
        blocks.append(f"[{_short(package)}](api/{package}.rst)\n: {about}\n\n  {names}\n")
    return "\n".join(blocks)


def write_pages(folder: Path) -> None:
    """Write the page of each package, in reStructuredText as the docstrings are."""
    folder.mkdir()
    for package, things in packages().items():
        blocks = [f"{_short(package)}\n{'=' * len(package)}", _summary(package)]
        blocks += [_entry(name, thing) for name, thing in things.items()]
        (folder / f"{package}.rst").write_text("\n\n".join(blocks) + "\n", "utf-8")


def _entry(full_name: str, thing: Any) -> str:
    module, _, name = full_name.rpartition(".")
    options = f":module: {module}"
    if module != "topicbook" and getattr(ROOT, name, None) is thing:
        options += f"\n\nIts short name is ``tb.{name}``."
    if not callable(thing):
        keys = f"Its keys are {_literals(thing)}." if isinstance(thing, dict) else ""
        return _directive("data", name, [options, f"A ``{type(thing).__name__}``. {keys}"])
    if not isinstance(thing, type):
        return _directive("function", _call(name, thing), [options, *_body(thing)])
    if not takes_parameters(thing):
        values = [f"Values: {_literals(thing)}."] if isinstance(thing, enum.EnumType) else []
        return _directive("class", name, [options, inspect.getdoc(thing) or "", *values])

    blocks = [options, *_body(thing)]
    for ancestor, base in _public_ancestors(thing).items():
        links = (f":py:obj:`~{ancestor}.{member}`" for member in members(base))
        blocks.append(f"It has all that :class:`~{ancestor}` has, such as {', '.join(links)}.")
    for member_name, member in members(thing).items():
        if callable(member):
            blocks.append(_directive("method", _call(member_name, member), _body(member)))
        else:
            blocks.append(_directive("property", member_name, [inspect.getdoc(member) or ""]))
    return _directive("class", _call(name, thing), blocks)


def takes_parameters(thing: Any) -> bool:
    """Tell whether a user calls this, unlike a table, an error or an enumeration."""
    is_special = isinstance(thing, type) and issubclass(thing, Exception | enum.Enum)
    return callable(thing) and not is_special


def _call(name: str, thing: Any) -> str:
    return f"{name}{docstrings.signature(thing)}"


def _directive(kind: str, argument: str, blocks: list[str]) -> str:
    gap = "\n" if blocks[0].startswith(":module:") else "\n\n"
    return f".. py:{kind}:: {argument}{gap}" + textwrap.indent("\n\n".join(blocks), "   ")


def _body(thing: Any) -> list[str]:
    """Return a docstring's parts, with all parameters and attributes, inherited ones included."""
    parts = docstrings.sections(thing.__doc__)
    parameters = {p.name: p for p in docstrings.parameters(thing)}
    attributes: dict[str, docstrings.Entry] = {}
    for base in reversed(_shown_with(thing)) if isinstance(thing, type) else ():
        attributes |= docstrings.entries(base.__doc__, "Attributes")
    lists = {
        "Parameters": [
            _item(name, p.allowed, _default(p), p.meaning) for name, p in parameters.items()
        ],
        "Attributes": [
            _item(name, entry.allowed, "", entry.meaning)
            for name, entry in attributes.items()
            if name not in parameters
        ],
    }
    blocks = [parts.pop("")]
    for heading, items in lists.items():
        if items:
            blocks += [f".. rubric:: {heading}", ".. rst-class:: parameters", *items]
    others = (f"{h}\n{'-' * len(h)}\n{text}" for h, text in parts.items() if h not in lists)
    return [*blocks, str(NumpyDocstring("\n".join(others)))]


def _default(parameter: docstrings.Parameter) -> str:
    if parameter.name.startswith("*"):
        return "optional"
    return f"default ``{parameter.default}``" if parameter.default else "required"


def _item(name: str, allowed: str, default: str, meaning: str) -> str:
    allowed = re.sub(r'("[^"]*")', r"``\1``", allowed.removesuffix(", optional"))
    term = " : ".join(filter(None, ["**" + name.replace("*", r"\*") + "**", allowed, default]))
    return f"{term}\n{textwrap.indent(meaning or '..', '   ')}"


def _literals(values: Any) -> str:
    return ", ".join(f'``"{value}"``' for value in values)
