"""What the moves share: a rotated regression, the prior of the variances, and a chain's state.

The regression is  response = columns' (small parts + large parts) + noise.  Its rows are
orthogonal, so the small parts add a variance of their own to each row and no covariance.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers, qr_triangle
from priorbench.inference.bundles import LARGEST_BUNDLE, Bundle
from priorbench.numerics.elimination import log_product
from priorbench.numerics.jit import kernel, large_kernel
from priorbench.priors.adaptive import CONSTANTS
from priorbench.priors.parts.prior import Setting

# The entries of `State.shared`. With W = R²/(1 − R²), SMALL is log W(1 − ρ) and LARGE is log Wρ.
# COUNT is k, NOISE is the noise's variance, and UNIT is the prior's σ² over that.
SMALL, LARGE, COUNT, NOISE, UNIT = range(5)
_LOWEST, _HIGHEST = -400.0, 100.0
_VECTOR, _MOST_PENDING = 16, 8
_MOST_AT_START = 60  # slopes with a large part
_NEGLIGIBLE = 1e-10  # a singular value, over the largest


class Model(NamedTuple):
    columns: Floats  # predictor x rotated row
    squares: Floats  # of the singular values
    rank: int  # the rows beyond it are zeros
    candidate_probabilities: Floats  # each column's chance of being a candidate for a large part
    bundles: (
        Integers  # sets of columns, each a row that is filled up with -1: see inference.bundles
    )
    constants: Floats  # a, b, large, small
    degrees: float  # of freedom for the noise; 0 if its variance is known
    leftover: float  # the sum of squares that no column can explain
    sigma_scale: float  # of σ's half-Cauchy prior; 0 for p(σ) ∝ 1/σ


class State(NamedTuple):
    shared: Floats
    large: Floats  # each slope's large part, or 0 if it has none
    response: Floats
    fitted: Floats  # by the large parts
    small_fitted: Floats  # by the small parts, when they were last drawn
    weights: Floats  # each row's precision with the small parts integrated out, over the noise's
    inclusion: Floats  # each slope's chance of a large part, summed over the sweeps
    candidates: Integers  # workspace, as are the rest
    by_row: Floats
    by_column: Floats
    pending: Floats  # draw x row: the fits of draws whose slopes are not yet finished


def make_model(
    values: Floats,
    directions: Floats,
    setting: Setting,
    bundles: Sequence[Bundle],
    degrees: float = 0.0,
    leftover: float = 0.0,
    sigma_scale: float = 0.0,
) -> Model:
    """From the design's singular values and right vectors."""
    p, rank = directions.shape
    # A loop over whole vectors of the processor takes half the time of one with a remainder.
    rows = -(-rank // _VECTOR) * _VECTOR if rank > _VECTOR // 2 else rank
    columns, squares = np.zeros((p, rows)), np.zeros(rows)
    np.multiply(directions, values, out=columns[:, :rank])
    squares[:rank] = values**2
    constants = np.array([setting.options[name] for name in CONSTANTS])
    sets = np.full((len(bundles), LARGEST_BUNDLE), -1)
    for row, bundle in zip(sets, bundles, strict=True):
        row[: len(bundle.columns)] = bundle.columns
    return Model(
        columns,
        squares,
        rank,
        candidate_probabilities=np.ones(p),
        bundles=sets,
        constants=constants,
        degrees=degrees,
        leftover=leftover,
        sigma_scale=sigma_scale,
    )


def make_state(model: Model, shared: Floats, large: Floats) -> State:
    p, rows = model.columns.shape
    return State(
        shared=shared,
        large=large,
        response=np.zeros(rows),
        fitted=large @ model.columns,
        small_fitted=np.zeros(rows),
        weights=np.ones(rows),
        inclusion=np.zeros(p),
        candidates=np.zeros(p, np.int64),
        by_row=np.zeros(rows),
        by_column=np.zeros((2, p + 1)),
        pending=np.zeros((_MOST_PENDING, rows)),
    )


def singular_directions(design: Floats) -> tuple[Floats, Floats]:
    """The singular values that are not rounding error, and their right vectors as columns."""
    square = qr_triangle(design) if len(design) > design.shape[1] else design
    directions, values, _ = np.linalg.svd(square.T, full_matrices=False)
    rank = int(np.sum(values > _NEGLIGIBLE * values[0]))
    return values[:rank], directions[:, :rank]


def dispersed_start(
    rng: np.random.Generator, promise: Floats, signal: float, sparse: bool
) -> tuple[float, float, Integers]:
    """SMALL, LARGE and the slopes with a large part, for a total variance near `signal`.

    A sparse start takes the few columns of most `promise`. A dense one gives most of the signal to
    the small parts, and takes columns at random: not many, as k sweeps are needed to forget k.
    """
    p, total = len(promise), math.log(signal) + rng.uniform(-1.5, 1.5)
    if sparse:
        members = np.argsort(-promise, kind="stable")[: rng.integers(1, 6)]
        return total - rng.uniform(3.0, 8.0), total, members
    members = rng.permutation(p)[: math.ceil(min(p, _MOST_AT_START) ** rng.uniform(0.5, 1.0))]
    return total, total - rng.uniform(0.0, 3.0), members


def start_in(bundle: Bundle, sigma: float) -> tuple[float, float, Integers]:
    """A start in which the large parts are this bundle's slopes."""
    total = math.log(bundle.slopes @ bundle.slopes / sigma**2)
    return min(total - 3.0, -3.0), total, np.flatnonzero(bundle.slopes)


@large_kernel
def log_prior(constants: Floats, small: float, large: float) -> float:
    """The density of SMALL and LARGE. The map from log W and logit ρ has a Jacobian of 1."""
    if not (_LOWEST < small < _HIGHEST and _LOWEST < large < _HIGHEST):
        return -math.inf
    a, b, of_large, of_small = constants[0], constants[1], constants[2], constants[3]
    odds = math.exp(small) + math.exp(large)
    of_odds = (a - of_large - of_small) * math.log(odds) - (a + b) * math.log(1.0 + odds)
    return float(of_odds + of_large * large + of_small * small)


@kernel
def log_prior_slope(constants: Floats, shared: Floats, kind: int) -> float:
    """The derivative of `log_prior` in SMALL or in LARGE."""
    a, b, of_large, of_small = constants[0], constants[1], constants[2], constants[3]
    odds = math.exp(shared[SMALL]) + math.exp(shared[LARGE])
    of_odds = (a - of_large - of_small) / odds - (a + b) / (1.0 + odds)
    return float(of_odds * math.exp(shared[kind]) + (of_large if kind == LARGE else of_small))


@kernel
def large_variance(shared: Floats, large: float, count: float) -> float:
    """Of one large part, over the noise's."""
    return float(shared[UNIT] * math.exp(large) / count)


@large_kernel
def find_weights(model: Model, shared: Floats, small: float, weights: Floats) -> float:
    """Returns the log determinant of the rows' covariance."""
    variance = shared[UNIT] * math.exp(small) / len(model.columns)
    for i in range(len(weights)):
        weights[i] = 1.0 / (1.0 + variance * model.squares[i])
    return -log_product(weights, 0.0)


@large_kernel
def log_sigma_prior(scale: float, variance: float) -> float:
    """The density of log σ."""
    return 0.5 * math.log(variance) - math.log(scale * scale + variance) if scale else 0.0


@large_kernel
def gain_in_fit(
    model: Model, noise: float, before: float, after: float, more_degrees: float
) -> tuple[float, float]:
    """The gain in log density when the sum of squares changes, and the noise's new variance.

    An unknown variance keeps its ratio to the sum of squares, which is as good as integrating it
    out and suits any prior of σ.
    """
    if not model.degrees:
        return 0.5 * (before - after) / noise, noise
    growth = after / before
    gain = log_sigma_prior(model.sigma_scale, noise * growth)
    gain -= log_sigma_prior(model.sigma_scale, noise)
    return gain - 0.5 * (model.degrees + more_degrees) * math.log(growth), noise * growth


@large_kernel
def normal(rng: np.random.Generator) -> float:
    """One compiled copy of the generator serves every move."""
    return rng.standard_normal()


@large_kernel
def accept(rng: np.random.Generator, gain: float) -> bool:
    return gain > 0.0 or rng.random() < math.exp(gain)


@large_kernel
def draw_step(rng: np.random.Generator, least: float, most: float) -> float:
    """A symmetric step of any size in a range, as the data may say much or nothing."""
    return float(normal(rng) * least * (most / least) ** rng.random())
