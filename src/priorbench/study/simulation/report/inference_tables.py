"""The simulation's tables on coefficients, intervals and selection."""

from functools import partial
from typing import Any

import pandas as pd

from priorbench.assess.estimands import PERFORMANCE, SHARES
from priorbench.report.numbers import MISSING, fixed, with_error
from priorbench.report.tables import (
    FEWER_REPLICATES,
    Tables,
    condition_and_method,
    listing,
    medians,
)
from priorbench.study.stage import Table

_MOST_ESTIMANDS = 300
ESTIMAND_LABELS = {"empirical_se": "Empirical SE", "model_se": "Model SE"}
ESTIMAND_LABELS |= {name: performance.label for name, performance in PERFORMANCE.items()}
_PRINTED = ["bias", "coverage", "mse", "empirical_se", "model_se"]
_PRINTED += ["lower_coverage", "upper_coverage", "rejection"]


def _coefficient_error(tables: Tables) -> pd.DataFrame:
    return medians(tables, tables["coefficient_error"])


def _intervals(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["intervals"],
        {
            **condition_and_method(tables),
            "Replicates": lambda row: row.replicates,
            "Coverage": lambda row: with_error(row.coverage, row.coverage_se, 3),
            "Width": lambda row: with_error(row.width, row.width_se, 3),
        },
    )


def _estimands(tables: Tables) -> pd.DataFrame:
    rows = tables["estimands"]
    if "estimates" in tables:
        rows = rows[rows["estimand"].isin(tables["estimates"]["estimand"])]
    table = listing(
        rows.head(_MOST_ESTIMANDS),
        {
            **condition_and_method(tables),
            "Estimand": lambda row: row.estimand,
            "Truth": lambda row: (
                MISSING if pd.isna(row.truth) else f"{row.truth:.4g}".replace("-", "−")
            ),
            **{ESTIMAND_LABELS[name]: partial(performance_cell, name) for name in _PRINTED},
        },
    )
    return table.loc[:, (table != MISSING).any() | table.empty]


def _on_estimands(tables: Tables, cells: pd.DataFrame) -> str:
    notes = []
    if "Truth" not in cells or cells["Truth"].eq(MISSING).any():
        notes.append(
            "A truth that varies is not shown, and its empirical SE is that of the errors."
        )
    if len(cells) == _MOST_ESTIMANDS < len(tables["estimands"]):
        notes.append(f"These are the first {_MOST_ESTIMANDS} rows; the CSV file has all.")
    return " ".join(notes)


def performance_cell(measure: str, row: Any) -> str:
    decimals = 3 if measure in SHARES else None
    return with_error(getattr(row, measure), getattr(row, f"{measure}_mcse"), decimals)


def _selection(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["selection"],
        {
            **condition_and_method(tables),
            "Rule": lambda row: row.rule,
            "Level": lambda row: (
                MISSING if pd.isna(row.level) else f"{fixed(row.level, 1)}, {row.choice}"
            ),
            "Correct": lambda row: with_error(row.correct, row.correct_se, 3),
            "False": lambda row: with_error(row.false, row.false_se, 3),
            "Matthews": lambda row: with_error(row.mcc, row.mcc_se, 3),
        },
    )


TABLES = {
    "coefficient_error": Table(
        "Mean squared error of the slopes: the median over replicates, with its bootstrap "
        "standard error.",
        _coefficient_error,
        notes=[FEWER_REPLICATES],
    ),
    "intervals": Table(
        "Coverage and width of the slopes' 95% intervals, averaged over slopes and replicates, "
        "with standard errors. They are credible intervals for a posterior, bootstrap percentile "
        "intervals for penalised least squares, or those that a method returned.",
        _intervals,
    ),
    "estimands": Table(
        "Bias, coverage of the 95% interval, mean squared error (MSE), and empirical and model "
        "standard error (SE), with Monte Carlo errors in brackets. Each end of an interval should "
        "cover 0.975. Rejection is the share of intervals that exclude 0.",
        _estimands,
        notes=[_on_estimands],
    ),
    "selection": Table(
        "Mean rates of correct and false inclusion, and the mean Matthews correlation, with "
        "standard errors. A dash marks a measure that needs true zeros, in a condition that has "
        "none.",
        _selection,
    ),
    "selection_levels": Table(
        "Rates of inclusion and the Matthews correlation under every rule and level."
    ),
}
