"""What one line cannot hold of each fit, and the tables that follow from it.

A study keeps these in a file of their own, so that `verify` can make those tables again.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess import estimands as of_estimands
from priorbench.assess.summaries import CELL
from priorbench.core.estimates import Term
from priorbench.study.simulation.design.as_tables import design_tables
from priorbench.study.simulation.design.choices import estimands_by_cell, main_estimands
from priorbench.study.simulation.summaries import inference, troubles
from priorbench.study.simulation.summaries.derived import among_rivals
from priorbench.study.simulation.summaries.estimands import estimands, estimates
from priorbench.study.stage import Config

DETAILS = "tables/fit_details.parquet"
ESTIMATES = "tables/estimates.csv"
KEYS = [*CELL, "replicate"]
_COLUMNS = [*KEYS, *of_estimands.COLUMNS, "true_signals", "kept_signals", "kept_zeros", "warnings"]


def details_of(fits: pd.DataFrame) -> Callable[[Path], object]:
    return partial(fits[_COLUMNS].to_parquet, compression="zstd", index=False)


def read_details(file: Path) -> pd.DataFrame:
    """Format 3 lacks the ends of the estimands' intervals."""
    details = pd.read_parquet(file)
    return details.assign(**{name: None for name in _COLUMNS if name not in details})


def details_from_estimates(estimates: pd.DataFrame, config: Config) -> pd.DataFrame:
    """What a copy without the details still has of them: those of the main estimands."""
    names = estimands_by_cell(config)
    term = Term(*(estimates[part].to_numpy(dtype=float) for part in Term._fields))
    covered = of_estimands.PERFORMANCE["coverage"].of(term, estimates["truth"].to_numpy())
    values = estimates.assign(covered=covered)[list(of_estimands.PARTS)].to_numpy(dtype=float)
    estimand = estimates["estimand"].astype(str).to_numpy()
    by_fit: Any = estimates.groupby(KEYS, sort=False).indices
    rows = []
    for (condition, method, replicate), places in by_fit.items():
        parts = np.full((len(names[condition]), len(of_estimands.PARTS)), np.nan)
        parts[[names[condition].index(name) for name in estimand[places]]] = values[places]
        rows.append([condition, method, replicate, *parts.T])
    return pd.DataFrame(rows, columns=[*KEYS, *of_estimands.COLUMNS])


def tables_of_details(fits: pd.DataFrame, config: Config) -> dict[str, pd.DataFrame]:
    names, main = estimands_by_cell(config), main_estimands(config)
    conditions = design_tables(config)["conditions"]
    levels = inference.selection_levels(among_rivals(fits, config), conditions)
    return {
        "estimands": estimands(fits, names),
        **({"estimates": estimates(fits, names, main)} if main else {}),
        "warnings": troubles.warnings(fits),
        "selection_levels": levels,
        "selection": inference.selection(levels),
    }
