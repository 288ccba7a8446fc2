"""What the report shows of the aircraft fit."""

import math
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.numbers import fixed, with_error
from priorbench.report.plots.fit import draw_residuals
from priorbench.report.style import GREY, INK, WIDTH, panels
from priorbench.report.tables import Tables, listing
from priorbench.study.stage import Plot, Table


def _posterior(tables: Tables) -> pd.DataFrame:
    rows = tables["aircraft_posterior"]
    order = rows.groupby(["scale", "term"], sort=False).ngroup()
    return listing(
        rows.iloc[order.argsort(kind="stable")],
        {
            "Parameter": lambda row: row.term if row.scale == "beta" else f"exp({row.term})",
            "Source": lambda row: "textbook" if row.source == "textbook" else "ours",
            "Mean": lambda row: fixed(row.mean, 3),
            "sd": lambda row: fixed(row.sd, 3),
            "MC error": lambda row: fixed(row.mcse, 4 if row.source == "textbook" else 5),
            "2.5%": lambda row: fixed(row.lower, 3),
            "Median": lambda row: fixed(row.median, 3),
            "97.5%": lambda row: fixed(row.upper, 3),
            "Geometric mean": lambda row: fixed(row.geometric_mean, 3),
            "ESS": lambda row: fixed(row.ess, 0),
        },
    )


def _dic(tables: Tables) -> pd.DataFrame:
    rows = tables["aircraft_dic"].sort_values("exact_dic")
    return listing(
        rows,
        {
            "Predictors": lambda row: row.model,
            "DIC by quadrature": lambda row: fixed(row.exact_dic, 3),
            "Its error": lambda row: f"{row.exact_error:.0e}",
            "Above the best": lambda row: fixed(row.exact_dic - rows["exact_dic"].min(), 3),
            "DIC from draws (MC error)": lambda row: with_error(row.dic, row.dic_mcse, 2),
            "Effective parameters": lambda row: fixed(row.p_d),
            "Posterior probability": lambda row: fixed(row.probability, 4),
            "Sampler": lambda row: row.note or "converged",
        },
    )


def _check(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["aircraft_check"],
        {
            "Statistic": lambda row: row.statistic,
            "Observed": lambda row: fixed(row.observed, 1),
            "Replicated mean": lambda row: fixed(row.replicated, 1),
            "p (MC error)": lambda row: with_error(row.p_value, row.mcse, 3),
        },
    )


TABLES = {
    "aircraft_posterior": Table(
        "The posterior of the aircraft regression beside the textbook's table. The textbook's "
        "ESS is the one its own Monte Carlo errors imply. Its last column, headed harmonic "
        "there, is the geometric mean.",
        _posterior,
    ),
    "aircraft_dic": Table(
        "DIC of the eight submodels, best first, and their posterior probabilities under the "
        "robust prior. Each has an intercept.",
        _dic,
    ),
    "aircraft_check": Table(
        "Posterior predictive check of the full model. p is the probability that replicated "
        "data exceed the observed statistic, with ties counted half; values near 0 or 1 show "
        "misfit.",
        _check,
    ),
    "aircraft_counts": Table("Missions by number of damaged locations, observed and replicated."),
    "aircraft_residuals": Table("Residuals of the aircraft regression."),
}
# What tells each claim's row from the others of its table.
CELLS_OF_CLAIMS = {
    "aircraft_dic": ["bombload"],
    "aircraft_only_bombload": ["bombload", "ours"],
    "aircraft_a6_twice": ["exp(type)", "ours"],
    "aircraft_a6_79": ["exp(type)", "ours"],
    "aircraft_ton": ["exp(bombload)", "ours"],
    "aircraft_year": ["exp(airexp)", "ours"],
}


def facts(tables: Tables) -> dict[str, Any]:
    rows = {(r.source, r.scale, r.term): r for r in tables["aircraft_posterior"].itertuples()}
    ours = {term: row for (*kind, term), row in rows.items() if kind == ["priorbench", "beta"]}
    theirs = {term: rows["textbook", "beta", term] for term in ours}
    ranked = list(tables["aircraft_dic"].sort_values("exact_dic").itertuples())
    check = tables["aircraft_check"]
    return {
        "beta": ours,
        "ratio": {term: rows["priorbench", "exp_beta", term] for term in ours},
        "certain": [term for term, row in list(ours.items())[1:] if row.lower * row.upper > 0],
        "year": [math.exp(12 * getattr(ours["airexp"], end)) for end in ("mean", "lower", "upper")],
        "textbook_ess": sorted(row.ess for row in theirs.values()),
        "textbook_gap": max(
            abs(row.mean - theirs[term].mean) / math.hypot(row.mcse, theirs[term].mcse)
            for term, row in ours.items()
        ),
        "dic": ranked,
        "likeliest": max(ranked, key=lambda row: row.probability),
        "inclusion": {
            term: sum(row.probability for row in ranked if term in row.model.split(" + "))
            for term in list(ours)[1:]
        },
        "close_models": sum(row.exact_dic - ranked[0].exact_dic < 2 for row in ranked),
        "misfits": list(check.loc[(check["p_value"] - 0.5).abs() > 0.475, "statistic"]),
    }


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
