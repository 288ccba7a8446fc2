"""The losses and the coverage in a run of accuracy.yaml.

python benchmarks/accuracy.py results/accuracy
"""

import sys

import numpy as np
import pandas as pd

import priorbench

OURS = "adaptive"


def small_slope_coverage(fit, data):
    """Of the slopes that are not zero, yet within about two standard errors, 2σ/√n, of it."""
    if data.family.name != "normal" or np.isnan(fit.lower[0]):
        return np.nan
    small = (data.beta != 0) & (np.abs(data.beta) < 2 * data.sigma / np.sqrt(len(data.y)))
    if not small.any():
        return np.nan
    return np.mean(((fit.lower <= data.beta) & (data.beta <= fit.upper))[small])


def percent_above(risks, method, rival):
    """The ratio of their mean risks, less 1, and its error by the delta method."""
    ratio = risks[method].mean() / risks[rival].mean()
    error = (risks[method] - ratio * risks[rival]).sem() / risks[rival].mean()
    return 100 * (ratio - 1), 100 * error


def losses(fits):
    """Of each method in each cell, against the best of the others."""
    for condition, cell in fits.groupby("condition", sort=False):
        risks = cell.pivot(index="replicate", columns="method", values="excess_risk")
        for method in risks:
            rival = risks.drop(columns=method).mean().idxmin()
            yield condition, method, rival, *percent_above(risks, method, rival)


def main(folder):
    fits = priorbench.load_study(folder).fits
    table = pd.DataFrame(losses(fits), columns=["condition", "method", "rival", "loss", "se"])
    print(table[table["method"] == OURS].drop(columns="method").round(1).to_string(index=False))
    for method, rows in table.groupby("method"):
        worst, error = rows.loc[rows["loss"].idxmax()], np.linalg.norm(rows["se"]) / len(rows)
        print(
            f"{method}: {len(rows)} cells, mean {rows['loss'].mean():.1f} ({error:.1f}), "
            f"worst {worst['loss']:.1f} ({worst['se']:.1f})"
        )
    measures = ["coverage", "small_slope_coverage", "prediction_coverage", "sigma_ratio"]
    ours = fits[fits["method"] == OURS].groupby("condition", sort=False)
    print(
        ours[[name for name in measures if name in fits]].agg(["mean", "sem"]).round(3).to_string()
    )
    print(fits.groupby(["method", "status"]).size().unstack(fill_value=0))


if __name__ == "__main__":
    main(sys.argv[1])
