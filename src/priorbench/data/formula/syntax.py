"""From a formula's text to a tree of operators for each side, and back."""

import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np
from formulaic.parser import DefaultOperatorResolver
from formulaic.parser.algos import tokenize, tokens_to_ast
from formulaic.parser.types import ASTNode, Token

from priorbench.core.errors import InputError

MOST_NESTED = 50
QUOTED = r"""`[^`]+`|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""

Tree: TypeAlias = ASTNode | Token


def parse_sides(text: str) -> tuple[Tree, Tree]:
    # The tokenizer misreads brackets and backslashes within quotes, so it gets a word for each.
    word, quotes = "quote", list[str]()
    while word in text:
        word += "_"

    def hide(match: re.Match[str]) -> str:
        quotes.append(match[0])
        return f" {word}{len(quotes) - 1} "

    bare = re.sub(r"(?<=\w)\s+\(", "(", re.sub(QUOTED, hide, text))
    # Brackets let the grammar take a negative power, so that it can be refused with advice.
    bare = re.sub(r"(\^|\*\*)\s*(-\s*[\d.]+)", r"\1(\2)", bare)
    if max(accumulate((c in "([{") - (c in ")]}") for c in bare), default=0) > MOST_NESTED:
        raise InputError(f"The formula nests its brackets beyond the limit of {MOST_NESTED}.")
    sides = bare.split("~", 1)
    if len(sides) < 2 or not sides[0].strip():
        raise InputError(f"The formula {_short(text)} must have the form 'response ~ predictors'.")
    trees = []
    with plain_errors(f"Cannot use the formula {_short(text)}"):
        for side in sides:
            tokens = list(tokenize(side.strip() or "1"))
            for token in tokens:
                _check_operator(token)
                token.token = re.sub(rf"{word}(\d+)", lambda m: quotes[int(m[1])], token.token)
            trees.append(tokens_to_ast(tokens, DefaultOperatorResolver()))
    if trees[0] is None or trees[1] is None:
        raise InputError(f"The formula {_short(text)} must have the form 'response ~ predictors'.")
    return trees[0], trees[1]


def split_outside_brackets(text: str, marks: str) -> list[str]:
    """Before each of these characters that is not in brackets or quotes."""
    bare = re.sub(QUOTED, lambda match: "q" * len(match[0]), text)
    depths = accumulate((c in "([{") - (c in ")]}") for c in bare)
    cuts = [place for place, depth in enumerate(depths) if bare[place] in marks and not depth]
    return [text[first:last] for first, last in pairwise([0, *cuts, len(text)])]


def _check_operator(token: Token) -> None:
    if token.kind is not Token.Kind.OPERATOR:
        return
    if "|" in token.token:
        raise ValueError("a random effect is a term of its own, in brackets: x + (1 | g)")
    if "~" in token.token:
        raise ValueError("it must have the form 'response ~ predictors', with one ~")
    if {*token.token} & {*"<>=&"}:
        raise ValueError("a comparison goes inside I(), as in I(x > 0)")


def symbol(tree: Tree) -> str:
    """The operator at the root, or nothing for a leaf."""
    return tree.operator.symbol.replace("^", "**") if isinstance(tree, ASTNode) else ""


def operands(tree: Tree) -> list[Tree]:
    return list(tree.args) if isinstance(tree, ASTNode) else []


def leaves(tree: Tree) -> Iterator[Token]:
    stack = [tree]
    while stack:
        node = stack.pop()
        stack += reversed(operands(node))
        if isinstance(node, Token):
            yield node


def number(tree: Tree) -> str:
    """The text of a leaf that is a number, or nothing."""
    is_number = isinstance(tree, Token) and re.fullmatch(r"\d+\.?\d*|\.\d+", tree.token)
    return str(tree) if is_number else ""


def as_arithmetic(tree: Tree) -> str:
    """How to spell the tree so that its operators are those of arithmetic."""

    def spell(node: Tree, bracket: bool) -> str:
        if isinstance(node, Token):
            return f"({node})" if node.source and _is_braced(node) else node.token
        parts = [spell(part, True) for part in operands(node)]
        sign = symbol(node).replace(":", "*")
        text = (
            sign + parts[0]
            if len(parts) == 1
            else (sign if sign == "**" else f" {sign} ").join(parts)
        )
        return f"({text})" if bracket else text

    return f"I({spell(tree, False)})"


def _is_braced(token: Token) -> bool:
    return (token.source or "")[token.source_start or 0] == "{"


def spell_name(name: str) -> str:
    return name if name.isidentifier() else f"`{name}`"


def backtick_advice(text: str, columns: Collection[str]) -> str:
    bare = re.sub(QUOTED, "", text)
    unusual = [name for name in columns if not re.fullmatch(r"[\w.]*", name) and name in bare]
    return f" If you meant the column, write `{max(unusual, key=len)}`" if unusual else ""


def _short(text: str) -> str:
    return repr(text if len(text) <= 200 else text[:200] + "…")


@contextmanager
def plain_errors(opening: str) -> Iterator[None]:
    """Bad arguments make formulaic, pandas and NumPy raise errors of any class."""
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore", SyntaxWarning)
            yield
    except InputError:
        raise
    except (RecursionError, MemoryError):  # Python's parser raises either.
        raise InputError(f"{opening}: it is too large, or chains too many operators.") from None
    except Exception as error:
        message = error.msg if isinstance(error, SyntaxError) else str(error)
        reason = (message.strip().splitlines() or ["it is not valid"])[0].rstrip(".")
        raise InputError(f"{opening}: {reason}.") from error
