"""Bias, coverage and RMSE of slopes after imputation.

python benchmarks/imputation.py [RUNS] [CASE ...]

There are 300 rows, and three columns have gaps at once. A third of `x` is lost, more often where
the response is high; `z`, which is correlated with it, loses 15% at random, and the factor `g` 10%.
The slope of x is 1, and so is that of any term that a case adds to it. "moved" is the mean change
from the fit of the table before any value was lost. Each figure has its Monte Carlo error.
"""

import sys
import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

import priorbench
from priorbench.core.seeds import named_rng

ROWS, GROUPS, FURTHER = 300, 50, 52


class Case(NamedTuple):
    terms: str = ""  # besides x, z and g
    shape: str = "normal"  # of x
    family: str = "normal"
    prior: str = "flat"
    reported: tuple[str, ...] = ("x",)


CASES = {
    "normal": Case(),
    "square": Case("+ I(z**2)", reported=("x", "I(z ** 2)")),
    "product": Case("+ x:z", reported=("x", "x:z")),
    "other-product": Case("+ w1*w2"),
    "dense": Case("+ ."),
    "student": Case(family="student"),
    "skewed": Case(shape="log-normal"),
    "counts": Case(shape="counts"),
    "bounded": Case(shape="bounded"),
    "rare": Case(shape="rare"),
    "total": Case("+ total + w1", prior="adaptive"),
    "binary": Case(family="binomial"),
    "poisson": Case(family="poisson"),
    "groups": Case("+ (1 | site)"),
    "kept": Case("+ .", prior="adaptive"),
}


def simulate(name: str, rng: np.random.Generator) -> pd.DataFrame:
    case, site = CASES[name], np.arange(ROWS) % GROUPS
    z, noise, g = rng.normal(size=ROWS), rng.normal(size=ROWS), rng.choice([*"abc"], ROWS)
    w = rng.normal(size=(ROWS, FURTHER))
    index = w.sum(axis=1) / np.sqrt(FURTHER)
    shared = {"groups": rng.normal(size=GROUPS)[site], "kept": index}.get(name)
    noise = noise if shared is None else (noise + shared) / np.sqrt(2)
    score = 0.5 * z + np.sqrt(0.75) * noise
    x = {
        "normal": score,
        "log-normal": np.exp(score),
        "counts": stats.poisson.ppf(stats.norm.cdf(score), 1.0),
        "bounded": 3 * stats.beta.ppf(stats.norm.cdf(score), 0.5, 0.5),
        "rare": 1.0 * (score > 1.28),
    }[case.shape]
    added = {
        "square": z**2,
        "product": x * z,
        "other-product": 2 * w[:, 1] * w[:, 2],
        "dense": 3 * index,
        "kept": index,
        "groups": rng.normal(size=GROUPS)[site],
    }
    eta = x + 0.5 * z + 0.5 * (g == "c") + added.get(name, 0.0)
    y = {
        "normal": eta + rng.normal(size=ROWS),
        "student": eta + rng.standard_t(4, ROWS) + np.append([50, -50], np.zeros(ROWS - 2)),
        "binomial": 1.0 * (rng.random(ROWS) < expit(eta)),
        "poisson": rng.poisson(np.exp(np.minimum(eta - 0.5, 20))),
    }[case.family]
    table = pd.DataFrame(w).add_prefix("w").assign(y=y, x=x, z=z, g=g)
    extra = {"total": {"total": x + z + w[:, 1]}, "groups": {"site": site}}
    return table.assign(**extra.get(name, {}))


def with_gaps(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    height = stats.norm.ppf(table["y"].rank() / (len(table) + 1))
    chances = {"x": expit(-0.85 + height), "z": 0.15, "g": 0.1}
    lost = {name: rng.random(len(table)) < chance for name, chance in chances.items()}
    if "total" in table:
        lost["total"] = lost["x"] | lost["z"]
    return table.assign(**{name: table[name].mask(rows) for name, rows in lost.items()})


def one_run(name: str, run: int) -> list[dict[str, object]]:
    case, rng = CASES[name], named_rng("imputation", name, run)
    whole = simulate(name, rng)
    settings: dict[str, Any] = {"formula": f"y ~ x + z + g {case.terms}", "family": case.family}
    settings |= {"prior": case.prior, "keep": ["x"] * (name == "kept"), "seed": run, "cores": 1}
    before = priorbench.fit(whole, **settings).summary()
    after = priorbench.fit(with_gaps(whole, rng), **settings, impute=True, ess=100).summary()
    return [
        {
            "slope": slope,
            "bias": after.loc[slope, "mean"] - 1,
            "moved": after.loc[slope, "mean"] - before.loc[slope, "mean"],
            "coverage": float(after.loc[slope, "lower"] <= 1 <= after.loc[slope, "upper"]),
        }
        for slope in case.reported
    ]


def main(runs: int, names: list[str]) -> None:
    warnings.simplefilter("ignore")
    for name in names:
        found = pd.DataFrame([row for run in range(runs) for row in one_run(name, run)])
        for slope, own in found.groupby("slope", sort=False):
            figures = [
                f"{column} {own[column].mean():6.3f} ± {own[column].sem():.3f}"
                for column in ("bias", "moved", "coverage")
            ]
            squares = own["bias"] ** 2
            rmse = np.sqrt(squares.mean())
            figures.append(f"RMSE {rmse:.3f} ± {squares.sem() / (2 * rmse):.3f}")
            print(f"{name:14}{slope:10}", *figures, sep="  ", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 60, sys.argv[2:] or list(CASES))
