"""Verdicts follow the results: made-up results with known answers give each of the three."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import PRIORS

from priorbench.report.page import PrintedTable
from priorbench.study.config.resolve import load_config
from priorbench.study.simulation.report import findings
from priorbench.study.simulation.summaries.medians import paired_among, priors_against_the_best
from priorbench.study.stages.claims.compute import judge_claims
from priorbench.study.stages.claims.report import TABLES

MARGINS = load_config("paper")["claims"]
JUDGE = "priorbench.study.simulation.report.claims"
YES, OPEN, NO = "reproduced", "inconclusive", "not reproduced"
UNTESTABLE = "not testable as published"
PLACES = ["tall", "tall too", "wide"]


def evidence(pmse, width=1.0, only_in=PLACES, unconfirmed=(), beyond=()):
    """`pmse` gives some methods a multiple of the common error, with 3% noise."""
    rng, names, count = np.random.default_rng(1), [*PRIORS, "cv_lasso", "least_squares"], 201
    index = pd.MultiIndex.from_product([PLACES, names, range(count)])
    fits = index.to_frame(index=False, name=["condition", "method", "replicate"])
    common = rng.lognormal(size=count)[fits["replicate"]]
    # Centred noise makes a ratio that sits on a margin do so in the sample too.
    noise = np.exp(0.03 * np.linspace(-1, 1, count))[fits["replicate"]]
    multiple = fits["method"].map(pmse).where(fits["condition"].isin(only_in))
    fits["pmse"] = common * (multiple * noise).fillna(1.0)
    fits["width"] = common * np.where(fits["method"] == "cv_lasso", width * noise, 1.0)
    return {
        "conditions": pd.DataFrame(
            {"condition": PLACES, "p": [5, 5, 50], "n_train": 20, "beyond": False}
        )
        .eval("label = condition")
        .assign(confirmed=[p not in unconfirmed for p in PLACES], family="normal", signals=2),
        "methods": pd.DataFrame(
            {
                "method": names,
                "prior": [*PRIORS, "lasso", ""],
                "kind": [*["full"] * 9, "penalised", "unpenalised"],
                "beyond": [name in beyond for name in names],
            }
        ).eval("label = method"),
        "fits": fits,
        "paired": paired_among(fits, [(name, "lasso") for name in names if name != "lasso"], 1),
        "widths": paired_among(fits, [("cv_lasso", "lasso")], 1, "width"),
    }


def judged(*arguments, margins=MARGINS, **keywords):
    return judge_claims([JUDGE], evidence(*arguments, **keywords), margins, 1)


def verdicts(*arguments, **keywords):
    return judged(*arguments, **keywords)["claims"].set_index("claim")


@pytest.mark.parametrize(("ratio", "verdict"), [(1.02, YES), (1.05, OPEN), (1.1, NO), (0.9, NO)])
def test_one_prior_decides_whether_all_are_alike(ratio, verdict):
    found = verdicts({"ridge": ratio})
    assert list(found.loc[["a_full", "a_penalised"], "verdict"]) == [verdict, YES]
    assert found.loc["a_full", "estimate"] == pytest.approx(ratio)


def test_margins_come_from_the_config():
    wider = MARGINS | {"alike": [0.8, 1.2]}
    assert verdicts({"ridge": 1.1}, margins=wider).loc["a_full", "verdict"] == YES


@pytest.mark.parametrize(("ratio", "verdict"), [(0.6, YES), (0.8, OPEN), (0.9, NO)])
def test_narrower_intervals(ratio, verdict):
    assert verdicts({"ridge": 1.0}, ratio).loc["b_cv_lasso", "verdict"] == verdict


@pytest.mark.parametrize(("fourth", "verdict"), [(1.3, YES), (1 / 0.9, OPEN), (1.0, NO)])
def test_beating_half_of_the_other_priors_is_not_enough(fourth, verdict):
    worse = dict.fromkeys(["ridge", "student_t", "elastic_net"], 1.3) | {"spike_slab": fourth}
    found = verdicts(worse).loc["c_wide_horseshoe"]
    assert (found["verdict"], found["estimate"]) == (verdict, pytest.approx(1 / fourth))


@pytest.mark.parametrize(
    ("only_in", "verdict"), [(["tall too"], UNTESTABLE), (["tall"], NO), (PLACES, NO), ([], YES)]
)
def test_a_verdict_stands_only_if_the_confirmed_conditions_give_it(only_in, verdict):
    found = verdicts({"ridge": 1.2}, only_in=only_in, unconfirmed=["tall too"]).loc["a_full"]
    assert (found["verdict"], found["estimate"]) == (verdict, pytest.approx(1.2 if only_in else 1))


def test_a_claim_with_no_confirmed_condition_keeps_its_estimate():
    found = verdicts({"horseshoe": 0.5}, unconfirmed=["wide"]).loc["c_wide_horseshoe"]
    assert (found["verdict"], found["estimate"]) == (UNTESTABLE, pytest.approx(0.5))
    assert "as recalled: reproduced" in found["note"]


def test_our_own_questions_are_not_counted_as_claims():
    found = judged({"least_squares": 1.5})
    assert list(found["questions"]["verdict"]) == ["no"]
    assert NO not in set(found["claims"].query("claim.str.startswith('a')")["verdict"])


@pytest.mark.parametrize("ratio", [0.3, 3])
def test_a_method_beyond_the_paper_is_shown_and_decides_nothing(ratio):
    tables = evidence({"spike_slab": ratio}, beyond=["spike_slab"])
    tables |= judge_claims([JUDGE], tables, MARGINS, 1)
    assert "spike_slab" not in {*tables["claim_parts"][["method", "reference"]].stack()}
    assert tables["claims"].set_index("claim").loc["a_full", "verdict"] == YES

    guide = tables["guide"] = priors_against_the_best(tables["fits"], tables["methods"], 1)
    assert "spike_slab" in set(guide["method"]) - set(guide["reference"])
    tables["conditions"]["regime"] = "any"
    wide = findings.priors_when_wide(tables)
    assert not wide["differ"] and wide["last"][0].ratio == 1
    sides = findings.prediction(tables)
    assert {(side["best"].ratio, side["worst"].ratio) for side in sides} == {(1, 1)}
    assert [row.ratio for row in findings.ranges(tables, "paired", "ratio", ["full"])] == [1, 1]


def test_each_claim_points_to_the_comparisons_that_it_counts():
    tables = evidence({"ridge": 1.2, "horseshoe": 0.8})
    tables |= judge_claims([JUDGE], tables, MARGINS, 1)
    parts, seen = PrintedTable("", TABLES["claim_parts"].layout(tables), ""), []
    pointers = TABLES["claims"].see(tables)
    for claim, behind in zip(tables["claims"].itertuples(), pointers, strict=True):
        counts = re.findall(r"(\d+) (?:for|against|open)", claim.note)
        assert len(behind.rows) == sum(map(int, counts))
        deciding = tables["claim_parts"].iloc[parts.row_with(behind.cells, behind.rows) - 1]
        assert (deciding["claim"], deciding["ratio"]) == (claim.claim[0], claim.estimate)
        seen += behind.rows
    assert len(seen) == len(set(seen)) > 30
