"""Fit one method to a block of replicates, giving one row for each fit."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from priorbench.assess import measures
from priorbench.core.errors import is_machine_fault
from priorbench.core.posterior import Sampling
from priorbench.core.seeds import named_seed
from priorbench.data.scenarios import Replicate
from priorbench.methods.estimate import Estimate, Task, run_method
from priorbench.numerics.threads import workers
from priorbench.study.layout import replicates_of
from priorbench.study.run.environment import describe_environment

Row = dict[str, Any]
_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("condition", "method")),
        ("replicate", pa.int64()),
        *((name, pa.string()) for name in ("status", "error", "environment")),
        *((name, pa.float64()) for name in ("pmse", "pmse_mcse", "fingerprint", "rhat", "ess")),
        *((name, pa.int64()) for name in ("iterations", "divergences")),
        *((name, pa.float64()) for name in ("coefficient_error", "coverage", "width")),
        *((name, pa.list_(pa.int32())) for name in ("kept_signals", "kept_zeros")),
        ("at_bound", pa.bool_()),
    ],
    metadata={"priorbench_format": "2"},
)


def fit_replicate(spec: Mapping[str, Any], replicate: int, data: Replicate) -> Estimate:
    seed = named_seed(spec["seed"], "fit", spec["condition"], replicate, spec["method"]["name"])
    sampling = Sampling(**spec["sampling"], cores=1)
    bootstrap = spec.get("bootstrap", {"replicates": 0})
    resamples = bootstrap["resamples"] if replicate <= bootstrap["replicates"] else 0
    task = Task(data.x, data.y, spec["standardize"], sampling, seed, resamples)
    with workers(1):
        return run_method(spec["method"], task)


def measure_replicate(spec: Mapping[str, Any], replicate: int, data: Replicate) -> Row:
    """A fit that fails is recorded with its error. Redrawing its data would bias the study."""
    row = {
        "condition": spec["condition"],
        "method": spec["method"]["name"],
        "replicate": replicate,
        "fingerprint": data.fingerprint,
        "environment": describe_environment()["id"],
    }
    try:
        estimate = fit_replicate(spec, replicate, data)
        row |= measures.measure(estimate, data, np.array(spec["design"]["beta"], float))
        row["at_bound"] = estimate.at_bound
    except Exception as error:
        if is_machine_fault(error):
            # It is no result: fail the job, so that it is run again.
            raise
        logging.getLogger(__name__).info("Replicate %d failed", replicate, exc_info=True)
        return row | {"status": "failed", "error": f"{type(error).__name__}: {error}"[:300]}
    posterior = estimate.posterior
    if posterior is None:
        return row | {"status": "ok"}
    return row | {
        "status": "ok" if posterior.converged else "unconverged",
        "rhat": posterior.worst_rhat,
        "ess": posterior.least_ess,
        "iterations": posterior.iterations,
        "divergences": posterior.divergences,
        "error": None if posterior.converged else " ".join(posterior.warnings),
    }


def earlier_rows(block: Path) -> dict[int, Row]:
    """The rows of other blocks in this one's folder, whose name fixes the settings and the code.

    They let a part-filled block grow, or the block size change, without repeating a fit.
    """
    wanted = set(replicates_of(block))
    rows: dict[int, Row] = {}
    for other in sorted(block.parent.glob("[0-9]*.parquet")):
        if other.name != block.name and not wanted.isdisjoint(replicates_of(other)):
            rows |= {row["replicate"]: row for row in pq.read_table(other).to_pylist()}
    return rows


def write_rows(path: Path, rows: list[Row]) -> None:
    pq.write_table(pa.Table.from_pylist(rows, _SCHEMA), path)
