"""Measures of held-out predictions, each with its standard error."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from priorbench.assess import scores
from priorbench.assess.held_out import MOST_SLOPE_ERROR, HeldOut, skill
from priorbench.assess.scores import mean_and_error
from priorbench.core.arrays import Floats, Integers
from priorbench.families.parts.family import Family
from priorbench.numerics.risk_sets import outcomes_by

_LEAST_CHANCE = 1e-12
_MOST_BLOCKS = 50
_LEAST_ERRORS = 4


class _Overlap(NamedTuple):
    """The variance that an error over independent rows leaves out.

    Each row helps to predict the others, and they help to predict it. For predictions Hy, that adds
    σ⁴ tr(H²) to the variance of the sum of residuals times predictions, and so doubles it if there
    is no signal.
    """

    share: float  # of the predictions' variance, that which is due to the training rows' noise
    error: float  # what it adds, in quadrature, to the standard error of a mean log score


def _overlap(held: HeldOut) -> _Overlap:
    """The fit's optimism estimates tr H (Efron 2004). The predictions' variance, over their
    apparent covariance with y, is the factor by which H shrinks. The product is about tr(H²)."""
    y, weights, shifts = held.y, held.weights, held.rate - held.null_rate
    denominator = held.response.denominator
    count, unit = weights.sum(), np.abs(y).max() or 1.0
    gaps = y - denominator * held.response.mean_rate(weights)
    total, explained, residual = (
        weights @ (part / unit) ** 2 for part in (gaps, denominator * shifts, y - held.predicted)
    )
    if not min(total, explained, residual) > 0:
        return _Overlap(0.0, 1 / count)
    apparent = np.average(held.apparent_skill, weights=weights)
    optimism = max(apparent - skill(held.response, weights, shifts), 0.0)
    share = optimism / max(apparent, explained / total)
    # The intercept adds 1 to the trace.
    trace = 1 + count * min(share * explained / residual, 1.0)
    return _Overlap(float(share), float(np.sqrt(trace) / count))


def measures(family: Family, held: HeldOut, is_external: bool = False) -> pd.DataFrame:
    """Rows are external if none of them helped to predict another."""
    of_rows = partial(_of_external_rows if is_external else _of_independent_rows, family)
    if family.kind.is_timed:
        of_rows = partial(_of_times, family, is_external=is_external)
    clusters = held.cluster
    if family.kind.has_classes and family.dispersion and not held.is_of_groups:
        clusters = np.arange(len(held.y))  # a row's trials err together
    table = of_rows(held)
    by_clusters = error_over_clusters(held, clusters, lambda some: of_rows(some)["estimate"])
    return table.assign(se=table["se"].mask(by_clusters > table["se"], by_clusters))


def error_over_clusters(
    held: HeldOut, clusters: Integers, statistic: Callable[[HeldOut], Any]
) -> Any:
    """Rows of a cluster err together. This is the jackknife's error, over blocks of clusters; 0 for
    rows that were held out singly."""
    if clusters.max() < 0:
        return 0.0
    blocks = clusters % _MOST_BLOCKS
    others = (held.of_rows(blocks != block) for block in np.unique(blocks))
    found = np.array([statistic(some) for some in others if np.ptp(some.response.rates)])
    return np.sqrt((len(found) - 1) * found.var(axis=0)) if len(found) > 1 else 0.0


def _of_independent_rows(family: Family, held: HeldOut) -> pd.DataFrame:
    overlap, (log_score, error) = _overlap(held), mean_and_error(held.log_score, held.weights)
    found = {"log_score": (log_score, math.hypot(error, overlap.error))}
    of_family = _of_events if family.kind.has_classes else _of_amounts
    found |= of_family(held, overlap)
    return pd.DataFrame.from_dict(found, "index", columns=["estimate", "se"])


def _of_external_rows(family: Family, held: HeldOut) -> pd.DataFrame:
    # No row shifted the fit's intercept, so there is no shift to take out.
    held = held._replace(null_rate=np.full(len(held.y), held.response.mean_rate(held.weights)))
    found, no_overlap = {"log_score": mean_and_error(held.log_score, held.weights)}, _Overlap(0, 0)
    if family.kind.has_classes:
        y, weights, chance, *_ = as_trials(held)
        found |= _of_events(held, no_overlap, math.inf)
        found["calibration_intercept"] = _calibration_intercept(y, weights, logit(chance))
        found["observed_over_expected"] = _observed_over_expected(y, chance, weights)
    else:
        found |= _of_amounts(held, no_overlap)
        found["observed_over_expected"] = _observed_over_expected(
            held.y, held.predicted, held.weights
        )
    return pd.DataFrame.from_dict(found, "index", columns=["estimate", "se"])


def _of_times(family: Family, held: HeldOut, is_external: bool) -> pd.DataFrame:
    from priorbench.assess import survival

    assert family.horizon
    found = {"log_score": mean_and_error(held.log_score, held.weights)}
    found |= survival.discrimination(held, is_external)
    found["brier"] = mean_and_error(squared_errors(family, held), held.weights)
    if is_external:
        y, inverse = outcomes_by(family.horizon, held.response, held.weights)
        found["observed_over_expected"] = _observed_over_expected(
            y * inverse, held.rate, held.weights
        )
    return pd.DataFrame.from_dict(found, "index", columns=["estimate", "se"])


def squared_errors(family: Family, held: HeldOut) -> Floats:
    """Of each row. For a time to event, their mean is the Brier score at the horizon."""
    if family.horizon:
        y, inverse = outcomes_by(family.horizon, held.response, held.weights)
        return inverse * (y - held.rate) ** 2
    return (held.y - held.predicted) ** 2


def _observed_over_expected(y: Floats, predicted: Floats, weights: Floats) -> tuple[float, float]:
    """There is none unless the expected total is clearly above 0."""
    expected, error = mean_and_error(predicted, weights)
    if not expected > _LEAST_ERRORS * error:
        return math.nan, math.nan
    ratio = float(np.average(y, weights=weights) / expected)
    return ratio, mean_and_error(y - ratio * predicted, weights)[1] / expected


def _calibration_intercept(y: Floats, weights: Floats, odds: Floats) -> tuple[float, float]:
    """By logistic regression, with the predicted log odds as an offset."""
    if y.min() == y.max():
        return math.nan, math.nan
    reach = 100.0  # beyond the log odds of any clipped chance
    from scipy.optimize import brentq  # slow to import, and seldom needed

    shift = brentq(lambda shift: weights @ (y - expit(odds + shift)), -reach, reach)
    chance = expit(odds + shift)
    return float(shift), float(weights @ (chance * (1 - chance))) ** -0.5


def net_benefit(family: Family, held: HeldOut, thresholds: Sequence[float]) -> pd.DataFrame:
    """Of treating those whose chance is at least each threshold (Vickers and Elkin 2006). Treating
    none has 0. The `gain` is over the better of treating all and none."""
    if family.horizon:
        y, inverse = outcomes_by(family.horizon, held.response, held.weights)
        weights, chance = held.weights, held.rate
    else:
        y, weights, chance, *_ = as_trials(held)
        inverse = np.ones(len(y))
    rows = []
    for threshold in thresholds:
        of_all = inverse * (y - (1 - y) * threshold / (1 - threshold))
        of_model = of_all * (chance >= threshold)
        better = of_all * (weights @ of_all > 0)
        parts = (mean_and_error(each, weights) for each in (of_model, of_all, of_model - better))
        rows.append([number for part in parts for number in part])
    columns = [f"{name}{end}" for name in ("model", "treat_all", "gain") for end in ("", "_se")]
    return pd.DataFrame(rows, pd.Index(thresholds, name="threshold"), columns)


def _of_amounts(held: HeldOut, overlap: _Overlap) -> dict[str, tuple[float, float]]:
    weights, unit = held.weights, np.ptp(held.y) or 1.0
    y, predicted = held.y / unit, held.predicted / unit
    baseline = held.response.denominator * held.response.mean_rate(weights) / unit
    mse, error = scores.squared_error(y, predicted, weights)
    r2, r2_error = scores.r_squared(y, predicted, baseline, weights)
    # A normal log score is minus the squared error over twice the variance.
    added = 2 * mse * overlap.error
    found = {
        "rmse": (unit * mse**0.5, unit * np.hypot(error, added) / (2 * mse**0.5)),
        "r2": (r2, math.hypot(r2_error, added * (1 - r2) / mse)),
    }
    if held.is_of_groups:
        found["r2_within_groups"] = scores.r_squared_within(y, predicted, weights, held.cluster)
    return found


class Trials(NamedTuple):
    y: Floats  # 0 or 1
    weights: Floats
    chance: Floats
    odds: Floats  # the log odds to rank them by
    pattern: Any  # equal for those that count as tied
    cluster: Integers


def as_trials(held: HeldOut) -> Trials:
    """Leaving out an event lowers the intercept, so weak predictions would rank the rows backwards.
    That shift is taken out of the log odds, and rows with the same predictors are tied.

    A whole group's shift is left in. It is how wrong the fit is about a new group, and taking it
    out would tell the group's own rate.
    """
    weights = np.concatenate([held.response.denominator - held.y, held.y]) * np.tile(
        held.weights, 2
    )
    chance, null = (
        np.tile(v, 2).clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE) for v in (held.rate, held.null_rate)
    )
    y, odds = np.repeat([0.0, 1.0], len(held.y)), logit(chance)
    if not held.is_of_groups:
        share = np.clip(np.average(y, weights=weights), _LEAST_CHANCE, 1 - _LEAST_CHANCE)
        odds = odds - logit(null) + logit(share)
    odds = odds.round(12)
    pattern = odds if held.is_of_groups else np.tile(held.pattern, 2)
    every = Trials(y, weights, chance, odds, pattern, np.tile(held.cluster, 2))
    return Trials._make(values[weights > 0] for values in every)


def _of_events(
    held: HeldOut, overlap: _Overlap, most_slope_error: float = MOST_SLOPE_ERROR
) -> dict[str, tuple[float, float]]:
    y, weights, chance, odds, pattern, cluster = as_trials(held)
    auc, auc_error = scores.auc(y, odds, weights, pattern)
    brier, brier_error = scores.squared_error(y, chance, weights)
    slope, slope_error = _calibration_slope(y, weights, odds)
    widening = math.sqrt(1 + overlap.share)
    if not widening * slope_error <= most_slope_error:
        slope = slope_error = math.nan
    # The overlap is among rows, and a row may hold many trials.
    added = 2 * brier * overlap.error * held.weights.sum() / weights.sum()
    found = {
        "auc": (auc, min(widening * auc_error, 0.5)),
        "brier": (brier, math.hypot(brier_error, added)),
        "calibration_slope": (slope, widening * slope_error),
    }
    if held.is_of_groups:
        found["auc_within_groups"] = scores.auc_within(y, odds, weights, cluster)
    return found


def _calibration_slope(y: Floats, weights: Floats, odds: Floats) -> tuple[float, float]:
    """By logistic regression. There is none if the log odds separate the outcomes."""
    events, others = odds[y == 1], odds[y == 0]
    if y.min() == y.max() or events.min() >= others.max() or events.max() <= others.min():
        return np.nan, np.nan
    design = np.column_stack([np.ones(len(y)), odds - np.average(odds, weights=weights)])
    beta = np.array([logit(np.average(y, weights=weights)), 0.0])
    for _ in range(50):
        chance = expit(design @ beta)
        covariance = np.linalg.pinv(design.T * (weights * chance * (1 - chance)) @ design)
        beta += (step := covariance @ (weights * (y - chance) @ design))
        if np.abs(design @ step).max() < 1e-6:
            return float(beta[1]), float(np.sqrt(covariance[1, 1]))
    return np.nan, np.nan


def mean_log_score(held: HeldOut) -> tuple[float, float]:
    """With its standard error."""
    mean, error = mean_and_error(held.log_score, held.weights)
    of_clusters = error_over_clusters(
        held, held.cluster, lambda some: np.average(some.log_score, weights=some.weights)
    )
    return mean, max(error, float(of_clusters))
