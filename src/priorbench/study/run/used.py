"""What a finished study keeps of the files and packages that the user's code used."""

import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError
from priorbench.files.digests import file_digest
from priorbench.study.config.locations import OWN
from priorbench.study.run.provenance import RECORDS, recorded, recorded_file, remove_recorded
from priorbench.user_code.command_folder import is_inward
from priorbench.user_code.usage import Record, content_digest
from priorbench.user_code.workspace import original, origins_of


def _one_version(records: Sequence[Record], kind: str) -> dict[str, Any]:
    """The state of each file, or of each package, which all results must agree on."""
    found: dict[str, Any] = {}
    for record in records:
        for name, state in record.get(kind, {}).items():
            if kind == "packages":
                # Where it lies differs between a cluster's nodes, and is nobody's business.
                state = {key: value for key, value in state.items() if key != "location"}
            if found.setdefault(name, state) != state:
                raise _changed(name)
    return found


def _changed(name: str) -> InputError:
    return InputError(f"{name} changed during the run. Run the same command again.")


def keep_used_files(records: Sequence[Record], named: Collection[str]) -> dict[str, str]:
    """Copy into the study the files that only its fits opened. Returns their checksums."""
    checksums = {}
    for name, digest in _one_version(records, "files").items():
        if name in named or name == "." or not is_inward(name):
            continue
        source = OWN / name if (OWN / name).exists() else original(name, origins_of(OWN))
        if source.is_dir():
            continue
        if content_digest(source) != digest:
            raise _changed(name)
        with recorded_file(str(OWN / name), "own", "", used={"files": {name: digest}}) as file:
            shutil.copy(source, file)
        checksums[name] = file_digest(OWN / name)
    for record in (RECORDS / OWN).rglob("*.json"):
        file = record.relative_to(RECORDS).with_suffix("")
        if "used" in recorded(file) and file.relative_to(OWN).as_posix() not in {
            *checksums,
            *named,
        }:
            remove_recorded(file)
    return checksums


def summarise_use(records: Sequence[Record]) -> dict[str, Any]:
    """Packages with their versions, and files from elsewhere by their last name alone."""
    files, packages = _one_version(records, "files"), _one_version(records, "packages")
    parts = _parts_of_packages(records)
    return {
        "packages": {name: state for name, state in packages.items() if name not in parts},
        "other_files": [
            {"name": Path(path).name, "digest": files[path], "package": _package_of(path, records)}
            for path in files
            if not is_inward(path)
        ],
    }


def _parts_of_packages(records: Sequence[Record]) -> set[str]:
    """A compiled module may also load under its last name alone, as SciPy's _ni_label does."""
    places = {
        name: Path(state["location"])
        for record in records
        for name, state in record.get("packages", {}).items()
    }
    folders = set(places.values())
    return {name for name, place in places.items() if not folders.isdisjoint(place.parents)}


def _package_of(path: str, records: Sequence[Record]) -> str | None:
    """The loaded package that holds this file, and so brings it when it is installed."""
    for record in records:
        for name, state in record.get("packages", {}).items():
            if Path(path).is_relative_to(state["location"]):
                return str(name)
    return None
