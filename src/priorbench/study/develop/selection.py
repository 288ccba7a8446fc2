"""Cut a config down to some methods and cells, before any of its code is loaded.

Seeds come from names and values, so what is left has the data and the fits of the whole study.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.errors import InputError, errors_at, unknown
from priorbench.priors.parts.own import is_own
from priorbench.study.config.file import validated
from priorbench.study.config.grid import factors_of, size_of
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.config.resolve import config_path, resolve_config
from priorbench.study.config.yaml_file import read_yaml
from priorbench.study.methods import family_of, own_key
from priorbench.study.simulation.design.cells import Cell, cells_of, is_key
from priorbench.study.simulation.design.check_conditions import name_responses
from priorbench.study.simulation.design.choices import Entry, Pairing, methods_of, pairings
from priorbench.study.stage import Config

_USUAL_CELLS, _MOST_COMBINATIONS = 8, 20_000
_KEPT = ("version", "name", "seed", "files")
# These bear on no fit's measures, and may name what is left out.
_DROPPED = ("precision", "max_replicates", "reference")


class Selection(NamedTuple):
    config: Config  # resolved
    files: OwnFiles
    pairings: list[Pairing]
    reference: str  # the study's, which may have been left out
    cells_left_out: int  # only to stay quick


def select(study: str, methods: Sequence[str], conditions: Sequence[str]) -> Selection:
    """With no names it takes every method, and a few cells that are spread over the design."""
    path = config_path(study)
    files = OwnFiles(path.parent)
    with errors_at(study):
        whole = validated(read_yaml(path))
        all_methods, all_cells = _parts_of(whole)
        reference = _reference_among(all_methods, whole["simulation"])
    entries = named("method", methods, [((m["base"], m["name"]), m) for m in all_methods])
    cells = named("condition", conditions, [((c.grid, c.name), c) for c in all_cells])
    cells = [cell for cell in cells if any(_is_allowed(entry, cell) for entry in entries)]
    if not cells:
        raise InputError(f"{study} runs none of those methods in those conditions.")
    count = len(cells)
    if not conditions and count > _USUAL_CELLS:
        cells = [cells[round(at)] for at in np.linspace(0, count - 1, _USUAL_CELLS)]
    entries = [entry for entry in entries if any(_is_allowed(entry, cell) for cell in cells)]

    with errors_at(study):
        # Load the families before the user's processes fork, or each would import Numba again.
        for cell in cells:
            family_of(cell.condition)
        config = resolve_config(narrowed(whole, entries, cells), files)
    # The levels that the chosen ones use may cross into others.
    other_cells = {cell.name for cell in all_cells} - {cell.name for cell in cells}
    other_methods = {m["name"] for m in all_methods} - {entry["name"] for entry in entries}
    chosen = [
        pairing
        for pairing in pairings(config)
        if pairing.cell.name not in other_cells and pairing.method["name"] not in other_methods
    ]
    return Selection(config, files, chosen, reference, count - len(cells))


def _parts_of(config: Config) -> tuple[list[Entry], list[Cell]]:
    if "simulation" not in config:
        raise InputError("The study has no simulation, and so no fits to try.")
    section = config["simulation"]
    name_responses(section)
    for part in [*section["methods"], *section["conditions"].values()]:
        if size_of(part.get("vary", {})) > _MOST_COMBINATIONS:
            raise InputError(f"vary gives over {_MOST_COMBINATIONS:,} combinations.")
    for entry in section["methods"]:
        # An own prior that is listed by its reference is known by its function's name.
        name = entry["name"]
        if is_own(name) and not own_key(entry) and entry.get("prior", name) == name:
            entry |= {"name": name.rpartition(":")[2] or name, "prior": name}
    return methods_of(config), cells_of(config)


def _reference_among(methods: list[Entry], section: Config) -> str:
    bases = [method["base"] for method in methods]
    wanted = section.get("reference", "lasso" if "lasso" in bases else bases[0])
    names = [((m["base"], m["name"]), m["name"]) for m in methods]
    with errors_at("simulation.reference"):
        return str(named("method", [wanted], names)[0])


def named(kind: str, wanted: Sequence[str], parts: list[tuple[tuple[str, str], Any]]) -> list[Any]:
    """Each part comes with its base name and its own."""
    known = dict.fromkeys(name for names, _ in parts for name in names)
    for name in wanted:
        if name not in known:
            raise unknown(kind, name, known)
    return [part for names, part in parts if not wanted or set(names) & set(wanted)]


def _is_allowed(entry: Entry, cell: Cell) -> bool:
    places = set(entry.get("conditions", [cell.grid]))
    methods = set(cell.condition.get("methods", [entry["base"]]))
    return bool(places & {cell.grid, cell.name} and methods & {entry["base"], entry["name"]})


def narrowed(whole: Config, entries: list[Entry], cells: list[Cell]) -> Config:
    section = {key: value for key, value in whole["simulation"].items() if key not in _DROPPED}
    method_names = {entry[key] for entry in entries for key in ("base", "name")}
    cell_names = {name for cell in cells for name in (cell.grid, cell.name)}
    methods, conditions = [], {}
    for entry in section["methods"]:
        if levels := [chosen["levels"] for chosen in entries if chosen["base"] == entry["name"]]:
            own = _naming_only(_at_levels(entry, levels), "conditions", cell_names)
            if isinstance(counts := own.get("replicates"), dict):
                own = own | {"replicates": {n: counts[n] for n in counts if n in cell_names}}
            methods.append(own)
    for grid, condition in section["conditions"].items():
        if levels := [cell.levels for cell in cells if cell.grid == grid]:
            conditions[grid] = _naming_only(_at_levels(condition, levels), "methods", method_names)
            conditions[grid].pop("published", None)
    section |= {"methods": methods, "conditions": conditions}
    section["partial"] = True
    return {key: whole[key] for key in _KEPT if key in whole} | {"simulation": section}


def _at_levels(part: Config, used: Sequence[Mapping[str, Any]]) -> Config:
    """A method or a condition that varies over the used levels alone."""
    vary: dict[str, Any] = {}
    for key, levels in factors_of(part.get("vary", {}), is_key).items():
        given, shown = part["vary"][key], {str(chosen[key]) for chosen in used}
        kept = [
            item for item, level in zip(given, levels, strict=True) if str(level.shown) in shown
        ]
        vary[key] = kept if isinstance(given, list) else {name: given[name] for name in kept}
    return part | ({"vary": vary} if vary else {})


def _naming_only(part: Config, key: str, names: Collection[str]) -> Config:
    if key not in part:
        return part
    return part | {key: [name for name in part[key] if name in names]}
