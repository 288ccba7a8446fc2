"""The named numbers that a user's method returns beside its fit."""

import numpy as np
import pandas as pd

from priorbench.assess.measures import MEASURES
from priorbench.assess.summaries import CELL, Mean
from priorbench.study.simulation.design import choices
from priorbench.study.simulation.design.cells import TAKEN
from priorbench.study.stage import Config

# Timings are joined to the fits by the first, and the rest are read from any CSV file as text.
_ALSO_TAKEN = {"seconds", "source", "note", "options", "better", "levels", "prior"}
_ALSO_TAKEN |= {"estimand", "extra", "message"}


def extras_of(fits: pd.DataFrame, config: Config) -> pd.DataFrame:
    """A column for each extra, and a row for each fit that has any."""
    given = fits["extras"].dropna()
    rows = [{extra["name"]: extra["value"] for extra in extras} for extras in given]
    values = pd.DataFrame(rows, given.index, dtype=float)
    varied = [key for side in choices.varied_keys(config) for key in side]
    taken = {*TAKEN, *_ALSO_TAKEN, *MEASURES, *fits.columns, *varied}
    for name in sorted(taken.intersection(values.columns)):
        free = name
        while free in taken or free in values:
            free = f"extra_{free}"
        values = values.rename(columns={name: free})
    return values


def means_of_extras(fits: pd.DataFrame, extras: pd.DataFrame) -> pd.DataFrame:
    """Each is named by its column in the table of fits."""
    values = pd.Series(extras.stack(), dtype=float)
    values = values[np.isfinite(values)]
    cells = fits[CELL].loc[values.index.get_level_values(0)]
    long = cells.assign(extra=values.index.get_level_values(1), value=values.to_numpy())
    groups = long.groupby([*CELL, "extra"], sort=False)["value"]
    return Mean().of(groups).assign(usable=groups.count()).reset_index()
