import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from priorbench.assess.loo import pointwise_loo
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
