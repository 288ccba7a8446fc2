"""One transition of a rotated regression, and the slopes that a state stands for."""

import math

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.layout import LARGE_COUNT, LARGE_SHARE, Draws
from priorbench.inference.adaptive import state as s
from priorbench.inference.adaptive.collapsed import Workspace, move_collapsed
from priorbench.inference.adaptive.membership import draw_candidates, relocate, sweep
from priorbench.inference.adaptive.state import Model, State
from priorbench.inference.adaptive.variances import move_variances
from priorbench.numerics.elimination import add_multiple, dot
from priorbench.numerics.jit import large_kernel

_MEMBERSHIP, _VARIANCES, _COLLAPSED, _MOVES = range(4)
_MOST_TRANSITIONS = 12  # as thousands of R-hats need some hundred draws, however well they mix


def transitions_for(model: Model) -> int:
    """In one iteration: so many that they take about as long as storing and diagnosing its
    draw. Short of that, most of the time would go on draws that add little."""
    p, rows = model.columns.shape
    of_draw, of_transition = (
        p * (rows + 250),
        4000 + model.candidate_probabilities.sum() * (rows + 70) + 10 * p,
    )
    return int(np.clip(of_draw / of_transition, 1, _MOST_TRANSITIONS))


@large_kernel
def transition(
    rng: np.random.Generator, model: Model, state: State, work: Workspace, backwards: bool
) -> None:
    """At a known noise, going backwards half the time makes this reversible."""
    s.find_weights(model, state.shared, state.shared[s.SMALL], state.weights)
    for step in range(_MOVES):
        move = _MOVES - 1 - step if backwards else step
        if move == _MEMBERSHIP:
            candidates = state.candidates[: draw_candidates(rng, model, state)]
            relocate(rng, model, state, candidates)
            sweep(rng, model, state, candidates, backwards)
            relocate(rng, model, state, candidates)
        elif move == _VARIANCES:
            move_variances(rng, model, state, backwards)
        else:
            move_collapsed(rng, model, state, work, backwards)


@large_kernel
def draw_small_fitted(rng: np.random.Generator, model: Model, state: State) -> None:
    shared = state.shared
    variance = shared[s.UNIT] * math.exp(shared[s.SMALL]) / len(state.large)
    for i in range(model.rank):
        share = variance * model.squares[i] * state.weights[i]
        mean = share * (state.response[i] - state.fitted[i])
        state.small_fitted[i] = mean + math.sqrt(shared[s.NOISE] * share) * s.normal(rng)


@large_kernel
def begin_slopes(
    rng: np.random.Generator, model: Model, state: State, slopes: Floats, column: int, place: int
) -> None:
    """The large parts, and small parts from their prior, which `finish_slopes` must then bring to
    their sum in each row. That is kept at this `place` among the pending draws."""
    shared, p = state.shared, len(state.large)
    sd = math.sqrt(shared[s.NOISE] * shared[s.UNIT] * math.exp(shared[s.SMALL]) / p)
    for i in range(len(state.fitted)):
        state.pending[place, i] = state.small_fitted[i] + state.fitted[i]
    for j in range(p):
        slopes[j, column] = state.large[j]
        # With as many rows as columns, those sums leave the prior nothing to decide.
        if model.rank < p:
            slopes[j, column] += sd * s.normal(rng)


@large_kernel
def finish_slopes(model: Model, state: State, slopes: Floats, first: int, last: int) -> None:
    """Of several draws at once, as a wide design takes longer to fetch than to multiply."""
    gaps = state.pending
    for j in range(len(slopes)):
        for column in range(first, last):
            if slopes[j, column]:
                add_multiple(gaps[column - first], -slopes[j, column], model.columns[j])
    for place in range(last - first):
        for i in range(model.rank):
            gaps[place, i] /= model.squares[i]
    for j in range(len(slopes)):
        for column in range(first, last):
            slopes[j, column] += dot(model.columns[j], gaps[column - first])


@large_kernel
def write_hyperparameters(shared: Floats, draws: Draws, column: int) -> None:
    draws.hyperparameters[LARGE_COUNT, column] = shared[s.COUNT]
    odds_of_small = math.exp(shared[s.SMALL] - shared[s.LARGE])
    draws.hyperparameters[LARGE_SHARE, column] = 1.0 / (1.0 + odds_of_small)


def hyperparameters_of(draws: Draws) -> dict[str, Floats]:
    """The number of large slopes, k, and their share of the signal, ρ."""
    count, share = draws.hyperparameters[[LARGE_COUNT, LARGE_SHARE]]
    return {"large_count": count, "large_share": share}
