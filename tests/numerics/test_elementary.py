import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from scipy.special import expit, log_expit

from priorbench.numerics import elementary

# Kernels have no entry from Python.
exp, log = njit(lambda x: elementary.exp(x)), njit(lambda x: elementary.log(x))
softplus_and_slope = njit(lambda x: elementary.softplus_and_slope(x))


@given(st.floats(-700, 700))
def test_exp_and_softplus(x):
    assert exp(x) == pytest.approx(math.exp(x), rel=1e-12, abs=0)
    expected = -log_expit(-x), expit(x)
    assert softplus_and_slope(x) == pytest.approx(expected, rel=1e-12, abs=0)


@given(st.floats(1e-300, 1e300))
def test_log(x):
    assert log(x) == pytest.approx(math.log(x), rel=1e-12, abs=0)
