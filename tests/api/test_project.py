import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import ROOT, cli, slow

import priorbench
from priorbench import InputError
from priorbench.core.posterior import pooled
from priorbench.data.simulated.predictors import draw_predictors
from priorbench.families.parts.family import Family
from priorbench.inference.projection.draws import project
from priorbench.model.fitted_model import FittedModel

INPUTS = ROOT / "tests" / "inputs"


def table(family="normal", n=200, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.standard_normal((n, 4)), columns=list("abcd"))
    data["g"], data["w"] = rng.choice(list("pqr"), n), rng.integers(1, 4, n)
    eta = (0.9 * data["a"] * data["b"] + 1.2 * (data["g"] == "q")).clip(-3, 3).to_numpy()
    return data.assign(y=Family.named(family).simulate(rng, eta, np.ones(n), 1.0))


def test_three_true_predictors_of_sixty_are_found():
    rng = np.random.default_rng(0)
    x = draw_predictors(rng, 300, 60, {"kind": "autoregressive", "rho": 0.7})
    found = priorbench.project(x, x[:, [4, 24, 44]] @ [1, -0.8, 0.6] + rng.standard_normal(300))
    assert set(found.order[: found.suggested_size]) == {"x5", "x25", "x45"}
    assert (found.frequencies.loc[found.order[:3], 3] == 1).all()


def test_noise_gives_the_empty_model_and_no_gain_from_the_search():
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((80, 40)), rng.standard_normal(80)
    found = priorbench.project(x, y, max_size=5)
    assert found.suggested_size == 0
    # The empty model is the true one. The full fit has learnt some noise, and can be beaten.
    for size in range(1, 6):
        gains = found._held[size].log_score - found._held[0].log_score
        assert gains.mean() < 3 * gains.std(ddof=1) / np.sqrt(len(gains))
    horseshoe = priorbench.project(x, y, prior="horseshoe", max_size=5)
    assert horseshoe.suggested_size == 0
    assert (horseshoe.table["difference"] < 3 * horseshoe.table["difference_se"]).all()
    assert len(found.predict(pd.DataFrame({"x1": [0.0, 1.0]}))) == 2


@pytest.mark.parametrize(
    ("family", "link"),
    [("normal", None), ("binomial", "logit"), ("binomial", "probit"), ("poisson", None)],
)
def test_a_projection_is_the_model_fitted_to_the_predictions(family, link):
    data = table(family)
    fit = priorbench.fit(
        data, formula="y ~ a * b + g", family=family, link=link, weights="w", prior="lasso"
    )
    draws, rows = fit.parts.fitted.posterior.thinned_to(4), fit.parts.observations
    ours = pooled(
        project(FittedModel(fit.parts.family, draws), rows, rows.x[:, :3]).posterior.stacked
    )
    law = {"normal": sm.families.Gaussian(), "poisson": sm.families.Poisson()}.get(family)
    law = law or sm.families.Binomial(getattr(sm.families.links, link.capitalize())())
    for own, beta, sigma in zip(
        ours.T, pooled(draws.coefficients).T, draws.dispersions, strict=True
    ):
        means = fit.parts.family.rate(beta[0] + rows.x @ beta[1:])
        theirs = sm.GLM(means, sm.add_constant(rows.x[:, :3]), law, freq_weights=rows.weights).fit()
        np.testing.assert_allclose(own[:4], theirs.params, atol=1e-5)
        if family == "normal":
            assert own[4] ** 2 == pytest.approx(sigma**2 + theirs.deviance / rows.count)


@pytest.mark.parametrize("family", ["normal", "binomial", *slow("negative_binomial", "gamma")])
def test_whole_terms_enter_after_kept_ones_and_their_parents(family, tmp_path):
    data = table(family, 400)
    found = priorbench.project(
        data, formula="y ~ a * b + c + d + g", family=family, keep=["d"], folds=3
    )
    assert found.order[0] == "d"
    assert found.table.index[0] == 1
    assert found.order.index("a:b") > max(map(found.order.index, "ab"))
    assert {"a:b", "g"} <= set(found.order[: found.suggested_size])
    assert found.table["difference"].iloc[-1] == pytest.approx(0, abs=1e-5)
    small = found.at_size(2)
    assert len(small.predict(data[found.order[:2]][:3])) == 3
    found.save(tmp_path / "small")
    saved = priorbench.load(tmp_path / "small")
    assert saved.predict(data).equals(found.predict(data))
    assert saved.performance().equals(found.model.performance())


def test_the_command_line(tmp_path):
    table("binomial").drop(columns="w").to_csv(tmp_path / "t.csv", index=False)
    flags = "--response", "y", "--family", "binomial", "--folds", 3, "--exponentiate"
    said = json.loads(cli("project", tmp_path / "t.csv", *flags, "--json").stdout)
    assert said["order"][: said["suggested_size"]] in (["g"], [])
    assert (
        "Suggested size"
        in cli("project", tmp_path / "t.csv", *flags, "--out", tmp_path / "o").stdout
    )
    page = (tmp_path / "o/report.html").read_text()
    assert "priorbench project t.csv --response y" in page
    assert str(tmp_path) not in page


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"family": "student"}, "student"),
        ({"prior": "cv_lasso"}, "posterior"),
        ({"folds": 1}, "folds"),
    ],
)
def test_what_cannot_be_projected_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        priorbench.project(table(), "y", **settings)


def test_an_interaction_brings_its_parents():
    found = priorbench.project(INPUTS / "pure_interaction15.csv", formula="y ~ . + x1:x2")
    assert set(found.order[: found.suggested_size]) == {"x3", "x1", "x2", "x1:x2"}
    assert found.order.index("x1:x2") == 1 + max(map(found.order.index, ["x1", "x2"]))


@pytest.mark.parametrize("size", [1, 2, 3])
def test_an_interaction_and_its_parents_stay_within_the_size(size):
    found = priorbench.project(table(), formula="y ~ a * b + c + d", folds=2, max_size=size)
    assert len(found.order) == size
    assert ("a:b" in found.order) == (size == 3)


def test_the_model_that_is_scored_is_the_one_returned():
    data = pd.read_csv(INPUTS / "heredity_none.csv")
    found = priorbench.project(data, formula="y ~ g*x + u", heredity="none")
    assert found.order[0] == "g:x" and len(found.at_size(1).names) == 4
    for size in (1, 2, 3, 4):
        formula = "y ~ " + " + ".join(found.order[:size])
        refitted = priorbench.fit(data, formula=formula, prior="flat").performance(folds=10)
        scored = found.at_size(size).performance()
        assert scored["estimate"]["rmse"] == pytest.approx(refitted["estimate"]["rmse"], rel=0.02)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("family", ["normal", "binomial", "poisson"])
def test_the_default_prior(family):
    found = priorbench.project(table(family, 60), "y", family=family, folds=2, max_size=1)
    assert found.reference.prior[0].startswith("Adaptive")
