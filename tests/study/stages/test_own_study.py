"""A methodologist's study, through the real workflow."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import DATASETS, ROOT, cli, contents, fits_computed, run_study, small_study
from matplotlib.image import imread
from scipy import stats

import priorbench

PARTS = """
import numpy as np

def by_hand(x, y, rng):
    print("chatter")
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), x]), y)[0]

def moody(x, y, rng):
    if y[0] > 1:
        raise ValueError("<i>no</i> luck")
    return np.zeros(x.shape[1] + 1)

def make(rng, n):
    x = rng.normal(size=(2 * n, 2))
    y = (rng.logistic(size=2 * n) < x[:, 0]) * 1
    return {"x": x[:n], "y": y[:n], "x_test": x[n:], "y_test": y[n:], "beta": [1, 0]}

def worst(fit, data):
    return np.abs(fit.predictions - data.y_test).max()

def plot(study):
    return study.fits.groupby("snr")["worst"].mean().plot(color="red")
"""
GRID = {"beta": {"pattern": "spaced", "p": 5, "signals": 2}, "n_test": 20, "label": "Two $signals"}
GRID["predictors"] = {"kind": "autoregressive", "rho": 0.5}
GRID["vary"] = {"snr": [0.5, 2], "n_train": [20, 40], "errors": ["normal", "skewed"]}
CONFIG = small_study(
    replicates=100,
    measures=["relative_risk", "auc", "mine.py:worst"],
    methods=[
        "least_squares",
        {
            "name": "by_hand",
            "label": "By <b>hand",
            "function": "mine.py:by_hand",
            "families": ["normal"],
        },
        {"name": "moody", "function": "mine.py:moody", "replicates": 10},
        {
            "name": "logit",
            "estimator": "sklearn.linear_model:LogisticRegression",
            "vary": {"C": [0.1, 9]},
        },
    ],
    conditions={
        "grid": GRID,
        "made": {
            "generator": "mine.py:make",
            "options": {"n": 30},
            "family": "binomial",
            "replicates": 8,
        },
        "real": {"data": {"path": "data/crime.csv", "response": "y"}, "replicates": 8},
    },
)
CONFIG["report"] = {"title": "My <rule>", "black_and_white": True}
CONFIG["report"]["figures"] = [{"measure": "relative_risk", "x": "snr"}, "auc", "mine.py:plot"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "mine.py").write_text(PARTS)
    (folder / "data").mkdir()
    shutil.copy(DATASETS / "uscrime_log.csv", folder / "data/crime.csv")
    _, said = run_study(CONFIG, folder)
    assert len(said.splitlines()) < 20 and "chatter" not in said
    assert "moody" in said and "luck" in said
    return folder


@pytest.fixture
def folder(original, tmp_path):
    copy = shutil.copytree(original, tmp_path / "copy")
    fits_computed(copy)
    return copy


@pytest.mark.slow
def test_least_squares_has_its_closed_form_risk(original):
    """With normal predictors the risk is σ²(1/n + (1 + 1/n) p / (n - p - 2)), for any errors."""
    rows = priorbench.load_study(original / "out").summary
    rows = rows.query("grid == 'grid' and method == 'least_squares' and measure == 'relative_risk'")
    n = rows["n_train"]
    z = (rows["mean"] - (1 / n + (1 + 1 / n) * 5 / (n - 7)) / rows["snr"]) / rows["se"]
    assert len(z) == 8 and z.abs().max() < 4
    assert stats.chi2.sf(z @ z, 8) > 1e-3


def test_the_results_are_tidy(original):
    study = priorbench.load_study(original / "out")
    fits = study.fits.set_index(["method", "condition", "replicate"]).sort_index()
    assert {"status", "relative_risk", "auc", "worst", "snr", "n_train", "errors", "C"} <= set(fits)
    assert fits.loc["by_hand", "worst"].to_numpy() == pytest.approx(
        fits.loc["least_squares", "worst"]
    )
    assert fits.loc[("by_hand", "real"), ["relative_risk", "snr", "errors"]].isna().all(axis=None)
    assert fits.loc[("logit[C=9]", "made"), "auc"].between(0, 1).all()
    moody = study.summary.query("method == 'moody' and measure == 'worst'")
    assert 0 < moody["usable"].sum() == (fits.loc["moody", "status"] == "ok").sum() < 96
    reasons = study.tables["not_applicable"].set_index(["method", "condition"])["reason"]
    assert "normal family" in reasons["least_squares", "made"] and len(reasons) == 2 + 2 * 9
    assert len(study.timings) == (fits["status"] == "ok").sum()


def test_the_report_is_the_users(original):
    page = (original / "out/report.html").read_text("utf-8")
    assert "<h1>My &lt;rule&gt;</h1>" in page and "By &lt;b&gt;hand" in page and "<i>" not in page
    assert "Two $signals" in page and "random split of data/crime.csv" in page
    assert not [word for word in ("van Erp", "lecture", "paper") if word in page]
    figures = sorted(original.glob("out/figures/*.png"))
    names = ["losses", "mean-auc", "mean-relative_risk-grid", "own-plot"]
    assert [file.stem for file in figures] == names
    assert not any(np.ptp(imread(file)[..., :3], axis=2).any() for file in figures)


def test_the_report_opens_with_a_few_findings_whose_numbers_are_in_the_linked_rows(original):
    page = (original / "out/report.html").read_text("utf-8")
    opening = page[page.index('<h2 id="findings"') : page.index('<h2 id="which-to-use"')]
    assert 3 <= opening.count("<li>") <= 5 and opening.count("<img") == 1
    cited = re.findall(r'href="#(row-losses-\d+)"[^>]*>([\d,.]+)% \(SE ([\d,.]+)\)', opening)
    assert cited
    for row, value, _ in cited:
        cells = re.search(f'<tr id="{row}">.*?</tr>', page, re.S)[0]
        held = [float(n.replace(",", "")) for n in re.findall(r">([\d,.]+) ", cells)]
        assert min(abs(n - float(value.replace(",", ""))) for n in held) <= 0.5
    assert "where Least squares has no usable fit, moody takes its place" in page
    assert re.search(r"\), best<", page) and re.search(r">\*[\d.]+ \([\d.]+\), \d+ of 100<", page)


@pytest.mark.slow
def test_a_new_measure_refits_nothing_and_a_new_level_only_itself(folder):
    before, config = priorbench.load_study(folder / "out").fits, json.loads(json.dumps(CONFIG))
    (folder / "more.py").write_text("def first(fit, data):\n    return fit.slopes[0]\n")
    config["simulation"]["measures"] += ["bias", "more.py:first"]
    config["simulation"]["conditions"]["grid"]["vary"]["snr"].insert(0, 8)
    run_study(config, folder, "tables/fits.csv")
    after = pd.read_csv(folder / "out/tables/fits.csv")
    new = after.query("snr == 8")
    failed = new.query("status == 'failed'")
    assert len(new) == 4 * 210 and set(failed["method"]) == {"moody"}
    # Fits are counted by their timings, and a method that raises an error is not timed.
    assert fits_computed(folder) == len(new) - len(failed)
    assert after.query("method == 'by_hand'")["first"].notna().all()
    assert list(after.query("snr != 8")["worst"].dropna()) == list(before["worst"].dropna())


@pytest.mark.slow
def test_a_removed_measure_leaves_no_figure(folder):
    config = json.loads(json.dumps(CONFIG))
    config["simulation"]["measures"].remove("auc")
    config["report"]["figures"].remove("auc")
    run_study(config, folder, "tables/fits.csv")
    assert not list(folder.glob("out/figures/*auc*")) and list(folder.glob("out/figures/*risk*"))


@pytest.mark.slow
def test_a_wrong_shape_stops_the_study_before_it_starts(folder):
    (folder / "mine.py").write_text(
        PARTS.replace("x.shape[1] + 1", "x.shape[1]").replace("> 1", "> 99")
    )
    said = run_study(CONFIG, folder, code=2)[1]
    assert "simulation.methods.moody" in said and "the intercept and then" in said
    assert fits_computed(folder) == 0
    cli("verify", folder / "out")


@pytest.mark.slow
def test_a_published_copy_loads_is_audited_and_runs_as_it_stands(folder):
    manifest = json.loads((folder / "out/manifest.json").read_text("utf-8"))
    assert manifest["code"] == {"mine.py": PARTS}
    manifest["source"]["dirty"] = False
    (folder / "out/manifest.json").write_text(json.dumps(manifest))
    public = folder.parent / "public"
    cli("publish", folder / "out", public, "--with-data")
    expected = contents(folder / "out", "tables/fits.csv", "tables/summary.csv")
    shutil.rmtree(folder)
    assert len(priorbench.load_study(public).fits) == 8 * 210 + 3 * 8 + 3 * 8
    assert "--trust" in cli("verify", public, "--recompute", 1, code=2).stderr
    assert "in 40 of 40" in cli("verify", public, "--recompute", 40, "--trust").stdout
    cli("run", public / "config.yaml", "--out", folder, "tables/fits.csv")
    assert contents(folder, "tables/fits.csv", "tables/summary.csv") == expected
    assert not list(public.rglob("__pycache__"))
    (public / "tables/summary.csv").write_text("pmse\n0\n")
    with pytest.raises(priorbench.InputError, match="not as the study wrote it"):
        priorbench.load_study(public)


def test_a_released_study_loads():
    study = priorbench.load_study(ROOT / "tests/formats/1/study")
    expected = study.fits.groupby("method", sort=False)["pmse"].mean()
    assert study.summary["mean"].to_numpy() == pytest.approx(expected)
    assert set(study.differences["reference"]) == {"lasso"} and study.timings.empty


def test_the_store_is_compact_at_a_thousand_predictors(tmp_path):
    wide = {
        "beta": {"pattern": "first", "p": 1000, "signals": 5},
        "snr": 1,
        "n_train": 20,
        "n_test": 50,
    }
    run_study(
        small_study(methods=["ridge"], conditions={"wide": wide}), tmp_path, "tables/fits.csv"
    )
    (block,) = tmp_path.glob("out/fits/*/*/*")
    assert block.stat().st_size / 4 < 20_000


@pytest.mark.slow
def test_what_cannot_be_drawn_or_compared_costs_nothing_else(tmp_path):
    (tmp_path / "mine.py").write_text("def never(x, y, rng): 1 / 0\ndef plot(study): study.absent")
    methods = [{"name": "never", "function": "mine.py:never"}, "least_squares", "forward_bic"]
    config = small_study(methods=methods, replicates=6)
    config["report"] = {"figures": ["regimes", "coverage", "mine.py:plot"]}
    said = run_study(config, tmp_path, code=1)[1]
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "failed on line 2 of mine.py" in said and "failed on line 2 of mine.py" in page
    assert page.count("<img") == 2 and "Least squares takes its place" in page
    tables = priorbench.load_study(tmp_path / "out").tables
    for name in ("differences", "paired"):
        assert set(tables[name]["reference"]) == {"least_squares"}


@pytest.mark.slow
def test_what_init_writes_runs(tmp_path):
    cli("init", "my study.yaml", cwd=tmp_path)
    cli("run", "my study.yaml", cwd=tmp_path)
    fits = priorbench.load_study(tmp_path / "results/mine").fits
    assert set(fits["status"]) == {"ok"} and fits["worst_error"].notna().all()


SAMPLERS = """
import numpy as np
import pymc as pm
import priorbench

def normal(sigma, p):
    return sigma * pm.Normal("z", shape=p)

def sampler(x, y, rng, stretch):
    settings = {"standardize": False, "options": {"sigma_scale": 1}, "cores": 1}
    fit = priorbench.fit(x, y, prior="ridge", seed=int(rng.integers(2**31)), **settings)
    draws = fit.to_arviz().posterior["beta"].to_numpy().reshape(-1, x.shape[1] + 1)
    return draws.mean(axis=0) + stretch * (draws - draws.mean(axis=0))
"""


@pytest.mark.slow
def test_own_priors_and_methods_work_in_every_stage(tmp_path):
    (tmp_path / "s.py").write_text(SAMPLERS)
    sampler = {
        "name": "mine",
        "function": "s.py:sampler",
        "prior": "ridge",
        "vary": {"stretch": [1, 0.2]},
    }
    tree = {"name": "tree", "estimator": "sklearn.tree:DecisionTreeRegressor"}
    config = small_study(methods=[sampler, tree, "s.py:normal"], replicates=6) | {
        "calibration": {"replicates": 50, "priors": ["mine", "s.py:normal"]},
        "real_data": {"priors": ["ridge", "tree", "s.py:normal"], "folds": 2},
        "prior_shapes": {"priors": ["s.py:normal"]},
    }
    run_study(config, tmp_path)
    tables = priorbench.load_study(tmp_path / "out").tables
    passed = tables["calibration"].groupby("prior")["passed"].all().to_dict()
    assert passed == {"mine[stretch=1]": True, "mine[stretch=0.2]": False, "normal": True}
    assert tables["losses"].query("grid == 'diabetes'")["method"].iloc[-1] == "tree"
    shrinkage = tables["prior_shapes"].query("curve == 'shrinkage' and x < 4")
    assert (abs(shrinkage["y"] - 0.5) < 4.5 * shrinkage["se"]).all()
