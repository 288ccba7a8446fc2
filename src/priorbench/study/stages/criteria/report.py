"""What the report shows of the criteria."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.g_priors import G_PRIORS, line_of
from priorbench.report.numbers import MISSING, fixed
from priorbench.report.style import GREY, INK, panels
from priorbench.report.tables import Tables, listing
from priorbench.study.stage import Plot, Table


def _verdict(passed: bool) -> str:
    return "pass" if passed else "FAIL"


def _criteria(tables: Tables) -> pd.DataFrame:
    matrix = pd.DataFrame(
        {"Criterion": f"{number}. {name}"}
        | {G_PRIORS[row.prior]: _verdict(row.passed) for row in cell.itertuples()}
        for (number, name), cell in tables["criteria"].groupby(["number", "criterion"])
    )
    return matrix.fillna(MISSING)


def _evidence(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["criteria_evidence"].query("prior == 'robust' or not passed"),
        {
            "Criterion": lambda row: row.number,
            "Prior": lambda row: G_PRIORS[row.prior],
            "Verdict": lambda row: _verdict(row.passed),
            "Evidence": lambda row: row.evidence,
        },
    )


def _properties(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["robust_properties"],
        {
            "Property": lambda row: row.property,
            "Setting": lambda row: row.setting,
            "Theory": lambda row: f"{row.theory:g}",
            "Measured": lambda row: fixed(row.measured, 4),
            "Verdict": lambda row: _verdict(row.passed),
        },
    )


TABLES = {
    "criteria": Table(
        "The seven criteria, checked numerically. A dash marks a check that was not run: the "
        "last two priors are there only as contrasts.",
        _criteria,
    ),
    "criteria_evidence": Table(
        "The evidence for the robust prior and for every failure. The CSV file has it for all "
        "the checks.",
        _evidence,
    ),
    "robust_properties": Table(
        "The robust prior against theory: B is unbounded exactly when n ≥ k₀ + k + 2a, and the "
        "prior density falls as a Student t's with 2a degrees of freedom, with exponent k + 2a.",
        _properties,
    ),
    "criteria_curves": Table("The curves in the figures on the criteria and on the robust prior."),
}


def label(prior: str) -> str:
    return G_PRIORS[prior]


def criteria(criteria_curves: pd.DataFrame) -> Figure:
    settings: dict[str, dict[str, Any]] = {
        "vague": {
            "title": "1. A normal prior made vague",
            "xlabel": "g",
            "ylabel": "log B at Q = 0.5",
        },
        "sparse": {"title": "2. Sparse truth", "xlabel": "n", "ylabel": "P(true model | y)"},
        "no_effect": {"title": "2. Null truth", "xlabel": "n", "ylabel": "P(true model | y)"},
        "information": {
            "title": "3. Towards a perfect fit",
            "xlabel": "−log₁₀ Q",
            "ylabel": "log B",
        },
        "intrinsic": {
            "title": "4. The prior as n grows",
            "xlabel": "n",
            "ylabel": "Density at β = σ",
            "yscale": "log",
        },
    }
    figure, grid = panels(len(settings) + 1, 3, 2.7)
    for axes, (panel, labels) in zip(grid, settings.items(), strict=False):
        for prior, rows in criteria_curves[criteria_curves["panel"] == panel].groupby(
            "series", sort=False
        ):
            style = {**line_of(prior), "zorder": 3 if prior == "robust" else 2, "linewidth": 1.1}
            axes.errorbar(rows["x"], rows["y"], 1.96 * rows["se"], label=G_PRIORS[prior], **style)
        axes.set(xscale="log", **labels)
    grid[0].axhline(0, color=GREY, linewidth=0.8, linestyle="--")
    grid[3].set_ylim(bottom=-2)
    grid[-1].legend(*grid[1].get_legend_handles_labels(), loc="center")
    grid[-1].set_axis_off()
    return figure


def robust_prior(criteria_curves: pd.DataFrame) -> Figure:
    constants = {"a": "a", "b": "b", "rho": "ρ"}
    settings: dict[str, dict[str, Any]] = {
        key: {"title": f"The effect of {name}", "xlabel": name, "ylabel": "log B", "xscale": "log"}
        for key, name in constants.items()
    }
    settings["threshold"] = {
        "title": "The threshold, for a = 2",
        "xlabel": "−log₁₀ Q",
        "ylabel": "log B",
    }
    settings["tails"] = {
        "title": "Student tails",
        "xlabel": "|β| / σ",
        "ylabel": "log₁₀ prior density",
        "xscale": "log",
    }
    figure, grid = panels(len(settings), 3, 2.6)
    for axes, (panel, labels) in zip(grid, settings.items(), strict=True):
        series = criteria_curves[criteria_curves["panel"] == panel].groupby("series", sort=False)
        for (name, rows), line in zip(series, ("-", "--", ":"), strict=True):
            axes.plot(rows["x"], rows["y"], line, color=INK, label=name)
        axes.set(**labels)
        if panel == "a":
            axes.set_ymargin(0.4)
        # The three constants share one legend.
        if panel not in ("b", "rho"):
            axes.legend(fontsize=8)
    return figure


FIGURES = {
    "criteria": Plot(
        "The limits behind criteria 1 to 4. Bars are 95% Monte Carlo intervals; the other "
        "panels are exact. In the third criterion n = k₀ + k + 1, and curves that keep rising "
        "pass.",
        criteria,
    ),
    "robust_prior": Plot(
        "Top: the log Bayes factor for n = 50 and k = 3 as one constant of the robust prior "
        "moves from its default. Bottom: B is bounded one observation below the threshold, "
        "grows slowly at it and fast above it; and the prior's tails are straight lines on "
        "these axes.",
        robust_prior,
    ),
}
