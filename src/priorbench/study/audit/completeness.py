"""Whether a study holds all the tables and fits that its config asks for."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from priorbench.assess.summaries import CELL
from priorbench.study.audit.light_copy import is_dispensable
from priorbench.study.formats import Format, format_of
from priorbench.study.run.manifest import Manifest
from priorbench.study.simulation.design.choices import (
    Pairing,
    growing_pairings,
    measures_of,
    pairings,
    precision_of,
)
from priorbench.study.simulation.fitting.growth import deciding_measures, is_precise
from priorbench.study.stage import Config, stages_of


def missing_files(folder: Path, manifest: Manifest, config: Config) -> Iterator[str]:
    present, wanted = [file.stem for file in folder.glob("tables/*.csv")], ["report.html"]
    for stage in stages_of(config):
        wanted += format_of(manifest).required_files(stage, present)
    for name in wanted:
        is_left_out = is_dispensable(name) and name in manifest.get("omitted", {})
        if name not in manifest["outputs"] and not is_left_out:
            yield f"the config asks for {name}, which the manifest does not list"


def missing_fits(tables: Mapping[str, pd.DataFrame], config: Config, form: Format) -> Iterator[str]:
    """Each method of each cell has the replicates from 1 to its last, once each."""
    fits, section = tables["fits"], config["simulation"]
    wanted = {
        (pairing.cell.name, pairing.method["name"]): pairing.replicates(section["replicates"])
        for pairing in pairings(config)
        if not pairing.reason
    }
    for place in form.unfitted(tables):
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
