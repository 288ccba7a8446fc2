"""Keep shrunk confounders out of a kept slope.

Shrinking a confounder leaves part of its effect in the kept slope (Hahn, Carvalho, Puelz and He
2018). So each kept column d is regressed on the shrunk ones, which gives the slopes π, and the
shrunk slopes become β + γπ. In effect Xπ is one more column, the guard, with a normal prior.
π is only estimated, so a second guard lies along the error of π that would bias the kept slope.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from priorbench.core.arrays import Flags, Floats
from priorbench.core.clusters import Clustering
from priorbench.core.errors import ExactFitError
from priorbench.core.fitted import Predictability
from priorbench.core.observations import Observations
from priorbench.core.posterior import Sampling, pooled
from priorbench.core.response import Response
from priorbench.core.seeds import named_seed
from priorbench.families.parts.family import Family
from priorbench.inference.penalised.forward import least_squares
from priorbench.methods.recoding import Recoded
from priorbench.numerics.rank import independent_columns
from priorbench.numerics.regression import reduce_regression
from priorbench.numerics.scaling import centre_and_spread, standardised
from priorbench.priors.adaptive import latent_sd
from priorbench.priors.parts.prior import make_setting

# The sd of γ's prior is c · sd(y)/sd(d). Where chance alone explains π, as in a randomised trial, a
# large c would only add noise. docs/effects.md says how these were chosen.
_LEAST_SCALE, _MOST_SCALE, _MOST_SCALE_OF_ERROR = 0.25, 3.0, 0.7
_EVIDENCE_BY_CHANCE, _SCALE_BY_EVIDENCE = 1.35, 1.5
_ITERATIONS = 300
_NOTHING_LEFT = 1e-8  # of a standardised column


class _Prediction(NamedTuple):
    """Of one column by the others. Only the shrunk ones have slopes here."""

    slopes: Floats
    error: Floats  # one posterior sd of the slopes, in the direction that the residuals point to
    shares: Floats  # draws of the share that they explain, of what the kept columns leave
    noise: float = 1.0  # the residuals' sd, over the column's

    @property
    def scale(self) -> float:
        """The c of γ's prior. Where nothing predicts, the share's mean is about one sd from 0."""
        evidence = self.shares.mean() / max(self.shares.std(), _NOTHING_LEFT)
        scale = _SCALE_BY_EVIDENCE * (evidence - _EVIDENCE_BY_CHANCE)
        return float(np.clip(scale, _LEAST_SCALE, _MOST_SCALE))


def guarded(recoded: Recoded, family: Family, sampling: Sampling) -> Recoded:
    data = recoded.data
    if data.shrunk.all() or not data.shrunk.any():
        return recoded
    iterations = min(sampling.max_iterations or _ITERATIONS, _ITERATIONS)
    quick = Sampling(ess=300, chains=2, max_iterations=iterations, cores=sampling.cores)
    directions, sds, found = [], [], {}
    for column in np.flatnonzero(~data.shrunk).tolist():
        # The other levels of its own factor would determine it.
        others = data.shrunk | (recoded.terms != recoded.terms[column])
        prediction = _predict(replace(data, response=Response.of(data.x[:, column])), others, quick)
        quantiles = np.quantile(prediction.shares.clip(0, 1), [0.5, 0.05, 0.95])
        found[data.names[column]] = Predictability(*quantiles.tolist())
        spread = standardised(data.x[:, [column]], data.weights)[2][0]
        scales = prediction.scale, min(prediction.scale, _MOST_SCALE_OF_ERROR)
        for direction, scale in zip((prediction.slopes, prediction.error), scales, strict=True):
            if centre_and_spread(data.x @ direction)[2] > _NOTHING_LEFT * spread:
                directions.append(direction)
                sds.append(scale / spread)
    if not directions:
        return recoded
    unit = "sd(y)" if family.is_linear else f"{latent_sd(family.link):.3g}"
    line = (
        "guarded: the shrunk slopes gain γπ, where π predicts a kept column d from them; "
        f"γ ~ N(0, (c · {unit}/sd(d))²), with c from {_LEAST_SCALE:g} to {_MOST_SCALE:g}"
    )
    prior_sds = np.array(sds) * _response_sd(data, family, quick)
    extended = _with_guards(recoded, np.column_stack(directions), prior_sds)
    return replace(extended, statement=[*recoded.statement, line], predictability=found)


def _with_guards(recoded: Recoded, directions: Floats, sds: Floats) -> Recoded:
    data, count = recoded.data, len(sds)
    names, unset = [f"guard {j + 1}" for j in range(count)], np.full(len(data.names), np.nan)
    extended = replace(
        data,
        x=np.hstack([data.x, data.x @ directions]),
        names=[*data.names, *names],
        groups=[*data.groups, *names],
        kept=np.append(~data.shrunk, np.ones(count, bool)),
        x_new=None,
        units=np.append(unset if data.units is None else data.units, np.full(count, np.nan)),
        guard_sds=np.append(unset, sds),
    )
    matrix = sparse.eye_array(len(data.names)) if recoded.matrix is None else recoded.matrix
    return replace(
        recoded,
        data=extended,
        terms=np.append(recoded.terms, np.full(count, -1)),
        matrix=sparse.hstack([matrix, sparse.csr_array(matrix @ directions)], format="csr"),
    )


def _response_sd(data: Observations, family: Family, sampling: Sampling) -> float:
    """In the unit that the engine states a guard's prior in. That is σ for the plain normal model,
    whose samplers need the prior to scale with it; and sd(y) for the other linear ones."""
    if not family.is_linear:
        return latent_sd(family.link)
    if not family.is_gaussian or data.clusters:
        return 1.0
    return 1 / _predict(data, np.ones(len(data.names), bool), sampling).noise


def _predict(data: Observations, among: Flags, sampling: Sampling) -> _Prediction:
    """Under the default prior in the normal family. The seed is fixed, as this makes a prior."""
    from priorbench.inference.adaptive.linear import sample

    spreads = centre_and_spread(data.x, data.weights)[2]
    data = _with_independent_rows(data)
    scaled, _, left = centre_and_spread(data.x, data.weights)
    used = among & (left > _NOTHING_LEFT * spreads)
    kept = used & ~data.shrunk
    used[kept] = independent_columns(scaled[:, kept])
    slopes, error = np.zeros((2, len(used)))
    places, data = np.flatnonzero(used & data.shrunk), data.with_columns(used)
    if not len(places) or len(data.y) < (~data.shrunk).sum() + 2:
        return _Prediction(slopes, error, shares=np.zeros(1))
    try:
        regression = reduce_regression(data, standardize=True)
    except ExactFitError:
        exact = least_squares(scaled[:, used], data.y, range(used.sum()))[1:] / left[used]
        slopes[places] = exact[data.shrunk]
        return _Prediction(slopes, error, shares=np.ones(1))
    setting = make_setting("adaptive", {}, data.count, regression.p)
    posterior = sample(regression, setting, sampling, named_seed("guard"))
    draws = pooled(posterior.slopes)[data.shrunk]
    fitted = regression.design * regression.x_unit[data.shrunk] @ (draws / regression.y_unit)
    along_residuals = (regression.response - fitted.mean(axis=1)) @ fitted
    slopes[places] = draws.mean(axis=1)
    error[places] = draws @ centre_and_spread(along_residuals)[0] / len(along_residuals)
    explained = np.sum(fitted**2, axis=0) / regression.degrees
    shares = explained / (explained + (posterior.dispersions / regression.y_unit) ** 2)
    return _Prediction(slopes, error, shares, np.median(posterior.dispersions) / regression.y_sd)


def _with_independent_rows(data: Observations) -> Observations:
    """A regression that allows for the groups. A response that describes groups is regressed on
    their means. Otherwise the part of the means is taken out that random intercepts would take."""
    table, weights = np.column_stack([data.x, data.y]), data.frequencies
    clusters: Sequence[Clustering] = sorted(data.clusters, key=lambda term: term.known)
    for levels in (clustering.levels for clustering in clusters):
        sizes = np.bincount(levels, weights)
        members = sparse.csr_array((weights / sizes[levels], (levels, np.arange(len(levels)))))
        means, sd = members @ table, centre_and_spread(table[:, -1], weights)[2]
        spare = max(weights.sum() - len(sizes), 1.0)
        within = weights @ ((table[:, -1] - means[levels, -1]) / sd) ** 2 / spare
        if within < _NOTHING_LEFT**2:
            table, weights = means, np.ones(len(sizes))
            break
        between = max(np.var(means[:, -1] / sd) - within * np.mean(1 / sizes), 0.0)
        shares = 1 - np.sqrt(within / (within + sizes * between))
        table = table - shares[levels, None] * (means[levels] - weights @ table / weights.sum())
    return replace(
        data, x=table[:, :-1], response=Response.of(table[:, -1]), weights=weights, clusters=()
    )
