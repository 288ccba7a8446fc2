"""Check a study's folder against its manifest, and read what the other checks need."""

import glob
import lzma
import shutil
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from priorbench.assess.summaries import CELL
from priorbench.core.errors import InputError, unknown
from priorbench.files.csv_text import read_csv
from priorbench.files.digests import file_digest
from priorbench.study.config.file import validated
from priorbench.study.config.own_files import OwnFiles, own_facts
from priorbench.study.formats import Format, format_of
from priorbench.study.run.code import digest_of_script
from priorbench.study.run.manifest import Manifest, all_records, is_as_listed, own_home, stored_name
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.design.choices import methods_of
from priorbench.study.simulation.fitting.plan import fit_spec
from priorbench.study.stage import Config, stages_of

FITS = "tables/fits.csv"


class Finding(NamedTuple):
    passed: bool
    text: str
    checked: tuple[str, ...] = ()  # the tables whose numbers it vouches for
    unchecked: tuple[str, ...] = ()  # the parts of those that it does not


@dataclass
class Opened:
    """A study's folder or a published copy, with its tables brought up to date."""

    folder: Path
    manifest: Manifest
    config: Config
    tables: Mapping[str, pd.DataFrame]

    @property
    def format(self) -> Format:
        return format_of(self.manifest)


def check_files(folder: Path, manifest: Manifest) -> list[Finding]:
    findings = []
    for name in manifest["outputs"]:
        if not is_as_listed(folder, manifest, name):
            file = stored_name(manifest, name)
            fault = "changed" if (folder / file).is_file() else "missing"
            findings.append(Finding(False, f"{fault}: {file}"))
    total = len(manifest["outputs"])
    return [*findings, Finding(not findings, f"{total - len(findings)} of {total} files match.")]


def stored_tables(folder: Path, manifest: Manifest) -> dict[str, pd.DataFrame]:
    """The study's own tables, by name."""
    own = _own(manifest)
    return {
        Path(name).stem: _read(folder / stored_name(manifest, name))
        for name in manifest["outputs"]
        if Path(name).parent == Path("tables") and name.endswith(".csv") and name not in own
    }


def _own(manifest: Manifest) -> set[str]:
    """A user's file may lie in tables/ too, but under no name of ours."""
    ours = {
        f"tables/{name}.csv" for stage in stages_of(config_of(manifest)) for name in stage.tables
    }
    return set(own_facts(manifest["config"], "files")) - ours


def _read(file: Path) -> pd.DataFrame:
    try:
        return read_csv(file)
    except (OSError, ValueError, EOFError, lzma.LZMAError):
        raise InputError(f"{file} is missing or damaged.") from None


def stored_fits(folder: Path, manifest: Manifest) -> pd.DataFrame:
    if FITS not in manifest["outputs"]:
        raise InputError("This study has no simulation, so there are no fits to redo.")
    fits = _read(folder / stored_name(manifest, FITS))
    if not {*CELL, "replicate", "status", "pmse", "fingerprint", "environment"} <= {*fits}:
        raise InputError(f"{folder / FITS} is missing or damaged.")
    return fits


def fit_named(fits: pd.DataFrame, replicate: int, **names: str) -> dict[Any, Any]:
    """The first of one replicate that has these names, of a condition or a method."""
    for key, wanted in names.items():
        known = dict.fromkeys(fits[key].unique())
        if wanted not in known:
            raise unknown(key, wanted, known)
        fits = fits[fits[key] == wanted]
    if found := fits[fits["replicate"] == replicate].to_dict("records"):
        return found[0]
    last = fits["replicate"].max()
    raise InputError(f"The replicates run from 1 to {last}; there is no {replicate!r}.")


def config_of(manifest: Manifest) -> Config:
    """It is resolved already. Resolving it again would run its author's code."""
    # Real data were once a stage apart, whose fits are in no table.
    config = {key: value for key, value in manifest["config"].items() if key != "real_data"}
    if manifest["format_version"] == 1 and "simulation" in config:
        config["simulation"] = config["simulation"] | {"measures": ["pmse"]}
    return validated(config) | ({"own": config["own"]} if "own" in config else {})


def own_copy(
    folder: Path, manifest: Manifest, data: Path | None = None, only: Collection[str] | None = None
) -> OwnFiles:
    """A scratch copy of the study's own files, so that their code cannot litter its folder.

    Those that a published copy leaves out are looked for in `data`, by name and checksum.
    """
    files = OwnFiles(folder / own_home(manifest))
    for name, checksum in own_facts(manifest["config"], "files").items():
        if only is not None and name not in only:
            continue
        candidates = [files.folder / name]
        if data:
            candidates += [data / name, *data.rglob(glob.escape(Path(name).name))]
        there = [file for file in candidates if file.is_file()]
        source = next((file for file in there if file_digest(file) == checksum), None)
        if source is None and there:
            raise InputError(f"{there[0]} is not as the study had it.")
        if source is None:
            advice = (
                f"It is not in {data} either."
                if data
                else "Name its folder with --data, or data= in Python."
            )
            raise InputError(f"The fits need {name}, which {folder} does not hold. {advice}")
        (files.home / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, files.home / name)
    return files


def spec_of(config: Config, row: dict[str, Any]) -> dict[str, Any]:
    methods = {method["name"]: method for method in methods_of(config)}
    cells = {cell.name: cell for cell in cells_of(config)}
    if row["method"] not in methods or row["condition"] not in cells:
        raise InputError(f"{FITS} has fits that the manifest's config does not.")
    return fit_spec(config, cells[row["condition"]], methods[row["method"]])


def is_by_todays_code(
    manifest: Manifest, file: str, script: str, also: Iterable[str | Path]
) -> bool:
    """Whether this script, as it is today and with its wording, wrote the file."""
    return bool(all_records(manifest)[file].get("code") == digest_of_script(script, also, True))
