"""What one line cannot hold of each fit, and the tables that follow from it.

A study keeps these in a file of their own, so that `verify` can make those tables again.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from priorbench.assess import estimands as of_estimands
from priorbench.assess.summaries import CELL
from priorbench.study.simulation.design.as_tables import design_tables
from priorbench.study.simulation.design.choices import estimands_by_cell, main_estimands
from priorbench.study.simulation.summaries import inference, troubles
from priorbench.study.simulation.summaries.derived import among_rivals
from priorbench.study.simulation.summaries.estimands import estimands, estimates
from priorbench.study.stage import Config

DETAILS = "tables/fit_details.parquet"
KEYS = [*CELL, "replicate"]
_COLUMNS = [*KEYS, *of_estimands.COLUMNS, "true_signals", "kept_signals", "kept_zeros", "warnings"]


def details_of(fits: pd.DataFrame) -> Callable[[Path], object]:
    return partial(fits[_COLUMNS].to_parquet, compression="zstd", index=False)


def read_details(file: Path) -> pd.DataFrame:
    """Format 3 lacks the ends of the estimands' intervals."""
    details = pd.read_parquet(file)
    return details.assign(**{name: None for name in _COLUMNS if name not in details})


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
