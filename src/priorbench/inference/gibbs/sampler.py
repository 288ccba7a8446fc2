"""Run a fit's chains until they have converged, or have reached the cap."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.errors import InputError
from priorbench.core.posterior import Posterior, Sampling
from priorbench.core.seeds import named_rng
from priorbench.inference.gibbs.chains import WARMUP, Chain, Held, start_chains
from priorbench.numerics.diagnostics import MOST_RHAT, rhat_and_ess, unconverged_warning
from priorbench.numerics.rank import EXACT_FIT
from priorbench.numerics.regression import Regression
from priorbench.numerics.threads import workers
from priorbench.priors.parts.prior import Setting

_FIRST_CHECK = 200
_GROWTH = 1.25
_USUAL_CAP = 25_000
_OPERATIONS_CAP = 6e11  # for each chain: about a minute on one core
_USUAL_VALUES, _MOST_VALUES = 32_000_000, 250_000_000
_PRECISION_WARNING = (
    "The data are fitted almost without noise, to the limit of floating point, so σ and the "
    "intervals cannot be trusted. Look for a column computed from the response, or for duplicates."
)


class Run:
    """The draws so far. When the store is full it keeps every other draw, so memory is bounded."""

    def __init__(self, chains: list[Chain], p: int, capacity: int) -> None:
        self.chains, self.p, self.capacity = chains, p, capacity
        self.store = np.empty((len(chains), p + 3, 0))
        self.length, self.thin, self.iterations, self.strained = 0, 1, 0, 0

    def extend(self, iterations: int, each: Callable[..., Iterator[Any]] = map) -> None:
        while self.length + iterations // self.thin > self.capacity:
            for chain_store in self.store:
                kept = chain_store[:, (self.length + 1) % 2 : self.length : 2].copy()
                chain_store[:, : kept.shape[1]] = kept
            self.length, self.thin = (self.length + 1) // 2, 2 * self.thin
        first, last = self.length, self.length + max(iterations // self.thin, 1)
        if last > self.store.shape[2]:
            grown = np.empty((*self.store.shape[:2], max(min(3 * last, self.capacity), last)))
            grown[..., :first] = self.store[..., :first]
            self.store = grown
        self.strained += sum(
            each(
                lambda chain, out: chain.fill(out, first, last, self.thin), self.chains, self.store
            )
        )
        self.length, self.iterations = last, self.iterations + (last - first) * self.thin

    @property
    def draws(self) -> Floats:
        """(β, σ, scale, cap) x chain x draw. A long run extends its warm-up to a tenth."""
        start = max(self.iterations // 10 - WARMUP, 0) // self.thin
        return self.store[..., start : self.length].transpose(1, 0, 2)


def default_cap(regression: Regression, ess: int) -> int:
    """Iterations for each chain. A count and not a time, so that results repeat."""
    rows, p = regression.design.shape
    affordable = _OPERATIONS_CAP / (p * (4.0 * rows**2 + 2000.0))
    return int(min(max(affordable, 1000.0), _USUAL_CAP) * max(ess / 400, 1.0))


def sample(
    regression: Regression,
    setting: Setting,
    sampling: Sampling,
    seed: int,
    held: Held | None = None,
) -> Posterior:
    p, cap = regression.p, sampling.max_iterations or default_cap(regression, sampling.ess)
    capacity = _capacity(p, sampling)
    with workers(sampling.cores) as each:
        rngs = [named_rng(seed, "chain", chain) for chain in range(sampling.chains)]
        run = Run(start_chains(regression, setting, rngs, held), p, capacity)
        rhat, ess = np.full(p + 1, np.inf), np.zeros(p + 1)
        wanted = max(_FIRST_CHECK, math.ceil(_GROWTH * sampling.ess / sampling.chains))
        while True:
            run.extend(min(wanted, cap) - run.iterations, each)
            at_cap = run.iterations + run.thin > cap
            converged = _check(run.draws[: p + 1], rhat, ess, sampling.ess, thorough=at_cap)
            if converged or at_cap:
                break
            if sampling.progress:
                status = f"Sampling: R-hat {rhat[rhat < np.inf].max(initial=1):.3f}"
                sampling.progress(status, run.iterations / cap)
            wanted = math.ceil(_GROWTH * run.iterations)
        draws = regression.to_user_units(run.draws[: p + 1], named_rng(seed, "intercept"))
    warnings = []
    if not converged:
        warnings.append(unconverged_warning(rhat, ess, sampling.ess, run.iterations))
    vanishing = np.quantile(draws[-1], 0.01) < 0.1 * EXACT_FIT * regression.y_sd
    if vanishing or run.strained > 0.002 * run.iterations * sampling.chains:
        warnings.append(_PRECISION_WARNING)
    return Posterior(draws, not warnings, rhat.max(), ess.min(), run.iterations, warnings)


def _capacity(p: int, sampling: Sampling) -> int:
    usual = min(max(_USUAL_VALUES // (p + 3), 4000), 16_000)
    draws = max(usual, 4 * sampling.ess)
    if draws * (p + 3) > _MOST_VALUES:
        raise InputError(
            f"An ESS of {sampling.ess:,} for {p:,} predictors needs over 2 GB of draws. "
            f"Ask for at most {_MOST_VALUES // (4 * (p + 3)):,}."
        )
    return max(draws // sampling.chains, 2 * _FIRST_CHECK)


def _check(draws: Floats, rhat: Floats, ess: Floats, target: int, thorough: bool) -> bool:
    """Update rhat and ess in place, likeliest failures first; stop at one unless `thorough`."""
    # σ comes last in the draws and mixes worst, so ties go to it.
    order: Integers = np.argsort(np.maximum((rhat - 1) / (MOST_RHAT - 1), target / (ess + 1)))[::-1]
    passed, start, count = True, 0, 2
    while start < len(order) and (passed or thorough):
        batch = order[start : start + count]
        rhat[batch], ess[batch] = rhat_and_ess(draws[batch])
        passed &= bool(np.all((rhat[batch] <= MOST_RHAT) & (ess[batch] >= target)))
        start, count = start + count, min(4 * count, 64)
    return passed
