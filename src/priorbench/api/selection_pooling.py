"""One selection from those of several completed tables. Its posterior is the mean of theirs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from priorbench.api.results.selection_parts import Averages
from priorbench.core.arrays import Flags, Floats
from priorbench.core.fitted import Fitted
from priorbench.core.posterior import Caution, Posterior
from priorbench.imputation.pooling import error_over_tables, pool
from priorbench.inference.search.problem import BEST_MODELS, Problem, Search

DRAWS_OF_A_TABLE = 400


class Solved(NamedTuple):
    found: Search
    averages: Averages
    cautions: list[Caution]


def log_gains(problems: Iterable[Problem], log_evidences: Floats, models: Flags) -> Floats:
    """The log of each model's posterior probability over its prior one. The difference between two
    is their log Bayes factor."""
    of_tables = np.array([[own.log_bayes_factor(model) for model in models] for own in problems])
    return np.asarray(logsumexp(of_tables - log_evidences[:, None], axis=0, b=1 / len(of_tables)))


def pooled(tables: Sequence[Solved], problems: Iterable[Problem], log_prior: Floats) -> Solved:
    """`problems` are those of the tables again, as together they may not fit in memory."""
    searches, first, count = [table.found for table in tables], tables[0], len(tables)
    joints = np.array([found.joint for found in searches])
    evidences = np.concatenate([table.averages.log_evidences for table in tables])
    models = _leading_models(searches)
    gains = log_gains(problems, evidences, np.vstack([models, np.zeros_like(models[0])]))
    probabilities = np.exp(gains[:-1] + log_prior[models.sum(axis=1)])
    best = np.argsort(-probabilities, kind="stable")[:BEST_MODELS]
    fitted, pooling = pool(map(_as_fitted, tables), DRAWS_OF_A_TABLE, sampled=False)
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
        due_to_gaps=np.array(pooling.shares[: len(fitted.coefficients)]),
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
