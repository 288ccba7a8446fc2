"""Coordinates in which the coefficients and the random intercepts hardly depend on each other.

Given the intercepts u, the data would pin the coefficient of anything that is constant within
clusters. So the coefficients β move with a = u + Cβ held fixed, where Cβ is the part of Xβ that the
intercepts would take up. This is partial centring (Papaspiliopoulos, Roberts and Sköld 2003).
Given a, the model is again a regression: on X − ZC with the offset Za, and with one more row for
each level, which says that a ~ N(Cβ, τ²). Any C leaves the posterior exact; a good one is quick.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from priorbench.core.arrays import Floats, Integers
from priorbench.core.clusters import Clustering
from priorbench.inference.glm.mode import starting_points
from priorbench.inference.glm.problem import Guess, Problem

_ROUNDS = 12


def numbered_levels(clusters: Sequence[Clustering]) -> tuple[Integers, Integers]:
    """Term x row: the levels, numbered on through all the terms. And each term's first number."""
    firsts = np.cumsum([0, *(clustering.known for clustering in clusters)])
    return np.array([clustering.levels for clustering in clusters]) + firsts[:-1, None], firsts


def row_information(problem: Problem, eta: Floats, dispersion: float) -> Floats:
    with np.errstate(all="ignore"):
        each = problem.family.information(eta, problem.response.denominator, dispersion)
    return np.asarray(problem.weights * np.nan_to_num(each, posinf=0.0) + 1e-100)


def first_guess(problem: Problem) -> Guess:
    """The mode without intercepts, and then those by Fisher scoring and their sds by EM."""
    family, (levels, firsts) = problem.family, numbered_levels(problem.clusters)
    beta, dispersion = starting_points(problem, None)[0]
    eta, values = beta @ problem.columns, np.zeros(firsts[-1])
    sds = np.full(len(levels), dispersion if family.is_linear else 1.0)
    longest_step = np.inf if family.is_linear else 1.0
    for _ in range(_ROUNDS):
        for term, of_rows in enumerate(levels):
            own = slice(firsts[term], firsts[term + 1])
            weights = row_information(problem, eta, dispersion)
            slopes = np.maximum(problem.response.denominator * family.slope(eta), 1e-100)
            scores = (
                weights * (problem.y - problem.response.denominator * family.rate(eta)) / slopes
            )
            precisions = np.bincount(of_rows, weights, firsts[-1])[own] + sds[term] ** -2
            pulls = np.bincount(of_rows, scores, firsts[-1])[own] - values[own] / sds[term] ** 2
            steps = np.clip(pulls / precisions, -longest_step, longest_step)
            values[own] += steps
            eta = eta + steps[of_rows - firsts[term]]
            sds[term] = np.sqrt(np.mean(values[own] ** 2 + 1 / precisions))
        if family.is_linear:
            left = np.sqrt(np.average((problem.y - eta) ** 2, weights=problem.weights))
            dispersion = float(np.clip(left, dispersion / 4, dispersion))
    return Guess(beta, dispersion, sds, values)


def centred(problem: Problem, guess: Guess) -> Problem:
    """The regression given a, in the coordinates that suit this guess."""
    levels, firsts = numbered_levels(problem.clusters)
    rows = np.tile(np.arange(levels.shape[1]), len(levels))
    shape = firsts[-1], levels.shape[1]
    members = sparse.csr_array((np.ones(levels.size), (levels.ravel(), rows)), shape)
    eta = guess.beta @ problem.columns + guess.values @ members
    weighted = members.multiply(row_information(problem, eta, guess.dispersion)).tocsr()
    of_prior = np.repeat(guess.sds**-2.0, np.diff(firsts))
    precision = weighted @ members.T + sparse.diags_array(of_prior)
    jacobi = sparse.diags_array(1 / precision.diagonal())
    taken_up = np.array(
        [
            cg(precision, weighted @ column, rtol=1e-6, maxiter=200, M=jacobi)[0]
            for column in problem.columns
        ]
    )
    columns = np.hstack([problem.columns - taken_up @ members, taken_up])
    centring = guess._replace(targets=guess.values + guess.beta @ taken_up)
    return replace(problem, columns=np.ascontiguousarray(columns), centring=centring)
