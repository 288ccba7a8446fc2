"""What a cluster's jobs ask for, at first and after a failure. No SLURM is needed."""

import asyncio
import logging
from types import SimpleNamespace

import pytest
from helpers import ROOT, run_study, small_study
from snakemake.cli import parse_args

from priorbench import InputError
from priorbench.study.config.resolve import resolve_config
from priorbench.study.run.cluster import check_shared_files, minutes_of
from priorbench.study.run.executors import MOST_LOSSES, with_sizing, with_slurm_states
from priorbench.study.run.forecast import Forecast
from priorbench.study.run.launch import cluster_words
from priorbench.study.run.sizing import Sizing
from priorbench.study.run.study import Study


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs/timings").mkdir(parents=True)


def study_of(**simulation):
    return Study(resolve_config(small_study(methods=["ridge"], **simulation)), {}, {})


def forecast_of(study, folder, seconds):
    """After a job whose first fit compiled, and which was killed as it wrote a line."""
    rows = f"a,ridge,1,900\na,ridge,2,{seconds}\na,ridge,3,{seconds}\na,rid"
    (folder / "logs/timings/1.csv").write_text(rows)
    return Forecast(study)


def pieces(study):
    return [("fit_block", pack) for pack in study.packs]


def test_a_group_asks_for_three_times_its_measured_time_and_one_allowance(tmp_path):
    study = study_of(replicates=36_000, block_size=100)
    names = list(study.packs)
    sizing = Sizing(forecast_of(study, tmp_path, 0.2), None)  # two hours
    assert len(names) > 5
    assert 370 <= sizing.minutes(pieces(study), 9999) <= 376
    assert list(study_of(replicates=36_000, block_size=100).packs) == names


def test_a_time_measured_in_one_cell_scales_the_guess_for_another(tmp_path):
    config = small_study(methods=["ridge"])
    conditions = config["simulation"]["conditions"]
    conditions["b"] = conditions["a"] | {"sigma": 2}
    forecast = forecast_of(Study(resolve_config(config), {}, {}), tmp_path, 7)
    assert forecast.seconds_for_a_fit("b", "ridge") == pytest.approx(7)
    assert forecast.left() == (8, pytest.approx(56))


def test_growth_is_sized_for_its_most_replicates(tmp_path):
    study = study_of(precision=0.01, max_replicates=604, block_size=4)
    forecast, job = forecast_of(study, tmp_path, 1), [("grow_cells", *study.growth)]
    assert Sizing(forecast, None).minutes(job, 9999) == 41
    assert Sizing(forecast, 25).minutes(job, 9999) == 25


def test_a_finished_block_of_growth_is_progress(tmp_path):
    study = study_of(precision=0.01, max_replicates=604, block_size=4)
    sizing, job = Sizing(Forecast(study), None), [("grow_cells", *study.growth)]
    block = tmp_path / next(iter(study.packs.values()))[0].path
    before = sizing.blocks_done(job)
    block.parent.mkdir(parents=True)
    block.with_name("5-8.parquet").touch()
    assert sizing.blocks_done(job) == before + 1


def test_a_limit_makes_groups_small_enough_to_fit(tmp_path):
    study = study_of(replicates=36_000, block_size=100)
    forecast = forecast_of(study, tmp_path, 0.2)
    free = Sizing(forecast, None)
    assert free.packs_in_a_job(1)["fits"] == len(study.packs)
    size = Sizing(forecast, 180).packs_in_a_job(1)["fits"]
    longest = sorted(pieces(study), key=lambda piece: -free.minutes([piece], 0))
    assert free.minutes(longest[:size], 0) <= 180 < free.minutes(longest[: size + 1], 0)


def test_a_block_that_cannot_fit_is_refused(tmp_path):
    forecast = forecast_of(study_of(replicates=100, block_size=100), tmp_path, 60)
    Sizing(forecast, 100).check_blocks()
    with pytest.raises(InputError, match=r"ridge in a should take 100 minutes.*block_size to 20 "):
        Sizing(forecast, 60).check_blocks()


def test_the_trial_fit_of_an_own_method_sizes_its_blocks(tmp_path):
    code = "import time\ndef slow(x, y, rng):\n    time.sleep(0.5)\n    return [0, 0, 0, 0]\n"
    (tmp_path / "mine.py").write_text(code)
    # This is the time of an earlier version of it, whose fits are not in the folder.
    (tmp_path / "out/logs/timings").mkdir(parents=True)
    (tmp_path / "out/logs/timings/1.csv").write_text("a,slow,1,0.001\n")
    slow = {"name": "slow", "function": "mine.py:slow"}
    config = small_study(methods=[slow], replicates=500, block_size=500)
    _, said = run_study(config, tmp_path, "--profile", "slurm", "--max-runtime", 2, code=2)
    assert "A block of slow in a should take" in said


@pytest.mark.parametrize(
    ("text", "minutes"), [("90", 90), ("1.5h", 90), ("2d", 2880), ("1-12:30:00", 2190)]
)
def test_a_limit_is_read(text, minutes):
    assert minutes_of(text) == minutes


@pytest.mark.parametrize("text", ["0", "", "-5", "4:00", "soon", "0:00:30"])
def test_a_limit_that_is_not_clear_is_refused(text):
    with pytest.raises(InputError, match="--max-runtime"):
        minutes_of(text)


@pytest.mark.parametrize(("max_jobs", "at_once"), [(None, 100), (500, 500), (7, 7)])
def test_max_jobs_overrides_the_profile(max_jobs, at_once):
    words = ["--profile", str(ROOT / "workflow/profiles/slurm")]
    words += cluster_words(Sizing(None, None), max_jobs)
    assert parse_args(words)[1].jobs == at_once


@pytest.mark.parametrize(
    "option", [("--shared-fs-usage", "none"), ("--default-storage-provider", "s3")]
)
def test_a_run_without_shared_files_is_refused_at_once(tmp_path, option):
    _, said = run_study(small_study(), tmp_path, "--profile", "slurm", *option, code=2)
    assert "file system that all its jobs share" in said and option[0] in said
    assert not (tmp_path / "out").exists()


def test_an_executor_without_shared_files_is_refused():
    with pytest.raises(InputError, match="This executor has none"):
        check_shared_files([], None, has_none=True)


class Job:
    attempt, restart_times = 1, 2
    rule, wildcards = SimpleNamespace(name="fit_aircraft"), {}

    def is_group(self):
        return False

    @property
    def resources(self):
        return {"runtime": 20 * 2 ** (self.attempt - 1), "mem_mb": 100 * 2 ** (self.attempt - 1)}


class Plugin:
    """As Snakemake with its SLURM plugin, which waits for a job in a state it does not know."""

    logger = logging.getLogger("plugin")

    def __init__(self, log):
        self.log, self.asked, self.cancelled = log, [], []

    def run_job(self, job):
        self.asked.append((job.resources["runtime"], job.resources["mem_mb"]))
        aux = {"slurm_logfile": self.log}
        self.report_job_submission(SimpleNamespace(job=job, external_jobid="1", aux=aux))

    def report_job_submission(self, job_info):
        self.active = job_info

    def report_job_error(self, job_info, **_):
        job_info.job.attempt += 1
        self.run_job(job_info.job)

    def cancel_jobs(self, job_infos):
        self.cancelled += job_infos

    async def check_active_jobs(self, job_infos):
        for job_info in job_infos:
            yield job_info


def after(states, log, limit=None):
    """The executor and its job, which ended in each of these states in turn."""
    executor, job = with_slurm_states(Plugin, Sizing(None, limit), {})(log), Job()

    async def end_as(state):
        executor.states = lambda: asyncio.sleep(0, {"1": state})
        return [waited async for waited in executor.check_active_jobs([executor.active])]

    executor.run_job(job)
    for state in states:
        assert asyncio.run(end_as(state)) == []
    return executor, job


@pytest.mark.parametrize(
    ("state", "logged", "asked", "attempt"),
    [
        ("PREEMPTED", "", (20, 100), 1),
        ("NODE_FAIL", "", (20, 100), 1),
        ("TIMEOUT", "", (40, 100), 2),
        ("OUT_OF_MEMORY", "", (20, 200), 2),
        ("FAILED", "error: Detected 1 oom_kill event in StepId=1.0", (20, 200), 2),
        ("FAILED", "ZeroDivisionError", (20, 100), 2),
        ("CANCELLED by 1000", "", (20, 100), 2),
    ],
)
def test_a_retry_raises_only_what_ran_out(tmp_path, state, logged, asked, attempt):
    (tmp_path / "log").write_text(logged)
    executor, job = after([state], tmp_path / "log")
    assert (executor.asked, job.attempt) == ([(20, 100), asked], attempt)


def test_no_attempt_passes_the_limit(tmp_path):
    executor, _ = after(["TIMEOUT"] * 2, tmp_path / "log", limit=50)
    assert executor.asked == [(20, 100), (40, 100), (50, 100)]


def test_a_job_that_is_always_lost_spends_its_retries_in_the_end(tmp_path):
    executor, job = after(["PREEMPTED"] * (MOST_LOSSES + 1), tmp_path / "log")
    assert job.attempt == 2
    assert len(executor.cancelled) == MOST_LOSSES + 1


def test_where_no_cause_is_given_both_are_doubled_within_the_limit(tmp_path):
    executor = with_sizing(Plugin, Sizing(None, 30), {})(tmp_path / "log")
    executor.run_job(Job())
    executor.report_job_error(executor.active)
    assert executor.asked == [(20, 100), (30, 200)]
