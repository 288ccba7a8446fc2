"""The simulation's tables."""

import pandas as pd

from priorbench.report.layouts_shared import (
    Layouts,
    Tables,
    condition_and_method,
    labels,
    listing,
    medians,
    methods_by_conditions,
)
from priorbench.report.numbers import MISSING, decimals_for, with_error, with_interval

_AS_GOOD, _CLEARLY_WORSE = 1.02, 1.05


def _conditions(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["conditions"],
        {
            "Name": lambda row: row.label,
            "Train / test": lambda row: f"{row.n_train} / {row.n_test}",
            "p": lambda row: row.p,
            "Signals": lambda row: row.signals,
            "σ": lambda row: f"{row.sigma:g}",
            "p₀": lambda row: MISSING if pd.isna(row.p0) else f"{row.p0:g}",
            "Predictors": lambda row: row.predictors,
            "Known from": lambda row: row.source or MISSING,
        },
    )


def _methods(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["methods"],
        {
            "Method": lambda row: row.label,
            "Definition": lambda row: row.statement,
            "Constants": lambda row: row.options or MISSING,
        },
    )


def _pmse(tables: Tables) -> pd.DataFrame:
    return medians(tables, tables["pmse"].rename(columns={"median_pmse": "median"}))


def _paired(tables: Tables) -> pd.DataFrame:
    decimals = tables["paired"].groupby("condition")["difference_se"].median().map(decimals_for)
    return methods_by_conditions(
        tables,
        tables["paired"],
        lambda row: with_interval(
            row.difference, row.difference_lower, row.difference_upper, decimals[row.condition]
        ),
    )


def _empirical(tables: Tables) -> pd.DataFrame:
    return methods_by_conditions(
        tables,
        tables["empirical"],
        lambda row: f"{with_error(row.ratio, row.ratio_se, 3)} [{row.at_bound} / {row.fits}]",
    )


def _guide(tables: Tables) -> pd.DataFrame:
    names, conditions = labels(tables, "method"), tables["conditions"]
    best = tables["guide"].drop_duplicates("condition")[["condition", "reference"]]
    others = tables["guide"].query("method != reference").sort_values("ratio")

    def named(rows: pd.DataFrame, condition: str) -> str:
        rows = rows[rows["condition"] == condition]
        each = (
            f"{names[r.method]} {with_error(r.ratio, r.ratio_se, 3)}" for r in rows.itertuples()
        )
        return ", ".join(each) or "none"

    near = others[others["ratio_upper"] <= _AS_GOOD]
    far = others[others["ratio_lower"] > _CLEARLY_WORSE]
    return listing(
        conditions.merge(best),
        {
            "Data like": lambda row: row.label,
            "n": lambda row: row.n_train,
            "Signals": lambda row: f"{row.signals} / {row.p}",
            "Best": lambda row: names[row.reference],
            f"Within {_AS_GOOD - 1:.0%}": lambda row: named(near, row.condition),
            f"Over {_CLEARLY_WORSE - 1:.0%} worse": lambda row: named(far, row.condition),
        },
    )


def _convergence(tables: Tables) -> pd.DataFrame:
    return methods_by_conditions(
        tables, tables["convergence"], lambda row: f"{row.unconverged} / {row.failed} / {row.fits}"
    )


def _failures(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["failures"],
        {
            **condition_and_method(tables),
            "Fits": lambda row: row.fits,
            "First replicate": lambda row: row.first_replicate,
            "Error": lambda row: row.error,
        },
    )


LAYOUTS: Layouts = {
    "conditions": _conditions,
    "methods": _methods,
    "pmse": _pmse,
    "paired": _paired,
    "empirical": _empirical,
    "guide": _guide,
    "convergence": _convergence,
    "failures": _failures,
}
