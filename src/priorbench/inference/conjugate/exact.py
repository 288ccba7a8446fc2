"""The posterior of a normal linear model under a flat or conjugate prior, in closed form."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import special

from priorbench.core.arrays import Floats
from priorbench.numerics.summary import tails


@dataclass(frozen=True)
class ExactPosterior:
    """β | σ ~ N(mean, σ² root root') and σ² ~ s² degrees / χ²(degrees), or σ = s at infinity.

    β is the intercept at `centre`, then the slopes: an intercept at zero would lose digits.
    For wide data `root` is a vector, and stands for diag(root) (I - basis' diag(cuts) basis).
    """

    mean: Floats
    root: Floats
    centre: Floats
    degrees: float
    s: float
    log_marginal_likelihood: float = math.nan
    basis: Floats = field(default_factory=lambda: np.zeros((0, 0)))  # orthonormal rows
    cuts: Floats = field(default_factory=lambda: np.zeros(0))

    def rows(self, x: Floats) -> Floats:
        return np.column_stack([np.ones(len(x)), x - self.centre])

    def to_user(self, beta: Floats) -> Floats:
        """With the intercept at x = 0."""
        return np.concatenate([beta[:1] - self.centre @ beta[1:], beta[1:]])

    def _cut(self, rows: Floats) -> Floats:
        return np.asarray(rows - (rows @ self.basis.T * self.cuts) @ self.basis)

    def times_root(self, rows: Floats) -> Floats:
        return rows @ self.root if self.root.ndim == 2 else self._cut(rows * self.root)

    def root_times(self, noise: Floats) -> Floats:
        return self.root @ noise if self.root.ndim == 2 else (self._cut(noise.T) * self.root).T

    def quantile(self, probability: float) -> float:
        return float(special.stdtrit(self.degrees, probability))

    def sigma_quantiles(self, probabilities: Floats) -> Floats:
        if math.isinf(self.degrees):
            return np.full(len(probabilities), self.s)
        return np.asarray(
            self.s * np.sqrt(self.degrees / special.chdtri(self.degrees, probabilities))
        )

    def _scales(self, rows: Floats) -> Floats:
        return np.asarray(self.s * np.hypot.reduce(np.abs(self.times_root(rows)), axis=1))

    def _coefficient_scales(self) -> Floats:
        if self.root.ndim == 2:
            slopes = np.hypot.reduce(np.abs(self.root[1:]), axis=1)
        else:
            removed = self.cuts * (2 - self.cuts) @ self.basis**2
            slopes = (self.root * np.sqrt(np.maximum(1 - removed, 0)))[1:]
        return np.append(self._scales(self.rows(np.zeros((1, len(slopes))))), self.s * slopes)

    def summary(self, level: float) -> pd.DataFrame:
        """The coefficients and then σ. A moment that does not exist is NaN."""
        nu, mean, scale = self.degrees, self.to_user(self.mean), self._coefficient_scales()
        inflation = 1 / (1 - 2 / nu) if nu > 2 else math.nan
        sigma_mean = 1.0 if nu > 1 else math.nan
        if 1 < nu < math.inf:
            sigma_mean = math.sqrt(nu / 2) * special.poch(nu / 2, -0.5)
        half = self.quantile(tails(level)[1]) * scale
        sigma_sd = self.s * math.sqrt(max(inflation - sigma_mean**2, 0.0))
        table = np.vstack(
            [
                np.column_stack([mean, scale * math.sqrt(inflation), mean - half, mean + half]),
                [self.s * sigma_mean, sigma_sd, *self.sigma_quantiles(np.array(tails(level)))],
            ]
        )
        frame = pd.DataFrame(table, columns=["mean", "sd", "lower", "upper"])
        return frame.assign(mcse=np.nan, ess=np.nan, rhat=np.nan)

    def chance_near_zero(self, radii: Floats) -> Floats:
        """P(|β| ≤ radius) for each slope."""
        mean, scale = self.mean[1:], self._coefficient_scales()[1:]
        below = (special.stdtr(self.degrees, (end - mean) / scale) for end in (radii, -radii))
        return np.asarray(np.subtract(*below))

    def predict(self, x: Floats, level: float) -> Floats:
        """The mean, its interval, and the Student t interval for a new observation."""
        rows, t = self.rows(x), self.quantile(tails(level)[1])
        mean, scale = rows @ self.mean, self._scales(rows)
        halves = (t * scale, t * np.hypot(scale, self.s))
        return np.column_stack([mean, *(mean + sign * half for half in halves for sign in (-1, 1))])

    def draw(self, rng: np.random.Generator, chains: int, length: int) -> Floats:
        sigma = self.sigma_quantiles(rng.random(chains * length))
        noise = self.root_times(rng.standard_normal((len(self.mean), len(sigma))))
        beta = self.to_user(self.mean[:, None] + sigma * noise)
        return np.vstack([beta, sigma]).reshape(-1, chains, length)
