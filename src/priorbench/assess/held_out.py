"""Predictions of rows that the fit did not see: by importance sampling, or by folds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from priorbench.assess.criteria import Likelihood
from priorbench.assess.loo import UNRELIABLE_K, pointwise_loo, relative_ess_of
from priorbench.core.arrays import Floats, Integers
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior
from priorbench.families.parts.family import Family


class HeldOut(NamedTuple):
    y: Floats
    scale: Floats
    weights: Floats
    log_score: Floats
    rate: Floats
    null_rate: Floats  # the mean rate of the rows that the fit did see
    pattern: Floats  # equal for rows with the same predictors

    @classmethod
    def joined(cls, parts: Sequence["HeldOut"]) -> "HeldOut":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def deal(
    weights: Floats, folds: int, rng: np.random.Generator, strata: Floats | None = None
) -> Integers:
    """Fold x row: how many of a row's copies each fold holds. They are dealt out like cards."""
    places = rng.permutation(len(weights))
    order = np.lexsort([places, *([] if strata is None else [strata])])
    ends = np.empty(len(weights), np.int64)
    ends[order] = np.cumsum(weights[order].astype(np.int64))
    before = np.arange(folds)[:, None] + 1
    return np.asarray(
        (ends - before) // folds - (ends - weights.astype(np.int64) - before) // folds
    )


def by_importance(family: Family, data: Observations, posterior: Posterior) -> tuple[HeldOut, int]:
    """PSIS-LOO, and the number of rows for which it cannot be trusted."""
    likelihood, relative_ess = Likelihood(family, data), relative_ess_of(posterior)
    with np.errstate(over="ignore"):
        log_score, pareto_k, _, rate = np.hstack(
            [
                pointwise_loo(block, relative_ess, family.rate(eta))
                for block, eta in likelihood.with_predictors(posterior)
            ]
        )
    weights = likelihood.weights
    null = (weights @ data.y - data.y) / (weights @ data.scale - data.scale)
    held = HeldOut(data.y, data.scale, weights, log_score, rate, null, _patterns(data))
    return held, int(np.sum(~(pareto_k <= UNRELIABLE_K)))


def on_new_rows(family: Family, fitted: Fitted, train: Observations, test: Observations) -> HeldOut:
    posterior = fitted.posterior or _as_one_draw(family, fitted, train)
    likelihood, scores, rates = Likelihood(family, test), [], []
    with np.errstate(all="ignore"):
        for block, eta in likelihood.with_predictors(posterior):
            scores.append(logsumexp(np.fmax(block, -np.inf), axis=1) - np.log(block.shape[1]))
            rates.append(family.rate(eta).mean(axis=1))
    rate = np.concatenate(rates) if not family.is_linear else fitted.predict(test.x)
    rate = rate if fitted.predictions is None else fitted.predictions
    seen = train.frequencies
    null = np.full(len(rate), (seen @ train.y) / (seen @ train.scale))
    return HeldOut(
        test.y, test.scale, likelihood.weights, np.concatenate(scores), rate, null, _patterns(test)
    )


def _patterns(data: Observations) -> Floats:
    scaled = data.x * np.cos(np.arange(1, data.x.shape[1] + 1))
    return np.asarray(np.ascontiguousarray(scaled).sum(axis=1))


def _as_one_draw(family: Family, fitted: Fitted, train: Observations) -> Posterior:
    """An estimate's errors are taken to be normal, with the variance that the method expects."""
    values = fitted.coefficients
    if family.dispersion:
        squares = np.average((train.y - fitted.predict(train.x)) ** 2, weights=train.weights)
        used = int(np.count_nonzero(values))
        expected = squares * (train.count + used) / max(train.count - used, 1)
        values = np.append(values, np.sqrt(fitted.squared_error or expected))
    return Posterior(values[:, None, None], dispersion=family.dispersion)
