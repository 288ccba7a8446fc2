"""Standardised effects, against statsmodels and quadrature."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import cli, slow
from scipy.special import expit

import priorbench
from priorbench import InputError, SamplingWarning
from priorbench.core.posterior import pooled


def cohort(n=300, seed=0):
    rng = np.random.default_rng(seed)
    age, dose = rng.normal(50, 10, n), rng.gamma(4, 1, n)
    arm, site = rng.choice(["control", "drug"], n), rng.choice(["a", "b", "c"], n)
    eta = 0.04 * (age - 50) + 0.3 * np.log(dose) - 0.6 * (arm == "drug") * (1 + (site == "b"))
    time = rng.uniform(1, 3, n)
    columns = {"age": age, "dose": dose, "arm": arm, "site": site, "time": time}
    return pd.DataFrame(columns).assign(
        normal=5 + eta + rng.standard_normal(n),
        binomial=rng.binomial(1, expit(eta)),
        poisson=rng.poisson(time * np.exp(eta)),
        gamma=rng.gamma(5, np.exp(eta) / 5),
    )


FAMILIES = {
    "normal": sm.families.Gaussian(),
    "binomial": sm.families.Binomial(),
    "poisson": sm.families.Poisson(),
    "gamma": sm.families.Gamma(sm.families.links.Log()),
}


@pytest.mark.parametrize("family", ["normal", "binomial", *slow("poisson", "gamma")])
def test_an_effect_is_that_of_maximum_likelihood_with_the_delta_method(family):
    table, formula = cohort(3000), f"{family} ~ arm * site + age + np.log(dose)"
    exposure = "time" if family == "poisson" else None
    fit = priorbench.fit(table, formula=formula, family=family, prior="flat", exposure=exposure)
    theirs = smf.glm(formula, table, family=FAMILIES[family], exposure=table.get(exposure)).fit()

    covariance = theirs.cov_params().to_numpy()

    def delta_method(rows, column, values):
        scale = rows[exposure].to_numpy() if exposure else np.ones(len(rows))
        found, gradients = [], []
        for value in values:
            # The other rows are there to give every factor all its levels.
            both = pd.concat([rows.assign(**{column: value}), table], ignore_index=True)
            x = smf.glm(formula, both).exog[: len(rows)]
            eta, link = x @ theirs.params.to_numpy(), FAMILIES[family].link
            found.append(np.mean(scale * link.inverse(eta)))
            gradients.append(scale * link.inverse_deriv(eta) @ x / len(rows))
        gradient = gradients[1] - gradients[0]
        return found, np.sqrt(gradient @ covariance @ gradient)

    quartiles = list(table["dose"].quantile([0.25, 0.75]))
    cases = [
        (fit.effect("arm"), table, "arm", ["control", "drug"]),
        (fit.effect("dose"), table, "dose", quartiles),
        (
            fit.effect("arm", by="site").loc["b"],
            table.query("site == 'b'"),
            "arm",
            ["control", "drug"],
        ),
    ]
    for ours, rows, column, values in cases:
        (first, second), error = delta_method(rows, column, values)
        assert list(ours.index) == pytest.approx([*values, "difference", "ratio"])
        assert list(ours) == list(fit.summary())
        # A posterior mean and a maximum differ by a term of order 1/n, besides Monte Carlo error.
        allowed = 4 * ours["mcse"] + 0.05 * ours["sd"]
        assert (abs(ours["mean"] - [first, second, second - first, second / first]) < allowed).all()
        ess = ours.loc["difference", "ess"]
        assert ours.loc["difference", "sd"] == pytest.approx(error, rel=4 / np.sqrt(2 * ess) + 0.02)


@pytest.fixture(scope="module")
def small():
    return cohort()[["normal", "age", "dose", "arm", "site"]]


def test_a_shrunk_column_is_refitted_as_if_it_had_been_kept(small):
    shrunk, kept = (priorbench.fit(small, "normal", keep=keep) for keep in ([], ["dose"]))
    pd.testing.assert_frame_equal(shrunk.effect("DOSE"), kept.effect("dose"))
    assert shrunk.effect("dose").attrs["notes"] and not kept.effect("dose").attrs["notes"]
    with pytest.warns(SamplingWarning, match="shrinks"):
        as_fitted = shrunk.effect("dose", [1, 2], refit=False).loc["difference", "mean"]
    assert as_fitted == pytest.approx(shrunk.summary().loc["dose", "mean"])


def test_subgroups_keep_their_interaction(small):
    fit = priorbench.fit(small, formula="normal ~ arm * site + age", keep=["arm"])
    assert not fit.effect("arm").attrs["notes"]
    assert "'arm:site'" in fit.effect("arm", by="site").attrs["notes"][0]


def test_weights_and_trials_are_rows_written_out():
    rng = np.random.default_rng(1)
    counts = pd.DataFrame({"x": np.arange(8.0), "n": rng.integers(5, 40, 8)})
    counts["k"] = rng.binomial(counts["n"], expit(counts["x"] / 3 - 1))
    weighted = pd.concat(
        [counts.assign(y=1, w=counts.k), counts.assign(y=0, w=counts.n - counts.k)]
    )
    fit = priorbench.fit(weighted, formula="y ~ x", weights="w", prior="flat")
    written = weighted.iloc[np.repeat(np.arange(16), weighted["w"])][["x"]]
    pd.testing.assert_frame_equal(*(fit.effect("x", data=d).iloc[:, :4] for d in (None, written)))
    of_trials = priorbench.fit(counts, formula="k ~ x", trials="n", family="binomial", prior="flat")
    one, other = (each.effect("x", [1, 5]) for each in (fit, of_trials))
    assert (abs(one["mean"] - other["mean"]) < 4 * np.hypot(one["mcse"], other["mcse"])).all()


@pytest.mark.slow
def test_with_groups_the_mean_is_over_new_ones():
    table = cohort(400).assign(g=np.arange(400) % 20)
    table["poisson"] *= 1 + table["g"] % 3
    fit = priorbench.fit(table, formula="poisson ~ arm + (1 | g)", family="poisson", prior="flat")
    posterior = fit.parts.fitted.posterior
    # The mean of a lognormal.
    draws = np.exp(pooled(posterior.intercept) + posterior.random_effects[0].sds.ravel() ** 2 / 2)
    assert fit.effect("arm").loc["control", "mean"] == pytest.approx(draws.mean())


def test_each_completed_table_goes_with_its_draws(small, tmp_path):
    gaps = small.assign(age=small["age"].mask(np.arange(len(small)) % 10 == 0))
    fit = priorbench.fit(gaps, "normal", prior="flat", impute=True)
    slope = pooled(fit.parts.fitted.posterior.slopes)[fit.names.index("arm[T.drug]") - 1]
    for data in (None, gaps):
        found = fit.effect("arm", data=data)
        assert found.loc["difference", "mean"] == pytest.approx(slope.mean())
        everyone = small["normal"].mean() - slope.mean() * small["arm"].eq("drug").mean()
        assert abs(found.loc["control", "mean"] - everyone) < found.loc["control", "sd"] / 2


def test_a_fit_opens_with_its_kept_effect_and_a_saved_one_needs_data(small, tmp_path):
    fit = priorbench.fit(small, "normal", keep=["arm"])
    fit.save(tmp_path / "fit")
    small.to_csv(tmp_path / "rows.csv", index=False)
    small[:100].to_csv(tmp_path / "other.csv", index=False)
    opening, slope = str(fit).splitlines()[0], fit.summary().loc["arm[T.drug]", "mean"]
    assert f"{-slope:.2f} lower at arm = drug than at control" in opening
    assert opening in (tmp_path / "fit/report.html").read_text("utf-8").partition("<main>")[0]
    assert str(priorbench.load(tmp_path / "fit")).startswith(opening)

    def effect(*words, code=0):
        return cli("effect", "fit", *words, cwd=tmp_path, code=code)

    assert "--data" in effect("--of", "arm", code=2).stderr
    assert effect("--of", "arm", "--data", "rows.csv").stdout.startswith(opening)
    said = json.loads(
        effect("--of", "age", "--values", "40,60", "--data", "rows.csv", "--json").stdout
    )
    assert said["effect"][2]["mean"] == pytest.approx(fit.effect("age", [40, 60]).iloc[2, 0])
    assert "--keep arm,age" in effect("--of", "age", "--data", "other.csv", code=2).stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"of": "agee"}, "'age'"),
        ({"of": "arm", "values": ["control", "durg"]}, "'drug'"),
        ({"of": "age", "values": [40, "old"]}, "holds numbers"),
        ({"of": "age", "values": [40]}, "from 2"),
        ({"of": "arm", "by": "age"}, "subgroups"),
        ({"of": "dose", "values": [-1, 1]}, "dose = -1"),
    ],
)
def test_a_wrong_request_is_named(small, arguments, said):
    fit = priorbench.fit(small, formula="normal ~ arm + age + log(dose)", prior="flat")
    with pytest.raises(InputError, match=said):
        fit.effect(**arguments)


def test_a_ratio_of_means_that_change_sign_is_left_out(small):
    fit = priorbench.fit(small.assign(normal=small["normal"] - 5), "normal", prior="flat")
    found = fit.effect("site")
    assert list(found.index[3:]) == [
        "difference at b",
        "difference at c",
        "ratio at b",
        "ratio at c",
    ]
    assert found.loc["ratio at b"].isna().all() and found.iloc[:5].notna().all(axis=None)


def test_a_selecting_method_is_refused(small):
    with pytest.raises(InputError, match="--keep age"):
        priorbench.fit(small, "normal", prior="forward_bic").effect("age")


def test_the_only_predictor_is_refitted_too(small):
    found = priorbench.fit(small, formula="normal ~ dose").effect("dose", [0, 1]).loc["difference"]
    slope = smf.ols("normal ~ dose", small).fit().params["dose"]
    assert abs(found["mean"] - slope) < 4 * found["mcse"]
