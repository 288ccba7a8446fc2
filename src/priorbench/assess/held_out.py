"""Predictions of rows that the fit did not see: by importance sampling, or by folds."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from priorbench.assess.criteria import Likelihood
from priorbench.assess.loo import count_unreliable, pointwise_loo, relative_ess_of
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
    pattern: Integers  # equal for rows with the same predictors
    apparent_skill: Floats  # `skill` of the fit that predicted the row, on the rows that it saw
    cluster: Integers  # equal for rows that were held out as one group; else -1

    @property
    def is_of_groups(self) -> bool:
        return bool(self.cluster.max() >= 0)

    @classmethod
    def joined(cls, parts: Sequence["HeldOut"]) -> "HeldOut":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def mixed(cls, parts: Sequence["HeldOut"], origin: Integers) -> "HeldOut":
        """One prediction for each row, from several that are equally likely: one for each way of
        filling its gaps. `origin` says which row each entry of a part is for."""
        every, rows = cls.joined(parts), np.tile(origin, len(parts))
        _, first, counts = np.unique(rows, return_index=True, return_counts=True)
        log_total = np.full(len(first), -np.inf)
        np.logaddexp.at(log_total, rows, every.log_score)
        return cls._make(values[first] for values in every)._replace(
            log_score=log_total - np.log(counts),
            rate=np.bincount(rows, every.rate) / counts,
            apparent_skill=np.bincount(rows, every.apparent_skill) / counts,
        )


def deal_into_folds(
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


def deal_clusters(
    levels: Integers, weights: Floats, folds: int, rng: np.random.Generator
) -> Integers:
    """The same, with each cluster whole. The largest come first, each to the emptiest fold."""
    sizes = np.bincount(levels, weights)
    fold_of, filled = np.zeros(len(sizes), np.int64), np.zeros(folds)
    for level in np.lexsort([rng.permutation(len(sizes)), -sizes]):
        fold_of[level] = filled.argmin()
        filled[fold_of[level]] += sizes[level]
    return np.where(fold_of[levels] == np.arange(folds)[:, None], weights, 0).astype(np.int64)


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
    apparent = np.full(
        len(rate), _apparent_skill(family, Fitted.posterior_mean(posterior, []), data)
    )
    alone = np.full(len(rate), -1)
    held = HeldOut(
        data.y, data.scale, weights, log_score, rate, null, _patterns(data), apparent, alone
    )
    return held, count_unreliable(pareto_k, posterior)


def on_new_rows(family: Family, fitted: Fitted, train: Observations, test: Observations) -> HeldOut:
    posterior = fitted.posterior or _as_one_draw(family, fitted, train)
    likelihood, scores, rates = Likelihood(family, test), [], []
    with np.errstate(all="ignore"):
        for block, eta in likelihood.with_predictors(posterior):
            scores.append(logsumexp(np.fmax(block, -np.inf), axis=1) - np.log(block.shape[1]))
            rates.append(family.rate(eta).mean(axis=1))
    rate = np.concatenate(rates) if not family.is_linear else fitted.predict(test.x, test.clusters)
    rate = rate if fitted.predictions is None else fitted.predictions
    seen = train.frequencies
    null = np.full(len(rate), (seen @ train.y) / (seen @ train.scale))
    return HeldOut(
        test.y,
        test.scale,
        likelihood.weights,
        log_score=np.concatenate(scores),
        rate=rate,
        null_rate=null,
        pattern=_patterns(test),
        apparent_skill=np.full(len(rate), _apparent_skill(family, fitted, train)),
        cluster=np.full(len(rate), -1) if test.held_out_with is None else test.held_out_with,
    )


def skill(y: Floats, scale: Floats, weights: Floats, shifts: Floats) -> float:
    """The covariance of responses and predictions, over the responses' variance. `shifts` are the
    predicted rates less the mean rate. For least squares on its own rows, this is R²."""
    gaps = y - scale * (weights @ y) / (weights @ scale)
    if not (unit := np.abs(gaps).max()):
        return 0.0
    gaps = gaps / unit
    return float(weights @ (gaps * scale * shifts / unit) / (weights @ gaps**2))


def _apparent_skill(family: Family, fitted: Fitted, train: Observations) -> float:
    """A method that gives no coefficients is taken to fit its own rows exactly."""
    weights = train.frequencies
    with np.errstate(all="ignore"):
        rates = family.rate(fitted.predict(train.x))
        shifts = rates - (weights @ train.y) / (weights @ train.scale)
        found = skill(train.y, train.scale, weights, shifts)
    return found if np.isfinite(found) else 1.0


def _patterns(data: Observations) -> Integers:
    """Hashed, since in any sum of a row's values a column in large units hides the others."""
    # Adding 0 turns -0 into 0.
    digests = (hashlib.blake2b((row + 0.0).tobytes(), digest_size=8).digest() for row in data.x)
    return np.frombuffer(b"".join(digests), np.int64)


def _as_one_draw(family: Family, fitted: Fitted, train: Observations) -> Posterior:
    """An estimate's errors are taken to be normal, with the variance that the method expects."""
    values = fitted.coefficients
    if family.dispersion:
        squares = np.average((train.y - fitted.predict(train.x)) ** 2, weights=train.weights)
        used = int(np.count_nonzero(values))
        expected = squares * (train.count + used) / max(train.count - used, 1)
        values = np.append(values, np.sqrt(fitted.squared_error or expected))
    return Posterior.from_stacked(values[:, None, None], family.dispersion)
