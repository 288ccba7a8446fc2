"""What is saved with a result about its rows, and about how it was made."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from priorbench.api.recipe import Recipe
from priorbench.core.arrays import Floats
from priorbench.core.observations import Observations
from priorbench.data.design import Design
from priorbench.data.numbers import label_of
from priorbench.families.parts.family import Family
from priorbench.imputation.missingness import Missingness
from priorbench.numerics.scaling import centre_and_spread
from priorbench.priors.parts.own import is_own
from priorbench.report.text_table import json_ready


@dataclass(frozen=True)
class RowFacts:
    """What a reader must know to read the slopes. These are empty where the rows are not known."""

    baselines: dict[str, str] = field(default_factory=dict)  # by term
    steps: list[float] = field(default_factory=list)  # for each column, the unit of its ratio
    events: int | None = None
    trials: int | None = None  # unless each row is one

    @classmethod
    def of(cls, design: Design, family: Family, data: Observations) -> "RowFacts":
        has_trials = family.kind.has_classes and not family.kind.is_binary(data.response)
        return cls(
            baselines=_baselines(design),
            steps=_steps(data),
            events=round(float(data.frequencies @ data.y)) if family.kind.is_count else None,
            trials=family.kind.sample_size(data.response, data.frequencies) if has_trials else None,
        )


@dataclass
class Record:
    """What a fit knows besides its data and its draws, all of which is saved with it."""

    recipe: Recipe | None = None  # format 1 has none, and a user's own prior is not saved
    doubts: list[str] = field(default_factory=list)
    command: str = ""
    is_projection: bool = False
    kept: list[str] = field(default_factory=list)  # terms
    has_shrunk_slopes: bool = False  # with intervals
    # These come from the rows, and outlive them.
    event: str | None = None
    rows: int = 0
    count: int = 0
    events: int | None = None  # for a time to event
    missingness: Missingness | None = None
    dropped_for: dict[str, int] = field(default_factory=dict)  # the rows that lacked each column
    spreads: list[float] = field(default_factory=list)
    switches: list[float] = field(default_factory=list)  # see `switches_of`
    row_facts: RowFacts | None = None  # found when the fit is saved
    kept_sentences: list[str] = field(default_factory=list)  # the same
    log_marginal_likelihood: float | None = None
    performance: dict[str, Any] | None = None  # "method", "measures" and "calibration"

    def as_facts(self) -> dict[str, Any]:
        recipe = None
        if self.recipe and not is_own(self.recipe.prior):
            plain = json.dumps(
                asdict(self.recipe), default=lambda v: getattr(v, "tolist", v.__str__)()
            )
            recipe = json.loads(plain) | {"cores": None}
        parts = {
            "recipe": recipe,
            "missingness": self.missingness and asdict(self.missingness),
            "row_facts": self.row_facts and asdict(self.row_facts),
        }
        return dict(json_ready(vars(self) | parts))

    @classmethod
    def from_facts(cls, facts: dict[str, Any]) -> "Record":
        kinds = {
            "recipe": Recipe,
            "missingness": Missingness,
            "row_facts": RowFacts,
        }
        parts = {name: kind(**facts[name]) for name, kind in kinds.items() if facts.get(name)}
        return cls(**(facts | parts))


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


def switches_of(x: Floats) -> list[float]:
    """For each column that has just two values, the step from one to the other; else 0."""
    low, high = x.min(axis=0), x.max(axis=0)
    return [float(step) for step in (high - low) * ((x == low) | (x == high)).all(axis=0)]


def _steps(data: Observations) -> list[float]:
    """The power of ten nearest to each column's sd. Whole numbers, and so the indicators of
    levels, do not move by less than 1."""
    spreads = centre_and_spread(data.x, data.weights)[2]
    steps = 10.0 ** np.round(np.log10(np.where(spreads > 0, spreads, 1.0)))
    is_whole = (data.x % 1 == 0).all(axis=0)
    return [float(step) for step in np.where(is_whole, np.maximum(steps, 1.0), steps)]
