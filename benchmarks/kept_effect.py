"""Bias, coverage and RMSE of a kept effect, with and without the guard.

python benchmarks/kept_effect.py [RUNS] [DESIGN ...]

The effect of `d` is 0.5. The guard's constant was chosen on the designs of TUNING, so by default
only the others run. Each figure is followed by its Monte Carlo error.
"""

import sys
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import priorbench
from priorbench.core.seeds import named_rng

EFFECT = 0.5


class Design(NamedTuple):
    rows: int
    columns: int
    pattern: str  # of the covariates' slopes
    on_d: float  # the sd of their part in d, whose own noise has an sd of 1
    on_y: float  # the same for y
    correlation: float = 0.0  # between neighbouring covariates
    binary_d: bool = False
    binary_y: bool = False


TUNING = {
    "tune-tall-sparse": Design(200, 50, "decaying", 1.2, 1.2),
    "tune-tall-dense": Design(200, 50, "dense", 1.0, 1.0),
    "tune-wide-sparse": Design(100, 150, "decaying", 1.2, 1.2),
    "tune-wide-dense": Design(100, 150, "dense", 1.0, 1.0),
    "tune-wide-faint": Design(100, 150, "sparse", 1.5, 0.3),
    "tune-wide-strong": Design(100, 150, "dense", 1.0, 3.0),
    "tune-wide-trial": Design(100, 150, "decaying", 0.0, 1.2, binary_d=True),
    "tune-wide-dense-trial": Design(100, 150, "dense", 0.0, 1.0),
}
REPORTED = {
    "tall-sparse": Design(250, 60, "sparse", 1.0, 0.8, 0.3),
    "tall-dense": Design(250, 60, "dense", 1.3, 0.9, 0.3),
    "tall-faint": Design(250, 60, "decaying", 1.6, 0.3, 0.3),
    "tall-binary-d": Design(250, 60, "dense", 1.3, 0.9, 0.3, binary_d=True),
    "tall-trial": Design(250, 60, "decaying", 0.0, 1.0, 0.3, binary_d=True),
    "wide-sparse": Design(120, 200, "sparse", 1.0, 0.8, 0.3),
    "wide-dense": Design(120, 200, "dense", 1.3, 0.9, 0.3),
    "wide-faint": Design(120, 200, "decaying", 1.6, 0.3, 0.3),
    "wide-trial": Design(120, 200, "decaying", 0.0, 1.0, 0.3, binary_d=True),
    "binary-sparse": Design(500, 25, "sparse", 1.0, 1.0, 0.3, binary_y=True),
    "binary-dense": Design(500, 25, "dense", 1.3, 0.9, 0.3, binary_y=True),
    "binary-faint": Design(500, 25, "decaying", 1.6, 0.4, 0.3, binary_y=True),
    "binary-trial": Design(500, 25, "decaying", 0.0, 1.0, 0.3, binary_d=True, binary_y=True),
    "binary-wide": Design(100, 120, "sparse", 1.0, 1.0, 0.3, binary_y=True),
}


def simulate(design: Design, rng: np.random.Generator) -> pd.DataFrame:
    rows, places = design.rows, np.arange(design.columns)
    covariance = design.correlation ** np.abs(places - places[:, None])
    x = rng.multivariate_normal(np.zeros(len(places)), covariance, rows, method="cholesky")
    sizes = {"sparse": 1.0 * (places < 5), "decaying": 1 / (1 + places), "dense": 1.0 + 0 * places}
    slopes = rng.permutation(sizes[design.pattern]) * rng.choice([-1, 1], len(places))
    index = x @ slopes / np.sqrt(slopes @ covariance @ slopes)
    d = design.on_d * index + rng.normal(size=rows)
    d = 1.0 * (d > 0) if design.binary_d else d
    eta = EFFECT * d + design.on_y * index
    y = 1.0 * (rng.random(rows) < expit(eta)) if design.binary_y else eta + rng.normal(size=rows)
    return pd.DataFrame(x).add_prefix("x").assign(d=d, y=y)


def one_run(name: str, run: int) -> list[dict[str, object]]:
    design = (TUNING | REPORTED)[name]
    table = simulate(design, named_rng("kept effect", name, run))
    ways: dict[str, dict] = {"guard": {"keep": "d"}, "no guard": {"keep": "d", "guard": False}}
    if design.columns < design.rows:
        ways["flat"] = {"prior": "flat"}
    rows = []
    for way, settings in ways.items():
        fit = priorbench.fit(table, response="y", seed=run, cores=1, **settings)
        found = fit.summary().loc["d"]
        covers = found["lower"] <= EFFECT <= found["upper"]
        rows.append({"way": way, "error": found["mean"] - EFFECT, "covers": float(covers)})
    return rows


def figures(runs: pd.DataFrame) -> str:
    errors, covers = runs["error"], runs["covers"]
    rmse = np.sqrt(np.mean(errors**2))
    return (
        f"bias {errors.mean():6.3f} ± {errors.sem():.3f}  "
        f"coverage {covers.mean():.3f} ± {covers.sem():.3f}  "
        f"RMSE {rmse:.3f} ± {(errors**2).sem() / (2 * rmse):.3f}"
    )


def main(runs: int, names: list[str]) -> None:
    warnings.simplefilter("ignore")
    for name in names:
        found = pd.DataFrame([row for run in range(runs) for row in one_run(name, run)])
        for way, own in found.groupby("way", sort=False):
            print(f"{name:22}{way:10}{figures(own)}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200, sys.argv[2:] or list(REPORTED))
