"""A selection problem with a binomial or Poisson response, in which each model needs a fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.core.errors import InputError
from priorbench.core.observations import Observations
from priorbench.families.parts.family import Family
from priorbench.inference.search.g_priors import GPrior
from priorbench.inference.search.glm_fit import (
    DEPENDENT_SQUARE,
    ROW_VECTORS,
    Data,
    Rules,
    Score,
    Work,
    score_models,
)
from priorbench.inference.search.glm_rows import LINKS
from priorbench.inference.search.heredity import Heredity
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.inference.search.problem import Problem, column_starts
from priorbench.numerics.scaling import centre_and_spread

MOST_COLUMNS = 1000
_LARGEST_WALD = 1e20
# By default, the models are enumerated if they are few, or if that takes some seconds.
_FEW_TERMS, _MOST_ROWS_FITTED = 10, 5e7


class ModelFit(NamedTuple):
    log_marginal: float
    separated: bool
    statistic: float  # Q
    used: Integers  # the columns, the fixed ones first
    root: Floats  # L, where LL' is the information on their coefficients
    rotated: Floats  # L'β


@dataclass(frozen=True)
class GlmProblem(Problem):
    """Its means are those of every standardised column, the intercept first."""

    family: Family
    columns: Floats  # a row for the intercept, each kept column and each candidate
    events: Floats
    sizes: Floats

    most_enumerated = 30

    def is_quick_to_enumerate(self, times: int) -> bool:
        rows_fitted = times * len(self.events) << self.terms
        return self.terms <= _FEW_TERMS or rows_fitted <= _MOST_ROWS_FITTED

    @property
    def most_columns(self) -> int:
        return min(super().most_columns, len(self.events) - self.k0)

    @property
    def mean_count(self) -> int:
        return len(self.columns)

    @property
    def has_dependent_columns(self) -> bool:
        return self.fit(np.ones(self.terms, bool)).log_marginal == -np.inf

    def prior_statement(self) -> str:
        statement = self.prior.statement(self.n, self.p, "g(V'WV)⁻¹")
        return f"{statement}; n = {self.n:,}; by Laplace's approximation"

    def scan_cost(self, size: float) -> float:
        return self.terms * len(self.events) * (40 + (self.k0 + size * self.p / self.terms) ** 2)

    @cached_property
    def data(self) -> Data:
        """What the compiled fits read."""
        intercept = float(self.family.linear_predictor(self.events.sum() / self.sizes.sum()))
        rate = self.family.rate(intercept)
        of_others = -rate * self.sizes.sum()
        if self.family.kind.has_classes:
            of_others = (self.sizes - self.events).sum() * np.log1p(-rate)
        likelihood = float(self.events.sum() * np.log(rate) + of_others)
        data = Data(
            columns=self.columns,
            events=self.events,
            sizes=self.sizes,
            gram=self.columns * self.sizes @ self.columns.T,
            link=LINKS.index(self.family.link),
            fixed=self.k0,
            null_intercept=intercept,
            least_likelihood=likelihood,
            null_likelihood=likelihood,
            rules=self._rules(),
        )
        null = self._score(data, np.zeros((1, self.terms), bool), self.new_work())[2]
        return data._replace(null_likelihood=null.likelihood)

    def _rules(self) -> Rules:
        inverses, weights = [], []
        for k in range(self.most_columns + 1):
            log_g, log_weights = self.mixing(k).nodes(_LARGEST_WALD, k, 0.0)
            log_spread = np.logaddexp(0.0, log_g)
            inverses.append(np.exp(-log_spread))
            weights.append(log_weights - k / 2 * log_spread)
        first = np.cumsum([0, *map(len, inverses)])
        return Rules(np.concatenate(inverses), np.concatenate(weights), first)

    def new_work(self) -> Work:
        width = self.k0 + self.most_columns
        return Work(
            used=np.zeros(width, np.int64),
            beta=np.zeros(width),
            root=np.zeros((width, width)),
            rotated=np.zeros(width),
            step=np.zeros(width),
            rows=np.zeros((ROW_VECTORS, len(self.events))),
        )

    def _score(self, data: Data, models: Flags, work: Work) -> tuple[Floats, Floats, Score]:
        scores, means = np.zeros(len(models)), np.zeros((len(models), self.mean_count))
        taken, start = np.ascontiguousarray(self.columns_of(models)), np.zeros(self.mean_count)
        return scores, means, score_models(data, work, taken, start, scores, means)

    def score(self, models: Flags) -> tuple[Floats, Floats]:
        """Log marginal likelihoods and posterior means. Like models should be neighbours."""
        return self._score(self.data, models, self.new_work())[:2]

    def fit(self, model: Flags) -> ModelFit:
        work = self.new_work()
        found = self._score(self.data, model[None], work)[2]
        return ModelFit(
            log_marginal=found.log_marginal,
            separated=found.separated,
            statistic=found.statistic,
            used=work.used[: found.width],
            root=np.tril(work.root[: found.width, : found.width]),
            rotated=work.rotated[: found.width],
        )

    @cached_property
    def _log_null(self) -> float:
        return self.fit(np.zeros(self.terms, bool)).log_marginal

    def log_bayes_factor(self, model: Flags) -> float:
        return float(self.fit(model).log_marginal - self._log_null)


def make_glm_problem(
    observed: Observations,
    family: Family,
    terms: Sequence[Sequence[int]],
    kept: Sequence[int],
    prior: GPrior,
    model_prior: ModelPrior,
    heredity: Heredity | None = None,
) -> GlmProblem:
    order = [*kept, *(column for term in terms for column in term)]
    if len(order) > MOST_COLUMNS:
        raise InputError(
            f"In the {family.name} family, select is limited to {MOST_COLUMNS:,} columns, not "
            f"{len(order):,}. To choose among more, use `priorbench project`."
        )
    weights = observed.frequencies
    sizes = weights * observed.response.denominator
    n = family.kind.sample_size(observed.response, weights)
    if n < len(kept) + 3 or len(sizes) < len(kept) + 2:
        raise InputError(
            f"Too few rows: {len(sizes)} leave nothing to select beside {len(kept)} kept columns."
        )
    table, centre, spread = centre_and_spread(observed.x[:, order], weights)
    columns = np.ascontiguousarray(np.vstack([np.ones(len(table)), table.T]))
    fixed = (columns[: 1 + len(kept)] * np.sqrt(sizes)).T
    pivots = np.diag(np.linalg.qr(fixed, mode="r"))
    if (pivots**2 <= 2 * DEPENDENT_SQUARE * np.sum(fixed**2, axis=0)).any():
        raise InputError("The kept columns are linearly dependent. Keep fewer of them.")
    return GlmProblem(
        starts=column_starts(terms),
        order=order,
        centre=centre,
        unit=spread,
        n=n,
        prior=prior,
        model_prior=model_prior,
        heredity=heredity or Heredity.none(len(terms)),
        family=family,
        columns=columns,
        events=weights * observed.y,
        sizes=sizes,
    )
