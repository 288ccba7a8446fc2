"""Snakemake's cluster executors, made to ask for the right resources and to outlast a lost job.

A rule cannot do this. Snakemake adds up the runtimes of a group's members, with each one's
allowance for starting, and it does not tell a rule why the last attempt failed.
"""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from snakemake.iocontainers import ResourceList
from snakemake_executor_plugin_slurm import job_status_query
from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from priorbench.study.run.sizing import Piece, Sizing

MOST_LOSSES = 20  # in a row, with no block finished in between
_LOST = ("PREEMPTED", "NODE_FAIL", "BOOT_FAIL")
_STOPPED = (*_LOST, "TIMEOUT", "OUT_OF_MEMORY", "CANCELLED", "FAILED")
_ACTIVE = ("PENDING", "CONFIGURING", "RUNNING", "COMPLETING", "SUSPENDED", "REQUEUED")
# When only a step of a job runs out of memory, the job's own state is FAILED.
_OUT_OF_MEMORY = re.compile(
    r"oom[-_]kill|(out|want) of memory|exceeded .*memory limit|MemoryError|Unable to allocate",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Request:
    """Stands in for a job as it is submitted, with other resources."""

    job: Any
    minutes: int
    memory_factor: int = 1
    blocks_done: int = 0
    losses: int = 0

    def __post_init__(self) -> None:
        # Those of the first attempt: the rules double theirs with each, whatever the cause.
        self._stated = dict(self.job.resources.items())

    def __getattr__(self, name: str) -> Any:
        return getattr(self.job, name)

    @property
    def resources(self) -> Any:
        names = [name for name in ("mem_mb", "mem_mb_per_cpu") if name in self._stated]
        memory = {name: self._stated[name] * self.memory_factor for name in names}
        return ResourceList(fromdict=self._stated | memory | {"runtime": self.minutes})


def _pieces(job: Any) -> list[Piece]:
    members = job.jobs if job.is_group() else [job]
    return sorted((member.rule.name, member.wildcards.get("pack")) for member in members)


def with_sizing(executor: Any, sizing: Sizing, requests: dict[Any, Request]) -> Any:
    """For any scheduler. It gives no cause for a failure, so a retry doubles time and memory.
    Each job's request is kept in `requests`."""

    class Sized(executor):
        def run_job(self, job: Any) -> None:
            if job not in requests:
                minutes = sizing.minutes(_pieces(job), job.resources.get("runtime"))
                requests[job] = Request(job, minutes)
            else:
                self.prepare_retry(requests[job])
            requests[job].blocks_done = sizing.blocks_done(_pieces(job))
            super().run_job(requests[job])

        def prepare_retry(self, request: Request) -> None:
            request.minutes = sizing.within_limit(2 * request.minutes)
            request.memory_factor *= 2

        # The scheduler knows a job only as itself.
        def report_job_submission(self, job_info: Any, **more: Any) -> None:
            super().report_job_submission(_with_own_job(job_info), **more)

        def report_job_success(self, job_info: Any) -> None:
            super().report_job_success(_with_own_job(job_info))

        def report_job_error(self, job_info: Any, *message: Any, **more: Any) -> None:
            super().report_job_error(_with_own_job(job_info), *message, **more)

    return Sized


def _with_own_job(job_info: Any) -> Any:
    if isinstance(job_info.job, Request):
        job_info.job = job_info.job.job
    return job_info


def with_slurm_states(executor: Any, sizing: Sizing, requests: dict[Any, Request]) -> Any:
    """For SLURM, which gives the cause. Its plugin would wait for a preempted job for ever."""

    class Watchful(with_sizing(executor, sizing, requests)):  # type: ignore[misc]
        def prepare_retry(self, request: Request) -> None:
            """`recover` has raised what ran out, if anything did."""

        def additional_general_args(self) -> str:
            # Else one pack's failure would stop the others of its group.
            return f"{super().additional_general_args()} --keep-going"

        async def check_active_jobs(self, active_jobs: Sequence[Any]) -> AsyncIterator[Any]:
            states = await self.states() if active_jobs else {}
            others = []
            for job_info in active_jobs:
                state = _cause(states.get(job_info.external_jobid, ""), job_info)
                if state in _ACTIVE:
                    yield job_info
                elif state in _STOPPED and job_info.job in requests:
                    self.recover(job_info, state)
                else:
                    others.append(job_info)
            async for job_info in super().check_active_jobs(others):
                yield job_info

        async def states(self) -> dict[str, str]:
            query = job_status_query.query_job_status_sacct
            if self.get_status_command() == "squeue":
                query = job_status_query.query_job_status_squeue
            found, _ = await job_status_query.query_job_status(query(self.run_uuid), self.logger)
            return dict(found or {})

        def recover(self, job_info: Any, state: str) -> None:
            """Submit the job again at once, or else spend one of Snakemake's retries."""
            job, request = job_info.job, requests[job_info.job]
            advanced = sizing.blocks_done(_pieces(job)) > request.blocks_done
            request.losses = 0 if advanced else request.losses + (state in _LOST)
            ended = (
                f"SLURM job {job_info.external_jobid} ended as {state}, with "
                f"{request.minutes} min and {request.resources.get('mem_mb')} MB"
            )
            if state == "TIMEOUT":
                request.minutes = sizing.within_limit(2 * request.minutes)
            if state == "OUT_OF_MEMORY":
                request.memory_factor *= 2
            if state in _LOST:
                # SLURM may be about to requeue it, and it must not run twice.
                with suppress(WorkflowError):
                    self.cancel_jobs([job_info])
            is_blameless = state in _LOST and request.losses <= MOST_LOSSES
            if is_blameless or (state == "TIMEOUT" and advanced):
                self.logger.warning(f"{ended}. It is submitted again.")
                self.run_job(job)
                return
            if job.attempt > job.restart_times:
                # The terminal shows lines of this form, and the job's own are in SLURM's log.
                own = re.findall(r"^Rule \w+ failed: .*", _log_of(job_info), re.MULTILINE)
                for line in own or [f"Rule {_pieces(job)[0][0]} failed: {ended}."]:
                    self.logger.error(line)
            log = str(job_info.aux["slurm_logfile"])
            self.report_job_error(job_info, msg=f"{ended}. ", aux_logs=[log])

    return Watchful


def _log_of(job_info: Any) -> str:
    try:
        return str(job_info.aux["slurm_logfile"].read_text(errors="replace"))
    except FileNotFoundError:
        return ""  # it never started


def _cause(state: str, job_info: Any) -> str:
    if state == "FAILED" and _OUT_OF_MEMORY.search(_log_of(job_info)):
        return "OUT_OF_MEMORY"
    return state.partition(" ")[0]  # sacct says "CANCELLED by 1000"


def extend_executor(name: str, sizing: Sizing) -> None:
    """Register the extended executor under the plugin's own name, in this process."""
    registry = ExecutorPluginRegistry()
    plugin: Any = registry.get_plugin(name)
    extend = with_slurm_states if name == "slurm" else with_sizing
    module: Any = ModuleType(registry.module_prefix + name.replace("-", "_"))
    module.Executor = extend(plugin.executor, sizing, {})
    module.common_settings = plugin.common_settings
    if plugin.settings_cls:
        module.ExecutorSettings = plugin.settings_cls
    registry.register_plugin(module.__name__, module)
