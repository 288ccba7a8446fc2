"""From typed columns to a design matrix, and the same encoding again for new rows."""

import csv
import io
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.clusters import MOST_SLOPES, Clustering, VaryingSlopes
from priorbench.core.coding import Coding
from priorbench.core.errors import InputError, errors_at, listing, unknown
from priorbench.data.cluster_levels import ClusterLevels
from priorbench.data.coding import TermAlgebra, Variable, make_coding
from priorbench.data.column_use import CURVE_COLUMNS, ColumnUse
from priorbench.data.dataset import Dataset
from priorbench.data.events import is_event
from priorbench.data.gaps import with_stand_ins
from priorbench.data.new_rows import typed_like
from priorbench.data.numbers import label_of, loose_meaning
from priorbench.data.table import MOST_CELLS, MOST_COLUMNS

if TYPE_CHECKING:
    from priorbench.data.formula.model import FormulaModel

INTERCEPT = "Intercept"


@dataclass(frozen=True)
class Term:
    """What enters or leaves a model whole: a column, a factor, a spline or an interaction."""

    name: str
    columns: list[int]
    factors: tuple[str, ...]  # what it is the product of: one thing, unless it is an interaction


class Design:
    """The encoding learnt from a data set: levels, knots, centres. `x` has no intercept column.

    For the training rows of a fold, `whole` is the design of all the rows. It gives the levels,
    so that every fold has the same columns.

    If the data have gaps, the encoding comes from each column's observed values, and serves every
    completed table. `x` then holds stand-ins, and is for checks alone: see `imputation`.
    """

    def __init__(self, dataset: Dataset, whole: "Design | None" = None) -> None:
        self.dataset = dataset
        frame, roles = with_stand_ins(dataset.frame), dataset.roles
        self.names: list[str] = []
        self.terms: list[Term] = []
        self._formula: FormulaModel | None = None
        self.clusters = [ClusterLevels.of(columns, frame) for columns in roles.clusters]
        if roles.formula is None:
            self.response_name = str(roles.response)
            self._add_columns()
            self.x = self.encode(frame)
        else:
            # Importing formulaic is slow, so only a formula pays for it.
            from priorbench.data.formula import model

            filled = replace(dataset, frame=frame)
            self._formula = model.FormulaModel(filled, whole._formula if whole else None)
            self.response_name = self._formula.response_name
            for factors, columns in self._formula.layout():
                self._add_term(factors, columns)
            self.x = self._finite(self._formula.predictors.x, self.names, frame)
        names = pd.Index([INTERCEPT, *self.names])
        if names.has_duplicates:
            raise InputError(f"Rename the column {names[names.duplicated()][0]!r}: it is taken.")

    @property
    def has_rows(self) -> bool:
        return len(self.x) > 0

    def require_rows(self) -> None:
        if not self.has_rows:
            raise InputError(
                "This needs the rows of the data, and the result was saved without them. Fit the "
                "data again; to save their rows too, use --rows, or save(folder, rows=True)."
            )

    def _add_columns(self) -> None:
        frame = self.dataset.frame
        levels = {name: _levels(frame[name]) for name in self.dataset.predictors}
        width = sum(len(found) - 1 if found else 1 for found in levels.values())
        if width > MOST_COLUMNS or width * len(frame) > MOST_CELLS:
            raise InputError(
                f"With its factors expanded the table has {width:,} columns; the limits are "
                f"{MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells."
            )
        for name, found in levels.items():
            columns = [f"{name}[T.{level}]" for level in found[1:]] if found else [name]
            self._add_term([name], columns)

    def _add_term(self, factors: list[str], columns: list[str]) -> None:
        places = list(range(len(self.names), len(self.names) + len(columns)))
        self.terms.append(Term(":".join(factors), places, tuple(factors)))
        self.names += columns

    def encode(self, frame: pd.DataFrame) -> Floats:
        if self._formula:
            return self._finite(self._formula.predictors.encode(frame), self.names, frame)
        blocks = [np.empty((len(frame), 0))]
        for name in self.dataset.predictors:
            values = frame[name].array
            if isinstance(values, pd.Categorical):
                blocks.append(values.codes[:, None] == np.arange(1, len(values.categories)))
            else:
                blocks.append(values.to_numpy()[:, None])
        return np.hstack(blocks, dtype=float)

    @cached_property
    def coding(self) -> Coding | None:
        """The columns that a prior is stated for, unless they are these."""
        frame, weights = with_stand_ins(self.dataset.frame), self.dataset.roles.weights
        if not self._formula and len(self.names) == sum(bool(term.columns) for term in self.terms):
            return None
        algebra = self._formula.predictors.algebra if self._formula else self._algebra_of_columns
        counts = frame[weights].to_numpy(float) if weights else np.ones(len(frame))
        return make_coding(*algebra(frame), self.names, counts)

    def _algebra_of_columns(self, frame: pd.DataFrame) -> tuple[list[Variable], list[TermAlgebra]]:
        variables, terms = [], []
        for place, term in enumerate(term for term in self.terms if term.columns):
            column = frame[term.name]
            levels = _levels(column)
            values = column.cat.codes if levels else column
            variables.append(Variable(term.name, values.to_numpy(), levels))
            atoms = range(1, len(levels)) if levels else [0]
            terms.append(TermAlgebra([{((place, atom),): 1.0} for atom in atoms], [(place,)]))
        return variables, terms

    @property
    def learnt(self) -> list[Any]:
        """The levels, centres and knots of the formula's calls."""
        return self._formula.learnt if self._formula else []

    def definitions(self) -> list[str]:
        """What a reader needs, beside their names, to compute the columns."""
        if not self.learnt:
            return []
        from priorbench.data.formula.model import definitions_of

        return definitions_of(self.dataset, self.learnt)

    @cached_property
    def varying_slopes(self) -> list[VaryingSlopes]:
        """Of each of the `clusters`."""
        found = [VaryingSlopes()] * len(self.clusters)
        for place, given in enumerate(self.dataset.roles.random_slopes):
            terms = [term for term in self.terms if term.name in given["terms"]]
            terms.sort(key=lambda term: given["terms"].index(term.name))
            columns = [j for t in terms for j in (t.columns[:1] if t in self.curves else t.columns)]
            names = [self.names[j] for j in columns]
            if len(columns) > MOST_SLOPES:
                raise InputError(
                    f"Each {self.clusters[place].name} would have {len(columns)} slopes of its "
                    f"own, on {listing(names, 5)}, and the limit is {MOST_SLOPES}."
                )
            found[place] = VaryingSlopes(names, columns, given["correlated"])
        return found

    def kept_terms(self, names: Sequence[str]) -> list[str]:
        """Those that these names mean, and those whose slopes vary by group."""
        varying = (self.term_of(j).name for own in self.varying_slopes for j in own.columns)
        return list(dict.fromkeys([*self.find_terms(names), *varying]))

    def clusters_of(self, frame: pd.DataFrame, x: Floats) -> list[Clustering]:
        """`x` is the frame, encoded."""
        return [
            levels.encode(frame)._replace(slopes=slopes).at(x)
            for levels, slopes in zip(self.clusters, self.varying_slopes, strict=True)
        ]

    @property
    def response_columns(self) -> list[str]:
        if self.dataset.roles.formula is None:
            return [self.response_name]
        from priorbench.data.formula.model import parse

        return parse(self.dataset).response_columns

    @cached_property
    def is_timed(self) -> bool:
        """Whether the left side is Surv(time, event). The response is then the event."""
        if (formula := self.dataset.roles.formula) is None:
            return False
        from priorbench.data.formula.survival import survival_arguments

        return survival_arguments(formula) is not None

    def times(self, frame: pd.DataFrame) -> Floats:
        from priorbench.data.formula.model import times_in

        name, values = times_in(self.dataset, frame)
        times = self._finite(values, [name], frame)[:, 0]
        if times.min() < 0:
            row = int(np.argmax(times < 0))
            raise InputError(
                f"Column {name!r}, {self.place(frame, row)}: the time {times[row]:.10g} is "
                "negative. A time is how long the row was followed, so it is 0 or more."
            )
        return times

    @property
    def outcome_name(self) -> str:
        """The left side, as a reader should see it."""
        if not self.is_timed:
            return self.response_name
        from priorbench.data.formula.model import parse

        return parse(self.dataset).left_side

    def response_as_given(self, frame: pd.DataFrame) -> pd.Series:
        if self._formula and self._formula.computes_response:
            values = self._finite(self._formula.response(frame), [self.response_name], frame)
            return pd.Series(values[:, 0])
        return frame[self.response_name]

    def response(self, frame: pd.DataFrame | None = None, two_classes: bool = False) -> Floats:
        """The response as numbers. With `two_classes`, the event counts as 1."""
        column = self.response_as_given(self.dataset.frame if frame is None else frame)
        if two_classes and self.classes:
            return np.asarray(column == self.classes[1], float)
        if two_classes and self.is_timed:  # it has one value, or too many
            labels = [label_of(value) for value in _levels(column) or np.unique(column).tolist()]
            event = self.dataset.roles.event
            if event is not None and len(labels) == 1:
                return np.full(len(column), float(loose_meaning(event) == loose_meaning(labels[0])))
            return np.full(len(column), float(is_event(self.response_name, labels)[0]))
        if book := self.dataset.codebooks.get(self.response_name):
            column = book.as_numbers(column)
        if levels := _levels(column):
            wanted = "two classes" if two_classes else "numbers, or two classes for a binomial fit"
            if len(levels) > 2:
                wanted += (
                    ". priorbench does not fit an ordered outcome, or more than two classes. "
                    "To set some classes against the rest, make a response of two values"
                )
            raise InputError(
                f"The response {self.response_name!r} holds {listing(levels, 5)}; "
                f"it needs {wanted}."
            )
        return np.asarray(column, float)

    @cached_property
    def classes(self) -> tuple[Any, ...]:
        """If the response has two values: the other one, and then the event."""
        column, event = self.response_as_given(self.dataset.frame), self.dataset.roles.event
        values = _levels(column) or np.unique(column).tolist()
        if len(values) != 2:
            return ()
        labels = [label_of(value) for value in values]
        if event is None:
            is_first = self.is_timed and is_event(self.response_name, labels)[0]
            return tuple(values[::-1] if is_first else values)
        if book := self.dataset.codebooks.get(self.response_name):
            with errors_at("The event"):
                code = book.find(event)
            if code is not None:
                event = book.names[code] if _levels(column) else code
        meant = [label for label in labels if label == event]
        meant = meant or [label for label in labels if loose_meaning(label) == loose_meaning(event)]
        if len(meant) != 1:
            raise InputError(f"The event must be {labels[0]!r} or {labels[1]!r}, not {event!r}.")
        return tuple(values if meant == labels[1:] else values[::-1])

    def _finite(self, values: Floats, names: list[str], frame: pd.DataFrame) -> Floats:
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values))[0]
            raise InputError(f"{names[column]} is not a finite number on {self.place(frame, row)}.")
        return values

    def place(self, frame: pd.DataFrame, position: int) -> str:
        """What the user calls this row, of the training data or of new data."""
        return f"{frame.index.name or self.dataset.row_word} {frame.index[position]}"

    def check(self, y: Floats) -> None:
        """Refuse data that say nothing about some coefficient."""
        if y.min() == y.max():
            raise InputError(f"The response {self.response_name!r} is constant.")
        if single := [levels.name for levels in self.clusters if levels.count < 2]:
            raise InputError(f"All the rows have one {single[0]}. Leave out its random intercept.")
        self._refuse_groups_as_terms()
        varies = self.x.min(axis=0) < self.x.max(axis=0)
        # A factor with one level has no columns.
        constant = [t for t in self.terms if not (t.columns and varies[t.columns].all())]
        if self._formula:
            self._formula.check({term.name for term in constant})
        if constant:
            names = [self.names[j] for j in np.flatnonzero(~varies)]
            names += [term.name for term in constant if not term.columns]
            noun = "columns" if len(names) > 1 else "column"
            raise InputError(
                f"Constant {noun} {listing(names)}: the data say nothing "
                f"about such a coefficient. Leave it out with {self.option_without(constant)}"
            )

    def _refuse_groups_as_terms(self) -> None:
        for groups in self.clusters_of(self.dataset.frame, self.x):
            first_rows = np.unique(groups.levels, return_index=True)[1][groups.levels]
            for term in self.terms:
                own = self.x[:, term.columns]
                if own.shape[1] >= max(groups.known - 1, 2) and (own == own[first_rows]).all():
                    raise InputError(
                        f"The term {term.name} gives each {groups.name} its own level already, so "
                        f"(1 | {groups.name}) has nothing left to explain. Leave one of them out."
                    )

    def option_without(self, terms: Sequence[Term]) -> str:
        """The option that leaves these terms out, ready to paste into a shell."""
        names = [term.name for term in terms]
        if self._formula:
            return self._formula.option_without(names)
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(names)
        return f"--drop {shlex.quote(line.getvalue())}"

    def option_with_slopes(self, cluster: int, names: Sequence[str]) -> str:
        """The same, to let these terms' slopes vary between the levels of one of the `clusters`."""
        from priorbench.data.formula.random_terms import spell_random_terms

        roles, spelt = self.dataset.roles, self.spelt()[1]
        slopes = list(roles.random_slopes) or [{}] * len(self.clusters)
        slopes[cluster] = {"spelt": " + ".join(spelt[name] for name in names), "correlated": True}
        formula = f"{roles.formula}{spell_random_terms(roles.clusters, slopes)}"
        return f"--formula {shlex.quote(formula)}"

    def only(self, names: Collection[str]) -> "Design":
        """Of these terms alone, so that new rows need no other columns."""
        dataset, formula = self.dataset, None
        used = [name for name in dataset.predictors if name in names]
        if self._formula:
            formula, used = self._formula.only(names)
        frame = dataset.frame.drop(
            columns=list({*dataset.predictors} - {*used, *dataset.roles.cluster_columns})
        )
        roles = replace(dataset.roles, formula=formula)
        books = {name: book for name, book in dataset.codebooks.items() if name in frame}
        return Design(replace(dataset, frame=frame, roles=roles, predictors=used, codebooks=books))

    def spelt(self) -> tuple[str, dict[str, str]]:
        """The response, and each term by its name, as a formula has them."""
        from priorbench.data.formula.syntax import spell_name

        if self._formula:
            return self._formula.spelt()
        return spell_name(self.response_name), {t.name: spell_name(t.name) for t in self.terms}

    def uses(self) -> list[ColumnUse]:
        """Each way in which a term uses a predictor's column."""
        if self._formula:
            return self._formula.uses()
        return [ColumnUse(name, name) for name in self.dataset.predictors]

    def products(self) -> list[frozenset[tuple[str, int]]]:
        """What each term multiplies, with x² as (x, 1) and (x, 2). So a term of lower order has a
        subset."""
        named = self._formula.products() if self._formula else {}
        variables = (named.get(term.name, [term.name]) for term in self.terms)
        return [
            frozenset((name, own[: place + 1].count(name)) for place, name in enumerate(own))
            for own in variables
        ]

    @cached_property
    def curves(self) -> list[Term]:
        """The terms s(x). The first column of each is x, and the rest are its bends."""
        return [
            term
            for term in self.terms
            if term.columns
            and {self.names[j] for j in term.columns}
            <= {f"{term.name}[{c}]" for c in CURVE_COLUMNS}
        ]

    def term_of(self, column: int) -> Term:
        return next(term for term in self.terms if column in term.columns)

    def group_labels(self, given: Sequence[object] | None) -> list[object]:
        """One label for each column. Users may label terms instead; by default each is a group."""
        labels = [term.name for term in self.terms] if given is None else list(given)
        if len(labels) == len(self.terms):
            return [
                label for label, term in zip(labels, self.terms, strict=True) for _ in term.columns
            ]
        if len(labels) != len(self.names):
            raise InputError(
                f"There are {len(self.terms)} predictors but {len(labels)} group labels."
            )
        return list(labels)

    def find_terms(self, names: Sequence[str]) -> list[str]:
        """The terms that these names mean; `g` will do for `C(g)`, and `x` for `s(x)`."""
        known, found = [term.name for term in self.terms], []
        for name in [names] if isinstance(names, str) else names:
            spellings = [
                f.format(name).casefold()
                for f in ("{}", "c({})", "c(`{}`)", "factor({})", "s({})", "s(`{}`)")
            ]
            matches = [name] if name in known else [t for t in known if t.casefold() in spellings]
            if len(matches) != 1:
                raise unknown("variable", name, known)
            found += matches
        return list(dict.fromkeys(found))

    def columns_of(self, names: Sequence[str]) -> list[int]:
        """Of the terms that these names mean."""
        found = self.find_terms(names)
        return [j for term in self.terms if term.name in found for j in term.columns]

    def new_rows(
        self, data: Any, extras: list[str], drop_missing: bool = False, by: str | None = None
    ) -> pd.DataFrame:
        """Type new data as the training data were, whatever their order of columns and levels."""
        return typed_like(self.dataset, data, [*self.dataset.predictors, *extras], drop_missing, by)


def _levels(column: pd.Series) -> list[str]:
    return list(column.cat.categories) if isinstance(column.dtype, pd.CategoricalDtype) else []
