"""Studies whose replicates are tables, with named estimands."""

import io
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import (
    ROOT,
    cli,
    fit_of,
    mend_checksum,
    resolved,
    run_study,
    slow,
    small_study,
    write_config,
)
from scipy import stats

import priorbench
from priorbench.assess.summaries import Mean
from priorbench.core.errors import ContractError, InputError
from priorbench.study.audit import light_copy
from priorbench.study.audit.checks import config_of
from priorbench.study.audit.publish import publish
from priorbench.study.audit.rebuild import Rebuilder
from priorbench.study.config.yaml_file import read_yaml
from priorbench.study.develop.attempt import attempt
from priorbench.study.develop.selection import select
from priorbench.study.run.manifest import read_manifest
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.design.choices import methods_of, pairings
from priorbench.study.simulation.fitting.growth import is_precise
from priorbench.study.simulation.fitting.measuring import measured
from priorbench.study.simulation.fitting.plan import fit_spec, measuring
from priorbench.study.simulation.fitting.replicate import scenario_of, seed_of
from priorbench.study.simulation.report.estimand_figures import bias_and_coverage, zip_plot
from priorbench.study.simulation.summaries.published import figures_beside

PARTS = """
import numpy as np
import pandas as pd

def two_arms(rng, effect=0.5):
    arm = np.repeat([0, 1], 25)
    table = pd.DataFrame({"y": effect * arm + rng.standard_normal(50), "arm": arm})
    return {"table": table, "truth": {"arm": effect, "Intercept": 0}}

def z_test(table, rng, shift=0.0):
    # The sd is known to be 1, so each arm's mean has the variance 1/25.
    y = table["y"].to_numpy()
    found = {"Intercept": y[:25].mean(), "arm": y[25:].mean() - y[:25].mean() + shift}
    half = {"Intercept": 1.959964 * 0.2, "arm": 1.959964 * 0.08**0.5}
    return {
        "estimates": found,
        "lower": {name: found[name] - half[name] for name in found},
        "upper": {name: found[name] + half[name] for name in found},
        "covariance": np.array([[1, -1], [-1, 2]]) / 25,
        "extras": {"first": y[0]},
    }

def clinic(rng):
    age, site = rng.normal(50, 9, 80), rng.choice(["=north", "south", "east"], 80)
    arm = rng.integers(2, size=80)
    outcome = 0.6 * arm + 0.05 * age + (site == "south") + rng.standard_normal(80)
    table = pd.DataFrame({"outcome": outcome, "arm": arm, "age": age, "site": site})
    return {"table": table[:60], "test": table[60:], "truth": {"arm": 0.6}}

def peeks(table, rng, test, truth):
    return {"estimates": truth, "extras": {"sees_response": "outcome" in test}}

def gives(table, rng, answer):
    return answer

def changes_names(rng):
    return {"table": {"y": rng.random(5)}, "truth": {str(rng.integers(10**6)): 1}}
"""
THEORY = {
    "name": "theory",
    "seed": 3,
    "report": {"figures": ["extra(first)"]},
    "simulation": {
        "replicates": 200,
        "max_replicates": 1000,
        "precision": {"bias(arm)": 0.0135},
        "estimands": ["arm"],
        "measures": ["bias(arm)", "mse(arm)", "coverage(arm)", "rejection(arm)", "extra(first)"],
        "contrasts": {"treated": {"Intercept": 1, "arm": 1}},
        "methods": [
            {"name": "exact", "function": "parts.py:z_test"},
            {"name": "shifted", "function": "parts.py:z_test", "options": {"shift": 0.2}},
        ],
        "conditions": {
            "trial": {
                "generator": "parts.py:two_arms",
                "published": {"exact": {"means": {"mse(arm)": 0.08}, "replicates": 10000}},
            }
        },
    },
}
SD = 0.08**0.5


@pytest.fixture(scope="module")
def theory(tmp_path_factory):
    folder = tmp_path_factory.mktemp("theory")
    (folder / "parts.py").write_text(PARTS)
    run_study(THEORY, folder)
    return folder / "out"


@pytest.fixture
def resolve(tmp_path):
    (tmp_path / "parts.py").write_text(PARTS)

    def of(methods, condition, **more):
        return resolved(small_study(methods=methods, conditions={"a": condition}, **more), tmp_path)

    return of


def data_of(config, files, replicate=1):
    spec = fit_spec(config, cells_of(config)[0], methods_of(config)[0])
    return scenario_of(spec, files.home).make(replicate)


@pytest.mark.parametrize(("method", "shift"), [("exact", 0.0), ("shifted", 0.2)])
def test_a_table_study_matches_theory(theory, method, shift):
    table = priorbench.load_study(theory).tables["estimands"].set_index(["method", "estimand"])
    z, normal = 1.959964, stats.norm.cdf
    exact = {
        "bias": shift,
        "empirical_se": SD,
        "mse": SD**2 + shift**2,
        "coverage": normal(z - shift / SD) - normal(-z - shift / SD),
        "lower_coverage": normal(z - shift / SD),
        "upper_coverage": normal(z + shift / SD),
        "rejection": normal((0.5 + shift) / SD - z) + normal(-(0.5 + shift) / SD - z),
    }
    row = table.loc[method, "arm"]
    for name, value in exact.items():
        is_share = name.endswith(("coverage", "rejection"))
        error = np.sqrt(value * (1 - value) / row.intervals) if is_share else row[f"{name}_mcse"]
        assert abs(row[name] - value) < 4 * error, name
    # The covariance gives the treated arm's mean its standard error, and so its interval.
    treated = table.loc[method, "treated"]
    assert (treated.truth, treated.model_se) == pytest.approx((0.5, 0.2))
    assert treated.width == pytest.approx(2 * z * 0.2)


def test_estimands_and_extras_are_measures_like_any_other(theory):
    study = priorbench.load_study(theory)
    # An error of 0.0135 takes (SD / 0.0135)² = 439 replicates, and blocks have 100.
    assert study.fits["replicate"].max() in (400, 500)
    paired = study.differences.set_index("measure")
    assert paired.loc["bias(arm)", "difference"] == pytest.approx(0.2)
    assert paired.loc["extra(first)", "difference"] == 0
    assert study.tables["published_means"]["agrees"].tolist() == [True]
    losses = study.tables["losses"]
    assert losses[["measure", "method"]].to_numpy()[0].tolist() == ["mse(arm)", "exact"]


def test_the_report_opens_with_bias_and_coverage_and_has_a_zip_plot(theory):
    page = (theory / "report.html").read_text("utf-8")
    opening = page.partition('id="findings"')[2].partition("<h2")[0]
    bias, coverage = re.findall(r"<li><strong>(.*?)</strong>", opening, re.DOTALL)[:2]
    assert "biased" in bias and "covers" in coverage
    assert all("shifted" in finding and "exact" not in finding for finding in (bias, coverage))
    assert 'id="figure-bias_coverage-1"' in opening and 'id="figure-zip-1"' in page
    assert 'id="table-pmse"' not in page and "is not drawn" not in page


def test_a_zip_plot_shows_the_methods_and_conditions_that_fill_its_panels():
    conditions = pd.DataFrame({"condition": list("abcdef"), "label": list("ABCDEF")})
    methods = pd.DataFrame({"method": list("tuvwxyz"), "label": list("TUVWXYZ")})
    cells = [("a", "t"), ("f", "z"), *((place, name) for place in "bcde" for name in "uvwxy")]
    estimates = pd.DataFrame(cells, columns=["condition", "method"]).assign(
        estimand="arm", truth=0.0, estimate=0.1, se=1.0, lower=-1.9, upper=2.1
    )
    figure = zip_plot(estimates, conditions, methods, "arm")
    assert [len(axes.collections) for axes in figure.axes] == [1] * 20
    assert figure.get_supxlabel().endswith("4 of 6 conditions; 5 of 7 methods")


def test_a_zip_plot_keeps_the_method_that_ran_most_widely_among_many_that_tie():
    conditions = pd.DataFrame({"condition": list("ab"), "label": list("AB")})
    methods = pd.DataFrame({"method": list("rstuvwxyz"), "label": list("RSTUVWXYZ")})
    cells = [("b", "s"), *(("a", name) for name in methods["method"])]
    estimates = pd.DataFrame(cells, columns=["condition", "method"]).assign(
        estimand="arm", truth=0.0, estimate=0.1, se=1.0, lower=-1.9, upper=2.1
    )
    figure = zip_plot(estimates, conditions, methods, "arm")
    titles = [axes.get_title() for axes in figure.axes if axes.get_title()]
    assert "S" in titles and len(titles) == 5


@pytest.fixture(scope="module")
def without_details(theory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(light_copy, "MOST_BYTES", 0)
        publish(theory, theory.parent / "copy")
    assert not list(theory.parent.glob("copy/tables/*.parquet"))
    return theory.parent / "copy"


def test_without_its_details_a_copy_still_proves_its_main_estimands(without_details, tmp_path):
    def of_estimands(copy):
        manifest = read_manifest(copy)
        tables = priorbench.load_study(copy).tables
        found = Rebuilder(copy, manifest, config_of(manifest), tables).findings()
        return [one for one in found if "estimands" in f"{one.text}{one.checked}"]

    (sound,) = of_estimands(without_details)
    assert sound.passed and "all but the main" in sound.unchecked[0]
    forged = shutil.copytree(without_details, tmp_path / "forged")
    table = pd.read_csv(forged / "tables/estimands.csv")
    table.loc[table["estimand"] == "arm", "coverage"] = 0.95
    table.to_csv(forged / "tables/estimands.csv", index=False)
    mend_checksum(forged, "tables/estimands.csv")
    (caught,) = of_estimands(forged)
    assert not caught.passed and "coverage of trial, exact is 0.95" in caught.text


@pytest.mark.slow
def test_without_its_details_a_copy_is_still_challenged_on_them(theory, without_details, tmp_path):
    (tmp_path / "mine.py").write_text(PARTS)
    words = ["--method", "mine.py:z_test", "--trust", "--out", "out"]
    cli("challenge", without_details, *words, cwd=tmp_path)
    theirs, ours = (
        priorbench.load_study(folder).tables["estimands"].set_index(["estimand", "method"])
        for folder in (theory, tmp_path / "out")
    )
    pd.testing.assert_frame_equal(ours.loc["arm"].drop(index="z_test"), theirs.loc["arm"])
    assert ours.loc["treated"].index.tolist() == ["z_test"]
    assert "the main estimands alone" in (tmp_path / "out/report.html").read_text("utf-8")
    assert "Verified" in cli("verify", tmp_path / "out").stdout


@pytest.mark.slow
def test_a_table_study_is_verified_and_replayed(theory, tmp_path):
    assert "Verified" in cli("verify", theory, "--recompute", 2, "--trust").stdout
    words = ["--condition", "trial", "--replicate", 2, "--method", "exact", "--trust"]
    assert "identical" in cli("replay", theory, *words, "--out", tmp_path / "one").stdout
    table = priorbench.load_study(theory, trust=True).data("trial", 2).table
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "one/train.csv"), table)

    shutil.copytree(theory, forged := tmp_path / "forged")
    fits = pd.read_csv(forged / "tables/fits.csv")
    fits.assign(**{"bias(arm)": 0}).to_csv(forged / "tables/fits.csv", index=False)
    assert "different fit" in cli("replay", forged, *words, code=1).stdout


def test_one_table_for_a_paper(theory, tmp_path):
    words = ["table", theory, "--measures", "bias", "empirical_se,first", "--methods", "shifted"]
    table = pd.read_csv(io.StringIO(cli(*words, "--format", "csv").stdout))
    assert list(table) == ["Condition", "Method", "Bias of arm", "Empirical SE of arm", "first"]
    estimands = priorbench.load_study(theory).tables["estimands"].set_index(["method", "estimand"])
    row = estimands.loc["shifted", "arm"]
    assert table["Bias of arm"].tolist() == [f"{row.bias:.3f} ({row.bias_mcse:.3f})"]

    across = ["table", theory, "--measures", "mse", "--where", "estimand=treated"]
    assert cli(*across).stdout.startswith("| Condition | exact | shifted |")
    cli(*across, "--out", tmp_path / "mse.tex")
    assert (tmp_path / "mse.tex").read_text().count(r"\begin{longtable}") == 1
    assert "mse.tex" in cli(*across, "--out", tmp_path / "mse.tex", code=2).stderr
    assert "'coverage'" in cli("table", theory, "--measures", "covrage", code=2).stderr


def test_a_table_for_a_paper_chooses_levels_of_a_published_copy():
    where = ["--where", "condition=tall", "snr=0.75,4.0", "sizes=normal", "signals=2,4"]
    words = ["--measures", "relative_risk", "--methods", "cv_lasso", "adaptive", *where]
    lines = cli("table", ROOT / "results/sparsity", *words).stdout.splitlines()
    assert lines[0] == "| signals | snr | Lasso CV | Adaptive |"
    assert [line.split("|")[2].strip() for line in lines[2:-2]] == ["0.75", "4", "0.75", "4"]


@pytest.mark.parametrize(
    ("function", "arguments"),
    [("fit", {"keep": ["arm"]}), ("select", {}), *slow(("project", {"keep": ["arm"], "folds": 3}))],
)
def test_a_public_function_gives_what_a_user_gets(resolve, function, arguments):
    arguments = {"formula": "outcome ~ .", **arguments}
    config, files = resolve([{"name": "m", function: arguments}], {"generator": "parts.py:clinic"})
    row, data, *_ = fit_of(config, home=files.home)
    seed = seed_of(fit_spec(config, cells_of(config)[0], methods_of(config)[0]), 1)
    result = getattr(priorbench, function)(data.table, **arguments, seed=seed)
    summary = result.kept_effects() if function == "project" else result.summary()
    stored = pd.DataFrame(row["terms"]).set_index("name").loc[summary.index]
    assert stored.to_numpy() == pytest.approx(summary[["mean", "sd", "lower", "upper"]].to_numpy())
    errors = data.test["outcome"] - result.predict(data.test)["mean"]
    assert row["pmse"] == pytest.approx(np.mean(errors**2))


def test_a_public_function_is_measured_like_any_method_on_a_matrix(resolve):
    methods = ["least_squares", {"name": "called", "fit": {"prior": "least_squares"}}]
    condition = {"beta": [3, 0, 1], "sigma": 1, "n_train": 15, "n_test": 10}
    measures = ["pmse", "excess_risk", "mcc", "bias(x3)"]
    config, _ = resolve(methods, condition, measures=measures)
    found = []
    for method in (0, 1):
        row, data, *_ = fit_of(config, method)
        values = measured(row, lambda _, data=data: data, measuring(config))
        found.append([values[name] for name in measures])
    assert found[1] == pytest.approx(found[0])


def test_a_public_function_gets_a_real_table_as_it_is(resolve, tmp_path):
    config, files = resolve([{"name": "m", "fit": {}}], {"generator": "parts.py:two_arms"})
    table = data_of(config, files).table.assign(site=["a", "b"] * 25)
    table.to_csv(tmp_path / "real.csv", index=False)
    methods = [{"name": "m", "fit": {"prior": "flat"}}, "least_squares"]
    config, files = resolve(methods, {"data": {"path": "real.csv", "response": "y"}})
    called, plain = (fit_of(config, method, home=files.home).row for method in (0, 1))
    assert "site[T.b]" in [term["name"] for term in called["terms"]]
    assert called["pmse"] == pytest.approx(plain["pmse"])


def test_predictions_on_another_scale_are_not_scored(resolve):
    methods = [{"name": "m", "fit": {"formula": "I(2 * outcome) ~ arm", "prior": "flat"}}]
    config, files = resolve(methods, {"generator": "parts.py:clinic", "response": "outcome"})
    assert isinstance(fit_of(config, home=files.home).error, ContractError)


FIT = [{"name": "m", "fit": {}}]
PLAIN = {"beta": [0.5, -0.3], "n_train": 20000}


@pytest.mark.parametrize("confounding", [0, 1.5])
def test_built_in_columns_have_their_stated_effects(resolve, confounding):
    condition = PLAIN | {
        "family": "poisson",
        "offset": {"sd": 0.5},
        "factors": {"x": [1, 0.5, 1.2]},
    }
    condition["treatment"] = {"effect": 0.4, "confounding": confounding}
    data = data_of(*resolve(FIT, condition))
    table = data.table
    fitted = smf.poisson("y ~ treatment + x + x1 + x2", table, exposure=table["exposure"]).fit(
        disp=0
    )
    truth = pd.Series(data.truth)
    assert truth.to_dict() == pytest.approx(
        {"treatment": 0.4, "x[T.B]": -0.5, "x[T.C]": 0.2, "x1": 0.5, "x2": -0.3}
    )
    assert ((fitted.params - truth).abs() / fitted.bse)[truth.index].max() < 4
    treated = smf.logit("treatment ~ x1 + x2", table).fit(disp=0)
    wanted = confounding * np.array([0, 0.5, -0.3]) / np.hypot(0.5, 0.3)
    assert ((treated.params - wanted).abs() / treated.bse).max() < 4


@pytest.mark.parametrize(("causes", "slope"), [([], 0), (["y"], 1)])
def test_values_go_missing_as_stated_and_nothing_else_changes(resolve, causes, slope):
    whole = PLAIN | {"sigma": 1, "n_test": 5, "treatment": {"effect": 1}}
    missing = {"columns": ["x1"], "share": 0.3, "depends_on": causes}
    complete, data = (data_of(*resolve(FIT, c)) for c in (whole, whole | {"missing": missing}))
    lost = data.table["x1"].isna()
    pd.testing.assert_frame_equal(data.table[~lost], complete.table[~lost])
    assert data.test.notna().all(axis=None) and data.fingerprint != complete.fingerprint
    assert abs(lost.mean() - 0.3) < 4 * np.sqrt(0.21 / len(lost))
    frame = pd.DataFrame({"lost": lost.astype(int), "y": stats.zscore(data.table["y"])})
    fitted = smf.logit("lost ~ y", frame).fit(disp=0)
    assert abs(fitted.params["y"] - slope) < 4 * fitted.bse["y"]


def test_an_oracle_gets_the_truth_but_nobody_the_test_responses(resolve):
    methods = [{"name": "m", "function": "parts.py:peeks"}, "lasso"]
    config, files = resolve(methods, {"generator": "parts.py:clinic", "response": "outcome"})
    fit = fit_of(config, home=files.home).fit
    assert methods_of(config)[0]["oracle"] and fit.extras == {"sees_response": 0}
    assert fit.estimates.terms["arm"].estimate == 0.6
    assert "fit: {prior" in pairings(config)[1].reason


def test_a_command_gets_the_table_and_writes_estimates(resolve, tmp_path):
    (tmp_path / "mean.py").write_text(
        "import csv, sys\n"
        "rows = list(csv.DictReader(open(sys.argv[1] + '/train.csv')))\n"
        "share = sum(row['site'] == '=north' for row in rows) / len(rows)\n"
        "text = f'term,Estimate,lower,upper\\narm,{share},0,1\\nother,1,NA,NA\\n'\n"
        "open(sys.argv[1] + '/estimates.csv', 'w').write(text)\n"
    )
    methods = [{"name": "m", "command": [sys.executable, "-S", "mean.py"]}]
    config, files = resolve(methods, {"generator": "parts.py:clinic", "response": "outcome"})
    _, data, fit, _ = fit_of(config, home=files.home)
    term = fit.estimates.terms["arm"]
    assert (term.estimate, term.lower, term.upper) == pytest.approx(
        (data.table["site"].eq("=north").mean(), 0, 1)
    )


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ([0.5], "by name"),
        ({"estimates": [0.5]}, "by name"),
        ({"estimates": {"arm": 1}, "lower": {"arm": 0}}, "both lower and upper"),
        ({"estimates": {"arm": 1}, "se": {"Arm": 1}}, "'Arm'"),
        ({"estimates": {"arm": 1}, "lower": {"arm": 2}, "upper": {"arm": 0}}, "above"),
        ({"estimates": {"arm": 1}, "covariance": [[1, 0], [0, 1]]}, "shape"),
    ],
)
def test_a_wrong_answer_is_named(resolve, answer, said):
    methods = [{"name": "m", "function": "parts.py:gives", "options": {"answer": answer}}]
    config, files = resolve(methods, {"generator": "parts.py:two_arms"})
    assert said in str(fit_of(config, home=files.home).error)


SMALL = {"beta": [1], "sigma": 1, "n_train": 20, "treatment": {"effect": 1}}


@pytest.mark.parametrize(
    ("methods", "condition", "more", "said"),
    [
        ([{"name": "m", "fit": {"kepp": ["a"]}}], SMALL, {}, "'keep'"),
        ([{"name": "m", "fit": {"prior": "parts.py:gives"}}], SMALL, {}, "built-in prior"),
        (FIT, SMALL, {"measures": ["bias(treatmnt)"]}, "'treatment'"),
        (FIT, SMALL, {"measures": ["baias(treatment)"]}, "'bias'"),
        (FIT, SMALL | {"offset": {"sd": 1}}, {}, "log link"),
        (FIT, SMALL | {"missing": {"columns": ["x2"], "share": 0.1}}, {}, "'x2'"),
        (FIT, {"generator": "parts.py:clinic"}, {}, "response: NAME"),
        (["lasso"], SMALL, {}, "makes a table"),
    ],
)
def test_a_wrong_config_is_named(resolve, methods, condition, more, said):
    with pytest.raises(InputError, match=said):
        resolve(methods, condition, **more)


def test_a_generator_must_keep_to_its_estimands(resolve):
    config, files = resolve(FIT, {"generator": "parts.py:changes_names"})
    assert "same estimands" in str(fit_of(config, replicate=2, home=files.home).error)


def test_the_functions_of_one_file_share_its_import(tmp_path):
    (tmp_path / "parts.py").write_text(f"{PARTS}\nprint('IMPORTED')\n")
    done = cli("try", write_config(THEORY, tmp_path), "--replicates", 2)
    # Once as the config is checked, and once for the fits.
    assert done.stderr.count("IMPORTED") == 2


@pytest.mark.parametrize("replicates", [40, *slow(2000)])
@pytest.mark.slow
def test_the_example_agrees_with_the_published_figures(replicates):
    example = str(ROOT / "examples/firth_poisson/study.yaml")
    fits, faults = attempt(select(example, [], []), replicates)
    cells = cells_of(resolved(read_yaml(Path(example)), Path(example).parent)[0])
    beside = figures_beside(fits, cells, Mean())
    assert not faults and len(beside) == 12
    assert beside["gap"].abs().max() < 4, beside


def test_a_cell_in_which_every_interval_covers_is_not_yet_precise():
    fits = pd.DataFrame({"condition": "a", "method": "m", "coverage(arm)": np.ones(400)})
    wanted = {"coverage(arm)": 0.01}
    assert [is_precise(fits[:n], list(wanted), wanted) for n in (20, 400)] == [False, True]


def test_a_wild_bias_is_named_and_leaves_the_axis_to_the_rest():
    names = ["sound", "biased", "wild"]
    rows = pd.DataFrame({"method": names, "bias": [0, 0.5, 1e13], "bias_mcse": [0.01, 0.02, 9e12]})
    rows = rows.assign(condition="a", estimand="arm", replicates=200, intervals=200, coverage=0.9)
    conditions = pd.DataFrame({"condition": ["a"], "label": ["A"]})
    methods = pd.DataFrame({"method": names, "label": names})
    axes = bias_and_coverage(rows, conditions, methods, "arm").axes[0]
    assert 0.5 < axes.get_xlim()[1] < 1
    assert [text.get_text() for text in axes.texts] == ["wild: 1e+13, off the scale"]
