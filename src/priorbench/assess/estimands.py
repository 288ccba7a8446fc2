"""Single slopes, and weighted sums of them, as the targets of estimation."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import numpy as np

from priorbench.assess.estimate import ALPHA, MOST_SLOPES, Estimate, central_interval, spread_of
from priorbench.core.arrays import Floats
from priorbench.core.fitted import Fitted

Contrasts = Mapping[str, Mapping[str, float]]  # by name, the weights of x1, x2 and so on
# Of each fit, for each estimand. "covered" is 0 or 1, and what a method does not give is NaN.
COLUMNS = ("estimand_truth", "estimand_estimate", "estimand_se", "estimand_covered")
_WIDTH_IN_ERRORS = 2 * NormalDist().inv_cdf(1 - ALPHA / 2)


def weights_of(contrasts: Contrasts, p: int) -> dict[str, Floats]:
    """Of the contrasts that name no slope beyond the p that there are."""
    found = {}
    for name in sorted(contrasts):
        places = [int(slope[1:]) - 1 for slope in contrasts[name]]
        if max(places) < p:
            found[name] = np.bincount(places, list(contrasts[name].values()), p).astype(float)
    return found


def _listed_slopes(p: int) -> int:
    return p if p <= MOST_SLOPES else 0


def names_of(contrasts: Contrasts, p: int) -> list[str]:
    return [*(f"x{j + 1}" for j in range(_listed_slopes(p))), *weights_of(contrasts, p)]


def stored_contrasts(fit: Fitted, contrasts: Contrasts) -> list[float] | None:
    """Each one's standard error and ends, in turn. They need the draws, which are not kept."""
    spread, weights = spread_of(fit), weights_of(contrasts, len(fit.coefficients) - 1)
    if spread is None or not weights:
        return None
    draws = np.array(list(weights.values())) @ spread[1:]
    return [*np.vstack([draws.std(axis=1, ddof=1), central_interval(draws)]).T.ravel()]


def measure_estimands(
    fit: Estimate, beta: Floats, contrasts: Contrasts, stored: list[float] | None
) -> dict[str, Any]:
    """The COLUMNS, in the order of `names_of`."""
    errors = np.where(np.isnan(fit.se), (fit.upper - fit.lower) / _WIDTH_IN_ERRORS, fit.se)
    of_slopes = np.column_stack([beta, fit.slopes, errors, fit.lower, fit.upper])
    rows = [of_slopes[: _listed_slopes(len(beta))]]
    for place, weights in enumerate(weights_of(contrasts, len(beta)).values()):
        row = np.array([weights @ beta, weights @ fit.slopes, np.nan, np.nan, np.nan])
        if stored:
            row[2:] = stored[3 * place : 3 * place + 3]
        elif np.count_nonzero(weights) == 1:
            # A multiple of one slope has that slope's interval, even without draws.
            weight, (*_, error, lower, upper) = weights.sum(), of_slopes[np.abs(weights).argmax()]
            row[2:] = abs(weight) * error, *sorted([weight * lower, weight * upper])
        rows.append(row[None])
    truth, estimate, error, lower, upper = np.vstack(rows).T
    covered = np.where(np.isnan(lower), np.nan, (lower <= truth) & (truth <= upper))
    return dict(zip(COLUMNS, (truth, estimate, error, covered), strict=True))
