"""Run a sampler of the coefficients, in turn with the moves of any random intercepts."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.clusters import Intercepts
from priorbench.core.posterior import Posterior, Sampling
from priorbench.inference.clusters.moves import Layout, State
from priorbench.inference.glm.likelihood import Rows, make_rows
from priorbench.inference.glm.problem import Guess, Problem
from priorbench.inference.running import Chain, Map, run_until_converged

_PILOT_DRAWS = 60
_ROUNDING = 1e-12
# From a problem and the number of chains: those chains, warmed up.
WarmUp = Callable[[Problem, int], Sequence[Chain]]


class Block(NamedTuple):
    """The intercepts of one chain."""

    layout: Layout
    state: State


def start_rows(
    problem: Problem, rng: np.random.Generator, layout: Layout | None
) -> tuple[Rows, Block | None]:
    """For one chain, with its intercepts if the problem has any."""
    if layout is None or problem.centring is None:
        return make_rows(*problem.for_kernels, 0), None
    guess, (size, both), n = problem.centring, problem.columns.shape, len(problem.y)
    sds = guess.sds * np.exp(rng.uniform(-0.5, 0.5, len(guess.sds)))
    rows = make_rows(*problem.for_kernels, both - n)
    rows.targets[:], rows.offsets[:] = guess.targets, guess.targets[layout.levels].sum(axis=0)
    rows.precisions[:] = np.repeat(sds**-2.0, np.diff(layout.firsts))
    state = State(
        sds=sds,
        values=np.zeros(both - n),
        moved=np.zeros(size),
        beta=np.zeros(size),
        centred_eta=np.zeros(both),
        eta=np.zeros(n),
        trial=np.zeros(n),
        scores=np.zeros(n),
        by_component=np.zeros((2, both - n)),
    )
    return rows, Block(layout, state)


def layout_of(problem: Problem) -> Layout | None:
    if problem.centring is None:
        return None
    from priorbench.inference.clusters.centring import numbered_levels, row_information

    guess, (levels, firsts), n = problem.centring, numbered_levels(problem.clusters), len(problem.y)
    members = np.argsort(levels.ravel(), kind="stable") % n
    starts = np.append(0, np.cumsum(np.bincount(levels.ravel(), minlength=firsts[-1])))
    tables = np.split(problem.for_kernels[0][:, members], starts[1:-1], axis=1)
    eta = guess.beta @ problem.columns[:, :n] + guess.targets[levels].sum(axis=0)
    power = float(problem.family.dispersion_power)
    weights = row_information(problem, eta, guess.dispersion) / guess.dispersion**power
    pairs = np.array([*combinations(range(len(levels)), 2)], np.int64).reshape(-1, 2)
    components = [_components(levels[one], levels[other], firsts[-1]) for one, other in pairs]
    partners, partner_values = _partners(problem, levels, firsts[-1])
    priors = [(problem.location if j == 0 else 0.0, problem.precisions[j]) for j, _ in partners]
    return Layout(
        columns=problem.columns,
        levels=levels,
        firsts=firsts,
        members=members,
        starts=starts,
        tables=np.concatenate([table.ravel() for table in tables]),
        information=np.bincount(levels.ravel(), np.tile(weights, len(levels))).astype(float),
        dispersion_power=power,
        prior_scales=problem.cluster_scales,
        pairs=pairs,
        components=np.array(components, np.int64).reshape(len(pairs), firsts[-1]),
        partners=np.array(partners, np.int64),
        partner_values=np.array(partner_values),
        partner_priors=np.array(priors),
    )


def _partners(
    problem: Problem, levels: Integers, count: int
) -> tuple[list[tuple[int, int]], list[Floats]]:
    """Each fixed coefficient and term for which the column has one value a level; and those."""
    n, partners, values = len(problem.y), [], []
    for j, centred in enumerate(problem.columns[: problem.fixed]):
        column = centred[:n] + centred[n:][levels].sum(axis=0)
        for term, of_rows in enumerate(levels):
            of_levels = np.zeros(count)
            of_levels[of_rows] = column
            if np.abs(of_levels[of_rows] - column).max() <= _ROUNDING * np.abs(column).max():
                partners.append((j, term))
                values.append(of_levels)
    return partners, values


def _components(first: Integers, second: Integers, count: int) -> Any:
    from scipy.sparse import coo_array, csgraph

    joined = coo_array((np.ones(len(first)), (first, second)), (count, count))
    return csgraph.connected_components(joined, directed=False)[1]


def new_draws(problem: Problem, count: int) -> Floats:
    """Room for the draws of one chain."""
    levels = sum(clustering.known for clustering in problem.clusters)
    return np.empty((len(problem.clusters) + len(problem.columns) + 3 + levels, count))


def of_coefficients(problem: Problem, draws: Floats) -> Floats:
    """Their rows of the draws, with the dispersion's and the sampler's own two."""
    return draws[len(problem.clusters) : len(problem.clusters) + len(problem.columns) + 3]


def _centred_by_pilot(problem: Problem, warm_up: WarmUp) -> Problem:
    """One short chain tells the sds, and so how much the intercepts take up."""
    from priorbench.inference.clusters.centring import centred, first_guess

    draws, terms = new_draws(problem, _PILOT_DRAWS), len(problem.clusters)
    warm_up(centred(problem, first_guess(problem)), 1)[0].fill(draws, 0, _PILOT_DRAWS, 1)
    middle, size = np.median(draws, axis=1), len(problem.columns)
    guess = Guess(
        beta=draws[terms : terms + size].mean(axis=1),
        dispersion=float(middle[terms + size]),
        sds=middle[:terms],
        values=draws[terms + size + 3 :].mean(axis=1),
    )
    return centred(problem, guess)


def sample_in_turn(
    problem: Problem, warm_up: WarmUp, operations: float, sampling: Sampling, each: Map
) -> tuple[Posterior, Floats]:
    """The posterior, and the draws of the sampler's own two parameters. Convergence is judged on
    the coefficients, the dispersion and the intercepts' sds."""
    terms, size, dispersion = len(problem.clusters), len(problem.columns), problem.family.dispersion
    chains = warm_up(_centred_by_pilot(problem, warm_up) if terms else problem, sampling.chains)
    stored, watched = len(new_draws(problem, 0)) - 3, terms + size + bool(dispersion)
    operations += 500.0 * terms * len(problem.y)

    def in_user_units(draws: Floats) -> Floats:
        return problem.to_user_units(draws[terms:watched])

    run, found = run_until_converged(
        chains, stored, watched, operations, sampling, each, in_user_units
    )
    draws, intercepts, first = run.draws, [], terms + size + 3
    for sd, clustering in zip(draws, problem.clusters, strict=False):
        values = draws[first : first + clustering.known]
        intercepts.append(Intercepts(clustering.name, problem.unit * sd, problem.unit * values))
        first += clustering.known
    values = in_user_units(draws)
    posterior = Posterior(
        values, not found["cautions"], **found, dispersion=dispersion, intercepts=intercepts
    )
    return posterior, draws[terms + size + 1 : terms + size + 3].copy()
