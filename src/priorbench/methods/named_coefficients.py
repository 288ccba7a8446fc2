"""Coefficients that a user's method gives with names, which need not be in our order."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from priorbench.core.errors import ContractError, listing

# As R, statsmodels and people spell it. R's data.frame() turns (Intercept) into X.Intercept.
_INTERCEPT = re.compile(r"\(?intercept\)?|x\.intercept\.|const(ant)?", re.IGNORECASE)


def is_intercept(name: str) -> bool:
    return bool(_INTERCEPT.fullmatch(name))


def in_order(coefficients: Any, predictors: Sequence[str]) -> Any:
    """The intercept first, and then the slopes. Values that have no names are left as they are."""
    if isinstance(coefficients, Mapping):
        coefficients = pd.DataFrame({name: pd.Series(v) for name, v in coefficients.items()})
    if isinstance(coefficients, pd.Series):
        coefficients = coefficients.to_frame()
    if not hasattr(coefficients, "columns"):
        return coefficients
    if coefficients.shape[1] == 1:
        coefficients = pd.DataFrame(coefficients).T
    given = [str(name).strip() for name in coefficients.columns]
    values = coefficients.to_numpy()
    if _only_count(given):
        return values
    wanted = ["intercept", *predictors]
    names = ["intercept" if is_intercept(name) else name.lower() for name in given]
    if sorted(names) == sorted(wanted):
        place = {name: column for column, name in enumerate(names)}
        return values[:, [place[name] for name in wanted]]
    unknown = [typed for typed, name in zip(given, names, strict=True) if name not in wanted]
    absent = [name for name in wanted if name not in names]
    if unknown:
        fault = f"{listing(unknown, 4)} is no coefficient's name"
    else:
        fault = f"{listing(absent, 4)} is missing" if absent else "a name is used twice"
    raise ContractError(
        f"{fault}. Name the coefficients Intercept and {predictors[0]} to {predictors[-1]}, in "
        "any order, or give them in that order with no names."
    )


def _only_count(names: list[str]) -> bool:
    """Such as 0, 1, 2 from pandas, V1, V2, V3 from R, or b0, b1, b2."""
    prefix = names[0].rstrip("01") if names else ""
    return any(names == [f"{prefix}{i + first}" for i in range(len(names))] for first in (0, 1))
