"""Seeded results that a refactoring must not move. pins.json was written by 29b64f5.

Where the software and processor are those of the pins, results must be identical. Elsewhere chains
part, and must agree within Monte Carlo error, as must the generalised linear models, which were
pinned from NUTS. The gamma's pins are under a prior on its shape that is gone, so it is set against
NUTS afresh. The published study pins the methods of a study.
"""

import json
import sys
import warnings
from functools import cache
from importlib.metadata import version
from pathlib import Path
from unittest import mock

import llvmlite.binding
import numpy as np
import pytest
from helpers import PRIORS, reference_table, slow

import priorbench
from priorbench.inference import running
from priorbench.numerics.diagnostics import diagnose, mean_error

STORED = json.loads(Path(__file__).with_name("pins.json").read_bytes())
LINKS = {
    "normal": ["identity"],
    "poisson": ["log"],
    "binomial": ["logit", "probit", "cloglog"],
    "negative_binomial": ["log"],
}


def machine():
    packages = ("numpy", "scipy", "numba", "pymc", "pytensor", "nutpie")
    features = llvmlite.binding.get_host_cpu_features().flatten()
    return [*map(version, packages), llvmlite.binding.get_host_cpu_name(), features]


def fitted(data, **settings):
    fit = priorbench.fit(data, seed=7, **settings)
    summary = fit.summary()
    return {
        "mean": summary["mean"].tolist(),
        "mcse": summary["mcse"].fillna(0).tolist(),
        "lower": summary["lower"].tolist(),
        "predictions": fit.predict(data[:2]).to_numpy().ravel().tolist(),
        "prior": fit.prior,
    }


def linear(table, prior, **settings):
    data = reference_table(table)
    if prior == "group_lasso":
        settings["groups"] = [j // 2 for j in range(data.shape[1] - 1)]
    return fitted(data, response="y", prior=prior, **settings)


def generalised(family, link, prior="normal", **settings):
    data = reference_table("aircraft_damage")[["damage", "type", "bombload"]]
    damage = data["damage"]
    y = {"binomial": np.minimum(damage, 1), "gamma": damage + 5.0}.get(family, damage)
    return fitted(
        data.assign(damage=y), response="damage", family=family, link=link, prior=prior, **settings
    )


def selected(search):
    found = priorbench.select(reference_table("uscrime_log"), "y", search=search, seed=7)
    lower = found.summary()["lower"].tolist()
    return {"mean": found.inclusion.tolist(), "mcse": found.inclusion_mcse.tolist(), "lower": lower}


def compared():
    """The folds are seeded, so only the lasso's draws add any error. It is that of the squared
    error's linear term in them, summed over the folds."""
    data = reference_table("hald")
    found = priorbench.compare(data, "y", priors=["lasso", "g"], seed=7)
    errors = []
    for fold in np.unique(found._fold_of):
        train, test = data[found._fold_of != fold], data[found._fold_of == fold]
        beta = priorbench.fit(train, "y", prior="lasso").parts.fitted.posterior.coefficients
        means = np.tensordot(np.column_stack([np.ones(len(test)), test.drop(columns="y")]), beta, 1)
        slopes = 2 * (means.mean(axis=(1, 2)) - test["y"].to_numpy()) / len(data)
        errors.append(mean_error(np.tensordot(slopes, means, 1)[None])[0])
    mse = found.table["mse"]
    return {"mean": [mse["g"], mse["lasso"]], "mcse": [0.0, float(np.linalg.norm(errors))]}


QUICK = {
    **{f"{prior} {t}": (linear, t, prior) for prior in PRIORS for t in ("tall", "wide")},
    **{prior: (linear, "tall", prior) for prior in ("flat", "g", "nig")},
    **{f"select {search}": (selected, search) for search in ("exact", "mcmc")},
    "compare": (compared,),
}
GENERALISED = {
    **{f"{family} {k}": (generalised, family, k) for family in LINKS for k in LINKS[family]},
    **{f"poisson {p}": (generalised, "poisson", "log", p) for p in ("t", "cauchy", "flat")},
}
SLOW = GENERALISED | {
    "lasso by NUTS": (lambda: linear("tall", "lasso", engine="pymc"),),
    "ridge by NUTS": (lambda: linear("tall", "ridge", engine="pymc"),),
}


@cache
def compute(name):
    function, *arguments = (QUICK | SLOW)[name]
    # The pinned chains stopped on their bulk ESS alone. To give the same draws, these must too.
    by_bulk = mock.patch.object(running, "rhat_and_ess", lambda draws: diagnose(draws)[:2])
    with by_bulk, warnings.catch_warnings(action="ignore"):
        return function(*arguments)


def assert_means_agree(now, then):
    """A mean that does not exist, such as that of a negative binomial's size, is NaN in both."""
    exists = ~np.isnan(then["mean"])
    np.testing.assert_array_equal(~np.isnan(now["mean"]), exists)
    allowed = 5 * np.hypot(then["mcse"], now["mcse"]) + 1e-8
    assert np.isfinite(allowed).all()
    assert (np.abs(np.subtract(now["mean"], then["mean"])) <= allowed)[exists].all()


@pytest.mark.parametrize(
    ("mean", "mcse"), [(np.nan, 0.1), (np.inf, 0.1), (1.0, np.nan), (9.0, np.inf), (1.8, 0.1)]
)
def test_a_result_that_moved_or_is_not_a_number_is_caught(mean, mcse):
    with pytest.raises(AssertionError):
        assert_means_agree({"mean": [mean], "mcse": [mcse]}, {"mean": [1.0], "mcse": [0.1]})


@pytest.mark.skipif(
    STORED["machine"] != machine(),
    reason="The pins are exact only where they were made. Here, use scripts/compare_commits.py.",
)
@pytest.mark.parametrize(
    "name", [*QUICK, *slow(*(name for name in SLOW if name not in GENERALISED))]
)
def test_a_pinned_result_is_identical(name):
    then, now = STORED[name], compute(name)
    # Predictions and averaged intervals are made from the draws in other ways than they were.
    exact = ["mean"] if name == "compare" else ["mean", "mcse"]
    if "prior" in then:
        exact += ["lower", "prior"]
    np.testing.assert_equal([now[key] for key in exact], [then[key] for key in exact])


@pytest.mark.parametrize("name", [*QUICK, *slow(*SLOW)])
def test_a_pinned_result_has_not_moved(name):
    then, now = STORED[name], compute(name)
    assert_means_agree(now, then)
    if "predictions" in then and name not in GENERALISED:
        then, now = (np.reshape(pin["predictions"], (2, 5)) for pin in (then, now))
        # A 2.5% quantile of 400 draws errs by 0.134 sd, and an interval is 3.92 sd wide.
        assert (abs(now - then) <= 5 * 2**0.5 * 0.134 / 3.92 * np.ptp(then, axis=1)[:, None]).all()


if __name__ == "__main__":
    json.dump({"machine": machine()} | {name: compute(name) for name in QUICK | SLOW}, sys.stdout)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("link", ["log", "inverse"])
def test_the_gamma_agrees_with_nuts(link):
    assert_means_agree(generalised("gamma", link), generalised("gamma", link, engine="pymc"))
