"""Run a fit's chains until they have converged, or have reached the cap."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, repeat
from typing import Any, Protocol

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.errors import InputError
from priorbench.core.layout import Draws, Layout
from priorbench.core.posterior import Caution, Convergence, Posterior, Sampling
from priorbench.numerics.diagnostics import MOST_RHAT, rhat_and_ess, unconverged_warning
from priorbench.numerics.rank import EXACT_FIT

WARMUP = 100
Map = Callable[..., Iterator[Any]]
Told = Callable[[float], None]
_FIRST_CHECK = 200
_GROWTH = 1.25
_USUAL_CAP = 25_000
_OPERATIONS_CAP = 6e11  # for each chain: about a minute on one core
_OPERATIONS_A_PIECE = 2e9
_USUAL_VALUES, _MOST_VALUES = 32_000_000, 250_000_000
_PRECISION_WARNING = (
    "The data are fitted almost without noise, to the limit of floating point, so σ and the "
    "intervals cannot be trusted. Look for a column computed from the response, or for duplicates."
)


class Chain(Protocol):
    def fill(self, draws: Draws, first: int, last: int, thin: int) -> int:
        """Fill these columns of the draws, and count the steps that were short of precision."""


def _fill(chain: Chain, *arguments: Any) -> int:
    return chain.fill(*arguments)


class Run:
    """The draws so far. When the store is full it keeps every other draw, so memory is bounded."""

    def __init__(self, chains: Sequence[Chain], layout: Layout, capacity: int) -> None:
        self.chains, self.layout, self.capacity = chains, layout, capacity
        self.store = np.empty((len(chains), layout.size, 0))
        self.length, self.thin, self.iterations, self.strained = 0, 1, 0, 0

    def extend(
        self, iterations: int, each: Map = map, told: Told | None = None, pieces: int = 1
    ) -> None:
        """After each of the pieces, `told` hears what share of them is done."""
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
        for start, end in pairwise(np.unique(np.linspace(first, last, pieces + 1).astype(int))):
            span = repeat(int(start)), repeat(int(end)), repeat(self.thin)
            self.strained += sum(
                each(_fill, self.chains, map(self.layout.named, self.store), *span)
            )
            if told:
                told((end - first) / (last - first))
        self.length, self.iterations = last, self.iterations + (last - first) * self.thin

    @property
    def values(self) -> Floats:
        """Parameter x chain x draw, after a tenth of a long run."""
        start = max(self.iterations // 10 - WARMUP, 0) // self.thin
        return self.store[..., start : self.length].transpose(1, 0, 2)

    @property
    def draws(self) -> Draws:
        return self.layout.named(self.values)


def run_until_converged(
    chains: Sequence[Chain],
    layout: Layout,
    operations: float,
    sampling: Sampling,
    each: Map,
    in_user_units: Callable[[Draws], Posterior],
    patience: float = 1.0,
) -> tuple[Run, Convergence]:
    """The default cap comes from the `operations` of an iteration, not from a clock, so that
    results repeat. If the user's slopes or sds are not the sampler's, they must pass too."""
    affordable = patience * min(max(_OPERATIONS_CAP / operations, 1000.0), _USUAL_CAP)
    cap = sampling.max_iterations or int(affordable * max(sampling.ess / 400, 1.0))
    run = Run(chains, layout, _capacity(layout, sampling))
    rhat, ess = np.full(layout.monitored, np.inf), np.zeros(layout.monitored)
    wanted = max(_FIRST_CHECK, math.ceil(_GROWTH * sampling.ess / sampling.chains))
    while True:
        more = min(wanted, cap) - run.iterations
        told = partial(_tell, sampling, rhat, ess, run.iterations, more, cap)
        run.extend(more, each, told, math.ceil(more * operations / _OPERATIONS_A_PIECE))
        at_cap = run.iterations + run.thin > cap
        converged = _check(run.values[: layout.monitored], rhat, ess, sampling.ess, thorough=at_cap)
        all_rhat, all_ess = rhat, ess
        if converged and (sampling.reported or layout.group_parameters > 1):
            own = in_user_units(run.draws)
            coefficients = (
                sampling.reported(own.coefficients) if sampling.reported else own.coefficients
            )
            reported = replace(own, coefficients=coefficients[1:]).parameters
            reported = reported[np.ptp(reported, axis=(1, 2)) > 0]
            more_rhat, more_ess = np.full(len(reported), np.inf), np.zeros(len(reported))
            converged = _check(reported, more_rhat, more_ess, sampling.ess, thorough=at_cap)
            all_rhat, all_ess = np.append(rhat, more_rhat), np.append(ess, more_ess)
        if converged or at_cap:
            break
        wanted = math.ceil(_GROWTH * run.iterations)
    cautions = []
    if not converged:
        message = unconverged_warning(all_rhat, all_ess, sampling.ess, run.iterations)
        cautions.append(Caution("unconverged", message))
    return run, Convergence(
        converged, all_rhat.max(), all_ess.min(), run.iterations, cautions=cautions
    )


def precision_cautions(sigma: Floats, y_sd: float, strained: bool = False) -> list[Caution]:
    """For a linear fit whose σ is lost in rounding error, or whose steps were short of digits."""
    if strained or np.quantile(sigma, 0.01) < 0.1 * EXACT_FIT * y_sd:
        return [Caution("precision", _PRECISION_WARNING)]
    return []


def _tell(
    sampling: Sampling, rhat: Floats, ess: Floats, before: int, more: int, cap: int, share: float
) -> None:
    """The share of the first round; later, of the iterations that the last check calls for."""
    if not sampling.progress:
        return
    if not before:
        sampling.progress("Sampling to the first check", share)
        return
    least, worst = ess[rhat < np.inf].min(initial=sampling.ess), rhat[rhat < np.inf].max(initial=1)
    shortfall = max(sampling.ess / max(least, 1.0), (worst - 1) / (MOST_RHAT - 1))
    needed = min(max(before * shortfall, before + more), cap)
    status = f"Sampling: R-hat {worst:.3f}, ESS {least:.0f} of {sampling.ess}"
    sampling.progress(status, (before + share * more) / needed)


def _capacity(layout: Layout, sampling: Sampling) -> int:
    usual = min(max(_USUAL_VALUES // layout.size, 4000), 16_000)
    draws = max(usual, 4 * sampling.ess)
    if draws * layout.size > _MOST_VALUES:
        raise InputError(
            f"An ESS of {sampling.ess:,} for {layout.coefficients:,} predictors needs over 2 GB of "
            f"draws. Ask for at most {_MOST_VALUES // (4 * layout.size):,}."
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
