"""Errors with heavy tails: σ times a Student t."""

from typing import Any, ClassVar

import numpy as np
from scipy import special

from priorbench.core.arrays import Floats
from priorbench.core.response import Response
from priorbench.families.normal import Normal
from priorbench.families.parts import kernels
from priorbench.numerics import elementary
from priorbench.numerics.pymc_bridge import pm


class Student(Normal):
    defaults: ClassVar = {"df": 4.0}
    is_gaussian = False
    needs_proper_sigma = True
    discounts_outliers = True

    @property
    def df(self) -> float:
        return self.constants["df"]

    def information(self, eta: Floats, denominator: Floats, dispersion: Any) -> Any:
        return super().information(eta, denominator, dispersion) * (self.df + 1) / (self.df + 3)

    def row_influence(self, y: Floats, eta: Floats, dispersion: Any) -> Any:
        """The expected precision of a row's error, over 1/σ², as in the EM algorithm."""
        return (self.df + 1) / (self.df + ((y - eta) / dispersion) ** 2)

    def half_deviance(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y = response.values
        return dispersion**2 * (self.df + 1) / 2 * np.log1p(((y - eta) / dispersion) ** 2 / self.df)

    def log_likelihood(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y = response.values
        peak = -special.betaln(self.df / 2, 0.5) - np.log(dispersion * np.sqrt(self.df))
        return peak - (self.df + 1) / 2 * np.log1p(((y - eta) / dispersion) ** 2 / self.df)

    def simulate(
        self, rng: np.random.Generator, eta: Any, denominator: Any, dispersion: Any
    ) -> Any:
        return eta + dispersion * rng.standard_t(self.df, np.shape(eta))

    def error_quantiles(self, chances: Floats) -> Any:
        return special.stdtrit(self.df, chances)

    def in_pymc(self, y: Any, eta: Any, sigma: Any) -> tuple[Any, Any]:
        return pm.logp(pm.StudentT.dist(nu=self.df, mu=eta, sigma=sigma), y), sigma


FAMILY = Student


@kernels.likelihood
def log_likelihood(
    eta: Floats, rows: Floats, sigma: float, constants: Floats, scores: Floats
) -> float:
    y, _, weights, total = rows[0], rows[1], rows[2], 0.0
    df = constants[0]
    spread = df * sigma * sigma
    for i in range(len(eta)):
        gap = y[i] - eta[i]
        scores[i] = weights[i] * (df + 1.0) * gap / (spread + gap * gap)
        total -= weights[i] * elementary.log(1.0 + gap * gap * (1.0 / spread))
    return 0.5 * (df + 1.0) * total


KERNELS = {"identity": kernels.Kernels(log_likelihood, kernels.of_sigma)}
