"""What the report shows of the worked examples."""

import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.alt_text import lowest_and_highest
from priorbench.report.numbers import fixed, with_interval
from priorbench.report.plots.selection import draw_selection, height_for
from priorbench.report.style import GREY, INK, WIDTH, panels
from priorbench.report.tables import Tables, listing
from priorbench.study.stage import Plot, Table

_PRIORS = {"flat": "Flat", "g": "Zellner’s g = n", "nig": "Normal-inverse-gamma"}


def _inclusion(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["example_inclusion"],
        {
            "Data": lambda row: row.example,
            "Variable": lambda row: row.variable,
            "Inclusion, Scott–Berger": lambda row: fixed(row.inclusion, 3),
            "Inclusion, uniform": lambda row: fixed(row.inclusion_uniform, 3),
            "Averaged coefficient": lambda row: fixed(row.mean, 3),
        },
    )


def _models(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["example_models"].groupby("example").head(3),
        {
            "Data": lambda row: row.example,
            "Model": lambda row: row.variables,
            "Probability": lambda row: fixed(row.probability, 4),
            "log B": lambda row: fixed(row.log_bf),
        },
    )


def _linear(tables: Tables) -> pd.DataFrame:
    return pd.DataFrame(
        {"Prior": _PRIORS[prior]}
        | {
            row.parameter: with_interval(row.mean, row.lower, row.upper)
            for row in cell.itertuples()
        }
        for prior, cell in tables["linear_posterior"].groupby("prior", sort=False)
    )


TABLES = {
    "example_inclusion": Table(
        "Exact inclusion probabilities under the robust prior, for two priors over models, and "
        "the model-averaged coefficients under the first.",
        _inclusion,
    ),
    "example_models": Table(
        "The three best models under the Scott–Berger prior, with their log Bayes factors "
        "against the null.",
        _models,
    ),
    "linear_posterior": Table(
        "The exact posterior of Hald's y on x1 and x2 under three priors: means and 95% intervals.",
        _linear,
    ),
    "linear_cases": Table("Errors, outlier probabilities and influence of Hald's cases."),
}


def example_selection(example_inclusion: pd.DataFrame, example_models: pd.DataFrame) -> Figure:
    examples = list(example_inclusion.groupby("example", sort=False))
    heights = [height_for(len(rows)) - 0.3 for _, rows in examples]
    figure = Figure(figsize=(WIDTH, sum(heights)), layout="constrained")
    areas = figure.subfigures(len(examples), 1, squeeze=False, height_ratios=heights)[:, 0]
    sentences = []
    for area, (example, rows) in zip(areas, examples, strict=True):
        inclusion = rows.set_index("variable")["inclusion"]
        models = example_models[example_models["example"] == example]
        models = models.assign(variables=models["variables"].str.split(" + ", regex=False))
        draw_selection(area, inclusion, 0 * inclusion, models)
        area.suptitle(example, fontweight="bold", fontsize=10)
        sentences.append(lowest_and_highest(f"{example}, by inclusion", inclusion.to_dict()))
    figure.set_label(" ".join(sentences))
    return figure


def linear_cases(linear_cases: pd.DataFrame) -> Figure:
    figure, grid = panels(3, 3, 2.5, sharex=True)
    cases = linear_cases["case"]
    grid[0].axhline(0, color=GREY, linewidth=0.8, linestyle="--")
    grid[0].vlines(cases, linear_cases["lower"], linear_cases["upper"], color=INK)
    grid[0].plot(cases, linear_cases["residual"], "o", color=INK, markersize=3.5)
    grid[1].bar(cases, linear_cases["outlier_probability"], color=GREY)
    grid[2].bar(cases, linear_cases["cook_distance"], color=GREY)
    titles = ("Error, with 95% interval", "P(|error| > 2σ)", "Cook’s distance")
    for axes, title in zip(grid, titles, strict=True):
        axes.set(title=title, xlabel="Case", xticks=cases[::2])
    by_case = linear_cases.set_index("case " + cases.astype(str))
    columns = ("residual", "outlier_probability", "cook_distance")
    figure.set_label(
        " ".join(
            lowest_and_highest(title, by_case[column].to_dict())
            for title, column in zip(titles, columns, strict=True)
        )
    )
    return figure


FIGURES = {
    "example_selection": Plot(
        "Inclusion probabilities and the ten best models, under the robust and Scott–Berger "
        "priors.",
        example_selection,
    ),
    "linear_cases": Plot(
        "Hald's cases under the flat prior. An error interval that excludes zero does not mark "
        "an outlier; the middle panel is the test for that.",
        linear_cases,
    ),
}
