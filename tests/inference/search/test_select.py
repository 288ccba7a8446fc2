"""Selection against the R packages' answers, and the faults that their users report."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from helpers import DATASETS, REFERENCE, cli, reference_table, simulated

import priorbench
from priorbench import InputError
from priorbench.core.posterior import pooled

CASES = json.loads((REFERENCE / "selection.json").read_text())
HALD = reference_table("hald")


@pytest.mark.parametrize(
    "case", CASES, ids=lambda c: f"{c['data']}-{c['prior']}-{c['model_prior']}"
)
def test_matches_the_r_packages(case):
    settings = {key: case[key] for key in ("prior", "model_prior", "keep")}
    found = priorbench.select(DATASETS / case["data"], "y", **settings)
    assert found.inclusion.to_dict() == pytest.approx(case["inclusion"], abs=2e-6)
    assert found.best_model == case["best_model"]
    assert found.models["probability"][0] == pytest.approx(case["best_probability"], abs=2e-6)


def test_the_command_prints_the_documented_json():
    arguments = ("--response", "y", "--keep", "x1", "--json", "--bayes-factor", "x2", "")
    found = json.loads(cli("select", DATASETS / "hald.csv", *arguments).stdout)
    assert list(found["inclusion"]) == ["x2", "x3", "x4"]
    assert (found["models"][0]["variables"], found["search"], found["warnings"]) == (
        ["x2"],
        "exact",
        [],
    )
    assert found["log_bayes_factor"] == pytest.approx(found["models"][0]["log_bf"])


def test_a_huge_sample_with_a_close_fit_does_not_overflow():
    found = priorbench.select(*simulated(100_000, [30, 10, 0]))
    assert np.isfinite(found.models["log_bf"]).all()
    assert found.models["probability"].sum() == pytest.approx(1)
    assert found.best_model == ["x1", "x2"]


def test_memory_is_linear_in_n():
    x, y = simulated(50_000, [1, 0, 0])
    priorbench.select(x[:20], y[:20])
    tracemalloc.start()
    priorbench.select(x, y).summary()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * x.nbytes


@pytest.mark.parametrize(
    ("changed", "keep"),
    [({"x1": HALD.x1 * 1e-6}, []), ({"y": HALD.y + 1e9}, []), ({"x1": HALD.x1 + 1.7e9}, ["x1"])],
)
def test_units_and_offsets_change_nothing(changed, keep):
    plain, moved = (priorbench.select(d, "y", keep=keep) for d in (HALD, HALD.assign(**changed)))
    assert moved.inclusion.to_numpy() == pytest.approx(plain.inclusion.to_numpy(), abs=1e-6)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (7, "Constant column 'z'"),
        (3 - 2 * HALD.x2, "'x2' and 'z' are duplicates"),
        (HALD.y - HALD.x1, "exactly"),
    ],
)
def test_useless_columns_are_named(extra, message):
    with pytest.raises(InputError, match=message):
        priorbench.select(HALD.assign(z=extra), "y")


@pytest.mark.parametrize("search", ["exact", "mcmc"])
def test_saturated_models_get_no_mass_and_the_output_says_so(search):
    found = priorbench.select(*simulated(4, np.ones(12)), search=search)
    assert found.size[3:].sum() == 0
    assert "no prior mass" in found.warnings[-1]


@pytest.mark.parametrize("search", ["exact", "mcmc"])
def test_one_predictor_and_one_new_row(search):
    found = priorbench.select(HALD[["y", "x3"]], "y", search=search)
    odds = np.exp(priorbench.log_bayes_factor(13, 1, 1, 1 - HALD.y.corr(HALD.x3) ** 2))
    assert found.inclusion["x3"] == pytest.approx(odds / (1 + odds))
    assert found.predict(pd.DataFrame({"x3": [10]})).shape == (1, 5)


def test_all_models_are_fitted_to_one_set_of_rows():
    holed = HALD.assign(x3=HALD.x3.where(HALD.index != 4))
    with pytest.raises(InputError, match="'x3', row 4"):
        priorbench.select(holed, "y")
    dropped = priorbench.select(holed, "y", drop_missing=True)
    assert dropped.inclusion.equals(priorbench.select(HALD.drop(4), "y").inclusion)


def test_a_factor_enters_whole_whatever_its_baseline():
    first, second = (
        priorbench.select(HALD.assign(kind=list((levels * 5)[:13])), "y")
        for levels in ("abc", "cab")
    )
    assert list(first.inclusion.index) == ["x1", "x2", "x3", "x4", "kind"]
    assert first.inclusion.to_numpy() == pytest.approx(second.inclusion.to_numpy(), abs=1e-10)


def test_averaging_uses_the_whole_posterior():
    """Under a fixed g, each model's mean and covariance have closed forms."""
    data = reference_table("uscrime_log").iloc[:, :10]
    found, (n, g) = priorbench.select(data, "y", prior="g", model_prior="uniform"), (47, 47)
    x, y = (data - data.mean()).iloc[:, 1:].to_numpy(), (data.y - data.y.mean()).to_numpy()
    weights, moments = [], []
    for code in range(512):
        inside = (code >> np.arange(9) & 1).astype(bool)
        inverse, mean, variance = (
            np.linalg.inv(x[:, inside].T @ x[:, inside]),
            np.zeros(9),
            np.zeros(9),
        )
        mean[inside] = g / (1 + g) * inverse @ x[:, inside].T @ y
        squares = y @ (y - x @ mean)
        variance[inside] = g / (1 + g) * squares / (n - 3) * np.diag(inverse)
        weights.append((1 + g) ** (-inside.sum() / 2) * squares ** (-(n - 1) / 2))
        moments.append([mean, variance + mean**2])
    mean, square = np.average(moments, axis=0, weights=weights)
    summary, draws = found.summary().iloc[1:], pooled(found.parts.fitted.posterior.slopes)
    assert summary["mean"].to_numpy() == pytest.approx(mean, rel=1e-9)
    assert (
        abs(np.mean(draws**2, axis=1) - square) <= 4 * np.std(draws**2, axis=1) / 4000**0.5
    ).all()


def test_kept_columns_and_the_intercept_are_averaged_too():
    found = priorbench.select(HALD, "y", keep=["x2"])
    gap = pooled(found.parts.fitted.posterior.coefficients).mean(axis=1) - found.summary()["mean"]
    assert (abs(gap) <= 4 * found.summary()["sd"] / 4000**0.5).all()
    residuals = HALD.y - found.predict(HALD)["mean"]
    assert (residuals.sum(), residuals @ HALD.x2) == pytest.approx((0, 0), abs=1e-8)


def test_the_default_search_changes_above_28_terms():
    x, y = simulated(60, [2, 1] + [0] * 27)
    assert priorbench.select(x, y).search == "mcmc"
    assert priorbench.select(x, y, keep=[f"x{j}" for j in range(1, 20)]).search == "exact"


@pytest.mark.parametrize(
    "conflict",
    [{"inclusion": 0.2}, {"options": {"g": 5}}, {"search": "exact", "max_iterations": 99}],
)
def test_conflicting_options_are_refused(conflict):
    with pytest.raises(InputError):
        priorbench.select(HALD, "y", **conflict)
