"""Simulation-based calibration (Talts et al. 2018).

When parameters come from the prior and data from the model, a right sampler gives the true value a
uniform rank among its draws. An intercept's flat prior leaves that true of the slopes and σ.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, logsumexp

from priorbench.core.arrays import Floats
from priorbench.core.errors import ExactFitError, InputError, OwnCodeError, is_machine_fault
from priorbench.core.observations import Observations
from priorbench.core.posterior import pooled
from priorbench.core.seeds import named_seed
from priorbench.families.parts.family import Family
from priorbench.methods.method import Method
from priorbench.model.fitted_model import FittedModel
from priorbench.study.methods import Entry, method_of, own_key
from priorbench.study.stages.calibration.cases import SHAPES, Case, draw_cases, fixed_prior

# "sigma" is any family's dispersion. The fit is tracked too: a sampler that ignored the data would
# give uniform ranks to the others.
QUANTITIES = ("sigma", "slope", "fit", "cluster_sd", "slope_sd", "correlation")
_OF_CLUSTERS = QUANTITIES[3:]  # in the order of a term's rows in a summary
BINS = 10
FALSE_ALARM = 0.01  # for all tests of a study together
_COMPARED_DRAWS = 99


def _tracked(model: FittedModel, data: Observations) -> dict[str, Floats]:
    """The draws of each of the QUANTITIES that the model has."""
    posterior = model.posterior
    if model.family.is_linear:
        misfit = (data.y[:, None] - model.mean(data)).var(axis=0) / posterior.dispersions**2
    elif model.family.kind.is_timed:  # the partial likelihood, of times that have no ties
        eta, times = model.linear_predictor(data), data.response.denominator
        events = np.flatnonzero(data.y)
        misfit = np.sum([logsumexp(eta[times >= times[i]] - eta[i], axis=0) for i in events], 0)
    else:
        with np.errstate(all="ignore"):
            misfit = -model.log_likelihood(data).sum(axis=0)
    tracked = {"slope": pooled(posterior.slopes[0]), "fit": misfit}
    if posterior.auxiliary:
        tracked["sigma"] = posterior.dispersions
    for term in posterior.random_effects:
        tracked |= dict(zip(_OF_CLUSTERS, map(pooled, term.scalars.values()), strict=False))
    return tracked


def _ranks(method: Method, case: Case, seed: int) -> dict[str, Any]:
    data, family = case.data, method.family
    try:
        posterior = method.fit(data, seed).posterior
    except (ExactFitError, OwnCodeError) as error:
        if is_machine_fault(error):
            raise
        # A refusal depends on the data alone, so the other ranks stay uniform.
        return {"status": "failed"}
    if posterior is None or posterior.size < _COMPARED_DRAWS:
        raise InputError(
            f"{method.name} must give at least {_COMPARED_DRAWS} draws to be calibrated."
        )
    spaced = np.linspace(0, posterior.size - 1, _COMPARED_DRAWS).astype(int)
    drawn = _tracked(FittedModel(family, posterior.chosen(spaced)), data)
    # A user's method may give no σ, and is then compared without it.
    truth = case.truth if posterior.auxiliary else replace(case.truth, auxiliary={})
    true = _tracked(FittedModel(family, truth), data)
    # Separated data give a likelihood of 1 to the last digit, and ties are split at random.
    rng = np.random.default_rng(seed)
    ranks = {
        name: int(np.sum(values < true[name]) + rng.integers(1 + np.sum(values == true[name])))
        for name, values in drawn.items()
    }
    return {"status": "ok" if posterior.convergence.converged else "unconverged", **ranks}


def calibrate(
    entry: Entry, replicates: int, seed: int, family: str = "normal", **wrong_options: float
) -> pd.DataFrame:
    """One row of ranks for each replicate. `wrong_options` miscalibrate the fit on purpose."""
    fixed = {} if own_key(entry) else fixed_prior(Family.named(family))
    options, rows = fixed | entry["options"] | wrong_options, []
    method = method_of({**entry, "options": options}, Family.named(family), standardize=False)
    for shape in SHAPES:
        place = [seed, "calibration", entry["name"], shape]
        if family != "normal":
            place.append(family)
        for replicate, case in enumerate(
            draw_cases(entry, method.family, shape, replicates, *place), 1
        ):
            ranks = _ranks(method, case, named_seed(*place, replicate))
            rows.append({"prior": entry["name"], "shape": shape, "replicate": replicate, **ranks})
    columns = ["prior", "shape", "replicate", "status", *QUANTITIES]
    return pd.DataFrame(rows, columns=columns).assign(label=entry["label"], family=family)


def calibrate_each(settings: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    return pd.concat(calibrate(**arguments) for arguments in settings)


def summarise(parts: Sequence[pd.DataFrame]) -> Mapping[str, pd.DataFrame]:
    histograms, tests = [], []
    keys = ["prior", "family", "shape", "quantity"]
    absent = [name for name in _OF_CLUSTERS if all(part[name].isna().all() for part in parts)]
    quantities = [name for name in QUANTITIES if name not in absent]
    for place, cell in pd.concat(parts).groupby(keys[:-1], sort=False):
        status = cell["status"].value_counts()
        for quantity in quantities:
            ranks = cell[quantity].dropna().to_numpy(int)
            counts = np.bincount(ranks * BINS // (_COMPARED_DRAWS + 1), minlength=BINS)
            histograms += [(*place, quantity, *entry) for entry in enumerate(counts, 1)]
            tally = (len(cell), status.get("unconverged", 0), status.get("failed", 0))
            tests.append((*place, quantity, *tally))
    tallies = pd.DataFrame(tests, columns=[*keys, "replicates", "unconverged", "failed"])
    ranks_table = pd.DataFrame(histograms, columns=[*keys, "bin", "frequency"])
    labels = pd.concat(parts)[["prior", "label"]].drop_duplicates()
    return {
        "calibration": uniformity_tests(tallies, ranks_table).merge(labels),
        "calibration_ranks": ranks_table.merge(labels),
    }


def uniformity_tests(tallies: pd.DataFrame, ranks: pd.DataFrame) -> pd.DataFrame:
    """Each histogram's χ² test, beside the counts of its fits."""
    keys = ["prior", "family", "shape", "quantity"]
    p_values = ranks.groupby(keys, sort=False)["frequency"].agg(p_value=_chi_squared).reset_index()
    table = p_values[keys].merge(tallies, how="left").assign(p_value=p_values["p_value"])
    # A method that gives no σ has no test of it. One with no fit at all fails every test.
    table = table[table["p_value"].notna() | (table["failed"] == table["replicates"])].copy()
    table["threshold"] = FALSE_ALARM / len(table)
    table["passed"] = table["p_value"] > table["threshold"]
    return table


def _chi_squared(counts: pd.Series) -> float:
    expected = counts.mean() or np.nan
    return float(chdtrc(BINS - 1, np.sum((counts.to_numpy() - expected) ** 2) / expected))
