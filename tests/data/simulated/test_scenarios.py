"""Simulated data have the laws that their config states."""

import numpy as np
import pandas as pd
import pytest
from helpers import resolved, small_study
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

from priorbench.data.simulated.predictors import variance_along
from priorbench.data.simulated.scenarios import true_slopes
from priorbench.study.simulation.fitting.plan import plan_blocks
from priorbench.study.simulation.fitting.replicate import scenario_of

N = 60_000
BASE = {"beta": [2, 0, -1], "n_train": N, "n_test": 5}


def made(folder, condition, replicates=(1,)):
    config, files = resolved(small_study(methods=["normal"], conditions={"a": condition}), folder)
    scenario = scenario_of(plan_blocks(config)[0].spec, files.home)
    return [scenario.make(number) for number in replicates]


def has_mean(values, expected):
    return abs(np.mean(values) - expected) < 4 * stats.sem(values)


@given(st.lists(st.floats(-3, 3), min_size=5, max_size=5), st.floats(-0.2, 0.95))
def test_the_variance_of_a_signal_is_the_quadratic_form(slopes, rho):
    slopes, block = np.array(slopes), np.ones((2, 2)) + 0.09 * np.eye(2)
    for spec, covariance in [
        ({"kind": "independent"}, np.eye(5)),
        ({"kind": "equicorrelated", "rho": rho}, rho + (1 - rho) * np.eye(5)),
        ({"kind": "autoregressive", "rho": rho}, linalg.toeplitz(rho ** np.arange(5))),
        ({"kind": "grouped", "blocks": [2, 2], "noise": 0.3}, linalg.block_diag(block, block, 1)),
    ]:
        assert variance_along(spec, slopes) == pytest.approx(slopes @ covariance @ slopes, abs=1e-9)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("spaced", [1, 0, 0, 1, 0, 0, 1]),
        ("first", [1, 1, 1, 0, 0, 0, 0]),
        ("linear", [10, 5.25, 0.5, 0, 0, 0, 0]),
        ("decaying", [1, 1, 1, 0.5, 0.25, 0.125, 0.0625]),
    ],
)
def test_patterns(pattern, expected):
    assert list(true_slopes({"pattern": pattern, "p": 7, "signals": 3}, None)) == expected


def test_random_slopes_are_drawn_afresh_and_keep_the_snr(tmp_path):
    beta = {"pattern": "random", "p": 6, "signals": 2}
    first, second = made(tmp_path, BASE | {"beta": beta, "snr": 3}, (1, 2))
    assert list(first.beta) != list(second.beta)
    for data in (first, second):
        assert np.count_nonzero(data.beta) == 2
        assert has_mean((data.x @ data.beta) ** 2 - 3 * (data.y - data.x @ data.beta) ** 2, 0)


@pytest.mark.parametrize(
    ("errors", "cdf"),
    [
        ("normal", stats.norm.cdf),
        ({"kind": "student", "df": 6}, stats.t(6, scale=(4 / 6) ** 0.5).cdf),
        ({"kind": "student", "df": 1}, stats.cauchy.cdf),
        ("skewed", stats.expon(-1).cdf),
        (
            "contaminated",
            lambda z: 0.9 * stats.norm.cdf(z * 3.4**0.5) + 0.1 * stats.norm.cdf(z * 3.4**0.5 / 5),
        ),
    ],
)
def test_errors(tmp_path, errors, cdf):
    (data,) = made(tmp_path, BASE | {"sigma": 2, "errors": errors})
    assert stats.kstest((data.y - data.x @ data.beta) / 2, cdf).pvalue > 1e-3


def test_heteroscedastic_errors_keep_their_mean_variance(tmp_path):
    predictors = {"kind": "grouped", "blocks": [2], "noise": 1}
    (data,) = made(
        tmp_path, BASE | {"sigma": 2, "errors": "heteroscedastic", "predictors": predictors}
    )
    squares = (data.y - data.x @ data.beta) ** 2
    assert has_mean(squares, 4)
    assert has_mean(squares / (0.5 + 0.25 * data.x[:, 0] ** 2), 4)


@pytest.mark.parametrize(
    ("keys", "mean"),
    [
        ({"family": "binomial", "link": "probit"}, stats.norm.cdf(-1 / 1.25**0.5)),
        ({"family": "poisson"}, np.exp(-1 + 0.125)),
        ({"family": "negative_binomial", "dispersion": 2}, np.exp(-1 + 0.125)),
    ],
)
def test_other_families(tmp_path, keys, mean):
    (data,) = made(tmp_path, BASE | {"beta": [0.5], "intercept": -1} | keys)
    assert has_mean(data.y, mean)


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"y": rng.normal(size=40), "u": rng.gamma(2, 9, 40), "g": [*"abcd"] * 10})
    frame.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    return frame


def test_real_splits_share_out_the_rows(tmp_path, table):
    first, second = made(tmp_path, {"data": {"path": "t.csv", "response": "Y"}}, (1, 2))
    assert (first.x.shape, first.beta) == ((30, 4), None)
    assert sorted([*first.y, *first.y_test]) == pytest.approx(sorted(table["y"]))
    assert table.set_index("y")["u"].sort_index().to_numpy()[
        np.isin(np.sort([*first.y, *first.y_test]), first.y)
    ] == pytest.approx(first.x[np.argsort(first.y), 0])
    assert set(first.y) != set(second.y)


def test_real_predictors_give_new_rows_and_an_exact_risk(tmp_path, table):
    condition = {"beta": {"pattern": "first", "signals": 2}, "snr": 2, "n_train": 30, "n_test": 20}
    (data,) = made(
        tmp_path, condition | {"predictors": {"kind": "table", "path": "t.csv", "drop": "y"}}
    )
    rows = np.vstack([data.x, np.unique(data.x_test, axis=0)])
    assert len(np.unique(rows, axis=0)) == 40
    assert rows.std(axis=0) == pytest.approx(1)
    assert np.var(rows @ data.beta) / data.sigma**2 == pytest.approx(2)
    assert data.mean_square(1.0, data.beta) == pytest.approx(
        np.mean((1 + data.x_test @ data.beta) ** 2)
    )


def test_random_slopes_can_be_student_t():
    spec = {"pattern": "random", "p": 4000, "signals": 4000, "df": 2}
    slopes = true_slopes(spec, np.random.default_rng(1))
    assert stats.kstest(slopes, stats.t(2).cdf).pvalue > 0.001


def test_signal_sd_fixes_the_spread_of_the_linear_predictor(tmp_path):
    beta = {"pattern": "random", "p": 6, "signals": 3, "df": 2}
    design = {"beta": beta, "family": "binomial", "signal_sd": 1.5}
    for data in made(tmp_path, BASE | design, (1, 2)):
        assert has_mean((data.x @ data.beta) ** 2, 1.5**2)
