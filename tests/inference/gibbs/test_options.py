"""Other constants than the defaults, on collinear data, against importance sampling."""

import numpy as np
import pytest
from scipy import stats

import priorbench
from priorbench.priors.parts.draws import draw_slopes
from priorbench.priors.parts.prior import make_setting

DRAWS, N, P = 400_000, 9, 3
SIGMA_SCALE = 0.7
OPTIONS = {
    "ridge": {"lambda_scale": 4},
    "student_t": {"nu": 3, "lambda_scale": 4},
    "lasso": {"lambda_scale": 4},
    "elastic_net": {"lambda1_scale": 4, "lambda2_scale": 0.3},
    "group_lasso": {"lambda_scale": 4},
    "hyperlasso": {"nu": 2, "lambda_scale": 4},
    "horseshoe": {"lambda_scale": 0.2},
    "regularized_horseshoe": {"nu": 6, "s": 0.5, "p0": 2, "lambda_scale": 2},
    "spike_slab": {"inclusion": 0.2, "spike_variance": 0.02, "nu": 3, "s": 0.6},
}


@pytest.mark.parametrize("prior", OPTIONS)
def test_matches_importance_sampling(prior):
    rng = np.random.default_rng(1)
    x = rng.standard_normal((N, P))
    x[:, 1] = -x[:, 0] + 0.3 * x[:, 1]  # negatively correlated enough to be swapped
    y = 0.8 * x[:, 0] + rng.standard_normal(N)
    options = OPTIONS[prior] | {"sigma_scale": SIGMA_SCALE}
    groups = [0, 0, 1] if prior == "group_lasso" else None

    sigma = stats.halfcauchy.rvs(scale=SIGMA_SCALE, size=DRAWS, random_state=rng)
    beta = draw_slopes(rng, make_setting(prior, options, N, P, groups), sigma)
    misfit = np.sum((y - y.mean() - beta @ (x - x.mean(axis=0)).T) ** 2, axis=1)
    weights = np.exp(-(N - 1) * np.log(sigma) - misfit / (2 * sigma**2))
    weights /= weights.sum()
    values = np.column_stack([beta, sigma])
    mean = weights @ values
    error = np.sqrt(weights**2 @ (values - mean) ** 2)

    fit = priorbench.fit(
        x, y, prior=prior, options=options, groups=groups, standardize=False, ess=20_000, cores=1
    )
    summary = fit.summary().iloc[1:]
    assert (abs(summary["mean"] - mean) <= 4 * np.hypot(error, summary["mcse"])).all()
