"""Posterior modes, from which samplers start."""

from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Flags, Floats, Integers, qr_triangle
from priorbench.core.response import Response
from priorbench.inference.glm.problem import Problem
from priorbench.numerics.scaling import centre_and_spread, fences

_DISPERSIONS = np.geomspace(0.01, 1000, 16)
_ROWS_FOR_DISPERSION = 2000
_MOST_IN_MODE = 200
_MILD = 3.0  # interquartile ranges beyond a quartile
_SHARES_TRUSTED = (0.9, 0.7)
_NEGLIGIBLE_MASS = 0.01  # of the main mode's


class Mode(NamedTuple):
    beta: Floats
    triangle: Floats  # R, where R'R is the curvature
    dispersion: float


def starting_points(problem: Problem, variance: float | None) -> list[tuple[Floats, float]]:
    """The coefficients and the dispersion at each mode, with as many of the likeliest slopes as the
    rows bear. Their prior has this `variance`, or else the information of one row."""
    if problem.centring:
        return [(problem.centring.beta, problem.centring.dispersion)]
    family, fixed = problem.family, problem.fixed
    shrunk, y = problem.columns[fixed:], problem.y
    null = problem.null_response.denominator * family.rate(problem.null_intercept)
    if family.discounts_outliers:
        shrunk, y = _drawn_in(shrunk.T, problem.weights).T, _drawn_in(y, problem.weights)
        null = np.full(len(y), np.average(y, weights=problem.weights))
    gaps = problem.weights * (y - null)
    spreads = np.einsum("ji,ji->j", shrunk, shrunk) / len(gaps)
    room = min(max(len(gaps) // 2 - fixed, 1), _MOST_IN_MODE)
    likeliest = np.argsort(-np.abs(shrunk @ gaps) / np.sqrt(spreads), kind="stable")[:room]
    unit = problem.y.var() if family.is_linear else 1.0
    precisions = np.full(len(likeliest), 1 / variance) if variance else spreads[likeliest] / unit
    used, points = np.append(np.arange(fixed), fixed + likeliest), []
    for mode in find_modes(problem, used, np.append(problem.precisions, precisions)):
        beta = np.zeros(len(problem.columns))
        beta[used] = mode.beta
        points.append((beta, mode.dispersion))
    return points


def find_modes(problem: Problem, used: Integers, precisions: Floats) -> list[Mode]:
    """Of the `used` coefficients, the intercept first, under normal priors of these precisions.

    The main mode comes first, and then any other whose mass is not negligible beside it.
    """
    if not problem.family.discounts_outliers:
        return [_by_scoring(problem, used, precisions)]
    design = problem.columns[used].T
    found = [_by_em(problem, design, precisions, rows) for rows in _trusted_rows(problem, design)]
    found.sort(key=lambda pair: -pair[0])
    modes: list[Mode] = []
    for log_mass, mode in found:
        is_new = all(np.linalg.norm(old.triangle @ (mode.beta - old.beta)) > 1 for old in modes)
        if not modes or (is_new and log_mass > found[0][0] + np.log(_NEGLIGIBLE_MASS)):
            modes.append(mode)
    return modes


def _drawn_in(columns: Floats, weights: Floats) -> Floats:
    return np.clip(columns, *fences(columns, weights, _MILD)) if columns.size else columns


def _trusted_rows(problem: Problem, design: Floats) -> list[Flags]:
    """Sets of rows to start a search from: all, and all but the most outlying.

    A row far out in x draws least squares through itself, so no residual shows it. Its leverage
    does, unless others like it mask it, and then its distance in some one column does.
    """
    table = np.column_stack([design[:, 1:], problem.y])
    tame = _drawn_in(table, problem.weights)
    _, centre, spread = centre_and_spread(tame, problem.weights)
    distance = np.max(np.abs(table - centre) / np.where(spread > 0, spread, np.inf), axis=1)
    leverage = np.sum(np.linalg.qr(np.column_stack([design, problem.y]))[0] ** 2, axis=1)
    sets = [np.ones(len(table), bool)]
    for measure in (distance, leverage):
        sets += [measure <= np.quantile(measure, share) for share in _SHARES_TRUSTED]
    return sets


def _by_em(
    problem: Problem, design: Floats, precisions: Floats, trusted: Flags
) -> tuple[float, Mode]:
    """The log of a mode's mass, by Laplace's method, and the mode, climbing from the least squares
    fit of the `trusted` rows."""
    family, y, weights = problem.family, problem.y, problem.weights
    table, roots = np.column_stack([design, y]), np.sqrt(precisions)
    location = np.append(problem.location, np.zeros(len(roots) - 1))
    of_prior = np.column_stack([np.diag(roots), location * roots])
    least_sigma = 1e-12 * y.std()
    beta, pulls, sigma = location, weights * trusted, y[trusted].std() or y.std()
    for _ in range(200):
        rows = np.vstack([table * (np.sqrt(pulls) / sigma)[:, None], of_prior])
        triangle, target = np.split(qr_triangle(rows)[: len(beta)], [-1], 1)
        before, beta = beta, np.linalg.solve(triangle, target[:, 0])
        eta, sigma_before = design @ beta, sigma
        sigma = max(np.sqrt(np.average((y - eta) ** 2, weights=pulls)), least_sigma)
        pulls = weights * family.row_influence(y, eta, sigma)
        moved = np.linalg.norm(triangle @ (beta - before))
        if moved < 0.02 and abs(sigma / sigma_before - 1) < 1e-3:
            break
    log_density = weights @ family.log_likelihood(problem.response, eta, sigma)
    log_density -= np.sum(((beta - location) * roots) ** 2) / 2
    log_mass = log_density - np.log(np.abs(np.diag(triangle))).sum()
    return float(log_mass), Mode(beta, triangle, float(sigma))


def _by_scoring(problem: Problem, used: Integers, precisions: Floats) -> Mode:
    """Fisher scoring, where there is one mode."""
    family, y, weights = problem.family, problem.y, problem.weights
    design, roots = problem.columns[used].T, np.sqrt(precisions)
    location, beta = np.zeros(len(used)), np.zeros(len(used))
    location[0], beta[0] = problem.location, problem.null_intercept
    noise = float(y.var()) if family.is_linear else 1.0

    def objective(beta: Floats, response: Response) -> float:
        eta = design @ beta
        with np.errstate(all="ignore"):
            each = family.unit_deviance(response, eta, 1.0)
        return float(weights @ each / noise + np.sum(((beta - location) * roots) ** 2))

    for _ in range(30):
        eta = design @ beta
        response = family.given(problem.response, eta, weights)
        denominator = response.denominator
        variance = np.maximum(family.variance(eta, denominator, 1.0), 1e-300)
        pearson = (y - denominator * family.rate(eta)) / np.sqrt(variance)
        if family.variance_has_free_factor:
            noise = max(float(np.average(pearson**2, weights=weights)), 1e-6 * noise, 1e-24)
        slopes = denominator * family.slope(eta) / np.sqrt(variance)
        rows = (
            np.column_stack([design * slopes[:, None], pearson]) * np.sqrt(weights / noise)[:, None]
        )
        of_prior = np.column_stack([np.diag(roots), (location - beta) * roots])
        triangle, target = np.split(qr_triangle(np.vstack([rows, of_prior]))[: len(beta)], [-1], 1)
        step, before = np.linalg.solve(triangle, target[:, 0]), objective(beta, response)
        while (
            not objective(beta + step, response) <= before and np.abs(triangle @ step).max() > 1e-6
        ):
            step /= 2
        beta = beta + step
        if np.abs(triangle @ step).max() < 1e-2:
            break
    beta[0] -= problem.kernels.anchor(problem.response, weights) @ design @ beta
    return Mode(beta, triangle, _dispersion(problem, design @ beta, noise))


def _dispersion(problem: Problem, eta: Floats, noise: float) -> float:
    family = problem.family
    if family.variance_has_free_factor:
        return float(noise ** (-1 / family.dispersion_power))
    if not family.dispersion:
        return 1.0
    rows = slice(None, None, -(-len(eta) // _ROWS_FOR_DISPERSION))
    each = family.log_likelihood(problem.response[rows, None], eta[rows, None], _DISPERSIONS)
    fits = problem.weights[rows] @ each
    return float(_DISPERSIONS[np.argmax(fits)])
