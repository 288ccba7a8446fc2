"""Where a chain is in a generalised linear model, in the coordinates of `glm.Rotation`."""

import math
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.adaptive.state import State
from priorbench.inference.glm.likelihood import Rows, log_likelihood
from priorbench.inference.glm.problem import Problem
from priorbench.numerics.elimination import copy
from priorbench.numerics.jit import kernel, large_kernel

# What the warm-up tunes: the precision that the surrogate adds, and the steps of four moves.
CAUTION, DISPERSION, SLOPES, EVERYTHING, LEAPFROG = range(5)


class Data(NamedTuple):
    basis: Floats  # these three are those of glm.Rotation
    to_fixed: Floats
    columns: Floats
    information: float  # on a typical slope, at a dispersion of 1
    rows: Rows
    precisions: Floats  # of the fixed coefficients' priors
    location: float  # of the intercept's prior
    sigma_scale: float
    latent_sd: float  # the prior's σ; 0 if that is the dispersion
    has_dispersion: bool
    dispersion_power: float


class Point(NamedTuple):
    """Where there are two rows, `current` says which is the chain's. The other is for trials."""

    current: Integers
    coordinates: Floats
    eta: Floats
    scores: Floats
    gradient: Floats
    log_densities: Floats  # the log likelihood, with the fixed coefficients' prior
    dispersion: Floats
    tuning: Floats
    pull: Floats  # the surrogate's gradient at the present point
    parts: Floats  # workspace for the dynamics, as is the next
    of_variances: Floats


def make_data(
    problem: Problem, rows: Rows, rotation: Any, latent_sd: float
) -> tuple[Data, list[Any]]:
    """Return the kernel's data and the family's callbacks."""
    family = problem.family
    data = Data(
        basis=rotation.basis,
        to_fixed=np.ascontiguousarray(rotation.to_fixed),
        columns=rotation.columns,
        information=float(rotation.model.squares.sum() / len(rotation.model.columns)),
        rows=rows,
        precisions=problem.precisions,
        location=float(problem.location),
        sigma_scale=float(problem.sigma_scale),
        latent_sd=0.0 if family.is_linear else latent_sd,
        has_dispersion=bool(family.dispersion),
        dispersion_power=float(family.dispersion_power),
    )
    return data, [problem.kernels.likelihood(), problem.kernels.of_dispersion()]


def make_point(
    basis: Floats, coordinates: Floats, slopes: int, dispersion: float, tuning: Floats
) -> Point:
    size, rows = basis.shape
    return Point(
        current=np.zeros(1, np.int64),
        coordinates=np.tile(coordinates, (2, 1)),
        eta=np.tile(coordinates @ basis, (2, 1)),
        scores=np.zeros((2, rows)),
        gradient=np.zeros((2, size)),
        log_densities=np.zeros(2),
        dispersion=np.array([dispersion]),
        tuning=tuning,
        pull=np.zeros(size),
        parts=np.zeros((8, size + slopes)),
        of_variances=np.zeros((3, 2)),
    )


@large_kernel
def evaluate(data: Data, point: Point, which: int, likelihood: Any, dispersion: float) -> float:
    """The log density and the scores at one of the two linear predictors."""
    eta, scores = point.eta[which], point.scores[which]
    log_density, n = (
        log_likelihood(data.rows, likelihood, eta, dispersion, scores),
        len(eta) - len(data.precisions),
    )
    for j in range(len(data.precisions)):
        distance = eta[n + j] - data.location if j == 0 else eta[n + j]
        scores[n + j] = -data.precisions[j] * distance
        log_density += 0.5 * scores[n + j] * distance
    point.log_densities[which] = log_density
    return log_density


@large_kernel
def copy_state(target: State, source: State, factor: float) -> None:
    """The slopes are multiplied by the factor."""
    copy(target.shared, source.shared, 1.0)
    copy(target.large, source.large, factor)
    copy(target.fitted, source.fitted, factor)
    copy(target.small_fitted, source.small_fitted, factor)


@kernel
def chance_of(gain: float) -> float:
    return math.exp(min(gain, 0.0)) if gain > -math.inf else 0.0
