"""Making a study's folder ready for a run, without harm to any file that is not ours."""

import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path

import filelock

from priorbench.core.errors import InputError, listing
from priorbench.files.writing import is_intact, refuse_to_replace, remove_partial_files
from priorbench.study.config.own_files import OWN
from priorbench.study.run.manifest import is_published
from priorbench.study.run.provenance import (
    RECORDS,
    record_path,
    recorded,
    recorded_file,
    remove_recorded,
)
from priorbench.study.stages.parts.job import Job

STATE = Path(".snakemake")
_SET_ASIDE = Path("set-aside")
# Records of logs are not kept. This folder of the records says that the logs are ours.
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
    jobs: Sequence[Job], is_forced: Callable[[Job], bool], is_tracked: Callable[[str], bool]
) -> list[str]:
    """Clear whatever Snakemake would wrongly trust in the working directory, and say what."""
    files = _files_of(jobs)
    for folder in {Path(name).parent for name in files}:
        remove_partial_files(folder)
        remove_partial_files(RECORDS / folder)
    records = {name: recorded(name) for name in files if Path(name).exists()}
    damaged = [n for n, facts in records.items() if not is_intact(Path(n), facts.get("sha256", ""))]
    # Damage cannot be told from an edit by hand, so these are kept.
    place = next(_SET_ASIDE / n for n in map(str, count(1)) if not (_SET_ASIDE / n).exists())
    for name in damaged:
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).rename(place / name)
    for job in jobs:
        if is_forced(job):
            _remove(job.keeps)
        _remove([name for name in job.keeps if records.get(name, {}).get("retry")])
        if not all(Path(name).exists() for name in job.keeps):
            _remove(job.outputs)
        # Without its own record of what an output was made from, Snakemake would keep it.
        stale = (name for name in job.outputs if recorded(name).get("key") != job.key)
        _remove([name for name in stale if not is_tracked(name)])
    if not damaged:
        return []
    return [
        f"Repairing damaged or changed files: {listing(damaged, 4)}. The old ones are in {place}."
    ]


def keep_own_files(checksums: Mapping[str, str], home: Path) -> None:
    """Jobs read the user's files from the study's folder, where they cannot change during a run."""
    for name, checksum in checksums.items():
        if not is_intact(OWN / name, checksum):
            with recorded_file(str(OWN / name), "own", "") as file:
                shutil.copy(home / name, file)
    for record in (RECORDS / OWN).rglob("*.json"):
        if (old := record.relative_to(RECORDS / OWN).with_suffix("")).as_posix() not in checksums:
            remove_recorded(OWN / old)


def _remove(names: Sequence[str]) -> None:
    for name in names:
        Path(name).unlink(missing_ok=True)
