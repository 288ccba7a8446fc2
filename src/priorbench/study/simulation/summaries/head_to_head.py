"""A challenge's newcomers against each inherited method, on the data sets that both have."""

import math
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.ranking import as_losses, has_direction, is_behind, is_wild, may_be_ranked
from priorbench.assess.summaries import CELL, ROUNDING
from priorbench.core.errors import InputError
from priorbench.report.numbers import NOT_IN_COPY
from priorbench.study.simulation.design import choices
from priorbench.study.simulation.design.cells import Cell
from priorbench.study.simulation.fitting.measuring import DATA_TOLERANCE
from priorbench.study.stage import Config

WIN, TIE, LOSS, NOT_RANKED = "win", "tie", "loss", "not ranked"
COUNTED = {
    WIN: "wins",
    TIE: "ties",
    LOSS: "losses",
    NOT_RANKED: "not_ranked",
    NOT_IN_COPY: "missing",
}
_COLUMNS = [*CELL, "reference", "measure", "pairs", "difference", "se", "verdict"]


def compare(fits: pd.DataFrame, config: Config) -> pd.DataFrame:
    """A row for each condition, newcomer, rival and measure that the newcomer has."""
    _check_same_data(fits)
    inherited, oracles = choices.inherited_methods(config), choices.oracles_of(config)
    measures, rows = choices.measures_of(config), []
    for condition, cell in fits.groupby("condition", sort=False):
        by_method = {
            name: own.set_index("replicate") for name, own in cell.groupby("method", sort=False)
        }
        for method in (name for name in by_method if name not in inherited):
            for rival in (name for name in by_method if name in inherited):
                ours, theirs = by_method[method].align(by_method[rival], join="inner", axis=0)
                has_oracle = method in oracles or rival in oracles
                for name, entry in measures.items():
                    values = np.column_stack([ours[name], theirs[name]]).astype(float)
                    if np.isfinite(values[:, 0]).any():
                        is_lacking = (
                            np.isnan(values[:, 1]).all() and (theirs["status"] != "failed").any()
                        )
                        found = _paired(values, entry["better"], has_oracle)
                        found = (*found[:-1], NOT_IN_COPY) if is_lacking else found
                        rows.append((condition, method, rival, name, *found))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _paired(values: Any, better: str, has_oracle: bool) -> tuple[Any, ...]:
    """From the newcomer's column and the rival's: the pairs, their mean difference, its error and
    the verdict."""
    usable = np.isfinite(values)
    both = values[usable.all(axis=1)]
    difference, error = _mean_gap(both)
    if not has_direction(better):
        return len(both), difference, error, ""
    # One that lacks a result which the other has may have been spared the hardest data.
    if not may_be_ranked(len(both), usable.any(axis=1).sum() - len(both), np.bool_(has_oracle)):
        return len(both), difference, error, NOT_RANKED
    gap, gap_error = _mean_gap(as_losses(both, better))
    size = abs(gap) - 10 * ROUNDING * np.abs(both).mean()
    is_clear = is_behind(size, gap_error) or is_wild(size, both)
    return len(both), difference, error, (LOSS if gap > 0 else WIN) if is_clear else TIE


def _mean_gap(pairs: Any) -> tuple[float, float]:
    gaps = pairs[:, 0] - pairs[:, 1]
    if len(gaps) < 2:
        return (gaps[0] if len(gaps) else math.nan), math.nan
    return gaps.mean(), gaps.std(ddof=1) / math.sqrt(len(gaps))


def _check_same_data(fits: pd.DataFrame) -> None:
    prints = fits.groupby(["condition", "replicate"])["fingerprint"]
    differs = prints.max() - prints.min() > DATA_TOLERANCE * prints.max().abs()
    if differs.any():
        condition, replicate = differs.index[differs][0]
        raise InputError(
            f"Replicate {replicate} of {condition}, made again, is not the data set that the "
            f"parent study fitted ({differs.sum():,} differ in all)."
        )


def totals(compared: pd.DataFrame, cells: list[Cell]) -> pd.DataFrame:
    """The verdicts, counted by newcomer, measure, condition of the config and rival."""
    keys = ["method", "measure", "grid", "reference"]
    rows = compared[compared["verdict"] != ""]
    rows = rows.assign(grid=rows["condition"].map({cell.name: cell.grid for cell in cells}))
    counts = {column: rows["verdict"] == verdict for verdict, column in COUNTED.items()}
    return rows[keys].assign(**counts).groupby(keys, sort=False).sum().reset_index()
