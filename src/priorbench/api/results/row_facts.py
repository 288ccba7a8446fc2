"""What a reader must know of the rows to read the slopes: baselines, events and units."""

from dataclasses import dataclass, field

import numpy as np

from priorbench.core.observations import Observations
from priorbench.data.design import Design
from priorbench.data.numbers import label_of
from priorbench.families.parts.family import Family
from priorbench.numerics.scaling import centre_and_spread


@dataclass(frozen=True)
class RowFacts:
    """These are empty where the rows are not known."""

    baselines: dict[str, str] = field(default_factory=dict)  # by term
    steps: list[float] = field(default_factory=list)  # for each column, the unit of its ratio
    events: int | None = None
    trials: int | None = None  # unless each row is one

    @classmethod
    def of(cls, design: Design, family: Family, data: Observations) -> "RowFacts":
        has_trials = family.scale_role == "trials" and (data.scale != 1).any()
        return cls(
            baselines=_baselines(design),
            steps=_steps(data),
            events=round(float(data.frequencies @ data.y)) if family.scale_role else None,
            trials=round(float(data.frequencies @ data.scale)) if has_trials else None,
        )


def _baselines(design: Design) -> dict[str, str]:
    """A factor's baseline is its one level without a column. Other contrasts have none."""
    terms, found = {term.name: term for term in design.terms}, {}
    for use in design.uses():
        names = {design.names[j] for j in terms[use.term].columns} if use.term in terms else set()
        if names and all(name.startswith(f"{use.term}[T.") for name in names):
            levels = map(label_of, design.dataset.frame[use.column].dropna().unique())
            absent = [level for level in levels if f"{use.term}[T.{level}]" not in names]
            if len(absent) == 1:
                found[use.term] = absent[0]
    return found


def _steps(data: Observations) -> list[float]:
    """The power of ten nearest to each column's sd. Whole numbers, and so the indicators of
    levels, do not move by less than 1."""
    spreads = centre_and_spread(data.x, data.weights)[2]
    steps = 10.0 ** np.round(np.log10(np.where(spreads > 0, spreads, 1.0)))
    is_whole = (data.x % 1 == 0).all(axis=0)
    return [float(step) for step in np.where(is_whole, np.maximum(steps, 1.0), steps)]
