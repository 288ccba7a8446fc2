"""Each method's loss against the best: in each condition of the config, and at each level."""

from collections.abc import Collection, Iterator
from itertools import islice

import pandas as pd

from priorbench.assess.pooled import COLUMNS, excess_over_best
from priorbench.study.simulation.design.cells import Cell

MOST_GROUPS = 200
_LOSSES = ("relative_risk", "excess_risk", "pmse")


def loss_of(fits: pd.DataFrame) -> str:
    """The squared error of the first estimand; or else that of prediction, without the noise where
    these fits have it."""
    names = [*(name for name in fits if str(name).startswith("mse(")), *_LOSSES]
    methods = fits["method"]
    shared = (name for name in names if name in fits and methods[fits[name].notna()].nunique() > 1)
    return str(next(shared, "pmse"))


def _groups(cells: list[Cell]) -> Iterator[tuple[str, str, list[str]]]:
    """The grid, the level in words, and its cells. A whole grid has no level."""
    grids: dict[str, list[Cell]] = {}
    for cell in cells:
        grids.setdefault(cell.grid, []).append(cell)
    for grid, members in grids.items():
        yield grid, "", [cell.name for cell in members]
        for key in members[0].levels:
            levels: dict[object, list[str]] = {}
            for cell in members:
                levels.setdefault(cell.levels[key], []).append(cell.name)
            if len(levels) > 1:
                yield from ((grid, f"{key} = {level}", names) for level, names in levels.items())


def losses(fits: pd.DataFrame, cells: list[Cell], oracles: Collection[str]) -> pd.DataFrame:
    parts = []
    for grid, level, names in islice(_groups(cells), MOST_GROUPS):
        own = fits[fits["condition"].isin(names)]
        found = excess_over_best(own, measure := loss_of(own), oracles)
        if len(found) > 1:
            parts.append(found.assign(grid=grid, levels=level, measure=measure))
    columns = ["grid", "levels", "measure", *COLUMNS]
    return pd.concat(parts)[columns] if parts else pd.DataFrame(columns=columns)


def cell_losses(fits: pd.DataFrame, oracles: Collection[str]) -> pd.DataFrame:
    """Each method's loss against the best, in each single condition."""
    parts = []
    for condition, own in fits.groupby("condition", sort=False):
        found = excess_over_best(own, measure := loss_of(own), oracles)
        if len(found) > 1:
            parts.append(found.assign(condition=condition, measure=measure))
    columns = ["condition", "measure", *(name for name in COLUMNS if name != "conditions")]
    return pd.concat(parts)[columns] if parts else pd.DataFrame(columns=columns)
