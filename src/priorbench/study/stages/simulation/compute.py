"""Fit one method to replicates of one condition, giving one row for each fit."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from priorbench.assess.measures import MEASURES
from priorbench.core.errors import is_machine_fault
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Sampling
from priorbench.core.seeds import named_seed
from priorbench.data.scenarios import Replicate, Scenario
from priorbench.study.run.environment import describe_environment
from priorbench.study.stages.simulation.methods import method_of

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


def fit_block(spec: Mapping[str, Any], replicates: Iterable[int], done: Mapping[int, Row]) -> Any:
    rows = [done.get(number) or fit_replicate(spec, number)[0] for number in replicates]
    return pa.Table.from_pylist(rows, _SCHEMA)


def fit_replicate(spec: Mapping[str, Any], replicate: int) -> tuple[Row, Replicate, Fitted | None]:
    """A fit that fails is recorded with its error. Redrawing its data would bias the study."""
    data = Scenario(spec["seed"], spec["condition"], spec["design"]).make(replicate)
    entry, bootstrap = spec["method"], spec.get("bootstrap", {"replicates": 0})
    method = method_of(
        entry,
        standardize=spec["standardize"],
        sampling=Sampling(**spec["sampling"], cores=1),
        resamples=bootstrap["resamples"] if replicate <= bootstrap["replicates"] else 0,
    )
    row = {
        "condition": spec["condition"],
        "method": entry["name"],
        "replicate": replicate,
        "fingerprint": data.fingerprint,
        "environment": describe_environment()["id"],
    }
    seed = named_seed(spec["seed"], "fit", spec["condition"], replicate, entry["name"])
    try:
        fit = method.fit(Observations.of(data.x, data.y, entry.get("groups")), seed)
        for measure in MEASURES:
            row |= measure(fit, data)
    except Exception as error:
        if is_machine_fault(error):
            # It is no result: fail the job, so that it is run again.
            raise
        logging.getLogger(__name__).info("Replicate %d failed", replicate, exc_info=True)
        message = f"{type(error).__name__}: {error}"[:300]
        return row | {"status": "failed", "error": message}, data, None
    row |= {"status": "ok", "at_bound": fit.at_bound}
    if not fit.converged:
        row |= {"status": "unconverged", "error": " ".join(fit.warnings)}
    if posterior := fit.posterior:
        row |= {
            "rhat": posterior.worst_rhat,
            "ess": posterior.least_ess,
            "iterations": posterior.iterations,
            "divergences": posterior.divergences,
        }
    return row, data, fit
