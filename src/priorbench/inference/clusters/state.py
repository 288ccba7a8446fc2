"""What the moves of random effects share: the groups, a chain's state, and Newton-like steps."""

import math
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.numerics.jit import kernel


class Grouping(NamedTuple):
    """A level is known by the place of its first effect: see `Term` and `Rows`."""

    columns: Floats  # of the centred problem
    places: Integers  # term x row: the row's level
    multipliers: Floats  # term x effect x row
    correlated: Flags  # of each term
    typical: Floats  # each term's root, by which its rows of the centred problem are whitened
    members: Integers  # the rows of each level in turn
    starts: Integers  # where each level's begin
    table: Floats  # the family's, for independent rows
    tables: Floats  # the same for each level's rows, one after another
    anchor: Floats  # see families.parts.kernels.Coupling
    information: Floats  # effect x the effects of its level, at a dispersion of 1
    dispersion_power: float
    prior_scales: Floats
    pairs: Integers  # pair x side x (term, effect): effects of two terms that multiply one column
    components: Integers  # pair x level: those of the two that shared rows join have one number
    # Fixed coefficients whose columns a term's effects can make, as they can the intercept's.
    partners: Integers  # rows of (coefficient, term)
    partner_values: Floats  # partner x effect: the effects that do so
    partner_priors: Floats  # rows of (mean, precision)


class State(NamedTuple):
    roots: Floats  # of each term's covariance; lower triangular, with either sign on the diagonal
    precisions: Floats  # the inverses of the covariances
    values: Floats
    moved: Floats  # each coefficient's change in these moves, for its sampler to take up
    beta: Floats  # workspace, as are the rest
    normals: Floats  # the standard normals that the roots turn into the values
    centred_eta: Floats
    eta: Floats
    trial: Floats
    scores: Floats
    direction: Floats
    by_component: Floats
    by_effect: Floats  # four rows
    square: Floats  # effect x effect


class Block(NamedTuple):
    """The random effects of one chain."""

    grouping: Grouping
    state: State


@kernel
def draw_reach(rng: np.random.Generator) -> float:
    """The share of a Newton step to take. A whole one gives a fresh draw from a normal posterior,
    and short ones serve where the information is far from the usual."""
    mark = rng.random()
    return 1.0 if mark < 0.8 else 0.3 if mark < 0.95 else 0.03


@kernel
def draw_step(rng: np.random.Generator, gradient: float, precision: float, reach: float) -> float:
    spread = math.sqrt(reach * (2.0 - reach) / precision)
    return float(reach * gradient / precision + spread * rng.standard_normal())


@kernel
def proposal_gain(
    step: float, before: float, after: float, precision: float, reach: float
) -> float:
    """The log chance of the step back over that of the step, from the gradients at its ends."""
    forth, back = step - reach * before / precision, step + reach * after / precision
    return 0.5 * (forth**2 - back**2) * precision / (reach * (2.0 - reach))


@kernel
def solve_lower(triangle: Floats, vector: Floats, size: int) -> None:
    """In place, for the first `size` rows."""
    for e in range(size):
        for f in range(e):
            vector[e] -= triangle[e, f] * vector[f]
        vector[e] /= triangle[e, e]
