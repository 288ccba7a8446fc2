"""One part of a term: a column, or arithmetic and calls on columns, such as log(x + 1).

It is interpreted here and never run as Python, so a saved formula can do nothing but compute.
"""

import ast
import operator
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from priorbench.core.errors import InputError
from priorbench.data.codebook import Codebook
from priorbench.data.formula import functions
from priorbench.data.formula.syntax import QUOTED, plain_errors, spell_name

# A quote, a number, or a name that is not a keyword argument's. Names may have dots, as in R.
_WORD = re.compile(
    rf"{QUOTED}|(?<![\w.])(?:(?P<number>(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)(?![\w.])"
    r"|[\w.]++(?!\s*=(?!=)))"
)
_MOST_DEGREE = 12  # of a product that is taken apart
_PYTHON_WORDS = {"and", "or", "not", "in", "is", "if", "else", "for", "lambda"}
_OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_SYNTAX = (
    ast.BinOp,
    ast.UnaryOp,
    ast.Compare,
    ast.Call,
    ast.keyword,
    ast.Name,
    ast.Constant,
    ast.List,
    ast.Tuple,
    ast.Load,
    *_OPERATORS,
)


class SpeltCall(NamedTuple):
    """As the user wrote it."""

    name: str
    label: str
    argument: str  # the first


@dataclass(frozen=True)
class Expression:
    """Equal to another that differs only in its spaces and backticks."""

    key: str
    label: str = field(compare=False)  # in results
    spelling: str = field(compare=False)  # in a formula
    tree: ast.expr = field(compare=False)

    @classmethod
    def of_column(cls, name: str) -> "Expression":
        tree = _Column(name)
        return cls(ast.dump(tree), name, spell_name(name), tree)

    @classmethod
    def parse(cls, code: str, columns: Collection[str]) -> "Expression":
        with plain_errors(f"Cannot use {code.strip()[:200]!r} in a formula"):
            tree, label = _Reader(columns).read(code)
            braced = not isinstance(tree, _Call | ast.Constant | _Column)
            return cls(ast.dump(tree), label, f"{{{label}}}" if braced else label, tree)

    @property
    def is_number(self) -> bool:
        return isinstance(self.tree, ast.Constant)

    @property
    def column(self) -> str | None:
        """Its name, if this is just a column."""
        return self.tree.name if isinstance(self.tree, _Column) else None

    @property
    def function(self) -> str | None:
        """The name of f, if this is f(column, ...); "" for a column; and else None."""
        match self.tree:
            case _Column():
                return ""
            case _Call(args=[_Column(), *_]):
                return self.tree.name.removeprefix("np.")
        return None

    def monomial(self) -> tuple[float, list["Expression"]]:
        """This as a constant times a product, in which a power repeats its base."""
        constant, bases = _monomial(self.tree)
        if bases == [self.tree] or not 0 < len(bases) <= _MOST_DEGREE or not constant:
            return 1.0, [self]
        return constant, [self._part(base) for base in bases]

    def raw_polynomial_base(self) -> "Expression | None":
        """The x of poly(x, degree, raw=True), whose columns are its powers."""
        if isinstance(self.tree, _Call) and self.tree.name == "poly" and self.tree.args:
            given = dict(zip(("x", "degree", "raw"), self.tree.args, strict=False))
            given |= {str(keyword.arg): keyword.value for keyword in self.tree.keywords}
            if getattr(given.get("raw"), "value", False):
                return self._part(given["x"])
        return None

    def _part(self, tree: ast.expr) -> "Expression":
        label = tree.name if isinstance(tree, _Column) else self.label
        return Expression(ast.dump(tree), label, label, tree)

    def uses(self) -> list[tuple[str, bool]]:
        """Each use of a column from left to right, and whether it is as the factor in C()."""
        found, stack = [], [(self.tree, False)]
        while stack:
            node, as_factor = stack.pop()
            if isinstance(node, _Column):
                found.append((node.name, as_factor))
            coded = node.factor_column if isinstance(node, _Call) else None
            children: list[Any] = list(ast.iter_child_nodes(node))
            stack += [(child, child is coded) for child in reversed(children)]
        return found

    def learning_calls(self) -> dict[str, SpeltCall]:
        """By their keys, in the order in which `evaluate` makes them."""

        def calls_in(node: ast.AST) -> Iterator[_Call]:
            children = list(ast.iter_child_nodes(node))
            for child in sorted(children, key=lambda child: not isinstance(child, ast.keyword)):
                yield from calls_in(child)
            if isinstance(node, _Call) and node.name in functions.LEARNING:
                yield node

        return {ast.dump(node): node.spelt for node in calls_in(self.tree)}

    def evaluate(self, frame: pd.DataFrame, transforms: functions.Transforms) -> Any:
        """A number for each row, several columns of them, or a `Coded` factor."""

        def book_of(node: ast.expr | None) -> Codebook | None:
            return transforms.codebooks.get(node.name) if isinstance(node, _Column) else None

        def column(name: str) -> pd.Series:
            return frame[name].reset_index(drop=True)

        def value(node: ast.expr) -> Any:
            match node:
                case _Column():
                    # Within arithmetic or a call, a labelled column is its codes.
                    book = book_of(node)
                    return book.as_numbers(column(node.name)) if book else column(node.name)
                case ast.Constant():
                    return node.value
                case ast.List() | ast.Tuple():
                    return [value(item) for item in node.elts]
                case _Call():
                    named = {str(keyword.arg): value(keyword.value) for keyword in node.keywords}
                    given = [value(argument) for argument in node.args]
                    if node.factor_column:
                        given[0] = functions.as_levels(column(node.factor_column.name))
                    book = book_of(node.factor_column)
                    return transforms.call(node.name, ast.dump(node), given, named, book)
                case ast.UnaryOp():
                    return transforms.operate(_OPERATORS[type(node.op)], value(node.operand))
                case ast.BinOp():
                    function = _OPERATORS[type(node.op)]
                    return transforms.operate(function, value(node.left), value(node.right))
            assert isinstance(node, ast.Compare)
            left, right = node.left, node.comparators[0]
            sides = functions.comparable(value(left), value(right), book_of(left) or book_of(right))
            return transforms.operate(_OPERATORS[type(node.ops[0])], *sides)

        with plain_errors(f"Cannot compute {self.label[:200]}"):
            result = column(self.column) if self.column else value(self.tree)
            if isinstance(result, pd.Series | np.ndarray) and result.dtype.kind in "OU":
                return transforms.call("C", self.key, [result], {})
            if not isinstance(result, functions.Coded | dict):
                if isinstance(result, list) or np.shape(result)[:1] != (len(frame),):
                    raise ValueError("it does not give a value for each row")
                if np.iscomplexobj(result):
                    raise ValueError("it is not a real number")
            return result


class _Column(ast.expr):
    _fields = ("name",)
    name: str

    def __init__(self, name: str) -> None:
        self.name = name


class _Call(ast.expr):
    _fields = ("name", "args", "keywords")

    def __init__(self, spelt: SpeltCall, args: list[ast.expr], keywords: list[ast.keyword]) -> None:
        self.spelt, self.name, self.args, self.keywords = spelt, spelt.name, args, keywords
        first = args[0] if self.name in functions.FACTOR and args else None
        self.factor_column = first if isinstance(first, _Column) else None


class _Reader(ast.NodeTransformer):
    """Python parses the code with an alias for every name, so that any name will do."""

    def __init__(self, columns: Collection[str]) -> None:
        self.columns = columns
        self.words: dict[str, str] = {}

    def read(self, code: str) -> tuple[ast.expr, str]:
        """The tree, with each name resolved, and the code in a standard layout."""
        aliased = " ".join(_WORD.sub(self._alias, code).splitlines()).strip()
        tree = ast.parse(aliased, mode="eval").body
        if any(_is_power(node) for node in ast.walk(tree)):
            aliased = re.sub(rf"{QUOTED}|\^", lambda m: "**" if m[0] == "^" else m[0], aliased)
            tree = ast.parse(aliased, mode="eval").body
        label = self._spell(tree)
        for node in ast.walk(tree):
            if isinstance(node, ast.Compare) and len(node.ops) > 1:
                raise ValueError("give each comparison brackets, as in I((x > 0) & (x < 1))")
            if not isinstance(node, _SYNTAX):
                raise InputError(f"{label!r} is not allowed in a formula.")
        return self.visit(tree), label

    def _alias(self, match: re.Match[str]) -> str:
        word = match[0]
        if (
            match["number"]
            or word[0] in "'\""
            or (word in _PYTHON_WORDS and word not in self.columns)
        ):
            return word
        alias = f"_{len(self.words)}"
        self.words[alias] = word
        return f" {alias} "

    def _spell(self, node: ast.AST) -> str:
        spellings = {*self.words.values()}

        def restore(match: re.Match[str]) -> str:
            word = self.words.get(match[0], match[0])
            is_function = match.string.startswith("(", match.end())
            return f"`{word}`" if f"`{word}`" in spellings and not is_function else word

        return re.sub(rf"{QUOTED}|\b_\d+\b", restore, ast.unparse(node))

    def visit_Name(self, node: ast.Name) -> ast.expr:
        word = self.words[node.id]
        if word in functions.CONSTANTS and (word not in self.columns or word in ("True", "False")):
            return ast.Constant(functions.CONSTANTS[word])
        if word not in self.columns and word.rpartition(".")[0] in self.columns:
            raise InputError(f"{word!r} is not allowed in a formula.")
        return _Column(word.strip("`"))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if not isinstance(node.func, ast.Name) or any(not key.arg for key in node.keywords):
            raise InputError(f"{self._spell(node)!r} is not allowed in a formula.")
        name = self.words[node.func.id]
        match name, node.args, node.keywords:
            case "Q", [ast.Constant(value=str(column))], []:
                return _Column(column)
            case "c", items, []:
                return ast.List([self.visit(item) for item in items], ast.Load())
        keywords = {str(keyword.arg): self._spell(keyword.value) for keyword in node.keywords}
        arguments = [self._spell(item) for item in node.args]
        functions.check_call(name, arguments, keywords)
        first = next(iter([*arguments, *keywords.values()]), "")
        spelt = SpeltCall(name, self._spell(node), first)
        return _Call(spelt, [*map(self.visit, node.args)], [*map(self.visit, node.keywords)])


def _monomial(node: ast.expr) -> tuple[float, list[ast.expr]]:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number), []
        case _Call(name="I", args=[inner]):
            return _monomial(inner)
        case _Call(name="square" | "np.square", args=[base]):
            return _monomial(ast.BinOp(base, ast.Mult(), base))
        case _Call(name="power" | "np.power", args=[base, exponent]):
            found = _monomial(power := ast.BinOp(base, ast.Pow(), exponent))
            return (1.0, [node]) if found[1] == [power] else found
        case ast.BinOp(op=ast.Mult()):
            (one, left), (other, right) = _monomial(node.left), _monomial(node.right)
            return one * other, left + right
        case ast.BinOp(op=ast.Div(), right=ast.Constant(value=int() | float() as by)) if by:
            constant, bases = _monomial(node.left)
            return constant / by, bases
        case ast.BinOp(op=ast.Pow(), right=ast.Constant(value=int() | float() as times)):
            if times in range(1, _MOST_DEGREE + 1):
                constant, bases = _monomial(node.left)
                return float(np.power(constant, times)), bases * int(times)
    return 1.0, [node]


def _is_power(node: ast.AST) -> bool:
    """^ is R's power, except between comparisons, where it is Python's exclusive or."""
    match node:
        case ast.BinOp(op=ast.BitXor(), right=right):
            return not any(isinstance(part, ast.Compare) for part in ast.walk(right))
    return False
