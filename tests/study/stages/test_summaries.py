"""Estimands, extras, warnings and oracles, on small frames and then in one study."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import run_study, small_study

import priorbench
from priorbench.assess.pooled import excess_over_best
from priorbench.assess.summaries import pairs_with
from priorbench.study.config.resolve import resolve_config
from priorbench.study.simulation.summaries import troubles
from priorbench.study.simulation.summaries.estimands import estimands
from priorbench.study.simulation.summaries.extras import extras_of, means_of_extras

NAMES = {"a": ["x1", "x2"]}


def normal_means(cells, replicates, drawn_truth=False):
    """Two estimands, each estimated by the mean of 10 standard normal values, plus 0.1."""
    rng, count = np.random.default_rng(3), cells * replicates
    truth = rng.normal(size=(count, 2)) if drawn_truth else np.tile([2.0, -1.0], (count, 1))
    samples = rng.normal(size=(count, 2, 10))
    errors, se = samples.mean(axis=2) + 0.1, samples.std(axis=2, ddof=1) / np.sqrt(10)
    return pd.DataFrame(
        {
            "condition": "a",
            "method": np.repeat([f"m{cell}" for cell in range(cells)], replicates),
            "estimand_truth": list(truth),
            "estimand_estimate": list(truth + errors),
            "estimand_se": list(se),
            "estimand_covered": list(1.0 * (abs(errors - 0.1) < 2.262157 * se)),
            "estimand_lower": list(truth + errors - 0.1 - 2.262157 * se),
            "estimand_upper": list(truth + errors - 0.1 + 2.262157 * se),
        }
    )


@pytest.mark.parametrize("drawn_truth", [False, True])
def test_estimands_have_their_closed_forms_and_honest_errors(drawn_truth):
    table = estimands(normal_means(200, 200, drawn_truth), NAMES)
    assert list(table["estimand"][:3]) == ["x1", "x2", "x1"]
    assert list(table["method"][:5]) == ["m0", "m0", "m1", "m1", "m2"]
    assert table["truth"].isna().all() if drawn_truth else list(table["truth"][:2]) == [2, -1]
    exact = {"bias": 0.1, "empirical_se": 0.1**0.5, "model_se": 0.1**0.5, "coverage": 0.95}
    exact |= {"mse": 0.11, "lower_coverage": 0.975, "upper_coverage": 0.975}
    for name, value in exact.items():
        assert abs(table[name].mean() - value) < 4 * table[name].sem()
        # The sd of 400 values has a relative error of 1 / sqrt(800).
        assert table[f"{name}_mcse"].mean() == pytest.approx(table[name].std(), rel=4 / 800**0.5)


def test_the_error_of_an_empirical_se_is_honest_for_a_method_that_selects():
    fits = normal_means(200, 400, drawn_truth=False)
    chosen = np.random.default_rng(4).random((len(fits), 2)) < 0.05
    fits["estimand_estimate"] = list(chosen * np.stack(fits["estimand_estimate"]))
    first = estimands(fits, NAMES).query("estimand == 'x1'")
    # The sd of 200 values has a relative error of 1 / sqrt(400).
    assert first["empirical_se_mcse"].mean() == pytest.approx(
        first["empirical_se"].std(), rel=4 / 20
    )


def test_estimands_count_only_what_a_fit_gave():
    fits = normal_means(1, 4)
    fits["estimand_covered"] = [np.array([value, np.nan]) for value in (1, 0, np.nan, 1)]
    fits.loc[3, "estimand_truth"] = None
    first, second = estimands(fits, NAMES).itertuples()
    assert (first.replicates, first.intervals, first.coverage) == (3, 2, 0.5)
    assert second.intervals == 0 and np.isnan(second.coverage)


def test_an_extra_keeps_its_name_unless_that_is_taken():
    given = [{"penalty": 1, "pmse": 5, "extra_pmse": 7}, None, {"penalty": 3, "se": np.inf}]
    extras = [row and [{"name": k, "value": v} for k, v in row.items()] for row in given]
    fits = pd.DataFrame({"condition": "a", "method": "m", "extras": extras})
    found = extras_of(fits, resolve_config(small_study()))
    assert found.loc[0].dropna().to_dict() == {"penalty": 1, "extra_extra_pmse": 5, "extra_pmse": 7}
    assert found.loc[2, "extra_se"] == np.inf
    means = means_of_extras(fits, found).set_index("extra")
    assert list(means.loc["penalty", ["mean", "se", "usable"]]) == pytest.approx([2, 1, 2])


def test_fits_with_nothing_to_tell_give_empty_tables():
    fits = pd.DataFrame({"condition": "a", "method": "m", "replicate": [1, 2]})
    fits = fits.assign(extras=None, warnings=None, estimand_truth=None)
    means = means_of_extras(fits, extras_of(fits, resolve_config(small_study())))
    assert means.empty and {"extra", "mean"} <= set(means)
    assert troubles.warnings(fits).empty and estimands(fits, NAMES).empty


def test_warnings_are_counted_by_kind_with_the_first_replicates_message():
    given = {7: [("A", "late"), ("B", "only")], 2: [("A", "early")], 1: []}
    warned = [[{"kind": k, "message": m} for k, m in each] or None for each in given.values()]
    fits = pd.DataFrame(
        {"condition": "a", "method": "m", "replicate": [*given], "warnings": warned}
    )
    assert troubles.warnings(fits).to_numpy().tolist() == [
        ["a", "m", "A", 2, 2, "early"],
        ["a", "m", "B", 1, 7, "only"],
    ]


def test_an_oracle_is_neither_the_best_nor_a_stand_in():
    losses = {"oracle": [1, 1], "good": [2, 2], "poor": [3, 3], "broken": [np.nan, np.nan]}
    fits = pd.DataFrame(losses).rename_axis("replicate").reset_index()
    fits = fits.melt("replicate", var_name="method", value_name="loss").assign(condition="a")
    fits["status"] = np.where(fits["loss"].isna(), "failed", "ok")
    found = excess_over_best(fits, "loss", ["oracle"])
    assert list(found["method"]) == ["good", "oracle", "poor"]
    assert list(found["excess"]) == pytest.approx([0, -0.5, 0.5])
    assert excess_over_best(fits, "loss", list(losses)).empty
    assert set(pairs_with("broken", fits, ["oracle"])["reference"]) == {"good"}
    assert set(pairs_with("oracle", fits, ["oracle"])["reference"]) == {"oracle"}


OWN = """
import warnings
import numpy as np
from scipy import stats

def told(x, y, rng, beta):
    return {"coefficients": np.r_[0, beta]}

def mine(x, y, rng, x_val):
    warnings.warn("<b>Careful", RuntimeWarning)
    x = np.column_stack([np.ones(len(y)), x])
    b, (squares,), *_ = np.linalg.lstsq(x, y, rcond=None)
    df = len(y) - len(b)
    se = np.sqrt(squares / df * np.diag(np.linalg.inv(x.T @ x)))
    half = stats.t.ppf(0.975, df) * se
    extras = {"held": len(x_val), "slope": b[1]}
    return {"coefficients": b, "se": se, "lower": b - half, "upper": b + half, "extras": extras}

def nothing(x, y, rng):
    return {"coefficients": np.zeros(x.shape[1] + 1)}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "own.py").write_text(OWN)
    plain = {"beta": [3, 0, 1], "sigma": 1, "n_train": 15, "n_val": 7, "n_test": 10}
    theirs = {"mine": {"medians": {"pmse": {"value": 50, "se": 0.1}}}}
    config = small_study(
        methods=[{"name": n, "function": f"own.py:{n}"} for n in ("told", "mine", "nothing")],
        conditions={"a": plain | {"published": theirs}, "b": plain | {"sigma": 0.01}},
        replicates=20,
        block_size=20,
        max_replicates=120,
        precision={"relative_risk": 0.00001},
        contrasts={"gap": {"x1": 1, "x3": -0.5}},
    )
    run_study(config | {"report": {"aims": "Is <mine> any good?", "figures": []}}, folder)
    page = (folder / "out" / "report.html").read_text("utf-8")
    return priorbench.load_study(folder / "out"), " ".join(page.split())


@pytest.mark.slow
def test_a_study_tabulates_estimands_extras_and_warnings(study):
    results, page = study
    mine = results.fits.query("method == 'mine' and condition == 'a'")
    rows = results.tables["estimands"].query("method == 'mine' and condition == 'a'")
    assert list(rows["truth"]) == [3, 0, 1, 2.5] and set(mine["held"]) == {7}
    assert rows["bias"].iloc[0] == pytest.approx(mine["slope"].mean() - 3, abs=1e-6)
    assert rows["empirical_se"].iloc[0] == pytest.approx(mine["slope"].std())
    assert (abs(rows["coverage"][:3] - 0.95) < 3 * np.sqrt(0.95 * 0.05 / len(mine))).all()
    warned = results.tables["warnings"][["kind", "fits", "first_replicate"]]
    assert warned.to_numpy().tolist() == [["RuntimeWarning", 120, 1], ["RuntimeWarning", 20, 1]]
    assert "RuntimeWarning in 140 fits" in page and "&lt;b&gt;Careful" in page
    assert list(results.tables["published_medians"]["agrees"]) == [False]
    assert "0 of 1 median agree" in page


def test_a_study_shows_its_oracle_and_does_not_rank_it(study):
    results, page = study
    assert results.config["simulation"]["reference"] == "mine"
    assert set(results.tables["losses"].query("excess == 0")["method"]) == {"mine"}
    assert "told (oracle) is told the true slopes" in page
    assert "<strong>told" not in page and "tied with told" not in page


def test_the_page_describes_the_study_as_it_ran(study):
    results, page = study
    headings = re.findall(r"<h2[^>]*>(.*?)</h2>", page)
    start = headings.index("Aims")
    assert headings[start + 1 : start + 5] == [
        "Data",
        "Estimands",
        "Methods",
        "Performance measures",
    ]
    assert results.tables["replicates"].to_numpy().tolist() == [["a", 120, False], ["b", 20, True]]
    for words in (
        "Is &lt;mine&gt; any good?",
        "between 20 and 120 replicates",
        "reached in 1 of 2 conditions",
        "7 validation rows",
        "β₁ − 0.5 β₃",
    ):
        assert words in page
