"""Making a study's folder ready for a run, without harm to any file that is not ours."""

import filecmp
import re
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count
from pathlib import Path

import filelock

from priorbench.core.errors import InputError, listing
from priorbench.files.writing import is_intact, refuse_to_replace, remove_partial_files
from priorbench.study.config.own_files import OWN, OwnFiles
from priorbench.study.run.manifest import FORMAT, MANIFEST, is_published, read_manifest
from priorbench.study.run.provenance import (
    RECORDS,
    is_stale,
    record_path,
    recorded,
    recorded_file,
    remove_recorded,
)
from priorbench.study.stages.parts.job import Job
from priorbench.user_code.usage import Changes
from priorbench.user_code.workspace import write_origins

STATE = Path(".snakemake")
_SET_ASIDE = Path("set-aside")
# Logs have no provenance record. This folder marks them as safe to replace.
_LOGS_ARE_OURS = RECORDS / "logs"


def default_folder(study: str) -> Path:
    """Beside a published copy, which only `publish` writes. A clone has the paper's."""
    folder = Path("results", re.sub(r"[^\w-]+", "_", study))
    taken = folder.name == "paper" or is_published(folder)
    return folder.with_name(f"{folder.name}-run") if taken else folder


def _files_of(jobs: Sequence[Job]) -> list[str]:
    return list(dict.fromkeys(path for job in jobs for path in (*job.outputs, *job.keeps)))


def _is_study(folder: Path) -> bool:
    of_format_1 = (folder / STATE / "priorbench.lock", folder / record_path("manifest.json"))
    return any(mark.exists() for mark in (folder / _LOGS_ARE_OURS, *of_format_1))


def check_folder(folder: Path, jobs: Sequence[Job]) -> None:
    """Refuse a folder in which these jobs would replace what is not ours. Nothing is changed."""
    if is_published(folder):
        raise InputError(
            f"{folder} is a published copy, and is never run into. Choose another --out."
        )
    files = _files_of(jobs)
    if not _is_study(folder):
        files += [str(record_path(name)) for name in files]
        files += [job.log_pattern.format(part=job.part) for job in jobs]
        refuse_to_replace(folder, files)
    refuse_to_replace(
        folder, [name for name in files if not (folder / record_path(name)).is_file()]
    )


def lock_folder() -> filelock.BaseFileLock:
    """The system releases this lock when its owner dies, which it cannot do for Snakemake's."""
    was_study = _is_study(Path())
    STATE.mkdir(exist_ok=True)
    lock = filelock.FileLock(STATE.absolute() / "priorbench.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(
            f"Another run is using {Path.cwd()}. Wait for it to end, or choose another --out."
        ) from None
    if was_study:
        for stale in STATE.glob("locks/*"):
            stale.unlink()
    _LOGS_ARE_OURS.mkdir(parents=True, exist_ok=True)
    return lock


def repair(
    jobs: Sequence[Job],
    changes: Changes,
    is_forced: Callable[[Job], bool],
    is_tracked: Callable[[str], bool],
) -> list[str]:
    """Clear whatever Snakemake would wrongly trust in the working directory, and say what."""
    files = _files_of(jobs)
    for folder in {Path(name).parent for name in files}:
        remove_partial_files(folder)
        remove_partial_files(RECORDS / folder)
    records = {name: recorded(name) for name in files if Path(name).exists()}
    damaged = [n for n, facts in records.items() if not is_intact(Path(n), facts.get("sha256", ""))]
    # Damage cannot be told from an edit by hand, so these are kept.
    place = _new_place_aside()
    for name in damaged:
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).rename(place / name)
    changed = {name: changes.since(facts.get("used", {})) for name, facts in records.items()}
    _remove([name for name, things in changed.items() if things])
    _remove_unplanned(files)
    for job in jobs:
        if is_forced(job):
            _remove(job.keeps)
        _remove([name for name in job.keeps if records.get(name, {}).get("retry")])
        if not all(Path(name).exists() for name in job.keeps):
            _remove(job.outputs)
        # Without its own record of what an output was made from, Snakemake would keep it.
        stale = (name for name in job.outputs if recorded(name).get("key") != job.key)
        _remove([name for name in stale if not is_tracked(name)])
    lines = []
    if damaged:
        names = listing(damaged, 4)
        lines.append(f"Repairing damaged or changed files: {names}. The old ones are in {place}.")
    if things := sorted({thing for things in changed.values() for thing in things}):
        lines.append(f"Your code uses {listing(things, 4)}, which changed. What used it is redone.")
    return lines


def _new_place_aside() -> Path:
    return next(_SET_ASIDE / n for n in map(str, count(1)) if not (_SET_ASIDE / n).exists())


def _remove_unplanned(planned: Collection[str]) -> None:
    """A figure or a table that the config no longer asks for would keep its old numbers."""
    for file in [*Path("figures").glob("*"), *Path("tables").glob("*")]:
        if file.as_posix() not in planned:
            remove_recorded(file)


def set_aside_old_results(dry_run: bool) -> list[str]:
    """An earlier release's fits cannot be told to be fresh. Its results are kept as they were."""
    try:
        manifest = read_manifest(Path())
    except InputError:
        return []
    if manifest["format_version"] == FORMAT:
        return []
    kept = [MANIFEST, *(name for name in manifest["outputs"] if Path(name).is_file())]
    earlier = [old.parent for old in _SET_ASIDE.glob(f"*/{MANIFEST}") if filecmp.cmp(old, MANIFEST)]
    place = earlier[0] if earlier else _new_place_aside()
    if not earlier and not dry_run:
        # The manifest goes last, so that a copy that was cut short is made again.
        for name in reversed(kept):
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(name, place / name)
    return [
        "An earlier release made this folder, so everything is fitted again, on the same data "
        f"sets. Its tables, figures and report are kept in {place}."
    ]


def keep_own_files(files: OwnFiles, checksums: Mapping[str, str], changes: Changes) -> None:
    """Jobs read the user's files from the study's folder, where they cannot change during a run."""
    for name, checksum in checksums.items():
        if not is_intact(OWN / name, checksum):
            with recorded_file(str(OWN / name), "own", "") as file:
                shutil.copy(files.home / name, file)
    for record in (RECORDS / OWN).rglob("*.json"):
        file = record.relative_to(RECORDS).with_suffix("")
        # One that a fit opened has a record of its use, and stays until its original changes.
        is_current = "used" in recorded(file) and not is_stale(file, changes)
        if file.relative_to(OWN).as_posix() not in checksums and not is_current:
            remove_recorded(file)
    if files.facts:
        write_origins(files.origins, OWN)


def _remove(names: Sequence[str]) -> None:
    for name in names:
        Path(name).unlink(missing_ok=True)
