"""Parameters drawn from a prior, and data drawn from the model with them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.clusters import Clustering, RandomEffects, VaryingSlopes
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior
from priorbench.core.response import Response
from priorbench.core.seeds import named_rng, named_seed
from priorbench.data.simulated.predictors import draw_predictors
from priorbench.families.parts.family import Family
from priorbench.priors.parts.draws import draw_slopes
from priorbench.priors.parts.own import OwnPrior, draw_own_slopes
from priorbench.priors.parts.prior import make_setting
from priorbench.study.config.locations import OWN
from priorbench.study.methods import Entry, own_key

SHAPES = {"p < n": (20, 6), "p > n": (8, 14)}
_PREDICTORS = {"kind": "grouped", "blocks": [3], "noise": 0.3}
_LARGEST_RESPONSE, _LEAST_AMOUNT = 1e6, 1e-12
_SPARE, _CLUSTERS, _FEWEST_FOR_SLOPES = 30, 4, 4
_SHARE_OF_EVENTS = 0.75


class Case(NamedTuple):
    truth: Posterior  # as its only draw
    data: Observations


def fixed_prior(family: Family) -> dict[str, float]:
    """Options that keep the prior from following the data, as it does by default."""
    if not family.has_intercept:
        return {}
    return {"sigma_scale": 1.0} if family.is_linear else {"mean_rate": 0.5, "intercept_scale": 1.0}


def draw_cases(entry: Entry, family: Family, shape: str, count: int, *place: Any) -> Iterator[Case]:
    cases = _cases(entry, family, shape, count * (1 if family.is_linear else _SPARE), place)
    return islice((case for case in cases if _is_usable(case.data, family)), count)


def _is_usable(data: Observations, family: Family) -> bool:
    """Heavy tails give counts of 10¹⁰⁰. A rule that sees only the data leaves the ranks uniform."""
    if family.is_linear:
        return True
    possible = family.kind.possible(Response.of(np.where(data.y < _LEAST_AMOUNT, 0.0, data.y)))[0]
    return bool(possible.all() and data.y.min() < data.y.max() <= _LARGEST_RESPONSE)


def _draw_effects(
    rng: np.random.Generator, x: Floats, has_slopes: bool
) -> tuple[Clustering, RandomEffects, Floats]:
    """With each row's shift. Any slopes are those of the first predictor."""
    slopes = VaryingSlopes(["x1"], [0]) if has_slopes else VaryingSlopes()
    count = min(len(x) // _FEWEST_FOR_SLOPES, _CLUSTERS) if has_slopes else _CLUSTERS
    clustering = Clustering("cluster", np.arange(len(x)) % count, count, 1.0, slopes).at(x)
    root = np.diag(np.abs(rng.standard_t(3, clustering.effects)))
    if has_slopes:
        correlation = 2 * rng.beta(2, 2) - 1  # LKJ(2), for two effects
        root = root @ [[1, 0], [correlation, np.sqrt(1 - correlation**2)]]
        # That is the prior for the standardised predictor.
        root = np.array([[1, -x[:, 0].mean()], [0, 1]]) / [1, x[:, 0].std(ddof=1)] @ root
    values = root @ rng.standard_normal((clustering.effects, count))
    intercepts, *others = values[:, clustering.levels]
    shifts = intercepts + sum(own * x[:, 0] for own in others)
    effects = RandomEffects("cluster", root[..., None, None], values[..., None, None], slopes)
    return clustering, effects, shifts


def _cases(
    entry: Entry, family: Family, shape: str, count: int, place: tuple[Any, ...]
) -> Iterator[Case]:
    (n, p), fixed = SHAPES[shape], fixed_prior(family)
    groups, streams = [j // 2 for j in range(p)], [named_rng(*place, i + 1) for i in range(count)]
    # An own method's options are its own, and say nothing of the prior.
    given = {} if own_key(entry) else entry["options"]
    options = {key: value for key, value in given.items() if key not in fixed | family.defaults}
    fixed |= {key: value for key, value in given.items() if key in fixed}
    dispersions = np.array([family.draw_dispersion(rng) for rng in streams])
    dispersions *= fixed.get("sigma_scale", 1.0)
    sigmas = dispersions if family.is_linear else np.ones(count)
    location = float(family.linear_predictor(fixed["mean_rate"]) if "mean_rate" in fixed else 0.0)
    slopes: Any
    if "code" in entry:
        own = OwnPrior(entry["prior"], entry["code"], OWN)
        slopes = draw_own_slopes(own, options, n, p, sigmas, named_seed(*place))
    else:
        information = n * family.null_information(location, np.ones(1))[0]
        information *= _SHARE_OF_EVENTS if family.kind.is_timed else 1.0
        setting = make_setting(entry["prior"], options, n, p, groups, information, family.link)
        slopes = (draw_slopes(rng, setting, sigmas[[i]])[0] for i, rng in enumerate(streams))
    for rng, beta, dispersion in zip(streams, slopes, dispersions, strict=True):
        x, intercept = draw_predictors(rng, n, p, _PREDICTORS), 0.0
        if not family.is_linear:
            x, intercept = (
                x - x.mean(axis=0),
                rng.normal(location, fixed.get("intercept_scale", 0.0)),
            )
        eta = intercept + (x * beta).sum(axis=1)
        truth, clusters = Posterior.at(np.append(intercept, beta)), []
        if family.dispersion:
            truth = Posterior.at(truth.coefficients, **{family.dispersion: dispersion})
        if entry.get("clustered"):
            clustering, effects, shifts = _draw_effects(rng, x, entry["clustered"] == "slopes")
            truth, clusters = replace(truth, random_effects=[effects]), [clustering]
            eta = eta + shifts
        response = _draw_response(rng, family, eta, dispersion)
        data = Observations.of(x, response.values, groups)
        yield Case(truth, replace(data, response=response, clusters=clusters))


def _draw_response(
    rng: np.random.Generator, family: Family, eta: Floats, dispersion: float
) -> Response:
    if not family.kind.is_timed:
        eta = eta if family.is_linear else eta.clip(-600, 600)
        return Response.of(family.simulate(rng, eta, np.ones(len(eta)), dispersion))
    # If follow-up ends at a set number of events, the partial likelihood is exactly the chance of
    # their order. So that order is all that is kept of the times.
    ranks = 1.0 + np.argsort(np.argsort(-eta - rng.gumbel(size=len(eta))))
    last = _SHARE_OF_EVENTS * len(eta)
    return Response((ranks <= last).astype(float), np.minimum(ranks, last))
