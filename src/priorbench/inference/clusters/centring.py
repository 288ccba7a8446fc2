"""Coordinates in which the coefficients and the random effects hardly depend on each other.

Given the effects u, the data would pin the coefficient of anything that is constant within
clusters, or whose slope varies. So the coefficients β move with a = u + Cβ held fixed, where Cβ is
the part of Xβ that the effects would take up. This is partial centring (Papaspiliopoulos, Roberts
and Sköld 2003).

Given a, the model is again a regression: on X − ZC with the offset Za, and with one more row for
each effect, which say that a ~ N(Cβ, Σ). Any C leaves the posterior exact; a good one is quick.
Those rows are whitened by a typical Σ, as the samplers expect rows to be nearly independent.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from priorbench.core.arrays import Floats
from priorbench.inference.clusters.terms import Term
from priorbench.inference.glm.mode import starting_points
from priorbench.inference.glm.problem import Guess, Problem

_ROUNDS = 12


def effect_matrix(terms: Sequence[Term]) -> Any:
    """The transpose of Z: effect x row."""
    places = np.vstack([term.places for term in terms])
    multipliers, n = np.vstack([term.multipliers for term in terms]), places.shape[1]
    entries = multipliers.ravel(), (places.ravel(), np.tile(np.arange(n), len(places)))
    return sparse.csr_array(entries, (terms[-1].span.stop, n))


def row_information(problem: Problem, eta: Floats, dispersion: float) -> Floats:
    with np.errstate(all="ignore"):
        each = problem.family.information(eta, problem.denominators(eta), dispersion)
    return np.asarray(problem.weights * np.nan_to_num(each, posinf=0.0) + 1e-100)


def first_guess(problem: Problem) -> Guess:
    """The mode without effects, and then those by Fisher scoring and their sds by EM."""
    family, terms = problem.family, problem.terms
    beta, dispersion = starting_points(problem, None)[0]
    eta, values = beta @ problem.columns, np.zeros(terms[-1].span.stop)
    reaches = [np.sqrt(np.mean(term.multipliers**2, axis=1)).clip(1.0) for term in terms]
    sds = [(dispersion if family.is_linear else 1.0) / reach for reach in reaches]
    longest_step = np.inf if family.is_linear else 1.0
    for _ in range(_ROUNDS):
        for term, own_sds, reach in zip(terms, sds, reaches, strict=True):
            levels, count = term.clustering.levels, term.clustering.known
            for e, z in enumerate(term.multipliers):
                own, of_prior = values[term.span][e :: term.size], own_sds[e] ** -2
                weights = row_information(problem, eta, dispersion)
                scores = weights * problem.working_residuals(eta)
                precisions = np.bincount(levels, weights * z**2, count) + of_prior
                steps = (np.bincount(levels, scores * z, count) - own * of_prior) / precisions
                steps = steps.clip(-longest_step / reach[e], longest_step / reach[e])
                own += steps
                eta = eta + steps[levels] * z
                own_sds[e] = np.sqrt(np.mean(own**2 + 1 / precisions))
        if family.is_linear:
            left = np.sqrt(np.average((problem.y - eta) ** 2, weights=problem.weights))
            dispersion = float(np.clip(left, dispersion / 4, dispersion))
    return Guess(beta, dispersion, [np.diag(own) for own in sds], values)


def _block_diagonal(blocks: Sequence[Floats]) -> Any:
    """From arrays of level x effect x effect."""
    parts = [
        sparse.bsr_array((own, np.arange(len(own)), np.arange(len(own) + 1))) for own in blocks
    ]
    return sparse.block_diag(parts, "csr")


def centred(problem: Problem, guess: Guess) -> Problem:
    """The regression given a, in the coordinates that suit this guess."""
    terms = guess.whitened(problem.terms)
    matrix, values = effect_matrix(terms), np.empty(len(guess.values))
    for term, root in zip(terms, guess.roots, strict=True):
        by_level = guess.values[term.span].reshape(-1, term.size)
        values[term.span] = np.linalg.solve(root, by_level.T).T.ravel()
    weights = row_information(
        problem, guess.beta @ problem.columns + values @ matrix, guess.dispersion
    )
    weighted = matrix.multiply(weights).tocsr()
    precision = weighted @ matrix.T + sparse.eye_array(len(values))
    of_levels = (term.grams(weights) + np.eye(term.size) for term in terms)
    jacobi = _block_diagonal([np.asarray(np.linalg.inv(own), float) for own in of_levels])
    taken_up = np.array(
        [
            cg(precision, weighted @ column, rtol=1e-6, maxiter=200, M=jacobi)[0]
            for column in problem.columns
        ]
    )
    columns = np.hstack([problem.columns - taken_up @ matrix, taken_up])
    centring = guess._replace(targets=values + guess.beta @ taken_up)
    return replace(problem, columns=np.ascontiguousarray(columns), centring=centring)
