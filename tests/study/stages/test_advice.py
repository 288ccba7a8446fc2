"""What a report advises, and which of its parts and notes it shows."""

import numpy as np
import pandas as pd

from priorbench.assess.pooled import excess_over_best
from priorbench.assess.ranking import with_standings
from priorbench.report.tables import if_printed, reference_in
from priorbench.study.config.resolve import load_config
from priorbench.study.simulation.report import advice
from priorbench.study.simulation.report.findings import is_about_medians
from priorbench.study.stage import Table

DESIGN = pd.DataFrame({"grid": ["a", "b"], "label": ["A", "B"]})


def methods(*names):
    return pd.DataFrame({"method": names, "label": names, "kind": "full", "oracle": False})


def of_losses(*rows):
    losses = pd.DataFrame(rows, columns=["grid", "method", "excess", "se"])
    losses = losses.assign(levels="", failed=0, replicates=20)
    return {"losses": losses, "design": DESIGN, "methods": methods(*losses["method"].unique())}


def test_the_usual_method_ran_everywhere_and_gives_way_only_where_it_is_clearly_behind():
    found = advice.to_predict(
        of_losses(
            *[("a", "spared", 0, 0), ("a", "steady", 0.2, 0.02), ("a", "bold", 0.9, 0.1)],
            *[("b", "bold", 0, 0), ("b", "steady", 0.03, 0.02)],
        )
    )
    assert found.usual.method == "steady"
    assert {name: [row.place for row in own] for name, own in found.exceptions.items()} == {
        "spared": ["A"]
    }


def test_with_no_method_everywhere_each_setting_has_its_own():
    rows = [("a", "p", 0, 0), ("a", "q", 0.2, 0.02), ("b", "r", 0, 0), ("b", "s", 0.1, 0.02)]
    found = advice.to_predict(of_losses(*rows))
    assert found.usual is None and list(found.exceptions) == ["p", "r"]


def test_a_precise_estimator_that_misses_in_one_cell_of_a_grid_is_not_advised():
    rows = [
        *[("a1", "precise", 0.95, 0.01, 200), ("a2", "precise", 0.7, 0.01, 200)],
        *[("a1", "wide", 0.99, 0.09, 200), ("a2", "wide", 0.99, 0.09, 200)],
        *[("a1", "sound", 0.94, 0.04, 200), ("a2", "sound", 0.93, 0.04, 200)],
        *[("a1", "failing", 0.95, 0.02, 150), ("a2", "failing", 0.95, 0.02, 200)],
        *[("a1", "spared", 0.95, 0.02, 200), ("b", "precise", 0.5, 0.01, 200)],
    ]
    rows = pd.DataFrame(rows, columns=["condition", "method", "coverage", "mse", "intervals"])
    cells = ["a1", "a2", "b"]
    tables = {
        "estimands": rows.assign(estimand="arm"),
        "convergence": rows[["condition", "method"]].assign(fits=200),
        "conditions": pd.DataFrame({"condition": cells, "label": cells, "grid": ["a", "a", "b"]}),
        "design": DESIGN,
        "methods": methods(*rows["method"].unique()),
    }
    assert advice.to_estimate(tables, "arm") == [
        ("A", "sound", ["wide"], ["precise"]),
        ("B", "", [], ["precise"]),
    ]


def test_one_wild_fit_does_not_tie_a_method_with_the_best():
    usual = np.random.default_rng(0).chisquare(5, 20)
    errors = {"best": usual, "wild": np.append(usual[:-1], 1e4), "near": np.roll(usual, 1) * 1.05}
    fits = pd.concat(
        pd.DataFrame({"condition": "a", "method": name, "replicate": range(20), "pmse": own})
        for name, own in errors.items()
    )
    losses = excess_over_best(fits, "pmse")
    assert losses["excess"].iloc[-1] < 2 * losses["se"].iloc[-1]
    ranked = with_standings(losses, pd.Series(0, losses.index), pd.Series(False, losses.index))
    assert list(ranked.loc[ranked["leading"], "method"]) == ["best", "near"]


def test_a_caption_explains_only_the_marks_that_are_printed_and_names_the_reference():
    table = Table("Gaps.", notes=[reference_in("gaps"), if_printed(r"^\*", "A star is few.")])
    tables = {"gaps": pd.DataFrame({"reference": ["r", "s", "r"]}), "methods": methods("r", "s")}
    named = "Gaps. The reference method is r or s, by condition, as the CSV file says."
    assert table.caption_for(tables, pd.DataFrame({"x": ["1.0"]})) == named
    assert table.caption_for(tables, pd.DataFrame({"x": ["*1.0"]})) == f"{named} A star is few."


def test_only_a_study_of_the_papers_kind_prints_its_tables_of_medians():
    kinds = [is_about_medians(load_config(name)) for name in ("smoke", "sparsity-quick")]
    assert kinds == [True, False]
