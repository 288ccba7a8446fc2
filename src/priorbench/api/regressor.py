"""A scikit-learn regressor."""

import warnings
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from priorbench.core.arrays import Floats
from priorbench.core.errors import ExactFitError, InputError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior, Sampling
from priorbench.data.table import as_pandas
from priorbench.inference.penalised.forward import least_squares
from priorbench.methods.method import fit_with_constants
from priorbench.methods.registry import make_method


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
        cores = effective_n_jobs(self.n_jobs or None)
        sampling = Sampling(self.ess, max_iterations=self.max_iterations, cores=cores)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        method = make_method(
            self.prior, self.options, standardize=self.standardize, sampling=sampling
        )
        if self.groups is not None and not (method.grouped and len(self.groups) == x.shape[1]):
            raise InputError("groups is for the group lasso, and needs one label for each column.")
        data = Observations.of(x, y.astype(float), None if self.groups is None else [*self.groups])
        try:
            fitted = fit_with_constants(method, data, seed)
        except ExactFitError:
            fitted = _interpolate(data.x, data.y)
        for message in fitted.warnings:
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.intercept_, self.coef_ = float(fitted.coefficients[0]), fitted.coefficients[1:]
        self.converged_, self.n_constant_ = fitted.converged, int(np.sum(np.ptp(x, axis=0) == 0))
        self._posterior = fitted.posterior
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The predictive mean and, if asked for, the sd of a new observation."""
        check_is_fitted(self)
        x = validate_data(self, as_pandas(X), dtype=np.float64, reset=False)
        mean = self.intercept_ + x @ self.coef_
        if not return_std:
            return mean
        if self._posterior is None:
            raise InputError(f"{self.prior} has no posterior, and so no predictive sd.")
        intercept, slopes, sigma = map(self._posterior.pooled, ("intercept", "slopes", "sigma"))
        spread = np.array([np.var(intercept + row @ slopes) for row in x])
        return mean, np.sqrt(spread + np.mean(sigma**2))


def _interpolate(x: Floats, y: Floats) -> Fitted:
    """The limit of the posterior as the noise vanishes, which a pipeline can still use."""
    beta = least_squares(x, y, np.flatnonzero(np.ptp(x, axis=0)).tolist())
    note = "The predictors fit the response exactly, so this is least squares, with σ = 0."
    return Fitted(beta, posterior=Posterior(np.append(beta, 0.0)[:, None, None], warnings=[note]))
