"""An experiment for posteriors with two modes in σ: flatten the valley between them.

    python benchmarks/two_modes.py DATA.csv LOG10_SIGMA_OF_VALLEY HEIGHT WIDTH [ITERATIONS]

A bump in log σ is added to the horseshoe's log prior, so that chains cross more often. Keeping a
draw with probability exp(-bump) would undo it. This prints the round trips between the two sides
and the ESS of σ, to set against a run with height 0.
"""

import math
import sys
from dataclasses import replace
from unittest import mock

import numba
import numpy as np

from priorbench import read_table
from priorbench.core.observations import Observations
from priorbench.core.seeds import named_rng
from priorbench.data.dataset import Roles, make_dataset
from priorbench.data.design import Design
from priorbench.inference.gibbs.chains import start_chains
from priorbench.inference.running import Run
from priorbench.numerics.diagnostics import rhat_and_ess
from priorbench.numerics.regression import reduce_regression
from priorbench.priors import horseshoe
from priorbench.priors.parts.prior import make_setting

valley, height, width = map(float, sys.argv[2:5])
iterations = int(sys.argv[5]) if len(sys.argv) > 5 else 3000


@numba.cfunc(horseshoe.log_density()._sig)
def flattened(local, scale, cap, sigma, constants):
    bump = height * math.exp(-0.5 * ((math.log10(sigma) - valley) / width) ** 2)
    return horseshoe.log_horseshoe(local, scale, constants[0]) + bump


design = Design(make_dataset(read_table(sys.argv[1]), "y", Roles()))
regression = reduce_regression(Observations.of(design.x, design.response()), standardize=True)
setting = make_setting("horseshoe", {}, regression.n, regression.p)
with mock.patch.object(
    horseshoe, "SAMPLER", replace(horseshoe.SAMPLER, log_density=lambda: flattened)
):
    chains = start_chains(regression, setting, [named_rng(1, chain) for chain in range(4)])
run = Run(chains, regression.layout, iterations)
run.extend(iterations)
log_sigma = np.log10(run.draws.dispersion[0])
# A trip counts only once the chain is well inside the other mode.
sides = [np.sign(c - valley)[np.abs(c - valley) > 1.2 * width] for c in log_sigma]
trips = sum(np.count_nonzero(np.diff(side)) for side in sides) / 2
rhat, ess = rhat_and_ess(log_sigma[None])
print(f"{trips} round trips in {log_sigma.size} draws; R-hat {rhat[0]:.2f}, ESS {ess[0]:.0f}")
