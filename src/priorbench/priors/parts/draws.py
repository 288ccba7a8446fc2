"""Draws from a prior, straight from its definition. They share nothing with its sampler, which
calibration checks against them."""

from dataclasses import dataclass

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.priors.parts.prior import Setting


@dataclass(frozen=True)
class Draws:
    """The ingredients of a prior's `draw`, which gives one row of slopes for each σ."""

    rng: np.random.Generator
    setting: Setting
    sigma: Floats  # a column
    unit_global: bool

    @property
    def each(self) -> tuple[int, int]:
        return len(self.sigma), self.setting.p

    def half_cauchy(self, shape: tuple[int, ...]) -> Floats:
        return np.abs(self.rng.standard_cauchy(shape))

    def global_scale(self, option: str = "lambda_scale") -> Floats:
        shape = self.sigma.shape
        unit = np.ones(shape) if self.unit_global else self.half_cauchy(shape)
        return self.setting.options[option] * unit

    def inverse_gamma(self, shape: tuple[int, ...], scale: float = 1.0) -> Floats:
        nu = self.setting.options["nu"]
        return nu * scale**2 / self.rng.chisquare(nu, shape)

    def normal(self, variance: Floats) -> Floats:
        return np.sqrt(variance) * self.rng.standard_normal(self.each)


def draw_slopes(
    rng: np.random.Generator, setting: Setting, sigmas: Floats, unit_global: bool = False
) -> Floats:
    """One row of slopes for each σ. `unit_global` fixes each λ at its prior median."""
    return np.asarray(setting.part("draw")(Draws(rng, setting, sigmas[:, None], unit_global)))
