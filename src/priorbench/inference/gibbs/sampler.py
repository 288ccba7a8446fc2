"""The normal linear model under a built-in shrinkage prior."""

import numpy as np

from priorbench.core.posterior import Posterior, Sampling
from priorbench.core.seeds import named_rng
from priorbench.inference.gibbs.chains import Held, start_chains
from priorbench.inference.gibbs.running import run_until_converged
from priorbench.numerics.rank import EXACT_FIT
from priorbench.numerics.regression import Regression
from priorbench.numerics.threads import workers
from priorbench.priors.parts.prior import Setting

_PRECISION_WARNING = (
    "The data are fitted almost without noise, to the limit of floating point, so σ and the "
    "intervals cannot be trusted. Look for a column computed from the response, or for duplicates."
)


def sample(
    regression: Regression,
    setting: Setting,
    sampling: Sampling,
    seed: int,
    held: Held | None = None,
) -> Posterior:
    rows, p = regression.design.shape
    with workers(sampling.cores) as each:
        rngs = [named_rng(seed, "chain", chain) for chain in range(sampling.chains)]
        chains, operations = (
            start_chains(regression, setting, rngs, held),
            p * (4.0 * rows**2 + 2000.0),
        )
        run, found = run_until_converged(chains, p, p + 1, operations, sampling, each)
        draws = regression.to_user_units(run.draws[: p + 1], named_rng(seed, "intercept"))
    vanishing = np.quantile(draws[-1], 0.01) < 0.1 * EXACT_FIT * regression.y_sd
    if vanishing or run.strained > 0.002 * run.iterations * sampling.chains:
        found["warnings"].append(_PRECISION_WARNING)
    return Posterior(draws, not found["warnings"], **found)
