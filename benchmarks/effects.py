"""The generators of effects.yaml. Each truth is the effect averaged over the table's own rows."""

import numpy as np
import pandas as pd
from scipy.special import expit

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(40)


def covariates(rng, n, p=8):
    x = rng.standard_normal((n, p))
    arm = (rng.random(n) < expit(0.8 * x[:, 0] - 0.5 * x[:, 1])).astype(int)
    return x, pd.DataFrame(x, columns=[f"x{j + 1}" for j in range(p)]).assign(arm=arm)


def with_truth(table, untreated, treated):
    difference, ratio = treated.mean() - untreated.mean(), treated.mean() / untreated.mean()
    return {"table": table, "truth": {"difference": difference, "ratio": ratio}}


def binary(rng, interaction=0.0, sd=0.0):
    x, table = covariates(rng, 400)
    base, effect = -0.8 + 0.8 * x[:, 0] - 0.4 * x[:, 1], 0.7 + interaction * x[:, 0]
    centre = np.arange(400) % 20
    eta = base + effect * table["arm"] + sd * rng.standard_normal(20)[centre]
    table["y"] = (rng.random(400) < expit(eta)).astype(int)
    if sd:
        table["centre"] = centre
    risks = (
        expit(e[:, None] + sd * NODES) @ WEIGHTS / WEIGHTS.sum() for e in (base, base + effect)
    )
    return with_truth(table, *risks)


def counts(rng):
    x, table = covariates(rng, 250)
    table["time"] = rng.uniform(0.5, 2, 250)
    untreated = table["time"] * np.exp(0.4 * x[:, 0] - 0.3 * x[:, 1])
    table["y"] = rng.poisson(untreated * np.exp(0.3 * table["arm"]))
    return with_truth(table, untreated, untreated * np.exp(0.3))


def bent(rng):
    """The confounder acts on both the treatment and the outcome through a U."""
    x, table = covariates(rng, 300)
    u = np.abs(x[:, 0]) ** 1.5 - 0.86
    table["arm"] = (rng.random(300) < expit(1.2 * u)).astype(int)
    untreated = 10 + u + 0.5 * x[:, 1]
    table["y"] = untreated + 0.5 * table["arm"] + rng.standard_normal(300)
    return with_truth(table, untreated, untreated + 0.5)
