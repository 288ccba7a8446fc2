"""Quantiles of a new observation, from draws. Every row gets the same random numbers, so its
interval does not depend on the other rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.seeds import named_rng

# From the linear predictor (rows x draws), each row's scale, and the rates: rows x quantiles.
Predictive = Callable[[Floats, Floats, Floats], Floats]
_SIMULATED = 4000


def sorted_quantiles(values: Floats, chances: Floats) -> Floats:
    """Of each row, which is sorted in place: that is several times faster than np.quantile."""
    values.sort()
    places = np.clip(chances * values.shape[1] - 0.5, 0, values.shape[1] - 1)
    below, above = values[:, np.floor(places).astype(int)], values[:, np.ceil(places).astype(int)]
    return np.asarray(below + (above - below) * (places % 1))


def even_chances(count: int) -> Floats:
    """Evenly spaced, in random order. Noise made from them adds almost no Monte Carlo error."""
    return (named_rng("prediction").permutation(count) + 0.5) / count


def by_simulation(simulate: Callable[..., Any], dispersions: Floats, chances: Floats) -> Predictive:
    copies = -(-_SIMULATED // len(dispersions))
    dispersions = np.tile(dispersions, copies)
    # Order statistics, so that counts get whole numbers.
    places = (chances * len(dispersions)).astype(int)

    def quantiles(eta: Floats, scale: Floats, rates: Floats) -> Floats:
        rng, found = named_rng("prediction"), np.empty((len(eta), len(chances)))
        start = rng.bit_generator.state
        for row, draws in enumerate(np.tile(eta, copies)):
            rng.bit_generator.state = start
            found[row] = np.sort(simulate(rng, draws, scale[row], dispersions))[places]
        return found

    return quantiles
