"""Signs that the family does not suit the data."""

import numpy as np

from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.families.parts.family import Family

_LEAST_DISPERSION = 1.25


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
        if score > 3.5 and dispersion > _LEAST_DISPERSION:
            return [
                f"The counts are overdispersed: they vary {dispersion:.3g} times as much as the "
                "Poisson allows, so its intervals are too narrow. Use --family negative_binomial"
            ]
    if family.name == "normal" and n >= 20 and residuals.any():
        squares = (residuals / np.abs(residuals).max()) ** 2
        excess = n * (weights @ squares**2) / (weights @ squares) ** 2 - 3
        if excess > max(4 * np.sqrt(24 / n), 1.0):
            return [
                f"The residuals have heavy tails (excess kurtosis {excess:.3g}), so a few rows may "
                "drive the fit. Check those rows, or use --family student"
            ]
    return []
