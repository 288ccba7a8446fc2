"""Means over replicates, with their Monte Carlo errors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.bootstrap import half_width

RELATIVE_PRECISION = 0.01
ROUNDING = 1e-9  # results that are closer than this share of their size are the same
_CELL = ["condition", "method"]
Precision = float | Mapping[str, float]  # a share of each mean, or errors by measure


def _summary(values: pd.DataFrame, keys: list[str], measures: Sequence[str]) -> pd.DataFrame:
    """One row for each group and measure. A value that is not finite is not usable."""
    finite = values[list(measures)].astype(float).replace([np.inf, -np.inf], np.nan)
    groups = finite.groupby([values[key] for key in keys], sort=False)
    parts = {"mean": groups.mean(), "se": groups.sem(), "usable": groups.count()}
    table = pd.DataFrame({name: part.to_numpy().ravel() for name, part in parts.items()})
    names = parts["mean"].index.to_frame(index=False).loc[lambda t: t.index.repeat(len(measures))]
    table = pd.concat([names.reset_index(drop=True), table], axis=1)
    table.insert(len(keys), "measure", np.resize(list(measures), len(table)))
    half = half_width(table["se"], table["usable"])
    table["replicates"] = np.repeat(groups.size().to_numpy(), len(measures))
    return table.assign(lower=table["mean"] - half, upper=table["mean"] + half)


def means(fits: pd.DataFrame, measures: Sequence[str], precision: Precision) -> pd.DataFrame:
    """`needed` is the number of replicates at which the error would be the `wanted` one."""
    table = _summary(fits, _CELL, measures)
    share, errors = (precision, {}) if np.isscalar(precision) else (RELATIVE_PRECISION, precision)
    wanted = table["measure"].map(errors).astype(float).fillna(share * table["mean"].abs())
    needed = np.ceil(table["replicates"] * (table["se"] / wanted.where(wanted > 0)) ** 2)
    return table.assign(wanted=wanted, needed=needed.clip(lower=2))


def difference(values: Any, others: Any) -> Any:
    """Exactly zero where the two differ by rounding alone, which must decide no comparison."""
    values, others = np.asarray(values, float), np.asarray(others, float)
    return np.where(np.abs(values - others) < ROUNDING * np.abs(others), 0.0, values - others)


def differences(fits: pd.DataFrame, measures: Sequence[str], reference: str) -> pd.DataFrame:
    """From the reference on the same data or, where it has no usable fit, the first that has."""
    usable = fits["method"].where(fits[list(measures)].notna().any(axis=1))
    first = usable.groupby(fits["condition"]).transform("first").fillna(reference)
    has_it = (usable == reference).groupby(fits["condition"]).transform("any")
    values = fits[[*_CELL, "replicate", *measures]].assign(reference=first.mask(has_it, reference))
    is_base, keys = values["method"] == values["reference"], ["condition", "replicate"]
    both = values[~is_base].merge(
        values.loc[is_base, [*keys, *measures]], on=keys, suffixes=("", " ")
    )
    gaps = both.assign(**{name: difference(both[name], both[f"{name} "]) for name in measures})
    table = _summary(gaps, [*_CELL, "reference"], measures)
    return table.rename(columns={"mean": "difference", "usable": "pairs"})
