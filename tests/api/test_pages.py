"""The pages that a fit, a projection, a selection and a comparison save."""

import json
import re
import shutil
from html import unescape

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, simulated
from scipy.special import expit

import priorbench
from priorbench.families.parts.family import Family
from priorbench.report.plots.names import axis_labels

pytestmark = pytest.mark.filterwarnings("ignore")
FORMATS = ROOT / "tests/formats"
LONG = "How often in the last four weeks did you wake before dawn, question "


def patients(n=300):
    rng = np.random.default_rng(1)
    data = pd.DataFrame(
        {
            "income": rng.normal(50_000, 10_000, n),
            "share": rng.normal(0, 0.001, n),
            "ward": rng.choice(["<b>east", "north", "west"], n),
            "dose": rng.choice([1, 2, 5], n),
        },
        [f"patient{i}" for i in range(n)],
    )
    return data.assign(y=rng.binomial(1, expit(data["income"] / 10_000 - 5 + 800 * data["share"])))


def saved(result, folder):
    result.save(folder)
    page = (folder / "report.html").read_text("utf-8")
    assert "patient" not in page and "<b>" not in page
    return page


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def table(page, name):
    """Each row's cells, by the first of them."""
    body = re.search(rf'<table id="{name}">.*?<tbody>(.*?)</tbody>', page, re.S)[1]
    rows = [re.findall(r"<td.*?</td>", row, re.S) for row in body.split("</tr>")[:-1]]
    return {words(first): [*map(words, rest)] for first, *rest in rows}


def named_first(page):
    """The names below the verdict."""
    header = page[page.index("<header>") : page.index("</header>")]
    return [*map(words, re.findall(r"<li>.*?</li>", header, re.S))]


def test_a_fit_opens_with_its_clear_effects_and_gives_estimates_before_the_prior(tmp_path):
    data = patients().rename(columns={"income": "income, <b>gross"})
    fit = priorbench.fit(data, "y", prior="flat")
    page = saved(fit, tmp_path)
    assert named_first(page) == fit.selected() and "income, <b>gross" in fit.selected()
    assert f"excludes 0 for {len(fit.selected())} of 5 slopes" in words(page)
    assert page.index("<h2>Estimates") < page.index("<h2>Model and prior")


def test_letters_that_no_font_has_are_reported_once_and_on_the_page(tmp_path):
    x, y = simulated(30, [1, 0])
    unassigned = "\u0378\u0379"
    fit = priorbench.fit(pd.DataFrame(x, columns=[unassigned, "b"]), y, prior="flat")
    with pytest.warns(priorbench.DataWarning, match="boxes for letters") as caught:
        page = saved(fit, tmp_path)
    assert len(caught) == 1 and page.count("Boxes stand for letters") == 1


def test_no_prior_is_stated_for_shrunk_slopes_when_all_are_kept():
    fit = priorbench.fit(patients(60), formula="share ~ income", keep=["income"])
    assert fit.prior[0].startswith("No slope is shrunk") and "kept slopes are flat" in fit.prior
    assert not any(line.startswith("slopes ~") for line in fit.prior)


def test_the_command_gives_each_groups_intercept_and_saves_it_only_with_the_rows(tmp_path):
    data = patients(60).assign(id=[f"patient{i // 10}" for i in range(60)])
    data["income"] += np.repeat([0, 0, 0, 0, 0, 80_000], 10)
    data.to_csv(tmp_path / "data.csv", index=False)
    call = ["fit", tmp_path / "data.csv", "--formula", "income ~ dose + (1 | id)", "--intercepts"]
    printed = cli(*call, "--out", tmp_path / "bare").stdout
    assert float(re.search(r"^patient5 +(\S+)", printed, re.MULTILINE)[1]) > 40_000
    assert not any(b"patient" in file.read_bytes() for file in (tmp_path / "bare").iterdir())
    found = json.loads(cli(*call, "--json", "--out", tmp_path / "whole", "--rows").stdout)
    in_file = pd.read_csv(tmp_path / "whole/random_intercepts.csv")
    assert [row["group"] for row in found["intercepts"]] == list(in_file["group"])
    assert [row["mean"] for row in found["intercepts"]] == pytest.approx(list(in_file["mean"]))


def test_a_fit_names_its_events_baselines_and_kept_terms_even_once_reopened(tmp_path):
    data = patients()
    formula = "y ~ income + ward + C(dose, Treatment(2))"
    page = saved(priorbench.fit(data, formula=formula, prior="ridge", keep=["ward"]), tmp_path)
    for own in (page, saved(priorbench.load(tmp_path), tmp_path)):
        assert f"{data['y'].sum()} events. " in words(own)
        assert "ward[T.west] against <b>east; kept" in table(own, "estimates")
        assert "“2” for C(dose" in words(own)


@pytest.mark.parametrize(("family", "name"), [("gamma", "mean ratio"), ("poisson", "rate ratio")])
def test_a_ratio_under_the_log_link_is_named_for_the_family(family, name):
    assert Family.named(family).ratio_name == name


def test_a_ratio_is_for_a_step_that_can_be_read(tmp_path):
    fit = priorbench.fit(patients(), "y", prior="flat")
    rows, slopes = table(saved(fit, tmp_path), "estimates"), fit.summary()
    for name, step, unit in (("income", 1e4, "per 10,000"), ("share", 1e-3, "per 0.001")):
        assert rows[name][0].endswith(unit)
        ends = np.exp(step * slopes.loc[name, ["lower", "upper"]].to_numpy(float))
        assert [*map(float, rows[name][1].split(" to "))] == pytest.approx(ends, rel=0.005)
        assert ends[0] < float(rows[name][0].split()[0]) < ends[1]
    assert "per" not in rows["ward[T.west] against <b>east"][0]


def test_every_clear_effect_of_a_wide_fit_is_on_its_page(tmp_path):
    fit = priorbench.fit(*simulated(300, [2] * 30 + [0] * 20), prior="flat")
    rows = table(saved(fit, tmp_path), "estimates")
    assert len(fit.selected()) >= 30 and set(fit.selected()) <= set(rows) and len(rows) < 50


def test_a_page_says_why_it_has_no_performance(tmp_path):
    x, y = simulated(15, [1])
    x[0], y[0] = 50.5, -100.5
    fit = priorbench.fit(x, y, prior="flat")
    text = words(saved(fit, tmp_path))
    assert "Not computed, as PSIS-LOO is unreliable" in text and "slow" not in text
    assert "1 predictor." in text and "1 predictor)" in str(fit) and "1 predictor>" in repr(fit)


def test_a_projection_shows_its_rule_sizes_and_frequencies(tmp_path):
    x, y = simulated(60, [2, 1, 0])
    data = pd.DataFrame(x, columns=[LONG + letter for letter in "abc"]).assign(y=y)
    found = priorbench.project(data, "y", prior="ridge", folds=3, keep=[LONG + "c"])
    page = saved(found, tmp_path)
    assert "within one standard error" in words(page)
    call = unescape(re.search("<pre>(.*)</pre>", page)[1])
    assert eval(call, {"priorbench": priorbench, "data": data}).table.equals(found.table)
    sizes = table(page, "sizes")
    assert list(sizes) == [LONG + "c kept", *found.order[1:]]
    shown = [float(row[1].replace("−", "-")) for row in sizes.values()]
    assert shown == pytest.approx(list(found.table["difference"]), abs=1e-4)
    share = found.frequencies.loc[LONG + "a", found.suggested_size]
    assert table(page, "frequencies")[LONG + "a"][1] == f"{share:.0%}"
    assert named_first(page) == found.order[: found.suggested_size]


def test_a_selection_has_a_page_even_once_reopened(tmp_path):
    found = priorbench.select(patients(), "y", keep=["ward"])
    page = saved(found, tmp_path)
    assert table(page, "estimates")["income"][0].endswith("per 10,000")
    for own in (page, saved(priorbench.load(tmp_path), tmp_path)):
        shown = {name: float(row[0].lstrip("<>")) for name, row in table(own, "inclusion").items()}
        assert shown == pytest.approx(found.inclusion.to_dict(), abs=2e-3)
        assert "1.000" not in table(own, "inclusion")["income"]
        assert named_first(own) == found.median_model
        assert "kept terms: ward" in words(own)


def test_a_comparison_has_a_page_without_the_labels_of_groups(tmp_path):
    data = patients(60).assign(id=[f"patient{i // 4}" for i in range(60)])
    formula = "income ~ share + y + (1 | id)"
    found = priorbench.compare(data, formula=formula, priors=["ridge", "lasso"], folds=3)
    page = saved(found, tmp_path)
    shown = {name: float(row[3].replace("−", "-")) for name, row in table(page, "ranking").items()}
    assert shown == pytest.approx(found.table["log_score"].to_dict(), rel=1e-3)
    assert found.verdict in words(page) and "Each id was held out whole" in words(page)


def test_long_names_stay_distinct_and_leave_room_for_the_plot():
    names = [LONG * 2 + "a", LONG * 2 + "b", LONG + "a" + LONG, LONG + "b" + LONG]
    assert len(set(axis_labels(names))) == 4
    x, y = simulated(30, [1, 0, 0, 0])
    figure = priorbench.fit(pd.DataFrame(x, columns=names), y, prior="flat").plot()
    figure.draw_without_rendering()
    assert figure.axes[0].get_position().width > 0.45


def test_a_projection_on_no_terms_has_a_page(tmp_path):
    x, _ = simulated(40, [0, 0])
    # A response that is orthogonal to the predictors gives them nothing to explain.
    y = np.linalg.qr(np.column_stack([np.ones(40), x, np.sin(np.arange(40))]))[0][:, -1]
    found = priorbench.project(x, y, prior="flat", folds=3)
    assert "The suggested model has 0 terms of the full fit's 2." in words(saved(found, tmp_path))


@pytest.mark.parametrize(
    "old",
    sorted(
        index.parent.relative_to(FORMATS).as_posix()
        for version in "123"
        for pattern in ("fit", "selection*")
        for index in (FORMATS / version).glob(f"{pattern}/result.json")
    ),
)
def test_a_result_of_an_earlier_release_gains_a_page_when_saved_over(old, tmp_path):
    folder = shutil.copytree(FORMATS / old, tmp_path / "old")
    before = priorbench.load(folder)
    assert len(table(saved(before, folder), "estimates")) == len(before.summary())
    assert priorbench.load(folder).summary().equals(before.summary())


def test_a_two_level_factor_is_plotted_at_its_whole_effect(tmp_path):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(0, 3, 80), "arm": ["a", "b"] * 40})
    data["y"] = data["x"] + 2 * (data["arm"] == "b") + rng.normal(size=80)
    fit = priorbench.fit(data, response="y", prior="flat")
    fit.save(tmp_path / "fit")
    dots = priorbench.load(tmp_path / "fit").plot().axes[0].lines[0].get_xdata()
    slopes = fit.summary()["mean"]
    assert dots == pytest.approx([slopes["x"] * data["x"].std(), slopes["arm[T.b]"]], rel=0.01)


def test_a_page_says_when_its_predictive_check_fails_and_not_otherwise(tmp_path):
    rng = np.random.default_rng(0)
    x, pages = rng.normal(size=(400, 1)), {}
    for name, y in {"normal": rng.normal(size=400), "skewed": rng.lognormal(size=400)}.items():
        pages[name] = saved(priorbench.fit(x, y, prior="flat"), tmp_path / name)
    assert "fits badly" in pages["skewed"] and "fits badly" not in pages["normal"]


def test_a_comparisons_figure_has_the_signs_of_its_table_and_its_page_explains_the_methods(
    tmp_path,
):
    found = priorbench.compare(patients(60), response="income", priors=["ridge", "least_squares"])
    dots = [own.lines[0].get_xdata()[0] for own in found.plot().axes[0].containers]
    assert dots == pytest.approx(list(found.table["log_score_difference"])) and dots[1] < 0
    assert "ridge: Ridge. β" in words(saved(found, tmp_path))
