import numpy as np
import pytest
from helpers import PRIORS, reference_table, simulated
from hypothesis import given
from hypothesis import strategies as st

import priorbench
from priorbench.core.layout import Layout
from priorbench.core.observations import Observations
from priorbench.inference.gibbs import gaussian
from priorbench.inference.running import Run
from priorbench.numerics.regression import reduce_regression


@given(st.integers(3, 30), st.integers(1, 30), st.booleans(), st.integers(0, 99))
def test_reduction_keeps_every_residual_sum_of_squares(n, p, standardize, seed):
    x, y = simulated(n, np.ones(p), seed=seed)
    reduced = reduce_regression(Observations.of(x + 5, y - 3), standardize)
    beta = np.random.default_rng(seed).standard_normal(p)
    residuals = y - x @ (beta * reduced.y_unit / reduced.x_unit)
    found = np.sum((reduced.response - reduced.design @ beta) ** 2) + reduced.leftover
    assert found * reduced.y_unit**2 == pytest.approx(n * residuals.var(), rel=1e-9)


def test_wide_data_use_the_form_that_is_linear_in_p():
    assert gaussian.is_wide(reduce_regression(Observations.of(*simulated(20, np.ones(40))), True))


def test_cores_change_nothing_and_the_seed_does():
    data = reference_table("uscrime_log")
    one, two, other = (
        priorbench.fit(data, "y", cores=cores, seed=seed).summary()
        for cores, seed in [(1, 1), (2, 1), (1, 2)]
    )
    assert one.equals(two)
    assert not one.equals(other)


def test_a_fit_at_the_cap_is_kept_and_flagged():
    with pytest.warns(priorbench.SamplingWarning, match="not converged"):
        fit = priorbench.fit(reference_table("wide"), "y", max_iterations=30)
    assert not fit.converged
    assert np.isfinite(fit.summary()["mean"]).all()


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize(
    ("x_unit", "y_unit"), [(1, 1000), (1e-150, 1e130), (1e300, 1e300), (1e-300, 1e-300)]
)
def test_units_change_nothing(prior, x_unit, y_unit):
    x, y = simulated(20, [2, 0, 1])
    plain = priorbench.fit(x, y, prior=prior).summary()
    scaled = priorbench.fit(x * x_unit, y * y_unit, prior=prior).summary()
    units = np.array([y_unit, *[y_unit / x_unit] * 3, y_unit])
    errors = np.hypot(plain["mcse"], scaled["mcse"] / units)
    assert (abs(scaled["mean"] / units - plain["mean"]) <= 4 * errors).all()


@pytest.mark.parametrize("prior", PRIORS)
def test_nearly_noise_free_data(prior):
    x, y = simulated(60, [2, 0, 1, 0], sigma=1e-9)
    summary = priorbench.fit(x, y, prior=prior).summary()
    assert summary["mean"].iloc[1:-1].to_numpy() == pytest.approx([2, 0, 1, 0], abs=1e-9)
    assert 0.7e-9 < summary.loc["sigma", "mean"] < 1.4e-9


@pytest.mark.parametrize("prior", PRIORS)
def test_duplicated_columns_share_their_effect(prior):
    x, y = simulated(50, [2, 0])
    summary = priorbench.fit(x[:, [0, 0, 1]], y, prior=prior, ess=2000).summary()
    first, second = summary.iloc[1], summary.iloc[2]
    assert abs(first["mean"] - second["mean"]) <= 4 * (first["mcse"] + second["mcse"])
    assert first["mean"] + second["mean"] == pytest.approx(2, abs=0.5)


@pytest.mark.parametrize("prior", ["horseshoe", "student_t", "hyperlasso", "regularized_horseshoe"])
@pytest.mark.parametrize("p", [25, 60])
def test_noise_free_wide_data_give_a_message_and_no_nan(prior, p):
    x, y = simulated(20, [3, 2] + [0] * (p - 2), sigma=0)
    with pytest.warns(priorbench.SamplingWarning):
        fit = priorbench.fit(x, y, prior=prior, max_iterations=2000)
    assert np.isfinite(fit.summary()["mean"]).all()


@pytest.mark.slow
def test_a_collapsed_sigma_is_named_with_its_cure():
    x, y = simulated(30, [3, -2] + [0] * 398)
    with pytest.warns(priorbench.SamplingWarning, match="collapsed.*the default prior"):
        assert priorbench.fit(x, y, prior="horseshoe").converged
    assert not priorbench.fit(x, y, prior="horseshoe", options={"sigma_scale": 1}).warnings
    assert not priorbench.fit(
        *simulated(60, [3, -2] + [0] * 68, sigma=0.01), prior="horseshoe"
    ).warnings


def test_an_exact_fit_is_refused():
    with pytest.raises(priorbench.InputError, match="exactly"):
        priorbench.fit(*simulated(20, [1, 2], sigma=0))


class CountingChain:
    iteration = 0

    def fill(self, draws, first, last, thin):
        draws.coefficients[:, first:last] = self.iteration + thin * np.arange(1, last - first + 1)
        self.iteration += thin * (last - first)
        return 0


def test_a_long_run_is_thinned_evenly_within_its_capacity():
    run = Run([CountingChain()], Layout(coefficients=1), capacity=400)
    while run.iterations < 10**6:
        run.extend(max(run.iterations // 4, 200))
        assert run.store.shape[2] <= 400
        assert set(np.diff(run.draws.coefficients[0, 0])) == {run.thin}
