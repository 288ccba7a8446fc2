"""Standardising that works at any magnitude."""

import numpy as np

from priorbench.core.arrays import Floats


def centre_and_spread(columns: Floats) -> tuple[Floats, Floats, Floats]:
    """Standardised columns, their means and their sample sds. A constant column becomes zeros."""
    # Dividing by a power of two is exact, and keeps the squares below from overflowing.
    magnitude = np.ldexp(0.5, np.frexp(np.abs(columns).max(axis=0))[1])
    scaled = columns / magnitude
    # Subtracting one row first keeps every digit of a column with a large offset.
    origin = scaled[0].copy()
    scaled -= origin
    mean = scaled.mean(axis=0)
    scaled -= mean
    spread = np.sqrt(np.einsum("i...,i...->...", scaled, scaled) / max(len(scaled) - 1, 1))
    scaled /= np.where(spread > 0, spread, 1.0)
    return scaled, (origin + mean) * magnitude, spread * magnitude
