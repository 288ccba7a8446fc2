"""Bayesian shrinkage priors and model choice for regression.

The names below are the public interface; every submodule is private. They load on first use, so
importing the package is quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from priorbench.api.compare import compare as compare
    from priorbench.api.estimators import ShrinkageClassifier as ShrinkageClassifier
    from priorbench.api.estimators import ShrinkageRegressor as ShrinkageRegressor
    from priorbench.api.fit import fit as fit
    from priorbench.api.project import project as project
    from priorbench.api.results.comparison import Comparison as Comparison
    from priorbench.api.results.fit import Fit as Fit
    from priorbench.api.results.loading import load as load
    from priorbench.api.results.projection import Projection as Projection
    from priorbench.api.results.selection import Selection as Selection
    from priorbench.api.select import select as select
    from priorbench.core.errors import DataWarning as DataWarning
    from priorbench.core.errors import InputError as InputError
    from priorbench.core.errors import SamplingWarning as SamplingWarning
    from priorbench.data.reader import read_table as read_table
    from priorbench.inference.search.g_priors import log_bayes_factor as log_bayes_factor
    from priorbench.study.config.locations import SNAKEFILE as SNAKEFILE
    from priorbench.study.results import StudyResults as StudyResults
    from priorbench.study.results import load_study as load_study
    from priorbench.study.run.from_python import run_study as run_study

_HOMES = {
    "Comparison": "api.results.comparison",
    "DataWarning": "core.errors",
    "Fit": "api.results.fit",
    "InputError": "core.errors",
    "Projection": "api.results.projection",
    "SNAKEFILE": "study.config.locations",
    "SamplingWarning": "core.errors",
    "Selection": "api.results.selection",
    "ShrinkageClassifier": "api.estimators",
    "ShrinkageRegressor": "api.estimators",
    "StudyResults": "study.results",
    "compare": "api.compare",
    "fit": "api.fit",
    "load": "api.results.loading",
    "load_study": "study.results",
    "log_bayes_factor": "inference.search.g_priors",
    "project": "api.project",
    "read_table": "data.reader",
    "run_study": "study.run.from_python",
    "select": "api.select",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'priorbench' has no attribute {name!r}")
    return getattr(importlib.import_module(f"priorbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
