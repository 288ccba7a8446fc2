"""What a study keeps of a fit: enough for any measure, and far less than its draws."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from priorbench.assess.selection import RULES, kept_predictors
from priorbench.core.arrays import Flags, Floats
from priorbench.core.clusters import Clustering
from priorbench.core.estimates import ALPHA, NORMAL_QUANTILE, Estimates, Term, central_interval
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Rows
from priorbench.core.posterior import Posterior, pooled
from priorbench.core.response import Response
from priorbench.data.simulated.replicate import Replicate
from priorbench.methods.named_coefficients import is_intercept
from priorbench.model.fitted_model import FittedModel

ROWS_WITH_INTERVALS = 500
# Past this many, a table of every slope is too long to read. A contrast can name any one of them.
MOST_SLOPES = 30
_PREDICTIVE_DRAWS = 500
_ROWS_AT_ONCE = ROWS_WITH_INTERVALS // 10  # their draws stay in the processor's cache
_LEAST_RATE = 1e-12
Contrasts = Mapping[str, Mapping[str, float]]  # by name, the weights of other estimands


def spread_of(fit: Fitted) -> Floats | None:
    """Coefficient x draw, or x bootstrap resample."""
    return pooled(fit.posterior.coefficients) if fit.posterior else fit.resampled


def _as_given(fit: Fitted) -> dict[str, Any]:
    """A method's own intervals and errors take the place of any from its draws."""
    row: dict[str, Any] = {}
    if fit.intervals is not None:
        row["lower"], row["upper"] = fit.intervals[:, 1:].astype(np.float32)
    if fit.standard_errors is not None:
        row["se"] = fit.standard_errors[1:].astype(np.float32)
    if fit.prediction_intervals is not None:
        ends = fit.prediction_intervals[:, :ROWS_WITH_INTERVALS].astype(np.float32)
        row["prediction_lower"], row["prediction_upper"] = ends
    return row


def stored_form(fit: Fitted, data: Replicate, contrasts: Contrasts) -> dict[str, Any]:
    """All that needs the draws is worked out here, as they are not kept."""
    if fit.estimates:
        row, terms = _of_table(fit, fit.estimates, data), dict(fit.estimates.terms)
    else:
        row, terms = _of_arrays(fit, data), {}
    if contrasts:
        estimates = fit.estimates or _slopes_of(fit, Estimate(row, data), data)
        terms |= {name: estimates.contrast(weights) for name, weights in contrasts.items()}
    return row | {"terms": [{"name": name, **term._asdict()} for name, term in terms.items()]}


def _slopes_of(fit: Fitted, stored: "Estimate", data: Replicate) -> Estimates:
    spread = spread_of(fit)
    return Estimates(
        {name: stored.term(name) for name in data.slope_places},
        None if spread is None else spread[1:],
        None if fit.covariance is None else fit.covariance[1:, 1:],
    )


def _of_table(fit: Fitted, estimates: Estimates, data: Replicate) -> dict[str, Any]:
    row = {"predictions": fit.predictions} | _as_given(fit)
    if data.has_matrix and data.tables is None:
        row |= _as_coefficients(fit, estimates.terms, data)
    predictions = Estimate(row, data).predictions
    if not len(predictions) or np.isnan(predictions).any():
        return row
    if not data.family.dispersion:
        row["log_score"] = _plug_in_score(predictions, data)
    return row | {"pmse": float(np.mean((data.y_test - predictions) ** 2)), "pmse_mcse": math.nan}


def _as_coefficients(fit: Fitted, terms: Mapping[str, Term], data: Replicate) -> dict[str, Any]:
    """Estimates that are named after the columns of x get all the measures of slopes."""
    slopes, errors, lower, upper = np.array([terms.get(n, Term()) for n in data.slope_places]).T
    intercept = next((term.estimate for name, term in terms.items() if is_intercept(name)), np.nan)
    # With an intercept they stand for the whole model, which they must then be.
    if fit.predictions is None:
        is_whole = len(terms) == 1 + len(slopes)
    else:
        is_whole = np.allclose(data.family.rate(intercept + data.x_test @ slopes), fit.predictions)
    row = {"coefficients": np.append(intercept if is_whole else np.nan, slopes)}
    row |= {"se": errors, "lower": lower, "upper": upper}
    if fit.selected is not None:
        row["selected"] = np.isin(list(data.slope_places), fit.selected)
    return row


def _of_arrays(fit: Fitted, data: Replicate) -> dict[str, Any]:
    row: dict[str, Any] = {"predictions": fit.predictions}
    if fit.predictions is None:
        row["coefficients"] = fit.coefficients
    if (spread := spread_of(fit)) is not None:
        row["lower"], row["upper"] = central_interval(spread[1:]).astype(np.float32)
        if spread.shape[1] > 1 and len(spread) - 1 <= MOST_SLOPES:
            row["se"] = spread[1:].std(axis=1, ddof=1).astype(np.float32)
    if fit.posterior:
        row["kept"] = np.packbits(kept_predictors(pooled(fit.posterior.slopes))).tobytes()
        if "sigma" in fit.posterior.auxiliary:
            row["sigma"] = float(np.median(fit.posterior.dispersions))
        row |= _predictive(fit.posterior, data)
    row |= _as_given(fit)
    if "log_score" not in row and not data.family.dispersion:
        row["log_score"] = _plug_in_score(Estimate(row, data).predictions, data)
    if data.family.is_linear and fit.predictions is None:
        return row | _linear_error(fit, data)
    errors = data.y_test - Estimate(row, data).predictions
    return {"pmse_mcse": 0.0} | row | {"pmse": float(np.mean(errors**2))}


def _linear_error(fit: Fitted, data: Replicate) -> dict[str, float]:
    """The mean squared error of the predictive mean on the test set, and its Monte Carlo error."""
    design = data.test_factor[:, :-1]
    errors = design @ fit.coefficients - data.test_factor[:, -1]
    # The delta method: PMSE is smooth in the posterior mean.
    gradient, parts = 2 * errors @ design, []
    if fit.posterior and not fit.exact:
        parts.append(_mean_error(np.tensordot(gradient, fit.posterior.coefficients, 1)))
    if fit.tuning_error is not None:
        parts.extend(gradient @ fit.tuning_error)
    return {"pmse": float(errors @ errors), "pmse_mcse": math.hypot(*parts)}


def _mean_error(chains: Floats) -> float:
    from priorbench.numerics.diagnostics import mean_error

    if chains.shape[1] < 10:
        return float(chains.std() / math.sqrt(chains.size))
    return float(mean_error(chains[None])[0])


def _predictive(posterior: Posterior, data: Replicate) -> dict[str, Any]:
    family, count = data.family, min(posterior.size, _PREDICTIVE_DRAWS)
    some = posterior.chosen(np.linspace(0, posterior.size - 1, count).astype(int))
    model, has_noise = FittedModel(family, some), bool(some.auxiliary or not family.dispersion)
    # Every test row is in a new cluster.
    new = [Clustering(term.name, np.full(len(data.y_test), -1), 0) for term in some.random_effects]
    test = Rows(data.x_test, Response.of(data.y_test), new)
    quantiles = family.predictive(some.dispersions, np.array([ALPHA / 2, 1 - ALPHA / 2]))
    row: dict[str, Any] = {}
    means, scores, ends, influence = [], [], [], np.zeros(count)
    for first in range(0, len(data.y_test), _ROWS_AT_ONCE):
        rows = test.part(slice(first, first + _ROWS_AT_ONCE))
        eta = model.linear_predictor(rows)
        rates = family.rate(eta)
        if not family.is_linear:
            means.append(rates.mean(axis=1))
            influence += 2 * (means[-1] - rows.y) @ rates / len(data.y_test)
        if has_noise:
            scores.append(_log_mean_exp(model.log_likelihood(rows, eta)))
        if has_noise and first < ROWS_WITH_INTERVALS:
            ends.append(quantiles(eta, rows.response.denominator, rates))
    if means:
        row |= {"predictions": np.concatenate(means), "pmse_mcse": _mean_error(influence[None])}
    if has_noise:
        row["prediction_lower"], row["prediction_upper"] = np.vstack(ends).T.astype(np.float32)
        row["log_score"] = float(np.concatenate(scores).mean())
    return row


def _log_mean_exp(values: Floats) -> Floats:
    """Of each row, which it overwrites. SciPy's `logsumexp` took longer than most fits."""
    peaks = np.nan_to_num(values.max(axis=1), neginf=0.0)
    values -= peaks[:, None]
    with np.errstate(divide="ignore"):
        return np.asarray(peaks + np.log(np.exp(values, out=values).mean(axis=1)))


def _plug_in_score(means: Floats, data: Replicate) -> float:
    """A forest's chance of exactly 0 would score minus infinity."""
    most = data.family.kind.largest_rate - _LEAST_RATE
    eta = data.family.linear_predictor(np.clip(means, _LEAST_RATE, most))
    return float(np.mean(data.family.log_likelihood(Response.of(data.y_test), eta, None)))


class Estimate:
    """A stored fit, as a measure sees it. What its method does not give is NaN."""

    def __init__(self, row: Mapping[str, Any], data: Replicate) -> None:
        self._row, self._data, p = row, data, data.x.shape[1]
        self.coefficients = self._array("coefficients", p + 1)
        self.intercept, self.slopes = float(self.coefficients[0]), self.coefficients[1:]
        self.lower, self.upper = self._array("lower", p), self._array("upper", p)
        self.se = self._array("se", p)
        self.extras = {extra["name"]: extra["value"] for extra in row.get("extras") or ()}
        rows = min(len(data.y_test), ROWS_WITH_INTERVALS)
        self.prediction_lower = self._array("prediction_lower", rows)
        self.prediction_upper = self._array("prediction_upper", rows)
        self.pmse, self.log_score = self._number("pmse"), self._number("log_score")
        self.sigma = self._number("sigma")

    @cached_property
    def terms(self) -> dict[str, Term]:
        """What the method gave by name, and the study's contrasts."""
        stored = self._row.get("terms") or ()
        return {each["name"]: Term(*(each[key] for key in Term._fields)) for each in stored}

    def term(self, name: str) -> Term:
        """Of any estimand. An interval without a standard error is taken for a normal one."""
        term = self.terms.get(name, Term())
        if name not in self.terms and (j := self._data.slope_places.get(name)) is not None:
            term = Term(self.slopes[j], self.se[j], self.lower[j], self.upper[j])
        if math.isnan(term.se):
            return term._replace(se=(term.upper - term.lower) / (2 * NORMAL_QUANTILE))
        return term

    @property
    def has_slopes(self) -> bool:
        return len(self.slopes) > 0 and not np.isnan(self.slopes).any()

    def _array(self, name: str, size: int) -> Floats:
        stored = self._row.get(name)
        return np.full(size, np.nan) if stored is None else np.array(stored, float)

    def _number(self, name: str) -> float:
        return math.nan if self._row.get(name) is None else float(self._row[name])

    @cached_property
    def predictions(self) -> Floats:
        """The response's mean at each test row."""
        if self._row.get("predictions") is not None:
            return self._array("predictions", 0)
        if math.isnan(self.intercept):
            return np.full(len(self._data.y_test), np.nan)
        model = FittedModel(self._data.family, Posterior.at(self.coefficients))
        return model.expected_rate(Rows.to_predict(self._data.x_test))

    @property
    def selected(self) -> Flags:
        """As `Fit.selected` has it: for a posterior, the slopes whose interval excludes zero."""
        if self._row.get("selected") is not None:
            return np.array(self._row["selected"], bool)
        if self._row.get("kept") is None:
            return np.abs(self.slopes) > 0
        return np.asarray((self.lower > 0) | (self.upper < 0))

    @property
    def selected_by_rule(self) -> Flags:
        """For a posterior, one row for each of RULES; else the one row of `selected`."""
        if self._row.get("kept") is None:
            return self.selected[None]
        bits = np.frombuffer(self._row["kept"], np.uint8)
        shape = len(RULES), len(self.slopes)
        return np.unpackbits(bits, count=math.prod(shape)).reshape(shape).astype(bool)
