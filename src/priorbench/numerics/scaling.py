"""Standardising that works at any magnitude."""

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError

_UNSTANDARDISED_RANGE = 1e15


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
