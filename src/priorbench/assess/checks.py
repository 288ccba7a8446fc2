"""Signs that the family does not suit the data."""

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.families.parts.family import Family

_LEAST_SCORE, _LEAST_DISPERSION = 3.5, 1.25


def doubts_about(family: Family, data: Observations, fitted: Fitted) -> list[str]:
    weights = data.frequencies
    (n, p), mean = (
        (data.count, data.x.shape[1]),
        data.scale * family.rate(fitted.predict(data.x, data.clusters)),
    )
    residuals = data.y - mean
    if family.is_linear and n > 5 and len(np.unique(data.y)) == 2:
        return [
            "The response has only two values, which normal errors do not describe. To model the "
            "chance of one of them, use --family binomial"
        ]
    if family.name == "poisson":
        # The score test of Dean and Lawless (1989), and Pearson's estimate.
        score = weights @ (residuals**2 - data.y) / np.sqrt(2 * weights @ mean**2)
        dispersion = weights @ (residuals**2 / np.maximum(mean, 1e-12)) / max(n - p - 1, n / 2)
        if score > _LEAST_SCORE and dispersion > _LEAST_DISPERSION:
            return [
                f"The counts are overdispersed: they vary {dispersion:.3g} times as much as the "
                "Poisson allows, so its intervals are too narrow. Use --family negative_binomial"
            ]
    if family.name == "binomial" and data.scale.max() > 1:
        statistic, ratio = _spread_of_events(data, mean / data.scale)
        if statistic > _LEAST_SCORE and ratio > _LEAST_DISPERSION:
            return [
                f"The events are overdispersed: they vary {ratio:.3g} times as much as the "
                "binomial allows, so its intervals are too narrow. Use --family beta_binomial"
            ]
    if family.name == "normal" and n >= 20 and residuals.any():
        squares = (residuals / np.abs(residuals).max()) ** 2
        excess = n * (weights @ squares**2) / (weights @ squares) ** 2 - 3
        if excess > max(4 * np.sqrt(24 / n), 1.0):
            return [
                f"The residuals have heavy tails (excess kurtosis {excess:.3g}), so a few rows may "
                "drive the fit. Check those rows. --family student discounts them, but then an "
                "effect is on the centre of the bulk of the rows, and not on the mean. For a "
                "skewed outcome, such as earnings, the two differ."
            ]
    return []


def _spread_of_events(data: Observations, chances: Floats) -> tuple[float, float]:
    """The score statistic for noise in the log odds, and Pearson's estimate of the dispersion.
    A row of one trial cannot vary too much, and is left out."""
    several = data.scale > 1
    weights, trials, chances = data.frequencies[several], data.scale[several], chances[several]
    residuals = data.y[several] - trials * chances
    of_one = np.maximum(chances * (1 - chances), 1e-12)
    # Under the binomial each has the mean 0, and the variance 2 trials (trials − 1) of_one².
    excess = residuals**2 - trials * of_one - (1 - 2 * chances) * residuals
    score = weights @ excess / np.sqrt(2 * weights @ (trials * (trials - 1) * of_one**2))
    n, p = weights.sum(), data.x.shape[1]
    return float(score), float(weights @ (residuals**2 / (trials * of_one)) / max(n - p - 1, n / 2))
