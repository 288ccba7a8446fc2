"""Simulation-based calibration (Talts et al. 2018).

When parameters come from the prior and data from the model, a right sampler gives the true value a
uniform rank among its draws. The intercept's flat prior leaves that true of the slopes and σ.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from priorbench.core.errors import InputError
from priorbench.core.posterior import Sampling
from priorbench.core.seeds import named_rng, named_seed
from priorbench.data.scenarios import draw_predictors
from priorbench.inference.gibbs.sampler import sample
from priorbench.numerics.regression import reduce_regression
from priorbench.priors.parts.draws import draw_slopes
from priorbench.priors.parts.prior import Setting, make_setting

SHAPES = {"p < n": (20, 6), "p > n": (8, 14)}
# The fit is tracked too: a sampler that ignored the data would give uniform ranks to the others.
QUANTITIES = ("sigma", "slope", "fit")
BINS = 10
FALSE_ALARM = 0.01  # for all tests of a study together
_COMPARED_DRAWS = 99
_PREDICTORS = {"kind": "grouped", "blocks": [3], "noise": 0.3}


def calibration_setting(prior: str, shape: str, **options: float) -> Setting:
    n, p = SHAPES[shape]
    return make_setting(prior, {"sigma_scale": 1.0, **options}, n, p, [j // 2 for j in range(p)])


def rank_of_truth(truth: Setting, fitted: Setting, *names: object) -> dict[str, Any]:
    rng = named_rng(*names)
    sigma = np.abs(rng.standard_cauchy(1)) * truth.options["sigma_scale"]
    beta = draw_slopes(rng, truth, sigma)[0]
    x = draw_predictors(rng, truth.n, truth.p, _PREDICTORS)
    y = (x * beta).sum(axis=1) + sigma * rng.standard_normal(truth.n)
    try:
        regression = reduce_regression(x, y, standardize=False)
    except InputError:
        # The refusal depends on the data alone, so the other ranks stay uniform.
        return {"status": "failed"}
    posterior = sample(regression, fitted, Sampling(cores=1), named_seed(*names))
    pooled = np.vstack([posterior.pooled("slopes"), posterior.pooled("sigma")])
    spaced = pooled[:, np.linspace(0, pooled.shape[1] - 1, _COMPARED_DRAWS).astype(int)]
    values = np.column_stack([np.append(beta, sigma), spaced])
    misfit = (y[:, None] - x @ values[:-1]).var(axis=0) / values[-1] ** 2
    tracked = zip(QUANTITIES, (values[-1], values[0], misfit), strict=True)
    ranks = {name: int(np.sum(value[1:] < value[0])) for name, value in tracked}
    return {"status": "ok" if posterior.converged else "unconverged", **ranks}


def calibrate(prior: str, replicates: int, seed: int, **wrong_options: float) -> pd.DataFrame:
    """One row of ranks for each replicate. `wrong_options` miscalibrate the fit on purpose."""
    rows = []
    for shape in SHAPES:
        truth = calibration_setting(prior, shape)
        fitted = calibration_setting(prior, shape, **wrong_options)
        for replicate in range(1, replicates + 1):
            ranks = rank_of_truth(truth, fitted, seed, "calibration", prior, shape, replicate)
            rows.append({"prior": prior, "shape": shape, "replicate": replicate, **ranks})
    return pd.DataFrame(rows)


def summarise(parts: Sequence[pd.DataFrame]) -> Mapping[str, pd.DataFrame]:
    histograms, tests = [], []
    for (prior, shape), cell in pd.concat(parts).groupby(["prior", "shape"], sort=False):
        status = cell["status"].value_counts()
        for quantity in QUANTITIES:
            ranks = cell[quantity].dropna().to_numpy(int)
            counts = np.bincount(ranks * BINS // (_COMPARED_DRAWS + 1), minlength=BINS)
            histograms += [(prior, shape, quantity, *entry) for entry in enumerate(counts, 1)]
            statistic = np.sum((counts - counts.mean()) ** 2) / counts.mean()
            tally = (len(cell), status.get("unconverged", 0), status.get("failed", 0))
            tests.append((prior, shape, quantity, *tally, chdtrc(BINS - 1, statistic)))
    keys = ["prior", "shape", "quantity"]
    table = pd.DataFrame(tests, columns=[*keys, "replicates", "unconverged", "failed", "p_value"])
    table["threshold"] = FALSE_ALARM / len(table)
    table["passed"] = table["p_value"] > table["threshold"]
    ranks_table = pd.DataFrame(histograms, columns=[*keys, "bin", "frequency"])
    return {"calibration": table, "calibration_ranks": ranks_table}
