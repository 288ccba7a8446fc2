"""Whether a study holds all the tables and fits that its config asks for."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from priorbench.assess.summaries import CELL
from priorbench.study.run.manifest import FORMAT, Manifest
from priorbench.study.simulation.design.cells import Cell, cells_of
from priorbench.study.simulation.design.choices import (
    measures_of,
    methods_of,
    pairings,
    precision_of,
)
from priorbench.study.simulation.fitting.growth import deciding_measures, is_precise
from priorbench.study.stage import Config, stages_of

# An earlier format had fewer tables. These it always had, with their stage.
_ALWAYS = {
    1: {"fits", "pmse", "paired", "convergence", "claims"},
    2: {"fits", "summary", "differences", "convergence", "claims"},
}


def missing_files(folder: Path, manifest: Manifest, config: Config) -> Iterator[str]:
    version, wanted = manifest["format_version"], ["report.html"]
    for stage in stages_of(config):
        for name, table in stage.tables.items():
            files = [f"tables/{name}.csv", *([f"tables/{name}.tex"] if table.layout else [])]
            if version == FORMAT:
                wanted += files
            elif name in _ALWAYS.get(version, ()) or (folder / files[0]).exists():
                wanted.append(files[0])
    for name in wanted:
        if name not in manifest["outputs"]:
            yield f"the config asks for {name}, which the manifest does not list"


def missing_fits(tables: Mapping[str, pd.DataFrame], config: Config, version: int) -> Iterator[str]:
    """Each method of each cell has the replicates from 1 to its last, once each."""
    fits, section = tables["fits"], config["simulation"]
    wanted = {}
    for cell, method, reason in pairings(config):
        if not reason:
            wanted[cell.name, method["name"]] = _first_replicates(section, cell, method)
    if version < FORMAT and "not_applicable" in tables:
        # Some methods have since come to fit more families.
        for place in tables["not_applicable"][CELL].itertuples(index=False, name=None):
            wanted.pop(place, None)
    counts = fits.groupby(CELL)["replicate"].agg(["size", "nunique", "min", "max"])
    found = dict(zip(counts.index, counts.itertuples(index=False, name=None), strict=True))
    growing = _growing(config)
    for (condition, name), first in wanted.items():
        size, distinct, least, most = found.pop((condition, name), (0, 0, 1, 0))
        if size < first or (size > first and name not in growing.get(condition, ())):
            yield f"{condition}, {name} has {size:,} fits, and the config asks for {first:,}"
        elif not (least == 1 and size == distinct == most):
            yield f"the replicates of {condition}, {name} are not those from 1 to {size:,}"
    for condition, name in found:
        yield f"the config asks for no fit of {condition}, {name}"
    yield from _stopped_early(fits, config, growing)


def _first_replicates(section: Config, cell: Cell, method: Config) -> int:
    parts = section, cell.condition, method
    return _in_whole_folds(min(part.get("replicates", math.inf) for part in parts), cell)


def _in_whole_folds(replicates: int, cell: Cell) -> int:
    return math.ceil(replicates / cell.folds) * cell.folds


def _growing(config: Config) -> dict[str, list[str]]:
    """The methods that gain replicates in each cell. Those with a number of their own keep it."""
    if "max_replicates" not in config["simulation"]:
        return {}
    methods = [method["name"] for method in methods_of(config) if "replicates" not in method]
    return {cell.name: methods for cell in cells_of(config) if "replicates" not in cell.condition}


def _stopped_early(
    fits: pd.DataFrame, config: Config, growing: dict[str, list[str]]
) -> Iterator[str]:
    if not growing:
        return
    precision, cells = precision_of(config), {cell.name: cell for cell in cells_of(config)}
    measures = deciding_measures({"measures": measures_of(config)}, precision)
    for name, of_cell in fits.groupby("condition"):
        grown = of_cell[of_cell["method"].isin(growing.get(str(name), []))]
        counts = grown["method"].value_counts()
        if counts.nunique() > 1:
            yield f"the methods of {name} grow together, but have unlike numbers of fits"
        elif len(counts):
            most = _in_whole_folds(config["simulation"]["max_replicates"], cells[str(name)])
            if counts.min() < most and not is_precise(grown, measures, precision):
                yield f"{name} stops at {counts.min():,} replicates, short of its precision"
