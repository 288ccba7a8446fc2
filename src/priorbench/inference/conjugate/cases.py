"""Outliers and influence in an exact linear model."""

import numpy as np
import pandas as pd
from scipy import special

from priorbench.core.arrays import Floats, Integers
from priorbench.core.errors import InputError
from priorbench.inference.conjugate.exact import ExactPosterior
from priorbench.numerics.summary import tails

_SCORES = np.linspace(-7, 7, 281)


def case_table(
    posterior: ExactPosterior, x: Floats, y: Floats, level: float, k: float
) -> pd.DataFrame:
    """Each row's error interval, P(|error| > kσ) (Chaloner and Brant 1988) and influence."""
    rows = posterior.rows(x)
    residuals, leverage = y - rows @ posterior.mean, np.sum(posterior.times_root(rows) ** 2, axis=1)
    half = posterior.quantile(tails(level)[1]) * posterior.s * np.sqrt(leverage)
    # The trapezoid rule over σ's normal scores.
    weights = np.exp(-(_SCORES**2) / 2)
    outlier = np.zeros(len(y))
    for sigma, weight in zip(
        posterior.sigma_quantiles(special.ndtr(_SCORES)), weights, strict=True
    ):
        for sign in (-1, 1):
            outlier += weight * special.ndtr((sign * residuals / sigma - k) / np.sqrt(leverage))
    slack = np.where(leverage < 1 - 1e-10, 1 - leverage, np.nan)
    return pd.DataFrame(
        {
            "residual": residuals,
            "lower": residuals - half,
            "upper": residuals + half,
            "outlier_probability": outlier / weights.sum(),
            "leverage": leverage,
            "cook_distance": (residuals / posterior.s / slack) ** 2 * leverage / rows.shape[1],
        }
    )


def influence(
    posterior: ExactPosterior, x: Floats, y: Floats, subset: Integers
) -> tuple[Floats, float]:
    """The mean's change without these rows, the prior held fixed, and Cook's distance."""
    rows = posterior.rows(x[subset])
    left, sizes, right = np.linalg.svd(posterior.times_root(rows), full_matrices=False)
    if (1 - sizes**2 < 1e-10).any():
        raise InputError("Without these rows, the data no longer determine every coefficient.")
    shift = -((y[subset] - rows @ posterior.mean) @ left * sizes / (1 - sizes**2)) @ right
    return posterior.to_user(posterior.root_times(shift)), float(
        np.mean((shift / posterior.s) ** 2)
    )
