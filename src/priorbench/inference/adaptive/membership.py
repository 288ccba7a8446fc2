"""Which slopes have a large part.

Of thousands of columns, few are ever likely to have one. So the moves visit only a random set of
candidates: the columns that have a large part, and each other one with the chance that the warm-up
gave it. Given that set, a column's odds are divided by its chance, which keeps the moves exact.
"""

import math
from collections.abc import Sequence

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.adaptive import state as s
from priorbench.inference.adaptive.state import Model, State
from priorbench.numerics import elementary
from priorbench.numerics.elimination import add_multiple, dot
from priorbench.numerics.jit import kernel, large_kernel

# Of a large part's square over its error's. The sweep moves the fainter ones well enough.
_FAINT, _CLEAR = 2.0, 10.0
_NO_CHANCE = 45.0  # in logs, below the best: less than the generator can resolve
_LEAST_PROBABILITY, _FEWEST_CANDIDATES = 0.01, 40


def set_candidate_probabilities(model: Model, states: Sequence[State], sweeps: int) -> None:
    """Set each column's chance of being a candidate, from so many sweeps of each chain."""
    inclusion = sum(state.inclusion for state in states) / (len(states) * sweeps)
    least = max(_LEAST_PROBABILITY, _FEWEST_CANDIDATES / len(model.candidate_probabilities))
    # The root is generous to columns that the warm-up saw little of.
    model.candidate_probabilities[:] = np.minimum(np.maximum(1.5 * np.sqrt(inclusion), least), 1.0)


@large_kernel
def draw_candidates(rng: np.random.Generator, model: Model, state: State) -> int:
    """One uniform number serves a whole run of columns that are passed over."""
    count, passed_over, mark = 0, 1.0, rng.random()
    for j in range(len(state.large)):
        if state.large[j] == 0.0 and model.candidate_probabilities[j] < 1.0:
            passed_over *= 1.0 - model.candidate_probabilities[j]
            if passed_over > mark:
                continue
            passed_over, mark = 1.0, rng.random()
        state.candidates[count] = j
        count += 1
    return count


@kernel
def score_and_information(column: Floats, residual: Floats, weights: Floats) -> tuple[float, float]:
    score = information = 0.0
    for i in range(len(column)):
        score += column[i] * residual[i]
        information += column[i] * column[i] * weights[i]
    return score, information


@large_kernel
def prior_odds(constants: Floats, small: float, each: float, others: int, p: int) -> float:
    """That one more slope is large, if `each` is the log variance that every large part keeps."""
    gain = s.log_prior(constants, small, each + math.log(others + 1.0))
    gain -= s.log_prior(constants, small, each + math.log(others))
    return others / (p - others) * math.exp(gain)


@large_kernel
def sweep(
    rng: np.random.Generator, model: Model, state: State, candidates: Integers, backwards: bool
) -> None:
    """Draw whether each slope has a large part, with it integrated out, and then the part."""
    shared, weights, fitted, p = state.shared, state.weights, state.fitted, len(state.large)
    residual, odds_by_count, count = state.by_row, state.by_column[0], int(shared[s.COUNT])
    variance, noise = s.large_variance(shared, shared[s.LARGE], count), shared[s.NOISE]
    each, sharpness = shared[s.LARGE] - math.log(count), 0.5 / noise
    for i in range(len(residual)):
        # The fit is summed afresh, so that rounding errors do not pile up in it.
        residual[i], fitted[i] = weights[i] * (state.response[i] - fitted[i]), 0.0
    for others in range(len(candidates)):
        odds_by_count[others] = -1.0
    for step in range(len(candidates)):
        j = candidates[len(candidates) - 1 - step if backwards else step]
        column, old = model.columns[j], state.large[j]
        score, information = score_and_information(column, residual, weights)
        score += information * old
        shrinkage, others = 1.0 / (1.0 + variance * information), count - (old != 0.0)
        is_large = True
        if others:
            if odds_by_count[others] < 0.0:
                odds_by_count[others] = prior_odds(
                    model.constants, shared[s.SMALL], each, others, p
                )
            evidence = elementary.exp(sharpness * score * score * variance * shrinkage)
            odds = odds_by_count[others] * evidence * math.sqrt(shrinkage)
            is_large = (
                rng.random() * (model.candidate_probabilities[j] + odds)
                > model.candidate_probabilities[j]
            )
            state.inclusion[j] += 1.0 - 1.0 / (1.0 + odds)
        else:
            state.inclusion[j] += 1.0
        if is_large or old != 0.0:
            new, spread = 0.0, variance * shrinkage
            if is_large:
                new = score * spread + math.sqrt(noise * spread) * s.normal(rng)
            for i in range(len(residual)):
                residual[i] -= (new - old) * weights[i] * column[i]
                fitted[i] += new * column[i]
            state.large[j], count = new, others + is_large
    shared[s.COUNT], shared[s.LARGE] = count, each + math.log(count)


@large_kernel
def pick(rng: np.random.Generator, chances: Floats) -> int:
    """An index in proportion to its entry, or -1 if all are 0."""
    total, picked = 0.0, -1
    for j in range(len(chances)):
        total += chances[j]
    mark = rng.random() * total
    for j in range(len(chances)):
        if chances[j] > 0.0 and mark >= 0.0:
            picked, mark = j, mark - chances[j]
    return picked


@large_kernel
def relocate(rng: np.random.Generator, model: Model, state: State, candidates: Integers) -> None:
    """Lift one large part, and set it down, with either sign, on any candidate that has none.

    One of several near-copies carries their common effect, and the sweep would seldom hand it on.
    This is a Gibbs step, so it needs no table of the columns' correlations.
    """
    large, weights, residual, noise = (
        state.large,
        state.weights,
        state.by_row,
        state.shared[s.NOISE],
    )
    chances, sign_log_odds = state.by_column[0, : len(candidates)], state.by_column[1]
    usual_precision = dot(weights, model.squares) / (len(large) * noise)
    for a in range(len(candidates)):
        strength = large[candidates[a]] ** 2 * usual_precision
        chances[a] = min(strength, _CLEAR) if strength > _FAINT else 0.0
    picked = pick(rng, chances)
    if picked < 0:
        return
    lifted = candidates[picked]
    size, peak = abs(large[lifted]), -math.inf
    add_multiple(state.fitted, -large[lifted], model.columns[lifted])
    large[lifted] = 0.0
    for i in range(len(residual)):
        residual[i] = weights[i] * (state.response[i] - state.fitted[i])
    for a in range(len(candidates)):
        chances[a] = -math.inf
        if large[candidates[a]] == 0.0:
            score, information = score_and_information(
                model.columns[candidates[a]], residual, weights
            )
            sign_log_odds[a] = 2.0 * size * score / noise
            chances[a] = size * (abs(score) - 0.5 * size * information) / noise
            peak = max(peak, chances[a])
    for a in range(len(candidates)):
        gap, chances[a] = chances[a] - peak, 0.0
        if gap > -_NO_CHANCE:
            of_both_signs = 1.0 + elementary.exp(-abs(sign_log_odds[a]))
            chances[a] = (
                elementary.exp(gap) * of_both_signs / model.candidate_probabilities[candidates[a]]
            )
    picked = pick(rng, chances)
    is_positive = rng.random() * (1.0 + math.exp(-sign_log_odds[picked])) < 1.0
    large[candidates[picked]] = size if is_positive else -size
    add_multiple(state.fitted, large[candidates[picked]], model.columns[candidates[picked]])
