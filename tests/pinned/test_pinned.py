"""Seeded results that a refactoring must not move. pins.json was written by 29b64f5.

Where the software and processor are those of the pins, results must be identical. Elsewhere chains
part, and must agree within Monte Carlo error, as must the generalised linear models, which were
pinned from NUTS. The published study pins the methods of a study.
"""

import json
import sys
import warnings
from importlib.metadata import version
from pathlib import Path

import llvmlite.binding
import numpy as np
import pytest
from helpers import PRIORS, reference_table

import priorbench

PINS = Path(__file__).with_name("pins.json")
LINKS = {
    "normal": ["identity"],
    "poisson": ["log"],
    "binomial": ["logit", "probit", "cloglog"],
    "gamma": ["log", "inverse"],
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


def generalised(family, link, prior="normal"):
    data = reference_table("aircraft_damage")[["damage", "type", "bombload"]]
    damage = data["damage"]
    y = {"binomial": np.minimum(damage, 1), "gamma": damage + 5.0}.get(family, damage)
    return fitted(data.assign(damage=y), response="damage", family=family, link=link, prior=prior)


def selected(search):
    found = priorbench.select(reference_table("uscrime_log"), "y", search=search, seed=7)
    lower = found.summary()["lower"].tolist()
    return {"mean": found.inclusion.tolist(), "mcse": found.inclusion_mcse.tolist(), "lower": lower}


def compared():
    table = priorbench.compare(reference_table("hald"), "y", priors=["lasso", "g"], seed=7).table
    return {"mean": table["mse"].sort_index().tolist(), "mcse": table["se"].sort_index().tolist()}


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


def compute(name):
    function, *arguments = (QUICK | SLOW)[name]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return function(*arguments)


@pytest.mark.parametrize("name", [*QUICK, *(pytest.param(n, marks=pytest.mark.slow) for n in SLOW)])
def test_a_pinned_result_has_not_moved(name):
    pins = json.loads(PINS.read_text("utf-8"))
    then, now = pins[name], compute(name)
    if pins["machine"] == machine() and name not in GENERALISED:
        # Predictions and averaged intervals are made from the draws in other ways than they were.
        exact = ["mean", "mcse", *["lower", "prior"] * ("prior" in then)]
        np.testing.assert_equal([now[key] for key in exact], [then[key] for key in exact])
    allowed = 5 * np.hypot(then["mcse"], now["mcse"]) + 1e-8
    assert not np.any(np.abs(np.subtract(now["mean"], then["mean"])) > allowed)
    if "predictions" in then and name not in GENERALISED:
        then, now = (np.reshape(pin["predictions"], (2, 5)) for pin in (then, now))
        # A 2.5% quantile of 400 draws errs by 0.134 sd, and an interval is 3.92 sd wide.
        assert (abs(now - then) <= 5 * 2**0.5 * 0.134 / 3.92 * np.ptp(then, axis=1)[:, None]).all()


if __name__ == "__main__":
    json.dump({"machine": machine()} | {name: compute(name) for name in QUICK | SLOW}, sys.stdout)
