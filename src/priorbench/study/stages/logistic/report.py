"""What the report shows of the logistic stage."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from priorbench.methods.independent import DEFAULTS
from priorbench.report.numbers import with_error, with_interval
from priorbench.report.tables import FitCount, Tables, listing
from priorbench.study.stage import Table
from priorbench.study.stages.logistic.designs import DESIGNS, ITERATIONS, WEAK_DESIGN


def _columns(measure: str) -> dict[str, Callable[[Any], object]]:
    return {
        "Prior": lambda row: row.label,
        measure: lambda row: with_error(row.median, row.se),
        "Ratio": lambda row: with_interval(row.ratio, row.ratio_lower, row.ratio_upper, 3),
        "Fits": lambda row: row.fits,
        "Separated": lambda row: row.separated,
        "Unconverged": lambda row: row.unconverged,
        "Failed": lambda row: row.failed,
    }


def _tails(tables: Tables) -> pd.DataFrame:
    columns = {"Design": lambda row: row.design, **_columns("Log loss")}
    return listing(tables["logistic_tails"], columns)


def _stability(tables: Tables) -> pd.DataFrame:
    return listing(tables["logistic_stability"], _columns("Gap"))


TABLES = {
    "logistic_tails": Table(
        "Median log loss on new rows (standard error), and its median paired ratio to that under "
        "the normal prior, with a 95% bootstrap interval.",
        _tails,
    ),
    "logistic_stability": Table(
        "The distance between two runs' posterior means of the slopes, over the size of their "
        "mean: its median (standard error), and its median paired ratio to that under the "
        "regularized horseshoe, with a 95% bootstrap interval.",
        _stability,
    ),
}


__all__ = ["DEFAULTS", "DESIGNS", "ITERATIONS", "WEAK_DESIGN", "count_fits"]
_PARTS = {
    "logistic_tails": "logistic regression with heavy tails",
    "logistic_stability": "logistic regression on weak data",
}


def count_fits(tables: Tables) -> list[FitCount]:
    return [FitCount.of(part, name, tables[name]) for name, part in _PARTS.items()]
