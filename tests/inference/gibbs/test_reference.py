"""The samplers against posteriors computed by importance sampling."""

import json
from functools import cache
from itertools import permutations
from unittest import mock

import numpy as np
import pytest
from helpers import FURTHER_PRIORS, REFERENCE, reference_table, slow
from helpers import PRIORS as OF_THE_PAPER

import priorbench
from priorbench.inference.gibbs import chains, gaussian

# The wide data run through both forms of the Gaussian step.
CASES = [("tall", 1.5), ("wide", 1.5), ("wide", 1.0)]
PRIORS = OF_THE_PAPER + FURTHER_PRIORS
HEAVY = ("student_t", "hyperlasso", "spike_slab", "dirichlet_laplace")


def reference(data):
    first, more = (json.loads((REFERENCE / f"{data}{s}.json").read_text()) for s in ("", "_more"))
    return first | {"priors": first["priors"] | more["priors"]}


@cache
def posterior(data, prior, wide_ratio=1.5, engine="numba", ess=40_000):
    groups = reference(data)["groups"] if prior == "group_lasso" else None
    with mock.patch.object(gaussian, "WIDE_RATIO", wide_ratio):
        fit = priorbench.fit(
            reference_table(data), "y", prior=prior, groups=groups, ess=ess, engine=engine, cores=1
        )
    # NUTS diverges now and then in these funnels. It must still mix, and agree with our sampler.
    assert fit.converged or all("diverged" in warning for warning in fit.warnings)
    return fit.summary().iloc[1:]


def matches(summary, expected):
    rows = [*expected["coefficients"].values(), expected["sigma"]]
    errors = np.hypot(summary["mcse"], [row["se"] for row in rows])
    means_agree = abs(summary["mean"] - [row["mean"] for row in rows]) <= 4 * errors
    sds_agree = abs(summary["sd"].iloc[:-1] / [row["sd"] for row in rows[:-1]] - 1) <= 0.05
    return means_agree.all() and sds_agree.all()


@pytest.mark.parametrize(
    ("prior", "data", "wide_ratio"),
    [
        *((prior, *CASES[0]) for prior in PRIORS),
        *(("lasso", *case) for case in CASES[1:]),
        *slow(*((prior, *case) for prior in PRIORS for case in CASES[1:] if prior != "lasso")),
    ],
)
def test_matches_reference(prior, data, wide_ratio):
    summary = posterior(data, prior, wide_ratio)
    assert summary["ess"].min() >= 39_000
    assert matches(summary, reference(data)["priors"][prior])


@pytest.mark.slow
def test_no_prior_passes_for_another():
    for prior, other in permutations(PRIORS, 2):
        assert not all(
            matches(posterior(data, prior, 1.5), reference(data)["priors"][other])
            for data in ("tall", "wide")
        ), (prior, other)


@pytest.mark.filterwarnings("ignore:.*diverged")
@pytest.mark.slow
@pytest.mark.parametrize("prior", PRIORS)
def test_engines_agree(prior):
    ours, theirs = posterior("tall", prior, 1.5), posterior("tall", prior, engine="pymc", ess=5000)
    assert (abs(ours["mean"] - theirs["mean"]) <= 4 * np.hypot(ours["mcse"], theirs["mcse"])).all()
    assert (abs(ours["sd"] / theirs["sd"] - 1) <= 0.05).all()


@pytest.mark.parametrize(
    "prior", [HEAVY[0], *slow(*HEAVY[1:], *(p for p in PRIORS if "horse" in p))]
)
def test_light_iterations_and_the_pool_keep_the_posterior(prior):
    with mock.patch.object(chains, "period_of", return_value=4):
        summary = posterior.__wrapped__("wide", prior, 1.0)
    assert matches(summary, reference("wide")["priors"][prior])
