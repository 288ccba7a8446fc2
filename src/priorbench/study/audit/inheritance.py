"""The fits that a challenge takes over from its parent, which is the study that it challenges.

A challenge keeps its parent's manifest and table of fits among its own files, so that anyone can
check that the fits are the parent's, and belong to the same design.
"""

import hashlib
import io
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from priorbench.assess.summaries import CELL
from priorbench.core.errors import InputError
from priorbench.files.csv_text import read_csv
from priorbench.files.digests import file_digest
from priorbench.study.audit.checks import FITS, Finding, config_of
from priorbench.study.audit.table_match import as_stored, match
from priorbench.study.config.own_files import own_facts
from priorbench.study.run.manifest import COMPRESSED, MANIFEST, Manifest, own_home, read_manifest
from priorbench.study.simulation.design.as_tables import with_levels
from priorbench.study.simulation.design.choices import Pairing, inherited_methods, pairings
from priorbench.study.simulation.fitting.measuring import schema_of
from priorbench.study.simulation.fitting.plan import fit_spec, measuring
from priorbench.study.simulation.summaries.details import (
    DETAILS,
    ESTIMATES,
    KEYS,
    details_from_estimates,
    read_details,
)
from priorbench.study.simulation.summaries.summarise import table_of_fits, with_diagnostics_rounded
from priorbench.study.stage import Config

# The parent's files, under these names in the folder that the config gives.
KEPT_DETAILS = Path(DETAILS).name


def kept_name(table: str) -> str:
    return Path(table).name + COMPRESSED


def inherited_fits(config: Config, home: Path) -> pa.Table:
    """As a pack has them. What the parent does not hold is null."""
    source = config["simulation"]["inherited"]
    folder = home / source["folder"]
    manifest, fits = _parent(folder, source)
    parent = config_of(manifest)
    wanted = [p for p in pairings(config) if p.method.get("inherited") and not p.reason]
    _check_design(config, parent, wanted)

    varied = with_levels(fits[CELL].drop_duplicates(), parent).columns.difference(CELL)
    fits = _first_replicates(fits.drop(columns=varied, errors="ignore"), wanted, config)
    schema = schema_of(measuring(config))
    extras = fits.columns.difference([*schema.names, *measuring(parent)["measures"]], sort=False)
    fits["extras"] = [_listed(row) for _, row in fits[extras].iterrows()] if len(extras) else None
    if (folder / KEPT_DETAILS).exists():
        if file_digest(folder / KEPT_DETAILS) != manifest["outputs"][DETAILS]["sha256"]:
            raise InputError(f"{source['folder']}/{KEPT_DETAILS} is not the parent's.")
        fits = fits.merge(read_details(folder / KEPT_DETAILS), on=KEYS, how="left")
    elif (folder / kept_name(ESTIMATES)).exists():
        estimates = _kept_table(folder, ESTIMATES, manifest, source)
        fits = fits.merge(details_from_estimates(estimates, parent), on=KEYS, how="left")
    fits = fits.assign(**{name: None for name in schema.names if name not in fits})
    for name in ("error", "at_bound"):
        fits[name] = [None if pd.isna(cell) or cell == "" else cell for cell in fits[name]]
    fits["environment"] = fits["environment"].astype(str)
    return pa.Table.from_pandas(fits, schema, preserve_index=False).replace_schema_metadata(
        schema.metadata
    )


def _listed(extras: pd.Series) -> list[dict[str, Any]] | None:
    return [{"name": name, "value": value} for name, value in extras.dropna().items()] or None


def _parent(folder: Path, source: Config) -> tuple[Manifest, pd.DataFrame]:
    manifest = read_manifest(folder)
    found = file_digest(folder / MANIFEST), manifest["outputs"][FITS]["sha256"]
    if found != (source["manifest"], source["fits"]):
        raise _not_the_parents(source)
    return manifest, _kept_table(folder, FITS, manifest, source)


def _kept_table(folder: Path, table: str, manifest: Manifest, source: Config) -> pd.DataFrame:
    try:
        content = lzma.decompress((folder / kept_name(table)).read_bytes())
    except (OSError, lzma.LZMAError):
        raise InputError(f"{source['folder']}/{kept_name(table)} is missing or damaged.") from None
    if hashlib.sha256(content).hexdigest() != manifest["outputs"][table]["sha256"]:
        raise _not_the_parents(source)
    stream: Any = io.BytesIO(content)
    return read_csv(stream)


def _not_the_parents(source: Config) -> InputError:
    return InputError(f"The files in {source['folder']} are not those that the config names.")


def _check_design(config: Config, parent: Config, wanted: list[Pairing]) -> None:
    theirs = {(p.cell.name, p.method["name"]): p for p in pairings(parent)}
    for ours in wanted:
        same = theirs.get((ours.cell.name, ours.method["name"]))
        if not same or _settings(config, ours) != _settings(parent, same):
            raise InputError(
                f"{ours.method['name']} in {ours.cell.name} is marked as inherited, but the "
                "parent study has no such fits: the seed, the condition or the method differs."
            )
    files = own_facts(config, "files")
    for name, checksum in own_facts(parent, "files").items():
        if files.get(name, checksum) != checksum:
            raise InputError(f"{name} is not as the parent study had it.")


def _settings(config: Config, pairing: Pairing) -> dict[str, Any]:
    """Without the digests of files, which each release works out in its own way."""
    spec = fit_spec(config, pairing.cell, pairing.method)
    return spec | {"source": None, "method": spec["method"] | {"digest": None}}


def _first_replicates(fits: pd.DataFrame, wanted: list[Pairing], config: Config) -> pd.DataFrame:
    most = config["simulation"]["replicates"]
    counts = pd.DataFrame(
        [(p.cell.name, p.method["name"], p.replicates(most)) for p in wanted],
        columns=[*CELL, " count"],
    )
    fits = counts.merge(fits, on=CELL).sort_index(kind="stable")
    fits = fits[fits["replicate"] <= fits[" count"]]
    if len(fits) != counts[" count"].sum():
        raise InputError("The parent study has fewer replicates than the config asks of it.")
    return fits.drop(columns=" count").reset_index(drop=True)


def check_inheritance(
    folder: Path, manifest: Manifest, config: Config, fits: pd.DataFrame
) -> Iterator[Finding]:
    """Whether the rows that are said to be inherited are the parent's."""
    source = config["simulation"]["inherited"]
    try:
        pack = inherited_fits(config, folder / own_home(manifest))
    except InputError as error:
        yield Finding(False, str(error))
        return
    made = as_stored(table_of_fits(pack.to_pandas(), config))
    stored = with_diagnostics_rounded(fits).loc[
        fits["method"].isin(inherited_methods(config)), fits.columns.intersection(made.columns)
    ]
    stored, made = (table.sort_values(KEYS).reset_index(drop=True) for table in (stored, made))
    if faults := match(stored, made, lambda *_: 0).faults:
        yield Finding(False, f"{FITS}: against the parent's, {faults[0]}")
        return
    yield Finding(
        True,
        f"{len(made):,} fits are those of {source['name']!r}, whose {MANIFEST} has the SHA-256 "
        f"{source['manifest']}.",
    )
