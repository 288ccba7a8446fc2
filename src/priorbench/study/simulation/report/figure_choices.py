"""Which figures a config asks for, and which of a grid's panels they have room for."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from priorbench.assess.estimands import applied
from priorbench.assess.measures import MEASURES
from priorbench.core.errors import InputError, errors_at, unknown
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.simulation.design.cells import cells_of, factors_in
from priorbench.study.simulation.design.choices import main_estimands, measures_of, methods_of

Config = Mapping[str, Any]
Choice = dict[str, Any]
OF_MEDIANS = ("pmse", "paired", "regimes", "risk", "rivals", "coverage", "selection")
LOSSES = "losses"
_NEED_TRUTH = ("risk", "coverage", "selection")
_MOST_PANELS, _MOST_USUAL = 36, 24
_THINNED_PANELS = 16


def resolve_figures(config: Config, files: OwnFiles) -> None:
    listed = config.get("report", {}).get("figures", [])
    for index, given in enumerate(listed):
        with errors_at(f"report.figures[{index + 1}]"):
            if isinstance(given, str) and ":" in given and not applied(given):
                given = listed[index] = {"function": given}
            if isinstance(given, dict) and "function" in given:
                given["function"] = files.add_code(given["function"])
            else:
                list(_spread(config, given))


def chosen_figures(config: Config) -> list[Choice]:
    """Each has `median`, the name of one of those; or `function`; or `along`, the key of a heat
    map; or a `measure`."""
    if "figures" in config.get("report", {}):
        return [part for given in config["report"]["figures"] for part in _spread(config, given)]
    later = main_estimands(config)[1:]  # these have their bias and coverage drawn anyway
    wanted = [n for n in measures_of(config) if not (one := applied(n)) or one.target not in later]
    choices = [part for name in wanted for part in _spread(config, {"measure": name})]
    single = [cell for cell in cells_of(config) if not cell.levels and cell.shape[1]]
    if main_estimands(config):
        single = []  # medians of the prediction error are beside such a study's point
    has_truth = any(cell.truth_is_known for cell in single)
    names = [name for name in OF_MEDIANS if single and (has_truth or name not in _NEED_TRUTH)]
    return [*(_side_by_side(config, name) for name in names), *choices][:_MOST_USUAL]


def _side_by_side(config: Config, name: str) -> Choice:
    """Of the conditions that are no grid or, if there are none, of the first cells."""
    cells = cells_of(config)
    names = [cell.name for cell in cells if not cell.levels] or [cell.name for cell in cells]
    return {"median": name, "conditions": names[:_MOST_PANELS], "of": len(names)}


def _spread(config: Config, given: str | Choice) -> Iterator[Choice]:
    """A measure gives a figure for each grid, and one for the conditions that are no grid."""
    if given in OF_MEDIANS:
        yield _side_by_side(config, str(given))
        if given not in measures_of(config):
            return
    choice: Choice = {"measure": given} if isinstance(given, str) else given
    if "function" in choice:
        yield choice
        return
    measures, conditions = measures_of(config), config["simulation"]["conditions"]
    if choice.get("measure") == LOSSES and LOSSES not in measures:
        yield _of_heat_map(config, choice)
        return
    if (name := choice.get("measure")) not in measures:
        raise InputError(f"{unknown('measure', name, measures)} It must be in simulation.measures.")
    methods = [key for entry in methods_of(config) for key in (entry["base"], entry["name"])]
    if strays := set(choice.get("methods", [])) - set(methods):
        raise unknown("method", min(strays), dict.fromkeys(methods))
    factors = {grid: factors_in(c) for grid, c in conditions.items() if c.get("vary")}
    if "grid" in choice and choice["grid"] not in factors:
        raise unknown("grid", choice["grid"], factors)
    keys = [*choice.get("where", {}), *([choice["x"]] if "x" in choice else [])]
    fitting = [g for g in factors if g == choice.get("grid", g) and set(keys) <= set(factors[g])]
    if keys and not fitting:
        known = dict.fromkeys(key for found in factors.values() for key in found)
        raise unknown("varied key", next((k for k in keys if k not in known), keys[0]), known)
    cells = [
        cell
        for cell in cells_of(config)
        if name not in MEASURES
        or MEASURES[name].suits(cell.truth_is_known, cell.family, cell.has_matrix, cell.shape[1])
    ]
    for grid in fitting:
        if any(cell.grid == grid for cell in cells):
            levels = {key: [level.shown for level in found] for key, found in factors[grid].items()}
            yield choice | {"grid": grid} | _layout(levels, choice)
    single = [cell.name for cell in cells if not cell.levels]
    if single and not keys and "grid" not in choice:
        yield choice | {"conditions": single[:_MOST_PANELS], "of": len(single)}


def _of_heat_map(config: Config, choice: Choice) -> Choice:
    if strays := choice.keys() - {"measure", "x", "caption"}:
        raise InputError(f"A heat map of losses takes x and caption, not {min(strays)}.")
    conditions = config["simulation"]["conditions"].values()
    varied = dict.fromkeys(key for c in conditions if c.get("vary") for key in factors_in(c))
    if "x" in choice and choice["x"] not in varied:
        raise unknown("varied key", choice["x"], varied)
    return choice | {"along": choice.get("x")}


def _layout(levels: dict[str, list[Any]], choice: Choice) -> Choice:
    for key, wanted in choice.get("where", {}).items():
        shown = {str(level): level for level in levels[key]}
        wanted = [str(level) for level in (wanted if isinstance(wanted, list) else [wanted])]
        if strays := set(wanted) - set(shown):
            raise unknown(f"level of {key}", min(strays), shown)
        levels[key] = [shown[level] for level in wanted]
    x = choice.get("x") or max(
        levels, key=lambda k: (len(levels[k]) > 1, are_numbers(levels[k]), len(levels[k]))
    )
    counts = {key: len(found) for key, found in levels.items() if key != x}
    total = math.prod(counts.values())
    while total > _MOST_PANELS and math.prod(counts.values()) > _THINNED_PANELS:
        counts[max(reversed(counts), key=counts.__getitem__)] -= 1
    panels = {
        key: [levels[key][round(at)] for at in np.linspace(0, len(levels[key]) - 1, count)]
        for key, count in counts.items()
    }
    return {"x": x, "levels": levels[x], "panels": panels, "of": total}


def are_numbers(levels: list[Any]) -> bool:
    return all(isinstance(level, int | float) and not isinstance(level, bool) for level in levels)
