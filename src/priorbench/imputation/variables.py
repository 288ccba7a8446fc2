"""Each predictor's column, on the scale on which it is imputed."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, softmax

from priorbench.core.arrays import Floats
from priorbench.data.column_use import ColumnUse
from priorbench.data.design import Design
from priorbench.numerics.scaling import centre_and_spread, multiple, round_step

LOGARITHMS = ("log", "log2", "log10")
LINEAR = ("", "center", "scale", "standardize")
_FARTHEST = 10.0  # standard deviations


@dataclass(frozen=True)
class Variable:
    """Its scores are the numbers of its levels or, if it has none, standardised amounts."""

    name: str
    levels: Sequence[Any] = ()
    is_factor: bool = False  # a column of numbers may have levels too, such as 0 and 1
    frequencies: Sequence[float] = ()  # of the levels
    is_logged: bool = False
    centre: float = 0.0
    spread: float = 1.0
    bounds: Sequence[float] = ()  # beyond which the formula may not be defined

    @classmethod
    def of(cls, name: str, column: pd.Series, uses: Sequence[ColumnUse]) -> "Variable":
        if isinstance(column.dtype, pd.CategoricalDtype):
            counts = column.value_counts(sort=False).tolist()
            return cls(name, list(column.cat.categories), is_factor=True, frequencies=counts)
        observed = column.dropna().to_numpy(float)
        distinct, repeats = np.unique(observed, return_counts=True)
        if len(distinct) <= 2 or any(use.as_factor for use in uses):
            return cls(name, distinct.tolist(), frequencies=repeats.tolist())
        functions = {use.function for use in uses}
        is_logged = not functions.isdisjoint(LOGARITHMS)
        _, centre, spread = centre_and_spread(np.log(observed) if is_logged else observed)
        is_free = functions <= {*LINEAR, *LOGARITHMS, "poly"}
        bounds = [] if is_free else distinct[[0, -1]].tolist()
        return cls(
            name, is_logged=is_logged, centre=float(centre), spread=float(spread), bounds=bounds
        )

    def with_round_bounds(self) -> "Variable":
        """For saving, as the least and the greatest value are each one person's. They are rounded
        inwards, where the formula is still defined."""
        if not self.bounds:
            return self
        low, high = self.bounds
        step = round_step((high - low) / 20)
        return replace(
            self, bounds=[multiple(low, step, math.ceil), multiple(high, step, math.floor)]
        )

    @property
    def width(self) -> int:
        """The number of its features."""
        return len(self.levels) - 1 if self.levels else 1

    def scores(self, column: pd.Series) -> Floats:
        """NaN where it is missing."""
        if self.is_factor:
            return np.where(column.isna(), np.nan, column.cat.codes)
        values = column.to_numpy(float)
        if self.levels:
            nearest = np.interp(values, self.levels, np.arange(len(self.levels))).round()
            return np.where(np.isnan(values), np.nan, nearest)
        return self._standardised(values)

    def _standardised(self, values: Floats) -> Floats:
        if self.is_logged:
            values = np.log(np.where(values > 0, values, np.nan))
        return (values - self.centre) / self.spread

    def features(self, scores: Floats) -> Floats:
        """What other columns are regressed on, along a new last axis."""
        if self.levels:
            return (scores[..., None] == np.arange(1, len(self.levels))).astype(float)
        return scores[..., None]

    def draw(self, eta: Floats, sd: Any, chances: Floats) -> Floats:
        """The scores at these quantiles. The last axis of `eta` holds each level's log odds, or an
        amount's mean."""
        if self.levels:
            below = np.cumsum(softmax(eta, axis=-1), axis=-1)[..., :-1]
            return np.asarray((below < chances[..., None]).sum(axis=-1), float)
        mean = eta[..., 0]
        ends = self._standardised(np.array(self.bounds)) if self.bounds else [-np.inf, np.inf]
        mean = mean.clip(ends[0] - 5 * sd, ends[1] + 5 * sd)  # so that some mass lies within them
        low, high = (ndtr((end - mean) / sd) for end in ends)
        scores = mean + sd * ndtri(low + (high - low) * chances)
        return np.asarray(scores.clip(-_FARTHEST, _FARTHEST))

    def draw_alone(self, chances: Floats) -> Floats:
        """Draw values from this column's own distribution, ignoring the others."""
        eta = np.log(np.maximum(self.frequencies, 1e-300)) if self.levels else np.zeros(1)
        return self.draw(eta, 1.0, chances)

    def values(self, scores: Floats) -> Floats:
        """In the column's own units; for a factor, the numbers of its levels."""
        if self.levels:
            return scores if self.is_factor else np.array(self.levels)[scores.astype(int)]
        values = self.centre + self.spread * scores
        values = np.exp(values) if self.is_logged else values
        return values.clip(self.bounds[0], self.bounds[1]) if self.bounds else values


def filled(column: pd.Series, values: Floats) -> Any:
    """The column, with these values of its variable in its gaps."""
    cells: Any = column.array.copy()
    is_factor = isinstance(cells, pd.Categorical)
    cells[column.isna().to_numpy()] = cells.categories[values.astype(int)] if is_factor else values
    return cells


def variables_of(design: Design) -> list[Variable]:
    uses = defaultdict(list)
    for use in design.uses():
        uses[use.column].append(use)
    frame = design.dataset.frame
    return [Variable.of(name, frame[name], uses[name]) for name in design.dataset.imputed_columns]


def places_of(variables: Sequence[Variable]) -> list[slice]:
    """Of each one's features, when all of them stand side by side."""
    ends = np.cumsum([variable.width for variable in variables]).tolist()
    return [slice(end - v.width, end) for v, end in zip(variables, ends, strict=True)]


def features_of(variables: Sequence[Variable], frame: pd.DataFrame) -> Floats:
    """A gap is left at the mean of an amount, or at the first level."""
    blocks = (v.features(np.nan_to_num(v.scores(frame[v.name]))) for v in variables)
    return np.hstack([np.empty((len(frame), 0)), *blocks])
