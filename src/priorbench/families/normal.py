"""Normal errors."""

from typing import Any

import numpy as np
from scipy import special

from priorbench.core.arrays import Floats
from priorbench.core.response import Response
from priorbench.families.parts import kernels
from priorbench.families.parts.family import Family
from priorbench.families.parts.predictive import Predictive, even_chances, sorted_quantiles
from priorbench.numerics.pymc_bridge import pt

_MOST_GRADES = 7


class Normal(Family):
    links = ("identity",)
    is_gaussian = True
    dispersion = "sigma"
    dispersion_prior = "p(σ²) ∝ 1/σ²"
    variance_has_free_factor = True
    dispersion_power = -2

    def variance(self, eta: Floats, denominator: Floats, dispersion: Any) -> Any:
        return np.ones_like(eta)

    def half_deviance(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y = response.values
        return (y - eta) ** 2 / 2

    def log_likelihood(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y = response.values
        return -0.5 * ((y - eta) / dispersion) ** 2 - np.log(dispersion * np.sqrt(2 * np.pi))

    def simulate(
        self, rng: np.random.Generator, eta: Any, denominator: Any, dispersion: Any
    ) -> Any:
        return rng.normal(eta, dispersion)

    def widened(self, dispersions: Floats, rates: Floats, fitted: Floats, weights: Any) -> Floats:
        return np.asarray(np.sqrt(dispersions**2 + np.average((rates - fitted) ** 2, 1, weights)))

    def doubts(self, response: Response, mean: Floats, weights: Floats, slopes: int) -> list[str]:
        n, residuals = round(weights.sum()), response.values - mean
        values = np.unique(response.values)
        if n > 5 and len(values) == 2:
            return [
                "The response has only two values, which normal errors do not describe. To model "
                "the chance of one of them, use --family binomial"
            ]
        doubts = self._on_tails(residuals, weights)
        if 3 <= len(values) <= _MOST_GRADES and n >= 3 * len(values) and not (values % 1).any():
            doubts.append(
                f"The response has only {len(values)} whole values, and is fitted as an amount, "
                "not as grades or classes."
            )
        return doubts

    def _on_tails(self, residuals: Floats, weights: Floats) -> list[str]:
        n = round(weights.sum())
        if self.discounts_outliers or n < 20 or not residuals.any():
            return []
        squares = (residuals / np.abs(residuals).max()) ** 2
        excess = n * (weights @ squares**2) / (weights @ squares) ** 2 - 3
        if excess <= max(4 * np.sqrt(24 / n), 1.0):
            return []
        return [
            f"The residuals have heavy tails (excess kurtosis {excess:.3g}), so a few rows may "
            "drive the fit. Check those rows. --family student discounts them, but then an "
            "effect is on the centre of the bulk of the rows, and not on the mean. For a "
            "skewed outcome, such as earnings, the two differ."
        ]

    def error_quantiles(self, chances: Floats) -> Any:
        return special.ndtri(chances)

    def predictive(self, dispersions: Floats, chances: Floats) -> Predictive:
        noise = dispersions * self.error_quantiles(even_chances(len(dispersions)))
        return lambda eta, denominator, rates: sorted_quantiles(eta + noise, chances)

    def draw_dispersion(self, rng: np.random.Generator) -> float:
        return abs(rng.standard_cauchy())

    def in_pymc(self, y: Any, eta: Any, sigma: Any) -> tuple[Any, Any]:
        return -0.5 * ((y - eta) / sigma) ** 2 - pt.log(sigma), sigma


FAMILY = Normal


@kernels.likelihood
def log_likelihood(
    eta: Floats, rows: Floats, sigma: float, constants: Floats, scores: Floats
) -> float:
    y, _, weights, total = rows[0], rows[1], rows[2], 0.0
    for i in range(len(eta)):
        scores[i] = weights[i] * (y[i] - eta[i]) * (1.0 / (sigma * sigma))
        total -= 0.5 * scores[i] * (y[i] - eta[i])
    return total


KERNELS = {"identity": kernels.Kernels(log_likelihood, kernels.of_sigma)}
