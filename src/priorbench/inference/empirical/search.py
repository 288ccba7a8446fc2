"""Empirical Bayes: the global parameters that maximise the marginal likelihood.

Ridge has that likelihood in closed form. For the rest, draws made at one value estimate it at
nearby values by importance sampling, with β integrated out (Geyer and Thompson 1992). The search
climbs that estimate, draws again, and stops when a round gains almost nothing.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from priorbench.core.arrays import Floats
from priorbench.core.seeds import named_rng
from priorbench.inference.empirical import BOUNDS
from priorbench.inference.empirical.reweighting import Reweighting
from priorbench.inference.gibbs.chains import Held, relative_sigma_scale, start_chains
from priorbench.inference.running import Run
from priorbench.numerics.regression import Regression
from priorbench.priors.parts.prior import Setting, prior_named
from priorbench.priors.parts.steps import Direct

_LOW, _HIGH = np.log(BOUNDS)
_CHAINS, _ROUNDS = 4, 20
_NEGLIGIBLE_GAIN = 0.1  # in log likelihood
_CAUTION = 0.05  # what a step costs for each unit of variance in its weights


class Maximum(NamedTuple):
    values: Floats
    held: Held
    at_bound: bool
    settled: bool = True
    # Columns of (intercept, slopes) whose squares sum to the search's Monte Carlo variance.
    tuning_error: Floats | None = None


def hold(setting: Setting, log_values: Floats) -> Held:
    factors, powers = np.transpose(list(prior_named(setting.name).tuned.values()))
    return Held(*(factors * np.exp(powers * log_values)))


def maximise_marginal(regression: Regression, setting: Setting, seed: int) -> Maximum:
    if isinstance(sampler := setting.part("SAMPLER"), Direct):
        scale_of_sigma = relative_sigma_scale(regression, setting)
        exact = sampler.start(regression, setting.options, scale_of_sigma, 1.0)
        grid = np.linspace(_LOW, _HIGH, 1001)[:, None]
        first, last = (np.log(hold(setting, end).scale) for end in grid[[0, -1]])
        best = grid[exact.log_marginal(np.linspace(first, last, len(grid))).argmax()]
        return _maximum(setting, best)
    best = _start(regression, setting, seed)
    for attempt in range(_ROUNDS):
        rngs = [named_rng(seed, "empirical", attempt, chain) for chain in range(_CHAINS)]
        draws = Reweighting(regression, setting, rngs, best, lambda at: hold(setting, at))
        best = _climb(draws, best)
        settled = draws.gain(best)[0] < _NEGLIGIBLE_GAIN
        if settled:
            break
    slopes = [draws.mean(_climb(draws.of_chain(chain), best)) for chain in range(_CHAINS)]
    spread = (slopes - np.mean(slopes, axis=0)).T / np.sqrt(_CHAINS * (_CHAINS - 1))
    spread = regression.with_kept(spread) * (regression.y_unit / regression.x_unit)[:, None]
    tuning_error = np.vstack([-regression.x_centre @ spread, spread])
    return _maximum(setting, best)._replace(settled=settled, tuning_error=tuning_error)


def _maximum(setting: Setting, best: Floats) -> Maximum:
    return Maximum(np.exp(best), hold(setting, best), bool(np.isin(best, [_LOW, _HIGH]).any()))


def _start(regression: Regression, setting: Setting, seed: int) -> Floats:
    """The middle of a short full-Bayes run. Two parameters start by shrinking equally, as the
    likelihood is too flat to climb where either does nothing."""
    rngs = [named_rng(seed, "empirical", "start", chain) for chain in range(_CHAINS)]
    run = Run(start_chains(regression, setting, rngs), regression.layout, 100)
    run.extend(100)
    sigma, (scale, cap) = run.draws.dispersion[0], run.draws.hyperparameters
    factors, powers = np.transpose(list(prior_named(setting.name).tuned.values()))
    if len(powers) == 2:
        scale = cap = 2 / (1 / scale + 1 / cap)
    sigma_power = setting.part("SAMPLER").sigma_power
    middle = np.median([scale / sigma ** (2 * sigma_power), cap][: len(powers)], axis=(1, 2))
    return np.asarray(np.clip(np.log(middle / factors) / powers, _LOW, _HIGH))


def _climb(draws: Reweighting, start: Floats) -> Floats:
    def loss(at: Floats) -> float:
        gain, variance = draws.gain(at)
        return _CAUTION * variance - gain

    bounds = [(_LOW, _HIGH)] * len(start)
    options = {"eps": 1e-5, "gtol": 3e-3, "ftol": 1e-4}
    found = minimize(loss, start, method="L-BFGS-B", bounds=bounds, options=options)
    return _slide_to_bounds(loss, found.x, found.fun)


def _slide_to_bounds(loss: Callable[[Floats], float], best: Floats, least: float) -> Floats:
    """A likelihood that keeps rising flattens out first, and the optimiser stops short."""
    for index, end in product(range(len(best)), (_LOW, _HIGH)):
        moved = np.where(np.arange(len(best)) == index, end, best)
        if (value := loss(moved)) <= least:
            best, least = moved, value
    return best
