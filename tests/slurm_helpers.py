"""For the tests that run inside the cluster that with_slurm.sh starts."""

import os
import subprocess
from typing import NamedTuple

import pytest

IN_THE_CLUSTER = [
    pytest.mark.slurm,
    pytest.mark.skipif("PRIORBENCH_SLURM" not in os.environ, reason="needs `make slurm-check`"),
]
# This cluster has no accounting, so Snakemake must ask squeue.
SLURM = ("--profile", "slurm", "--slurm-status-command", "squeue", "--latency-wait", 3)
SLURM += ("--slurm-init-seconds-before-status-checks", 2, "--seconds-between-status-checks", 1)


class Job(NamedTuple):
    cpus: str
    memory: str
    limit: str
    state: str


def jobs(besides=()):
    """Every job of the main partition so far, by id and in order."""
    query = ["squeue", "--partition=main", "--states=all", "--noheader", "--format=%i %C %m %l %T"]
    lines = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    found = sorted((int(number), Job(*rest)) for number, *rest in map(str.split, lines))
    return {number: job for number, job in found if number not in besides}
