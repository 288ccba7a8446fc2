"""The columns that terms give: counted first, then coded and multiplied by formulaic."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd
from formulaic import ModelSpec, SimpleFormula
from formulaic.parser.types import Factor, Term
from formulaic.transforms import C

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.data.coding import TermAlgebra, Variable
from priorbench.data.formula.algebra import Algebra
from priorbench.data.formula.expression import Expression
from priorbench.data.formula.functions import Coded, Transforms
from priorbench.data.formula.syntax import plain_errors
from priorbench.data.formula.terms import Product, variables
from priorbench.data.table import MOST_CELLS, MOST_COLUMNS

# Finding a term's coding takes a time that is exponential in its number of factors.
MOST_FACTORS_IN_TERM = 9
_ALIAS = "\0{}\0"


class TermMatrix:
    """Learns its encoding from `frame`, whose matrix is `x`. The intercept is left out."""

    def __init__(
        self, terms: Sequence[Product], frame: pd.DataFrame, transforms: Transforms
    ) -> None:
        self._terms, self._transforms = terms, transforms
        parts = list(dict.fromkeys(chain(*map(variables, terms))))
        self._aliases = {part: _ALIAS.format(index) for index, part in enumerate(parts)}
        values = self._evaluate(frame)
        _check_width(terms, values, len(frame))
        self._factors = {part: v.values for part, v in values.items() if isinstance(v, Coded)}
        self.has_factors = bool(self._factors)
        coded = [Term([Factor("1", eval_method="literal")]), *map(self._aliased, terms)]
        self._spec = ModelSpec(SimpleFormula(coded), na_action="ignore", output="numpy")
        self.x, self._spec = self._build(values, len(frame))
        self.names = [
            [re.sub(_ALIAS.format(r"(\d+)"), lambda m: parts[int(m[1])].label, c) for c in columns]
            for _, _, columns in self._structure
        ]

    def encode(self, frame: pd.DataFrame) -> Floats:
        return self._build(self._evaluate(frame), len(frame))[0]

    def algebra(self, frame: pd.DataFrame) -> tuple[list[Variable], list[TermAlgebra]]:
        """Of the terms that have columns, on the rows that it learnt from."""
        algebra = Algebra(lambda part: part.evaluate(frame, self._transforms))
        parts, found = {alias: part for part, alias in self._aliases.items()}, []
        for term, (_, scoped, names) in zip(self._terms, self._structure, strict=True):
            blocks = [[(parts[f.factor.expr], f.reduced) for f in own.factors] for own in scoped]
            if names:
                found.append(algebra.of_term(term, blocks))
        return algebra.variables, found

    @property
    def _structure(self) -> list[Any]:
        return (self._spec.structure or [])[1:]

    def empty_cell(self, term: Product) -> dict[Expression, Any]:
        """A combination of the levels of the term's factors that no row has, if there is one."""
        factors = {part: self._factors[part] for part in term if part in self._factors}
        if not factors:
            return {}
        seen = set(zip(*factors.values(), strict=True))
        cells = product(*(factor.categories for factor in factors.values()))
        empty = next((cell for cell in cells if cell not in seen), ())
        return dict(zip(factors, empty, strict=False))

    def _aliased(self, term: Product) -> Term:
        return Term(
            Factor(part.label, eval_method="literal")
            if part.is_number
            else Factor(self._aliases[part], eval_method="lookup")
            for part in term
        )

    def _evaluate(self, frame: pd.DataFrame) -> dict[Expression, Any]:
        values, width = {}, 0
        for part in self._aliases:
            values[part] = part.evaluate(frame, self._transforms)
            width += _width(values[part]) - _spans_intercept(values[part])
            _check_limits(width, len(frame))
        return values

    def _build(self, values: Mapping[Expression, Any], rows: int) -> tuple[Floats, Any]:
        context = {
            self._aliases[part]: C(
                pd.Series(v.values), v.contrasts, spans_intercept=v.spans_intercept
            )
            if isinstance(v, Coded)
            else v
            for part, v in values.items()
        }
        with plain_errors("Cannot code the formula's terms"):
            matrix: Any = self._spec.get_model_matrix(pd.DataFrame(index=range(rows)), context)
            return np.array(np.asarray(matrix)[:, 1:], float, order="F"), matrix.model_spec


def _check_width(terms: Sequence[Product], values: Mapping[Expression, Any], rows: int) -> None:
    seen, width = {frozenset[Expression]()}, 0
    for term in terms:
        for block in _blocks(variables(term), values):
            if block not in seen:
                seen.add(block)
                width += math.prod(_width(values[p]) - _spans_intercept(values[p]) for p in block)
                _check_limits(width, rows)


def _blocks(term: Product, values: Mapping[Expression, Any]) -> Iterator[frozenset[Expression]]:
    """A term spans its own contrasts, and those left when any of its factors are struck out."""
    choices = [[(part,), ()] if _spans_intercept(values[part]) else [(part,)] for part in term]
    if sum(len(choice) - 1 for choice in choices) > MOST_FACTORS_IN_TERM:
        raise InputError(f"An interaction exceeds the limit of {MOST_FACTORS_IN_TERM} factors.")
    return (frozenset(chain(*choice)) for choice in product(*choices))


def _check_limits(width: int, rows: int) -> None:
    if width > MOST_COLUMNS or width * rows > MOST_CELLS:
        raise InputError(
            f"The formula expands to at least {width:,} columns of {rows:,} rows; the limits are "
            f"{MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells."
        )


def _width(value: Any) -> int:
    if isinstance(value, Coded):
        return len(value.values.categories)
    return len(value) if isinstance(value, dict) else math.prod(np.shape(value)[1:])


def _spans_intercept(value: Any) -> bool:
    return bool(getattr(getattr(value, "__formulaic_metadata__", value), "spans_intercept", False))
