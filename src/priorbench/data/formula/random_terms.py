"""Terms such as (1 + x | clinic), which are taken out of a formula before the rest is read."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from priorbench.core.errors import InputError
from priorbench.data.formula.parsed import ParsedFormula
from priorbench.data.formula.syntax import spell_name, split_outside_brackets
from priorbench.data.formula.terms import label, spelling

_MOST_TERMS = 10
_NAME = r"`[^`]+`|[^\W\d][\w.]*"
_WRAPPED = re.compile(rf"(?:C|factor|as\.factor)\(\s*({_NAME})\s*\)")
_GROUPING = re.compile(rf"\s*(?:{_NAME})(?:\s*[:/]\s*(?:{_NAME}))*\s*")


class RandomTerm(NamedTuple):
    columns: list[str]  # their combinations are its levels
    slopes: str = ""  # as the right side of a formula
    correlated: bool = True
    has_intercept: bool = True


def split_random_terms(formula: str) -> tuple[str, list[RandomTerm]]:
    """The rest of the formula, and a term for each grouping."""
    left, *others = split_outside_brackets(formula, "~")
    right = "".join(others).removeprefix("~")
    fixed, terms = [], []
    for summand in split_outside_brackets(right, "+-"):
        whole = re.fullmatch(r"\+?\s*\((.*)\)\s*", summand, re.DOTALL)
        is_one_bracket = len(split_outside_brackets(summand, ")")) == 2
        sides = split_outside_brackets(whole[1], "|") if whole and is_one_bracket else []
        if len(sides) == 2 or sides[1:-1] == ["|"]:
            terms += _terms_of(sides[0].strip(), sides[-1][1:], correlated=len(sides) == 2)
        else:
            fixed.append(summand)
    by_grouping: dict[frozenset[str], list[RandomTerm]] = {}
    for term in terms:
        by_grouping.setdefault(frozenset(term.columns), []).append(term)
    distinct = [_merged(same) for same in by_grouping.values()]
    if len(distinct) > _MOST_TERMS:
        raise InputError(f"The formula has more terms with | than the {_MOST_TERMS} allowed.")
    rest = "".join(fixed).strip().removeprefix("+").strip()
    return f"{left}~ {rest or 1}" if terms else formula, distinct


def _merged(terms: list[RandomTerm]) -> RandomTerm:
    """(1 | g) + (0 + x | g) is (x || g), as in lme4."""
    name, with_slopes = ":".join(terms[0].columns), [term for term in terms if term.slopes]
    if not any(term.has_intercept for term in terms):
        raise InputError(
            f"Random slopes need a random intercept beside them: write (1 + {terms[0].slopes} | "
            f"{name}), or with || for no correlation."
        )
    if len(with_slopes) < 2 and all(term.has_intercept for term in with_slopes):
        return (with_slopes or terms)[-1]
    slopes = " + ".join(term.slopes for term in with_slopes)
    if any(own.correlated and (own.has_intercept or "+" in own.slopes) for own in with_slopes):
        raise InputError(
            f"The effects of {name} are either all correlated, as in ({slopes} | {name}), or all "
            f"independent, as in ({slopes} || {name})."
        )
    return RandomTerm(terms[0].columns, slopes, correlated=False)


def _terms_of(effects: str, grouping: str, correlated: bool) -> list[RandomTerm]:
    summands = [part.strip() for part in split_outside_brackets(effects, "+-")]
    bare = ["".join(part.split()).removeprefix("+") for part in summands]
    others = (part for part, own in zip(summands, bare, strict=True) if own not in ("0", "1", "-1"))
    slopes = " ".join(others).strip().removeprefix("+").strip()
    has_intercept = not {"0", "-1"} & {*bare}
    if not (slopes or (effects and has_intercept)):
        raise InputError(f"({effects} |{grouping}) has no effect. Write (1 |{grouping})")
    grouping = _WRAPPED.sub(r"\1", grouping)
    if not _GROUPING.fullmatch(grouping):
        raise InputError(
            f"Cannot use ({effects} |{grouping}). Name a column, with backticks if it has spaces; "
            "or a/b for b within a; or a:b for their combinations."
        )
    terms: list[list[str]] = [[]]
    for token in re.findall(rf"{_NAME}|/", grouping):
        if token == "/":
            terms.append([*terms[-1]])
        else:
            terms[-1].append(token.strip("`"))
    return [RandomTerm(own, slopes, correlated or not slopes, has_intercept) for own in terms]


def find_slopes(
    formula: ParsedFormula, terms: Sequence[RandomTerm], parse: Callable[[str], ParsedFormula]
) -> tuple[ParsedFormula, list[dict[str, Any]]]:
    """The formula with a term for the mean of each random slope, and `Roles.random_slopes`."""
    left, found, notes = split_outside_brackets(formula.text, "~")[0], [], []
    for term in terms:
        labels = []
        for slope in parse(f"{left}~ {term.slopes}").terms if term.slopes else ():
            # A curve's first column is its straight line.
            alike = (own for own in formula.terms if {*own} == {*slope})
            curves = (own for own in formula.terms if label(own) == f"s({spelling(slope)})")
            if (mean := next(alike, None) or next(curves, None)) is None:
                formula = parse(f"{formula.text} + {spelling(slope)}")
                notes.append(f"The slope of {label(slope)} varies by group, so its mean is fitted.")
            labels.append(label(mean or slope))
        found.append({"spelt": term.slopes, "terms": labels, "correlated": term.correlated})
    formula.notes += notes
    return formula, found


def spell_random_terms(
    clusters: Sequence[Sequence[str]], slopes: Sequence[Mapping[str, Any]]
) -> str:
    """To follow the rest of a formula."""
    spelt = []
    for columns, own in zip_longest(clusters, slopes):
        effects = f"1 + {own['spelt']}" if own and own["spelt"] else "1"
        bar = "||" if own and not own["correlated"] else "|"
        spelt.append(f" + ({effects} {bar} {':'.join(map(spell_name, columns))})")
    return "".join(spelt)
