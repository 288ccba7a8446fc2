"""Grids and own parts in a config: what is refused, and what an edit refits."""

import numpy as np
import pandas as pd
import pytest
from helpers import edit, fit_of, resolved, small_study
from hypothesis import given
from hypothesis import strategies as st

from priorbench import InputError
from priorbench.study.config.resolve import resolve_config
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.design.choices import methods_of, pairings
from priorbench.study.simulation.design.in_words import describe_conditions
from priorbench.study.simulation.fitting.plan import plan_blocks
from priorbench.study.simulation.report.figure_choices import chosen_figures

BASE = {"beta": {"pattern": "first", "p": 6, "signals": 2}, "snr": 1, "n_train": 20, "n_test": 9}
PARTS = """
import numpy as np
import helper
WEIGHT = 1
def scale(): return WEIGHT * helper.unit()
def method(x, y, rng): return scale() * np.ones(4)
def make(rng):
    x = np.loadtxt("design.csv") + rng.normal(size=(5, 3))
    return {"x": x, "y": x[:, 0], "x_test": x, "y_test": x[:, 0]}
def short(rng): return make(rng) | {"y": [1, 2]}
def seeded(rng): return make(np.random.default_rng(1))

def unseeded(rng): return make(np.random.default_rng())
"""


OF_PYTHON = {"a own", "made own", "made ridge", "made r"}


def grid(**changes):
    return small_study(methods=["least_squares"], conditions={"g": BASE | changes})


def one(condition):
    return small_study(conditions={"g": condition})


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine.py").write_text(PARTS)
    (tmp_path / "helper.py").write_text("def unit(): return 1\n")
    (tmp_path / "design.csv").write_text("1 2 3\n")
    (tmp_path / "fit.R").write_text("source('more.R')\n")
    (tmp_path / "more.R").write_text("a <- 1\n")
    return tmp_path


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (grid(vary={"snrr": [1, 2]}), r"conditions\.g: vary: .*Did you mean 'snr'"),
        (grid(vary={"snr": [1, -2]}), r"conditions\.g: vary\.snr: -2"),
        (grid(vary={"snr": [1, 1.0]}), "listed twice"),
        (grid(vary={"beta.signals": [2, 7]}), r"g\[beta.signals=7\]: beta has 7 signals"),
        (grid(vary={"predictors.rho": [0, 0.5]}), "'kind' is a required"),
        (
            grid(vary={k: [*range(10, 40)] for k in ("snr", "n_train", "n_test")}),
            "27,000 cells.*20,000",
        ),
        (grid(vary={"status": {"a": {"snr": 2}}}), "column 'status'"),
        (grid(sigma=1), "either sigma or snr"),
        (grid(errors="cauchy"), "'student'"),
        (grid(errors={"kind": "student", "share": 0.1}), "key of student errors 'share'"),
        (grid(family="binomial"), "snr has no meaning in the binomial"),
        (grid(family="binomal"), "Did you mean 'binomial'"),
        (grid(generator="mine.py:make"), "no meaning beside generator"),
        (one({"generator": "mine.py:mak"}), r"conditions\.g: Unknown function.*'make'"),
        (one({"generator": "mine.py:short"}), r"y from mine.py:short has the shape \(2,\)"),
        (one({"generator": "mine.py:seeded"}), "every replicate the same"),
        (small_study() | {"files": ["a\0b"]}, "not a file's name"),
        (one({"generator": "mine.py:unseeded"}), "other data each time"),
        (
            one({"generator": "mine.py:make", "options": {"n": 1}}),
            "unexpected keyword argument 'n'",
        ),
        (one({"data": {"path": "absent.csv", "response": "y"}}), "Cannot read absent.csv"),
        (small_study(methods=[{"name": "m", "function": "mine.py"}]), "FILE.py:NAME"),
        (
            small_study(methods=[{"name": "m", "estimator": "sklearn.svm:SVX"}]),
            r"methods\.m: Unknown name",
        ),
        (
            small_study(
                methods=[{"name": "m", "estimator": "sklearn.svm:SVR", "options": {"k": 1}}]
            ),
            "'k'",
        ),
        (small_study(methods=[{"name": "m", "command": ["Rscrpt", "fit.R"]}]), "not installed"),
        (
            small_study(methods=[{"name": "m", "command": ["sh", "absent.sh"]}]),
            "Cannot read absent.sh",
        ),
        (small_study(methods=[{"name": "student_t", "vary": {"nu": [3, -1]}}]), "nu must be"),
        (small_study(methods=[{"name": "m", "command": "sh fit.R"}]), r"as in \[sh, fit.R\]"),
        (small_study(methods=[{"name": "m", "estimator": "sklearn.svm:LinearSVC"}]), "no chances"),
        (grid(label="a" * 81), "at most 80 characters"),
        (small_study(measures=["rmse"]), "simulation.measures: Unknown measure"),
        (small_study(precision={"r2": 1}), "simulation.precision"),
        (grid() | {"report": {"figures": ["auc"]}}, r"report.figures\[1\]: Unknown measure"),
        (
            grid(vary={"snr": [1, 2]}) | {"report": {"figures": [{"measure": "pmse", "x": "n"}]}},
            "varied key",
        ),
        (small_study() | {"calibration": {"priors": ["cv_lasso"]}}, "no shrinkage prior"),
    ],
)
def test_a_fault_is_named(folder, config, message):
    with pytest.raises(InputError, match=message):
        resolved(config, folder)


@given(st.permutations([0.5, 1, 2, 4]), st.integers(1, 3), st.booleans())
def test_a_cells_fits_depend_on_its_values_and_not_on_its_grid(levels, count, flipped):
    def paths(vary):
        return {block.path for block in plan_blocks(resolve_config(grid(vary=vary)))}

    large = {"snr": levels, "errors": ["skewed", "normal"], "beta.p": [6, 8]}
    large = dict(reversed(large.items())) if flipped else large
    assert len(paths(large)) == 16
    assert paths({"snr": levels[:count]}) < paths(large)


def test_named_levels_set_several_keys():
    sizes = {"small": {"n_train": 10, "beta.p": 3}, "wide": {"n_train": 12, "beta.p": 30}}
    config = resolve_config(grid(vary={"size": sizes}))
    assert [(cell.levels, cell.shape) for cell in cells_of(config)] == [
        ({"size": "small"}, (10, 9, 3)),
        ({"size": "wide"}, (12, 9, 30)),
    ]
    assert [bool(pairing.reason) for pairing in pairings(config)] == [False, True]


def test_an_option_of_own_code_keeps_its_type():
    entry = {"name": "m", "estimator": "sklearn.tree:DecisionTreeRegressor"}
    entry |= {"options": {"max_features": 1.0}, "vary": {"min_samples_split": [1.0, 2]}}
    options = [m["options"] for m in methods_of(resolve_config(small_study(methods=[entry])))]
    assert [[*map(type, found.values())] for found in options] == [[float, float], [float, int]]


def test_a_large_grid_shows_some_panels_and_says_so():
    vary = {"n_test": [*range(5, 15)], "snr": [*range(1, 13)], "n_train": [*range(20, 30)]}
    figure = chosen_figures(resolve_config(grid(vary=vary)))[0]
    assert (figure["x"], figure["of"]) == ("snr", 100)
    assert figure["panels"] == {"n_test": [5, 8, 11, 14], "n_train": [20, 23, 26, 29]}


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("mine.py", "WEIGHT = 1", "# Hello.\nWEIGHT = 1", set()),
        ("mine.py", "WEIGHT = 1", "WEIGHT = 2", OF_PYTHON),
        ("helper.py", "return 1", "return 2", OF_PYTHON),
        ("fit.R", "more", "less", {"a r", "made r"}),
    ],
)
def test_an_edit_refits_what_uses_it(folder, file, old, new, expected):
    methods = ["ridge", {"name": "own", "function": "mine.py:method"}]
    config = small_study(methods=[*methods, {"name": "r", "command": ["sh", "fit.R"]}])
    config["simulation"]["conditions"]["made"] = {"generator": "mine.py:make"}

    def paths():
        blocks = plan_blocks(resolved(config, folder)[0])
        return {(f"{block.cell} {block.spec['method']['name']}", block.path) for block in blocks}

    before = paths()
    edit(folder / file, old, new)
    assert {name for name, _ in paths() - before} == expected


def test_a_file_from_elsewhere_gets_a_name_that_holds_no_path(folder):
    (folder / "study").mkdir()
    entry = {"name": "m", "command": ["sh", str(folder / "fit.R")]}
    config, _ = resolved(small_study(methods=[entry]), folder / "study")
    assert list(config["own"]["files"]) == [f"outside/{folder.name}/fit.R"]
    assert str(folder) not in str(config)


def test_a_file_that_is_only_mentioned_is_not_taken(folder):
    code = "# See design.csv\ndef unused(): open('design.csv'); import helper\ndef f(x, y, rng): 0"
    (folder / "a.py").write_text(code)
    config, _ = resolved(small_study(methods=[{"name": "m", "function": "a.py:f"}]), folder)
    assert list(config["own"]["files"]) == ["a.py"]


def test_a_long_sum_in_own_code_is_no_fault(folder):
    (folder / "a.py").write_text(f"def f(x, y, rng): return {' + '.join(['x'] * 600)}")
    config, _ = resolved(small_study(methods=[{"name": "m", "function": "a.py:f"}]), folder)
    assert len(plan_blocks(config)) == 1


def test_a_formula_learns_from_the_training_rows_alone(folder):
    frame = pd.DataFrame({"y": np.arange(40.0), "u": np.random.default_rng(0).exponential(size=40)})
    frame.to_csv(folder / "t.csv", index=False)
    config, files = resolved(one({"data": {"path": "t.csv", "formula": "y ~ scale(u)"}}), folder)
    data = fit_of(config, home=files.home).data
    assert data.x.mean() == pytest.approx(0, abs=1e-12)
    train, test = (frame.set_index("y")["u"].loc[y] for y in (data.y, data.y_test))
    slope, shift = np.polyfit(train, data.x[:, 0], 1)
    assert data.x_test[:, 0] == pytest.approx(shift + slope * test.to_numpy())


def test_named_levels_are_explained():
    vary = {"errors": {"heavy": {"kind": "student", "df": 3}}, "beta.pattern": ["first", "linear"]}
    (row,) = describe_conditions(resolve_config(grid(vary=vary))).itertuples()
    assert "heavy (student, df 3)" in row.levels and "signals = 2" in row.words
