"""The normal linear model under a built-in shrinkage prior."""

from dataclasses import replace

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.layout import Draws
from priorbench.core.posterior import Caution, Posterior, Sampling
from priorbench.core.seeds import named_rng
from priorbench.inference.gibbs.chains import Held, period_of, start_chains
from priorbench.inference.running import precision_cautions, run_until_converged
from priorbench.numerics.regression import Regression
from priorbench.numerics.threads import workers
from priorbench.priors.parts.prior import Setting


def sample(
    regression: Regression,
    setting: Setting,
    sampling: Sampling,
    seed: int,
    held: Held | None = None,
) -> Posterior:
    rows, p = regression.design.shape

    def in_user_units(draws: Draws) -> Posterior:
        return regression.to_user_units(draws, named_rng(seed, "intercept"))

    with workers(sampling.cores) as each:
        rngs = [named_rng(seed, "chain", chain) for chain in range(sampling.chains)]
        chains = start_chains(regression, setting, rngs, held)
        period = period_of(regression, setting.part("SAMPLER"))
        operations = p * ((0.8 + 3.2 / period) * rows**2 + 2000.0)
        # Very wide data cross between the two modes of σ once in some hundred iterations.
        # Tempering σ does not pay, as what limits them is the number of columns with a large scale.
        patience = 4.0 if period > 1 else 1.0
        run, convergence = run_until_converged(
            chains, regression.layout, operations, sampling, each, in_user_units, patience
        )
        posterior = replace(in_user_units(run.draws), convergence=convergence)
    strained = run.strained > 0.002 * run.iterations * sampling.chains
    if imprecise := precision_cautions(posterior.dispersions, regression.y_sd, strained):
        return posterior.with_cautions(imprecise, fatal=True)
    return posterior.with_cautions(_collapse(posterior.dispersions, regression, setting))


def _collapse(sigma: Floats, regression: Regression, setting: Setting) -> list[Caution]:
    """With no rows to spare, the predictors can take the noise for signal."""
    if regression.p < regression.degrees:
        return []
    low, middle, high = np.quantile(sigma, [0.05, 0.5, 0.95])
    # Data with little noise also give a small σ, but in a narrow interval.
    collapsed = low < high * (0.25 if middle < 0.01 * regression.y_sd else 0.02)
    if not collapsed or setting.sigma_scale(regression.y_sd):
        return []
    message = (
        f"σ has collapsed towards 0: its 90% interval runs from {low:.2g} to "
        f"{high:.2g}. With more predictors than rows, this prior lets them fit "
        f"the noise too, so do not read σ as the noise level. Use the default prior, or give σ a "
        "proper prior, with "
        f"--option sigma_scale={regression.y_sd:.2g} or the noise level that you expect."
    )
    return [Caution("sigma_collapsed", message)]
