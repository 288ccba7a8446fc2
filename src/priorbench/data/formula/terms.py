"""What a formula's operators expand to. Terms are counted as they appear, against the limit."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, product

from formulaic.parser.types import Token

from priorbench.core.errors import InputError
from priorbench.data.formula.expression import Expression
from priorbench.data.formula.syntax import Tree, as_arithmetic, number, operands, symbol
from priorbench.data.table import MOST_COLUMNS

_MOST_PRODUCTS = 100 * MOST_COLUMNS

Product = tuple[Expression, ...]  # a term; the intercept is the empty one
_Terms = dict[frozenset[Expression], Product]
_ONE: _Terms = {frozenset(): ()}


class Expansion:
    """The terms of one side, main effects first.

    `read` gives the expressions of a leaf. `misread` is told of whatever is valid as a formula but
    was hardly meant so, such as x^2, which is x.
    """

    def __init__(
        self,
        tree: Tree,
        read: Callable[[Token], Sequence[Expression]],
        misread: Callable[[str], None],
    ) -> None:
        self._read, self._misread = read, misread
        self._products = 0
        self.has_intercept = True
        self.notes: list[str] = []
        terms = [term for term in self._sum(tree).values() if term]
        self.terms = sorted(terms, key=lambda term: len(variables(term)))
        distinct = {frozenset(variables(term)) for term in terms} - {frozenset()}
        if len(distinct) < len(terms):
            misread("A number is not a term. Put arithmetic inside I(), as in I(2 * x + 1).")

    def _sum(self, tree: Tree) -> _Terms:
        summands, first = [], tree
        while symbol(first) in ("+", "-") and len(operands(first)) == 2:
            summands.append((symbol(first) == "+", operands(first)[1]))
            first = operands(first)[0]
        terms: _Terms = {}
        for adds, summand in [(True, first), *reversed(summands)]:
            while symbol(summand) in ("+", "-") and len(operands(summand)) == 1:
                adds, summand = adds == (symbol(summand) == "+"), operands(summand)[0]
            if number(summand) == "0":
                self.has_intercept = not adds
                continue
            found = self._expand(summand)
            if frozenset() in found:
                self.has_intercept = adds
            if symbol(summand) == "in" and not self._expand(operands(summand)[1]).keys() <= {
                *terms
            }:
                self._misread("Write b %in% a as b:a, or as a/b to include the main effect of a.")
            if adds:
                _add(terms, found.values())
            elif not [terms.pop(key) for key in found if key in terms] and any(found):
                labels = " + ".join(label(term) for term in list(found.values())[:3])
                self.notes.append(
                    f"The formula removes {labels}, which was not in it. To subtract numbers, "
                    "put them inside I()."
                )
        return terms

    def _expand(self, tree: Tree) -> _Terms:
        if isinstance(tree, Token):
            return _ONE if number(tree) == "1" else _add({}, ((e,) for e in self._read(tree)))
        operator = symbol(tree)
        if operator in ("+", "-"):
            return self._sum(tree)
        if operator == "**":
            return self._power(tree)
        left, right = map(self._expand, operands(tree))
        numbers = {number(operand) for operand in operands(tree)} - {""}
        squares = len(left) == 1 and left == right
        if squares or (numbers and (operator != ":" or "0" in numbers)):
            self._misread(_not_arithmetic(tree))
        if operator == ":":
            return self._cross(left, right)
        if operator == "*":
            return _add({}, chain(left.values(), right.values(), self._cross(left, right).values()))
        outer, inner = (left, right) if operator == "/" else (right, left)
        whole = _add({}, [tuple(dict.fromkeys(chain(*outer.values())))])
        return _add(dict(outer), self._cross(whole, inner).values())

    def _power(self, tree: Tree) -> _Terms:
        base, exponent = operands(tree)
        if not number(exponent).isdecimal() or not int(number(exponent)):
            raise InputError(_not_arithmetic(tree))
        terms = single = self._expand(base)
        if len(single) == 1 and int(number(exponent)) > 1:
            self._misread(_not_arithmetic(tree))
        for _ in range(min(int(number(exponent)), len(single)) - 1):
            terms = self._cross(terms, single)
        return terms

    def _cross(self, left: _Terms, right: _Terms) -> _Terms:
        terms: _Terms = {}
        for first, second in product(left, right):
            self._products += 1
            if self._products > _MOST_PRODUCTS:
                raise InputError(f"The formula exceeds the limit of {_MOST_PRODUCTS:,} products.")
            if first | second not in terms:
                _add(terms, [tuple(dict.fromkeys(left[first] + right[second]))])
        return terms


def _add(terms: _Terms, more: Iterable[Product]) -> _Terms:
    for term in more:
        terms.setdefault(frozenset(term), term)
    if len(terms) > MOST_COLUMNS:
        raise InputError(f"The formula expands beyond the limit of {MOST_COLUMNS:,} terms.")
    return terms


def _not_arithmetic(tree: Tree) -> str:
    return (
        "In a formula, ^, **, * and / combine terms and do no arithmetic. For arithmetic, write "
        f"{as_arithmetic(tree)}"
    )


def variables(term: Product) -> Product:
    """The term without a multiplier, such as the 2 of 2:x."""
    return tuple(part for part in term if not part.is_number)


def label(term: Product) -> str:
    return ":".join(part.label for part in term)


def spelling(term: Product) -> str:
    return ":".join(part.spelling for part in term)
