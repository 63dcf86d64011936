"""The API reference: every public name, and every parameter's meaning, default and values."""

import ast
import re

import pytest

import topicbook as tb
from topicbook.book import api, docstrings
from topicbook.paths import PACKAGE

#: A number needs its range, and a string what it may be. These words alone give neither.
BARE = {"int", "float", "str", "or", "and", "optional", "None"}


def callables():
    for thing in filter(api.takes_parameters, api.public().values()):
        yield thing
        yield from filter(callable, api.members(thing).values() if isinstance(thing, type) else ())


def gaps(thing):
    found = [] if docstrings.sections(thing.__doc__)[""] else ["no docstring"]
    for name, _, allowed, meaning in docstrings.parameters(thing):
        found += [f"{name} has no meaning"] * (not meaning)
        found += [f"{name} has no allowed values"] * (set(re.findall(r"\w+", allowed)) <= BARE)
    return [f"{thing.__qualname__}: {gap}" for gap in found]


@pytest.mark.parametrize("module", sorted({thing.__module__ for thing in callables()}))
def test_every_parameter_has_its_meaning_and_allowed_values(module):
    assert [gap for thing in callables() if thing.__module__ == module for gap in gaps(thing)] == []


def test_a_gap_is_found():
    def fit(size=3, name="a", depth=1):
        """Fit.

        Parameters
        ----------
        size : int
            How large.
        depth : int from 1
        """

    assert [gap.partition(": ")[2] for gap in gaps(fit)] == [
        "size has no allowed values",
        "name has no meaning",
        "name has no allowed values",
        "depth has no meaning",
    ]


def test_no_docstring_describes_a_parameter_that_is_gone():
    for thing in callables():
        described = docstrings.entries(thing.__doc__, "Parameters").keys()
        assert described <= docstrings.signature(thing).parameters.keys(), thing


def test_every_name_in_a_stub_is_in_the_reference():
    shown = {name.rpartition(".")[2] for name in api.public()}
    for stub in PACKAGE.rglob("__init__.pyi"):
        imports = [line for line in ast.parse(stub.read_text("utf-8")).body if line.module]
        assert {alias.asname for line in imports for alias in line.names} <= shown, stub


def test_an_estimator_shows_the_parameters_and_defaults_that_scikit_learn_reports():
    estimators = [
        thing
        for thing in api.public().values()
        if hasattr(thing, "get_params") and all(p.default for p in docstrings.parameters(thing))
    ]
    assert len(estimators) > 20
    for kind in estimators:
        shown = {p.name: ast.literal_eval(p.default) for p in docstrings.parameters(kind)}
        assert shown == kind().get_params(deep=False)


COUNT_MODELS = [n for n in tb.models.model_names() if getattr(tb.models, n).takes == "counts"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", COUNT_MODELS)
def test_a_stated_lowest_value_is_the_one_that_a_model_enforces(name, planted):
    counts, n_checked = planted[0][:40], 0
    for parameter in docstrings.parameters(getattr(tb.models, name)):
        if bound := re.match(r"int from (\d)|float above 0", parameter.allowed):
            lowest, refused = (int(bound[1]), int(bound[1]) - 1) if bound[1] else (0.001, 0)
            model = tb.models.make_model(name, n_components=2, random_state=0)
            model.set_params(**{parameter.name: lowest}).fit(counts)
            with pytest.raises(ValueError):
                model.set_params(**{parameter.name: refused}).fit(counts)
            n_checked += 1
    assert n_checked >= 2
