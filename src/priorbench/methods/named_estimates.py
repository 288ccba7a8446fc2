"""The estimates that a user's method gives by name, having been given a table."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from priorbench.core.errors import ContractError, OwnCodeError, listing
from priorbench.core.estimates import Term
from priorbench.user_code.calling import numbers

_KEYS = ("estimates", "se", "lower", "upper")  # in the order of a Term


def read_terms(title: str, parts: Mapping[str, Any]) -> dict[str, Term]:
    """An estimate may be NaN or infinite, as when a level is absent or separates the outcomes.
    The study counts those. An estimate may also lack an interval that others have."""
    given = [_by_name(parts.get(key, {}), f"The {key} of {title}") for key in _KEYS]
    estimates, _, lower, upper = given
    if lower.keys() != upper.keys():
        raise ContractError(f"{title} must give both lower and upper for the same names.")
    for key, values in zip(_KEYS, given, strict=True):
        if strays := [name for name in values if name not in estimates]:
            raise ContractError(f"{title} gave {key} for {listing(strays, 4)}, but no estimate.")
    terms = {name: Term(*(values.get(name, math.nan) for values in given)) for name in estimates}
    for name, term in terms.items():
        if term.lower > term.upper or math.isnan(term.lower) != math.isnan(term.upper):
            raise OwnCodeError(
                f"The lower of {name!r} from {title} is above its upper, or one of them is NaN."
            )
        if term.se < 0:
            raise OwnCodeError(f"The se of {name!r} from {title} must not be negative.")
    return terms


def _by_name(given: Any, what: str) -> dict[str, float]:
    if not isinstance(given, Mapping | pd.Series):
        raise ContractError(
            f"{what} must be numbers by name, as in {{'arm': 0.5}}, not a {type(given).__name__}."
        )
    found = {}
    for name, value in given.items():
        number = numbers(math.nan if value is None else value, f"{what}, for {name!r},")
        if number.size != 1 or str(name) in found:
            raise ContractError(f"{what} must have one number for {name!r}.")
        found[str(name)] = float(number.item())
    return found


def covariance_in_order(title: str, matrix: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Rows without names are in the order of the columns."""
    matrix = matrix.rename(index=str, columns=str)
    if absent := [name for name in names if name not in matrix.columns]:
        raise ContractError(f"The covariance of {title} has no column {absent[0]!r}.")
    if set(matrix.index) != set(matrix.columns) and len(matrix) == matrix.shape[1]:
        matrix = matrix.set_axis(matrix.columns)
    return matrix.reindex(index=names, columns=names)
