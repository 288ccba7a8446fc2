"""Start the chains of one fit, tune them, and advance them."""

import math
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.layout import GLOBAL_SCALE, VARIANCE_CAP, Draws
from priorbench.inference.bundles import starts_among
from priorbench.inference.clusters.moves import move_effects
from priorbench.inference.clusters.state import Block
from priorbench.inference.gibbs.swaps import Partners, find_partners, no_partners
from priorbench.inference.glm import scales, single
from priorbench.inference.glm import state as s
from priorbench.inference.glm.bundles import bundles_at, with_bundle
from priorbench.inference.glm.curvature import curvature_at, negligible_variance
from priorbench.inference.glm.hamiltonian import move_coefficients
from priorbench.inference.glm.mode import starting_points
from priorbench.inference.glm.problem import Points, Problem
from priorbench.inference.glm.running import rows_starter
from priorbench.inference.glm.state import Curvature, Data, Model, State
from priorbench.numerics.elimination import add_multiple, multiply, padded
from priorbench.numerics.jit import entry_point
from priorbench.priors.parts.steps import Sampler, no_draws, no_update


class Slopes(NamedTuple):
    """The prior of the shrunk slopes."""

    sampler: Sampler
    constants: list[float]
    groups: tuple[int, ...]
    scale: float = 1.0  # at σ = 1, unless the sampler's is free


@entry_point
def advance(
    rng: np.random.Generator,
    data: Data,
    partners: Partners,
    model: Model,
    state: State,
    likelihood: Any,
    of_dispersion: Any,
    log_density: Any,
    update_locals: Any,
    draw_locals: Any,
    curvature: Curvature,
    draws: Draws,
    first: int,
    last: int,
    thin: int,
    age: int,
) -> None:
    """Fill these columns of the draws. Step sizes adapt only at a positive `age`, so
    the draws that are kept come from a fixed kernel."""
    shared, size = state.shared, len(state.beta)
    if age or len(data.rows.targets):
        multiply(data.columns, state.beta, state.eta[1 - state.current[0]])
        s.take_trial(state, s.trial_likelihood(data, state, likelihood, shared[s.DISPERSION]))
    for iteration in range((last - first) * thin):
        rate = 2.0 / math.sqrt(age + iteration) if age else 0.0
        if model.has_dispersion:
            scales.move_dispersion(
                rng, data, model, state, likelihood, of_dispersion, log_density, rate
            )
        scales.move_given_coefficients(rng, model, state, log_density, update_locals, rate)
        s.refresh_precisions(model, state)
        move_coefficients(rng, data, curvature, model, state, likelihood, rate)
        for move in (s.LEVEL, s.RADIAL):
            if model.free_scale or move == s.RADIAL:
                scales.rescale(
                    rng, data, curvature, model, state, likelihood, log_density, move, rate
                )
        if model.sweeps:
            single.switch_slopes(rng, data, curvature, model, state, likelihood, draw_locals)
            single.swap_slopes(rng, data, curvature, partners, model, state, likelihood)
        single.stretch_slope(rng, data, curvature, model, state, likelihood)
        if (iteration + 1) % thin == 0:
            column = first + iteration // thin
            for j in range(size):
                draws.coefficients[j, column] = state.beta[j]
            draws.dispersion[0, column] = shared[s.DISPERSION]
            draws.hyperparameters[GLOBAL_SCALE, column] = shared[s.SCALE]
            draws.hyperparameters[VARIANCE_CAP, column] = shared[s.CAP]


@entry_point
def advance_with_effects(
    block: Block,
    of_rows: Any,
    draw_offsets: Any,
    rng: np.random.Generator,
    data: Data,
    partners: Partners,
    model: Model,
    state: State,
    likelihood: Any,
    of_dispersion: Any,
    log_density: Any,
    update_locals: Any,
    draw_locals: Any,
    curvature: Curvature,
    draws: Draws,
    first: int,
    last: int,
    thin: int,
    age: int,
) -> None:
    """An entry point of its own, so that a fit without them need not compile their moves."""
    for iteration in range((last - first) * thin):
        column = first + iteration // thin
        advance(
            rng,
            data,
            partners,
            model,
            state,
            likelihood,
            of_dispersion,
            log_density,
            update_locals,
            draw_locals,
            curvature,
            draws,
            column,
            column + 1,
            np.int64(1),  # type: ignore[arg-type]  # a literal would compile it again
            age + iteration if age else age,
        )
        move_effects(
            rng, block.grouping, block.state, data.rows, of_rows, draw_offsets, draws, column
        )
        add_multiple(state.beta, 1.0, block.state.moved)


class Chain:
    def __init__(
        self, problem: Problem, block: Block | None, arguments: Any, curvature: Curvature
    ) -> None:
        entry: Any = advance
        if block:
            entry = partial(advance_with_effects, block, *problem.kernels.for_random_effects())
        self._advance: Any = partial(entry, *arguments)
        self._problem, self.curvature = problem, curvature

    def tune(self, iterations: int, age: int) -> Draws:
        draws = self._problem.layout.empty(iterations)
        self._advance(self.curvature, draws, 0, iterations, 1, age)
        return draws

    def fill(self, draws: Draws, first: int, last: int, thin: int) -> int:
        self._advance(self.curvature, draws, first, last, thin, 0)
        return 0


def start_chains(problem: Problem, slopes: Slopes, rngs: list[np.random.Generator]) -> list[Chain]:
    family, sampler, kernels = problem.family, slopes.sampler, problem.kernels
    model = Model(
        constants=np.array(slopes.constants, float),
        groups=np.array(slopes.groups, np.int64),
        fixed=problem.fixed,
        location=float(problem.location),
        sigma_scale=float(problem.sigma_scale),
        has_locals=sampler.update_locals is not None,
        sweeps=sampler.draw_locals is not None,
        free_scale=sampler.free_scale,
        free_cap=sampler.capped,
        has_dispersion=bool(family.dispersion),
        dispersion_power=family.dispersion_power,
        uses_sigma=family.is_linear,
        absorbs_sigma=family.is_linear and (sampler.free_scale or sampler.sigma_power == -1),
        runs_off=problem.runs_off,
    )
    partners = find_partners(problem.columns[problem.fixed :].T) if model.sweeps else no_partners()
    callbacks = [kernels.likelihood, kernels.of_dispersion, sampler.log_density]
    callbacks += [sampler.update_locals or no_update, sampler.draw_locals or no_draws]
    compiled = [callback() for callback in callbacks]
    adapts = sampler.free_scale or sampler.update_locals
    points, chains = starting_points(problem, None if adapts else slopes.scale), []
    negligible, start_rows = negligible_variance(problem), rows_starter(problem)
    if model.sweeps:  # only heavy tails give a bundle a mode of its own
        starts = starts_among(bundles_at(problem, *points[0]), len(rngs))
        if any(starts):
            points = [
                (with_bundle(problem, beta, bundle) if bundle else beta, dispersion)
                for bundle, (beta, dispersion) in zip(starts, cycle(points))
            ]
    curvatures = [curvature_at(problem, Points.at(*point), negligible) for point in points]
    # Every mode that matters gets a chain, so that R-hat tells if the chains cannot cross.
    for rng, (point, curvature) in zip(rngs, cycle(zip(points, curvatures, strict=True))):
        state = _dispersed(problem, slopes, model, curvature, *point, rng)
        rows, block = start_rows(rng)
        arguments = rng, Data(problem.columns, rows), partners, model, state, *compiled
        chains.append(Chain(problem, block, arguments, curvature))
    return chains


def _dispersed(
    problem: Problem,
    slopes: Slopes,
    model: Model,
    curvature: Curvature,
    centre: Floats,
    dispersion: float,
    rng: np.random.Generator,
) -> State:
    (size, n), sampler, groups = problem.columns.shape, slopes.sampler, len(set(slopes.groups))
    shrunk, root = size - model.fixed, math.sqrt(problem.weights.sum())
    dispersion *= math.exp(2 * rng.standard_normal() / root) if model.has_dispersion else 1.0
    information = curvature.diagonal * dispersion**model.dispersion_power
    noise, eta = 2 * rng.standard_normal(size) / np.sqrt(information), centre @ problem.columns
    # Never so far that a mean changes out of recognition, or leaves the range of its link.
    reach = 2 * problem.y.std() if model.uses_sigma else 2.0
    if problem.family.link_function.needs_positive:
        reach = np.abs(eta) / 2
    beta = centre + noise / max(np.max(np.abs(noise @ problem.columns) / reach), 1.0)
    sigma = dispersion if model.uses_sigma else 1.0
    squares = (beta[model.fixed :] / sigma) ** 2
    scale = slopes.scale * sigma ** (2 * sampler.sigma_power)
    if sampler.free_scale:
        scale = squares.mean() * math.exp(rng.uniform(-3.0, 1.0))
    cap = (
        max(squares.max(), sigma**-2) * math.exp(rng.uniform(0, 2)) if sampler.capped else math.inf
    )
    local = (
        np.bincount(model.groups, squares, groups) / scale + 0.1
        if model.has_locals
        else np.ones(groups)
    )
    steps = np.full(s.MOVES, 0.5)
    steps[[s.RADIAL, s.SPREAD]] = 2 / root
    block = min(size, max(3 * n, 100, model.fixed))
    return State(
        shared=np.array([scale, cap, dispersion, 0.0]),
        local=local.astype(float),
        beta=beta,
        precisions=np.append(problem.precisions, np.zeros(shrunk)),
        steps=steps,
        current=np.zeros(1, np.int64),
        eta=np.zeros((2, n)),
        scores=np.zeros((2, n)),
        by_row=np.zeros(n),
        by_coefficient=np.zeros((5, size)),
        by_slope=np.zeros(shrunk),
        by_group=np.zeros((single.TRIES, groups)),
        order=np.zeros(size, np.int64),
        matrices=padded(2, block, block),
    )
