import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from priorbench.assess.loo import count_unreliable, pointwise_loo
from priorbench.core.posterior import Posterior
from priorbench.numerics.arviz_bridge import arviz


@pytest.mark.parametrize("relative_ess", [0.3, 1.0])
def test_smoothing_matches_arviz(relative_ess):
    rng = np.random.default_rng(0)
    y = np.array([0.0, 1, 2, 4, 9])[:, None]
    log_likelihood = stats.norm.logpdf(y, rng.normal(0, 0.4, 2000))
    log_weights, shapes = arviz.psislw(-log_likelihood, relative_ess)
    left_out, pareto_k, _ = pointwise_loo(log_likelihood, relative_ess)
    assert left_out == pytest.approx(logsumexp(log_weights + log_likelihood, axis=1))
    assert pareto_k == pytest.approx(shapes)


@pytest.mark.parametrize(("draws", "bound"), [(100, 0.5), (1000, 2 / 3), (4000, 0.7)])
def test_fewer_draws_are_trusted_to_a_smaller_k(draws, bound):
    posterior = Posterior(np.zeros((3, 4, draws // 4)))
    assert count_unreliable(np.array([0.0, bound - 0.01]), posterior) == 0
    assert count_unreliable(np.array([bound + 0.01, np.inf, np.nan]), posterior) == 3
