"""What a method hands back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.clusters import Clustering
from priorbench.core.posterior import Caution, Posterior


class Predictability(NamedTuple):
    """The share of a kept column's variance that the others explain, with its 90% interval."""

    r2: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Fitted:
    coefficients: Floats  # the intercept, then the slopes; NaN from a method that only predicts
    statement: Sequence[str] = ()  # the model in words
    posterior: Posterior | None = None
    exact: Any = None  # the posterior in closed form, if it has one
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
        if any(caution.kind == "ConvergenceWarning" for caution in self.warned):
            return False
        return self.posterior is None or self.posterior.convergence.converged

    @property
    def cautions(self) -> list[Caution]:
        return [*self.warned, *(self.posterior.convergence.cautions if self.posterior else [])]

    @property
    def warnings(self) -> list[str]:
        return [caution.message for caution in self.cautions]

    def predict(self, x: Floats, clusters: Sequence[Clustering] = ()) -> Floats:
        """On the scale of the linear predictor, with the intercept of each level that is known."""
        eta = self.coefficients[0] + x @ self.coefficients[1:]
        intercepts = self.posterior.random_intercepts if self.posterior else ()
        for drawn, clustering in zip(intercepts, clusters, strict=False):
            means, levels = drawn.values.mean(axis=(1, 2)), clustering.levels
            eta = eta + np.where(levels >= 0, means[np.maximum(levels, 0)], 0.0)
        return np.asarray(eta)
