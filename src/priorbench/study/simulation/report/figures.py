"""The simulation's figures, as the config chooses them."""

import math
from collections.abc import Mapping
from typing import Any

from priorbench.study.config.own_files import digest_of
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.design.choices import main_estimands, measures_of, methods_of
from priorbench.study.simulation.fitting.plan import slug
from priorbench.study.simulation.report import (
    estimand_figures,
    heat_map,
    measure_figures,
    median_figures,
)
from priorbench.study.simulation.report.figure_choices import LOSSES, Choice, chosen_figures
from priorbench.study.stage import Plot


def _figures(config: Mapping[str, Any]) -> dict[str, Plot]:
    figures: dict[str, Plot] = {}
    choices = chosen_figures(config)
    if choices and len(methods_of(config)) > 1:
        figures[LOSSES] = heat_map.plot_along(None)
    if config.get("report", {}).get("figures") != []:
        for number, estimand in enumerate(main_estimands(config), 1):
            figures |= estimand_figures.plots_of(estimand, number)
    for choice in choices:
        if "median" in choice:
            name, plot = choice["median"], median_figures.FIGURES[choice["median"]]
            caption = plot.caption + _shown_of(len(choice["conditions"]), choice["of"])
            plot = Plot(caption, plot.draw, {"places": choice["conditions"]})
        elif "along" in choice:
            plot = heat_map.plot_along(choice["along"])
            name = f"{LOSSES}-{slug(choice['along'])}" if choice["along"] else LOSSES
        elif "function" in choice:
            function = choice["function"]
            options = {"function": function, "digest": digest_of(config, function)}
            name = f"own-{slug(function.rpartition(':')[2])}"
            plot = Plot(f"Drawn by {function}.", measure_figures.own, options)
        else:
            name = "-".join(
                ["mean", *(slug(choice[k]) for k in ("measure", "grid") if k in choice)]
            )
            plot = _of_measure(config, choice)
        if name in figures and name != LOSSES:
            name += f"-{len(figures) + 1}"
        figures[name] = plot._replace(caption=choice.get("caption", plot.caption))
    return figures


def _of_measure(config: Mapping[str, Any], choice: Choice) -> Plot:
    wanted = choice.get("methods")
    shown = [
        m["name"] for m in methods_of(config) if not wanted or {m["name"], m["base"]} & {*wanted}
    ]
    what = measures_of(config)[choice["measure"]]["label"]
    if choice.get("paired"):
        what += ", less that of the reference method on the same data"
    caption = f"{what}: means over replicates, with 95% Monte Carlo intervals"
    options = {"measure": choice["measure"], "shown": shown, "paired": choice.get("paired", False)}
    if "grid" in choice:
        count = math.prod(map(len, choice["panels"].values()))
        label = config["simulation"]["conditions"][choice["grid"]].get("label", choice["grid"])
        caption += f", against {choice['x']} in “{label}”."
        cells = {
            cell.name: dict(cell.levels)
            for cell in cells_of(config)
            if cell.grid == choice["grid"]
            and all(cell.levels[key] in levels for key, levels in choice["panels"].items())
            and cell.levels[choice["x"]] in choice["levels"]
        }
        draw: Any = measure_figures.lines
        options |= {
            "cells": cells,
            "layout": {k: choice.get(k) for k in ("x", "levels", "panels", "log")},
        }
    else:
        count, draw, caption = len(choice["conditions"]), measure_figures.dots, f"{caption}."
        options["places"] = choice["conditions"]
    if len(shown) < (total := len(methods_of(config))):
        caption += f" Of the {total} methods, {len(shown)} are drawn."
    return Plot(caption + _shown_of(count, choice["of"]), draw, options)


def _shown_of(count: int, total: int) -> str:
    if count == total:
        return ""
    return f" Of {total:,} panels, {count} are shown; report.figures can choose others."


FIGURES = _figures
