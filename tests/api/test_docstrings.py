"""The public docstrings, and the reference that is made from them."""

import doctest
import inspect
import re
import subprocess
import sys
import warnings

import pandas as pd
import pytest
from helpers import ROOT, simulated

import priorbench
from priorbench import SamplingWarning


def public_callables():
    """Functions, methods, and the estimators, which are the only classes that users construct."""
    for name in priorbench.__all__:
        thing = getattr(priorbench, name)
        if inspect.isfunction(thing) or name.startswith("Shrinkage"):
            yield pytest.param(thing, id=name)
        if inspect.isclass(thing):
            for key, member in vars(thing).items():
                # scikit-learn adds the set_*_request methods.
                if inspect.isfunction(member) and not key.startswith(("_", "set_")):
                    yield pytest.param(member, id=f"{name}.{key}")


def documented_parameters(docstring):
    section = re.search(r"^Parameters\n-+\n(.*?)(?:\n\n|\Z)", docstring, re.MULTILINE | re.DOTALL)
    # An entry counts only if an indented description follows it.
    entries = re.findall(r"^(\S.*)\n +\S", section[1], re.MULTILINE) if section else []
    return [name.lstrip("*") for entry in entries for name in entry.split(" : ")[0].split(", ")]


@pytest.mark.parametrize("function", list(public_callables()))
def test_the_documented_parameters_are_those_of_the_signature(function):
    assert function.__doc__
    actual = inspect.signature(function).parameters.keys() - {"self"}
    assert sorted(documented_parameters(inspect.getdoc(function))) == sorted(actual)


@pytest.mark.parametrize("name", [name for name in priorbench.__all__ if name != "SNAKEFILE"])
@pytest.mark.slow
def test_every_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, y = simulated(80, [2, 0, 0], seed=1)
    given = {"priorbench": priorbench, "table": pd.DataFrame(x, columns=list("abc")).assign(y=y)}
    test = doctest.DocTestParser().get_doctest(
        getattr(priorbench, name).__doc__, given, name, "", 0
    )
    assert test.examples
    with warnings.catch_warnings(action="error", category=SamplingWarning):
        assert not doctest.DocTestRunner().run(test).failed


def test_the_reference_is_that_of_the_docstrings():
    made = subprocess.run([sys.executable, ROOT / "scripts/api_reference.py"], capture_output=True)
    assert made.stdout.decode() == (ROOT / "docs/api.md").read_text("utf-8")
