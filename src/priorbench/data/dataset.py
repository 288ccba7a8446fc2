"""The rows and columns of a user's table that a model uses, checked and typed."""

import inspect
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from priorbench.core.errors import DataWarning, InputError, listing
from priorbench.data.codebook import Codebook
from priorbench.data.columns import Columns, DoubtfulColumnError, flag
from priorbench.data.frames import as_pandas, from_frame
from priorbench.data.gaps import (
    all_of,
    complete_rows,
    missing_values,
    with_incomplete_rows_written_out,
)
from priorbench.data.identifiers import (
    check_group_numbers,
    counts_rows,
    identifier_error,
    is_identifier,
)
from priorbench.data.reader import read_table
from priorbench.data.stray_rows import refuse_summaries, without_second_headers
from priorbench.data.table import Table

if TYPE_CHECKING:
    from priorbench.data.formula.parsed import ParsedFormula

_MOST_WEIGHT = 10**10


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
    missing: Sequence[str] | None = None  # the table's codes, which new rows share
    weights: str | None = None
    event: str | None = None  # of a response with two values; by default the second
    clusters: Sequence[Sequence[str]] = ()  # the columns of each (1 | g), taken out of the formula
    # For each of those: its slopes as "spelt", their "terms", and whether they are "correlated".
    random_slopes: Sequence[Mapping[str, Any]] = ()
    impute: bool = False  # whether predictors may have gaps, here and in new rows
    impute_with: Sequence[str] = ()  # columns that serve the imputation alone
    rounds_knots: bool = False  # so that a saved spline holds no one's value

    def imputable(self, predictors: Sequence[str]) -> list[str]:
        """A group's label is never imputed, even if it is a predictor too."""
        labels = self.cluster_columns
        return [name for name in predictors if name not in labels]

    @property
    def cluster_columns(self) -> list[str]:
        return list(dict.fromkeys(name for term in self.clusters for name in term))

    @property
    def denominator_columns(self) -> list[str]:
        """That of the exposure or the trials, if there is one. New rows need it too."""
        return [name for name in (self.exposure, self.trials) if name]

    @property
    def counts_many(self) -> bool:
        """Whether a row stands for many observations."""
        return bool(self.trials or self.exposure or self.weights)


@dataclass(frozen=True)
class Dataset:
    # Floats and categoricals, indexed by the user's rows. Only what is to be imputed is missing.
    frame: pd.DataFrame
    roles: Roles  # spelt as in the table
    predictors: list[str]
    row_word: str
    notes: list[str]  # they are saved without the rows too, so they quote no cell but a level
    codebooks: Mapping[str, Codebook] = field(default_factory=dict)  # of labelled columns
    labels_are_values: bool = False  # so formats 1 and 2 read a file, and so they read new rows
    source: Path | None = None  # the file, which a saved result must not replace
    dropped_for: Mapping[str, int] = field(default_factory=dict)  # the rows that lack each column

    @property
    def imputed_columns(self) -> list[str]:
        """Those that may have gaps."""
        return self.roles.imputable(self.predictors) if self.roles.impute else []

    @property
    def group_labels(self) -> list[str]:
        """The columns that only say which group a row is in."""
        return [name for name in self.roles.cluster_columns if name not in self.predictors]


def as_table(data: Any) -> Table:
    return without_second_headers(read_table(data))


def warn_of(notes: list[str]) -> None:
    """Raise each note as a `DataWarning`, at the line of the user's program that led here."""
    frame, depth = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("priorbench."):
        frame, depth = frame.f_back, depth + 1
    for note in notes:
        warnings.warn(note, DataWarning, stacklevel=depth)


def make_dataset(data: Any, y: Any, roles: Roles, needs_response: bool = True) -> Dataset:
    table, roles = _attach_response(as_table(data), as_pandas(y), roles)
    if needs_response and (roles.response is None) == (roles.formula is None):
        raise InputError("Give either a response or a formula, and not both.")
    named = {role: getattr(roles, role) for role in ("response", "exposure", "trials", "weights")}
    found: dict[str, Any] = {
        role: table.find(name) for role, name in named.items() if name is not None
    }
    dropped = [table.find(name) for name in _names(roles.drop)]
    factors = {table.find(name) for name in _names(roles.factors)}
    if len({*found.values()} - {*dropped}) < len(found):
        raise InputError(
            "One column cannot be two of response, exposure, trials, weights and dropped."
        )
    auxiliary = list(dict.fromkeys(table.find(name) for name in roles.impute_with))
    if auxiliary and not roles.impute:
        raise InputError("--impute-with names columns for the imputation, so it needs --impute.")
    roles = replace(
        roles, drop=(), factors=(), missing=table.missing, impute_with=auxiliary, **found
    )
    taken_out = {*dropped, *found.values(), *auxiliary}
    predictors = [name for name in table.columns if name not in taken_out]
    others, responses = list(found.values()), [roles.response] if roles.response else []
    if roles.formula is not None:
        formula, roles = _parsed(table, roles, predictors)
        table = replace(table, notes=[*table.notes, *formula.notes])
        predictors, factors = formula.predictor_columns, factors | formula.factors
        responses = formula.response_columns
        others += responses
        if reused := {*predictors, *roles.cluster_columns} & {*responses}:
            raise InputError(f"{listing(reused)} is on both sides of the formula.")
        labels = [name for name in roles.cluster_columns if name not in predictors]
        if taken := {*labels} & {*others, *dropped}:
            raise InputError(f"{listing(taken)} names groups, but is dropped or has another role.")
        others = [*others, *labels]
    if taken := {*auxiliary} & {*predictors, *others}:
        raise InputError(f"{listing(taken)} is in the model, so it cannot be in --impute-with.")
    table.refuse_other_sheets_with(responses or predictors)
    refuse_summaries(table, [*others, *predictors])
    columns = Columns(table)
    typed = _typed(
        columns, [*others, *predictors, *auxiliary], {*predictors, *auxiliary}, factors, roles
    )
    imputed = [*roles.imputable(predictors), *auxiliary] if roles.impute else []
    frame = complete_rows(columns, typed, imputed)
    notes = [*table.notes, *columns.notes]
    if roles.weights:
        frame = _seen_rows(frame, roles.weights, table.row_word)
        frame = with_incomplete_rows_written_out(frame, roles.weights)
    for name, values in frame.select_dtypes("category").items():
        frame[name] = values.cat.remove_unused_categories()
    fewest = 2 if roles.counts_many else 3
    if len(frame) < fewest:
        raise InputError(
            f"Too few rows: the table has {len(frame)}, and a fit needs at least {fewest}."
        )
    if roles.formula is None and table.top and len(frame) >= 10:
        notes += [
            f"Column {name!r} counts the rows. If it is no predictor, use {flag('--drop ', [name])}"
            for name in predictors
            if counts_rows(typed[name])
        ]
    numbers = [name for name in predictors if name not in factors]
    notes += check_group_numbers({name: typed[name] for name in numbers}, responses, roles.formula)
    warn_of(notes)
    books = _codebooks(columns, frame)
    return Dataset(
        frame,
        roles,
        predictors,
        row_word=table.row_word,
        notes=notes,
        codebooks=books,
        source=table.source,
        dropped_for=columns.dropped_for,
    )


def _parsed(table: Table, roles: Roles, columns: list[str]) -> tuple["ParsedFormula", Roles]:
    """The terms with | move from the roles' formula to their own fields."""
    from priorbench.data.formula.parsed import ParsedFormula
    from priorbench.data.formula.random_terms import find_slopes, split_random_terms

    if not isinstance(roles.formula, str):
        raise InputError("The formula must be text, such as 'y ~ x'.")
    text, terms = split_random_terms(roles.formula)
    roles = replace(roles, clusters=[[*map(table.find, term.columns)] for term in terms])

    def parse(text: str) -> ParsedFormula:
        try:
            return ParsedFormula(text, columns, table.columns, groups=roles.cluster_columns)
        except InputError as error:
            hints = map(table.header_hint, re.findall(r"[^\W\d]\w*", text))
            raise InputError(f"{error}{next(filter(None, hints), '')}") from error

    formula, slopes = find_slopes(parse(text), terms, parse)
    return formula, replace(roles, formula=formula.text, random_slopes=slopes)


def _codebooks(columns: Columns, frame: pd.DataFrame) -> dict[str, Codebook]:
    """A factor's holds its levels and the missing codes, but nothing of rows that were left out."""
    books = dict(columns.codebooks)
    for name, book in columns.codebooks.items():
        if isinstance(frame[name].dtype, pd.CategoricalDtype):
            levels = set(frame[name].cat.categories)
            used = [code for code, level in book.names.items() if level in levels]
            books[name] = book.only([*used, *columns.missing_codes(name, book)])
    return books


def _typed(
    columns: Columns, used: list[str], predictors: set[str], factors: set[str], roles: Roles
) -> dict[str, Any]:
    """The columns as numbers or factors; or one error that lists what is wrong with them all."""
    typed, problems = {}, []
    for name in used:
        leave_out = "take it out of the formula"
        if roles.formula is None:
            leave_out = f"use {flag('--drop ', [name])}"
        if name in roles.impute_with:
            leave_out = "take it out of --impute-with"
        try:
            is_count = name in (roles.exposure, roles.trials, roles.weights)
            if is_count and name in columns.table.labels:
                columns.codebooks[name] = Codebook.of(columns.table.labels[name])
                values = columns.numbers(name)
            elif name in roles.cluster_columns and name not in predictors:
                values = _group_labels(columns, name, are_distinct=name in factors)
            else:
                values = _inferred(columns, name, name in factors, name not in predictors)
            if len(values) > 1 and pd.isna(values).all():
                raise InputError(f"Column {name!r} has no values.")
            if (
                name in predictors
                and name not in factors
                and is_identifier(name, values, roles.counts_many, roles.formula is not None)
            ):
                raise identifier_error(name, values)
            if not is_count and not isinstance(values, pd.Categorical):
                columns.refuse_codes(name, values)
            typed[name] = values
        except InputError as error:
            lines = [str(error)]
            if name in predictors:
                if isinstance(error, DoubtfulColumnError):
                    lines.append(f"If the column is categorical, use {flag('--factors ', [name])}")
                lines.append(f"To leave the column out, {leave_out}")
            problems.append("\n  ".join(lines))
    gaps = []
    if not roles.drop_missing:
        gaps = missing_values(columns, typed, roles.imputable(list(predictors)), roles.impute)
    if problems or gaps:
        constant = [n for n in typed if n in predictors and pd.Series(typed[n]).nunique() == 1]
        if constant and roles.formula is None:
            advice = flag("--drop ", constant)
            problems.append(f"Constant column {listing(constant)}. To leave it out, use {advice}")
        raise all_of([*problems, *gaps])
    return typed


def _group_labels(columns: Columns, name: str, are_distinct: bool) -> pd.Categorical:
    labels = columns.group_labels(name)
    if not (are_distinct or isinstance(columns.table.columns[name], pd.Categorical)):
        try:
            columns.refuse_lookalikes(name, list(labels.categories))
        except InputError as error:
            advice = f"If they are different groups, use {flag('--factors ', [name])}"
            raise InputError(f"{error}\n  {advice}") from error
    return labels


def _inferred(columns: Columns, name: str, is_factor: bool, is_response: bool) -> Any:
    try:
        return columns.infer(name, is_factor)
    except DoubtfulColumnError:
        # Two labels such as 0_no and 1_yes are classes, however much they look like numbers.
        if is_response and len((factor := columns.factor(name)).categories) == 2:
            return factor
        raise


def _seen_rows(frame: pd.DataFrame, name: str, row_word: str) -> pd.DataFrame:
    """Without those of weight 0."""
    weights = pd.to_numeric(frame[name].astype(object), errors="coerce")
    if not (valid := (weights >= 0) & (weights % 1 == 0) & (weights <= _MOST_WEIGHT)).all():
        row = int(valid.to_numpy().argmin())
        raise InputError(
            f"Column {name!r}, {row_word} {frame.index[row]}: a weight is how often the row was "
            f"seen, a whole number from 0 to {_MOST_WEIGHT:,}, not {frame[name].iloc[row]}. Survey "
            "and precision weights are not supported."
        )
    return frame.assign(**{name: weights.astype(float)})[weights > 0].copy()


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
        table, columns=response.columns | table.columns, labels={**table.labels, **response.labels}
    )
    return table, replace(roles, response=name)
