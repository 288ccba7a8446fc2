"""Rough costs, for a dry run and for a cluster's limits. They are good to a factor of a few."""

import math
from collections.abc import Iterable
from pathlib import Path

from priorbench.methods.kinds import kind_of
from priorbench.study.layout import replicates_of
from priorbench.study.stages.simulation.plan import Block

_START_UP_SECONDS = 3.0


def seconds_for_a_fit(block: Block) -> float:
    design, sampling = block.spec["design"], block.spec["sampling"]
    n, p = design["n_train"], len(design["beta"])
    kind = kind_of(block.spec["method"])
    if kind == "unpenalised":
        return 1e-3 + n * p * p / 1e8
    iterations = (8000 if p > 1.5 * n else 2400) * max(sampling["ess"] / 400, 0.5)
    compiled = iterations * (2e-6 + p * (3e-7 + min(n, p) ** 2 / 4e9)) + n * p * p / 5e9
    slower = 100 if block.spec["method"]["engine"] == "pymc" else 1 if kind == "full" else 5
    return float(compiled * slower)


def minutes(block: Block) -> int:
    """A time limit with room for a slow node and for compiling."""
    return 5 + math.ceil(10 * len(replicates_of(block.path)) * seconds_for_a_fit(block) / 60)


def megabytes(block: Block) -> int:
    design = block.spec["design"]
    n, p = design["n_train"], len(design["beta"])
    stored = len(replicates_of(block.path)) * (n + min(design["n_test"], p)) * p
    working = 4 * max(n, design["n_test"]) * p + 3 * min(16_000 * p, 32_000_000)
    return 1500 + 8 * (2 * stored + working) // 10**6


def describe_work(blocks: Iterable[Block]) -> str:
    """What the simulation still needs, given the blocks already in the working directory."""
    total, missing, seconds = 0, 0, 0.0
    for block in blocks:
        wanted = set(replicates_of(block.path))
        total += len(wanted)
        for existing in Path(block.path).parent.glob("[0-9]*.parquet"):
            wanted.difference_update(replicates_of(existing))
        missing += len(wanted)
        seconds += len(wanted) * seconds_for_a_fit(block) + _START_UP_SECONDS * bool(wanted)
    return (
        f"The simulation has {total:,} fits, of which {missing:,} are still to do: "
        f"roughly {seconds / 3600:.2g} CPU hours."
    )
