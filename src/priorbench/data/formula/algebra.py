"""A formula's columns as polynomials in its variables, from which `data.coding` starts."""

import math
from collections.abc import Callable, Hashable, Iterable
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import encode_contrasts

from priorbench.data.coding import Polynomial, Shape, TermAlgebra, Variable, multiply, of_levels
from priorbench.data.formula.expression import Expression
from priorbench.data.formula.functions import FACTOR, Coded
from priorbench.data.formula.terms import Product, variables


class Algebra:
    """`evaluate` gives the values of an expression on the training rows."""

    def __init__(self, evaluate: Callable[[Expression], Any]) -> None:
        self.variables: list[Variable] = []
        self._evaluate, self._values = evaluate, dict[Expression, Any]()
        self._places: dict[Hashable, int] = {}

    def of_term(
        self, term: Product, blocks: Iterable[list[tuple[Expression, bool]]]
    ) -> TermAlgebra:
        """The term's columns come in `blocks`. Each is a product of parts, with whether the part
        has given up a column to the intercept. The first part varies fastest."""
        constant = math.prod(float(part.label) for part in term if part.is_number)
        columns = [
            multiply([{(): constant}, *chosen])
            for block in blocks
            for chosen in product(*(self._columns(*part) for part in reversed(block)))
        ]
        choices = product(*(self._shapes(part) for part in reversed(variables(term))))
        return TermAlgebra(columns, [tuple(sorted(chain(*chosen))) for chosen in choices])

    def _value(self, part: Expression) -> Any:
        if part not in self._values:
            self._values[part] = self._evaluate(part)
        return self._values[part]

    def _place(self, key: Hashable, variable: Variable) -> int:
        if key not in self._places:
            self._places[key] = len(self.variables)
            self.variables.append(variable)
        return self._places[key]

    def _factor(self, part: Expression) -> int:
        """`g` and `C(g, Sum)` are one variable."""
        values = self._value(part).values
        levels = [str(level) for level in values.categories]
        name = part.uses()[0][0] if part.function in ("", *FACTOR) else part
        return self._place((name, frozenset(levels)), Variable(part.label, values.codes, levels))

    def _shapes(self, part: Expression) -> list[Shape]:
        if isinstance(self._value(part), Coded):
            return [(self._factor(part),)]
        monomials = (next(iter(column)) for column in self._columns(part, reduced=False))
        return [tuple(variable for variable, _ in monomial) for monomial in monomials]

    def _columns(self, part: Expression, reduced: bool) -> list[Polynomial]:
        value = self._value(part)
        if isinstance(value, Coded):
            return self._contrasts(part, value, reduced)
        if base := part.raw_polynomial_base():
            powers = range(1, np.shape(value)[1] + 1)
            return [multiply([self._number(base)] * power) for power in powers]
        if not isinstance(value, dict) and np.ndim(value) == 1:
            return [self._number(part)]
        return self._basis(part, value, reduced)

    def _contrasts(self, part: Expression, value: Coded, reduced: bool) -> list[Polynomial]:
        place, levels = self._factor(part), list(value.values.categories)
        matrix = encode_contrasts(
            pd.Series(levels), value.contrasts, levels=levels, reduced_rank=reduced, output="numpy"
        )
        order = pd.Index(map(str, levels)).get_indexer(pd.Index(self.variables[place].levels))
        return [of_levels(place, column) for column in np.asarray(matrix, float)[order].T]

    def _number(self, part: Expression) -> Polynomial:
        constant, bases = part.monomial()
        # Within arithmetic a labelled column is its codes, but by itself it is a factor.
        if any(isinstance(self._value(base), Coded) for base in bases):
            constant, bases = 1.0, [part]
        places = [
            self._place(base, Variable(base.label, np.asarray(self._value(base), float).ravel()))
            for base in bases
        ]
        return {tuple(sorted((place, 0) for place in places)): constant}

    def _basis(self, part: Expression, value: Any, reduced: bool) -> list[Polynomial]:
        """Each column of a spline is a variable. If they sum to 1, the one that it gives up to the
        intercept is left out wherever the user's columns leave it out."""
        columns = dict(value) if isinstance(value, dict) else dict(enumerate(np.asarray(value).T))
        if reduced:
            del columns[value.__formulaic_metadata__.drop_field]
        return [
            {((self._place((part, key), Variable(f"{part.label}[{key}]", values)), 0),): 1.0}
            for key, values in columns.items()
        ]
