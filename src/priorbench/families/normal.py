"""Normal errors."""

from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.families.parts.family import Family
from priorbench.numerics.pymc_bridge import pm, pt


class Normal(Family):
    links = ("identity",)
    dispersion = "sigma"
    dispersion_prior = "p(σ²) ∝ 1/σ²"
    variance_has_free_factor = True

    def variance(self, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        return np.ones_like(eta)

    def half_deviance(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        return (y - eta) ** 2 / 2

    def log_likelihood(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        return -0.5 * ((y - eta) / dispersion) ** 2 - np.log(dispersion * np.sqrt(2 * np.pi))

    def simulate(self, rng: np.random.Generator, eta: Any, scale: Any, dispersion: Any) -> Any:
        return rng.normal(eta, dispersion)

    def in_pymc(self, y: Any, eta: Any, scale: Any) -> tuple[Any, Any]:
        sigma = scale * pt.exp(pm.Flat("log_sigma"))
        return -0.5 * ((y - eta) / sigma) ** 2 - pt.log(sigma), sigma


FAMILY = Normal
