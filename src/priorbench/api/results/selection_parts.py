"""What a selection reports beside its search."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.imputation.imputer import Imputer
from priorbench.imputation.missingness import Missingness
from priorbench.imputation.tables import CompletedTables
from priorbench.inference.search import averaging
from priorbench.inference.search.problem import Problem, Search


class Averages(NamedTuple):
    """These need the rows to work out, and outlive them."""

    mean: Floats  # of the intercept and every slope
    log_bayes_factors: Floats  # of the best models
    draws: Floats  # of the coefficients and, in the normal family, σ
    row_count: int
    statement: list[str]
    # For each completed table, the log of the sum over models of prior times Bayes factor. It
    # cancels if there is only one, and so earlier results do not hold it.
    log_evidences: Floats = np.zeros(1)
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


class Gaps(NamedTuple):
    """What was missing, and what completes new rows if imputation was asked for."""

    missingness: Missingness | None = None
    imputer: Imputer | None = None

    @classmethod
    def of(cls, completed: CompletedTables) -> "Gaps":
        dataset = completed.design.dataset
        return cls(Missingness.of(dataset), completed.imputer if dataset.roles.impute else None)

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Facts and arrays."""
        imputer, arrays = self.imputer.to_stored() if self.imputer else (None, {})
        return {
            "missing": self.missingness and asdict(self.missingness),
            "imputer": imputer,
        }, arrays

    @classmethod
    def from_stored(cls, facts: dict[str, Any], arrays: dict[str, Any]) -> "Gaps":
        missing, imputer = facts.get("missing"), facts.get("imputer")
        return cls(
            Missingness(**missing) if missing else None,
            Imputer.from_stored(imputer, arrays) if imputer else None,
        )
