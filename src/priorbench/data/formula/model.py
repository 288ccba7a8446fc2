"""A data set's formula, evaluated on its rows."""

import shlex
from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.data.column_use import ColumnUse
from priorbench.data.dataset import Dataset
from priorbench.data.formula.definitions import define
from priorbench.data.formula.expression import Expression
from priorbench.data.formula.functions import FACTOR, Transforms
from priorbench.data.formula.matrix import TermMatrix
from priorbench.data.formula.parsed import ParsedFormula
from priorbench.data.formula.random_terms import spell_random_terms
from priorbench.data.formula.terms import label, spelling, variables
from priorbench.data.gaps import with_stand_ins


def parse(dataset: Dataset) -> ParsedFormula:
    roles = dataset.roles
    columns = [*dataset.predictors, *dataset.frame.columns.difference(dataset.predictors)]
    others = (roles.exposure, roles.trials, roles.weights, *roles.impute_with)
    available = [name for name in columns if name not in others]
    return ParsedFormula(str(roles.formula), available, accepted=True, groups=roles.cluster_columns)


def _function_of(part: Expression) -> str | None:
    """A product of powers of columns is a polynomial, however it is spelt."""
    is_polynomial = not part.column and all(base.column for base in part.monomial()[1])
    return "poly" if is_polynomial else part.function


def encode_as_learnt(dataset: Dataset, learnt: list[Any], frame: pd.DataFrame) -> Floats:
    """For a fit that no longer has its rows."""
    transforms = Transforms(dataset.codebooks, dataset.roles.full_rank, learnt=learnt)
    return TermMatrix(parse(dataset).terms, frame, transforms).x


def response_as_learnt(dataset: Dataset, learnt: list[Any], frame: pd.DataFrame) -> Floats:
    """What was learnt is in the order of the calls, and the predictors' came first."""
    transforms = Transforms(dataset.codebooks, dataset.roles.full_rank, learnt=learnt)
    parsed = parse(dataset)
    TermMatrix(parsed.terms, with_stand_ins(frame), transforms)
    return TermMatrix([parsed.response], frame, transforms).x


def times_in(dataset: Dataset, frame: pd.DataFrame) -> tuple[str, Floats]:
    """The name and the values of the time in Surv(time, event)."""
    time = parse(dataset).time
    matrix = TermMatrix([time], frame, Transforms(dataset.codebooks))
    if matrix.x.shape[1] != 1 or matrix.has_factors:
        raise InputError(
            f"The time {label(time)!r} must be numbers: how long each row was followed. From two "
            "dates, work out the days between them."
        )
    return label(time), matrix.x


def definitions_of(dataset: Dataset, learnt: list[Any]) -> list[str]:
    """A line or several for each call that learnt a centre, a scale or knots."""
    parsed = parse(dataset)
    parts = [part for term in [*parsed.terms, parsed.response] for part in variables(term)]
    calls = {key: call for part in parts for key, call in part.learning_calls().items()}
    states = [state for state in learnt if "levels" not in state]
    return [line for pair in zip(calls.values(), states, strict=True) for line in define(*pair)]


def uses_in(parsed: ParsedFormula) -> list[ColumnUse]:
    return [
        ColumnUse(name, label(term), _function_of(part), as_factor, interacts=len(term) > 1)
        for term in parsed.terms
        for part in term
        for name, as_factor in part.uses()
    ]


class FormulaModel:
    def __init__(self, dataset: Dataset, whole: "FormulaModel | None") -> None:
        frame, self._roles = dataset.frame, dataset.roles
        self._parsed = parse(dataset)
        self._transforms: Transforms = Transforms(
            dataset.codebooks,
            self._roles.full_rank,
            whole._transforms if whole else None,
            rounds_knots=self._roles.rounds_knots,
        )
        self.predictors = TermMatrix(self._parsed.terms, frame, self._transforms)
        left = self._parsed.response
        column = left[0].column if len(left) == 1 else None
        self.response_name, self.computes_response = column or label(left), column is None
        if self.computes_response:
            self._response = TermMatrix([left], frame, self._transforms)
            if self._response.x.shape[1] != 1 or self._response.has_factors:
                raise InputError(f"The response {self.response_name} must be one numeric column.")

    def layout(self) -> Iterator[tuple[list[str], list[str]]]:
        """For each term, what it is the product of, and the names of its columns."""
        for term, names in zip(self._parsed.terms, self.predictors.names, strict=True):
            if names or len(term) == 1:
                yield [part.label for part in term], names

    def products(self) -> dict[str, list[str]]:
        """The variables that each term multiplies. A power repeats its base."""

        def variable(base: Expression) -> str:
            return base.uses()[0][0] if base.function in ("", *FACTOR) else base.key

        return {
            label(term): [variable(base) for part in variables(term) for base in part.monomial()[1]]
            for term in self._parsed.terms
        }

    def uses(self) -> list[ColumnUse]:
        return uses_in(self._parsed)

    def response(self, frame: pd.DataFrame) -> Floats:
        return self._response.encode(frame)

    def check(self, constant: Collection[str]) -> None:
        """Refuse to fit, where the cause lies in the formula. `constant` names terms."""
        if self._transforms.doubts:
            raise InputError(self._transforms.doubts[0])
        # A prior that shrinks copes with an empty cell, unless that leaves a column of zeros.
        suspects = [t for t in self._parsed.terms if self._roles.full_rank or label(t) in constant]
        empty = {term: cell for term in suspects if (cell := self.predictors.empty_cell(term))}
        if empty:
            term, cell = next(iter(empty.items()))
            levels = " and ".join(f"{part.label} = {level}" for part, level in cell.items())
            unwanted = [*empty, *(t for t in self._parsed.terms if label(t) in constant)]
            formula = self._parsed.without(unwanted, term if len(cell) > 1 else ())
            formula += spell_random_terms(self._roles.clusters, self._roles.random_slopes)
            raise InputError(
                f"No row has {levels}: that cell of {label(term)} is empty, so the term cannot be "
                f"estimated. Merge levels, or leave it out with --formula {shlex.quote(formula)}"
            )

    @property
    def learnt(self) -> list[Any]:
        return self._transforms.learnt

    def only(self, names: Collection[str]) -> tuple[str, list[str]]:
        """The formula of these terms, and the columns that they use."""
        terms = [term for term in self._parsed.terms if label(term) in names]
        used = (name for term in terms for part in term for name, _ in part.uses())
        right = " + ".join(map(spelling, terms)) or "1"
        return f"{self._parsed.left_side} ~ {right}", list(dict.fromkeys(used))

    def spelt(self) -> tuple[str, dict[str, str]]:
        terms = {label(term): spelling(term) for term in self._parsed.terms}
        return self._parsed.left_side, terms

    def option_without(self, names: Collection[str]) -> str:
        unwanted = [term for term in self._parsed.terms if label(term) in names]
        formula = self._parsed.without(unwanted) + spell_random_terms(
            self._roles.clusters, self._roles.random_slopes
        )
        return f"--formula {shlex.quote(formula)}"
