"""Selection in the binomial and Poisson families, against BAS, statsmodels and quadrature."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import integrate, special, stats

import priorbench
from priorbench import InputError, SamplingWarning
from priorbench.core.posterior import pooled
from priorbench.inference.search import enumeration
from priorbench.study.config.locations import STUDY_DATA

REFERENCE = json.loads((Path(__file__).parents[2] / "reference/glm_selection.json").read_text())
LINKS = sm.families.links
PEERS = {
    "logit": sm.families.Binomial(),
    "probit": sm.families.Binomial(LINKS.Probit()),
    "cloglog": sm.families.Binomial(LINKS.CLogLog()),
    "log": sm.families.Poisson(),
}


def table_for(link, n=120, seed=1):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        rng.standard_normal((n, 4)) + rng.standard_normal((n, 1)), columns=[*"abcd"]
    )
    rate = PEERS[link].link.inverse(0.4 * table.a - 0.15 * table.b - 0.3)
    table["size"] = rng.integers(1, 5, n)
    counts = (
        rng.poisson(table["size"] * rate) if link == "log" else rng.binomial(table["size"], rate)
    )
    return table.assign(y=counts, d=1000 + 50 * table.d)


def roles_for(link):
    if link == "log":
        return {"family": "poisson", "exposure": "size"}
    return {"family": "binomial", "link": link, "trials": "size"}


def peer_fit(table, link, columns):
    x = np.column_stack([np.ones(len(table)), table[columns]])
    if link == "log":
        model = sm.GLM(table.y.to_numpy(), x, PEERS[link], exposure=table["size"].to_numpy())
    else:
        model = sm.GLM(np.column_stack([table.y, table["size"] - table.y]), x, PEERS[link])
    return model.fit(tol=1e-13, tol_criterion="params")


def peer_score(table, link, kept, model, density=None, floor=0.0):
    """The log marginal likelihood and the posterior mean, under the robust prior by default."""
    fit, k0, k = peer_fit(table, link, [*kept, *model]), 1 + len(kept), len(model)
    n = len(table) if link == "log" else table["size"].sum()
    covariance, slopes = fit.cov_params(), fit.params[k0:]
    pull = np.linalg.solve(covariance[k0:, k0:], slopes)
    base = fit.llf - np.linalg.slogdet(np.linalg.inv(covariance)[:k0, :k0])[1] / 2
    if density is None:
        r = (1 + n) / (k0 + k)
        density, floor = (lambda g: 0.5 * r**0.5 * (1 + g) ** -1.5), r - 1

    def moment(power):
        def integrand(u):
            g = floor + np.exp(u)
            return (
                (1 + g) ** (-k / 2 - power) * np.exp(u - slopes @ pull / (2 + 2 * g)) * density(g)
            )

        return integrate.quad(integrand, -40, 80, points=[0, 5, 10], epsabs=0, limit=200)[0]

    mean = fit.params - covariance[:, k0:] @ pull * moment(1) / moment(0)
    return base + np.log(moment(0)), pd.Series(mean, ["Intercept", *kept, *model])


@pytest.mark.parametrize("name", ["aircraft_damage.csv", "pima.csv"])
def test_inclusion_is_that_of_bas(name):
    case = REFERENCE[name]
    table = pd.read_csv(STUDY_DATA / name)[[case["response"], *case["inclusion"]]]
    family = None if case["family"] == "binomial" else case["family"]
    found = priorbench.select(table, case["response"], family=family)
    assert found.family == case["family"]
    assert found.inclusion.to_dict() == pytest.approx(case["inclusion"], abs=1e-5)


@pytest.mark.parametrize("link", PEERS)
def test_probabilities_and_averages_with_a_kept_term_are_those_of_statsmodels(link):
    table = table_for(link)
    found = priorbench.select(table, "y", keep=["c"], **roles_for(link))
    models = [[*model] for size in range(4) for model in combinations("abd", size)]
    scores, means = zip(*(peer_score(table, link, ["c"], model) for model in models), strict=True)
    chances = special.softmax(scores - np.log([special.comb(3, len(model)) for model in models]))
    ours = {tuple(row.variables): row for row in found.models.itertuples()}
    for model, score, chance in zip(models, scores, chances, strict=True):
        assert ours[tuple(model)].probability == pytest.approx(chance, abs=1e-6)
        assert found.log_bayes_factor(model) == pytest.approx(score - scores[0], abs=1e-6)
    summary = found.summary()
    expected = (chances @ pd.DataFrame(means).fillna(0))[summary.index]
    assert summary["mean"].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-6)
    gaps = pooled(found.parts.fitted.posterior.coefficients).mean(axis=1) - expected
    assert (gaps.abs() < 4 * summary["sd"] / np.sqrt(4000)).all()


@pytest.mark.parametrize(
    ("prior", "density"),
    [
        ("zellner_siow", stats.invgamma(0.5, scale=60).pdf),
        ("hyper_g", lambda g: 0.5 * (1 + g) ** -1.5),
        ("hyper_g_n", lambda g: (1 + g / 120) ** -1.5 / 240),
    ],
)
def test_other_priors_on_g_match_quadrature(prior, density):
    table = table_for("log")
    found = priorbench.select(table, "y", prior=prior, **roles_for("log"))
    null, model = (peer_score(table, "log", [], own, density)[0] for own in ([], ["a", "d"]))
    assert found.log_bayes_factor(["a", "d"]) == pytest.approx(model - null, abs=1e-6)


def test_a_fixed_g_has_its_closed_form_and_its_posterior_sd():
    table = table_for("log")[["a", "size", "y"]]
    found = priorbench.select(table, "y", prior="g", options={"g": 3}, **roles_for("log"))
    null, fit = peer_fit(table, "log", []), peer_fit(table, "log", ["a"])
    expected = fit.llf - null.llf - np.log(4) / 2 - fit.tvalues[1] ** 2 / 8
    assert found.log_bayes_factor(["a"]) == pytest.approx(expected, abs=1e-6)
    sd = np.sqrt(3 / 4) * fit.bse[1]
    assert found.summary().loc["a", "sd"] == pytest.approx(sd, rel=4 / np.sqrt(2 * 4000))


@pytest.mark.parametrize("family", ["normal", "poisson", "binomial"])
def test_weights_are_repeated_rows(family):
    table = table_for("log", 40)
    table["y"] = table.y > 0 if family == "binomial" else table.y
    weighted = priorbench.select(table, "y", family=family, weights="size", keep="b")
    rows = table.loc[table.index.repeat(table["size"])].drop(columns="size")
    repeated = priorbench.select(rows.reset_index(drop=True), "y", family=family, keep="b")
    assert weighted.inclusion.to_numpy() == pytest.approx(repeated.inclusion.to_numpy(), abs=1e-7)
    ours, theirs = weighted.summary(), repeated.summary()
    assert ours["mean"].to_numpy() == pytest.approx(theirs["mean"].to_numpy(), abs=1e-7)
    assert ours["sd"].a == pytest.approx(theirs["sd"].a, rel=4 / np.sqrt(4000))


def test_trials_are_rows_of_single_events_and_the_event_only_turns_the_signs():
    table = table_for("logit", 40)
    grouped = priorbench.select(table, "y", **roles_for("logit"))
    rows = table.loc[table.index.repeat(table["size"])]
    rows = rows.assign(y=np.where(rows.groupby(level=0).cumcount() < rows.y, "ill", "well"))
    rows = rows.drop(columns="size").reset_index(drop=True)
    for event, sign in (("ill", 1), ("well", -1)):
        single = priorbench.select(rows, "y", event=event)
        assert f"y = {event}" in str(single)
        assert single.inclusion.to_numpy() == pytest.approx(grouped.inclusion.to_numpy(), abs=1e-7)
        assert sign * single.summary()["mean"].a == pytest.approx(grouped.summary()["mean"].a)


def test_pieces_cores_and_mcmc_agree_under_heredity(monkeypatch):
    table = table_for("logit").assign(g=np.resize([*"pqr"], 120))
    settings = {"formula": "y ~ a*b + c*g + d", **roles_for("logit")}
    exact = priorbench.select(table, **settings)
    assert "all 50 models" in str(exact)
    monkeypatch.setattr(enumeration, "_FITTED_TERMS", 2)
    one, two = (priorbench.select(table, **settings, cores=cores) for cores in (1, 2))
    assert one.to_dict() == two.to_dict()
    assert one.joint_inclusion.to_numpy() == pytest.approx(exact.joint_inclusion.to_numpy())
    chain = priorbench.select(table, **settings, search="mcmc")
    assert chain.converged
    assert ((chain.inclusion - exact.inclusion).abs() < 4 * chain.inclusion_mcse + 1e-6).all()
    assert chain.best_model == exact.best_model
    # A chain of at least 800 scans, whose models' means vary less than the draws do.
    gaps = chain.summary()["mean"] - exact.summary()["mean"]
    often_drawn = ["Intercept", *"abcd"]  # so that the draws tell their sd
    assert (gaps.abs() < 4 * exact.summary()["sd"] / np.sqrt(800))[often_drawn].all()


@pytest.mark.parametrize("search", ["exact", "mcmc"])
def test_dependent_columns_never_enter_together(search):
    table = table_for("log").eval("d = a + b")
    found = priorbench.select(table, "y", search=search, **roles_for("log"))
    assert "rank-deficient" in found.warnings[0]
    assert not any({*"abd"} <= {*model} for model in found.models["variables"])


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
def test_a_column_that_separates_is_chosen_and_named(link):
    table = table_for(link, 60).drop(columns="size")
    with pytest.warns(SamplingWarning, match="separated, as by '?b.*about 100%"):
        found = priorbench.select(table.assign(y=table.b > 0), "y", link=link)
    assert found.median_model == ["b"]
    assert found.summary().loc["b", "lower"] > 0


def test_a_separated_model_is_scored_with_half_an_event_for_each_column():
    table = pd.DataFrame({"rare": [1] * 6 + [0] * 24, "y": [0] * 6 + [1, 2, 3] * 8})
    with pytest.warns(SamplingWarning, match="separated, as by '?rare"):
        found = priorbench.select(table, "y", family="poisson", prior="g")
    rates = np.where(table.rare, 0.5 / 6, 48.5 / 24)
    gain = stats.poisson.logpmf(table.y, rates).sum() - stats.poisson.logpmf(table.y, 1.6).sum()
    wald = np.log(rates[0] / rates[-1]) ** 2 / (1 / 0.5 + 1 / 48.5)
    expected = gain - np.log(49 / 48) / 2 - np.log(31) / 2 - max(wald, 2 * gain) / 62
    assert found.log_bayes_factor(["rare"]) == pytest.approx(expected, abs=1e-6)


def test_noise_that_fits_every_row_does_not_beat_the_null():
    rng = np.random.default_rng(4)
    x, y = rng.standard_normal((14, 12)), np.arange(14) % 2
    with pytest.warns(SamplingWarning) as caught:
        found = priorbench.select(x, y)
    assert found.log_bayes_factor(list(found.inclusion.index)) < 0
    assert any("only 7 of the rarer outcome" in str(warning.message) for warning in caught)


@pytest.mark.parametrize("link", ["log", "logit"])
def test_extra_spread_is_not_passed_over(link):
    rng, table = np.random.default_rng(2), table_for(link).assign(size=40)
    chances = rng.beta(2, 2, len(table))
    table["y"] = rng.poisson(40 * chances) if link == "log" else rng.binomial(40, chances)
    with pytest.warns(SamplingWarning, match="overdispersed.*priorbench project"):
        found = priorbench.select(table, "y", **roles_for(link))
    assert "overdispersed" in found.to_dict()["warnings"][0]


@pytest.mark.parametrize("link", ["log", "probit"])
def test_a_saved_selection_predicts_counts(link, tmp_path):
    table = table_for(link, 2000)
    found = priorbench.select(table, "y", **roles_for(link))
    found.save(tmp_path / "bare")
    found.save(tmp_path / "rows", rows=True)
    reopened, new = priorbench.load(tmp_path / "bare"), table.head(5).drop(columns="y")
    predicted = reopened.predict(new)
    assert predicted.equals(found.predict(new))
    assert reopened.to_dict() == found.to_dict()
    peer = peer_fit(table, link, ["a", "b"]).fittedvalues[:5] * (
        1 if link == "log" else new["size"]
    )
    assert ((predicted.mean_lower < peer) & (peer < predicted.mean_upper)).all()
    assert (predicted[["new_lower", "new_upper"]] % 1 == 0).all(axis=None)
    with_rows = priorbench.load(tmp_path / "rows")
    assert with_rows.log_bayes_factor(["a"]) == found.log_bayes_factor(["a"])


def test_what_select_cannot_do_is_refused_plainly():
    table = table_for("log").assign(g=np.resize(range(10), 120))
    with pytest.raises(InputError, match="negative_binomial family, use `priorbench project`"):
        priorbench.select(table, "y", family="negative_binomial")
    with pytest.raises(InputError, match=r"random intercepts.*priorbench project"):
        priorbench.select(table, formula="y ~ a + b + (1 | g)", family="poisson")
    wide = np.random.default_rng(0).standard_normal((120, 31))
    with pytest.raises(InputError, match="limited to 30 terms"):
        priorbench.select(wide, table.y, family="poisson", search="exact")
