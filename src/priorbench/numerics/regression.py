"""A regression reduced to what the samplers need: only the shrunk columns, and at most p rows."""

from dataclasses import dataclass

import numpy as np

from priorbench.core.arrays import Flags, Floats, qr_triangle
from priorbench.core.errors import InputError
from priorbench.core.layout import Draws, Layout
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior
from priorbench.numerics.rank import EXACT_FIT, refuse_exact_fit
from priorbench.numerics.scaling import (
    centre_and_spread,
    check_representable,
    check_unscaled,
    standardised,
)


@dataclass(frozen=True)
class Regression:
    """For any β, the least residual sum of squares is |response - design β|² + leftover."""

    design: Floats
    response: Floats
    leftover: float
    n: float  # the rows' total weight, which need not be whole
    degrees: float  # of freedom, once the intercept and the kept slopes are integrated out
    kept: Flags  # of all the predictors, those that are not shrunk
    kept_rows: Floats  # their rows of the triangle of [kept, shrunk, y]
    x_centre: Floats
    x_unit: Floats
    y_centre: float
    y_unit: float
    y_sd: float

    @property
    def p(self) -> int:
        return self.design.shape[1]

    @property
    def layout(self) -> Layout:
        return Layout(coefficients=self.p)

    @property
    def total(self) -> float:
        return float(self.response @ self.response + self.leftover)

    def with_kept(self, slopes: Floats, targets: Floats | float = 0.0) -> Floats:
        """Every predictor's slope, given the shrunk ones and what the kept rows should come to."""
        own, others = np.split(self.kept_rows[:, :-1], [len(self.kept_rows)], axis=1)
        every = np.empty((len(self.kept), *slopes.shape[1:]))
        every[~self.kept] = slopes
        gaps = targets - np.tensordot(others, slopes, 1)
        every[self.kept] = np.tensordot(np.linalg.inv(own), gaps, 1)
        return every

    def to_user_units(self, draws: Draws, rng: np.random.Generator) -> Posterior:
        """The intercept and the kept slopes were integrated out, and are drawn here."""
        slopes, sigma = draws.coefficients, draws.dispersion[0]
        if self.kept.any():
            noise = sigma * rng.standard_normal((len(self.kept_rows), *sigma.shape))
            slopes = self.with_kept(slopes, self.kept_rows[:, -1, None, None] + noise)
        coefficients = np.empty((len(slopes) + 1, *sigma.shape))
        with np.errstate(over="ignore", invalid="ignore"):
            units, sigma = self.y_unit / self.x_unit, self.y_unit * sigma
            slopes = np.multiply(slopes, units[:, None, None], out=coefficients[1:])
            noise = sigma / np.sqrt(self.n) * rng.standard_normal(sigma.shape)
            coefficients[0] = self.y_centre + noise - np.tensordot(self.x_centre, slopes, 1)
        check_representable(coefficients[0], np.append(units, self.y_unit))
        return Posterior(coefficients, {"sigma": sigma})


def reduce_regression(data: Observations, standardize: bool) -> Regression:
    y, weights, kept = data.y, data.weights, ~data.shrunk
    table, centre, spread = centre_and_spread(np.column_stack([data.x, y]), weights)
    unit = np.append(standardised(data.x, weights, data.units)[2], spread[-1])
    if not standardize:
        check_unscaled(spread)
        unit = np.ones(len(spread))
    table *= spread / np.where(unit > 0, unit, 1.0)
    roots, n = np.sqrt(data.frequencies), data.total_weight
    k, p = int(kept.sum()), int((~kept).sum())
    # The Householder reflection that sends the intercept to the first row, on centred columns.
    table = (table[1:] - roots[0] * table[0] / (np.sqrt(n) + roots[0])) * roots[1:, None]
    guards = np.flatnonzero(data.guards)
    if data.guard_sds is not None:
        # A normal prior that scales with σ is one more row, whose response is 0.
        of_prior = np.zeros((len(guards), table.shape[1]))
        of_prior[np.arange(len(guards)), guards] = 1 / (data.guard_sds * unit[:-1])[guards]
        table = np.vstack([table, of_prior])
    if k:
        table = table[:, np.argsort(np.append(~kept, True), kind="stable")]
    if k or len(table) > p:
        table = qr_triangle(table)
    if len(table) <= k:
        raise InputError(
            f"Too few rows: {len(y)} cannot inform {k - len(guards)} kept columns and the others."
        )
    degrees = n - 1 - k + len(guards)
    leftover = float(table[k + p, -1] ** 2) if len(table) > k + p else 0.0
    design, response = np.ascontiguousarray(table[k : k + p, k:-1]), table[k : k + p, -1].copy()
    norms = np.linalg.norm(table[:, k:-1], axis=0)
    refuse_exact_fit(
        design / np.where(norms > 0, norms, 1.0),
        response,
        leftover,
        degrees,
        EXACT_FIT**2 * (table[: k + p, -1] ** 2).sum(),
    )
    return Regression(
        design,
        response,
        leftover,
        n=n,
        degrees=degrees,
        kept=kept,
        kept_rows=table[:k],
        x_centre=centre[:-1],
        x_unit=unit[:-1],
        y_centre=float(centre[-1]),
        y_unit=float(unit[-1]),
        y_sd=float(spread[-1]),
    )
