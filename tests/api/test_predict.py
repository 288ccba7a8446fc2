"""Saving, reopening and predicting, and the faults that users of other tools report."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, reference_table, simulated

import priorbench
from priorbench import InputError
from priorbench.api.results import storage

X, Y = simulated(60, [1, 2], sigma=0.3)
KINDS = np.array(["low", "mid", "top"])[np.arange(60) % 3]
DATA = pd.DataFrame(
    {"y": Y + 3 * (KINDS == "mid"), "a": X[:, 0], "价 $b_{ <i>": X[:, 1], "kind": KINDS}
)
FORMULA = "y ~ bs(a, df=4) + poly(`价 $b_{ <i>`, 2) + kind + a:kind"
MODELS = {
    "shrinkage": lambda: priorbench.fit(DATA, "y", prior="group_lasso"),
    "formula": lambda: priorbench.fit(
        DATA, formula=FORMULA.removesuffix(" + a:kind"), prior="flat"
    ),
    "interaction": lambda: priorbench.fit(DATA, formula="y ~ scale(a) * C(kind)"),
    "selection": lambda: priorbench.select(DATA, "y"),
}


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("name", MODELS)
def test_a_reopened_model_predicts_any_rows_in_any_order_as_the_fit_did(name, tmp_path):
    model = MODELS[name]()
    model.save(tmp_path / "saved")
    reopened = priorbench.load(tmp_path / "saved")
    assert reopened.to_dict() == model.to_dict()
    some = (
        DATA.iloc[[8, 4], ::-1]
        .drop(columns="y")
        .astype({"kind": pd.CategoricalDtype(["top", "mid"])})
    )
    assert reopened.predict(some).to_numpy() == pytest.approx(
        model.predict(DATA).loc[[8, 4]].to_numpy()
    )
    with pytest.raises(InputError, match="row 8: the fit has not seen the level 'new'"):
        reopened.predict(some.assign(kind="new"))
    with pytest.raises(InputError, match="'a', row 4: the value is missing"):
        reopened.predict(some.assign(a=[0, np.nan]))


@pytest.mark.parametrize("name", ["fit", "exact", "selection"])
def test_format_1_still_opens(name):
    folder = ROOT / "tests/formats/1"
    predictions = priorbench.load(folder / name).predict(reference_table("hald"))
    expected = json.loads((folder / "predictions.json").read_text())[name]
    assert predictions["mean"].to_numpy() == pytest.approx(expected)


def test_a_newer_or_damaged_result_is_named(tmp_path):
    folder = shutil.copytree(ROOT / "tests/formats/1/fit", tmp_path / "fit")
    (folder / "arrays.npz").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match="damaged"):
        priorbench.load(folder)
    (folder / "result.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="upgrade"):
        priorbench.load(folder)


def test_more_predictors_than_rows_give_both_intervals():
    x, y = simulated(14, [3] + [0] * 14)
    row = priorbench.fit(x, y).predict(x[:1] + 0.1).iloc[0]
    assert row["new_lower"] < row["mean_lower"] < row["mean"] < row["mean_upper"] < row["new_upper"]


def test_sampled_intervals_match_the_exact_ones():
    exact = priorbench.fit(X, Y, prior="flat", ess=40_000)
    expected = exact.predict(X[:3])
    exact.parts.fitted = replace(exact.parts.fitted, exact=None)
    # A 2.5% quantile of 40,000 normal draws errs by 0.0134 sd, and the interval is 3.92 sd wide.
    allowed = 4 * 0.0134 * (expected["new_upper"] - expected["new_lower"]).max() / 3.92
    assert exact.predict(X[:3]).to_numpy() == pytest.approx(expected.to_numpy(), abs=allowed)


def test_an_unconverged_sigma_is_diagnosed_and_the_warning_is_saved(tmp_path):
    x, y = simulated(200, [3] * 5 + [0] * 1995, sigma=3)
    with pytest.warns(priorbench.SamplingWarning, match="not converged"):
        fit = priorbench.fit(x, y, prior="lasso", max_iterations=20, chains=2)
    fit.save(tmp_path / "fit")
    saved = priorbench.load(tmp_path / "fit").to_dict()
    assert saved["sigma"]["ess"] < 400
    assert "not converged" in saved["warnings"][0]


def test_an_output_is_replaced_whole_or_not_at_all(tmp_path, monkeypatch):
    folder = tmp_path / "fit"
    first, second = (priorbench.fit(X, Y, prior=prior) for prior in ("flat", "ridge"))
    first.save(folder)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="full"):
        patch.setattr(storage, "write_csv", lambda *_: (_ for _ in ()).throw(OSError("full")))
        second.save(folder)
    assert priorbench.load(folder).prior == first.prior
    assert list(tmp_path.iterdir()) == [folder]
    second.save(folder)
    assert not (folder / "cases.csv").exists()
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"notes\.txt"):
        first.save(folder)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"formula": "y ~ a + kind - 1"}, "intercept"),
        ({"formula": "y ~ aa"}, "Did you mean 'a'"),
        ({"formula": "y ~ np.log(a)"}, "not a finite number on row"),
        ({"formula": "y ~ a +* ("}, "Cannot use the formula"),
        ({"formula": "y ~ I(print(a))"}, "Unknown function"),
        ({"formula": "y ~ I(a.real)"}, "not allowed"),
        ({"formula": "y ~ a", "response": "y"}, "not both"),
        ({"response": "y", "groups": [1, 1, 2]}, "conflict"),
        ({"response": "y", "options": {"nu": 3}}, "option 'nu'"),
        ({"response": "y", "prior": "flat", "engine": "pymc"}, "exact"),
    ],
)
def test_what_cannot_be_honoured_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        priorbench.fit(DATA, **settings)


def test_the_output_states_the_prior_in_full():
    text = str(priorbench.fit(X, Y, prior="regularized_horseshoe", options={"s": 3}))
    assert all(
        part in text for part in ("nu = 4", "s = 3", "p0 = 1", "p(σ²) ∝ 1/σ²", "standardised")
    )


@pytest.mark.parametrize("prior", ["flat", "horseshoe"])
def test_selection_rules_and_arviz(prior):
    import arviz

    fit = priorbench.fit(*simulated(200, [1, 0, -1], seed=3), prior=prior)
    assert fit.selected() == fit.selected("neighbourhood", threshold=0.2) == ["x1", "x3"]
    draws = fit.to_arviz(log_likelihood=True)
    assert list(draws["posterior"]["coefficient"]) == fit.names
    assert float(arviz.loo(draws).se) == pytest.approx(fit.loo()["elpd_loo_se"], rel=0.01)


def test_an_unconverged_fit_says_so_when_it_predicts(tmp_path):
    x, y = simulated(30, [1, 0])
    table = pd.DataFrame(x, columns=["a", "b"]).assign(y=y)
    with pytest.warns(priorbench.SamplingWarning):
        priorbench.fit(table, "y", max_iterations=20).save(tmp_path / "fit")
    with pytest.warns(priorbench.SamplingWarning, match="not converged"):
        priorbench.load(tmp_path / "fit").predict(table)
    table.to_csv(tmp_path / "new.csv", index=False)
    done = cli("predict", tmp_path / "fit", tmp_path / "new.csv", code=3)
    assert len(done.stdout.splitlines()) == 31 and "Warning" in done.stderr
