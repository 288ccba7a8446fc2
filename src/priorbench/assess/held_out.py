"""Predictions of rows that the fit did not see: by importance sampling, or by folds."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.special import logsumexp

from priorbench.assess.loo import count_unreliable, pointwise_loo, relative_ess_of
from priorbench.core.arrays import Floats, Integers
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations, Rows
from priorbench.core.posterior import Posterior
from priorbench.core.response import Response
from priorbench.families.parts.family import Family
from priorbench.model.fitted_model import FittedModel

# Beyond this error, a calibration slope's interval cannot tell perfect predictions from useless.
MOST_SLOPE_ERROR = 0.5


class HeldOut(NamedTuple):
    response: Response
    weights: Floats
    log_score: Floats
    rate: Floats  # for a time to event, the risk by the horizon
    null_rate: Floats  # the mean rate of the rows that the fit did see
    pattern: Integers  # equal for rows with the same predictors
    apparent_skill: Floats  # `skill` of the fit that predicted the row, on the rows that it saw
    cluster: Integers  # equal for rows that were held out as one group; else -1
    eta: Floats  # the linear predictor's mean

    @property
    def y(self) -> Floats:
        return self.response.values

    @property
    def predicted(self) -> Floats:
        return self.response.denominator * self.rate

    @property
    def is_of_groups(self) -> bool:
        return bool(self.cluster.max() >= 0)

    @classmethod
    def joined(cls, parts: Sequence["HeldOut"]) -> "HeldOut":
        responses, *others = zip(*parts, strict=True)
        return cls(Response.joined(responses), *map(np.concatenate, others))

    def of_rows(self, rows: Any) -> "HeldOut":
        return HeldOut._make(cast(Any, field)[rows] for field in self)

    @classmethod
    def mixed(cls, parts: Sequence["HeldOut"], origin: Integers) -> "HeldOut":
        """One prediction for each row, from several that are equally likely: one for each way of
        filling its gaps. `origin` says which row each entry of a part is for."""
        every, rows = cls.joined(parts), np.tile(origin, len(parts))
        _, first, counts = np.unique(rows, return_index=True, return_counts=True)
        log_total = np.full(len(first), -np.inf)
        np.logaddexp.at(log_total, rows, every.log_score)
        return every.of_rows(first)._replace(
            log_score=log_total - np.log(counts),
            rate=np.bincount(rows, every.rate) / counts,
            eta=np.bincount(rows, every.eta) / counts,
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
    """Fold x row, with each cluster whole. The largest come first, each to the emptiest fold."""
    sizes = np.bincount(levels, weights)
    fold_of, filled = np.zeros(len(sizes), np.int64), np.zeros(folds)
    for level in np.lexsort([rng.permutation(len(sizes)), -sizes]):
        fold_of[level] = filled.argmin()
        filled[fold_of[level]] += sizes[level]
    return np.where(fold_of[levels] == np.arange(folds)[:, None], weights, 0).astype(np.int64)


def by_importance(model: FittedModel, data: Observations) -> tuple[HeldOut, int]:
    """PSIS-LOO, and the number of rows for which it cannot be trusted."""
    relative_ess, parts = relative_ess_of(model.posterior), []
    with np.errstate(over="ignore"):
        for rows in model.parts(data):
            eta = model.linear_predictor(rows)
            each, rates = model.log_likelihood(rows, eta), model.predicted_rate(eta)
            parts.append(pointwise_loo(each, relative_ess, [rates, eta]))
    log_score, pareto_k, _, rate, eta = np.hstack(parts)
    weights, denominator = data.frequencies, data.response.denominator
    held = HeldOut(
        data.response,
        weights,
        log_score=log_score,
        rate=rate,
        null_rate=(weights @ data.y - data.y) / (weights @ denominator - denominator),
        pattern=_patterns(data),
        apparent_skill=np.full(len(rate), _apparent_skill(model.at_centre(), data)),
        cluster=np.full(len(rate), -1),
        eta=eta,
    )
    return held, count_unreliable(pareto_k, model.posterior)


def scores_and_rates(model: FittedModel, test: Rows) -> tuple[Floats, Floats, Floats]:
    """Each row's log predictive density, its predicted rate, and its mean linear predictor."""
    scores, rates, etas = [], [], []
    with np.errstate(all="ignore"):
        for rows in model.parts(test):
            eta = model.linear_predictor(rows)
            each = np.fmax(model.log_likelihood(rows, eta), -np.inf)
            scores.append(logsumexp(each, axis=1) - np.log(model.posterior.size))
            rates.append(model.predicted_rate(eta).mean(axis=1))
            etas.append(eta.mean(axis=1))
    return np.concatenate(scores), np.concatenate(rates), np.concatenate(etas)


def on_new_rows(family: Family, fitted: Fitted, train: Observations, test: Observations) -> HeldOut:
    model = FittedModel(family, fitted.posterior or _as_one_draw(family, fitted, train))
    estimate = FittedModel.at_estimate(family, fitted)
    scores, rate, eta = scores_and_rates(model, test)
    # A linear mean needs no draws, and so has none of their error.
    rate = estimate.expected_rate(test) if family.is_linear else rate
    rate = rate if fitted.predictions is None else fitted.predictions
    null = np.full(len(rate), train.response.mean_rate(train.frequencies))
    return HeldOut(
        test.response,
        test.frequencies,
        log_score=scores,
        rate=rate,
        null_rate=null,
        pattern=_patterns(test),
        apparent_skill=np.full(len(rate), _apparent_skill(estimate, train)),
        cluster=np.full(len(rate), -1) if test.held_out_with is None else test.held_out_with,
        eta=eta,
    )


def skill(response: Response, weights: Floats, shifts: Floats) -> float:
    """The covariance of responses and predictions, over the responses' variance. `shifts` are the
    predicted rates less the mean rate. For least squares on its own rows, this is R²."""
    gaps = response.values - response.denominator * response.mean_rate(weights)
    if not (unit := np.abs(gaps).max()):
        return 0.0
    gaps = gaps / unit
    return float(weights @ (gaps * response.denominator * shifts / unit) / (weights @ gaps**2))


def _apparent_skill(estimate: FittedModel, train: Observations) -> float:
    """A method that gives no coefficients is taken to fit its own rows exactly."""
    weights = train.frequencies
    if estimate.family.kind.is_timed:  # Somers' D
        from priorbench.numerics.concordance import concordance

        eta = estimate.linear_predictor(Rows.to_predict(train.x))[:, 0]
        return 2 * concordance(train.response, eta, weights)[0] - 1
    with np.errstate(all="ignore"):
        rates = estimate.expected_rate(Rows.to_predict(train.x))
        shifts = rates - train.response.mean_rate(weights)
        found = skill(train.response, weights, shifts)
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
        residuals = train.y - FittedModel.of(family, fitted).expected_rate(train)
        squares = np.average(residuals**2, weights=train.weights)
        used = int(np.count_nonzero(values))
        expected = squares * (train.count + used) / max(train.count - used, 1)
        values = np.append(values, np.sqrt(fitted.squared_error or expected))
    return Posterior.from_stacked(values[:, None, None], family.dispersion)
