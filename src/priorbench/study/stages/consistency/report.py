"""What the report shows of the check of consistency."""

import math
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from priorbench.assess.bootstrap import half_width
from priorbench.report.g_priors import G_PRIORS, REGRESSIONS, TRUTHS, line_of
from priorbench.report.numbers import with_error
from priorbench.report.style import panels
from priorbench.report.tables import Tables
from priorbench.study.stage import Plot, Table


def _by_size(table: pd.DataFrame, column: str, labels: dict[str, str]) -> pd.DataFrame:
    rows = [
        {"Truth": TRUTHS[truth], "n": f"{n:,}"}
        | {labels[row[column]]: with_error(row["mean"], row["se"], 3) for _, row in cell.iterrows()}
        for (truth, n), cell in table.groupby(["truth", "n"], sort=False)
    ]
    return pd.DataFrame(rows)


TABLES = {
    "consistency": Table(
        "Mean posterior probability of the true model over replicates, with its standard error "
        "in brackets.",
        lambda tables: _by_size(tables["consistency"], "prior", G_PRIORS),
    ),
    "consistency_glm": Table(
        "Mean posterior probability of the true model under the robust prior in a logistic and a "
        "Poisson regression, with its standard error in brackets.",
        lambda tables: _by_size(tables["consistency_glm"], "family", REGRESSIONS),
    ),
}


def ends(tables: Tables) -> dict[str, Any]:
    """The robust prior's first and last row under each truth."""
    rows = tables["consistency"].query("prior == 'robust'").sort_values("n")
    return {truth: list(cell.iloc[[0, -1]].itertuples()) for truth, cell in rows.groupby("truth")}


def closes_in(ends: dict[str, Any]) -> bool:
    """Whether each truth's probability rises, and ends above 0.9, by two standard errors."""
    return all(
        last.mean - first.mean > 2 * math.hypot(first.se, last.se) and last.mean - 2 * last.se > 0.9
        for first, last in ends.values()
    )


def glm_ends(tables: Tables) -> dict[Any, Any]:
    """The first and last row of each family and truth."""
    cells = tables["consistency_glm"].sort_values("n").groupby(["family", "truth"])
    return {key: list(cell.iloc[[0, -1]].itertuples()) for key, cell in cells}


_FAMILY_LINES = {"binomial": ("-", "o"), "poisson": ("--", "s")}


def consistency(consistency: pd.DataFrame) -> Figure:
    styles = {
        prior: line_of(prior) | {"zorder": 3 if prior == "robust" else 2, "label": G_PRIORS[prior]}
        for prior in consistency["prior"].unique()
    }
    return _against_size(consistency, "prior", styles)


def consistency_glm(consistency_glm: pd.DataFrame) -> Figure:
    styles = {
        family: line_of("robust")
        | {"linestyle": line, "marker": marker, "label": REGRESSIONS[family]}
        for family, (line, marker) in _FAMILY_LINES.items()
    }
    return _against_size(consistency_glm, "family", styles)


def _against_size(table: pd.DataFrame, column: str, styles: dict[str, dict[str, Any]]) -> Figure:
    figure, grid = panels(2, 2, 3.3, sharey=True)
    for axes, (truth, title) in zip(grid, TRUTHS.items(), strict=True):
        for name, style in styles.items():
            rows = table[(table["truth"] == truth) & (table[column] == name)]
            half = half_width(rows["se"], rows["replicates"])
            axes.errorbar(rows["n"], rows["mean"], half, linewidth=1.2, **style)
        axes.set(xscale="log", xlabel="Sample size n", ylim=(0, 1.03), title=title)
        axes.grid(axis="y")
    grid[0].set_ylabel("Mean P(true model | y)")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=7)
    return figure


FIGURES = {
    "consistency": Plot(
        "Posterior probability of the true model against the sample size: means over "
        "replicates, with 95% Monte Carlo intervals.",
        consistency,
    ),
    "consistency_glm": Plot(
        "The robust prior in a logistic and a Poisson regression: the posterior probability of "
        "the true model, as means over replicates with 95% Monte Carlo intervals.",
        consistency_glm,
    ),
}
