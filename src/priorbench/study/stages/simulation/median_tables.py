"""The tables of medians, for a simulation of a few plain conditions."""

import pandas as pd

from priorbench.report.numbers import MISSING, decimals_for, with_error, with_interval
from priorbench.report.tables import (
    SIDE_BY_SIDE,
    Tables,
    condition_and_method,
    labels,
    listing,
    medians,
    methods_by_conditions,
)
from priorbench.study.stages.parts.stage import Table
from priorbench.study.stages.simulation import inference_tables

_AS_GOOD, _CLEARLY_WORSE = 1.02, 1.05


def _conditions(tables: Tables) -> pd.DataFrame:
    table = listing(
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
    return table.loc[:, (table != MISSING).any()]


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


def _published(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["published"],
        {
            **condition_and_method(tables),
            **SIDE_BY_SIDE,
            "Why it need not": lambda row: row.note if isinstance(row.note, str) else "",
        },
    )


TABLES = {
    "conditions": Table(
        "The simulated conditions. Signals counts the non-zero coefficients; p₀ is the guess at "
        "that number given to the regularized horseshoe.",
        _conditions,
    ),
    "pmse": Table(
        "Median PMSE over replicates, with its bootstrap standard error in brackets. A dash "
        "marks a method that does not apply or has no usable fit. A star marks fewer replicates "
        "than the rest of its column: compare such a method by its paired ratio.",
        _pmse,
    ),
    "paired": Table(
        "Median over replicates of a method's PMSE minus the reference method's on the same "
        "data, with a 95% bootstrap interval. Negative is better.",
        _paired,
    ),
    "empirical": Table(
        "Median paired ratio of PMSE under empirical Bayes to that under full Bayes, with its "
        "standard error. In square brackets: the fits whose estimate reached a bound, of all "
        "fits.",
        _empirical,
    ),
    "guide": Table(
        "Each prior against the best of its condition, which has the least mean log PMSE: the "
        "median paired ratio of PMSE (standard error). A prior is listed only if the whole 95% "
        "interval of that ratio fits the heading.",
        _guide,
    ),
    "published": Table(
        "Our median PMSE beside a published one, each with its bootstrap standard error. The "
        "gap is in combined standard errors, and up to three count as agreement.",
        _published,
    ),
    **inference_tables.TABLES,
}
