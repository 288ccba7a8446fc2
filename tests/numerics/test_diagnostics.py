import arviz
import numpy as np
import pytest
from helpers import reference_table
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

import priorbench
from priorbench.numerics.diagnostics import diagnose, mean_error, rhat_and_ess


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
    rhat, ess, _ = diagnose(draws[None])
    assert rhat[0] == pytest.approx(float(arviz.rhat(draws)), rel=1e-9)
    assert ess[0] == pytest.approx(float(arviz.ess(draws, method="bulk")), rel=1e-9)
    # Of an odd number of draws, ArviZ's quantiles count the middle one, which splitting drops.
    even = draws[:, : length - length % 2]
    bulk, tail = float(arviz.ess(even)), float(arviz.ess(even, method="tail", prob=(0.05, 0.95)))
    assert diagnose(even[None]).tail_ess[0] == pytest.approx(tail, rel=1e-9)
    assert rhat_and_ess(even[None])[1][0] == pytest.approx(min(bulk, tail), rel=1e-9)
    assert mean_error(draws[None])[0] == pytest.approx(np.ravel(arviz.mcse(draws))[0], rel=1e-9)


@pytest.mark.parametrize("prior", ["horseshoe", "spike_slab", "student_t"])
def test_chains_run_until_their_tails_are_known(prior):
    fit = priorbench.fit(reference_table("wide"), "y", prior=prior)
    assert fit.converged
    for draws in fit.parts.fitted.posterior.stacked[1:]:
        even = draws[:, draws.shape[1] % 2 :]
        # Dropping one draw a chain moves the estimate a little.
        assert arviz.ess(even, method="tail", prob=(0.05, 0.95)) > 390
