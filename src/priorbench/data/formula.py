"""Model formulas, through formulaic.

A formula is stored with a saved fit and evaluated again when that is opened, so it may call only
the transforms listed here.
"""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.parser.types import Factor

from priorbench.errors import InputError, unknown

_FUNCTIONS = {
    *("C", "I", "bs", "cr", "cc", "poly", "center", "scale", "standardize"),
    *("log", "log2", "log10", "exp", "Treatment", "Sum", "Helmert"),
    *(f"contr.{name}" for name in ("treatment", "sum", "helmert", "diff", "poly")),
    *(f"np.{name}" for name, value in vars(np).items() if isinstance(value, np.ufunc)),
    *("np.where", "np.clip"),
}
_CONSTANTS = {"np.pi", "np.e"}
_SYNTAX = (
    *(ast.BinOp, ast.UnaryOp, ast.Compare, ast.Constant, ast.List, ast.Tuple, ast.keyword),
    *(ast.operator, ast.unaryop, ast.cmpop, ast.Load),
)


class ParsedFormula:
    def __init__(self, text: str, columns: Sequence[str]) -> None:
        self.text, self.columns = text, columns
        self.factors: set[str] = set()
        with _plain_errors(text):
            context = {"__formulaic_variables_available__": list(columns)}
            formula: Any = Formula.from_spec(text, context=context)
        sides: list[Any] = [getattr(formula, side, None) for side in ("lhs", "rhs")]
        if any(side is None or isinstance(side, tuple) for side in sides) or len(sides[0]) != 1:
            raise InputError(f"The formula {text!r} must have the form 'response ~ predictors'.")
        self.left, self.right = sides
        if "1" not in [str(term) for term in self.right]:
            raise InputError("Every model here has an intercept: remove '- 1' or '+ 0'.")
        self.response_columns = self._columns_in(self.left)
        self.predictor_columns = self._columns_in(self.right)

    def _columns_in(self, terms: Any) -> list[str]:
        used: list[str] = []
        for factor in (factor for term in terms for factor in term.factors):
            if factor.eval_method is Factor.EvalMethod.LOOKUP:
                used.append(factor.expr)
            elif factor.eval_method is Factor.EvalMethod.PYTHON:
                quoted = re.findall(r"`([^`]*)`", factor.expr)
                aliases = {f"_quoted{index}": name for index, name in enumerate(quoted)}
                code = factor.expr
                for alias, name in aliases.items():
                    code = code.replace(f"`{name}`", alias)
                used += self._check(ast.parse(code.strip(), mode="eval").body, aliases)
        for name in used:
            if name not in self.columns:
                error = unknown("column", name, self.columns)
                raise InputError(f"{error} In a formula, put `backticks` round unusual names.")
        return list(dict.fromkeys(used))

    def _check(self, node: ast.AST, aliases: dict[str, str]) -> list[str]:
        """The columns that an expression uses."""
        text = ast.unparse(node)
        if isinstance(node, ast.Name) and (text in self.columns or text not in _FUNCTIONS):
            return [aliases.get(text, text)]
        if isinstance(node, ast.Name | ast.Attribute) and text in _FUNCTIONS | _CONSTANTS:
            return []
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Call):
            function = ast.unparse(node.func)
            if function not in _FUNCTIONS:
                raise unknown("function", function, sorted(_FUNCTIONS))
            if function == "C" and node.args and isinstance(node.args[0], ast.Name):
                self.factors.add(aliases.get(node.args[0].id, node.args[0].id))
            children = [*node.args, *node.keywords]
        elif not isinstance(node, _SYNTAX):
            raise InputError(f"{text!r} is not allowed in a formula.")
        return [name for child in children for name in self._check(child, aliases)]

    def evaluate(self, side: Any, frame: pd.DataFrame) -> Any:
        """The matrix of one side, or of the `model_spec` that an earlier matrix carries."""
        with _plain_errors(self.text):
            return side.get_model_matrix(frame, context={}, na_action="ignore")


@contextmanager
def _plain_errors(text: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("error", DataMismatchWarning)
            yield
    except (FormulaicError, DataMismatchWarning, SyntaxError, TypeError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(f"Cannot use the formula {text!r}: {reason}") from error
