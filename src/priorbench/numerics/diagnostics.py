"""Rank-normalised R-hat and effective sample sizes (Vehtari et al. 2021).

ArviZ takes longer to diagnose a fit than the samplers take to make it, so these are compiled. The
tests hold them to ArviZ's values. Draws are laid out as parameter x chain x draw.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from priorbench.core.arrays import Floats, Integers
from priorbench.numerics.elimination import dot
from priorbench.numerics.jit import entry_point, kernel

MOST_RHAT = 1.01
_TAIL = 0.05
_VALUES_AT_ONCE = 200_000


class Diagnostics(NamedTuple):
    rhat: Floats  # the larger of the bulk and the folded split R-hat
    bulk_ess: Floats
    tail_ess: Floats  # the smaller of those of the 5% and the 95% quantile


def rhat_and_ess(draws: Floats) -> tuple[Floats, Floats]:
    """What convergence is judged by. The ESS is the smaller of the bulk's, on which a mean rests,
    and the tails', on which an interval does."""
    found = diagnose(draws)
    return found.rhat, np.minimum(found.bulk_ess, found.tail_ess)


def diagnose(draws: Floats) -> Diagnostics:
    result = np.empty((3, len(draws)))
    step = max(_VALUES_AT_ONCE // draws[0].size, 1)
    for start in range(0, len(draws), step):
        halves = _split(draws[start : start + step])
        pooled = halves.reshape(len(halves), -1)
        scores = _normal_scores(pooled.shape[1])
        result[:, start : start + step] = _diagnose(
            pooled, np.argsort(pooled), scores, halves.shape[1]
        )
    return Diagnostics(*result)


def mean_error(draws: Floats) -> Floats:
    """The Monte Carlo standard error of each parameter's mean."""
    errors = np.zeros(len(draws))
    for index, parameter in enumerate(draws):
        unit = np.abs(parameter).max()
        if np.ptp(parameter) > 0:
            scaled = parameter / unit
            errors[index] = unit * scaled.std(ddof=1) / math.sqrt(_raw_ess(_split(scaled[None])[0]))
    return errors


def unconverged_warning(rhat: Floats, ess: Floats, target: int, iterations: int) -> str:
    return (
        f"The chains have not converged after {iterations:,} iterations each: the largest R-hat is "
        f"{rhat.max():.3f} (wanted {MOST_RHAT} at most) and the smallest ESS is {ess.min():.0f} "
        f"(wanted {target}, in the bulk and in the tails). Do not rely on these estimates. Raise "
        "--max-iterations, try another prior, or drop predictors that cannot matter."
    )


def _split(draws: Floats) -> Floats:
    half = draws.shape[2] // 2
    halves = np.concatenate([draws[..., :half], draws[..., -half:]], axis=1, dtype=np.float64)
    return np.ascontiguousarray(halves)


@lru_cache(maxsize=32)
def _normal_scores(count: int) -> Floats:
    """The score of each possible rank: ties make half ranks."""
    return np.asarray(ndtri((np.arange(2, 2 * count + 1) / 2 - 0.375) / (count + 0.25)))


@entry_point
def _raw_ess(chains: Floats) -> float:
    within, pooled = _centre(chains)
    return _ess(chains, within, pooled)


@entry_point
def _diagnose(pooled: Floats, orders: Integers, scores: Floats, chains: int) -> Floats:
    count = pooled.shape[1]
    result, normalised = np.empty((3, len(pooled))), np.empty(count)
    by_chain = normalised.reshape(chains, count // chains)
    ordered, distances, folded_order = np.empty(count), np.empty(count), np.empty(count, np.int64)
    for index in range(len(pooled)):
        values, order = pooled[index], orders[index]
        for rank in range(count):
            ordered[rank] = values[order[rank]]
        _normalise(ordered, order, scores, normalised)
        within, variance = _centre(by_chain)
        result[1, index] = _ess(by_chain, within, variance)
        _fold(ordered, order, distances, folded_order)
        _normalise(distances, folded_order, scores, normalised)
        folded_within, folded_variance = _centre(by_chain)
        result[0, index] = math.sqrt(max(variance / within, folded_variance / folded_within))
        low, high = ordered[int(_TAIL * (count - 1))], ordered[int((1 - _TAIL) * (count - 1))]
        result[2, index] = min(
            _ess_below(values, low, by_chain), _ess_below(values, high, by_chain)
        )
    return result


@kernel
def _ess_below(values: Floats, cut: float, work: Floats) -> float:
    """The ESS of the share of values that are at most `cut`. `work` is chain x draw."""
    chains, length = work.shape
    for chain in range(chains):
        for i in range(length):
            work[chain, i] = values[chain * length + i] <= cut
    within, pooled = _centre(work)
    return _ess(work, within, pooled) if pooled > 0.0 else float(work.size)


@kernel
def _normalise(ordered: Floats, order: Integers, scores: Floats, target: Floats) -> None:
    first = 0
    for last in range(len(ordered)):
        if last + 1 == len(ordered) or ordered[last + 1] != ordered[last]:
            for rank in range(first, last + 1):
                target[order[rank]] = scores[first + last]
            first = last + 1


@kernel
def _fold(ordered: Floats, order: Integers, distances: Floats, folded_order: Integers) -> None:
    """Sort the distances from the median by merging the two sorted halves."""
    count = len(ordered)
    median = 0.5 * (ordered[count // 2 - 1] + ordered[count // 2])
    low, high = 0, count - 1
    for rank in range(count - 1, -1, -1):
        below, above = abs(median - ordered[low]), abs(ordered[high] - median)
        take_low = below > above
        distances[rank] = max(below, above)
        folded_order[rank] = order[low if take_low else high]
        low += take_low
        high -= not take_low


@kernel
def _centre(chains: Floats) -> tuple[float, float]:
    """Centre each chain in place; return the within-chain and the pooled variance."""
    count, length = chains.shape
    squares, grand_mean, between = 0.0, 0.0, 0.0
    for index in range(count):
        chain, mean = chains[index], 0.0
        for i in range(length):
            mean += chain[i]
        mean /= length
        for i in range(length):
            chain[i] -= mean
        squares += dot(chain, chain)
        between += (mean - grand_mean) ** 2 * index / (index + 1)
        grand_mean += (mean - grand_mean) / (index + 1)
    return squares / (count * (length - 1)), squares / (count * length) + between / (count - 1)


@kernel
def _autocorrelation(chains: Floats, lag: int, within: float, pooled: float) -> float:
    total = 0.0
    for index in range(len(chains)):
        total += dot(chains[index, lag:], chains[index])
    return 1.0 - (within - total / chains.size) / pooled


@kernel
def _ess(chains: Floats, within: float, pooled: float) -> float:
    """Geyer's initial monotone sequence, on centred chains."""
    even, odd = 1.0, _autocorrelation(chains, 1, within, pooled)
    lag, ceiling, time = 1, math.inf, -1.0
    while lag < chains.shape[1] - 3 and even + odd > 0.0:
        ceiling = min(ceiling, even + odd)
        time += 2.0 * ceiling
        even = _autocorrelation(chains, lag + 1, within, pooled)
        odd = _autocorrelation(chains, lag + 2, within, pooled)
        lag += 2
    if even > 0.0 or even + odd >= 0.0:
        time += even
    return chains.size / max(time, 1.0 / math.log10(chains.size))
