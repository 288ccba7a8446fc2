"""Each method's loss against the best: in each condition of the config, and at each level."""

from collections.abc import Iterator
from itertools import islice

import pandas as pd

from priorbench.assess.pooled import COLUMNS, excess_over_best
from priorbench.study.stages.simulation.cells import Cell

MOST_GROUPS = 200
_LOSSES = ("relative_risk", "excess_risk", "pmse")


def loss_of(fits: pd.DataFrame) -> str:
    """The error without the noise, where these fits have it."""
    return next((name for name in _LOSSES if name in fits and fits[name].notna().any()), "pmse")


def _groups(cells: list[Cell]) -> Iterator[tuple[str, str, list[str]]]:
    groups: dict[str, dict[str, dict[object, list[str]]]] = {}
    for cell in cells:
        for key, level in {"": "", **cell.levels}.items():
            groups.setdefault(cell.grid, {}).setdefault(key, {}).setdefault(level, []).append(
                cell.name
            )
    for grid, factors in groups.items():
        for key, levels in factors.items():
            for level, names in levels.items() if len(levels) > 1 or not key else ():
                yield grid, f"{key} = {level}" * bool(key), names


def losses(fits: pd.DataFrame, cells: list[Cell]) -> pd.DataFrame:
    parts = []
    for grid, level, names in islice(_groups(cells), MOST_GROUPS):
        own = fits[fits["condition"].isin(names)]
        found = excess_over_best(own, measure := loss_of(own))
        parts += [found.assign(grid=grid, levels=level, measure=measure)] * (len(found) > 1)
    columns = ["grid", "levels", "measure", *COLUMNS]
    return pd.concat(parts)[columns] if parts else pd.DataFrame(columns=columns)
