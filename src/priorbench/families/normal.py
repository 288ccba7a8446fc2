"""Normal errors."""

from typing import Any

import numpy as np
from scipy import special

from priorbench.core.arrays import Floats
from priorbench.families.parts import kernels
from priorbench.families.parts.family import Family
from priorbench.families.parts.predictive import Predictive, even_chances, sorted_quantiles
from priorbench.numerics.pymc_bridge import pt


class Normal(Family):
    links = ("identity",)
    dispersion = "sigma"
    dispersion_prior = "p(σ²) ∝ 1/σ²"
    variance_has_free_factor = True
    dispersion_power = -2

    def variance(self, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        return np.ones_like(eta)

    def half_deviance(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        return (y - eta) ** 2 / 2

    def log_likelihood(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        return -0.5 * ((y - eta) / dispersion) ** 2 - np.log(dispersion * np.sqrt(2 * np.pi))

    def simulate(self, rng: np.random.Generator, eta: Any, scale: Any, dispersion: Any) -> Any:
        return rng.normal(eta, dispersion)

    def error_quantiles(self, chances: Floats) -> Any:
        return special.ndtri(chances)

    def predictive(self, dispersions: Floats, chances: Floats) -> Predictive:
        noise = dispersions * self.error_quantiles(even_chances(len(dispersions)))
        return lambda eta, scale, rates: sorted_quantiles(eta + noise, chances)

    def draw_dispersion(self, rng: np.random.Generator) -> float:
        return abs(rng.standard_cauchy())

    def in_pymc(self, y: Any, eta: Any, scale: Any) -> tuple[Any, Any]:
        return -0.5 * ((y - eta) / scale) ** 2 - pt.log(scale), scale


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
