"""The normal linear model under the adaptive prior."""

import math
from dataclasses import replace
from operator import methodcaller

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.layout import Draws, Layout
from priorbench.core.posterior import Posterior, Sampling
from priorbench.core.seeds import named_rng
from priorbench.inference.adaptive import state as s
from priorbench.inference.adaptive.collapsed import BUDGET, Workspace, make_workspace
from priorbench.inference.adaptive.exchanges import Exchange, exchange_members, make_exchange
from priorbench.inference.adaptive.membership import set_candidate_probabilities
from priorbench.inference.adaptive.state import Model, State
from priorbench.inference.adaptive.transition import (
    begin_slopes,
    draw_small_fitted,
    finish_slopes,
    hyperparameters_of,
    transition,
    transitions_for,
    write_hyperparameters,
)
from priorbench.inference.bundles import Bundle, find_bundles, starts_among
from priorbench.inference.running import Map, precision_cautions, run_until_converged
from priorbench.numerics.jit import entry_point
from priorbench.numerics.regression import Regression
from priorbench.numerics.threads import workers
from priorbench.priors.parts.prior import Setting

_WARMUP = 50  # transitions, in each of two windows
# Where columns matter only together, the collapsed moves alone cross from sparse fits to dense.
_LEAST_WITH_BUNDLES = 400_000.0  # multiplications that they may take


@entry_point
def advance(
    rng: np.random.Generator,
    model: Model,
    state: State,
    work: Workspace,
    exchange: Exchange,
    draws: Draws,
    first: int,
    last: int,
    transitions: int,
) -> None:
    """Fill these columns of the draws."""
    for column in range(first, last):
        for _ in range(transitions):
            transition(rng, model, state, work, np.bool_(False))  # type: ignore[arg-type]
            exchange_members(rng, model, state, exchange)
        draw_small_fitted(rng, model, state)
        place = (column - first) % len(state.pending)
        begin_slopes(rng, model, state, draws.coefficients, column, place)
        if place == len(state.pending) - 1 or column == last - 1:
            finish_slopes(model, state, draws.coefficients, column - place, column + 1)
        draws.dispersion[0, column] = math.sqrt(state.shared[s.NOISE])
        write_hyperparameters(state.shared, draws, column)


class Chain:
    def __init__(self, rng: np.random.Generator, model: Model, state: State) -> None:
        least = _LEAST_WITH_BUNDLES if len(model.bundles) else 0.0
        self.arguments = (
            rng,
            model,
            state,
            make_workspace(model, BUDGET, least),
            make_exchange(model),
        )
        self.state, self.transitions = state, 1

    def warm_up(self, transitions: int) -> None:
        self.state.inclusion[:] = 0.0
        advance(*self.arguments, Layout(len(self.state.large)).empty(1), 0, 1, transitions)

    def fill(self, draws: Draws, first: int, last: int, thin: int) -> int:
        advance(*self.arguments, draws, first, last, thin * self.transitions)
        return 0


def rotate(regression: Regression, setting: Setting, bundles: list[Bundle]) -> tuple[Model, Floats]:
    """The model, and its response."""
    values, directions = s.singular_directions(regression.design)
    rotation = regression.design @ directions / values
    response = regression.response @ rotation
    unexplained = regression.response - rotation @ response
    model = s.make_model(
        values,
        directions,
        setting,
        bundles,
        degrees=float(regression.degrees),
        leftover=regression.leftover + float(unexplained @ unexplained),
        sigma_scale=(setting.sigma_scale(regression.y_sd) or 0.0) / regression.y_unit,
    )
    return model, np.pad(response, (0, len(model.squares) - model.rank))


def start_chains(
    regression: Regression, setting: Setting, chains: int, seed: int, each: Map = map
) -> list[Chain]:
    """Half start sparse and half dense, so that R-hat tells if the chains cannot cross."""
    bundles = find_bundles(
        regression.design, regression.response, regression.leftover, regression.degrees
    )
    model, response = rotate(regression, setting, bundles)
    norms = np.sqrt(np.einsum("ji,ji->j", model.columns, model.columns))
    promise = np.abs(model.columns @ response) / np.maximum(norms, 1e-300)
    signal, noise = model.degrees / np.mean(norms**2), regression.total / model.degrees / 2
    started = []
    for index, bundle in enumerate(starts_among(bundles, chains)):
        rng, large = named_rng(seed, "chain", index), np.zeros(regression.p)
        if bundle:
            of_small, of_large, members = s.start_in(bundle, math.sqrt(noise))
            large[:] = bundle.slopes
        else:
            of_small, of_large, members = s.dispersed_start(rng, promise, signal, index % 2 == 0)
            sd = math.sqrt(noise * math.exp(of_large))
            large[members] = rng.normal(0, sd, len(members)) / 100
        shared = np.array([of_small, of_large, len(members), noise, 1.0])
        state = s.make_state(model, shared, large)._replace(response=response)
        started.append(Chain(rng, model, state))
    # The first window forgets the start, and the second finds which columns are likely to be large.
    for _ in range(2):
        list(each(methodcaller("warm_up", _WARMUP), started))
    set_candidate_probabilities(model, [chain.state for chain in started], _WARMUP)
    for chain in started:
        chain.transitions = transitions_for(model)
    return started


def sample(regression: Regression, setting: Setting, sampling: Sampling, seed: int) -> Posterior:
    rows, p = regression.design.shape

    def in_user_units(draws: Draws) -> Posterior:
        return regression.to_user_units(draws, named_rng(seed, "intercept"))

    with workers(sampling.cores) as each:
        chains = start_chains(regression, setting, sampling.chains, seed, each)
        operations = 10.0 * p * (rows + 50)
        run, convergence = run_until_converged(
            chains, regression.layout, operations, sampling, each, in_user_units
        )
        del chains, run.chains  # the rotated columns are as large as the data
        posterior = replace(
            in_user_units(run.draws),
            hyperparameters=hyperparameters_of(run.draws),
            convergence=convergence,
        )
    imprecise = precision_cautions(posterior.dispersions, regression.y_sd)
    return posterior.with_cautions(imprecise, fatal=True)
