"""Our figures beside those that a condition quotes from elsewhere."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from priorbench.assess.estimands import is_share
from priorbench.assess.summaries import CELL, COLUMNS, Statistic, side_by_side, summarise
from priorbench.study.simulation.design.cells import Cell


def quoted(cells: list[Cell], kind: str) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
    """The condition, the method and the entry, for each that has this key."""
    for cell in cells:
        for method, theirs in cell.condition.get("published", {}).items():
            if kind in theirs:
                yield cell.name, method, theirs


def pmse_beside(pmse: pd.DataFrame, cells: list[Cell]) -> pd.DataFrame:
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


def figures_beside(fits: pd.DataFrame, cells: list[Cell], statistic: Statistic) -> pd.DataFrame:
    """Means or medians. Without an se, theirs is what ours would be with as many replicates."""
    key, rows = f"{statistic.name}s", []
    places = fits.groupby(CELL).indices
    for condition, method, theirs in quoted(cells, key):
        if not theirs[key] or (condition, method) not in places:
            continue
        ours = summarise(fits.iloc[places[condition, method]], list(theirs[key]), statistic)
        for own in ours.to_dict("records"):
            figure = theirs[key][own["measure"]]
            figure = figure if isinstance(figure, Mapping) else {"value": figure}
            if own["se"] == 0 and is_share(own["measure"]) and 0 <= figure["value"] <= 1:
                # All of our replicates agree, so the error is that under their figure.
                own["se"] = math.sqrt(figure["value"] * (1 - figure["value"]) / own["usable"])
            error = figure.get("se") or own["se"] * math.sqrt(own["usable"] / theirs["replicates"])
            if not math.isnan(own["se"] + error):
                compared = side_by_side(own[statistic.name], own["se"], figure["value"], error)
                words = theirs.get("by", ""), theirs.get("differs", "")
                rows.append((condition, method, own["measure"], *compared, *words))
    return pd.DataFrame(rows, columns=[*CELL, "measure", *COLUMNS, "source", "note"])
