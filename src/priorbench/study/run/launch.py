"""Run Snakemake on a study, with its log in a file and a short account on the terminal."""

import contextlib
import io
import json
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
from priorbench.study.config.locations import BUILT_IN_STUDIES, ROOT, SNAKEFILE
from priorbench.study.config.own_files import OwnFiles, own_facts
from priorbench.study.config.resolve import as_typed, config_path, resolve_config
from priorbench.study.config.yaml_file import read_yaml
from priorbench.study.run.cluster import DEFAULT_MAX_JOBS, check_shared_files, minutes_of
from priorbench.study.run.console import Console
from priorbench.study.run.folder import STATE, check_folder, default_folder
from priorbench.study.run.manifest import own_home, read_manifest
from priorbench.study.run.session import Session
from priorbench.study.run.sizing import Sizing
from priorbench.study.run.study import Study, merged
from priorbench.study.stage import Config

_PROFILES = ROOT / "workflow" / "profiles"
STANDARD_INPUT = "-"  # in place of a study's name: its config comes that way, as JSON
# With any of these options, Snakemake runs no job.
_ONLY_READING = (
    "dryrun",
    "list_rules",
    "list_target_rules",
    "list_changes",
    "list_untracked",
    "summary",
    "detailed_summary",
    "dag",
    "rulegraph",
    "filegraph",
    "d3dag",
    "lint",
    "report",
    "unlock",
)


def launch(
    source: str,
    out: Path | None,
    cores: str | None,
    profile: str | None,
    max_jobs: int | None,
    max_runtime: str | None,
    show_log: bool,
    extra: Sequence[str],
) -> int:
    """Returns the exit status. Snakemake runs in this process, so signals reach it directly."""
    if cores is not None and cores != "all" and not (cores.isdigit() and int(cores) > 0):
        raise InputError(f"--cores must be a positive whole number or 'all', not {cores!r}.")
    limit = None if max_runtime is None else minutes_of(max_runtime)
    words = [*extra, "--snakefile", SNAKEFILE]
    words += ["--workflow-profile", str(_PROFILES / "every_run")]
    if profile:
        words += ["--profile", str(_PROFILES / profile) if profile == "slurm" else profile]
    options = _parsed(words)
    executor = _settings_of_executor(options)
    check_shared_files(
        options.shared_fs_usage, options.default_storage_provider, executor.implies_no_shared_fs
    )
    # What own code prints as it loads would crowd the terminal.
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        config, files = _load(source, options)
    study, folder = Study.of(config, files), writable_folder(out or default_folder(config["name"]))
    check_folder(folder, [*study.outputs, *study.kept_files])
    if options.report:
        _check_report(folder, Path(options.report))

    # Cluster jobs read the config again, perhaps hours later: give them one that cannot change.
    text = json.dumps(study.as_snakemake_config())
    snapshot = folder / STATE / "configs" / f"{value_digest(text)}.json"
    write_text(snapshot, text)
    words += ["--configfile", str(snapshot), "--directory", str(folder)]
    if executor.non_local_exec:
        # Else a group asks for the sum of its jobs' cores.
        words += ["--cores", "1"]
    elif cores or not profile:
        words += ["--cores", cores or str(available_cores())]
    if not is_usable(platformdirs.user_cache_path()):
        os.environ["XDG_CACHE_HOME"] = str(folder / STATE / "cache")
    sys.executable = _shell_safe_python()

    with contextlib.chdir(folder):
        session = Session(study)
        if not any(getattr(options, name) for name in _ONLY_READING):
            session.claim_folder()
    try:
        refit = options.forceall or "fit_block" in (options.forcerun or ())
        with contextlib.chdir(folder):
            for line in session.prepare(files.home, refit):
                print(line, file=sys.stderr, flush=True)
        if executor.non_local_exec:
            words += cluster_words(_size_jobs(session, options, limit), max_jobs)
        log = folder / STATE / "log" / f"{time.strftime('%Y-%m-%dT%H%M%S')}.{os.getpid()}.log"
        console = Console(None if show_log else log, options.dryrun, session)
        return _run(words, folder, session, console)
    finally:
        session.release_folder()


def _parsed(words: list[str]) -> Any:
    import snakemake.cli

    try:
        with contextlib.redirect_stderr(io.StringIO()) as said:
            return snakemake.cli.parse_args(words)[1]
    except SystemExit:
        raise InputError(said.getvalue().strip().rpartition("\n")[2]) from None


def _settings_of_executor(options: Any) -> Any:
    from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

    return ExecutorPluginRegistry().get_plugin(options.executor or "local").common_settings


def _size_jobs(session: Session, options: Any, limit: int | None) -> Sizing:
    from priorbench.study.run.executors import extend_executor

    fixed = [rule for rule, resources in options.set_resources.items() if "runtime" in resources]
    sizing = Sizing(session.status, limit, fixed)
    sizing.check_blocks()
    extend_executor(options.executor, sizing)
    return sizing


def cluster_words(sizing: Sizing, max_jobs: int | None) -> list[str]:
    """Snakemake's options that bound the number of jobs."""
    sizes = sizing.packs_in_a_job(max_jobs or DEFAULT_MAX_JOBS) | {"figures": 100}
    words = ["--group-components", *(f"{group}={size}" for group, size in sizes.items())]
    return [*words, "--jobs", str(max_jobs)] if max_jobs else words


def _load(source: str, options: Any) -> tuple[Config, OwnFiles]:
    from snakemake.cli import parse_config

    raw, files = read_source(source)
    with errors_at("The config" if source == STANDARD_INPUT else source):
        raw = merged(raw, options.configfile or [], parse_config(options.config))
        return resolve_config(raw, files), files


def read_source(source: str) -> tuple[Any, OwnFiles]:
    """From a built-in name, a config file, the folder of a finished study, or standard input."""
    if source == STANDARD_INPUT:
        try:
            return json.load(sys.stdin), OwnFiles()
        except (ValueError, RecursionError) as error:
            raise InputError(f"The config on standard input is not JSON: {error}.") from None
    is_folder = source not in BUILT_IN_STUDIES and Path(source).is_dir()
    path = Path(source) if is_folder else config_path(source)
    with errors_at(source):
        return _as_it_was_run(path) if is_folder else (read_yaml(path), OwnFiles(path.parent))


def _as_it_was_run(folder: Path) -> tuple[Config, OwnFiles]:
    manifest = read_manifest(folder)
    files = OwnFiles(folder / own_home(manifest))
    for name in own_facts(manifest["config"], "files"):
        if not (files.folder / name).is_file():
            raise InputError(f"it lacks {name}. Put that file in {files.folder}.")
        files.add(name)
    return as_typed(manifest["config"]), files


def _run(words: list[str], folder: Path, session: Session, console: Console) -> int:
    import snakemake.cli

    interrupts = []

    def interrupt(*_: Any) -> None:
        interrupts.append(True)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    status: Any = 1
    with console:
        try:
            snakemake.cli.main(words)
        except SystemExit as end:
            status = end.code
        except KeyboardInterrupt:
            pass
    if interrupts:
        console.say("Stopped. Finished work is kept: run the same command again to resume.")
        return 128 + signal.SIGINT
    if status:
        console.explain_failure()
    if session.is_running:
        lines, usable = session.conclude()
        if not status and (folder / "report.html").exists():
            lines.append(f"The report is {folder / 'report.html'}")
        for line in lines:
            console.say(line)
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
