"""What the Snakefile needs. Reading the workflow changes no file; only a real run does."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from priorbench.core.errors import InputError, errors_at
from priorbench.study.config.locations import BUILT_IN_STUDIES
from priorbench.study.config.own_files import OWN, OwnFiles, own_facts
from priorbench.study.config.resolve import resolve_config
from priorbench.study.config.yaml_file import read_values, read_yaml
from priorbench.study.run import folder
from priorbench.study.run.plan import plan_jobs
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.stage import stages_of
from priorbench.user_code.usage import Changes

SNAPSHOTS = folder.STATE / "configs"


class Study:
    latest: ClassVar["Study | None"] = None
    own_files: ClassVar[OwnFiles | None] = None  # as `priorbench run` found them
    has_console = False  # under `priorbench run`, which then ends the run itself
    say: Callable[[str], None] = partial(print, file=sys.stderr, flush=True)

    def __init__(self, workflow: Any) -> None:
        """From the config files given, or else the quick study, and then --config."""
        from snakemake.utils import update_config

        files = [*map(Path, workflow.config_settings.configfiles)] or [BUILT_IN_STUDIES["quick"]]
        # Job steps lose --directory, but their config lies in the folder.
        snapshots = [file.absolute() for file in files if file.parent.match(str(SNAPSHOTS))]
        home = snapshots[0].parents[2] / OWN if snapshots else files[0].parent
        self._own, changes = Study.own_files or OwnFiles(home), workflow.config_settings.config
        with self._stopping(), errors_at(files[0].name):
            if snapshots and len(files) == 1 and not changes:
                self.config = json.loads(snapshots[0].read_bytes())
            else:
                raw = read_yaml(files[0])
                for more in [*map(read_yaml, files[1:]), read_values(dict(changes))]:
                    update_config(raw, more)
                self.config = resolve_config(raw, self._own)
        self.folder = (
            snapshots[0].parents[2] if snapshots else folder.default_folder(self.config["name"])
        )
        self.workflow, self.jobs = workflow, plan_jobs(self.config)
        self.rules: dict[str, dict[str, Job]] = {}
        for job in self.jobs:
            self.rules.setdefault(job.rule, {})[job.part] = job
        tables = (stage.tables for stage in stages_of(self.config))
        self.captions = {name: table.caption for own in tables for name, table in own.items()}
        self.statuses: list[Any] = []
        self._lock: Any = None
        self._looked = self.has_begun = False
        Study.latest = self

    @contextmanager
    def _stopping(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            # Snakemake would wrap any exception in a traceback.
            Study.say(f"Error: {error}")
            self._own.discard()
            os._exit(2)

    @property
    def is_running(self) -> bool:
        return self._lock is not None

    def job(self, rule: str, wildcards: Any) -> Job:
        self._begin()
        return self.rules[rule][wildcards.get("part", "")]

    def results(self, wildcards: Any) -> list[str]:
        self._begin()
        return [path for job in self.jobs for path in job.outputs]

    def _begin(self) -> None:
        """Snakemake asks for a job's inputs before it looks at any file, and by then it knows
        whether it is to run anything. Its `onstart` would be too late."""
        workflow = self.workflow
        if self._looked or not workflow.is_main_process or workflow.execution_settings is None:
            return
        self._looked = True
        with self._stopping():
            folder.check_folder(Path.cwd(), self.jobs)
            changes = Changes(self._own.home)
            if not workflow.dryrun:
                self._lock = folder.lock_folder()
            lines = folder.set_aside_old_results(workflow.dryrun)
            if not workflow.dryrun:
                lines += folder.repair(self.jobs, changes, self._is_forced, self._is_tracked)
            for line in lines:
                Study.say(line)
            modules = (stage.module("status") for stage in stages_of(self.config))
            self.statuses = [module.Status(self.config, changes) for module in modules if module]
            for status in self.statuses:
                for line in [*status.try_out(self._own.home), *status.describe_work()]:
                    Study.say(line)
            if not workflow.dryrun:
                folder.keep_own_files(self._own, own_facts(self.config, "files"), changes)
                self.has_begun = True

    def _is_forced(self, job: Job) -> bool:
        settings = self.workflow.dag_settings
        return bool(settings.forceall or job.rule in settings.forcerun)

    def _is_tracked(self, output: str) -> bool:
        from snakemake.io import IOFile

        return self.workflow.persistence.metadata(IOFile(output)) is not None

    def conclude(self) -> bool:
        """Name the fits that went wrong. False if some method has no usable one."""
        outcomes = [status.conclude() for status in self.statuses]
        for line in (line for lines, _ in outcomes for line in lines):
            Study.say(line)
        return all(usable for _, usable in outcomes)

    def on_success(self) -> None:
        if not self.has_console and not self.conclude():
            sys.exit(1)
