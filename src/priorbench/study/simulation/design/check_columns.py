"""The checks of a condition's treatment, factors, offset and missing values."""

import re
from collections.abc import Mapping
from typing import Any

from priorbench.core.errors import InputError, errors_at, unknown
from priorbench.data.simulated import columns
from priorbench.data.simulated.replicate import TIME, slope_places
from priorbench.study.simulation.design.cells import Cell

_REQUIRED = {"treatment": ["effect"], "offset": ["sd"], "missing": ["columns", "share"]}
_TAKEN = re.compile(rf"y|x\d+|cluster|{columns.TREATMENT}|{columns.EXPOSURE}")


def check_columns(cell: Cell) -> None:
    design = cell.design
    if not columns.makes_table(design):
        return
    for key, parts in _REQUIRED.items():
        if absent := [part for part in parts if key in design and part not in design[key]]:
            raise InputError(f"{key}.{absent[0]} is required.")
    if "n_val" in design:
        raise InputError(
            "n_val is for methods that take a matrix, and this condition makes a table."
        )
    if "offset" in design and cell.family.link != "log":
        raise InputError(
            f"an offset needs the log link, and this condition has the {cell.family.link}."
        )
    if taken := [
        name
        for name in design.get("factors", {})
        if _TAKEN.fullmatch(name) or (name == TIME and cell.family.kind.is_timed)
    ]:
        raise InputError(f"factors: the table may have a column {taken[0]!r} already.")
    if "treatment" in design:
        _check_treatment(design["treatment"], design["beta"], cell.shape[2])
    if "missing" in design:
        with errors_at("missing"):
            _check_missing(design, cell.shape[2])


def _check_treatment(spec: Mapping[str, Any], beta: Any, p: int) -> None:
    if len(spec.get("weights", [])) > p:
        raise InputError(f"treatment.weights are more than the {p} predictors.")
    weights = spec.get("weights", [beta["signals"]] if isinstance(beta, dict) else beta)
    if spec.get("confounding") and not any(weights):
        raise InputError("treatment.confounding needs a slope, or a weight, that is not zero.")


def _check_missing(design: Mapping[str, Any], p: int) -> None:
    spec, known = design["missing"], ["y", *columns.names_of(design), *slope_places(p)]
    if strays := [name for name in spec["columns"] if name not in known]:
        raise unknown("column", strays[0], known)
    numeric = [name for name in known if name not in design.get("factors", {})]
    if strays := [name for name in spec.get("depends_on", []) if name not in numeric]:
        raise unknown("numeric column", strays[0], numeric)
    if "strength" in spec and "depends_on" not in spec:
        raise InputError("strength is that of depends_on, which is not given.")
