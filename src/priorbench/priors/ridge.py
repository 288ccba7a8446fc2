"""Ridge, drawn exactly. Here scale = 1/λ.

In the design's singular vectors, β and σ integrate out in closed form. What is left is a density
in log scale whose likelihood is a falling factor times a rising one, so a step function bounds it
from above, and rejection sampling gives independent draws with no approximation.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from priorbench.core import layout
from priorbench.core.arrays import Floats
from priorbench.numerics.pymc_bridge import pt
from priorbench.numerics.regression import Regression
from priorbench.priors.parts import steps
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.in_pymc import global_scale, normal
from priorbench.priors.parts.prior import Prior, Setting, Words

PRIOR = Prior(
    Words(
        "Ridge",
        "βⱼ ~ N(0, σ²/λ), λ ~ C⁺(lambda_scale)",
        position=1,
    ),
    defaults={"lambda_scale": 1.0},
    tuned={"λ": (1, -1)},
)

_LOG_SCALE_LIMIT = 200.0
_BATCH = 2000


class _Envelope(NamedTuple):
    edges: Floats
    log_heights: Floats
    probabilities: Floats
    log_mass: float
    power: int  # the prior of log σ is bounded by a multiple of σ to this power


class ExactSampler:
    def __init__(
        self,
        regression: Regression,
        options: Mapping[str, float],
        sigma_scale: float,
        held_scale: float | None = None,
    ) -> None:
        left, singular, self.right = np.linalg.svd(regression.design, full_matrices=False)
        self.singular = np.where(singular > 1e-14 * singular[0], singular, 0.0)
        self.rotated = left.T @ regression.response
        self.leftover, self.degrees = regression.leftover, regression.degrees
        self.prior_mode = -math.log(options["lambda_scale"])
        self.sigma_scale, self.held_scale = sigma_scale, held_scale
        envelopes = [self._envelope(power) for power in ((1, -1) if sigma_scale else (0,))]
        self.envelope = min(envelopes, key=lambda envelope: envelope.log_mass)

    def fill(self, rng: np.random.Generator, draws: layout.Draws) -> None:
        (p, length), filled = draws.coefficients.shape, 0
        while filled < length:
            missing = length - filled
            scale, sigma = (kept[:missing] for kept in self._try(rng, min(2 * missing, _BATCH)))
            batch = slice(filled, filled + len(scale))
            variance = scale / (1.0 + np.outer(self.singular**2, scale))
            noise = sigma * rng.standard_normal((p, len(scale)))
            mean = variance * (self.singular * self.rotated)[:, None]
            narrowing = (np.sqrt(variance) - np.sqrt(scale)) * (self.right @ noise)
            draws.coefficients[:, batch] = np.sqrt(scale) * noise + self.right.T @ (
                mean + narrowing
            )
            draws.dispersion[:, batch] = sigma
            draws.hyperparameters[layout.GLOBAL_SCALE, batch] = scale
            draws.hyperparameters[layout.VARIANCE_CAP, batch] = np.inf
            filled += len(scale)

    def log_marginal(self, log_scale: Floats) -> Floats:
        """The marginal likelihood of the scale, up to a constant."""
        falling, rising, quadratic = self._factors(log_scale, 0)
        if not self.sigma_scale:
            return falling + rising
        # Average σ's prior over its posterior under 1/σ, at evenly spaced quantiles.
        from scipy.special import chdtri

        sigma = np.sqrt(quadratic[:, None] / chdtri(self.degrees, np.arange(0.5, 200) / 200))
        prior = sigma / (1.0 + (sigma / self.sigma_scale) ** 2)
        return np.asarray(falling + rising + np.log(prior.mean(axis=1)))

    def _factors(self, log_scale: Floats, power: int) -> tuple[Floats, Floats, Floats]:
        inflation = 1.0 + np.outer(np.exp(log_scale), self.singular**2)
        quadratic = (self.rotated**2 / inflation).sum(axis=1) + self.leftover
        rising = -0.5 * (self.degrees - power) * np.log(0.5 * quadratic)
        return -0.5 * np.log(inflation).sum(axis=1), rising, quadratic

    def _log_prior(self, log_scale: Floats) -> Floats:
        return -np.logaddexp(log_scale - self.prior_mode, self.prior_mode - log_scale)

    def _envelope(self, power: int) -> _Envelope:
        edges = np.linspace(-_LOG_SCALE_LIMIT, _LOG_SCALE_LIMIT, 41)
        if self.held_scale:
            edges = math.log(self.held_scale) + np.array([0.0, 1e-12])
        while True:
            falling, rising, _ = self._factors(edges, power)
            peaks = self._log_prior(np.clip(self.prior_mode, edges[:-1], edges[1:]))
            upper = falling[:-1] + rising[1:] + peaks
            lower = falling[1:] + rising[:-1] + peaks - np.diff(edges)
            mass = np.exp(upper - upper.max()) * np.diff(edges)
            slack = mass * -np.expm1(lower - upper)
            if slack.sum() < 0.4 * mass.sum():
                break
            loose = slack > 1e-3 * slack.max()
            edges = np.union1d(edges, 0.5 * (edges[:-1] + edges[1:])[loose])
        log_mass = upper.max() + math.log(mass.sum()) + math.lgamma(0.5 * (self.degrees - power))
        if power < 0:
            log_mass += 2.0 * math.log(self.sigma_scale)
        return _Envelope(edges, upper, mass / mass.sum(), log_mass, power)

    def _try(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        edges, log_heights, probabilities, _, power = self.envelope
        cell = rng.choice(len(probabilities), count, p=probabilities)
        log_scale = rng.uniform(edges[cell], edges[cell + 1])
        falling, rising, quadratic = self._factors(log_scale, power)
        sigma = np.sqrt(quadratic / rng.chisquare(self.degrees - power, count))
        log_ratio = falling + rising + self._log_prior(log_scale) - log_heights[cell]
        if power:
            log_ratio -= np.log1p((sigma / self.sigma_scale) ** (2 * power))
        accepted = log_ratio > -rng.standard_exponential(count)
        return np.exp(log_scale[accepted]), sigma[accepted]


@steps.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    return steps.log_half_cauchy(1.0 / scale, constants[0])


SAMPLER = steps.Direct(
    ExactSampler,
    steps.Sampler(lambda setting: [setting.options["lambda_scale"]], log_density, None),
)


def in_pymc(setting: Setting, sigma: Any, centred: bool) -> Any:
    return normal(sigma / pt.sqrt(global_scale(setting)), setting, centred)


def draw(d: Draws) -> Floats:
    return d.normal(d.sigma**2 / d.global_scale())
