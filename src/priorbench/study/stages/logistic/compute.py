"""Simulated logistic regressions on independent standard normal predictors."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from priorbench.assess.bootstrap import bootstrap_median
from priorbench.assess.estimate import stored_form
from priorbench.core.errors import InputError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Sampling
from priorbench.core.seeds import named_seed
from priorbench.data.simulated.replicate import Replicate
from priorbench.data.simulated.scenarios import Scenario
from priorbench.families.parts.family import Family
from priorbench.methods.method import Method
from priorbench.methods.registry import make_method

# The training rows and the slopes.
DESIGNS = {
    "Modest effects": (100, [1, -1, 0.5, -0.5, 0, 0, 0, 0]),
    "One huge effect": (100, [10, -1, 0.5, -0.5, 0, 0, 0, 0]),
}
WEAK = 25, [3, -3, 2, *[0] * 12]
ITERATIONS = 4000
LABELS = {"normal": "Normal", "t": "Student t", "cauchy": "Cauchy"}
LABELS |= {"horseshoe": "Horseshoe", "regularized_horseshoe": "Regularized horseshoe"}
_BINOMIAL = Family.named("binomial")
_RATIO = ["ratio", "ratio_se", "ratio_lower", "ratio_upper"]


def methods() -> dict[str, Method]:
    sampling = Sampling(max_iterations=ITERATIONS, cores=1)
    return {name: make_method(name, family=_BINOMIAL, sampling=sampling) for name in LABELS}


def analyse(replicates: int, seed: int) -> dict[str, pd.DataFrame]:
    tails = [row for name in DESIGNS for row in _tails(name, replicates, seed)]
    return {
        "logistic_tails": pd.DataFrame(tails),
        "logistic_stability": pd.DataFrame(_stability(replicates, seed)),
    }


def _samples(name: str, n: int, beta: Sequence[float], count: int, seed: int) -> list[Replicate]:
    design = {"beta": beta, "n_train": n, "n_test": 500, "predictors": {"kind": "independent"}}
    scenario = Scenario(seed, f"logistic {name}", design, _BINOMIAL)
    return [scenario.make(replicate + 1) for replicate in range(count)]


def _fits(prior: str, samples: list[Replicate], *names: object) -> list[Fitted | None]:
    """None for a sample that cannot be fitted, as when it has one outcome only."""
    method, fits = methods()[prior], list[Fitted | None]()
    for number, data in enumerate(samples):
        try:
            seed = named_seed(*names, prior, number)
            fits.append(method.fit(Observations.of(data.x, data.y), seed))
        except InputError:
            fits.append(None)
    return fits


def _row(
    prior: str, fits: list[Fitted | None], own: np.ndarray, other: np.ndarray, *names: object
) -> dict[str, object]:
    """A prior's median, and its median ratio to the reference's value on the same data."""
    usable = np.isfinite(own / other)
    median = bootstrap_median(own[usable], *names, prior)
    ratio = bootstrap_median((own / other)[usable], *names, prior)
    return {
        "label": LABELS[prior],
        "median": median.median,
        "se": median.se,
        **dict(zip(_RATIO, ratio, strict=True)),
        "fits": len(fits),
        "failed": fits.count(None),
        "unconverged": sum(not fit.converged for fit in fits if fit),
        "separated": sum("separation" in dict(fit.cautions) for fit in fits if fit),
    }


def _tails(name: str, replicates: int, seed: int) -> list[dict[str, object]]:
    samples, rows, losses = _samples(name, *DESIGNS[name], replicates, seed), [], {}
    for prior in ("normal", "t", "cauchy"):
        fits = _fits(prior, samples, seed, name)
        losses[prior] = -np.array(
            [
                stored_form(fit, data, seed)["log_score"] if fit else math.nan
                for fit, data in zip(fits, samples, strict=True)
            ]
        )
        rows.append(
            {"design": name} | _row(prior, fits, losses[prior], losses["normal"], seed, name)
        )
    return rows


def _stability(replicates: int, seed: int) -> list[dict[str, object]]:
    samples, rows, gaps = _samples("weak", *WEAK, replicates, seed), [], {}
    for prior in ("regularized_horseshoe", "horseshoe"):
        first, second = (_fits(prior, samples, seed, "weak", run) for run in (1, 2))
        gaps[prior] = np.array([*map(_gap, first, second)])
        rows.append(_row(prior, first + second, gaps[prior], gaps["regularized_horseshoe"], seed))
    return rows


def _gap(first: Fitted | None, second: Fitted | None) -> float:
    """The distance between two runs' posterior means of the slopes, over the size of their mean."""
    if not (first and second):
        return math.nan
    one, other = first.coefficients[1:], second.coefficients[1:]
    return float(2 * np.linalg.norm(one - other) / np.linalg.norm(one + other))
