"""How well a fit did. A measure is a function of a stored fit and of its data, and is NaN where
the method does not give what it needs."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from priorbench.assess import scores
from priorbench.assess.estimate import Estimate
from priorbench.assess.selection import selection_rates
from priorbench.core.arrays import Flags, Floats
from priorbench.core.estimates import ALPHA
from priorbench.data.simulated.replicate import Replicate
from priorbench.families.parts.family import Family

Function = Callable[[Estimate, Any], Any]


class Measure(NamedTuple):
    function: Function
    label: str
    definition: str
    better: str = ""  # "lower", "higher", or neither
    needs: str = (
        "test"  # of the data: "test" rows, with "binary" outcomes; "slopes", or their "truth"
    )
    aim: float = math.nan  # the value that it should have, if there is one

    def of(self, fit: Estimate, data: Replicate) -> float:
        if not self.suits(data.beta is not None, data.family, data.has_matrix, len(data.y_test)):
            return math.nan
        return float(self.function(fit, data))

    def suits(self, truth_is_known: bool, family: Family, has_matrix: bool, n_test: int) -> bool:
        return {
            "truth": truth_is_known,
            "slopes": has_matrix,
            "test": n_test > 0,
            "binary": n_test > 0 and family.of_predictions.kind.has_classes,
        }[self.needs]


MEASURES: dict[str, Measure] = {}


def _measure(*facts: Any, **more: Any) -> Callable[[Function], Function]:
    def enter(function: Function) -> Function:
        MEASURES[function.__name__] = Measure(function, *facts, **more)
        return function

    return enter


def _ratio(above: float, below: float) -> float:
    return above / below if below else math.nan


@_measure("PMSE", "Mean squared error in predicting the test responses", "lower")
def pmse(fit: Estimate, data: Any) -> float:
    return fit.pmse


def _risk_and_signal(fit: Estimate, data: Any) -> tuple[float, float]:
    if data.mean_square and data.family.is_linear and not math.isnan(fit.intercept):
        risk = data.mean_square(fit.intercept - data.intercept, fit.slopes - data.beta)
        return risk, data.mean_square(0.0, data.beta)
    truth = data.true_mean(data.intercept + data.x_test @ data.beta)
    gaps = fit.predictions - truth, data.true_mean(data.intercept) - truth
    return np.mean(gaps[0] ** 2), np.mean(gaps[1] ** 2)


@_measure(
    "Excess risk",
    "Mean squared error in predicting the true mean: exact, from Σ, for a linear fit where Σ is "
    "known, and otherwise over the test rows",
    better="lower",
    needs="truth",
)
def excess_risk(fit: Estimate, data: Any) -> float:
    return _risk_and_signal(fit, data)[0]


@_measure(
    "Relative risk",
    "Mean squared error in predicting the true mean, over that of setting every slope to zero: "
    "exact, from Σ, for a linear fit where Σ is known, and otherwise over the test rows",
    better="lower",
    needs="truth",
)
def relative_risk(fit: Estimate, data: Any) -> float:
    return _ratio(*_risk_and_signal(fit, data))


@_measure(
    "Slope risk",
    "(β̂ − β)ᵀΣ(β̂ − β) over βᵀΣβ, which leaves the intercept out, so that zero slopes score 1 "
    "(Hastie, Tibshirani and Tibshirani 2020). Where Σ is not known, it is that of the test rows",
    better="lower",
    needs="truth",
)
def slope_risk(fit: Estimate, data: Any) -> float:
    errors = fit.slopes - data.beta
    if data.mean_square:
        return _ratio(data.mean_square(0.0, errors), data.mean_square(0.0, data.beta))
    return _ratio(np.var(data.x_test @ errors), np.var(data.x_test @ data.beta))


@_measure("Test R²", "One minus PMSE over that of the training mean", "higher")
def r2(fit: Estimate, data: Any) -> float:
    weights = np.ones(len(data.y_test))
    return scores.r_squared(data.y_test, fit.predictions, np.nanmean(data.y), weights)[0]


@_measure(
    "Bias",
    "Mean error of the non-zero slopes, negative when they are pulled towards zero",
    needs="truth",
    aim=0.0,
)
def bias(fit: Estimate, data: Any) -> float:
    return _ratio(np.sum((fit.slopes - data.beta) * np.sign(data.beta)), np.sum(data.beta != 0))


@_measure("Coefficient error", "Mean squared error of the slopes", "lower", "truth")
def coefficient_error(fit: Estimate, data: Any) -> float:
    return float(np.mean((fit.slopes - data.beta) ** 2))


def _share_inside(lower: Floats, upper: Floats, values: Floats) -> float:
    values = values[: len(lower)]
    return (
        math.nan if np.isnan(lower).any() else float(np.mean((lower <= values) & (values <= upper)))
    )


@_measure(
    "Coverage", "Share of the slopes' 95% intervals that hold the truth", needs="truth", aim=0.95
)
def coverage(fit: Estimate, data: Any) -> float:
    return _share_inside(fit.lower, fit.upper, data.beta)


@_measure(
    "Coverage of signals",
    "Share of the non-zero slopes' 95% intervals that hold the truth",
    needs="truth",
    aim=0.95,
)
def signal_coverage(fit: Estimate, data: Any) -> float:
    signals = data.beta != 0
    if not signals.any():
        return math.nan
    return _share_inside(fit.lower[signals], fit.upper[signals], data.beta[signals])


@_measure("Width", "Mean width of the slopes' 95% intervals", needs="slopes")
def width(fit: Estimate, data: Any) -> float:
    return float(np.mean(fit.upper - fit.lower))


@_measure(
    "Prediction coverage", "Share of 95% prediction intervals that hold their response", aim=0.95
)
def prediction_coverage(fit: Estimate, data: Any) -> float:
    return _share_inside(fit.prediction_lower, fit.prediction_upper, data.y_test)


@_measure("Prediction width", "Mean width of the 95% prediction intervals")
def prediction_width(fit: Estimate, data: Any) -> float:
    return float(np.mean(fit.prediction_upper - fit.prediction_lower))


@_measure(
    "Interval score",
    "Width of a 95% prediction interval, plus 40 times the distance by which it misses (Gneiting "
    "and Raftery 2007)",
    "lower",
)
def interval_score(fit: Estimate, data: Any) -> float:
    lower, upper = fit.prediction_lower, fit.prediction_upper
    y = data.y_test[: len(lower)]
    return float(np.mean(upper - lower + 2 / ALPHA * np.abs(y - np.clip(y, lower, upper))))


def _rates(fit: Estimate, data: Any) -> list[float]:
    if not fit.has_slopes:
        return [math.nan] * 3
    signals: Flags = data.beta != 0
    counts = (np.array([np.sum(fit.selected & side)], float) for side in (signals, ~signals))
    rates = selection_rates(next(counts), next(counts), int(signals.sum()), int((~signals).sum()))
    return [rate[0] for rate in rates]


@_measure("Correct inclusion", "Share of the non-zero slopes that are selected", "higher", "truth")
def correct_inclusion(fit: Estimate, data: Any) -> float:
    return _rates(fit, data)[0]


@_measure("False inclusion", "Share of the zero slopes that are selected", "lower", "truth")
def false_inclusion(fit: Estimate, data: Any) -> float:
    return _rates(fit, data)[1]


@_measure("Matthews correlation", "Between being selected and being non-zero", "higher", "truth")
def mcc(fit: Estimate, data: Any) -> float:
    return _rates(fit, data)[2]


@_measure(
    "Model size",
    "Number of slopes selected: those that are not zero or, for a posterior, whose 95% interval "
    "excludes zero",
    needs="slopes",
)
def model_size(fit: Estimate, data: Any) -> float:
    return float(fit.selected.sum()) if fit.has_slopes else math.nan


@_measure("σ ratio", "Posterior median of σ, over its true value", needs="truth", aim=1.0)
def sigma_ratio(fit: Estimate, data: Any) -> float:
    return _ratio(fit.sigma, data.sigma) if data.family.is_linear else math.nan


@_measure("Log score", "Mean log predictive density of the test responses", "higher")
def log_score(fit: Estimate, data: Any) -> float:
    return fit.log_score


@_measure("Brier score", "Mean squared error of the predicted chances", "lower", "binary")
def brier(fit: Estimate, data: Any) -> float:
    return scores.squared_error(data.y_test, fit.predictions, np.ones(len(data.y_test)))[0]


@_measure("AUC", "Chance that an event is ranked above a non-event", "higher", "binary")
def auc(fit: Estimate, data: Any) -> float:
    if np.isnan(fit.predictions).any():
        return math.nan
    rows = np.arange(len(data.y_test))
    return scores.auc(data.y_test, fit.predictions, np.ones(len(rows)), rows)[0]
