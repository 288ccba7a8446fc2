"""Set up the random intercepts, whose moves alternate with a sampler of the coefficients."""

from collections.abc import Callable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.clusters.moves import Grouping, State
from priorbench.inference.glm.likelihood import Rows, make_rows
from priorbench.inference.glm.problem import Guess, Problem
from priorbench.inference.running import Chain

_PILOT_DRAWS = 60
_ROUNDING = 1e-12


class Block(NamedTuple):
    """The intercepts of one chain."""

    grouping: Grouping
    state: State


def start_block(
    problem: Problem, grouping: Grouping, rng: np.random.Generator
) -> tuple[Rows, Block]:
    """For one chain of a centred problem."""
    assert problem.centring
    guess, (size, both), n = problem.centring, problem.columns.shape, len(problem.y)
    sds = guess.sds * np.exp(rng.uniform(-0.5, 0.5, len(guess.sds)))
    rows = make_rows(*problem.for_kernels, both - n)
    rows.targets[:], rows.offsets[:] = guess.targets, guess.targets[grouping.levels].sum(axis=0)
    rows.precisions[:] = np.repeat(sds**-2.0, np.diff(grouping.firsts))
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
    return rows, Block(grouping, state)


def grouping_of(problem: Problem) -> Grouping:
    from priorbench.inference.clusters.centring import numbered_levels, row_information

    assert problem.centring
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
    return Grouping(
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


def centred_by_pilot(problem: Problem, warmed_up: Callable[[Problem], Chain]) -> Problem:
    """One short chain tells the sds, and so how much the intercepts take up."""
    from priorbench.inference.clusters.centring import centred, first_guess

    draws = problem.layout.empty(_PILOT_DRAWS)
    warmed_up(centred(problem, first_guess(problem))).fill(draws, 0, _PILOT_DRAWS, 1)
    guess = Guess(
        beta=draws.coefficients.mean(axis=1),
        dispersion=float(np.median(draws.dispersion)),
        sds=np.median(draws.group_sds, axis=1),
        values=draws.random_intercepts.mean(axis=1),
    )
    return centred(problem, guess)
