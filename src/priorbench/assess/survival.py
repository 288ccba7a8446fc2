"""Measures of held-out predictions of a time to event."""

import math

import numpy as np

from priorbench.assess.held_out import MOST_SLOPE_ERROR, HeldOut
from priorbench.numerics.concordance import concordance
from priorbench.numerics.risk_sets import RiskSets


def discrimination(held: HeldOut, is_external: bool) -> dict[str, tuple[float, float]]:
    """The measures of the linear predictor, which need no horizon."""
    tied = None if is_external or held.is_of_groups else held.pattern
    found, error = concordance(held.response, held.eta.round(12), held.weights, tied=tied)
    widening = 1.0 if is_external else _widening(held, found)
    slope, slope_error = _calibration_slope(held)
    if not (is_external or widening * slope_error <= MOST_SLOPE_ERROR):
        slope = slope_error = math.nan
    table = {
        "concordance": (found, min(widening * error, 0.5)),
        "calibration_slope": (slope, widening * slope_error),
    }
    if held.is_of_groups:
        table["concordance_within_groups"] = concordance(
            held.response, held.eta.round(12), held.weights, within=held.cluster
        )
    return table


def _widening(held: HeldOut, found: float) -> float:
    """Rows help to predict one another, which up to doubles the variance: see `performance`. The
    share of the fit's apparent skill that is optimism says how nearly it does."""
    apparent = np.average(held.apparent_skill, weights=held.weights)
    share = 1 - (2 * found - 1) / apparent if apparent > 0 else 1.0
    return math.sqrt(1 + np.clip(share, 0.0, 1.0))


def _calibration_slope(held: HeldOut) -> tuple[float, float]:
    """By Cox regression on the linear predictor."""
    sets, weights, slope = RiskSets(held.response, held.weights), held.weights, 0.0
    x = (held.eta - np.average(held.eta, weights=weights))[:, None]
    for _ in range(50):
        relative = np.exp(slope * x - np.max(slope * x))
        score = weights @ (x * (held.y[:, None] - relative * sets.exposures(relative)))
        information = sets.counts @ sets.moments(x, relative)[1]
        if not information.item() > 1e-12:
            break
        step = (score / information).item()
        slope += np.clip(step, -2 / x.std(), 2 / x.std())
        if abs(step) * x.std() < 1e-7:
            return float(slope), float(information.item() ** -0.5)
    return math.nan, math.nan
