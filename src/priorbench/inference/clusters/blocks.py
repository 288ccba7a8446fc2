"""Set up the random effects, whose moves alternate with a sampler of the coefficients."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.clusters.state import Block, Grouping, State
from priorbench.inference.clusters.terms import Term, roots_in
from priorbench.inference.glm.likelihood import Rows, make_rows
from priorbench.inference.glm.problem import Guess, Problem
from priorbench.inference.running import Chain

_PILOT_DRAWS = 60
_ROUNDING = 1e-11


def start_block(
    problem: Problem, grouping: Grouping, rng: np.random.Generator
) -> tuple[Rows, Block]:
    """For one chain of a centred problem."""
    assert problem.centring
    guess, (size, both), n = problem.centring, problem.columns.shape, len(problem.y)
    rows = make_rows(*problem.for_kernels, problem.terms)
    terms, roots, widest = guess.whitened(problem.terms), grouping.typical.copy(), rows.sizes.max()
    rows.targets[:] = guess.targets
    for number, term in enumerate(terms):
        stretches = np.exp(rng.uniform(-0.5, 0.5, term.size))
        roots[number, :, : term.size] *= stretches
        rows.precisions[number, : term.size, : term.size] = np.diag(stretches**-2.0)
        rows.offsets[:] += term.shifts(guess.targets)
    state = State(
        roots=roots,
        precisions=np.zeros(roots.shape),
        values=np.zeros(both - n),
        moved=np.zeros(size),
        beta=np.zeros(size),
        normals=np.zeros(both - n),
        centred_eta=np.zeros(both),
        eta=np.zeros(n),
        trial=np.zeros(n),
        scores=np.zeros(n),
        direction=np.zeros(n),
        by_component=np.zeros((2, both - n)),
        by_effect=np.zeros((4, widest)),
        square=np.zeros((widest, widest)),
    )
    return rows, Block(grouping, state)


def grouping_of(problem: Problem) -> Grouping:
    from priorbench.inference.clusters.centring import effect_matrix, row_information

    assert problem.centring
    guess, terms, n = problem.centring, problem.terms, len(problem.y)
    places, matrix = (
        np.array([term.places[0] for term in terms]),
        effect_matrix(guess.whitened(terms)),
    )
    count, widest = matrix.shape[0], max(term.size for term in terms)
    members = np.argsort(places.ravel(), kind="stable") % n
    starts = np.append(0, np.cumsum(np.bincount(places.ravel(), minlength=count)))
    table = problem.kernels.independent_table(problem.response, problem.weights)
    tables = np.split(table[:, members], np.unique(starts[1:-1]), axis=1)
    eta = guess.beta @ problem.columns[:, :n] + guess.targets @ matrix
    power = float(problem.family.dispersion_power)
    weights = row_information(problem, eta, guess.dispersion) / guess.dispersion**power
    multipliers, information = np.zeros((len(terms), widest, n)), np.zeros((count, widest))
    typical = np.zeros((len(terms), widest, widest))
    for number, term in enumerate(terms):
        typical[number, : term.size, : term.size] = guess.roots[number]
        multipliers[number, : term.size] = term.multipliers
        information[term.span, : term.size] = term.grams(weights).reshape(-1, term.size)
    pairs = np.array([*_pairs(terms)], np.int64).reshape(-1, 2, 2)
    components = [_components(places[one], places[other], count) for one, other in pairs[..., 0]]
    fixed = problem.columns[: problem.fixed]
    partners, partner_values = _partners(terms, fixed[:, :n] + fixed[:, n:] @ matrix)
    priors = [(problem.location if j == 0 else 0.0, problem.precisions[j]) for j, _ in partners]
    return Grouping(
        columns=problem.columns,
        places=places,
        multipliers=multipliers,
        correlated=np.array([term.clustering.slopes.correlated for term in terms]),
        typical=typical,
        members=members,
        starts=starts,
        table=table,
        tables=np.concatenate([own.ravel() for own in tables]),
        anchor=problem.kernels.anchor(problem.response, problem.weights),
        information=information,
        dispersion_power=power,
        prior_scales=problem.cluster_scales,
        pairs=pairs,
        components=np.array(components, np.int64).reshape(len(pairs), count),
        partners=np.array(partners, np.int64),
        partner_values=np.array(partner_values),
        partner_priors=np.array(priors),
    )


def _pairs(terms: Sequence[Term]) -> Iterator[list[tuple[int, int]]]:
    for (one, first), (other, second) in combinations(enumerate(terms), 2):
        for e, f in product(range(first.size), range(second.size)):
            if np.array_equal(first.multipliers[e], second.multipliers[f]):
                yield [(one, e), (other, f)]


def _partners(terms: Sequence[Term], columns: Floats) -> tuple[list[tuple[int, int]], list[Floats]]:
    """Each fixed coefficient and term whose effects can make its column; and those effects."""
    partners, values = [], []
    for number, term in enumerate(terms):
        inverses = np.linalg.pinv(term.grams(np.ones(columns.shape[1])), hermitian=True)
        for j, column in enumerate(columns):
            # What all the levels share comes first, as one level's rows may not settle its effects.
            shared = np.linalg.lstsq(term.multipliers.T, column)[0]
            own = inverses @ term.totals(column - shared @ term.multipliers)[..., None]
            effects = np.zeros(terms[-1].span.stop)
            effects[term.span] = (shared + own[..., 0]).ravel()
            error = np.abs(term.shifts(effects) - column).max()
            if j == 0 or error <= _ROUNDING * np.abs(column).max():
                partners.append((j, number))
                values.append(effects)
    return partners, values


def _components(first: Integers, second: Integers, count: int) -> Any:
    from scipy.sparse import coo_array, csgraph

    joined = coo_array((np.ones(len(first)), (first, second)), (count, count))
    return csgraph.connected_components(joined, directed=False)[1]


def centred_by_pilot(problem: Problem, warmed_up: Callable[[Problem], Chain]) -> Problem:
    """One short chain tells the covariances, and so how much the effects take up."""
    from priorbench.inference.clusters.centring import centred, first_guess

    draws = problem.layout.empty(_PILOT_DRAWS)
    warmed_up(centred(problem, first_guess(problem))).fill(draws, 0, _PILOT_DRAWS, 1)
    guess = Guess(
        beta=draws.coefficients.mean(axis=1),
        dispersion=float(np.median(draws.dispersion)),
        roots=roots_in(problem.terms, np.median(draws.group_roots, axis=1)),
        values=draws.random_effects.mean(axis=1),
    )
    return centred(problem, guess)
