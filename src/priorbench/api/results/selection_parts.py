"""What a selection reports beside its search."""

from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.inference.search import averaging
from priorbench.inference.search.problem import Problem, Search


class Averages(NamedTuple):
    """These need the rows to work out, and outlive them."""

    mean: Floats  # of the intercept and every slope
    log_bayes_factors: Floats  # of the best models
    draws: Floats  # of the coefficients and, in the normal family, σ
    row_count: int
    statement: list[str]

    @classmethod
    def of(cls, problem: Problem, found: Search, draws: Floats, row_count: int) -> "Averages":
        restricted = bool(problem.heredity.interactions)
        return cls(
            mean=averaging.posterior_mean(problem, found.means),
            log_bayes_factors=np.array([problem.log_bayes_factor(model) for model in found.best]),
            draws=draws,
            row_count=row_count,
            statement=[
                problem.prior_statement(),
                problem.model_prior.statement(restricted=restricted),
            ],
        )
