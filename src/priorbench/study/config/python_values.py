"""A config that was written in Python, as the plain values that a file would hold."""

import inspect
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.errors import InputError
from priorbench.study.config.yaml_file import MOST_DEPTH, TOO_DEEP


def plain(value: Any, path: tuple[str, ...] = ()) -> Any:
    """A function or a class becomes the reference by which a job loads it."""
    if len(path) > MOST_DEPTH:
        raise InputError(TOO_DEEP)
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item, (*path, str(key))) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        if path == ("simulation", "methods"):
            value = [_as_method(item) for item in value]
        return [plain(item, (*path, str(number))) for number, item in enumerate(value, 1)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return value
    place = ".".join(path)
    if callable(value) and not any(key.startswith("options") for key in path):
        return _reference_to(value, place)
    raise InputError(
        f"{place}: a config holds numbers, text, lists and dicts, not a {type(value).__name__}. "
        "Put data in a file, and build an object in a function of your own."
    )


def _as_method(item: Any) -> Any:
    if not callable(item):
        return item
    key = "estimator" if inspect.isclass(item) else "function"
    return {"name": getattr(item, "__name__", ""), key: item}


def _reference_to(function: Any, place: str) -> str:
    name = getattr(function, "__name__", type(function).__name__)
    module = sys.modules.get(getattr(function, "__module__", ""))
    file = getattr(module, "__file__", None)
    # By name, since a module that was reloaded holds a newer function than the one given.
    is_top_level = getattr(function, "__qualname__", None) == name and hasattr(module, name)
    if module is None or not is_top_level or not file or not Path(file).is_file():
        raise InputError(
            f"{place}: jobs cannot load {name}, as it is not defined at the top level of a file. "
            "Put it in one (in a notebook, start its cell with %%writefile mine.py), and name it "
            "as 'mine.py:NAME'. Give its settings as options."
        )
    if module.__package__ and module.__name__ != "__main__":
        return f"{module.__name__}:{name}"
    return f"{Path(file).absolute()}:{name}"
