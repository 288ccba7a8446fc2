"""Standardising that works at any magnitude."""

import math
from collections.abc import Callable

import numpy as np

from priorbench.core.arrays import Flags, Floats
from priorbench.core.errors import InputError

_UNSTANDARDISED_RANGE = 1e15
_REACH = 20.0  # interquartile ranges beyond a quartile
_INFLATION, _LEAST_KURTOSIS = 3.0, 4.0


def centre_and_spread(
    columns: Floats, weights: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """Standardised columns, their means and their sample sds. A constant column becomes zeros."""
    # Dividing by a power of two is exact, and keeps the squares below from overflowing.
    magnitude = np.ldexp(0.5, np.frexp(np.abs(columns).max(axis=0))[1])
    scaled = columns / magnitude
    # Subtracting one row first keeps every digit of a column with a large offset.
    origin = scaled[0].copy()
    scaled -= origin
    mean = np.average(scaled, axis=0, weights=weights) if scaled.size else scaled.sum(axis=0)
    scaled -= mean
    weighted, count = (
        (scaled, len(scaled)) if weights is None else ((scaled.T * weights).T, weights.sum())
    )
    spread = np.sqrt(np.einsum("i...,i...->...", weighted, scaled) / max(count - 1, 1))
    scaled /= np.where(spread > 0, spread, 1.0)
    return scaled, (origin + mean) * magnitude, spread * magnitude


def fences(columns: Floats, weights: Floats, reach: float) -> tuple[Floats, Floats]:
    """For each column, the values `reach` interquartile ranges beyond its quartiles. A column whose
    quartiles are equal, such as that of a rare level, has none."""
    low, high = np.quantile(columns, [0.25, 0.75], axis=0, weights=weights, method="inverted_cdf")
    margin = np.where(high > low, reach * (high - low), np.inf)
    return low - margin, high + margin


def far_values(columns: Floats, weights: Floats | None = None) -> Flags:
    """The few values that would set their column's scale: they lie far beyond its quartiles, and
    the rest have a much smaller sd without them."""
    weights = np.ones(len(columns)) if weights is None else weights
    scaled, _, spread = centre_and_spread(columns, weights)
    far = np.zeros(columns.shape, bool)
    # Such values give a high kurtosis, which spares nearly every column the sorting.
    kurtosis = np.einsum("i,ij,ij,ij,ij->j", weights / weights.sum(), *[scaled] * 4)
    for j in np.flatnonzero(kurtosis > _LEAST_KURTOSIS):
        beyond = _beyond_fences(columns[:, j], weights)
        of_rest = centre_and_spread(columns[~beyond, j], weights[~beyond])[2]
        far[:, j] = beyond & (0 < _INFLATION * of_rest < spread[j])
    return far


def _beyond_fences(column: Floats, weights: Floats) -> Flags:
    low, high = np.quantile(column, [0.25, 0.75], weights=weights, method="inverted_cdf")
    width = high - low
    if not width:  # most rows share one value, so the others' median distance from it serves
        others = column != low
        distances = np.abs(column[others] - low)
        width = np.quantile(distances, 0.5, weights=weights[others], method="inverted_cdf")
    return np.asarray((column < low - _REACH * width) | (column > high + _REACH * width))


def standardised(
    columns: Floats, weights: Floats | None = None, units: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """The predictors that a prior is stated for, their centres and their units.

    Far values are left out of the mean and the sd, as one of them would inflate the sd until the
    prior forbade the true slope. Any of the `units` that is not NaN takes the place of the sd.
    """
    far = far_values(columns, weights)
    scaled, centre, unit = centre_and_spread(columns, weights)
    for j in np.flatnonzero(far.any(axis=0)):
        usual = ~far[:, j]
        of_usual = None if weights is None else weights[usual]
        _, centre[j], unit[j] = centre_and_spread(columns[usual, j], of_usual)
        scaled[:, j] = (columns[:, j] - centre[j]) / unit[j]
    if units is not None:
        given = np.where(np.isnan(units), unit, units)
        scaled, unit = scaled * (unit / given), given
    return scaled, centre, unit


def half_gaps(columns: Floats) -> Floats:
    """Half the gap between the values of each column that has two, and else NaN."""
    low, high = columns.min(axis=0), columns.max(axis=0)
    has_two = ((columns == low) | (columns == high)).all(axis=0) & (low < high)
    return np.where(has_two, (high - low) / 2, np.nan)


def check_unscaled(spreads: Floats) -> None:
    if spreads.max() > _UNSTANDARDISED_RANGE or spreads.min() < 1 / _UNSTANDARDISED_RANGE:
        raise InputError(
            "Without standardising, every column's standard deviation must lie between "
            "1e-15 and 1e15. Rescale the data, or let priorbench standardise it."
        )


def check_representable(intercepts: Floats, units: Floats) -> None:
    if not np.isfinite(intercepts).all() or units.min(initial=1.0) < 1e-303:
        raise InputError(
            "The coefficients are too large or too small for floating point in these units. "
            "Rescale the response or the predictors."
        )


def round_step(most: float) -> float:
    """The largest of 1, 2, 5, 10, 20 and so on, at any power of ten, that is at most this."""
    power = 10.0 ** math.floor(math.log10(most))
    return power * max(digit for digit in (1, 2, 5) if digit == 1 or digit * power <= most)


def multiple(value: float, step: float, rounding: Callable[[float], int] = round) -> float:
    # A value that is a multiple already must stay, whatever the division's last digit.
    return float(f"{rounding(round(value / step, 9)) * step:.15g}")
