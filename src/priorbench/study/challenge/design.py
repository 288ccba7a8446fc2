"""A challenge's config: its parent's simulation, with the newcomers."""

import copy
from collections.abc import Sequence
from typing import Any

import pandas as pd

from priorbench.assess.summaries import CELL
from priorbench.core.errors import InputError
from priorbench.study.config.resolve import as_typed
from priorbench.study.develop.selection import named, narrowed
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.design.choices import measures_of, methods_of, pairings
from priorbench.study.stage import Config

Entry = dict[str, Any]
# The parent has settled how many replicates there are, and kept no times.
_DROPPED = ("max_replicates", "timings", "inherited")
_LONGEST_NAME = 80


def inherited_rows(
    parent: Config, fits: pd.DataFrame, conditions: Sequence[str], replicates: int | None
) -> pd.DataFrame:
    """Cross-validation keeps whole rounds."""
    cells = named("condition", conditions, [((c.grid, c.name), c) for c in cells_of(parent)])
    if replicates and replicates > fits["replicate"].max():
        raise InputError(
            f"--replicates is {replicates:,}, and the study has {fits['replicate'].max():,}. "
            "A newcomer is compared on the data sets that it has."
        )
    most = replicates or fits["replicate"].max()
    limits = {cell.name: -(-most // cell.folds) * cell.folds for cell in cells}
    rows = fits[fits["replicate"] <= fits["condition"].map(limits)]
    if rows.empty:
        raise InputError("The study has no fits in those conditions.")
    return rows


def challenge_config(
    parent: Config, rows: pd.DataFrame, newcomers: list[Entry], measures: Sequence[str]
) -> Config:
    """`rows` are the parent's fits that it takes over."""
    _check_names(parent, newcomers)
    whole, places = copy.deepcopy(as_typed(parent)), set(rows["condition"])
    section = whole["simulation"]
    if len(places) < len(cells_of(parent)):
        entries = [entry for entry in methods_of(parent) if entry["name"] in set(rows["method"])]
        cells = [cell for cell in cells_of(parent) if cell.name in places]
        section = narrowed(whole, entries, cells)["simulation"]
    section = {key: value for key, value in section.items() if key not in _DROPPED}
    section["replicates"] = int(rows["replicate"].max())
    section["measures"] = _measures(parent, measures)
    section["reference"] = newcomers[0]["name"]
    section["methods"] = [entry | {"inherited": True} for entry in section["methods"]]
    section["methods"] += copy.deepcopy(newcomers)
    for condition in section["conditions"].values():
        _admit(condition, [entry["name"] for entry in newcomers])
    report: Config = {"title": f"A challenge to “{parent['name']}”", "figures": ["losses"]}
    report |= {"trial": True} if parent.get("report", {}).get("trial") else {}
    config: Config = {key: whole[key] for key in ("version", "seed", "files") if key in whole}
    name = parent["name"].removesuffix("-challenge")[: _LONGEST_NAME - 10] + "-challenge"
    return {"name": name, **config, "report": report, "simulation": section}


def _check_names(parent: Config, newcomers: list[Entry]) -> None:
    taken = {entry[key] for entry in methods_of(parent) for key in ("base", "name")}
    for entry in newcomers:
        if entry["name"] in taken:
            key = next(
                (key for key in ("function", "estimator", "command") if key in entry), "prior"
            )
            raise InputError(
                f"The study has a method {entry['name']!r} already. Give yours another name, as in "
                f"--method '{{name: new_{entry['name']}, {key}: …}}'."
            )
        taken.add(entry["name"])


def _measures(parent: Config, added: Sequence[str]) -> list[Any]:
    listed = list(parent["simulation"].get("measures") or [])
    known = measures_of(parent)
    names = {m.get("function") or m["measure"] if isinstance(m, dict) else m for m in listed}
    unlisted = [name for name, entry in known.items() if entry.get("function", name) not in names]
    return [*listed, *unlisted, *(name for name in dict.fromkeys(added) if name not in known)]


def _admit(part: Any, names: list[str]) -> None:
    """A condition, or a level of it, may list the only methods that run there."""
    if not isinstance(part, dict):
        return
    for key, value in part.items():
        if key == "methods" and isinstance(value, list) and all(isinstance(v, str) for v in value):
            part[key] = [*value, *names]
        elif key not in ("options", "published"):
            _admit(value, names)


def match_replicates(config: Config, rows: pd.DataFrame) -> None:
    """Give each method just the cells and replicates that the parent has. The config alone does
    not tell those, if cells grew to a precision or are now left out."""
    section = config["simulation"]
    counts = rows.groupby(CELL)["replicate"].max()
    of_cells = rows.groupby("condition", sort=False)["replicate"].max()
    planned = [p for p in pairings(config) if not p.reason]
    for entry in section["methods"]:
        wanted, there = {}, {}
        for pairing in (p for p in planned if p.method["base"] == entry["name"]):
            place = pairing.cell.name
            wanted[place] = pairing.replicates(section["replicates"])
            if entry.get("inherited"):
                there[place] = int(counts.get((place, pairing.method["name"]), 0))
            else:
                there[place] = min(int(of_cells.get(place, 0)), wanted[place])
        if any(there.values()) and not all(there.values()):
            entry["conditions"] = [place for place, count in there.items() if count]
        if any(there.values()) and (there != wanted or "replicates" in entry):
            entry["replicates"] = {place: count for place, count in there.items() if count}
