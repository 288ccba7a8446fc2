"""A scikit-learn regressor."""

import warnings
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from priorbench.api.dispatch import answer_with_constants, takes_groups
from priorbench.api.request import Request
from priorbench.core.arrays import Floats
from priorbench.core.errors import ExactFitError, InputError
from priorbench.core.posterior import Posterior, Sampling
from priorbench.data.table import as_pandas
from priorbench.inference.search.names import check_prior


class ShrinkageRegressor(RegressorMixin, BaseEstimator):
    """Linear regression under any prior that `priorbench.fit` has for the normal family.

    After fitting, `coef_` and `intercept_` are posterior means, `converged_` is the sampler's
    verdict, and `n_constant_` counts the constant columns, whose coefficients are 0.
    """

    def __init__(
        self,
        prior: Any = "horseshoe",
        *,
        options: Any = None,
        groups: Any = None,
        standardize: bool = True,
        ess: int = 400,
        max_iterations: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.prior = prior
        self.options = options
        self.groups = groups
        self.standardize = standardize
        self.ess = ess
        self.max_iterations = max_iterations
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> "ShrinkageRegressor":
        X, y = as_pandas(X), as_pandas(y)
        x, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=3)
        check_prior(self.prior)
        names = [f"x{j + 1}" for j in range(x.shape[1])]
        groups = names if self.groups is None else list(self.groups)
        if len(groups) != len(names) or not (self.groups is None or takes_groups(self.prior)):
            raise InputError("groups is for the group lasso, and needs one label for each column.")
        cores = effective_n_jobs(self.n_jobs or None)
        sampling = Sampling(self.ess, max_iterations=self.max_iterations, cores=cores)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        request = Request(
            x,
            y.astype(float),
            names,
            self.prior,
            self.options or {},
            groups,
            self.standardize,
            sampling,
            seed,
        )
        self._varying = x.min(axis=0) < x.max(axis=0)
        try:
            beta, posterior, _ = answer_with_constants(request)
        except ExactFitError:
            beta, posterior = self._interpolate(x, request.y)
        for message in posterior.warnings:
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.intercept_, self.coef_ = float(beta[0]), beta[1:]
        self.converged_, self.n_constant_ = posterior.converged, int(np.sum(~self._varying))
        self._draws = posterior.draws.reshape(len(posterior.draws), -1)
        return self

    def _interpolate(self, x: Floats, y: Floats) -> tuple[Floats, Posterior]:
        """The limit of the posterior as the noise vanishes, which a pipeline can still use."""
        slopes = np.linalg.lstsq(x - x.mean(axis=0), y - y.mean())[0] * self._varying
        beta = np.append(y.mean() - x.mean(axis=0) @ slopes, slopes)
        draw = np.concatenate([beta[:1], slopes[self._varying], [0.0]])
        note = "The predictors fit the response exactly, so this is least squares, with σ = 0."
        return beta, Posterior(draw[:, None, None], warnings=[note])

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The predictive mean and, if asked for, the sd of a new observation."""
        check_is_fitted(self)
        x = validate_data(self, as_pandas(X), dtype=np.float64, reset=False)
        mean = self.intercept_ + x @ self.coef_
        if not return_std:
            return mean
        spread = [np.var(self._draws[0] + row @ self._draws[1:-1]) for row in x[:, self._varying]]
        return mean, np.sqrt(np.array(spread) + np.mean(self._draws[-1] ** 2))
