"""Fit one method to replicates of one condition, giving one row for each fit."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from priorbench.assess.estimate import stored_form
from priorbench.core.clusters import Clustering
from priorbench.core.errors import InputError, is_machine_fault
from priorbench.core.estimates import Term
from priorbench.core.fitted import Fitted
from priorbench.core.modules import definition
from priorbench.core.observations import Observations
from priorbench.core.posterior import Sampling
from priorbench.core.response import Response
from priorbench.core.seeds import named_seed
from priorbench.core.table_task import TableTask
from priorbench.data.simulated import scenarios
from priorbench.data.simulated.replicate import TIME, Replicate
from priorbench.families.parts import family as families
from priorbench.methods.method import Method, fit_with_constants
from priorbench.model.baselines import add_baseline
from priorbench.model.fitted_model import FittedModel
from priorbench.study.config.locations import OWN
from priorbench.study.methods import family_of, method_of, takes_table
from priorbench.study.run.environment import describe_environment

Row = dict[str, Any]
Spec = Mapping[str, Any]
Maker = Callable[[int], Replicate]
FACTS = [
    ("replicate", pa.int64()),
    *((name, pa.string()) for name in ("status", "error", "environment")),
    *((name, pa.float64()) for name in ("pmse", "pmse_mcse", "fingerprint", "rhat", "ess")),
    *((name, pa.int64()) for name in ("iterations", "divergences")),
    ("at_bound", pa.bool_()),
    ("warnings", pa.list_(pa.struct([("kind", pa.string()), ("message", pa.string())]))),
    ("extras", pa.list_(pa.struct([("name", pa.string()), ("value", pa.float64())]))),
]
_ENDS = ("lower", "upper", "prediction_lower", "prediction_upper")
_MOST_SAID = 400
_TERM = pa.struct([("name", pa.string()), *((name, pa.float64()) for name in Term._fields)])
_SCHEMA = pa.schema(
    [
        *FACTS,
        *((name, pa.list_(pa.float64())) for name in ("coefficients", "predictions")),
        *((name, pa.list_(pa.float32())) for name in (*_ENDS, "se")),
        ("terms", pa.list_(_TERM)),
        ("selected", pa.list_(pa.bool_())),
        ("log_score", pa.float64()),
        ("sigma", pa.float64()),
        ("kept", pa.binary()),
    ],
    metadata={"priorbench_format": "4"},
)


class Outcome(NamedTuple):
    row: Row
    data: Replicate | None
    fit: Fitted | None
    error: Exception | None = None


def scenario_of(spec: Spec, home: Path = OWN) -> scenarios.Scenario:
    design = spec["design"]
    kind: type[scenarios.Scenario] = definition(scenarios.reference_to(design))
    family = family_of(design)
    return kind(spec["seed"], spec["condition"], design, family, home, spec.get("estimands"))


def fit_roots(spec: Spec) -> list[str]:
    """The modules whose code a fit runs, those that are loaded by name included."""
    family = family_of(spec["design"])
    of_data = [scenarios.reference_to(spec["design"]), families.reference_to(family.name)]
    return [__name__, *method_of(spec["method"], family).code, *of_data]


def fit_block(
    spec: Spec, replicates: Iterable[int], done: Mapping[int, Row], make: Maker
) -> tuple[Any, dict[int, float]]:
    """The block, and the seconds that each new fit took."""
    rows = [done.get(number) or fit_replicate(spec, number, make=make).row for number in replicates]
    seconds = {row["replicate"]: row["seconds"] for row in rows if "seconds" in row}
    return pa.Table.from_pylist(rows, _SCHEMA), seconds


def fit_replicate(
    spec: Spec, replicate: int, home: Path = OWN, make: Maker | None = None
) -> Outcome:
    """A fit that fails is recorded with its error. Redrawing its data would bias the study."""
    entry, bootstrap = spec["method"], spec["bootstrap"] or {"replicates": 0}
    method = method_of(
        entry,
        family_of(spec["design"]),
        home,
        standardize=spec.get("standardize", False),
        sampling=Sampling(**spec.get("sampling", {}), cores=1),
        resamples=bootstrap["resamples"] if replicate <= bootstrap["replicates"] else 0,
    )
    row = {"replicate": replicate, "environment": describe_environment()["id"]}
    seed, data = seed_of(spec, replicate), None
    # CPU time does not depend on the machine's load, but own methods run in another process.
    clock = time.perf_counter if method.kind == "own" else time.process_time
    try:
        data = (make or scenario_of(spec, home).make)(replicate)
        row["fingerprint"], started = data.fingerprint, clock()
        if takes_table(entry) or not data.has_matrix:
            fit = method.analyse(task_of(data, spec), seed)
        else:
            fit = _fit(method, data, entry, seed)
        row["seconds"] = clock() - started
        # Its predictive law is that of the family which it assumed.
        family = method.family.of_predictions
        assumed = data if family == data.family else replace(data, family=family)
        row |= stored_form(fit, assumed, spec.get("contrasts", {}))
    except Exception as error:
        if is_machine_fault(error):
            # It is no result: fail the job, so that it is run again.
            raise
        logging.getLogger(__name__).info("Replicate %d failed", replicate, exc_info=True)
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        return Outcome(
            row | {"status": "failed", "error": f"{kind}{error}"[:_MOST_SAID]}, data, None, error
        )
    row |= {"status": "ok", "at_bound": fit.at_bound, "warnings": _first_of_each_kind(fit) or None}
    row["extras"] = [{"name": name, "value": value} for name, value in fit.extras.items()] or None
    if not fit.converged:
        row |= {
            "status": "unconverged",
            "error": " ".join(dict.fromkeys(fit.warnings))[:_MOST_SAID],
        }
    if posterior := fit.posterior:
        row |= {
            "rhat": posterior.convergence.worst_rhat,
            "ess": posterior.convergence.least_ess,
            "iterations": posterior.convergence.iterations,
            "divergences": posterior.convergence.divergences,
        }
    return Outcome(row, data, fit)


def seed_of(spec: Spec, replicate: int) -> int:
    return named_seed(spec["seed"], "fit", spec["condition"], replicate, spec["method"]["name"])


def task_of(data: Replicate, spec: Spec) -> TableTask:
    design = spec["design"]
    model = {key: design[key] for key in ("family", "link") if key in design}
    of_file = design.get("data", {})
    model |= {key: of_file[key] for key in ("formula", "factors") if key in of_file}
    if data.horizon:
        model["formula"] = f"Surv({TIME}, {data.response}) ~ ."
    if "formula" not in model:
        model["response"] = data.response
    truth = data.truth if spec["method"].get("oracle") else None
    return TableTask(data.table, data.test, data.response, data.y_test, truth, model, data.horizon)


def _first_of_each_kind(fit: Fitted) -> list[dict[str, str]]:
    """Our own diagnostics are told by the status."""
    first: dict[str, str] = {}
    for kind, message in fit.cautions:
        if kind != "unconverged":
            first.setdefault(kind, " ".join(message.split())[:_MOST_SAID])
    return [{"kind": kind, "message": message} for kind, message in first.items()]


def _fit(method: Method, data: Replicate, entry: Spec, seed: int) -> Fitted:
    offered: dict[str, Any] = {"x_val": data.x_val, "y_val": data.y_val, "clusters": data.clusters}
    if entry.get("oracle"):
        offered |= {"beta": data.beta, "sigma": data.sigma}
    observed = Observations.of(data.x, data.y, entry.get("groups"))
    observed = replace(observed, x_new=data.x_test, offered=offered)
    if data.time is not None:
        offered["horizon"] = data.horizon
        observed = replace(observed, response=Response(data.y, data.time))
    if entry.get("clustered") and data.clusters is not None:
        clustering = Clustering("cluster", data.clusters, int(data.clusters.max()) + 1)
        observed = replace(observed, clusters=[clustering])
    # A split of real data may leave a rare level with no rows.
    has_constants = not np.all((data.x != data.x[0]).any(axis=0))
    fit = (
        fit_with_constants(method, observed, seed) if has_constants else method.fit(observed, seed)
    )
    return _by_horizon(replace(method.family, horizon=data.horizon), fit, observed)


def _by_horizon(family: families.Family, fit: Fitted, observed: Observations) -> Fitted:
    """A fit of a time to event, as one of the event by the horizon. If a user's method gives only
    slopes, they get Breslow's baseline."""
    if family.horizon is None or fit.predictions is not None:
        return fit
    model = FittedModel.of(family, fit)
    if model.posterior.baseline is None:
        model = add_baseline(model, observed)
    posterior = model.of_predictions.posterior
    coefficients = np.append(posterior.intercept.mean(), fit.coefficients[1:])
    return replace(fit, coefficients=coefficients, posterior=fit.posterior and posterior)
