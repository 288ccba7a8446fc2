"""Start Snakemake on a study. No other module of the library knows of Snakemake."""

import contextlib
import json
import math
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import filelock
import platformdirs
import yaml

from priorbench.core.errors import InputError
from priorbench.files.cache_folder import cache_folder, is_usable
from priorbench.files.digests import value_digest
from priorbench.files.writing import remove_partial_files, write_text
from priorbench.numerics.threads import available_cores
from priorbench.study.config.file import read_yaml
from priorbench.study.config.locations import BUILT_IN_STUDIES, ROOT, default_folder
from priorbench.study.config.resolve import Config, load_config, resolve_config
from priorbench.study.run.manifest import is_published
from priorbench.study.run.provenance import recorded_outputs
from priorbench.study.stages.simulation.cost import describe_work
from priorbench.study.stages.simulation.plan import plan_blocks

_PROFILES = ROOT / "workflow" / "profiles"
_STATE = Path(".snakemake")
_SNAPSHOTS = _STATE / "configs"
_ONLY_LOOKING = ("--report", "--summary", "--detailed-summary", "--dag", "--rulegraph", "--lint")
_held_locks: list[filelock.BaseFileLock] = []


def launch(
    study: str,
    out: Path | None,
    cores: str | None,
    profile: str | None,
    max_jobs: int,
    extra: Sequence[str],
) -> NoReturn:
    """Become Snakemake, so that signals and the exit code are its own."""
    config = load_config(study)
    folder = (out or default_folder(config["name"])).absolute()
    if cores is not None and cores != "all" and not (cores.isdigit() and int(cores) > 0):
        raise InputError(f"--cores must be a positive whole number or 'all', not {cores!r}.")
    _refuse_published(folder)
    # Cluster jobs read the config again, perhaps hours later: give them one that cannot change.
    snapshot = folder / _SNAPSHOTS / f"{value_digest(json.dumps(config))}.yaml"
    try:
        write_text(snapshot, yaml.safe_dump(config, sort_keys=False))
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error
    if not is_usable(platformdirs.user_cache_path()):
        os.environ["XDG_CACHE_HOME"] = str(folder / _STATE / "cache")
    python = _shell_safe_python()
    command = [python, "-m", "snakemake", *extra]
    command += ["--snakefile", str(ROOT / "Snakefile"), "--configfile", str(snapshot)]
    command += ["--directory", str(folder), "--workflow-profile", str(_PROFILES / "every_run")]
    if profile:
        command += ["--profile", str(_PROFILES / profile) if profile == "slurm" else profile]
    if cores or not profile:
        command += ["--cores", cores or str(available_cores())]
    # Groups matter only on a cluster, where they bound the number of jobs.
    sizes = [max(math.ceil(len(blocks) / max_jobs), 1) for blocks in plan_blocks(config)]
    command += ["--group-components", f"data={4 * sizes[0]}", f"fits={sizes[1]}", "figures=100"]
    print(f"The report will be {folder / 'report.html'}", file=sys.stderr, flush=True)
    os.execv(python, command)


def _shell_safe_python() -> str:
    """Snakemake hands its interpreter to the shell unquoted, so a spaced path needs a link."""
    if shlex.quote(sys.executable) == sys.executable:
        return sys.executable
    home = cache_folder()
    if shlex.quote(str(home)) != str(home):
        home = Path(tempfile.mkdtemp(prefix="priorbench-"))
    link = home / f"environment-{value_digest(sys.prefix)}"
    with contextlib.suppress(FileExistsError):
        link.symlink_to(sys.prefix, target_is_directory=True)
    return str(link / Path(sys.executable).relative_to(sys.prefix))


def resolve_study(workflow: Any, merged: dict[str, Any]) -> Config:
    """For the Snakefile: the config files given, or else the quick study, and then --config."""
    from snakemake.utils import update_config

    files = workflow.config_settings.configfiles or [BUILT_IN_STUDIES["quick"]]
    try:
        raw = read_yaml(Path(files[0])) if len(files) == 1 else merged
        update_config(raw, dict(workflow.config_settings.config))
        return resolve_config(raw, Path(files[0]).parent)
    except InputError as error:
        _stop(f"{Path(files[0]).name}: {error}")


def study_folder(workflow: Any, config: Config) -> Path:
    """For the Snakefile. Job steps lose --directory, but their config lies in the folder."""
    for file in map(Path, workflow.config_settings.configfiles):
        if file.parent.match(str(_SNAPSHOTS)):
            return file.absolute().parents[len(_SNAPSHOTS.parts)]
    return default_folder(config["name"])


def begin(workflow: Any, config: Config) -> None:
    """For the Snakefile, once it is in the study's folder: claim that, and say what is to do."""
    if not workflow.is_main_process or _held_locks:
        return
    try:
        _refuse_published(Path.cwd())
        flags = {word.partition("=")[0] for word in sys.argv}
        if not workflow.output_settings.dryrun and flags.isdisjoint(_ONLY_LOOKING):
            _claim_folder()
    except filelock.Timeout:
        _stop(f"Another run is using {Path.cwd()}. Wait for it to end, or choose another --out.")
    except (InputError, OSError) as error:
        _stop(str(error))
    if "simulation" in config:
        print(describe_work(plan_blocks(config)[1].values()), file=sys.stderr)


def _claim_folder() -> None:
    """Lock the working directory, and clear what a killed run left in it.

    The system releases this lock when its owner dies, which it cannot do for Snakemake's.
    """
    _STATE.mkdir(exist_ok=True)
    lock = filelock.FileLock(_STATE.absolute() / "priorbench.lock", thread_local=False)
    lock.acquire(blocking=False)
    _held_locks.append(lock)
    shutil.rmtree(_STATE / "locks", ignore_errors=True)
    for part in ("data", "fits", "calibration", "real_data", "tables", "figures", "provenance"):
        for folder in Path(part).glob("**"):
            remove_partial_files(folder)
    if not any(_STATE.glob("metadata/*")):
        # Snakemake has lost its record of what these were made from, and would trust them all.
        # Blocks need no record, as their paths say it.
        for output in recorded_outputs():
            if output.parts[0] not in ("data", "fits"):
                output.unlink(missing_ok=True)


def _refuse_published(folder: Path) -> None:
    if is_published(folder):
        raise InputError(
            f"{folder} is a published copy, and is never run into. Choose another --out."
        )


def _stop(message: str) -> NoReturn:
    # Snakemake would wrap any exception in a traceback.
    print(f"Error: {message}", file=sys.stderr, flush=True)
    os._exit(2)
