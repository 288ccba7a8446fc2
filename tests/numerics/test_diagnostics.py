import arviz
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from priorbench.numerics.diagnostics import mean_error, rhat_and_ess


@given(
    chains=st.integers(2, 5),
    length=st.integers(20, 600),
    correlation=st.sampled_from([-0.7, 0.0, 0.6, 0.99]),
    disagreement=st.sampled_from([0.0, 2.0]),
    tied=st.booleans(),
)
def test_agrees_with_arviz(chains, length, correlation, disagreement, tied):
    noise = np.random.default_rng(length).standard_t(3, (chains, length))
    draws = signal.lfilter([1], [1, -correlation], noise)
    draws[0] *= 1 + disagreement
    draws = draws.round() if tied else draws
    rhat, ess = rhat_and_ess(draws[None])
    assert rhat[0] == pytest.approx(float(arviz.rhat(draws)), rel=1e-9)
    assert ess[0] == pytest.approx(float(arviz.ess(draws, method="bulk")), rel=1e-9)
    assert mean_error(draws[None])[0] == pytest.approx(np.ravel(arviz.mcse(draws))[0], rel=1e-9)
