"""The adaptive prior in any other family: set the chains up, tune them and run them."""

import math
from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, qr_triangle
from priorbench.core.layout import Draws
from priorbench.core.posterior import Posterior, Sampling
from priorbench.inference.adaptive import state as s
from priorbench.inference.adaptive import surrogate
from priorbench.inference.adaptive.collapsed import BUDGET, make_workspace
from priorbench.inference.adaptive.membership import set_candidate_probabilities
from priorbench.inference.adaptive.point import CAUTION, make_data, make_point
from priorbench.inference.adaptive.transition import hyperparameters_of, transitions_for
from priorbench.inference.bundles import Bundle, starts_among
from priorbench.inference.glm.bundles import bundles_at, with_bundle
from priorbench.inference.glm.curvature import average_weights
from priorbench.inference.glm.mode import starting_points
from priorbench.inference.glm.problem import Points, Problem
from priorbench.inference.glm.running import StartRows, rows_starter, run_chains
from priorbench.inference.running import Map
from priorbench.priors.adaptive import latent_sd
from priorbench.priors.parts.prior import Setting

# In transitions. After each window but the last, the chains pool what they have seen.
_WINDOWS, _DRAWS_IN_WINDOW = (40, 120, 80), 20

_ROWS_FOR_EACH = 8  # coefficient, below which the surrogate gets the help of other moves
_WIDE_BUDGET = 1.0  # of the collapsed moves, which then do less for their cost


class Rotation(NamedTuple):
    """Coordinates in which the log likelihood's average curvature is the identity.

    The first belong to the fixed coefficients, and the others to the rotated regression. The prior
    of each fixed coefficient counts as one more row, whose linear predictor is that coefficient.
    """

    model: s.Model
    basis: Floats  # coordinate x row
    to_fixed: Floats  # turns all the coefficients into the first coordinates
    columns: Floats  # slope x row, less what the fixed coefficients take up; none for tall data


def rotate(problem: Problem, setting: Setting, bundles: list[Bundle], points: Points) -> Rotation:
    """For the curvature at these points."""
    size, fixed = len(problem.columns), problem.fixed
    sharpness = np.mean(points.dispersions**problem.family.dispersion_power)
    weights = average_weights(problem, points)
    if problem.family.kind.takes_labels:
        # With few rows a coefficient, a row that has looked certain so far may yet be in doubt.
        trials = problem.weights * problem.family.kind.trials(problem.response)
        of_data = weights[: len(problem.y)]
        of_data += min(size / len(trials), 1.0) * trials * of_data.sum() / trials.sum()
    roots = np.sqrt(np.append(weights, problem.precisions / sharpness))
    columns = np.hstack([problem.columns, np.eye(size, fixed)])
    triangle = qr_triangle((columns[:fixed] * roots).T)
    of_fixed = np.linalg.solve(triangle.T, columns[:fixed])
    to_fixed = (of_fixed * roots**2) @ columns.T
    shrunk = columns[fixed:] - to_fixed[:, fixed:].T @ of_fixed
    values, directions = s.singular_directions((shrunk * roots).T)
    basis = np.vstack([of_fixed, (directions.T @ shrunk) / values[:, None]])
    is_wide = len(problem.y) < _ROWS_FOR_EACH * size
    model = s.make_model(values, directions, setting, bundles)
    return Rotation(
        model,
        np.ascontiguousarray(basis),
        to_fixed,
        np.ascontiguousarray(shrunk if is_wide else shrunk[:0]),
    )


class Chain:
    def __init__(
        self,
        rng: np.random.Generator,
        problem: Problem,
        start_rows: StartRows,
        beta: Floats,
        dispersion: float,
        sparse: bool,
        bundle: Bundle | None,
    ) -> None:
        self.rng, self.problem = rng, problem
        self.beta, self.dispersion = beta, dispersion  # of the last draw
        self.rows, block = start_rows(rng)
        self._advance: Any = surrogate.advance
        if block:
            callbacks = problem.kernels.for_random_effects()
            self._advance = partial(surrogate.advance_with_effects, block, *callbacks)
        slopes = beta[problem.fixed :]
        self.latent_sd = latent_sd(problem.family.link)
        sigma = dispersion if problem.family.is_linear else self.latent_sd
        signal = max(float(slopes @ slopes) / sigma**2, 1e-6)
        of_small, of_large, members = s.dispersed_start(rng, np.abs(slopes), signal, sparse)
        self.large = np.zeros(len(slopes))
        self.large[members] = 1e-6 * math.sqrt(signal) * sigma * rng.standard_normal(len(members))
        if sparse:
            self.large[members] += slopes[members]
        if bundle:
            of_small, of_large, members = s.start_in(bundle, sigma)
            self.large = bundle.slopes.copy()
            self.beta = with_bundle(problem, beta, bundle)
        self.shared = np.array([of_small, of_large, len(members), 1.0, 1.0])
        self.tuning = np.array([1.0, *[2 / math.sqrt(problem.weights.sum())] * 3, 0.3])
        self.transitions = 1

    def move_to(self, rotation: Rotation) -> None:
        """Take up the last draw in these coordinates."""
        problem, model = self.problem, rotation.model
        self.state = s.make_state(model, self.shared, self.large)
        small = self.beta[problem.fixed :] - self.large
        self.state.small_fitted[:] = small @ model.columns
        rotated = (self.state.fitted + self.state.small_fitted)[: model.rank]
        coordinates = np.append(rotation.to_fixed @ self.beta, rotated)
        point = make_point(
            rotation.basis, coordinates, len(self.large), self.dispersion, self.tuning
        )
        saved = s.make_state(model, self.shared.copy(), self.large.copy())
        data, (likelihood, of_dispersion) = make_data(problem, self.rows, rotation, self.latent_sd)
        work = make_workspace(model, _WIDE_BUDGET if len(rotation.columns) else BUDGET)
        callbacks = (likelihood, of_dispersion)
        self.arguments = (self.rng, model, self.state, saved, work, data, point, *callbacks)

    def tune(self, transitions: int, age: int) -> Draws:
        draws = self.problem.layout.empty(_DRAWS_IN_WINDOW)
        each = transitions // _DRAWS_IN_WINDOW
        self._advance(*self.arguments, draws, 0, _DRAWS_IN_WINDOW, each, 4 + age)
        self.beta, self.dispersion = draws.coefficients[:, -1], draws.dispersion[0, -1]
        return draws

    def fill(self, draws: Draws, first: int, last: int, thin: int) -> int:
        self._advance(*self.arguments, draws, first, last, thin * self.transitions, 0)
        return 0


def warm_up(
    problem: Problem,
    setting: Setting,
    bundles: list[Bundle],
    chains: list[Chain],
    sampling: Sampling,
    each: Map,
) -> None:
    seen, done = Points.at(chains[0].beta, chains[0].dispersion), 0
    for window, length in enumerate(_WINDOWS):
        rotation = rotate(problem, setting, bundles, seen)
        if window == 0:
            # A sparse start's small parts are far too large for their variance. The surrogate draws
            # them afresh, but the dynamics would turn that energy into a flight to infinity.
            rotation = rotation._replace(columns=rotation.columns[:0])
        if window == len(_WINDOWS) - 1:
            set_candidate_probabilities(
                rotation.model, [chain.state for chain in chains], _WINDOWS[window - 1]
            )
        for chain in chains:
            chain.move_to(rotation)
        parts = each(methodcaller("tune", length, done), chains)
        seen, done = Points.among(parts, _DRAWS_IN_WINDOW // 3), done + length
        if sampling.progress:
            sampling.progress("Warming up", done / sum(_WINDOWS))
    tuning = np.exp(np.mean(np.log([chain.tuning for chain in chains]), axis=0))
    # The further the likelihood is from normal, the less the surrogate alone moves.
    slowness = 1.0 if len(rotation.columns) else 1.0 + 2.0 * min(tuning[CAUTION], 4.0)
    for chain in chains:
        chain.tuning[:] = tuning
        chain.transitions = round(slowness * transitions_for(rotation.model))


def sample(problem: Problem, setting: Setting, sampling: Sampling, seed: int) -> Posterior:
    def warmed_up(problem: Problem, rngs: list[np.random.Generator], each: Map) -> list[Chain]:
        # Every mode that matters gets a chain, so that R-hat tells if the chains cannot cross.
        modes, start_rows = starting_points(problem, None), rows_starter(problem)
        bundles, chains = bundles_at(problem, *modes[0]), []
        for index, bundle in enumerate(starts_among(bundles, len(rngs))):
            start, sparse = modes[index % len(modes)], index % 4 in (0, 3)
            chains.append(Chain(rngs[index], problem, start_rows, *start, sparse, bundle))
        warm_up(problem, setting, bundles, chains, sampling, each)
        return chains

    size, n = problem.columns.shape
    operations = 30.0 * (size + n) * (min(size, n) + 50)
    run, convergence = run_chains(problem, warmed_up, operations, sampling, seed)
    return replace(
        problem.to_user_units(run.draws),
        hyperparameters=hyperparameters_of(run.draws),
        convergence=convergence,
    )
