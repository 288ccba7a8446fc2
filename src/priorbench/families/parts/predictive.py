"""Quantiles of a new observation, from draws. Every row gets the same random numbers, so its
interval does not depend on the other rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.seeds import named_rng

# From the linear predictor (rows x draws), each row's denominator, and the rates: rows x quantiles.
Predictive = Callable[[Floats, Floats, Floats], Floats]
_SIMULATED, _NODES, _LARGE_MEAN = 4000, 128, 200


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

    def quantiles(eta: Floats, denominator: Floats, rates: Floats) -> Floats:
        rng, found = named_rng("prediction"), np.empty((len(eta), len(chances)))
        start = rng.bit_generator.state
        for row, draws in enumerate(np.tile(eta, copies)):
            rng.bit_generator.state = start
            found[row] = np.sort(simulate(rng, draws, denominator[row], dispersions))[places]
        return found

    return quantiles


def of_counts(sizes: Floats, chances: Floats, of_large: Predictive) -> Predictive:
    """By adding up the probabilities of 0, 1, 2 and so on, at evenly spaced quantiles of the mean.
    That is far quicker than simulating, while the counts are small."""
    nodes = ((np.arange(_NODES) + 0.5) * len(sizes) / _NODES).astype(int)
    sizes = np.minimum(sizes[nodes], 1e12)

    def quantiles(eta: Floats, denominator: Floats, rates: Floats) -> Floats:
        means = denominator[:, None] * np.sort(rates)[:, nodes]
        large, found = means[:, -1] > _LARGE_MEAN, np.zeros((len(eta), len(chances)))
        if large.any():
            found[large] = of_large(eta[large], denominator[large], rates[large])
        rows, means = np.flatnonzero(~large), means[~large]
        mass, ratios = np.exp(-sizes * np.log1p(means / sizes)), means / (means + sizes)
        total, count = np.zeros(len(rows)), 0
        while len(rows):
            total += mass.mean(axis=1)
            found[rows] += total[:, None] < chances
            mass *= ratios * ((count + sizes) / (count + 1))
            count, going = count + 1, total < min(chances.max(), 1 - 1e-10)
            if going.mean() < 0.7:
                rows, total, mass, ratios = rows[going], total[going], mass[going], ratios[going]
        return found

    return quantiles
