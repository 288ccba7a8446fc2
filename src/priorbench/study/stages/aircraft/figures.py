"""The aircraft-damage regression."""

import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.plots.fit import draw_residuals
from priorbench.report.style import GREY, INK, WIDTH, panels
from priorbench.study.stage import Plot


def aircraft(aircraft_posterior: pd.DataFrame, aircraft_counts: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.6), layout="constrained")
    left, right = figure.subfigures(1, 2, squeeze=False)[0]
    terms = aircraft_posterior[aircraft_posterior["scale"] == "beta"].groupby("term", sort=False)
    for axes, (term, rows) in zip(left.subplots(len(terms), 1), terms, strict=True):
        for height, (row, colour) in enumerate(zip(rows.itertuples(), (INK, GREY), strict=True)):
            axes.plot([row.lower, row.upper], [height, height], color=colour)
            axes.plot(row.mean, height, "os"[height], color=colour, markersize=4)
        axes.axvline(0, color=GREY, linewidth=0.8, linestyle="--")
        axes.set_yticks([0, 1], ["Ours", "Textbook"])
        axes.set(ylim=(1.7, -0.7), title=term)
        axes.tick_params(axis="y", length=0)
        axes.locator_params(axis="x", nbins=5)
    axes, counts = right.subplots(), aircraft_counts
    axes.bar(counts["damage"], counts["observed"], color="#CCCCCC", label="Observed")
    axes.vlines(counts["damage"], counts["lower"], counts["upper"], color=INK)
    axes.plot(counts["damage"], counts["expected"], "o", color=INK, label="Replicated, 90% range")
    labels = [*map(str, counts["damage"].iloc[:-1]), f"{counts['damage'].iloc[-1]}+"]
    axes.set_xticks(counts["damage"], labels)
    axes.set(xlabel="Damaged locations", ylabel="Missions", title="Posterior predictive check")
    axes.legend()
    slopes = (
        f"{term} {rows['mean'].iloc[0]:.2g} against {rows['mean'].iloc[1]:.2g}"
        for term, rows in terms
    )
    inside = counts["observed"].between(counts["lower"], counts["upper"]).sum()
    figure.set_label(
        f"Our means against the textbook's: {'; '.join(slopes)}. Of {len(counts)} observed "
        f"frequencies of damage, {inside} lie in the 90% range of the replicated ones."
    )
    return figure


def aircraft_residuals(aircraft_residuals: pd.DataFrame) -> Figure:
    kinds = {
        kind: f"{kind.capitalize()} residual"
        for kind in ("response", "pearson", "working", "deviance")
    }
    figure, grid = panels(len(kinds) + 1, 3, 2.4)
    draw_residuals(grid, aircraft_residuals, kinds)
    ranges = (
        f"{name}s run from {aircraft_residuals[kind].min():.2g} to "
        f"{aircraft_residuals[kind].max():.2g}."
        for kind, name in kinds.items()
    )
    figure.set_label(" ".join(ranges))
    return figure


FIGURES = {
    "aircraft": Plot(
        "Left: posterior means and 95% intervals of the coefficients. Right: the observed "
        "distribution of damage against data replicated from the posterior.",
        aircraft,
    ),
    "aircraft_residuals": Plot(
        "The four kinds of residual of the full model at the posterior mean, and a normal plot "
        "of the deviance residuals. The bands come from the small counts.",
        aircraft_residuals,
    ),
}
