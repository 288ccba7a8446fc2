"""What a family tells the compiled sampler. Its file defines KERNELS, by link, with

- likelihood(eta, rows, dispersion, constants, scores): the log likelihood's terms in η. `rows`
  holds y, the family's `extra` and the weights. Each row's derivative goes into `scores`;
- of_dispersion(tally, dispersion): its other terms in the dispersion, with the prior of the
  dispersion's log. `tally` holds the distinct responses and their total weights.

A likelihood whose rows are not independent also gives its `Coupling`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types

from priorbench.core.arrays import Floats
from priorbench.core.response import Response
from priorbench.numerics.jit import callback

_REAL, _VECTOR, _TABLE = types.float64, types.float64[::1], types.float64[:, ::1]
likelihood = callback(_REAL(_VECTOR, _TABLE, _REAL, _VECTOR, _VECTOR))
of_dispersion = callback(_REAL(_TABLE, _REAL))
draw_offsets = callback(types.none(types.npy_rng, _VECTOR, _TABLE))


@of_dispersion
def no_dispersion(tally: Floats, dispersion: float) -> float:
    return 0.0


@of_dispersion
def of_sigma(tally: Floats, sigma: float) -> float:
    """The sampler adds σ's prior, which is the method's to choose."""
    count = 0.0
    for weight in tally[1]:
        count += weight
    return float(-count * np.log(sigma))


@draw_offsets
def no_offsets(rng: np.random.Generator, eta: Floats, rows: Floats) -> None:
    pass


class Coupling(NamedTuple):
    """For a likelihood that compares rows with one another, and so says nothing of the intercept.

    The samplers still have one, under a flat prior. The likelihood holds a weighted mean of η near
    0, which settles the intercept and leaves the posterior of all else as it is.
    """

    table: Callable[[Response, Floats], Floats]  # its `rows`, from the response and the weights
    anchor: Callable[[Response, Floats], Floats]  # each row's share in that mean
    # Random effects move one level at a time, so they need independent rows. This adds latent
    # offsets to η, given which the rows are independent, with the likelihood `of_rows`.
    draw_offsets: Callable[[], Any]
    of_rows: Callable[[], Any]


class Kernels(NamedTuple):
    likelihood: Callable[[], Any]
    of_dispersion: Callable[[], Any] = no_dispersion
    extra: Callable[[Response], Floats] = lambda response: response.denominator
    coupling: Coupling | None = None

    def independent_table(self, response: Response, weights: Floats) -> Floats:
        return np.array([response.values, self.extra(response), weights], float)

    def table(self, response: Response, weights: Floats) -> Floats:
        return (self.coupling.table if self.coupling else self.independent_table)(response, weights)

    def anchor(self, response: Response, weights: Floats) -> Floats:
        return self.coupling.anchor(response, weights) if self.coupling else np.zeros(len(weights))

    def for_random_effects(self) -> tuple[Any, Any]:
        """The likelihood of independent rows, and the draw of the offsets that make them so."""
        if self.coupling:
            return self.coupling.of_rows(), self.coupling.draw_offsets()
        return self.likelihood(), no_offsets()
