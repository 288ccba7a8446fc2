"""The worked examples."""

import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.alt_text import lowest_and_highest
from priorbench.report.plots.selection import draw_selection, height_for
from priorbench.report.style import GREY, INK, WIDTH, panels
from priorbench.study.stage import Plot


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
