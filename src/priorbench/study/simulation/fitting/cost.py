"""Rough costs, for a dry run and for a cluster's limits. They are good to a factor of a few."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from priorbench.study.methods import method_of, own_key
from priorbench.study.simulation.design.cells import Cell

_OWN_SECONDS = {"function": 2e-3, "estimator": 2e-2, "command": 0.5}
_FITS_IN_A_CALL = {"fit": 1, "select": 1, "project": 15}
_IMPUTATION = 10  # times a fit to complete data
MARGIN = 3  # a job asks for this many times its expected time
MINUTES_TO_START = 10  # with compiling


def seconds_for_a_fit(entry: Mapping[str, Any], cell: Cell, sampling: Mapping[str, Any]) -> float:
    (n, _, p), method = cell.shape, method_of(entry, cell.family)
    if "seconds" in entry:
        return float(entry["seconds"])
    if method.kind == "public":
        tables = _IMPUTATION if method.options.get("impute") else 1
        return tables * _FITS_IN_A_CALL[method.name] * (0.1 + p * min(n, p) / 2e4)
    if method.kind in ("unpenalised", "own"):
        return _OWN_SECONDS.get(own_key(entry) or "", 1e-3) + n * p * min(n, p) / 1e8
    is_normal = method.family.is_gaussian
    if method.kind == "penalised":
        return 8e-3 + 1.5e-6 * n * p if is_normal else 0.2 + 5e-5 * n * p
    iterations = (8000 if p > 1.5 * n else 2400) * max(sampling["ess"] / 400, 0.5)
    compiled = iterations * (2e-6 + p * (2e-7 + min(n, p) ** 2 / 5e9)) + n * p * p / 5e9
    if not is_normal:
        compiled = iterations * (1e-5 + n * p * min(n, p) / 1e9)
    elif method.name == "adaptive":
        compiled = iterations * (3e-5 + p * min(n, p) / 2e8)  # it factorises no large matrix
    slower = 100 if method.engine.name == "pymc" else 1 if method.kind == "full" else 4
    return float(compiled * slower)


def minutes_for(seconds: float) -> int:
    """The time limit of a job with that much work, with room for a slow node."""
    return MINUTES_TO_START + math.ceil(MARGIN * seconds / 60)


def guessed_minutes_for(blocks: Iterable[Any]) -> int:
    return minutes_for(sum(block.seconds for block in blocks))


def megabytes_for(blocks: Iterable[Any]) -> int:
    return int(max(block.megabytes for block in blocks))


def megabytes(cell: Cell) -> int:
    n, n_test, p = cell.shape
    values = 6 * max(n, n_test) * p + 3 * min(16_000 * p, 32_000_000)
    return int(1500 + 8 * values // 10**6)
