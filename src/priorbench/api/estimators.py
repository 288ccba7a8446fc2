"""The scikit-learn estimators."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from priorbench.core.arrays import Floats
from priorbench.core.errors import ExactFitError, InputError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations, Rows
from priorbench.core.posterior import Caution, Posterior, Sampling
from priorbench.data.frames import as_pandas
from priorbench.families.parts.family import Family
from priorbench.inference.penalised.forward import least_squares
from priorbench.methods.defaults import default_prior
from priorbench.methods.method import fit_with_constants
from priorbench.methods.registry import make_method
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.curves import BEND_WEIGHTS, FEWEST_VALUES, Bends

_LEAST_WEIGHT, _MOST_WEIGHT = 2, 1e15  # of all the rows together
_ON_GROUPS = "groups is for the group lasso, and needs one label for each column."


class _Estimator(BaseEstimator):
    def __init__(
        self,
        prior: Any = None,
        *,
        options: Any = None,
        groups: Any = None,
        standardize: bool = True,
        curves: bool = False,
        ess: int = 400,
        max_iterations: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.prior = prior
        self.options = options
        self.groups = groups
        self.standardize = standardize
        self.curves = curves
        self.ess = ess
        self.max_iterations = max_iterations
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, family: str, x: Floats, y: Floats, sample_weight: Any) -> Floats:
        """Returns the intercept, and the slope of each column's line."""
        cores = effective_n_jobs(self.n_jobs or None)
        sampling = Sampling(self.ess, max_iterations=self.max_iterations, cores=cores)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        model, data = Family.named(family), _distinct_rows(x, y, sample_weight, self.groups)
        self.n_constant_ = int(np.sum(np.ptp(data.x, axis=0) == 0))
        if self.groups is not None and len(self.groups) != x.shape[1]:
            raise InputError(_ON_GROUPS)
        bending = [j for j, column in enumerate(data.x.T) if self.curves and _could_bend(column)]
        self._bends = {j: Bends.learn(data.x[:, j]) for j in bending}
        data = self._with_bends(data) if self._bends else data
        self.prior_ = default_prior(data) if self.prior is None else self.prior
        method = make_method(
            self.prior_, self.options, family=model, standardize=self.standardize, sampling=sampling
        )
        if self.groups is not None and not method.grouped:
            raise InputError(_ON_GROUPS)
        if family == "binomial" and np.ptp(data.y) == 0:
            raise InputError("There is only one class among the samples that have any weight.")
        try:
            fitted = fit_with_constants(method, data, seed)
        except ExactFitError:
            fitted = _interpolate(data.x, data.y)
        for message in fitted.warnings:
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.converged_, self._model = fitted.converged, FittedModel.of(model, fitted)
        self._of_bends = fitted.coefficients[1 + x.shape[1] :]
        return fitted.coefficients[: 1 + x.shape[1]]

    def _columns(self, x: Floats) -> Floats:
        return np.hstack([x, *(bends.at(x[:, j]) for j, bends in self._bends.items())])

    def _with_bends(self, data: Observations) -> Observations:
        counts = [bends.count for bends in self._bends.values()]
        sources = np.repeat(list(self._bends), counts)
        units = 1 / np.concatenate([BEND_WEIGHTS[:count] for count in counts])
        return replace(
            data,
            x=self._columns(data.x),
            names=[*data.names, *(f"a bend of {data.names[j]}" for j in sources)],
            groups=[*data.groups, *(data.groups[j] for j in sources)],
            units=np.append(np.full(len(data.names), np.nan), units),
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _rows(self, X: Any) -> Rows:
        check_is_fitted(self)
        x = validate_data(self, as_pandas(X), dtype=np.float64, reset=False)
        return Rows.to_predict(self._columns(x))


class ShrinkageRegressor(RegressorMixin, _Estimator):
    """Linear regression for scikit-learn, under any prior of the normal family.

    Parameters
    ----------
    prior : str or callable, optional
        As for `fit`. The default is "adaptive".
    options, groups, standardize, curves, ess, max_iterations
        As for `fit`.
    random_state : int, RandomState or None
        The source of the sampler's seed.
    n_jobs : int, optional
        The number of cores. -1 uses all of them, and -2 all but one.

    Attributes
    ----------
    prior_ : str or callable
        The prior that was used.
    coef_ : ndarray
        The posterior means of the slopes. With `curves`, those of each column's straight line.
    intercept_ : float
        The posterior mean of the intercept.
    converged_ : bool
        Whether the sampler converged.
    n_constant_ : int
        The number of constant columns, whose coefficients are 0.

    Examples
    --------
    >>> priorbench.ShrinkageRegressor().fit(table[["a", "b"]], table["y"]).coef_.shape
    (2,)
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like
            The predictors, with a row for each sample.
        y : array-like
            The response.
        sample_weight : array-like, optional
            How many times each row was seen. A weight need not be whole.

        Returns
        -------
        ShrinkageRegressor
            This estimator, fitted.
        """
        X, y = as_pandas(X), as_pandas(y)
        x, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=3)
        coefficients = self._fit("normal", x, y.astype(float), sample_weight)
        self.intercept_, self.coef_ = float(coefficients[0]), coefficients[1:]
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Predict the response.

        Parameters
        ----------
        X : array-like
            The predictors, with a row for each sample.
        return_std : bool
            Whether to give the sd of a new observation too. This needs a Bayesian method.

        Returns
        -------
        ndarray or tuple of ndarray
            The predictive means, or the means and the sds.
        """
        rows, model = self._rows(X), self._model
        mean = model.at_centre(
            np.hstack([self.intercept_, self.coef_, self._of_bends])
        ).expected_rate(rows)
        if not return_std:
            return mean
        if not model.posterior.auxiliary:
            raise InputError(f"{self.prior} has no posterior, and so no predictive sd.")
        of_mean = np.concatenate([model.mean(part).var(axis=1) for part in model.parts(rows)])
        return mean, np.sqrt(of_mean + np.mean(model.posterior.dispersions**2))


class ShrinkageClassifier(ClassifierMixin, _Estimator):
    """Logistic regression of two classes for scikit-learn, under any prior of the binomial family.

    Parameters
    ----------
    prior : str or callable, optional
        As for `fit`. The default is "adaptive".
    options, groups, standardize, curves, ess, max_iterations, random_state, n_jobs
        As for `ShrinkageRegressor`.

    Attributes
    ----------
    classes_ : ndarray
        The two classes, sorted. The chance of the second is modelled.
    coef_, intercept_ : ndarray
        Posterior means, with the shapes (1, features) and (1,).
    prior_, converged_, n_constant_
        As for `ShrinkageRegressor`.

    Examples
    --------
    >>> labels = (table["y"] > 0).map({True: "high", False: "low"})
    >>> priorbench.ShrinkageClassifier().fit(table[["a", "b"]], labels).classes_.tolist()
    ['high', 'low']
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like
            The predictors, with a row for each sample.
        y : array-like
            Each row's class, of two.
        sample_weight : array-like, optional
            How many times each row was seen. A weight need not be whole.

        Returns
        -------
        ShrinkageClassifier
            This estimator, fitted.
        """
        x, y = validate_data(
            self, as_pandas(X), as_pandas(y), dtype=np.float64, ensure_min_samples=3
        )
        check_classification_targets(y)
        if type_of_target(y) != "binary":
            raise InputError("Only binary classification is supported. See OneVsRestClassifier.")
        self.classes_, codes = np.unique(y, return_inverse=True)
        coefficients = self._fit("binomial", x, codes.astype(float), sample_weight)
        self.intercept_, self.coef_ = coefficients[:1], coefficients[None, 1:]
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Give each class's chance, averaged over the posterior.

        Parameters
        ----------
        X : array-like
            The predictors, with a row for each sample.

        Returns
        -------
        ndarray
            A row for each sample, and a column for each of `classes_`.
        """
        rows = self._rows(X)
        chance = self._model.expected_rate(rows)
        return np.column_stack([1 - chance, chance])

    def decision_function(self, X: Any) -> Floats:
        """Give the log odds of the second class.

        Parameters
        ----------
        X : array-like
            The predictors, with a row for each sample.

        Returns
        -------
        ndarray
            One value for each sample.
        """
        return np.asarray(logit(self.predict_proba(X)[:, 1].clip(1e-300, 1 - 1e-16)))

    def predict(self, X: Any) -> Any:
        """Predict the likelier class.

        Parameters
        ----------
        X : array-like
            The predictors, with a row for each sample.

        Returns
        -------
        ndarray
            One of `classes_` for each sample.
        """
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _could_bend(column: Floats) -> bool:
    return len(np.unique(column)) >= FEWEST_VALUES


def _distinct_rows(x: Floats, y: Floats, sample_weight: Any, groups: Any) -> Observations:
    """In sorted order, so that weights and repeated rows give the very same draws."""
    weights: Any = np.ones(len(y))
    if sample_weight is not None:
        weights = weights * sample_weight if np.isscalar(sample_weight) else sample_weight
        weights = check_array(weights, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != y.shape or weights.min() < 0:
        raise InputError("sample_weight needs one weight for each row, and none below 0.")
    if not (seen := weights > 0).any():
        raise InputError("Every sample weight is zero.")
    weights = weights[seen]
    if weights.max() > _MOST_WEIGHT or not _LEAST_WEIGHT <= weights.sum() <= _MOST_WEIGHT:
        raise InputError(
            "sample_weight says how many times each row was seen, so it must add up to between "
            f"{_LEAST_WEIGHT} and {_MOST_WEIGHT:g}. Divide relative weights by their mean."
        )
    rows, place = np.unique(np.column_stack([x, y])[seen], axis=0, return_inverse=True)
    data, weights = (
        Observations.of(rows[:, :-1], rows[:, -1], None if groups is None else [*groups]),
        np.bincount(place, weights),
    )
    return data if (weights == 1).all() else replace(data, weights=weights)


def _interpolate(x: Floats, y: Floats) -> Fitted:
    """The limit of the posterior as the noise vanishes, which a pipeline can still use."""
    beta = least_squares(x, y, np.flatnonzero(np.ptp(x, axis=0)).tolist())
    note = "The predictors fit the response exactly, so this is least squares, with σ = 0."
    return Fitted(
        beta, posterior=Posterior.at(beta, sigma=0.0), warned=[Caution("exact_fit", note)]
    )
