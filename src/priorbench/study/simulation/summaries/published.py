"""Our figures beside those that a condition quotes from elsewhere."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from priorbench.assess.outside import COLUMNS, side_by_side
from priorbench.study.simulation.design.cells import Cell


def quoted(cells: list[Cell], kind: str) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
    """The condition, the method and the entry, for each that has a "median" or "means"."""
    for cell in cells:
        for method, theirs in cell.condition.get("published", {}).items():
            if kind in theirs:
                yield cell.name, method, theirs


def medians_beside(pmse: pd.DataFrame, cells: list[Cell]) -> pd.DataFrame:
    """Where a method has the difference that is blamed for a gap, its figures follow."""
    ours = {(row.condition, row.method): (row.median_pmse, row.se) for row in pmse.itertuples()}
    rows = []
    for condition, method, theirs in quoted(cells, "median"):
        if (condition, method) in ours:
            variant = theirs.get("tested_by", "")
            stated, tested = (
                side_by_side(
                    *ours.get((condition, name), (math.nan,) * 2), theirs["median"], theirs["se"]
                )
                for name in (method, variant)
            )
            test = variant, *tested[:2], *tested[-2:]
            rows.append((condition, method, *stated, theirs.get("differs", ""), *test))
    of_test = ["variant", "variant_median", "variant_se", "variant_gap", "explained"]
    return pd.DataFrame(rows, columns=["condition", "method", *COLUMNS, "note", *of_test])


def means_beside(summary: pd.DataFrame, cells: list[Cell]) -> pd.DataFrame:
    """Their error is taken to be what ours would be with their number of replicates."""
    ours = {(row.condition, row.method, row.measure): row for row in summary.itertuples()}
    rows = []
    for condition, method, theirs in quoted(cells, "means"):
        for measure, mean in theirs["means"].items():
            if (own := ours.get((condition, method, measure))) and own.se > 0:
                error = own.se * math.sqrt(own.usable / theirs["replicates"])
                compared = side_by_side(own.mean, own.se, mean, error)
                words = theirs.get("by", ""), theirs.get("differs", "")
                rows.append((condition, method, measure, *compared, *words))
    return pd.DataFrame(
        rows, columns=["condition", "method", "measure", *COLUMNS, "source", "note"]
    )
