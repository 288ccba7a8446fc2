"""Run by `make slurm-check`, inside the cluster that with_slurm.sh starts."""

import os
import subprocess

import pytest
from helpers import cli, contents, edit, editable_copy, run_study, small_study

pytestmark = [
    pytest.mark.slurm,
    pytest.mark.skipif("PRIORBENCH_SLURM" not in os.environ, reason="needs `make slurm-check`"),
]
# This cluster has no accounting, so Snakemake must ask squeue.
SLURM = ("--profile", "slurm", "--slurm-status-command", "squeue", "--latency-wait", 3)
SLURM += ("--slurm-init-seconds-before-status-checks", 2, "--seconds-between-status-checks", 1)


def jobs():
    """The CPUs, memory, time limit and state of every job so far, by id."""
    query = ["squeue", "--states=all", "--noheader", "--format=%i %C %m %l %T"]
    lines = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    return {int(line.split()[0]): line.split()[1:] for line in lines}


def test_the_smoke_study_gives_the_tables_of_a_local_run(tmp_path):
    cli("run", "smoke", "--out", tmp_path / "cluster", *SLURM)
    assert len(jobs()) > 5
    assert all(cpus == "1" and limit != "UNLIMITED" for cpus, _, limit, _ in jobs().values())
    cli("run", "smoke", "--out", tmp_path / "local")
    assert contents(tmp_path / "cluster", "tables/*") == contents(tmp_path / "local", "tables/*")
    cli("verify", tmp_path / "cluster", "--recompute", 3)


def test_many_blocks_take_few_jobs(tmp_path):
    before = len(jobs())
    config = small_study(replicates=6, block_size=1)
    run_study(config, tmp_path, "tables/pmse.csv", "--max-jobs", 2, *SLURM)
    assert len(list(tmp_path.glob("out/fits/*/*/*.parquet"))) == 12
    assert len(jobs()) - before <= 4  # the data, two groups of fits, the summary


def test_a_failed_job_is_retried_with_more_memory(tmp_path):
    env, before = editable_copy(tmp_path), jobs()
    starved = "\nif snakemake.resources.mem_mb < 2500:\n    raise MemoryError\n"
    edit(tmp_path / "scripts/fit_block.py", "import logging\n", f"import logging\n{starved}")
    run_study(small_study(methods=["ridge"]), tmp_path, "tables/pmse.csv", *SLURM, env=env)
    new = [job for number, job in sorted(jobs().items()) if number not in before]
    assert [state for *_, state in new] == ["COMPLETED", "FAILED", "COMPLETED", "COMPLETED"]
    assert int(new[2][1].rstrip("M")) == 2 * int(new[1][1].rstrip("M"))
