"""The adaptive prior's samplers, against exact moments, a sum over all subsets, and PyMC."""

import json
from functools import cache
from itertools import product
from math import comb
from unittest import mock

import numpy as np
import pytest
from helpers import REFERENCE, reference_table, simulated
from scipy.special import expit, log_expit, softmax

import priorbench
from priorbench import InputError
from priorbench.inference.adaptive import collapsed, glm, linear
from priorbench.inference.bundles import Bundle
from priorbench.numerics.diagnostics import mean_error

OF_FAMILIES = json.loads((REFERENCE / "families_adaptive.json").read_text())


def check_moments(fit, exact):
    assert fit.converged
    for name, moments in exact.items():
        row = fit.summary().loc[name]
        assert abs(row["mean"] - moments["mean"]) <= 4 * np.hypot(row["mcse"], moments["se"])
        assert row["sd"] == pytest.approx(moments.get("sd", row["sd"]), rel=0.05)


@pytest.mark.parametrize("data", ["tall", "wide"])
def test_matches_the_exact_moments_in_the_normal_family(data):
    exact = json.loads((REFERENCE / f"{data}_adaptive.json").read_text())["priors"]["adaptive"]
    fit = priorbench.fit(reference_table(data), "y", ess=20_000, cores=1)
    check_moments(fit, exact["coefficients"] | {"sigma": exact["sigma"]})


@pytest.mark.parametrize("case", OF_FAMILIES, ids=lambda case: f"{case['family']} {case['keep']}")
def test_matches_the_exact_moments_in_other_families(case):
    settings = {key: value for key, value in case.items() if key != "coefficients"}
    fit = priorbench.fit(reference_table("families"), **settings, ess=10_000, cores=1)
    check_moments(fit, case["coefficients"])


def subsets(p):
    """Each non-empty one, and its log prior probability up to a constant."""
    flags = np.array(list(product([0, 1], repeat=p)))[1:]
    return flags, -np.log([k * comb(p, k) for k in flags.sum(axis=1)])


@cache
def summed_over_subsets():
    """Data with a near-copy, and the exact means of the slopes and of their squares."""
    x, _ = simulated(16, [0] * 8)
    x[:, 7] = -x[:, 0] + 0.1 * x[:, 7]
    y = x[:, :3] @ [3, -2, 1] + 0.7 * np.random.default_rng(1).standard_normal(16)
    x, y = x - x.mean(axis=0), y - y.mean()
    (n, p), (flags, of_subset) = x.shape, subsets(8)
    # The trapezoid rule in log W and logit ρ.
    log_odds, logit = (a.ravel() for a in np.meshgrid(np.arange(-4, 10, 0.5), np.arange(-20, 70)))
    of_grid = log_expit(log_odds) + log_expit(-log_odds)
    of_grid += 0.5 * log_expit(logit) + 0.2 * log_expit(-logit)
    heights, moments = [], []
    for members, prior in zip(flags, of_subset, strict=True):
        shares = np.outer(expit(logit), members / members.sum()) + expit(-logit)[:, None] / p
        sd = np.sqrt(np.exp(log_odds)[:, None] * shares)
        precision = np.eye(p) + sd[:, :, None] * (x.T @ x) * sd[:, None]
        covariance = sd[:, :, None] * np.linalg.inv(precision) * sd[:, None]
        mean = covariance @ (x.T @ y)
        squares = y @ y - mean @ (x.T @ y)
        evidence = -0.5 * np.linalg.slogdet(precision)[1] - (n - 1) / 2 * np.log(squares)
        heights.append(prior + of_grid + evidence)
        variance = np.einsum("gjj->gj", covariance) * squares[:, None] / (n - 3)
        moments.append(np.hstack([mean, mean**2 + variance]))
    return x, y, softmax(np.concatenate(heights)) @ np.vstack(moments)


def set_uneven_candidates(model, states, sweeps):
    model.candidate_probabilities[:] = np.linspace(0.15, 0.9, len(model.candidate_probabilities))


CANDIDATES = {"set_candidate_probabilities": set_uneven_candidates}
NO_FACTORISING = {"make_workspace": lambda model, *_: collapsed.make_workspace(model, 0.0)}
A_BUNDLE = {"find_bundles": lambda *_: [Bundle(np.array([0, 7]), 0.0, np.zeros(8), False, False)]}
VARIANTS = {
    "as it is": {},
    "with candidates": CANDIDATES,
    "without factorising": NO_FACTORISING,
    "with exchanges": CANDIDATES | NO_FACTORISING | A_BUNDLE,
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_matches_a_sum_over_all_subsets(variant, monkeypatch):
    x, y, exact = summed_over_subsets()
    for name, replacement in VARIANTS[variant].items():
        monkeypatch.setattr(linear, name, replacement)
    fit = priorbench.fit(x, y, standardize=False, ess=20_000, cores=1)
    slopes = fit.parts.fitted.posterior.slopes
    draws = np.vstack([slopes, slopes**2])
    assert (np.abs(draws.mean(axis=(1, 2)) - exact) <= 4 * mean_error(draws)).all()


def test_the_surrogate_gives_the_normal_posterior_when_the_errors_are_all_but_normal():
    x, y, _ = summed_over_subsets()
    settings = {"options": {"sigma_scale": 2.0}, "standardize": False, "ess": 10_000, "cores": 1}
    direct = priorbench.fit(x, y, **settings).summary()
    settings["options"] |= {"df": 1e6}
    with mock.patch.object(glm, "set_candidate_probabilities", set_uneven_candidates):
        other = priorbench.fit(x, y, family="student", **settings).summary()
    errors = np.hypot(direct["mcse"], other["mcse"])
    assert (abs(direct["mean"] - other["mean"]) <= 4 * errors).all()
    assert other["sd"].to_numpy() == pytest.approx(direct["sd"].to_numpy(), rel=0.05)


@pytest.mark.slow
def test_agrees_with_a_statement_in_pymc_that_sums_over_the_subsets():
    from priorbench.core.posterior import Sampling
    from priorbench.inference.nuts import sampler as nuts
    from priorbench.numerics.pymc_bridge import pm, pt

    x, eta = simulated(50, [1.5, 0, 0.5])
    x, y = x - x.mean(axis=0), 1.0 * (eta > 0)
    flags, of_subset = subsets(3)
    with pm.Model() as model:
        explained, logit = pm.Beta("explained", 1, 2), pm.Flat("logit")
        pm.Potential("split", -0.5 * pt.softplus(-logit) - 0.2 * pt.softplus(logit))
        shares = pt.sigmoid(logit) * flags / flags.sum(axis=1)[:, None] + pt.sigmoid(-logit) / 3
        sd = np.pi / np.sqrt(3) * pt.sqrt(explained / (1 - explained) * shares)
        slopes = sd * pm.Normal("standardised", shape=3)  # a row for each subset
        log_odds = pm.Normal("intercept", np.log(y.mean() / (1 - y.mean())), 10) + slopes @ x.T
        each = of_subset + pt.sum(y * log_odds - pt.softplus(log_odds), axis=1)
        pm.Potential("likelihood", pt.logsumexp(each))
        pm.Deterministic("parameters", pt.special.softmax(each, axis=0) @ slopes)
    theirs = nuts.draw(nuts.compile_model(model), {}, 5000, Sampling(), 1, 0.99).draws
    ours = priorbench.fit(x, y, standardize=False, ess=20_000).summary()[1:]
    errors = np.hypot(ours["mcse"], mean_error(theirs))
    assert (abs(ours["mean"] - theirs.mean(axis=(1, 2))) <= 4 * errors).all()


def test_near_copies_share_their_effect_equally():
    x, y = simulated(80, [2] + [0] * 199)
    x[:, 150] = x[:, 0]
    fit = priorbench.fit(x, y)
    rows = fit.summary().iloc[[1, 151]]
    assert fit.converged and (abs(rows["mean"] - rows["mean"].sum() / 2) <= 4 * rows["mcse"]).all()


@pytest.mark.filterwarnings("ignore:Separation")
@pytest.mark.parametrize("case", ["separated", "rare", "noiseless"])
def test_it_converges_on_awkward_data(case):
    x, y = simulated(1500 if case == "rare" else 60, [2, 1] + [0] * 28)
    y = {"separated": 1.0 * (x[:, 0] > 0), "rare": 1.0 * (y > 6), "noiseless": 1e6 * x[:, 0] + y}
    fit = priorbench.fit(x, y[case])
    assert fit.converged and fit.selected()[0] == "x1"


def test_refusals():
    x, y = simulated(20, [1, 0])
    with pytest.raises(InputError, match="other than adaptive"):
        priorbench.fit(x, y, prior="adaptive", engine="pymc")
    with pytest.raises(InputError, match="small must lie between"):
        priorbench.fit(x, y, options={"small": 1e-4})
