"""Leave-one-out cross-validation by Pareto-smoothed importance sampling (Vehtari et al. 2017).

ArviZ smooths one row at a time, which took longer than the fit. The tests hold this to its values.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logsumexp, softmax

from priorbench.core.arrays import Floats
from priorbench.core.observations import Rows
from priorbench.core.posterior import Posterior
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.diagnostics import diagnose

_FEWEST_IN_TAIL = 5
_DIAGNOSED = 50  # parameters


def pareto_k_bound(draws: int) -> float:
    """The largest Pareto k at which this many draws can be trusted (Vehtari et al. 2024)."""
    return min(1 - 1 / math.log10(max(draws, 2)), 0.7)


def count_unreliable(pareto_k: Floats, posterior: Posterior) -> int:
    return int(np.sum(~(pareto_k <= pareto_k_bound(posterior.size))))


def loo(model: FittedModel, rows: Rows) -> dict[str, float]:
    """Of a row that was seen several times, one copy is left out."""
    weights, relative_ess = rows.frequencies, relative_ess_of(model.posterior)
    parts = [pointwise_loo(model.log_likelihood(part), relative_ess) for part in model.parts(rows)]
    left_out, pareto_k, within_sample = np.hstack(parts)
    return {
        "elpd_loo": float(weights @ left_out),
        "elpd_loo_se": math.sqrt(weights @ (left_out - np.average(left_out, weights=weights)) ** 2),
        "p_loo": float(weights @ (within_sample - left_out)),
        "unreliable_rows": count_unreliable(pareto_k, model.posterior),
    }


def relative_ess_of(posterior: Posterior) -> float:
    some = replace(posterior, coefficients=posterior.coefficients[:_DIAGNOSED]).stacked[:_DIAGNOSED]
    return float(np.nanmean(diagnose(some).bulk_ess)) / posterior.size


def pointwise_loo(
    log_likelihood: Floats, relative_ess: float, values: Sequence[Floats] = ()
) -> Floats:
    """From rows x draws: each row's log density when left out, its Pareto k, and when not; and
    then the mean of each of the `values` when it is left out."""
    count = log_likelihood.shape[1]
    length = math.ceil(min(0.2 * count, 3 * math.sqrt(count / relative_ess)))
    ordered = np.sort(log_likelihood)
    least, most = ordered[:, :1], ordered[:, -1:]
    within_sample = np.log(np.exp(ordered - most).mean(axis=1)) + most[:, 0]
    ratios = np.exp(least - ordered)
    tail, cut = ratios[:, length - 1 :: -1], ratios[:, length, None]
    with np.errstate(all="ignore"):
        shape, scale = _fit_pareto(tail - cut)
        chances = -np.log1p(-np.arange(0.5, length) / length)
        smoothed = np.minimum(
            cut + scale[:, None] * np.expm1(shape[:, None] * chances) / shape[:, None], 1
        )
        usable = np.isfinite(smoothed.sum(axis=1)) & (length >= _FEWEST_IN_TAIL)
        smoothed = np.where(usable[:, None], smoothed, tail)
        # Outside the tail, a weight times its likelihood is the least likelihood.
        gains = np.where(
            usable[:, None], np.log(smoothed) + ordered[:, length - 1 :: -1] - least, 0.0
        )
    above = np.logaddexp(logsumexp(gains, axis=1), math.log(count - length))
    below = np.log(ratios[:, length:].sum(axis=1) + smoothed.sum(axis=1))
    # Equal weights have no tail to fit, and need none.
    shape = np.where(usable, shape, np.where(cut[:, 0] > 0.5, 0.0, np.inf))
    found = [least[:, 0] + above - below, shape, within_sample]
    if values:
        ratios[:, length - 1 :: -1] = smoothed
        weights = np.empty(ratios.shape)
        np.put_along_axis(weights, np.argsort(log_likelihood), ratios, axis=1)
        found += [(weights * own).sum(axis=1) / ratios.sum(axis=1) for own in values]
    return np.array(found)


def _fit_pareto(excesses: Floats) -> tuple[Floats, Floats]:
    """Each sorted row's shape and scale (Zhang and Stephens 2009), the shape drawn towards 1/2."""
    n = excesses.shape[1]
    points = 30 + int(math.sqrt(n))
    grid = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    rates = grid / (3 * excesses[:, int(n / 4 + 0.5) - 1, None]) + 1 / excesses[:, -1:]
    shapes = np.stack(
        [np.log1p(-rate[:, None] * excesses).mean(axis=1) for rate in rates.T], axis=1
    )
    rate = (softmax(n * (np.log(-rates / shapes) - shapes - 1), axis=1) * rates).sum(axis=1)
    shape = np.log1p(-rate[:, None] * excesses).mean(axis=1)
    return (n * shape + 5) / (n + 10), -shape / rate
