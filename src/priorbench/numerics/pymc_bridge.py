"""PyMC, PyTensor and nutpie, imported on first use, as that takes seconds."""

import os
import warnings
from functools import cache
from importlib import import_module
from typing import Any

from priorbench.numerics.compile_cache import folder_for


@cache
def _imported(module: str) -> Any:
    # PyTensor reads its flags once, on import. Without a C compiler it takes no lock, on which
    # many jobs with a cold cache time out.
    flags = f"cxx=,base_compiledir={str(folder_for('pytensor'))!r}"
    ours = os.environ.setdefault("PYTENSOR_FLAGS", flags) == flags
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            import_module("pytensor")
            import_module("priorbench.numerics.arviz_bridge")  # else PyMC imports ArviZ unguarded
            return import_module(module)
    finally:
        if ours:
            del os.environ["PYTENSOR_FLAGS"]


class _Module:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return getattr(_imported(self._name), attribute)


pm = _Module("pymc")
pt = _Module("pytensor.tensor")
nutpie = _Module("nutpie")
