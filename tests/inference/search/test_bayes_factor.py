import math

import numpy as np
import pytest
from helpers import reference_table
from hypothesis import given
from hypothesis import strategies as st

from priorbench import InputError, log_bayes_factor


def test_matches_60_digit_quadrature():
    for *arguments, expected in reference_table("robust_log_bf").itertuples(index=False):
        assert log_bayes_factor(*arguments) == pytest.approx(expected, rel=1e-9, abs=1e-9), (
            arguments
        )


@given(st.integers(2, 10**9), st.integers(1, 200))
def test_no_improvement_has_a_closed_form(spare, k):
    n = 1 + k + spare
    expected = math.log(1 / (1 + k)) - k / 2 * math.log((1 + n) / (1 + k))
    assert log_bayes_factor(n, 1, k, 1.0) == pytest.approx(expected, rel=1e-10)


@given(st.integers(1, 10**6), st.integers(1, 50), st.floats(1e-200, 0.99))
def test_a_better_fit_has_more_support(spare, k, q):
    assert log_bayes_factor(1 + k + spare, 1, k, q) > log_bayes_factor(
        1 + k + spare, 1, k, q * 1.01
    )


@pytest.mark.parametrize("a", [2.0, 1.5001])
def test_a_perfect_fit_below_the_threshold_has_a_closed_form(a):
    expected = math.log(a * 2**1.5 / (a - 1.5))
    assert log_bayes_factor(7, 1, 3, 0.0, a=a) == pytest.approx(expected, rel=1e-9)


def test_edges():
    assert log_bayes_factor(5, 1, 3, 0.0) == math.inf
    assert log_bayes_factor(4, 1, 3, 1e-16) == 0
    assert log_bayes_factor(10, 1, 0, 1.0) == 0


@pytest.mark.parametrize(
    "change", [{"n": 3}, {"q": 1.1}, {"q": np.nan}, {"a": 0}, {"b": -1}, {"rho": 1e-9}, {"k": 1.5}]
)
def test_impossible_arguments_are_named(change):
    with pytest.raises(InputError, match=f"^{next(iter(change))} "):
        log_bayes_factor(**{"n": 20, "k0": 1, "k": 3, "q": 0.5} | change)
