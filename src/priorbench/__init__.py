"""Bayesian shrinkage priors and model choice for regression.

The names below are the public interface; every submodule is private. They load on first use, so
importing the package is quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from priorbench.core.errors import InputError as InputError
    from priorbench.core.errors import SamplingWarning as SamplingWarning
    from priorbench.data.reader import read_table as read_table
    from priorbench.fitting.compare import compare as compare
    from priorbench.fitting.fit import fit as fit
    from priorbench.fitting.regressor import ShrinkageRegressor as ShrinkageRegressor
    from priorbench.fitting.select import select as select
    from priorbench.inference.search.g_priors import log_bayes_factor as log_bayes_factor
    from priorbench.results.comparison import Comparison as Comparison
    from priorbench.results.fit import Fit as Fit
    from priorbench.results.loading import load as load
    from priorbench.results.selection import Selection as Selection

_HOMES = {
    "Comparison": "results.comparison",
    "Fit": "results.fit",
    "InputError": "core.errors",
    "SamplingWarning": "core.errors",
    "Selection": "results.selection",
    "ShrinkageRegressor": "fitting.regressor",
    "compare": "fitting.compare",
    "fit": "fitting.fit",
    "load": "results.loading",
    "log_bayes_factor": "inference.search.g_priors",
    "read_table": "data.reader",
    "select": "fitting.select",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'priorbench' has no attribute {name!r}")
    return getattr(importlib.import_module(f"priorbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
