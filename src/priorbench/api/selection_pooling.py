"""Model averages, and one selection from those of the completed tables: the mean of theirs."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from priorbench.core.arrays import Flags, Floats
from priorbench.core.fitted import Fitted
from priorbench.core.posterior import Caution, Posterior
from priorbench.imputation.pooling import pool
from priorbench.inference.search import averaging
from priorbench.inference.search.problem import BEST_MODELS, Problem, Search
from priorbench.numerics.summary import error_over_tables

DRAWS_OF_A_TABLE = 400


class Averages(NamedTuple):
    """These need the rows to work out, and outlive them."""

    mean: Floats  # of the intercept and every slope
    log_bayes_factors: Floats  # of the best models
    draws: Floats  # of the coefficients and, in the normal family, σ
    row_count: int
    statement: list[str]
    # For each completed table, the log of the sum over models of prior times Bayes factor.
    log_evidences: Floats
    due_to_gaps: Floats = np.zeros(0)  # the share of each coefficient's variance, if there are gaps

    @classmethod
    def of(cls, problem: Problem, found: Search, draws: Floats, row_count: int) -> "Averages":
        restricted = bool(problem.heredity.interactions)
        log_bayes_factors = np.array([problem.log_bayes_factor(model) for model in found.best])
        log_prior = problem.model_prior.log_probabilities(problem.terms)[found.best[0].sum()]
        return cls(
            mean=averaging.posterior_mean(problem, found.means),
            log_bayes_factors=log_bayes_factors,
            draws=draws,
            row_count=row_count,
            statement=[
                problem.prior_statement(),
                problem.model_prior.statement(restricted=restricted),
            ],
            log_evidences=log_bayes_factors[:1] + log_prior - np.log(found.probabilities[0]),
        )


class Solved(NamedTuple):
    found: Search
    averages: Averages
    cautions: list[Caution]


def log_gains(problems: Iterable[Problem], log_evidences: Floats, models: Flags) -> Floats:
    """The log of each model's posterior probability over its prior one. The difference between two
    is their log Bayes factor."""
    of_tables = np.array([[own.log_bayes_factor(model) for model in models] for own in problems])
    return np.asarray(logsumexp(of_tables - log_evidences[:, None], axis=0, b=1 / len(of_tables)))


def pooled(tables: Sequence[Solved], problems: Iterable[Problem]) -> Solved:
    """`problems` are those of the tables again, as together they may not fit in memory."""
    searches, first, count = [table.found for table in tables], tables[0], len(tables)
    if count == 1:
        return first
    joints = np.array([found.joint for found in searches])
    evidences = np.concatenate([table.averages.log_evidences for table in tables])
    models = _leading_models(searches)
    problems = iter(problems)
    problem = next(problems)
    log_prior = problem.model_prior.log_probabilities(problem.terms)
    gains = log_gains(
        chain([problem], problems), evidences, np.vstack([models, np.zeros_like(models[0])])
    )
    probabilities = np.exp(gains[:-1] + log_prior[models.sum(axis=1)])
    best = np.argsort(-probabilities, kind="stable")[:BEST_MODELS]
    fitted = pool(map(_as_fitted, tables), count, DRAWS_OF_A_TABLE, sampled=False)
    assert fitted.posterior
    draws = fitted.posterior.stacked
    found = Search(
        joint=joints.mean(axis=0),
        # The tables' spread holds the errors of their searches too.
        errors=error_over_tables(np.diagonal(joints, axis1=1, axis2=2)),
        sizes=np.mean([found.sizes for found in searches], axis=0),
        means=np.zeros(0),  # each table has its own units
        best=models[best],
        probabilities=probabilities[best],
        sampled=np.concatenate([found.sampled for found in searches]),
        description=f"of each of {count} completed tables; in the first, {first.found.description}",
        warnings=[],
        converged=all(found.converged for found in searches),
    )
    averages = first.averages._replace(
        mean=fitted.coefficients,
        log_bayes_factors=gains[best] - gains[-1],
        draws=draws.reshape(len(draws), -1),
        log_evidences=evidences,
        due_to_gaps=np.array(fitted.pooling.shares[: len(fitted.coefficients)]),
    )
    return Solved(found, averages, fitted.cautions)


def _leading_models(searches: Sequence[Search]) -> Flags:
    """Those that the tables' own lists give the most probability, with some to spare."""
    totals: dict[bytes, float] = {}
    for found in searches:
        for model, probability in zip(found.best, found.probabilities, strict=True):
            totals[model.tobytes()] = totals.get(model.tobytes(), 0.0) + probability
    leading = sorted(totals, key=lambda model: -totals[model])[: 2 * BEST_MODELS]
    return np.array([np.frombuffer(model, bool) for model in leading])


def _as_fitted(table: Solved) -> Fitted:
    posterior = Posterior(table.averages.draws[:, None])
    return Fitted(table.averages.mean, posterior=posterior, warned=table.cautions)
