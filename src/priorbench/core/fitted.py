"""What a method hands back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.estimates import Estimates
from priorbench.core.posterior import Caution, Posterior


class Predictability(NamedTuple):
    """The share of a kept column's variance that the others explain, with its 90% interval."""

    r2: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Pooling:
    """The completed tables whose chains stand side by side, in order. Complete data are one table.

    Each list has an entry for every row of the summary, or none.
    """

    tables: int = 1
    shares: Sequence[float] = ()  # of the variance, that which lies between the tables
    ess: Sequence[float] = ()  # the least in any table
    rhat: Sequence[float] = ()  # the largest
    is_chain: bool = False  # whether the tables are successive, and not independent


@dataclass(frozen=True)
class Fitted:
    coefficients: Floats  # the intercept, then the slopes; NaN from a method that only predicts
    statement: Sequence[str] = ()  # the model in words
    posterior: Posterior | None = None
    exact: Any = None  # the posterior in closed form, if it has one
    pooling: Pooling = Pooling()
    resampled: Floats | None = None  # coefficient x bootstrap resample
    at_bound: bool = False  # empirical Bayes ran into the end of its range
    tuning_error: Floats | None = None  # a root of the Monte Carlo covariance that tuning adds
    squared_error: float | None = None  # that tuning expects of a new row, if there is no posterior
    predictions: Floats | None = None  # from such a method: the response's mean at `x_new`
    learnt: str = ""  # a sentence on what the data told the prior
    predictability: Mapping[str, Predictability] = field(default_factory=dict)  # by kept column
    # A user's method may give these. Each interval is a lower row and an upper one.
    intervals: Floats | None = None
    standard_errors: Floats | None = None
    prediction_intervals: Floats | None = None
    covariance: Floats | None = None  # of the coefficients
    # From a method that is given a table. It has no coefficients.
    estimates: Estimates | None = None
    selected: Sequence[str] | None = None  # the terms that it chose, if it says
    extras: Mapping[str, float] = field(default_factory=dict)
    # Besides the sampler's. From a user's method the kind is the class, as "ConvergenceWarning".
    warned: Sequence[Caution] = ()

    @classmethod
    def posterior_mean(cls, posterior: Posterior, statement: Sequence[str]) -> "Fitted":
        return cls(np.mean(posterior.coefficients, axis=(1, 2)), statement, posterior)

    def with_coefficients(self, function: Callable[[Floats], Floats]) -> "Fitted":
        """With a linear function applied to every array whose first axis is the coefficients'."""
        arrays = {
            name: function(values)
            for name in ("coefficients", "resampled", "tuning_error")
            if (values := getattr(self, name)) is not None
        }
        posterior = self.posterior and replace(
            self.posterior, coefficients=function(self.posterior.coefficients)
        )
        return replace(self, posterior=posterior, exact=None, **cast(Any, arrays))

    @property
    def converged(self) -> bool:
        # scikit-learn and statsmodels both give their class this name.
        if any(caution.kind in ("ConvergenceWarning", "unconverged") for caution in self.warned):
            return False
        return self.posterior is None or self.posterior.convergence.converged

    @property
    def cautions(self) -> list[Caution]:
        return [*self.warned, *(self.posterior.convergence.cautions if self.posterior else [])]

    @property
    def warnings(self) -> list[str]:
        return [caution.message for caution in self.cautions]

    def of_table(self, table: int) -> "Fitted":
        """The fit that goes with one completed table. Without draws, the pooled one must do."""
        if self.posterior is None or self.pooling.tables == 1:
            return self
        count = len(self.posterior.intercept) // self.pooling.tables
        chains = slice(table * count, (table + 1) * count)
        own = self.posterior.map(lambda draws: draws[..., chains, :])
        return Fitted.posterior_mean(own, self.statement)
