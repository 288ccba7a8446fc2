"""Simulation-based calibration (Talts et al. 2018).

When parameters come from the prior and data from the model, a right sampler gives the true value a
uniform rank among its draws. The intercept's flat prior leaves that true of the slopes and σ.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from priorbench.core.arrays import Floats
from priorbench.core.errors import ExactFitError, InputError, OwnCodeError, is_machine_fault
from priorbench.core.observations import Observations
from priorbench.core.seeds import named_rng, named_seed
from priorbench.data.simulated.predictors import draw_predictors
from priorbench.methods.method import Method
from priorbench.priors.parts.draws import draw_slopes
from priorbench.priors.parts.own import OwnPrior, draw_own_slopes
from priorbench.priors.parts.prior import Setting, make_setting
from priorbench.study.stages.parts.methods import Entry, method_of, own_key

SHAPES = {"p < n": (20, 6), "p > n": (8, 14)}
# The fit is tracked too: a sampler that ignored the data would give uniform ranks to the others.
QUANTITIES = ("sigma", "slope", "fit")
BINS = 10
FALSE_ALARM = 0.01  # for all tests of a study together
_COMPARED_DRAWS = 99
_PREDICTORS = {"kind": "grouped", "blocks": [3], "noise": 0.3}


def calibration_setting(prior: str, shape: str, **options: float) -> Setting:
    n, p = SHAPES[shape]
    return make_setting(prior, {"sigma_scale": 1.0, **options}, n, p, _groups(p))


def _groups(p: int) -> list[int]:
    return [j // 2 for j in range(p)]


def _truths(
    entry: Entry, shape: str, streams: list[np.random.Generator], seed: int
) -> Iterator[Any]:
    """σ and the slopes, for each replicate."""
    # An own method's options are its own, and say nothing of the prior.
    options = {} if own_key(entry) else entry["options"]
    sigmas = [np.abs(rng.standard_cauchy(1)) * options.get("sigma_scale", 1.0) for rng in streams]
    if "code" in entry:
        own = OwnPrior(entry["prior"], entry["code"])
        slopes = list(draw_own_slopes(own, options, *SHAPES[shape], np.ravel(sigmas), seed))
    else:
        setting = calibration_setting(entry["prior"], shape, **options)
        slopes = [draw_slopes(rng, setting, s)[0] for rng, s in zip(streams, sigmas, strict=True)]
    return zip(sigmas, slopes, strict=True)


def _ranks(
    method: Method, data: Observations, sigma: Floats, beta: Floats, seed: int
) -> dict[str, Any]:
    try:
        posterior = method.fit(data, seed).posterior
    except (ExactFitError, OwnCodeError) as error:
        if is_machine_fault(error):
            raise
        # A refusal depends on the data alone, so the other ranks stay uniform.
        return {"status": "failed"}
    if posterior is None or posterior.values[0].size < _COMPARED_DRAWS:
        raise InputError(
            f"{method.name} must give at least {_COMPARED_DRAWS} draws to be calibrated."
        )
    pooled = np.vstack([posterior.pooled("slopes"), posterior.dispersions])
    spaced = pooled[:, np.linspace(0, pooled.shape[1] - 1, _COMPARED_DRAWS).astype(int)]
    values = np.column_stack([np.append(beta, sigma), spaced])
    misfit = (data.y[:, None] - data.x @ values[:-1]).var(axis=0)
    tracked = {"slope": values[0], "fit": misfit}
    if posterior.dispersion:
        tracked |= {"sigma": values[-1], "fit": misfit / values[-1] ** 2}
    ranks = {name: int(np.sum(value[1:] < value[0])) for name, value in tracked.items()}
    return {"status": "ok" if posterior.converged else "unconverged", **ranks}


def calibrate(entry: Entry, replicates: int, seed: int, **wrong_options: float) -> pd.DataFrame:
    """One row of ranks for each replicate. `wrong_options` miscalibrate the fit on purpose."""
    options = ({} if own_key(entry) else {"sigma_scale": 1.0}) | entry["options"] | wrong_options
    method, rows = method_of({**entry, "options": options}, standardize=False), []
    for shape, (n, p) in SHAPES.items():
        place = seed, "calibration", entry["name"], shape
        streams = [named_rng(*place, replicate + 1) for replicate in range(replicates)]
        truths = _truths(entry, shape, streams, named_seed(*place))
        for replicate, (rng, (sigma, beta)) in enumerate(zip(streams, truths, strict=True), 1):
            x = draw_predictors(rng, n, p, _PREDICTORS)
            y = (x * beta).sum(axis=1) + sigma * rng.standard_normal(n)
            data = Observations.of(x, y, _groups(p))
            ranks = _ranks(method, data, sigma, beta, named_seed(*place, replicate))
            rows.append({"prior": entry["name"], "shape": shape, "replicate": replicate, **ranks})
    columns = ["prior", "shape", "replicate", "status", *QUANTITIES]
    return pd.DataFrame(rows, columns=columns).assign(label=entry["label"])


def summarise(parts: Sequence[pd.DataFrame]) -> Mapping[str, pd.DataFrame]:
    histograms, tests = [], []
    for (prior, shape), cell in pd.concat(parts).groupby(["prior", "shape"], sort=False):
        status = cell["status"].value_counts()
        for quantity in QUANTITIES:
            ranks = cell[quantity].dropna().to_numpy(int)
            counts = np.bincount(ranks * BINS // (_COMPARED_DRAWS + 1), minlength=BINS)
            histograms += [(prior, shape, quantity, *entry) for entry in enumerate(counts, 1)]
            expected = counts.mean() or np.nan
            statistic = np.sum((counts - expected) ** 2) / expected
            tally = (len(cell), status.get("unconverged", 0), status.get("failed", 0))
            tests.append((prior, shape, quantity, *tally, chdtrc(BINS - 1, statistic)))
    keys = ["prior", "shape", "quantity"]
    table = pd.DataFrame(tests, columns=[*keys, "replicates", "unconverged", "failed", "p_value"])
    # A method that gives no σ has no test of it. One with no fit at all fails every test.
    table = table[table["p_value"].notna() | (table["failed"] == table["replicates"])].copy()
    table["threshold"] = FALSE_ALARM / len(table)
    table["passed"] = table["p_value"] > table["threshold"]
    ranks_table = pd.DataFrame(histograms, columns=[*keys, "bin", "frequency"])
    labels = pd.concat(parts)[["prior", "label"]].drop_duplicates()
    return {"calibration": table.merge(labels), "calibration_ranks": ranks_table.merge(labels)}
