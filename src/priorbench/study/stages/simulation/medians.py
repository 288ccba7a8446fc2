"""Medians and their paired ratios, for a simulation of a few plain conditions."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from priorbench.assess.bootstrap import bootstrap_median
from priorbench.assess.outside import COLUMNS, side_by_side
from priorbench.study.stages.simulation import inference
from priorbench.study.stages.simulation.pairing import (
    against_the_best,
    compare_pairs,
    with_full_bayes,
)

Section = Mapping[str, Any]


def side_by_side_tables(
    fits: pd.DataFrame, conditions: pd.DataFrame, methods: pd.DataFrame, section: Section, seed: int
) -> dict[str, pd.DataFrame]:
    pmse = _pmse(fits, seed)
    others = [name for name in methods["method"] if name != section["reference"]]
    levels = inference.selection_levels(fits, conditions)
    return {
        "pmse": pmse,
        "paired": compare_pairs(fits, [(name, section["reference"]) for name in others], seed),
        "empirical": _empirical(fits, methods, seed),
        "guide": against_the_best(fits, methods, seed),
        "published": published(pmse, section["conditions"]),
        "coefficient_error": inference.coefficient_error(fits, seed),
        "intervals": inference.intervals(fits),
        "widths": compare_pairs(fits, with_full_bayes(methods, "penalised"), seed, "width"),
        "selection_levels": levels,
        "selection": inference.selection(levels),
    }


def _pmse(fits: pd.DataFrame, seed: int) -> pd.DataFrame:
    rows = []
    for (condition, method), cell in fits.groupby(["condition", "method"], sort=False):
        usable = cell["pmse"].dropna().to_numpy()
        estimate = bootstrap_median(usable, seed, "pmse", condition, method)
        rows.append(
            {
                "condition": condition,
                "method": method,
                "median_pmse": estimate.median,
                "se": estimate.se,
                "lower": estimate.lower,
                "upper": estimate.upper,
                "replicates": len(cell),
                "usable": len(usable),
                "unconverged": (cell["status"] == "unconverged").sum(),
                "failed": (cell["status"] == "failed").sum(),
            }
        )
    return pd.DataFrame(rows)


def _empirical(fits: pd.DataFrame, methods: pd.DataFrame, seed: int) -> pd.DataFrame:
    """How often a bound was reached and, where full Bayes ran too, the comparison with it."""
    own = fits[fits["method"].isin(methods.loc[methods["kind"] == "empirical", "method"])]
    counts = own.groupby(["condition", "method"], sort=False)["at_bound"].agg(
        fits="size", at_bound=lambda reached: reached.eq(True).sum()
    )
    ratios = compare_pairs(fits, with_full_bayes(methods, "empirical"), seed)
    return counts.reset_index().merge(ratios, how="left", on=["condition", "method"])


def published(pmse: pd.DataFrame, conditions: Mapping[str, Any]) -> pd.DataFrame:
    rows = []
    for row in pmse.itertuples():
        if theirs := conditions[row.condition].get("published", {}).get(row.method):
            compared = side_by_side(row.median_pmse, row.se, theirs["median"], theirs["se"])
            rows.append((row.condition, row.method, *compared, theirs.get("differs", "")))
    return pd.DataFrame(rows, columns=["condition", "method", *COLUMNS, "note"])
