"""Laws of the errors, each with mean 0 and variance 1, so that σ and SNR mean the same in all."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats

DEFAULTS: dict[str, dict[str, float]] = {
    "normal": {},
    "student": {"df": 5},
    "contaminated": {"share": 0.1, "scale": 5},
    "skewed": {"skewness": 2},
    "heteroscedastic": {"share": 0.5},
}


def draw_errors(rng: np.random.Generator, spec: Mapping[str, Any], first: Floats) -> Floats:
    """`first` is the first predictor, at unit variance."""
    kind, n = spec["kind"], len(first)
    if kind == "student":
        # With two degrees of freedom or fewer there is no variance, and σ is the scale.
        df = spec["df"]
        return rng.standard_t(df, n) * (math.sqrt(1 - 2 / df) if df > 2 else 1.0)
    if kind == "skewed":
        shape = 4 / spec["skewness"] ** 2
        return (rng.gamma(shape, size=n) - shape) * spec["skewness"] / 2
    errors = rng.standard_normal(n)
    if kind == "contaminated":
        share, scale = spec["share"], spec["scale"]
        errors *= np.where(rng.random(n) < share, scale, 1) / math.sqrt(1 + share * (scale**2 - 1))
    if kind == "heteroscedastic":
        errors *= np.sqrt(1 + spec["share"] * (first**2 - 1))
    return errors
