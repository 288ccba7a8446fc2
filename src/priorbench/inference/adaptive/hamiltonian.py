"""All the slopes' parts and their two variances at once, by Hamiltonian Monte Carlo.

With as many columns as rows, each row has a linear predictor of its own, whose likelihood may be a
wall on one side and flat on the other. The surrogate's steps must suit the rows at their walls, and
the rows then pin the variances, so it crosses the posterior by a long random walk. These dynamics
cross it in a straight line.

A part with the prior variance τ is written as ξ√(τw), where w = 1/(1 + λτ) and λ is the usual
curvature of the likelihood. Then ξ has a curvature of about 1 whatever τ is: the part follows its
prior's sd where the data say little, and stays put where they say much.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.adaptive import state as s
from priorbench.inference.adaptive.point import (
    LEAPFROG,
    Data,
    Point,
    chance_of,
    copy_state,
    evaluate,
)
from priorbench.inference.adaptive.state import Model, State
from priorbench.numerics.elimination import (
    add_multiple,
    copy,
    dot,
    log_product,
    multiply,
    multiply_transposed,
)
from priorbench.numerics.jit import kernel, large_kernel

_ACCEPTANCE, _MOST_STEPS = 0.7, 100
# The masses and the length of the path must not depend on what moves. So they are set from noisy
# copies of the log variances, with this sd, which then hold the true ones like a spring.
_TETHER = 1.5


class Parts(NamedTuple):
    """The small parts' fit in each rotated row, or the large parts."""

    units: Floats  # each one's prior variance, if the log variance of its kind were 0
    curvatures: Floats
    normals: Floats  # ξ
    velocities: Floats
    shares: Floats  # w
    roots: Floats  # √(τw)
    values: Floats
    gradient: Floats  # of the log likelihood in the values


@kernel
def _parts_in(table: Floats, first: int, last: int) -> Parts:
    return Parts(
        table[0][first:last],
        table[1][first:last],
        table[2][first:last],
        table[3][first:last],
        table[4][first:last],
        table[5][first:last],
        table[6][first:last],
        table[7][first:last],
    )


@large_kernel
def _rescale(parts: Parts, log_variance: float) -> float:
    """Set the shares and the roots. Returns how many parts the data inform, in effect."""
    factor, informed = math.exp(log_variance), 0.0
    for a in range(len(parts.units)):
        variance = factor * parts.units[a]
        parts.shares[a] = 1.0 / (1.0 + parts.curvatures[a] * variance)
        parts.roots[a] = math.sqrt(variance * parts.shares[a])
        informed += 1.0 - parts.shares[a]
    return informed


class Flight(NamedTuple):
    members: Integers  # the columns that have a large part
    kinds: tuple[Parts, Parts]  # by SMALL and LARGE, as are the next four
    logs: Floats  # of the variances
    tethers: Floats
    masses: Floats
    speeds: Floats
    velocities: Floats  # of the fixed coefficients' coordinates
    curvature: float


@kernel
def _prepare(model: Model, trial: State, data: Data, point: Point) -> Flight:
    count, rank, dispersion, total = 0, model.rank, point.dispersion[0], 0.0
    for j in range(len(trial.large)):
        trial.candidates[count] = j
        count += trial.large[j] != 0.0
    members = trial.candidates[:count]
    curvature, square = dispersion**data.dispersion_power, (data.latent_sd or dispersion) ** 2
    small, large = _parts_in(point.parts, 0, rank), _parts_in(point.parts, rank, rank + count)
    for i in range(rank):
        small.units[i] = square * model.squares[i] / len(trial.large)
        small.curvatures[i], small.values[i] = curvature, trial.small_fitted[i]
        total += model.squares[i]
    # Many large parts push the same rows, above all along the first singular direction.
    crowding = 1.0 + (count - 1) * model.squares[0] / total
    for a in range(count):
        column = model.columns[members[a]]
        large.units[a], large.values[a] = square / count, trial.large[members[a]]
        large.curvatures[a] = curvature * crowding * dot(column, column)
    tethers, masses, speeds = point.of_variances[0], point.of_variances[1], point.of_variances[2]
    velocities = point.pull[: len(data.precisions)]
    return Flight(
        members, (small, large), trial.shared, tethers, masses, speeds, velocities, curvature
    )


@large_kernel
def _launch(rng: np.random.Generator, flight: Flight) -> None:
    for kind in range(2):
        parts = flight.kinds[kind]
        flight.tethers[kind] = flight.logs[kind] + _TETHER * s.normal(rng)
        flight.masses[kind] = 1.0 + 0.5 * _rescale(parts, flight.tethers[kind])
        flight.speeds[kind] = s.normal(rng) / math.sqrt(flight.masses[kind])
        _rescale(parts, flight.logs[kind])
        for a in range(len(parts.units)):
            parts.normals[a], parts.velocities[a] = parts.values[a] / parts.roots[a], s.normal(rng)
    for a in range(len(flight.velocities)):
        flight.velocities[a] = s.normal(rng) / math.sqrt(flight.curvature)


@large_kernel
def _drift(model: Model, flight: Flight, fitted: Floats, coordinates: Floats, by: float) -> None:
    for kind in range(2):
        parts = flight.kinds[kind]
        flight.logs[kind] += by * flight.speeds[kind]
        _rescale(parts, flight.logs[kind])
        for a in range(len(parts.units)):
            parts.normals[a] += by * parts.velocities[a]
            parts.values[a] = parts.roots[a] * parts.normals[a]
    (small, large), fixed = flight.kinds, len(flight.velocities)
    for i in range(len(fitted)):
        fitted[i] = 0.0
    for a in range(len(flight.members)):
        add_multiple(fitted, large.values[a], model.columns[flight.members[a]])
    add_multiple(coordinates[:fixed], by, flight.velocities)
    for i in range(model.rank):
        coordinates[fixed + i] = fitted[i] + small.values[i]


@large_kernel
def _kick(model: Model, flight: Flight, gradient: Floats, by: float) -> None:
    """`gradient` is the log likelihood's, in the coordinates."""
    (small, large), of_slopes = flight.kinds, gradient[len(flight.velocities) :]
    add_multiple(flight.velocities, by / flight.curvature, gradient)
    copy(small.gradient, of_slopes, 1.0)
    for a in range(len(flight.members)):
        large.gradient[a] = dot(of_slopes, model.columns[flight.members[a]])
    for kind in range(2):
        parts, force = flight.kinds[kind], s.log_prior_slope(model.constants, flight.logs, kind)
        force -= (flight.logs[kind] - flight.tethers[kind]) / _TETHER**2
        for a in range(len(parts.units)):
            share, normal = parts.shares[a], parts.normals[a]
            pull = parts.gradient[a] * parts.roots[a]
            parts.velocities[a] += by * (pull - share * normal)
            force += 0.5 * (share * normal * pull + (1.0 - share) * (share * normal**2 - 1.0))
        flight.speeds[kind] += by * force / flight.masses[kind]


@large_kernel
def _energy(model: Model, flight: Flight) -> float:
    """All but the likelihood's."""
    twice = flight.curvature * dot(flight.velocities, flight.velocities)
    for kind in range(2):
        parts = flight.kinds[kind]
        twice += flight.masses[kind] * flight.speeds[kind] ** 2 - log_product(parts.shares, 0.0)
        twice += ((flight.logs[kind] - flight.tethers[kind]) / _TETHER) ** 2
        for a in range(len(parts.units)):
            twice += parts.velocities[a] ** 2 + parts.shares[a] * parts.normals[a] ** 2
    return 0.5 * twice - s.log_prior(model.constants, flight.logs[s.SMALL], flight.logs[s.LARGE])


@large_kernel
def move_by_dynamics(
    rng: np.random.Generator,
    model: Model,
    state: State,
    trial: State,
    data: Data,
    point: Point,
    likelihood: Any,
    rate: float,
) -> None:
    now, other = point.current[0], 1 - point.current[0]
    coordinates, gradient = point.coordinates[other], point.gradient[other]
    copy_state(trial, state, 1.0)
    copy(coordinates, point.coordinates[now], 1.0)
    flight = _prepare(model, trial, data, point)
    _launch(rng, flight)
    # Long enough for a log variance to change by about 1.
    length = math.sqrt(max(flight.masses[0], flight.masses[1])) * (0.5 + rng.random())
    step = point.tuning[LEAPFROG] * math.exp(rng.random() - 0.7)
    gain = _energy(model, flight) - point.log_densities[now]
    multiply_transposed(data.basis, point.scores[now], gradient)
    _kick(model, flight, gradient, 0.5 * step)
    height = 0.0
    for left in range(int(min(length / step, _MOST_STEPS)), -1, -1):
        _drift(model, flight, trial.fitted, coordinates, step)
        multiply(data.basis, coordinates, point.eta[other])
        height = evaluate(data, point, other, likelihood, point.dispersion[0])
        if not height > -math.inf:
            break
        multiply_transposed(data.basis, point.scores[other], gradient)
        _kick(model, flight, gradient, step if left else 0.5 * step)
    gain += height - _energy(model, flight)
    if s.accept(rng, gain):
        small, large = flight.kinds
        copy(trial.small_fitted, small.values, 1.0)
        for a in range(len(flight.members)):
            trial.large[flight.members[a]] = large.values[a]
        copy_state(state, trial, 1.0)
        point.current[0] = other
    tuned = point.tuning[LEAPFROG] * math.exp(0.5 * rate * (chance_of(gain) - _ACCEPTANCE))
    point.tuning[LEAPFROG] = min(max(tuned, 1e-4), 1.5)
