"""New rows, typed as a fit's own rows were."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.errors import InputError, errors_at, listing
from priorbench.data.codebook import Codebook
from priorbench.data.columns import Columns
from priorbench.data.dataset import Dataset, as_table, warn_of
from priorbench.data.gaps import all_of, complete_rows, missing_values
from priorbench.data.numbers import label_of, looks_numeric, loose_meaning
from priorbench.data.table import Table

SUBGROUP = "\0subgroup"  # no column of a table has this name


def typed_like(
    training: Dataset, data: Any, wanted: list[str], drop_missing: bool, by: str | None = None
) -> pd.DataFrame:
    """The wanted columns, with the training data's types and levels. The column `by` may be any,
    and its labels come under SUBGROUP."""
    table = as_table(data)
    if training.roles.missing is not None:
        table = replace(table, missing=[*training.roles.missing, *(table.missing or ())])
    if training.labels_are_values:
        table = _with_labels_as_values(table)
    found = _find_columns(table, wanted, by_position=isinstance(data, np.ndarray | list))
    columns, typed, problems = Columns(table), {}, []
    for name, given in found.items():
        try:
            typed[given] = _column_like(training, name, columns, given)
        except InputError as error:
            problems.append(str(error))
    if not drop_missing:
        imputable = [found[name] for name in training.roles.imputable(training.predictors)]
        impute = training.roles.impute
        problems += missing_values(columns, typed, imputable, impute, "fit with --impute")
    if problems:
        raise all_of(problems)
    imputed = [found[name] for name in training.imputed_columns]
    needed = pd.DataFrame(typed, range(len(table.rows))).drop(columns=imputed)
    is_complete = needed.notna().all(axis=1).to_numpy()
    frame = complete_rows(columns, typed, imputed).set_axis(wanted, axis=1)
    for name in training.group_labels:
        frame[name] = _group_labels(columns, name)[is_complete]
    if by is not None:
        frame[SUBGROUP] = _subgroups(columns, typed, table.find(by))[is_complete]
    warn_of([*table.notes, *columns.notes])
    return frame.rename_axis("line") if table.row_word == "line" else frame


def _subgroups(columns: Columns, typed: dict[str, Any], name: str) -> pd.Categorical:
    """A factor of the model has the model's levels."""
    if isinstance(factor := typed.get(name), pd.Categorical):
        return factor
    labels = columns.group_labels(name)
    columns.refuse_lookalikes(name, list(labels.categories))
    return labels


def _group_labels(columns: Columns, name: str) -> pd.Categorical:
    """Any label will do, and so will none: a row is then in a new group."""
    try:
        given = columns.table.find(name)
    except InputError:
        columns.notes.append(f"The new data lack the column {name!r}, so each row is a new group.")
        return pd.Categorical([None] * len(columns.table.rows))
    return columns.group_labels(given)


def _find_columns(table: Table, wanted: list[str], by_position: bool) -> dict[str, str]:
    if by_position:
        if len(table.columns) != len(wanted):
            raise InputError(f"The new rows need the columns {listing(wanted)}.")
        return dict(zip(wanted, table.columns, strict=True))
    table.refuse_other_sheets_with(wanted)
    found = {}
    for name in wanted:
        try:
            found[name] = table.find(name)
        except InputError:
            raise InputError(
                f"The new data lack the column {name!r}; they have {listing(table.columns)}."
                f"{table.header_hint(name)}"
            ) from None
    return found


def _column_like(training: Dataset, name: str, columns: Columns, given: str) -> Any:
    known, table = training.frame[name].array, columns.table
    levels = list(known.categories) if isinstance(known, pd.Categorical) else []
    book = training.codebooks.get(name, Codebook({}))
    if book.names or given in table.labels:
        cells = _in_fitted_terms(columns, given, book, levels)
        columns = columns.with_cells(given, cells)
    if not levels:
        values = columns.numbers(given)
        if name in training.predictors and not training.labels_are_values:
            columns.refuse_codes(given, values)
        return values
    factor = columns.factor(given, levels)
    unseen = ~factor.isna() & ~factor.isin(levels)
    if unseen.any():
        raise InputError(
            f"{table.place(given, int(unseen.argmax()))}: the fit has not seen the level "
            f"{factor[unseen.argmax()]!r}, only {listing(levels)}."
        )
    columns.taken_as_missing.pop(given, None)  # as a level it would be unseen
    return factor.set_categories(levels)


def _in_fitted_terms(columns: Columns, name: str, book: Codebook, levels: Sequence[str]) -> Any:
    """Each code or label as the fit has it: as a level or, if it has no `levels`, as a number."""
    own_labels = columns.table.labels.get(name, {})
    absent = columns.missing_codes(name, book)

    def translate(cell: Any) -> Any:
        text = label_of(cell)
        if label := own_labels.get(text):
            code = _code_for_label(text, label, book, levels)
        elif levels or not looks_numeric(text):
            code = book.find(text) if text else None
        else:
            code = text if text in absent else None
        if code is None:
            return label or cell
        if code in absent:
            return ""
        return book.names.get(code, code) if levels else float(code)

    positions, distinct = pd.factorize(columns.cells(name))
    translated = []
    for number, cell in enumerate(distinct):
        try:
            translated.append(translate(cell))
        except InputError:
            with errors_at(columns.table.place(name, int((positions == number).argmax()))):
                raise
    return np.array([*translated, ""], object)[positions]


def _code_for_label(code: str, label: str, book: Codebook, levels: Sequence[str]) -> str | None:
    """The fit's code for a labelled value. Labels decide, since files may code them differently."""
    if code in book.names and book.label(code) == label:
        return code
    if len(same_label := book.labelled(label)) == 1:
        return same_label[0]
    if levels:
        return code if label not in levels and code in levels else None
    if looks_numeric(label) and loose_meaning(label) != loose_meaning(code):
        raise InputError(
            f"the code {code} is labelled {label!r}, and either could be the number that the fit "
            "needs. Save the column as plain numbers."
        )
    return code if looks_numeric(code) else None


def _with_labels_as_values(table: Table) -> Table:
    """The table as it was read for a result of format 1 or 2."""
    columns = dict(table.columns)
    for name, cells in table.columns.items():
        if labels := table.labels.get(name):
            columns[name] = np.array([labels.get(label_of(c), c) for c in cells.tolist()], object)
        elif cells.dtype == np.float32:
            columns[name] = cells.astype(float)
    return replace(table, columns=columns, labels={})
