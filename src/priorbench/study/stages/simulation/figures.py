"""The simulation's figures, as the config chooses them."""

import math
from collections.abc import Mapping
from typing import Any

from priorbench.study.config.own_files import digest_of
from priorbench.study.stages.parts.stage import Plot
from priorbench.study.stages.simulation import measure_figures, median_figures
from priorbench.study.stages.simulation.cells import cells_of
from priorbench.study.stages.simulation.choices import measures_of, methods_of
from priorbench.study.stages.simulation.figure_choices import Choice, chosen_figures
from priorbench.study.stages.simulation.plan import slug


def _figures(config: Mapping[str, Any]) -> dict[str, Plot]:
    figures: dict[str, Plot] = {}
    for choice in chosen_figures(config):
        if "median" in choice:
            name, plot = choice["median"], median_figures.FIGURES[choice["median"]]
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
        name += f"-{len(figures) + 1}" * (name in figures)
        figures[name] = plot._replace(caption=choice.get("caption", plot.caption))
    return figures


def _of_measure(config: Mapping[str, Any], choice: Choice) -> Plot:
    wanted = choice.get("methods")
    shown = [
        m["name"] for m in methods_of(config) if not wanted or {m["name"], m["base"]} & {*wanted}
    ]
    what = measures_of(config)[choice["measure"]]["label"]
    what += ", less that of the reference method on the same data" * choice.get("paired", False)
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
    if count < choice["of"]:
        caption += (
            f" Of {choice['of']:,} panels, {count} are shown; report.figures can choose others."
        )
    return Plot(caption, draw, options)


FIGURES = _figures
