"""The rivals that come with the built-in studies, against answers from elsewhere."""

import runpy

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli
from scipy.stats import t

import priorbench

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def parts():
    return runpy.run_path(ROOT / "workflow/studies/effects_parts.py")


def confounded(rng, n, p):
    """x1 hardly moves the response, but it drives the treatment."""
    x = rng.standard_normal((n, p))
    treatment = (2 * x[:, 0] + rng.logistic(size=n) > 0).astype(int)
    y = 0.6 * treatment + 0.25 * x[:, 0] + 2 * x[:, 1] + rng.standard_normal(n)
    return pd.DataFrame(x, columns=[f"x{j + 1}" for j in range(p)]).assign(treatment=treatment, y=y)


def test_maximum_likelihood_gives_the_t_interval_of_least_squares(parts):
    table = confounded(np.random.default_rng(0), 30, 3)
    found = parts["maximum_likelihood"](table, None, "normal")
    x = np.column_stack([table.drop(columns="y"), np.ones(30)])
    beta, squares, *_ = np.linalg.lstsq(x, table["y"])
    half = t.ppf(0.975, 25) * np.sqrt(squares[0] / 25 * np.linalg.inv(x.T @ x)[3, 3])
    ends = [found[end]["treatment"] for end in ("lower", "upper")]
    assert ends == pytest.approx([beta[3] - half, beta[3] + half])


def test_double_selection_covers_where_a_confounder_is_faint_and_the_table_is_wide(parts):
    rng, count = np.random.default_rng(1), 100
    found = [
        parts["double_selection"](confounded(rng, 120, 130), rng, "normal") for _ in range(count)
    ]
    estimates, lower, upper = (
        np.array([own[key]["treatment"] for own in found])
        for key in ("estimates", "lower", "upper")
    )
    assert abs(estimates.mean() - 0.6) < 3 * estimates.std() / count**0.5
    assert np.mean((lower < 0.6) & (upper > 0.6)) > 0.95 - 3 * (0.95 * 0.05 / count) ** 0.5


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mcp", "adaptive_lasso"])
def test_with_clear_signals_a_penalty_comes_to_least_squares_on_the_true_columns(name):
    rng = np.random.default_rng(2)
    x = rng.normal(5, [1, 100, 0.01, *[1] * 17], (300, 20))
    y = 3 + x[:, :3] @ [2, -0.02, 300] + rng.normal(0, 0.2, 300)
    found = runpy.run_path(ROOT / "workflow/rivals/penalties.py")[name](x, y, rng)
    oracle = np.linalg.lstsq(np.column_stack([np.ones(300), x[:, :3]]), y)[0]
    standard_errors = 0.2 / 300**0.5 / x.std(axis=0)
    assert (np.abs(found[1:] - np.append(oracle[1:], np.zeros(17))) < 3 * standard_errors).all()
    assert found[0] + x.mean(axis=0) @ found[1:] == pytest.approx(y.mean())


@pytest.mark.slow
def test_the_quick_study_of_effects_runs_and_is_verified(tmp_path):
    cli("run", "effects-quick", "--out", tmp_path / "out", env={})
    study = priorbench.load_study(tmp_path / "out")
    assert study.fits["status"].eq("ok").all() and study.fits["method"].nunique() == 4
    cli("verify", tmp_path / "out", "--recompute", 8, "--trust", env={})
