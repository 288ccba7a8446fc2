"""From stored fits to their measures. Nothing here can change a fit."""

import logging
import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from priorbench.assess import estimands
from priorbench.assess.estimate import Estimate
from priorbench.assess.measures import MEASURES
from priorbench.core.errors import ContractError, InputError, is_machine_fault
from priorbench.data.simulated.replicate import Replicate
from priorbench.study.config.locations import OWN
from priorbench.study.simulation.fitting.replicate import FACTS, Maker, Row
from priorbench.user_code.calling import call_own, numbers
from priorbench.user_code.process import in_own_process

Wanted = Mapping[str, Any]  # see plan.measuring
DATA_TOLERANCE = 1e-8
# The tables of medians and of intervals need these, whatever the config's own measures are.
_ALWAYS = ("excess_risk", "coefficient_error", "coverage", "width")
_COUNTS = ("kept_signals", "kept_zeros")


def _measures(wanted: Wanted) -> dict[str, str | None]:
    return dict.fromkeys(_ALWAYS) | dict(wanted["measures"])


def schema_of(wanted: Wanted) -> Any:
    fields = dict.fromkeys(("condition", "method"), pa.string()) | dict(FACTS)
    fields |= dict.fromkeys([*_measures(wanted), "true_signals"], pa.float64())
    fields |= dict.fromkeys(_COUNTS, pa.list_(pa.int32()))
    fields |= dict.fromkeys(estimands.COLUMNS, pa.list_(pa.float64()))
    return pa.schema(fields.items(), metadata={"priorbench_format": "4"})


def measured(
    stored: Row,
    make: Maker,
    wanted: Wanted,
    home: Path = OWN,
    errors: list[Exception] | None = None,
) -> Row:
    """A measure that fails has no value. Its error is put in the row, and added to `errors`."""
    row = {name: stored.get(name) for name, _ in FACTS}
    if stored["status"] == "failed":
        return row
    data = make(stored["replicate"])
    if not math.isclose(data.fingerprint, stored["fingerprint"], rel_tol=DATA_TOLERANCE):
        raise InputError(
            "A data set is not the one that was fitted. A generator must depend only on its rng, "
            "its options and the study's files. To fit again, add --forcerun fit_block."
        )
    fit = Estimate(stored, data)
    for name, own in _measures(wanted).items():
        try:
            if own:
                row[name] = own_measure(own, stored, data, home)
            elif applied := estimands.applied(name):
                row[name] = estimands.measure(applied, fit, data, wanted["contrasts"])
            else:
                row[name] = MEASURES[name].of(fit, data)
        except InputError as error:
            if is_machine_fault(error):
                raise
            logging.getLogger(__name__).info("A measure failed", exc_info=True)
            row["error"] = row["error"] or str(error)[:400]
            if errors is not None:
                errors.append(error)
    if data.beta is not None and fit.has_slopes:
        kept, row["true_signals"] = fit.selected_by_rule, float((data.beta != 0).sum())
        for name, side in zip(_COUNTS, (data.beta != 0, data.beta == 0), strict=True):
            row[name] = kept[:, side].sum(axis=1).tolist()
    if data.truth and (fit.has_slopes or fit.terms):
        names = estimands.names_of(data.truth, wanted["contrasts"], wanted["named"])
        row |= estimands.details(fit, data, names, wanted["contrasts"])
    return row


def own_measure(reference: str, stored: Row, data: Replicate, home: Path = OWN) -> float:
    # A function cannot be sent to another process.
    sent = replace(data, mean_square=None)
    return float(in_own_process(reference, home, _call_measure, reference, stored, sent, home))


def _call_measure(reference: str, stored: Row, data: Replicate, home: Path) -> float:
    found = call_own(reference, home, {"fit": Estimate(stored, data), "data": data})
    value = numbers(math.nan if found is None else found, f"The value of {reference}")
    if value.size != 1:
        raise ContractError(f"{reference} must return one number, not the shape {value.shape}.")
    return float(value.item())
