"""Give a slope a large part, or take it away, by the true likelihood.

A cautious surrogate makes every slope look more certain than it is, so one that has fitted noise
would stay large for long. Along one column no caution is needed.
"""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.inference.adaptive import state as s
from priorbench.inference.adaptive.membership import draw_candidates, prior_odds
from priorbench.inference.adaptive.point import Data, Point, evaluate
from priorbench.inference.adaptive.state import Model, State
from priorbench.numerics import elementary
from priorbench.numerics.elimination import add_multiple, copy
from priorbench.numerics.jit import kernel, large_kernel

# Of a large part's variance, times the information on it. The surrogate switches fainter ones well.
_FAINT = 1.0


@kernel
def _offer(
    column: Floats, scores: Floats, part: float, variance: float
) -> tuple[float, float, float]:
    """The Bayes factor for a large part, and its mean and variance, if the log likelihood were a
    parabola. Its curvature is taken from the squares of the rows' scores."""
    score = information = 0.0
    for i in range(len(column)):
        own = column[i] * scores[i]
        score, information = score + own, information + own * own
    score, spread = score + information * part, variance / (1.0 + variance * information)
    factor = elementary.exp(0.5 * score * score * spread) * math.sqrt(spread / variance)
    return factor, score * spread, spread


@large_kernel
def switch_large_parts(
    rng: np.random.Generator, model: Model, state: State, data: Data, point: Point, likelihood: Any
) -> None:
    """Each large part keeps its variance, as in `membership.sweep`."""
    shared, p, fixed, dispersion = (
        state.shared,
        len(state.large),
        len(data.precisions),
        point.dispersion[0],
    )
    count = int(shared[s.COUNT])
    each = shared[s.LARGE] - math.log(count)
    variance = (data.latent_sd or dispersion) ** 2 * math.exp(each)
    if variance * data.information * dispersion**data.dispersion_power < _FAINT:
        return
    candidates, odds_by_count = (
        state.candidates[: draw_candidates(rng, model, state)],
        state.by_column[0],
    )
    for others in range(len(candidates)):
        odds_by_count[others] = -1.0
    for j in candidates:
        now, column, old = point.current[0], data.columns[j], state.large[j]
        others = count - (old != 0.0)
        if not others:
            continue
        if odds_by_count[others] < 0.0:
            odds_by_count[others] = prior_odds(model.constants, shared[s.SMALL], each, others, p)
        of_prior = odds_by_count[others] / model.candidate_probabilities[j]
        factor, mean, spread = _offer(column, point.scores[now], old, variance)
        odds = of_prior * factor
        if (rng.random() * (1.0 + odds) > 1.0) == (old != 0.0):
            continue
        new = 0.0 if old else mean + math.sqrt(spread) * s.normal(rng)
        copy(point.eta[1 - now], point.eta[now], 1.0)
        add_multiple(point.eta[1 - now], new - old, column)
        gain = evaluate(data, point, 1 - now, likelihood, dispersion) - point.log_densities[now]
        # The odds of proposing to add it, from where it is absent, and to drop it.
        if old:
            factor, mean, spread = _offer(column, point.scores[1 - now], 0.0, variance)
            absent, present, part = of_prior * factor, odds, old
        else:
            absent, part = odds, new
            present = of_prior * _offer(column, point.scores[1 - now], new, variance)[0]
        of_adding = math.log(of_prior * (1.0 + 1.0 / absent) / (1.0 + present))
        of_adding += 0.5 * (
            (part - mean) ** 2 / spread - part**2 / variance + math.log(spread / variance)
        )
        if s.accept(rng, gain - of_adding if old else gain + of_adding):
            copy(point.coordinates[1 - now], point.coordinates[now], 1.0)
            add_multiple(point.coordinates[1 - now, fixed:], new - old, model.columns[j])
            add_multiple(state.fitted, new - old, model.columns[j])
            point.current[0], state.large[j], count = 1 - now, new, others + (new != 0.0)
    shared[s.COUNT], shared[s.LARGE] = count, each + math.log(count)
