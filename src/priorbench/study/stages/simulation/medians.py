"""Medians and their paired ratios, for a simulation of a few plain conditions."""

import pandas as pd

from priorbench.assess.bootstrap import Median, bootstrap_median
from priorbench.study.stages.simulation import inference
from priorbench.study.stages.simulation.cells import Cell
from priorbench.study.stages.simulation.pairing import (
    against_the_best,
    compare_pairs,
    with_full_bayes,
)
from priorbench.study.stages.simulation.published import medians_beside


def side_by_side_tables(
    fits: pd.DataFrame,
    conditions: pd.DataFrame,
    methods: pd.DataFrame,
    cells: list[Cell],
    reference: str,
    seed: int,
) -> dict[str, pd.DataFrame]:
    pmse = _pmse(fits, seed)
    published = medians_beside(pmse, cells)
    # A method that is there only to explain a published figure is nobody's rival.
    variants = list(zip(published["condition"], published["variant"], strict=True))
    fits = fits[~fits.set_index(["condition", "method"]).index.isin(variants)]
    pairs = [(name, reference) for name in methods["method"] if name != reference]
    levels = inference.selection_levels(fits, conditions)
    return {
        "pmse": pmse,
        "paired": compare_pairs(fits, pairs, seed),
        "excess_risk": medians_of(fits, "excess_risk", seed),
        "paired_risk": compare_pairs(fits, pairs, seed, "excess_risk"),
        "empirical": _empirical(fits, methods, seed),
        "guide": against_the_best(fits, methods, seed),
        "published": published,
        "coefficient_error": medians_of(fits, "coefficient_error", seed),
        "intervals": inference.intervals(fits),
        "widths": compare_pairs(fits, with_full_bayes(methods, "penalised"), seed, "width"),
        "selection_levels": levels,
        "selection": inference.selection(levels),
    }


def medians_of(fits: pd.DataFrame, measure: str, seed: int) -> pd.DataFrame:
    cells = fits.groupby(["condition", "method"], sort=False)[measure]
    rows = [
        (*names, len(own), *bootstrap_median(own.dropna().to_numpy(), seed, "coefficients", *names))
        for names, own in cells
    ]
    return pd.DataFrame(rows, columns=["condition", "method", "replicates", *Median._fields])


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
