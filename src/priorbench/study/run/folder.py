"""Making a study's folder ready for a run, without harm to any file that is not ours."""

import filecmp
import re
import shutil
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from priorbench.core.errors import InputError, listing
from priorbench.files.writing import refuse_to_replace, remove_partial_files
from priorbench.study.config.locations import ROOT
from priorbench.study.run.manifest import FORMAT, MANIFEST, is_published, read_manifest
from priorbench.study.run.ownership import own_folder
from priorbench.study.run.provenance import (
    LOGS_MARK,
    RECORDS,
    is_as_recorded,
    record_path,
    recorded,
    remove_recorded,
)

STATE = Path(".snakemake")
LOCK = STATE / "priorbench.lock"
_SET_ASIDE = Path("set-aside")
# These share a script. Every other rule is named after its own.
_DRAWING_RULES = ("draw_simulation_figures", "draw_other_figures")


def default_folder(study: str) -> Path:
    """Beside a published copy, which only `publish` writes. A clone has the paper's."""
    folder = Path("results", re.sub(r"[^\w-]+", "_", study))
    taken = folder.name == "paper" or is_published(folder)
    return folder.with_name(f"{folder.name}-run") if taken else folder


def _is_study(folder: Path) -> bool:
    of_format_1 = (LOCK, record_path(MANIFEST))
    return any((folder / mark).exists() for mark in (LOGS_MARK, *of_format_1))


def check_folder(folder: Path, files: Sequence[str]) -> None:
    """Refuse a folder in which these files would replace what is not ours. Nothing is changed."""
    if is_published(folder):
        raise InputError(
            f"{folder} is a published copy, and is never run into. Choose another --out."
        )
    if not _is_study(folder):
        records = [str(record_path(name)) for name in files]
        rules = [*(script.stem for script in (ROOT / "scripts").glob("*.py")), *_DRAWING_RULES]
        logs = [f"logs/{rule}.log" for rule in rules]
        logs += [f"logs/{Path(name).with_suffix('.log')}" for name in files]
        refuse_to_replace(folder, [*files, *records, *logs])
    refuse_to_replace(
        folder, [name for name in files if not (folder / record_path(name)).is_file()]
    )


def lock_folder() -> ExitStack:
    """This lock ends when its owner dies, which Snakemake's does not."""
    was_study = _is_study(Path())
    STATE.mkdir(exist_ok=True)
    lock = own_folder(Path.cwd(), LOCK.absolute())
    if was_study:
        for stale in STATE.glob("locks/*"):
            stale.unlink()
    LOGS_MARK.mkdir(parents=True, exist_ok=True)
    return lock


def repair(files: Sequence[str]) -> list[str]:
    """Clear what was cut short or damaged in the working directory, and say what."""
    for folder in {Path(name).parent for name in files}:
        remove_partial_files(folder)
        remove_partial_files(RECORDS / folder)
    present = [name for name in files if Path(name).exists()]
    damaged = [name for name in present if not is_as_recorded(name)]
    # Damage cannot be told from an edit by hand, so these are kept.
    place = _new_place_aside()
    for name in damaged:
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).rename(place / name)
    remove(name for name in present if recorded(name).get("retry"))
    if not damaged:
        return []
    return [
        f"Repairing damaged or changed files: {listing(damaged, 4)}. The old ones are in {place}."
    ]


def remove(names: Iterable[str]) -> None:
    for name in names:
        Path(name).unlink(missing_ok=True)


def _new_place_aside() -> Path:
    return next(_SET_ASIDE / n for n in map(str, count(1)) if not (_SET_ASIDE / n).exists())


def remove_unplanned(planned: Collection[str]) -> None:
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
