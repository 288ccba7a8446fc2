"""A selection problem, that of the normal linear model, and what a search finds."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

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
_QUICK_TERMS = 28


@dataclass(frozen=True)
class Problem(ABC):
    """The models and their prior. A subclass says how a model is scored."""

    starts: tuple[int, ...]  # term t has the candidates starts[t] to starts[t+1]
    order: list[int]  # the columns of x: kept, then candidates
    centre: Floats  # of x's columns in that order
    unit: Floats
    n: int
    prior: GPrior
    model_prior: ModelPrior
    heredity: Heredity

    most_enumerated: ClassVar[int]  # terms

    @property
    def k0(self) -> int:
        return 1 + len(self.order) - self.p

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

    @abstractmethod
    def is_quick_to_enumerate(self, times: int) -> bool:
        """By a fixed rule, so that the same data get the same search on any machine."""

    @property
    @abstractmethod
    def mean_count(self) -> int:
        """The number of coefficients that a search averages."""

    @property
    @abstractmethod
    def has_dependent_columns(self) -> bool: ...

    @abstractmethod
    def prior_statement(self) -> str: ...

    @abstractmethod
    def scan_cost(self, size: float) -> float:
        """Roughly, the operations in a chain's scan among models of this many terms."""

    @abstractmethod
    def log_bayes_factor(self, model: Flags) -> float:
        """Against the null; minus infinity if the data cannot fit the model."""


@dataclass(frozen=True)
class LinearProblem(Problem):
    """Reduced by one QR, so that no later step depends on n. `centre` and `unit` end with y's.

    `reduced` holds the candidates and then y, with the kept columns projected out. Candidates had
    unit norm before the projection, and y has after it: a model's SSE is its Q.
    """

    reduced: Floats
    kept_rows: Floats  # the triangle's rows for the kept columns, over (kept, candidates, y)

    most_enumerated = 45

    def is_quick_to_enumerate(self, times: int) -> bool:
        return times << self.terms <= 1 << _QUICK_TERMS

    @property
    def mean_count(self) -> int:
        return self.p

    @property
    def has_dependent_columns(self) -> bool:
        return bool((np.abs(np.diag(self.reduced)[:-1]) < DEPENDENT).any())

    def prior_statement(self) -> str:
        return self.prior.statement(self.n, self.p, "gσ²(V'V)⁻¹")

    def scan_cost(self, size: float) -> float:
        """It grows with the number of terms that come and go."""
        return self.p * (len(self.reduced) + 50) * (2 + 0.1 * size)

    def triangle_of(self, model: Flags) -> Floats:
        return qr_triangle(self.reduced[:, np.append(self.columns_of(model), True)])

    def log_bayes_factor(self, model: Flags) -> float:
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
    means: Floats  # of the coefficients that the problem averages, in its units
    best: Flags
    probabilities: Floats
    sampled: Flags
    description: str
    warnings: list[str]
    converged: bool = True


def column_starts(terms: Sequence[Sequence[int]]) -> tuple[int, ...]:
    return tuple(np.cumsum([0, *map(len, terms)]).tolist())


def make_problem(
    x: Floats,
    y: Floats,
    terms: Sequence[Sequence[int]],
    kept: Sequence[int],
    prior: GPrior,
    model_prior: ModelPrior,
    heredity: Heredity | None = None,
    weights: Floats | None = None,
) -> LinearProblem:
    """`weights` say how many times each row was seen."""
    n, fixed = len(y) if weights is None else round(weights.sum()), len(kept)
    if n < fixed + 3:
        raise InputError(f"Too few rows: {n} leave nothing to select beside {fixed} kept columns.")
    order = [*kept, *(column for term in terms for column in term)]
    table, centre, spread = centre_and_spread(np.column_stack([x[:, order], y]), weights)
    if weights is not None:
        # Rows of zeros give the triangle the shape that it has when the rows are written out.
        padding = max(min(n, table.shape[1]) - len(y), 0)
        table = np.pad(table * np.sqrt(weights)[:, None], ((0, padding), (0, 0)))
    triangle = qr_triangle(table / np.sqrt(n - 1))
    if (np.abs(np.diag(triangle)[:fixed]) < DEPENDENT).any():
        raise InputError("The kept columns are linearly dependent. Keep fewer of them.")
    unexplained = np.linalg.norm(triangle[fixed:, -1])
    if unexplained < DEPENDENT:
        raise InputError("The kept columns fit the response exactly.")
    triangle[:, -1] /= unexplained
    unit = spread * np.sqrt(n - 1)
    unit[-1] *= unexplained
    return LinearProblem(
        starts=column_starts(terms),
        order=order,
        centre=centre,
        unit=unit,
        n=n,
        prior=prior,
        model_prior=model_prior,
        heredity=heredity or Heredity.none(len(terms)),
        reduced=triangle[fixed:, fixed:],
        kept_rows=triangle[:fixed],
    )
