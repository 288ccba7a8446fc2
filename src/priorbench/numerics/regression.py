"""A regression reduced to what the samplers need: no intercept, and at most p rows."""

from dataclasses import dataclass

import numpy as np

from priorbench.core.arrays import Floats, qr_triangle
from priorbench.core.errors import InputError
from priorbench.numerics.rank import refuse_exact_fit
from priorbench.numerics.scaling import centre_and_spread

_UNSTANDARDISED_RANGE = 1e15


@dataclass(frozen=True)
class Regression:
    """For any β, the residual sum of squares is |response - design β|² + leftover."""

    design: Floats
    response: Floats
    leftover: float
    n: int
    x_centre: Floats
    x_unit: Floats
    y_centre: float
    y_unit: float
    y_sd: float

    @property
    def p(self) -> int:
        return self.design.shape[1]

    @property
    def total(self) -> float:
        return float(self.response @ self.response + self.leftover)

    def to_user_units(self, draws: Floats, rng: np.random.Generator) -> Floats:
        """Turn (slopes, σ) x chain x draw into (intercept, slopes, σ) x chain x draw."""
        result = np.empty((self.p + 2, *draws.shape[1:]))
        with np.errstate(over="ignore", invalid="ignore"):
            units = self.y_unit / np.append(self.x_unit, 1.0)
            np.multiply(draws, units[:, None, None], out=result[1:])
            noise = result[-1] / np.sqrt(self.n) * rng.standard_normal(draws.shape[1:])
            result[0] = self.y_centre + noise - np.tensordot(self.x_centre, result[1:-1], 1)
        if not np.isfinite(result[0]).all() or units.min() < 1e-303:
            raise InputError(
                "The coefficients are too large or too small for floating point in these units. "
                "Rescale the response or the predictors."
            )
        return result


def reduce_regression(x: Floats, y: Floats, standardize: bool) -> Regression:
    n, p = x.shape
    table, centre, spread = centre_and_spread(np.column_stack([x, y]))
    unit = spread
    if not standardize:
        if spread.max() > _UNSTANDARDISED_RANGE or spread.min() < 1 / _UNSTANDARDISED_RANGE:
            raise InputError(
                "Without standardising, every column's standard deviation must lie between "
                "1e-15 and 1e15. Rescale the data, or let priorbench standardise it."
            )
        table, unit = table * spread, np.ones(p + 1)
    # The Householder reflection that sends the intercept to the first row, on centred columns.
    table = table[1:] - table[0] / (np.sqrt(n) + 1)
    leftover = 0.0
    if n - 1 > p:
        table = qr_triangle(table)
        table, leftover = table[:p], float(table[p, p] ** 2)
    design, response = np.ascontiguousarray(table[:, :p]), table[:, p].copy()
    refuse_exact_fit(design / np.linalg.norm(design, axis=0), response, leftover, n - 1)
    of_y = (float(values[p]) for values in (centre, unit, spread))
    return Regression(design, response, leftover, n, centre[:p], unit[:p], *of_y)
