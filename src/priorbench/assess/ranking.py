"""The one rule for who is best, who is tied and who is not ranked.

The heat map, the tables, the findings and the guide all ask it.
"""

import math
from typing import Any

import numpy as np
import pandas as pd

FEWEST_RANKED = 5  # replicates
_ERRORS = 2
_WILD = 10  # times the size of a typical fit's value


def may_be_ranked(replicates: Any, failed: Any, is_oracle: Any) -> Any:
    """A method that failed may have been spared the hardest data."""
    return (replicates >= FEWEST_RANKED) & (failed == 0) & ~is_oracle


def is_behind(gap: Any, error: Any) -> Any:
    """For a paired gap to the best method. One that is not behind is tied."""
    return gap > _ERRORS * error


def is_wild(gap: Any, values: Any) -> Any:
    """One wild fit gives a gap an error as large as itself, and so would pass for a tie.
    The `values` are those of the fits that are compared."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return gap > (_WILD * np.median(sizes) if sizes.size else np.inf)


def aim_of(better: Any) -> float:
    """Of a measure that is better "nearer 0.95"; else NaN."""
    return float(better.removeprefix("nearer ")) if str(better).startswith("nearer ") else math.nan


def has_direction(better: Any) -> bool:
    return better in ("lower", "higher") or not math.isnan(aim_of(better))


def as_losses(values: Any, better: str) -> Any:
    """From a column for each method, values whose means are lower where the method is better.
    Where there is an aim, the mean is the distance from it."""
    if math.isnan(aim := aim_of(better)):
        return values if better == "lower" else -values
    gaps = values - aim
    return np.where(np.nansum(gaps, axis=0) < 0, -gaps, gaps)


def _gap(losses: pd.DataFrame) -> Any:
    """On the scale of the log ratio, in the units of `se`. One wild fit gives an excess an error
    as large as itself, so on its own scale no excess would be too large for a tie."""
    if "replicates" not in losses:
        return losses["excess"]  # a study before format 4 keeps the ties that it reported
    return (1 + losses["excess"]) * np.log1p(losses["excess"])


def with_standings(losses: pd.DataFrame, places: pd.Series, oracles: pd.Series) -> pd.DataFrame:
    """For rows of `excess_over_best`, in several `places`. It adds `ranked`, and whether each of
    those is the `best`, `leading` as the best or tied, or else `behind`."""
    # Before format 4 a row did not say how many replicates it rests on.
    replicates = losses.get("replicates", FEWEST_RANKED)
    ranked = may_be_ranked(replicates, losses["failed"], oracles)
    ranked &= ranked.groupby(places).transform("sum") > 1
    behind = ranked & is_behind(_gap(losses), losses["se"])
    best = ranked & ~places.duplicated()
    return losses.assign(ranked=ranked, best=best, leading=ranked & ~behind, behind=behind)
