"""Whether a study holds all the tables and fits that its config asks for."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from priorbench.assess.summaries import CELL
from priorbench.study.run.manifest import FIRST_WITH_SOURCE, FORMAT, Manifest
from priorbench.study.simulation.design.choices import (
    Pairing,
    growing_pairings,
    measures_of,
    pairings,
    precision_of,
)
from priorbench.study.simulation.fitting.growth import deciding_measures, is_precise
from priorbench.study.simulation.summaries.details import DETAILS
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
            if version == FORMAT or (version == 3 and name != "cell_losses"):
                wanted += files
            elif name in _ALWAYS.get(version, ()) or (folder / files[0]).exists():
                wanted.append(files[0])
        if version == FORMAT:
            wanted += [
                f"figures/{name}.{kind}" for name in stage.figures for kind in ("png", "pdf")
            ]
            wanted += [DETAILS] if stage.name == "simulation" else []
    for name in wanted:
        if name not in manifest["outputs"]:
            yield f"the config asks for {name}, which the manifest does not list"


def missing_fits(tables: Mapping[str, pd.DataFrame], config: Config, version: int) -> Iterator[str]:
    """Each method of each cell has the replicates from 1 to its last, once each."""
    fits, section = tables["fits"], config["simulation"]
    wanted = {
        (pairing.cell.name, pairing.method["name"]): pairing.replicates(section["replicates"])
        for pairing in pairings(config)
        if not pairing.reason
    }
    if version < FIRST_WITH_SOURCE and "not_applicable" in tables:
        # Some methods have since come to fit more families.
        for place in tables["not_applicable"][CELL].itertuples(index=False, name=None):
            wanted.pop(place, None)
    counts = fits.groupby(CELL)["replicate"].agg(["size", "nunique", "min", "max"])
    found = dict(zip(counts.index, counts.itertuples(index=False, name=None), strict=True))
    growing = growing_pairings(config)
    for (condition, name), first in wanted.items():
        size, distinct, least, most = found.pop((condition, name), (0, 0, 1, 0))
        if size < first or (size > first and name not in growing.get(condition, ())):
            yield f"{condition}, {name} has {size:,} fits, and the config asks for {first:,}"
        elif not (least == 1 and size == distinct == most):
            yield f"the replicates of {condition}, {name} are not those from 1 to {size:,}"
    for condition, name in found:
        yield f"the config asks for no fit of {condition}, {name}"
    yield from _stopped_early(fits, config, growing)


def _stopped_early(
    fits: pd.DataFrame, config: Config, growing: dict[str, dict[str, Pairing]]
) -> Iterator[str]:
    if not growing:
        return
    precision = precision_of(config)
    measures = deciding_measures({"measures": measures_of(config)}, precision)
    for name, of_cell in fits.groupby("condition"):
        grown = of_cell[of_cell["method"].isin(list(growing.get(str(name), ())))]
        counts = grown["method"].value_counts()
        if counts.nunique() > 1:
            yield f"the methods of {name} grow together, but have unlike numbers of fits"
        elif len(counts):
            most = growing[str(name)][counts.index[0]].replicates(
                config["simulation"]["max_replicates"]
            )
            if counts.min() < most and not is_precise(grown, measures, precision):
                yield f"{name} stops at {counts.min():,} replicates, short of its precision"
