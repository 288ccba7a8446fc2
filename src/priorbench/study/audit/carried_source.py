"""The folder of a published copy that holds the priorbench that made it."""

import io
import zipfile
from pathlib import Path

from priorbench.core.errors import InputError
from priorbench.files.writing import is_intact
from priorbench.study.audit.recipe import LOCK, SOURCE, lock_text
from priorbench.study.run.manifest import Manifest
from priorbench.study.run.source import KEPT_WHEEL, WORKFLOW_IN_WHEEL

# Unpacked beside the wheel, for people and registries to read.
_UNPACKED = ("Snakefile", "workflow/rules/", "workflow/report/", "scripts/")


def carried_source(folder: Path, manifest: Manifest) -> dict[str, bytes]:
    """The files by their names in the copy. Formats 1 and 2 have none."""
    wheel = manifest["source"].get("wheel")
    if not wheel:
        return {}
    name = f"{SOURCE}/{wheel['name']}"
    kept = folder / (name if manifest["published"] else KEPT_WHEEL)
    if not is_intact(kept, wheel["sha256"]):
        raise InputError(
            f"{kept}, the source that made the study, is missing or changed. Run the study "
            "again with --forcerun write_manifest."
        )
    files = {name: kept.read_bytes(), LOCK: lock_text(manifest["lock"], wheel["name"]).encode()}
    with zipfile.ZipFile(io.BytesIO(files[name])) as archive:
        for entry in archive.namelist():
            inner = entry.removeprefix(f"{WORKFLOW_IN_WHEEL}/")
            if inner.startswith(_UNPACKED):
                files[f"{SOURCE}/{inner}"] = archive.read(entry)
    if any(".." in Path(name).parts for name in files):
        raise InputError(f"{kept} is damaged: one of its files lies outside its folder.")
    return files
