"""Run Snakemake on a study, with its log in a file and a short account on the terminal."""

import contextlib
import io
import json
import math
import os
import shlex
import signal
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import platformdirs

from priorbench.core.errors import InputError, errors_at
from priorbench.files.cache_folder import cache_folder, is_usable
from priorbench.files.digests import value_digest
from priorbench.files.writing import writable_folder, write_text
from priorbench.numerics.threads import available_cores
from priorbench.study.config.locations import BUILT_IN_STUDIES, ROOT
from priorbench.study.config.own_files import OwnFiles, own_facts
from priorbench.study.config.resolve import as_typed, config_path, load_config, resolve_config
from priorbench.study.run.console import Console
from priorbench.study.run.folder import STATE, check_folder, default_folder
from priorbench.study.run.manifest import own_home, read_manifest
from priorbench.study.run.plan import plan_jobs
from priorbench.study.run.workflow import SNAPSHOTS, Study

_PROFILES = ROOT / "workflow" / "profiles"


def launch(
    study: str,
    out: Path | None,
    cores: str | None,
    profile: str | None,
    max_jobs: int,
    show_log: bool,
    extra: Sequence[str],
) -> int:
    """Returns the exit status. Snakemake runs in this process, so signals reach it directly."""
    # What own code prints as it loads would crowd the terminal.
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        config, Study.own_files = _load(study)
    if cores is not None and cores != "all" and not (cores.isdigit() and int(cores) > 0):
        raise InputError(f"--cores must be a positive whole number or 'all', not {cores!r}.")
    folder, jobs = writable_folder(out or default_folder(config["name"])), plan_jobs(config)
    check_folder(folder, jobs)
    # Cluster jobs read the config again, perhaps hours later: give them one that cannot change.
    snapshot = folder / SNAPSHOTS / f"{value_digest(json.dumps(config))}.json"
    write_text(snapshot, json.dumps(config))
    if not is_usable(platformdirs.user_cache_path()):
        os.environ["XDG_CACHE_HOME"] = str(folder / STATE / "cache")
    sys.executable = _shell_safe_python()
    words = [*extra, "--snakefile", str(ROOT / "Snakefile"), "--configfile", str(snapshot)]
    words += ["--directory", str(folder), "--workflow-profile", str(_PROFILES / "every_run")]
    if profile:
        words += ["--profile", str(_PROFILES / profile) if profile == "slurm" else profile]
    if cores or not profile:
        words += ["--cores", cores or str(available_cores())]
    # Groups matter only on a cluster, where they bound the number of jobs.
    size = max(math.ceil(sum(job.group == "fits" for job in jobs) / max_jobs), 1)
    words += ["--group-components", f"fits={size}", "figures=100"]
    return _run(words, folder, show_log)


def _load(study: str) -> tuple[dict[str, Any], OwnFiles]:
    """From a built-in name, a config file, or the folder of a finished study."""
    if study in BUILT_IN_STUDIES or not Path(study).is_dir():
        files = OwnFiles(config_path(study).parent)
        return load_config(study, files), files
    manifest = read_manifest(Path(study))
    files = OwnFiles(study / own_home(manifest))
    with errors_at(study):
        for name in own_facts(manifest["config"], "files"):
            if not (files.folder / name).is_file():
                raise InputError(f"it lacks {name}. Put that file in {files.folder}.")
            files.add(name)
        return resolve_config(as_typed(manifest["config"]), files), files


def _run(words: list[str], folder: Path, show_log: bool) -> int:
    import snakemake.cli
    from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

    try:
        with contextlib.redirect_stderr(io.StringIO()) as said:
            given = snakemake.cli.parse_args(words)[1]
    except SystemExit:
        raise InputError(said.getvalue().strip().rpartition("\n")[2]) from None
    if given.report:
        _check_report(folder, Path(given.report))
    plugin = ExecutorPluginRegistry().get_plugin(given.executor or "local")
    if plugin.common_settings.non_local_exec:
        # Else a group asks for the sum of its jobs' cores.
        words += ["--cores", "1"]
    interrupts = []

    def interrupt(*_: Any) -> None:
        interrupts.append(True)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    log = folder / STATE / "log" / f"{time.strftime('%Y-%m-%dT%H%M%S')}.{os.getpid()}.log"
    status: Any = 1
    with Console(None if show_log else log, given.dryrun) as console:
        try:
            snakemake.cli.main(words)
        except SystemExit as end:
            status = end.code
        except KeyboardInterrupt:
            pass
    if interrupts:
        console.say("Stopped. Finished work is kept: run the same command again to resume.")
        return 128 + signal.SIGINT
    study = Study.latest
    if status:
        console.explain_failure()
    if study and study.is_running:
        usable = study.conclude()
        if not status and (folder / "report.html").exists():
            console.say(f"The report is {folder / 'report.html'}")
        status = status or int(not usable)
    console.say_where_the_log_is()
    return int(status or 0)


def _check_report(folder: Path, file: Path) -> None:
    """Snakemake would write its own report over any file, and keeps no record of it."""
    if os.path.lexists(file) or (folder / file).exists():
        raise InputError(f"{file} already exists. Give --report another name, or remove that file.")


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
