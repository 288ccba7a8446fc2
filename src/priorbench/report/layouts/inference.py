"""The simulation's tables on coefficients, intervals and selection."""

import pandas as pd

from priorbench.report.layouts_shared import (
    Layouts,
    Tables,
    condition_and_method,
    listing,
    medians,
    methods_by_conditions,
)
from priorbench.report.numbers import MISSING, fixed, with_error, with_interval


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


def _widths(tables: Tables) -> pd.DataFrame:
    return methods_by_conditions(
        tables,
        tables["widths"],
        lambda row: with_interval(row.ratio, row.ratio_lower, row.ratio_upper, 2),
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


LAYOUTS: Layouts = {
    "coefficient_error": _coefficient_error,
    "intervals": _intervals,
    "widths": _widths,
    "selection": _selection,
}
