"""What a family tells the compiled sampler. Its file defines KERNELS, by link, with

- likelihood(eta, rows, dispersion, constants, scores): the log likelihood's terms in η. `rows`
  holds y, the family's `extra` and the weights. Each row's derivative goes into `scores`;
- of_dispersion(tally, dispersion): its other terms in the dispersion, with the prior of the
  dispersion's log. `tally` holds the distinct responses and their total weights.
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


class Kernels(NamedTuple):
    likelihood: Callable[[], Any]
    of_dispersion: Callable[[], Any] = no_dispersion
    extra: Callable[[Response], Floats] = lambda response: response.denominator
