"""The smoke study, run once through Snakemake."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import cli, fit_of

from priorbench.study.config.resolve import load_config
from priorbench.study.run.study import Study
from priorbench.study.stage import STAGE_NAMES

pytestmark = pytest.mark.renders

CONFIG = load_config("smoke")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smoke")
    cli("run", "smoke", cwd=folder)
    assert [str(path.relative_to(folder)) for path in folder.glob("*/*")] == ["results/smoke"]
    return folder / "results" / "smoke"


def test_every_output_is_made(study):
    assert set(STAGE_NAMES) <= set(CONFIG)
    assert all((study / name).stat().st_size for name in Study(CONFIG, {}, {}).outputs)


def test_the_table_holds_only_this_studys_conditions(study):
    pmse = pd.read_csv(study / "tables/pmse.csv")
    assert dict(zip(pmse["condition"], pmse["replicates"], strict=True)) == {
        "tall": 4,
        "wide": 4,
        "diabetes": 5,
    }
    assert not pmse[["unconverged", "failed"]].any(axis=None)


def test_the_median_is_that_of_errors_on_the_raw_test_sets(study):
    errors = []
    for replicate in range(1, 5):
        _, data, fit, _ = fit_of(CONFIG, 1, replicate, cell=1)
        intercept, *slopes = fit.coefficients
        errors.append(np.mean((data.y_test - intercept - data.x_test @ slopes) ** 2))
    pmse = pd.read_csv(study / "tables/pmse.csv").set_index(["condition", "method"])
    assert pmse.loc[("wide", "horseshoe"), "median_pmse"] == pytest.approx(np.median(errors))


def test_the_report_needs_no_network_and_its_links_resolve(study):
    page = (study / "report.html").read_text(encoding="utf-8")
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)', page))
    for link in re.findall(r'href="([^"]*)', page):
        assert f'id="{link[1:]}"' in page if link.startswith("#") else (study / link).is_file()
    assert all(f'id="figure-{name}"' in page for name in (f.stem for f in study.glob("figures/*")))


def test_the_aircraft_fit_matches_quadrature(study):
    table = pd.read_csv(study / "tables/aircraft_posterior.csv").query("source == 'priorbench'")
    means = [-0.484, 0.568, 0.1702, -0.0137, 0.902, 2.014, 1.188, 0.986]
    rounding = np.array([5, 5, 0.5, 0.5, 5, 5, 5, 5]) * 1e-4
    assert (abs(table["mean"] - means) <= 4 * table["mcse"] + rounding).all()
    beta = table.query("scale == 'beta'")
    # The squares of NUTS draws mix about a third as well as the draws.
    error = np.sqrt(3 / (2 * beta["ess"]))
    assert (abs(beta["sd"] / [0.888, 0.513, 0.0682, 0.0084] - 1) <= 4 * error).all()
    dic = pd.read_csv(study / "tables/aircraft_dic.csv")
    accurate = [109.58, 95.99, 86.90, 108.23, 88.33, 91.89, 86.90, 87.63]
    assert (abs(dic["dic"] - accurate) <= 4 * dic["dic_mcse"] + 0.005).all()
    assert (abs(dic["exact_dic"] - accurate) <= 0.005).all()
    assert (abs(dic["exact_dic"] - dic["dic"]) <= 4 * dic["dic_mcse"]).all()


def test_the_aircraft_readings_are_judged_as_their_accurate_values_imply(study):
    verdicts = pd.read_csv(study / "tables/claims.csv").set_index("claim")["verdict"]
    names = [f"aircraft_{name}" for name in ("only_bombload", "dic", "ton", "year")]
    assert list(verdicts[names]) == ["reproduced", "inconclusive", "reproduced", "not reproduced"]


def test_four_replicates_get_no_interval(study):
    for name, column in (("pmse", "lower"), ("paired", "ratio_upper")):
        assert pd.read_csv(study / f"tables/{name}.csv")[column].isna().all()
    page = " ".join((study / "report.html").read_text(encoding="utf-8").split())
    assert "too few replicates for an interval" in page
    assert "interval shows a gain" not in page


def test_a_trial_says_so_first_and_recommends_nothing(study):
    page = (study / "report.html").read_text(encoding="utf-8")
    assert page.index("This is a trial run") < page.index("<h1>")
    assert not re.search("safest|least mean", page)
