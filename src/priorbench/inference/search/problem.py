"""A selection problem, reduced by one QR so that no later step depends on n."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Flags, Floats, qr_triangle
from priorbench.core.errors import InputError
from priorbench.inference.search.g_priors import GPrior, Mixing, integrate
from priorbench.inference.search.heredity import Heredity
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.numerics.scaling import centre_and_spread

# A column with less than this share of its norm outside the model's others adds nothing.
DEPENDENT = 1e-11
SMALLEST_Q = 1e-30
BEST_MODELS = 100
SAMPLED_MODELS = 4000


@dataclass(frozen=True)
class Problem:
    """`reduced` holds the candidates and then y, with the kept columns projected out.

    Candidates had unit norm before the projection, and y has after it: a model's SSE is its Q.
    """

    reduced: Floats
    kept_rows: Floats  # the triangle's rows for the kept columns, over (kept, candidates, y)
    starts: tuple[int, ...]  # term t has the candidates starts[t] to starts[t+1]
    order: list[int]  # the columns of x: kept, then candidates
    centre: Floats  # of x's columns in that order, then of y
    unit: Floats
    n: int
    prior: GPrior
    model_prior: ModelPrior
    heredity: Heredity

    @property
    def k0(self) -> int:
        return 1 + len(self.kept_rows)

    @property
    def p(self) -> int:
        return self.starts[-1]

    @property
    def terms(self) -> int:
        return len(self.starts) - 1

    @property
    def most_columns(self) -> int:
        return min(self.p, self.n - self.k0 - 1)

    def mixing(self, k: int) -> Mixing:
        return self.prior.mixing(self.n, self.k0, k, self.p)

    def columns_of(self, model: Flags) -> Flags:
        return np.repeat(model, np.diff(self.starts), axis=-1)

    def triangle_of(self, model: Flags) -> Floats:
        return qr_triangle(self.reduced[:, np.append(self.columns_of(model), True)])

    def log_bayes_factor(self, model: Flags) -> float:
        """Against the null, by a fresh QR; minus infinity if the data cannot fit the model."""
        k = int(self.columns_of(model).sum())
        if k > self.most_columns:
            return -np.inf
        diagonal = np.abs(np.diag(self.triangle_of(model)))
        if (diagonal[:-1] < DEPENDENT).any():
            return -np.inf
        log_q = np.log(np.clip(diagonal[-1:] ** 2, SMALLEST_Q, 1.0))
        return float(integrate(self.mixing(k), self.n, self.k0, k, log_q)[0][0])


class Search(NamedTuple):
    """What either search finds. Models are rows of flags, one for each term."""

    joint: Floats  # the diagonal holds the inclusion probabilities
    errors: Floats
    sizes: Floats
    means: Floats  # of the candidates' coefficients, in the problem's units
    best: Flags
    probabilities: Floats
    sampled: Flags
    description: str
    warnings: list[str]
    converged: bool = True


def make_problem(
    x: Floats,
    y: Floats,
    terms: Sequence[Sequence[int]],
    kept: Sequence[int],
    prior: GPrior,
    model_prior: ModelPrior,
    heredity: Heredity | None = None,
) -> Problem:
    n, fixed = len(y), len(kept)
    if n < fixed + 3:
        raise InputError(f"Too few rows: {n} leave nothing to select beside {fixed} kept columns.")
    order = [*kept, *(column for term in terms for column in term)]
    table, centre, spread = centre_and_spread(np.column_stack([x[:, order], y]))
    triangle = qr_triangle(table / np.sqrt(n - 1))
    if (np.abs(np.diag(triangle)[:fixed]) < DEPENDENT).any():
        raise InputError("The kept columns are linearly dependent. Keep fewer of them.")
    unexplained = np.linalg.norm(triangle[fixed:, -1])
    if unexplained < DEPENDENT:
        raise InputError("The kept columns fit the response exactly.")
    triangle[:, -1] /= unexplained
    unit = spread * np.sqrt(n - 1)
    unit[-1] *= unexplained
    starts = tuple(np.cumsum([0, *map(len, terms)]).tolist())
    reduced, kept_rows = triangle[fixed:, fixed:], triangle[:fixed]
    heredity = heredity or Heredity.none(len(terms))
    return Problem(reduced, kept_rows, starts, order, centre, unit, n, prior, model_prior, heredity)
