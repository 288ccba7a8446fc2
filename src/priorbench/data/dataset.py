"""The rows and columns of a user's table that a model uses, checked and typed."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from priorbench.data.columns import Columns
from priorbench.data.reader import read_table
from priorbench.data.table import Table, from_array, from_frame
from priorbench.errors import InputError, listing

_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|idx|index|key|row|rownames?|obs)|unnamed: \d+|no\.?|nr|#|编号|序号)"
    r"|.*[a-z]I[Dd]"
)


@dataclass(frozen=True)
class Roles:
    """Which columns play which part."""

    response: str | None = None
    formula: str | None = None
    exposure: str | None = None
    trials: str | None = None
    drop: Sequence[str] = ()
    factors: Sequence[str] = ()
    drop_missing: bool = False
    full_rank: bool = False  # whether the method needs linearly independent columns


@dataclass(frozen=True)
class Dataset:
    frame: pd.DataFrame  # floats and categoricals with nothing missing, indexed by the user's rows
    roles: Roles  # spelt as in the table
    predictors: list[str]
    row_word: str
    notes: list[str]


def as_table(data: Any) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return read_table(data)
    return from_frame(data) if isinstance(data, pd.DataFrame) else from_array(data)


def make_dataset(data: Any, y: Any, roles: Roles) -> Dataset:
    table, roles = _attach_response(as_table(data), y, roles)
    if (roles.response is None) == (roles.formula is None):
        raise InputError("Give either a response or a formula, and not both.")
    named = {role: getattr(roles, role) for role in ("response", "exposure", "trials")}
    found: dict[str, Any] = {
        role: table.find(name) for role, name in named.items() if name is not None
    }
    dropped = [table.find(name) for name in _names(roles.drop)]
    factors = {table.find(name) for name in _names(roles.factors)}
    if len({*found.values()} - {*dropped}) < len(found):
        raise InputError("One column cannot be two of response, exposure, trials and dropped.")
    roles = replace(roles, drop=(), factors=(), **found)
    predictors = [name for name in table.columns if name not in {*dropped, *found.values()}]
    others = list(found.values())
    if roles.formula is not None:
        from priorbench.data.formula.parsed import ParsedFormula

        formula = ParsedFormula(roles.formula, predictors, table.columns)
        table = replace(table, notes=[*table.notes, *formula.notes])
        predictors, factors = formula.predictor_columns, factors | formula.factors
        others += formula.response_columns
        if reused := {*predictors} & {*formula.response_columns}:
            raise InputError(f"{listing(reused)} is on both sides of the formula.")
    columns = Columns(table)
    typed = {name: columns.infer(name, name in factors) for name in [*others, *predictors]}
    notes = list(table.notes)
    frame = complete_rows(table, typed, roles.drop_missing, notes)
    for name, values in frame.select_dtypes("category").items():
        frame[name] = values.cat.remove_unused_categories()
    if len(frame) < 3:
        raise InputError(f"Too few rows: the table has {len(frame)}, and a fit needs at least 3.")
    for name in predictors:
        if name not in factors and _is_identifier(name, frame[name], roles.formula is not None):
            raise InputError(
                f"Column {name!r} looks like an identifier: nearly every row has its own value. "
                "Leave it out with --drop."
            )
    return Dataset(frame, roles, predictors, table.row_word, notes)


def complete_rows(
    table: Table, typed: dict[str, Any], drop_missing: bool, notes: list[str]
) -> pd.DataFrame:
    frame = pd.DataFrame(typed, index=pd.Index(table.rows))
    missing = frame.isna().to_numpy()
    if not missing.any():
        return frame
    if len(frame) > 1 and missing.all(axis=0).any():
        raise InputError(f"Column {frame.columns[missing.all(axis=0).argmax()]!r} has no values.")
    incomplete = missing.any(axis=1)
    if not drop_missing:
        row, column = np.argwhere(missing)[0]
        raise InputError(
            f"{table.place(frame.columns[column], row)}: the value is missing. To leave out "
            f"incomplete rows ({incomplete.sum()} of {len(frame)}), use --drop-missing."
        )
    notes.append(f"Dropped {incomplete.sum()} of {len(frame)} rows for missing values.")
    return frame[~incomplete].copy()


def _names(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _attach_response(table: Table, y: Any, roles: Roles) -> tuple[Table, Roles]:
    if y is None:
        return table, roles
    if roles.response is not None or roles.formula is not None:
        raise InputError("Give the response once: as y, as response or in a formula.")
    if isinstance(y, str):
        return table, replace(roles, response=y)
    if np.shape(y) not in ((len(table.rows),), (len(table.rows), 1)):
        raise InputError(f"y has shape {np.shape(y)}, but there are {len(table.rows)} rows.")
    given = pd.DataFrame(y)
    labelled = isinstance(y, pd.Series | pd.DataFrame)
    rows = pd.Index(table.rows)
    if labelled and not given.index.equals(rows) and set(given.index) == set(rows):
        raise InputError("y and the predictors have their rows in different orders.")
    name = given.columns[0] if isinstance(given.columns[0], str) else "y"
    if name in table.columns:
        raise InputError(f"The predictors include a column {name!r}, the name of the response.")
    response = from_frame(given.set_axis([name], axis=1))
    table = replace(
        table, columns=response.columns | table.columns, factors=table.factors | response.factors
    )
    return table, replace(roles, response=name)


def _is_identifier(name: str, values: pd.Series, named_in_formula: bool) -> bool:
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = len(values.cat.categories)
        return levels == len(values) or (levels > 20 and levels > 0.9 * len(values))
    if named_in_formula or not _IDENTIFIER_NAME.fullmatch(name):
        return False
    return bool(values.is_unique and (values % 1 == 0).all())
