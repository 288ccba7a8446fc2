"""Firth's correction for Poisson regression, and the sparse counts that it was tested on."""

import numpy as np
import pandas as pd
from scipy import optimize, stats

CUTS, CORRELATION = np.array([1.28, 0.35]), 0.5
FOLLOW_UP, BETA2, MEAN_COUNT = 1.6, 0.69, 0.1
FEWEST = 3  # events, and ones in each column
LATENT = np.array([[1, CORRELATION], [CORRELATION, 1]])
BOTH = stats.multivariate_normal(cov=LATENT).cdf(-CUTS, rng=0)
HALF_CHI_SQUARE = stats.chi2.ppf(0.95, 1) / 2


def intercept_for(beta1):
    """That at which the mean count is MEAN_COUNT."""
    first, second = stats.norm.sf(CUTS)
    shares = np.array([1 - first - second + BOTH, first - BOTH, second - BOTH, BOTH])
    mean_rate = shares @ np.exp([0, beta1, BETA2, beta1 + BETA2])
    mean_follow_up = FOLLOW_UP / -np.expm1(-FOLLOW_UP)
    return np.log(MEAN_COUNT / (mean_rate * mean_follow_up))


def sparse_counts(rng, beta1, n=60):
    intercept = intercept_for(beta1)
    while True:
        x = (rng.multivariate_normal([0, 0], LATENT, n, method="cholesky") > CUTS).astype(int)
        time = rng.poisson(FOLLOW_UP, n)
        while (zero := time == 0).any():
            time[zero] = rng.poisson(FOLLOW_UP, zero.sum())
        rate = np.exp(intercept + x @ [beta1, BETA2])
        # The source also drew counts without the offset, and asked enough events of both.
        y, without_offset = rng.poisson(rate * time), rng.poisson(rate)
        is_enough = min(y.sum(), without_offset.sum(), *x.sum(axis=0)) >= FEWEST
        if is_enough and np.linalg.matrix_rank(x - x.mean(axis=0)) == 2:
            table = pd.DataFrame({"y": y, "x1": x[:, 0], "x2": x[:, 1], "time": time})
            return {"table": table, "truth": {"x1": beta1}}


def firth(table, rng):
    """The penalised estimate of x1's slope, and its interval from the profile."""
    patterns = table.groupby(["x1", "x2"], as_index=False)[["y", "time"]].sum()
    x = np.column_stack([np.ones(len(patterns)), patterns["x1"], patterns["x2"]])
    y, offset = patterns["y"].to_numpy(), np.log(patterns["time"].to_numpy())
    best, height = _maximum(x, y, offset, np.array([np.log(MEAN_COUNT), 0, 0]), [0, 1, 2])

    def above_cut(slope):
        start = np.array([best[0], slope, best[2]])
        return _maximum(x, y, offset, start, [0, 2])[1] - height + HALF_CHI_SQUARE

    ends = []
    for step in (-1.0, 1.0):
        while above_cut(best[1] + step) > 0:
            step *= 2
        ends.append(optimize.brentq(above_cut, best[1], best[1] + step, xtol=1e-6))
    return {"estimates": {"x1": best[1]}, "lower": {"x1": ends[0]}, "upper": {"x1": ends[1]}}


def _maximum(x, y, offset, beta, free):
    """Of the log likelihood plus half the log determinant of the information, by scoring."""
    for _ in range(500):
        eta = offset + x @ beta
        mean = np.exp(eta)
        information = x.T @ (mean[:, None] * x)
        leverage = mean * np.sum(x * np.linalg.solve(information, x.T).T, axis=1)
        score = x[:, free].T @ (y + leverage / 2 - mean)
        curvature = x[:, free].T @ ((mean + leverage / 2)[:, None] * x[:, free])
        step = np.linalg.solve(curvature, score)
        if np.abs(step).max() < 1e-7:
            return beta, y @ eta - mean.sum() + np.linalg.slogdet(information)[1] / 2
        beta[free] += step / max(1, np.abs(step).max())
    raise RuntimeError("The penalised likelihood has no maximum within 500 steps.")
