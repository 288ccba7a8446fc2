"""Leave-one-out cross-validation by Pareto-smoothed importance sampling (Vehtari et al. 2017)."""

import numpy as np
from scipy.special import logsumexp

from priorbench.assess.criteria import Likelihood
from priorbench.core.posterior import Posterior
from priorbench.numerics.arviz_bridge import pointwise_loo
from priorbench.numerics.diagnostics import rhat_and_ess

UNRELIABLE_K = 0.7


def loo(likelihood: Likelihood, posterior: Posterior) -> dict[str, float]:
    draws = posterior.values
    relative_ess = float(np.nanmean(rhat_and_ess(draws[:50])[1])) / draws[0].size
    parts = []
    for block in likelihood.blocks(posterior):
        by_chain = block.T.reshape(*draws.shape[1:], len(block))
        within_sample = logsumexp(block, axis=1) - np.log(block.shape[1])
        parts.append([*pointwise_loo(by_chain, relative_ess), within_sample])
    left_out, pareto_k, within_sample = np.hstack(parts)
    return {
        "elpd_loo": float(left_out.sum()),
        "elpd_loo_se": float(np.sqrt(len(left_out) * left_out.var())),
        "p_loo": float(np.sum(within_sample - left_out)),
        "unreliable_rows": int(np.sum(pareto_k > UNRELIABLE_K)),
    }
