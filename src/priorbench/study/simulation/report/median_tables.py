"""The tables of medians."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from priorbench.report.numbers import MISSING, fixed, with_error, with_interval
from priorbench.report.tables import (
    FEWER_REPLICATES,
    SIDE_BY_SIDE,
    Tables,
    condition_and_method,
    if_printed,
    listing,
    medians,
    methods_by_conditions,
    reference_in,
)
from priorbench.study.simulation.report import inference_tables
from priorbench.study.stage import Table


def _number(value: float) -> str:
    return MISSING if pd.isna(value) else f"{value:g}"


def _text(value: object) -> str:
    return value if isinstance(value, str) and value else MISSING


def _conditions(tables: Tables) -> pd.DataFrame:
    table = listing(
        tables["conditions"],
        {
            "Name": lambda row: row.label,
            "Train / test": lambda row: f"{row.n_train} / {row.n_test or MISSING}",
            "p": lambda row: row.p,
            "Signals": lambda row: _number(row.signals),
            "σ": lambda row: _number(row.sigma),
            "SNR": lambda row: fixed(row.signal_to_noise),
            "p₀": lambda row: _number(row.p0),
            "Predictors": lambda row: _text(row.predictors),
            "Known from": lambda row: _text(row.source),
        },
    )
    return table.loc[:, (table != MISSING).any()]


def _pmse(tables: Tables) -> pd.DataFrame:
    return medians(tables, tables["pmse"].rename(columns={"median_pmse": "median"}))


def _excess_risk(tables: Tables) -> pd.DataFrame:
    return medians(tables, tables["excess_risk"])


def _ratios(name: str) -> Callable[[Tables], pd.DataFrame]:
    def cell(row: Any) -> str:
        return with_interval(row.ratio, row.ratio_lower, row.ratio_upper, 3)

    return lambda tables: methods_by_conditions(tables, tables[name], cell)


def _empirical(tables: Tables) -> pd.DataFrame:
    return methods_by_conditions(
        tables,
        tables["empirical"],
        lambda row: f"{with_error(row.ratio, row.ratio_se, 3)} [{row.at_bound} / {row.fits}]",
    )


def _published(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["published"],
        {
            **condition_and_method(tables),
            **SIDE_BY_SIDE,
            "Suspected cause": lambda row: row.note,
            "Ours, with that": lambda row: with_error(row.variant_median, row.variant_se, 2),
            "Gap then": lambda row: fixed(row.variant_gap, 1),
            "Cause": cause_of_gap,
        },
    )


def cause_of_gap(row: Any) -> str:
    if row.agrees:
        return MISSING
    if pd.isna(row.variant_gap):
        return "an untested guess" if row.note else "unknown"
    return "explains the gap" if row.explained else "does not explain it"


TABLES = {
    "conditions": Table(
        "The conditions.",
        _conditions,
        notes=[
            if_printed("^Signals$", "Signals counts the non-zero coefficients."),
            if_printed(
                "^p₀$", "p₀ is the guess at that number given to the regularized horseshoe."
            ),
            if_printed("^SNR$", "SNR is βᵀΣβ/σ²."),
        ],
    ),
    "pmse": Table(
        "Median PMSE over replicates, with its bootstrap standard error in brackets.",
        _pmse,
        notes=[FEWER_REPLICATES],
    ),
    "excess_risk": Table(
        "Median excess risk over replicates, with its bootstrap standard error. This is the "
        "squared error in predicting the true mean, exact from Σ: PMSE without the noise.",
        _excess_risk,
        notes=[FEWER_REPLICATES],
    ),
    "paired_risk": Table(
        "Median paired ratio of a method's excess risk to the reference method's, with a 95% "
        "bootstrap interval. Below 1 is better.",
        _ratios("paired_risk"),
        notes=[reference_in("paired_risk")],
    ),
    "paired": Table(
        "Median paired ratio of a method's PMSE to the reference method's, with a 95% bootstrap "
        "interval. Below 1 is better. The CSV file has the differences too.",
        _ratios("paired"),
        notes=[reference_in("paired")],
    ),
    "empirical": Table(
        "Median paired ratio of PMSE under empirical Bayes to that under full Bayes, with its "
        "standard error. In square brackets: the fits whose estimate reached a bound, of all "
        "fits.",
        _empirical,
    ),
    "guide": Table(
        "Each prior against the best of its condition, which has the least mean log PMSE: the "
        "median paired ratio of PMSE, with a 95% bootstrap interval.",
        _ratios("guide"),
        notes=[if_printed("†", "A prior with a † is never taken as the best.")],
    ),
    "published": Table(
        "Our median PMSE beside a published one, each with its bootstrap standard error. The "
        "gap is in combined standard errors, and up to three count as agreement.",
        _published,
    ),
    "widths": Table(
        "The width of bootstrap intervals over that of the matching prior's credible intervals: "
        "the median paired ratio, with a 95% bootstrap interval.",
        _ratios("widths"),
    ),
    **inference_tables.TABLES,
}
