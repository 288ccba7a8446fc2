"""The facts behind the page's sentences."""

from priorbench.methods.independent import DEFAULTS
from priorbench.report.tables import FitCount, Tables
from priorbench.study.stages.logistic.designs import DESIGNS, ITERATIONS, WEAK_DESIGN

__all__ = ["DEFAULTS", "DESIGNS", "ITERATIONS", "WEAK_DESIGN", "count_fits"]
_PARTS = {
    "logistic_tails": "logistic regression with heavy tails",
    "logistic_stability": "logistic regression on weak data",
}


def count_fits(tables: Tables) -> list[FitCount]:
    return [FitCount.of(part, name, tables[name]) for name, part in _PARTS.items()]
