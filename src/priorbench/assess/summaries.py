"""Summaries over replicates, of one method or of a pair, with their Monte Carlo errors.

`fits` has a row for each fit: its condition, method and replicate, and a column for each measure.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from priorbench.assess.bootstrap import bootstrap_median, half_width
from priorbench.assess.estimands import is_share

RELATIVE_PRECISION = 0.01
ROUNDING = 1e-9  # results that are closer than this share of their size are the same
CELL = ["condition", "method"]
Precision = float | Mapping[str, float]  # a share of each mean, or errors by measure


@dataclass(frozen=True)
class Mean:
    name: ClassVar[str] = "mean"

    def of(self, groups: Any) -> pd.DataFrame:
        """For each group of values: the estimate, its error and its 95% interval."""
        mean, error = groups.mean(), groups.sem()
        half = half_width(error, groups.count())
        return pd.DataFrame({"mean": mean, "se": error, "lower": mean - half, "upper": mean + half})


@dataclass(frozen=True)
class Median:
    seed: int
    stream: str  # with the seed and the cell, this names the bootstrap's random numbers

    name: ClassVar[str] = "median"

    def of(self, groups: Any) -> pd.DataFrame:
        rows = [
            bootstrap_median(values.dropna().to_numpy(), self.seed, self.stream, *keys[:2])
            for keys, values in groups
        ]
        return pd.DataFrame(rows, groups.size().index, ["median", "se", "lower", "upper"], float)


Statistic = Mean | Median


def summarise(
    fits: pd.DataFrame, measures: Sequence[str], statistic: Statistic, keys: list[str] = CELL
) -> pd.DataFrame:
    """One row for each group and measure. A value that is not finite is not `usable`."""
    values = fits[list(measures)].astype(float).replace([np.inf, -np.inf], np.nan)
    groups, parts = values.groupby([fits[key] for key in keys], sort=False), []
    for measure in measures:
        part = statistic.of(groups[measure])
        part.insert(0, "measure", measure)
        part.insert(3, "usable", groups[measure].count())
        part.insert(4, "replicates", groups.size())
        parts.append(part.reset_index())
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def with_replicates_needed(means: pd.DataFrame, precision: Precision) -> pd.DataFrame:
    """`needed` is the number of replicates at which the error would be the `wanted` one."""
    errors = precision if isinstance(precision, Mapping) else {}
    share = RELATIVE_PRECISION if isinstance(precision, Mapping) else precision
    wanted = means["measure"].map(errors).astype(float).fillna(share * means["mean"].abs())
    needed = np.ceil(means["replicates"] * (means["se"] / wanted.where(wanted > 0)) ** 2)
    return means.assign(wanted=wanted, needed=needed.clip(lower=2))


def is_imprecise(means: pd.DataFrame) -> pd.Series:
    """Of means with a `wanted` error. One value tells no error yet, and a share of 0 or 1 is
    taken to have that of a few exceptions."""
    is_unanimous = (means["se"] == 0) & (means["wanted"] > 0) & means["measure"].map(is_share)
    errors = means["se"].mask(is_unanimous, 2 / means["usable"])
    return (errors > means["wanted"]) | (means["usable"] == 1)


def pairs_of(fits: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """Each method with its reference, in every condition."""
    listed = pd.DataFrame(list(pairs), columns=["method", "reference"], dtype=str)
    return fits[["condition"]].drop_duplicates().merge(listed, how="cross")


def pairs_with(reference: str, fits: pd.DataFrame, oracles: Collection[str] = ()) -> pd.DataFrame:
    """Each other method with this one or, where it has no usable fit, with the first that has and
    is no oracle."""
    usable = fits.loc[fits["status"] != "failed", CELL].drop_duplicates()
    usable = usable[(usable["method"] == reference) | ~usable["method"].isin(oracles)]
    stand_in = usable.groupby("condition")["method"].first()
    stand_in[usable.loc[usable["method"] == reference, "condition"]] = reference
    cells = fits[CELL].drop_duplicates()
    pairs = cells.assign(reference=cells["condition"].map(stand_in).fillna(reference))
    return pairs[pairs["method"] != pairs["reference"]]


def compare(
    fits: pd.DataFrame,
    pairs: pd.DataFrame,
    measures: Sequence[str],
    statistic: Statistic,
    contrast: str = "difference",
) -> pd.DataFrame:
    """The "difference" or the "ratio" of each of the `pairs`, on the data sets that both fitted."""
    values = fits[[*CELL, "replicate", *measures]]
    of_reference = values.rename(columns={"method": "reference"})
    both = pairs.merge(values, on=CELL).merge(
        of_reference, on=["condition", "reference", "replicate"], suffixes=("", " of reference")
    )
    for measure in measures:
        own, other = both[measure].astype(float), both[f"{measure} of reference"].astype(float)
        # Rounding must decide no comparison.
        own = own.mask((own - other).abs() < ROUNDING * other.abs(), other)
        both[measure] = own - other if contrast == "difference" else own / other
    table = summarise(both, measures, statistic, [*CELL, "reference"])
    return table.rename(columns={statistic.name: contrast, "usable": "pairs"})


_ALLOWED_ERRORS = 3
COLUMNS = ["ours", "our_se", "theirs", "their_se", "gap", "agrees"]


def side_by_side(ours: float, our_se: float, theirs: float, their_se: float) -> list[Any]:
    """A row of COLUMNS. The gap is in combined standard errors."""
    error = math.hypot(our_se, their_se)
    if error:
        gap = (ours - theirs) / error
    else:
        gap = 0.0 if math.isclose(ours, theirs) else math.copysign(math.inf, ours - theirs)
    return [ours, our_se, theirs, their_se, gap, abs(gap) <= _ALLOWED_ERRORS]
