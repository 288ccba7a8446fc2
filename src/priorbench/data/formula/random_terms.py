"""Terms such as (1 | clinic), which are taken out of a formula before the rest is read."""

import re
from collections.abc import Sequence
from itertools import accumulate

from priorbench.core.errors import InputError
from priorbench.data.formula.syntax import QUOTED, spell_name

_MOST_TERMS = 10
_NAME = r"`[^`]+`|[^\W\d][\w.]*"
_WRAPPED = re.compile(rf"(?:C|factor|as\.factor)\(\s*({_NAME})\s*\)")
_GROUPING = re.compile(rf"\s*(?:{_NAME})(?:\s*[:/]\s*(?:{_NAME}))*\s*")


def split_random_terms(formula: str) -> tuple[str, list[list[str]]]:
    """The rest of the formula, and the columns whose combinations are each term's levels."""
    # Quoted text is blanked, so that every place stays where it is.
    bare = re.sub(QUOTED, lambda match: "q" * len(match[0]), formula)
    if "|" not in bare or "~" not in bare:
        return formula, []
    depths = [0, *accumulate((c in "([{") - (c in ")]}") for c in bare)]
    start = bare.index("~") + 1
    cuts = [i for i in range(start, len(bare)) if bare[i] in "+-" and not depths[i]]
    fixed, terms = [], []
    for first, last in zip([start, *cuts], [*cuts, len(bare)], strict=True):
        whole = re.fullmatch(r"\+?\s*\(([^|]*)\|+(.*)\)\s*", bare[first:last], re.DOTALL)
        inner = range(first + whole.start(1), first + whole.end(2) + 1) if whole else ()
        if whole and min(depths[i] for i in inner) == depths[first + whole.end(1)] == 1:
            left, right = (formula[first + whole.start(i) : first + whole.end(i)] for i in (1, 2))
            terms += _terms_of(left.strip(), right)
        else:
            fixed.append(formula[first:last])
    distinct = list({frozenset(term): term for term in terms}.values())
    if len(distinct) > _MOST_TERMS:
        raise InputError(f"The formula has more random intercepts than the {_MOST_TERMS} allowed.")
    rest = "".join(fixed).strip().removeprefix("+").strip()
    return f"{formula[:start]} {rest or 1}" if terms else formula, distinct


def _terms_of(effects: str, grouping: str) -> list[list[str]]:
    if effects != "1":
        raise InputError(
            f"({effects} |{grouping}) has random slopes, which priorbench does not fit. It fits "
            f"random intercepts: (1 |{grouping})"
        )
    grouping = _WRAPPED.sub(r"\1", grouping)
    if not _GROUPING.fullmatch(grouping):
        raise InputError(
            f"Cannot use (1 |{grouping}). Name a column, with backticks if it has spaces; or a/b "
            "for b within a; or a:b for their combinations."
        )
    terms: list[list[str]] = [[]]
    for token in re.findall(rf"{_NAME}|/", grouping):
        if token == "/":
            terms.append([*terms[-1]])
        else:
            terms[-1].append(token.strip("`"))
    return terms


def spell_random_terms(terms: Sequence[Sequence[str]]) -> str:
    """To follow the rest of a formula."""
    return "".join(f" + (1 | {':'.join(map(spell_name, term))})" for term in terms)
