"""The sampler of the other families, against importance sampling and against PyMC."""

import json

import numpy as np
import pytest
from helpers import FURTHER_PRIORS, PRIORS, REFERENCE, ROOT, reference_table

import priorbench

EXACT = json.loads((REFERENCE / "families.json").read_text())
DATA = reference_table("families")
RESPONSES = {"binomial": "event", "poisson": "count", "negative_binomial": "count"}


@pytest.mark.parametrize("case", EXACT, ids=lambda case: f"{case['family']} {case['prior']}")
def test_matches_exact_moments(case):
    settings = {key: value for key, value in case.items() if key != "coefficients"}
    fit = priorbench.fit(DATA, **settings, ess=20_000, cores=1)
    assert fit.converged
    for name, exact in case["coefficients"].items():
        row = fit.summary().loc[name]
        assert abs(row["mean"] - exact["mean"]) <= 4 * np.hypot(row["mcse"], exact["se"])
        assert row["sd"] == pytest.approx(exact["sd"], rel=0.05)


def agree(first, second):
    rows = first.summary().dropna(), second.summary().dropna()
    errors = np.hypot(*(row["mcse"] for row in rows))
    return (abs(rows[0]["mean"] - rows[1]["mean"]) <= 4 * errors).all()


def fit_in(family, prior, **settings):
    data = DATA.assign(y=DATA["y"].abs() + 0.1)
    formula = f"{RESPONSES.get(family, 'y')} ~ x1 + x2 + x3"
    return priorbench.fit(data, formula=formula, family=family, prior=prior, cores=1, **settings)


# Every prior and every link comes once.
LINKS = [
    *(("binomial", link) for link in ("logit", "probit", "cloglog")),
    *((family, "log") for family in ("poisson", "negative_binomial", "gamma")),
    ("student", "identity"),
]
PAIRS = [(*LINKS[i % len(LINKS)], p) for i, p in enumerate((*PRIORS, *FURTHER_PRIORS, "cauchy"))]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*diverged")
@pytest.mark.parametrize(("family", "link", "prior"), PAIRS)
def test_engines_agree(family, link, prior):
    ours = fit_in(family, prior, link=link, keep=["x2"], ess=20_000)
    assert agree(ours, fit_in(family, prior, link=link, keep=["x2"], ess=3000, engine="pymc"))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*diverged")
def test_an_own_prior_agrees_with_the_built_in_one():
    own = fit_in("poisson", f"{ROOT}/examples/r2d2.py:r2d2", options={"a": 1, "b": 1}, ess=3000)
    assert agree(own, fit_in("poisson", "r2d2", ess=20_000))
    assert not agree(own, fit_in("poisson", "normal", ess=20_000))
