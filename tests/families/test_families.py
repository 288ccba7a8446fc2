import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from priorbench.assess.criteria import residual_table
from priorbench.core.observations import Rows
from priorbench.core.posterior import Posterior
from priorbench.core.response import Response
from priorbench.families.parts.family import Family
from priorbench.families.parts.separation import separating_columns
from priorbench.model.fitted_model import FittedModel

pytestmark = pytest.mark.filterwarnings("ignore:The InversePower link")
links = sm.families.links
THEIRS = {
    ("normal", "identity"): sm.families.Gaussian,
    ("poisson", "log"): sm.families.Poisson,
    ("binomial", "logit"): sm.families.Binomial,
    ("binomial", "probit"): lambda: sm.families.Binomial(links.Probit()),
    ("binomial", "cloglog"): lambda: sm.families.Binomial(links.CLogLog()),
    ("gamma", "log"): lambda: sm.families.Gamma(links.Log()),
    ("gamma", "inverse"): sm.families.Gamma,
    ("negative_binomial", "log"): lambda: sm.families.NegativeBinomial(alpha=1 / 4),
}


@pytest.mark.parametrize("kind", THEIRS)
def test_residuals_deviance_and_likelihood_match_statsmodels(kind):
    family, rng = Family.named(*kind), np.random.default_rng(0)
    design = sm.add_constant(rng.random(40))
    scale = (
        np.ones(40) if family.name in ("normal", "gamma") else rng.integers(1, 6, 40).astype(float)
    )
    y = family.simulate(rng, design @ [0.3, 0.5], scale, 4.0)
    endog = np.column_stack([y, scale - y]) if family.name == "binomial" else y
    exposure = scale if family.name in ("poisson", "negative_binomial") else None
    theirs = sm.GLM(endog, design, THEIRS[kind](), exposure=exposure).fit()
    eta = design @ theirs.params
    model, response = (
        FittedModel(family, Posterior.at(theirs.params, dispersion=4.0)),
        Response(y, scale),
    )
    ours = residual_table(model, Rows(design[:, 1:], response))
    for name in ("response", "pearson", "deviance"):
        assert ours[name].to_numpy() == pytest.approx(getattr(theirs, f"resid_{name}"))
    # statsmodels multiplies the binomial's working residuals by the trials, twice.
    trials = scale**2 if family.name == "binomial" else 1
    assert (ours["working"] * trials).to_numpy() == pytest.approx(theirs.resid_working)
    assert np.sum(ours["deviance"] ** 2) == pytest.approx(theirs.deviance)
    expected = {
        "normal": lambda: stats.norm.logpdf(y, theirs.mu, 4).sum(),
        "gamma": lambda: stats.gamma.logpdf(y, 4, scale=theirs.mu / 4).sum(),
    }.get(family.name, lambda: theirs.llf)()
    assert family.log_likelihood(response, eta, 4.0).sum() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("family", "y", "separated"),
    [
        ("binomial", [0, 0, 0, 1, 1, 1], True),
        ("binomial", [0, 0, 0, 0, 1, 1], True),  # quasi-complete: the two rows at 3 disagree
        ("binomial", [0, 1, 0, 1, 0, 1], False),
        ("poisson", [0, 0, 0, 0, 0, 4], True),
        ("poisson", [0, 0, 3, 0, 0, 0], False),
    ],
)
def test_separation(family, y, separated):
    x = [0, 1, 2, 3, 3, 4] if y[3] == 0 else [0, 1, 2, 3, 4, 5]
    design = sm.add_constant(np.array(x, float))
    signs = Family.named(family).kind.extremes(Response.of(np.array(y)))
    assert (1 in separating_columns(design, signs)) == separated


def test_columns_that_separate_only_together_are_both_named():
    x = np.random.default_rng(0).standard_normal((200, 4))
    signs = np.sign(x[:, 1] - x[:, 3])
    assert {2, 4} <= set(separating_columns(sm.add_constant(x), signs))


def test_the_student_likelihood_matches_scipy():
    y, family = np.linspace(-30, 30, 9), Family.named("student", options={"df": 2.5})
    found = family.log_likelihood(Response.of(y), np.ones(9), 3.0)
    assert found == pytest.approx(stats.t.logpdf(y, 2.5, 1, 3))


@pytest.mark.parametrize(
    "name", ["normal", "student", "gamma", "binomial", "poisson", "negative_binomial"]
)
def test_predictive_quantiles_match_simulation(name):
    family, rng, chances = Family.named(name), np.random.default_rng(0), np.array([0.1, 0.9])
    eta, dispersions = rng.normal([[-3], [1], [4]], 0.4, (3, 4000)), rng.uniform(2, 3, 4000)
    scale = np.array([1.0, 7.0, 7.0]) if family.kind.denominator else np.ones(3)
    found = family.predictive(dispersions, chances)(eta, scale, family.rate(eta))
    new = family.simulate(rng, np.tile(eta, 50), scale[:, None], np.tile(dispersions, 50))
    allowed = 4 * np.sqrt(0.09 / 4000)
    assert ((new[..., None] < found[:, None]).mean(axis=1) <= chances + allowed).all()
    assert ((new[..., None] <= found[:, None]).mean(axis=1) >= chances - allowed).all()
