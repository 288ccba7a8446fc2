"""What the guide says of selection and of intervals, from the fits of the sparsity study."""

import math
from typing import Any, NamedTuple

import pandas as pd

from priorbench.methods.defaults import DEFAULT_PRIOR
from priorbench.study.results import StudyResults

SPARSE_SHARE = 0.1


class Pooled(NamedTuple):
    mean: float
    se: float


class Selecting(NamedTuple):
    place: str
    default: Pooled
    rival: str  # the other method that gains most on the default
    gain: Pooled


def pooled(values: pd.Series) -> Pooled:
    """Every condition has the same weight, and data sets of its own."""
    cells = values.dropna().groupby("condition").agg(["mean", "sem"])
    return Pooled(cells["mean"].mean(), math.hypot(*cells["sem"]) / len(cells))


def described_fits(study: StudyResults) -> pd.DataFrame:
    conditions = study.conditions.set_index("condition")
    design = study.tables["design"]
    names = study.fits["condition"]
    return study.fits.assign(
        label=study.fits["method"].map(study.methods.set_index("method")["label"]),
        place=study.fits["grid"].map(dict(zip(design["grid"], design["label"], strict=True))),
        family=names.map(conditions["family"]),
        sparse=names.map(conditions["signals"] <= SPARSE_SHARE * conditions["p"]),
    )


def selection(fits: pd.DataFrame) -> list[Selecting]:
    """The Matthews correlation in each grid's sparse conditions. Gains are paired."""
    found = []
    for place, own in fits[fits["sparse"]].groupby("place", sort=False):
        values = own.pivot(index=["condition", "replicate"], columns="label", values="mcc")
        default = values.pop(own.loc[own["method"] == DEFAULT_PRIOR, "label"].iloc[0])
        gains = {str(label): pooled(values[label] - default) for label in values}
        rival = max(gains, key=lambda label: gains[label].mean)
        found.append(Selecting(str(place), pooled(default), rival, gains[rival]))
    return found


def coverage(fits: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """For normal outcomes, of each method that gives intervals, and in how many conditions."""
    fits = fits[fits["family"] == "normal"]
    found = {}
    for label, own in fits.dropna(subset="coverage").groupby("label", sort=False):
        own = own.set_index("condition")
        found[str(label)] = {
            "sparse": pooled(own.loc[own["sparse"], "signal_coverage"]),
            "dense": pooled(own.loc[~own["sparse"], "signal_coverage"]),
            "all": pooled(own["coverage"]),
            "prediction": pooled(own["prediction_coverage"]),
            "conditions": own.index.nunique(),
        }
    return found
