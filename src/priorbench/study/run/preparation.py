"""The first job of every study: fix the user's files in the study's folder."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from priorbench.core.errors import InputError
from priorbench.files.digests import file_digest
from priorbench.files.writing import is_intact
from priorbench.study.config.locations import OWN
from priorbench.study.run.provenance import (
    RECORDS,
    is_stale,
    recorded,
    recorded_file,
    remove_recorded,
)
from priorbench.user_code.usage import Changes
from priorbench.user_code.workspace import write_origins


def prepare_data(
    checksums: Mapping[str, str], sources: Mapping[str, str], origins: Mapping[str, str]
) -> str:
    """Jobs read the user's tables and code from `own/`, where they cannot change during a run.
    Returns the list of them."""
    for name, checksum in checksums.items():
        if not is_intact(OWN / name, checksum):
            with recorded_file(str(OWN / name), "own", "") as file:
                shutil.copy(sources[name], file)
                if file_digest(file) != checksum:
                    raise InputError(f"{name} changed since it was checked. Run the study again.")
    folders = {name: Path(place) for name, place in origins.items()}
    changes = Changes(folders)
    for record in (RECORDS / OWN).rglob("*.json"):
        file = record.relative_to(RECORDS).with_suffix("")
        # One that a fit opened has a record of its use, and stays until its original changes.
        is_current = "used" in recorded(file) and not is_stale(file, changes)
        if file.relative_to(OWN).as_posix() not in checksums and not is_current:
            remove_recorded(file)
    if origins:
        write_origins(folders, OWN)
    return json.dumps(checksums, indent=1, ensure_ascii=False) + "\n"
