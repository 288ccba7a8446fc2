"""What befalls a job on a real SLURM changes no table. Run by `make slurm-check`."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from helpers import contents, fits_computed, run_study, small_study
from slurm_helpers import IN_THE_CLUSTER, SLURM, jobs

pytestmark = IN_THE_CLUSTER
TABLE = "tables/pmse.csv"
# On a node, `stalling` stops once in its second block, and `meeting` waits for all three nodes.
METHODS = """
import os, pathlib, time
CALLS = []

def stalling(x, y, rng):
    CALLS.append(1)
    if "SLURMD_NODENAME" in os.environ and len(CALLS) == 3:
        mark = pathlib.Path(os.environ["MARKS"], "stalled")
        if not mark.exists():
            draft = mark.with_name("draft")
            draft.write_text(f"{os.environ['SLURMD_NODENAME']} {os.environ['SLURM_JOB_ID']}")
            draft.rename(mark)
            time.sleep(600)
    return [y.mean(), *rng.normal(size=3)]

def meeting(x, y, rng):
    if "SLURMD_NODENAME" in os.environ:
        marks = pathlib.Path(os.environ["MARKS"])
        (marks / os.environ["SLURMD_NODENAME"]).touch()
        while len(list(marks.glob("node?"))) < 3:
            time.sleep(0.05)
    return [y.mean(), 0, 0, 0]
"""
STALLING = small_study(
    methods=["least_squares", {"name": "stalling", "function": "methods.py:stalling"}],
    reference="least_squares",
    block_size=2,
)


def tables_of(config, folder, *options, **env):
    folder.mkdir(exist_ok=True)
    (folder / "methods.py").write_text(METHODS)
    run_study(config, folder, TABLE, *options, env={"MARKS": str(folder), **env})
    return contents(folder / "out", "tables/*")


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    return tables_of(STALLING, tmp_path_factory.mktemp("local"))


@contextmanager
def stalled_job(folder, local, *options):
    """The node and id of a job in mid-fit. The run must then end well, with no retry to spend."""
    with ThreadPoolExecutor() as pool:
        run = pool.submit(tables_of, STALLING, folder, *SLURM, "--retries", 0, *options)
        while not (folder / "stalled").exists():
            assert not run.done(), run.result()
            time.sleep(0.2)
        yield (folder / "stalled").read_text().split()
        assert run.result() == local
    assert fits_computed(folder) == 8  # no finished block was fitted twice


def test_a_preempted_job_is_submitted_again_as_it_was(tmp_path, local):
    before = jobs()
    with stalled_job(tmp_path, local) as (node, _):
        subprocess.run(["srun", "--partition=urgent", "--nodelist", node, "true"], check=True)
    first, second, _ = jobs(besides=before).values()
    assert first.state == "PREEMPTED"
    assert second == first._replace(state="COMPLETED")


def kill_node(node, job):
    """Its daemon and every process of its job, so that none can tell the controller."""
    cluster = os.environ["PRIORBENCH_SLURM"]
    tasks = []
    for process in psutil.process_iter(["environ"]):
        env = process.info["environ"] or {}
        if (env.get("PRIORBENCH_SLURM"), env.get("SLURM_JOB_ID")) == (cluster, job):
            tasks.append(process)
    steps = {task.parent() for task in tasks if task.parent().name() == "slurmstepd"}
    daemon = psutil.Process(int(Path(cluster, f"{node}.pid").read_text()))
    for process in (daemon, *steps, *tasks):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_the_job_of_a_dead_node_is_submitted_again_as_it_was(tmp_path, local):
    before = jobs()
    with stalled_job(tmp_path, local) as (node, job):
        kill_node(node, job)
    subprocess.run(["slurmd", "-c", "-N", node], check=True)
    first, second, _ = jobs(besides=before).values()
    assert first.state == "NODE_FAIL"
    assert second == first._replace(state="COMPLETED")


def test_a_job_that_ran_out_of_time_gets_more_time_and_no_more_memory(tmp_path, local):
    before = jobs()
    with stalled_job(tmp_path, local, "--max-runtime", 3, "--set-resources", "fit_block:runtime=1"):
        pass
    first, second, summary = jobs(besides=before).values()
    assert (first.state, first.limit) == ("TIMEOUT", "1:00")
    assert second == first._replace(state="COMPLETED", limit="2:00")
    assert summary.limit == "3:00"


def test_all_nodes_fill_a_cold_compile_cache_at_once(tmp_path):
    # At that cost, each cell has a job to itself.
    meeting = {"name": "meeting", "function": "methods.py:meeting", "seconds": 4}
    config = small_study(methods=[meeting, "cv_lasso"], reference="cv_lasso")
    conditions = config["simulation"]["conditions"]
    conditions |= {"b": conditions["a"] | {"sigma": 2}, "c": conditions["a"] | {"sigma": 3}}
    cache, before = tmp_path / "cache", jobs()
    tables = tables_of(config, tmp_path / "cluster", *SLURM, PRIORBENCH_CACHE_DIR=str(cache))
    assert [job.state for job in jobs(besides=before).values()] == ["COMPLETED"] * 4
    assert len(list(tmp_path.glob("cluster/node?"))) == 3
    assert any(cache.rglob("*.nbc"))
    assert tables == tables_of(config, tmp_path / "local")
