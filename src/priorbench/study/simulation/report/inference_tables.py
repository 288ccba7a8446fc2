"""The simulation's tables on coefficients, intervals and selection."""

import pandas as pd

from priorbench.report.numbers import MISSING, fixed, with_error
from priorbench.report.tables import (
    Tables,
    condition_and_method,
    listing,
    medians,
)
from priorbench.study.stage import Table

_MOST_ESTIMANDS = 300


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
    return listing(
        tables["estimands"].head(_MOST_ESTIMANDS),
        {
            **condition_and_method(tables),
            "Estimand": lambda row: row.estimand,
            "Truth": lambda row: (
                MISSING if pd.isna(row.truth) else f"{row.truth:.4g}".replace("-", "−")
            ),
            "Bias": lambda row: with_error(row.bias, row.bias_mcse),
            "Empirical SE": lambda row: with_error(row.empirical_se, row.empirical_se_mcse),
            "Model SE": lambda row: with_error(row.model_se, row.model_se_mcse),
            "Coverage": lambda row: with_error(row.coverage, row.coverage_mcse, 3),
        },
    )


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
        "standard error. A star marks fewer replicates than the rest of its column.",
        _coefficient_error,
    ),
    "intervals": Table(
        "Coverage and width of the slopes' 95% intervals, averaged over slopes and replicates, "
        "with standard errors. They are credible intervals for a posterior, bootstrap percentile "
        "intervals for penalised least squares, or those that a method returned.",
        _intervals,
    ),
    "estimands": Table(
        "Bias, empirical and model standard error (SE), and coverage of the 95% interval, with "
        "Monte Carlo errors in brackets. A truth that varies by replicate is not shown, and its "
        f"empirical SE is that of the errors. At most the first {_MOST_ESTIMANDS} rows are "
        "printed; the CSV file has all.",
        _estimands,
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
