"""From a design and the settings of `select` to the problem that a search solves."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from priorbench.core.observations import Observations
from priorbench.data.design import Design, Term
from priorbench.families.parts.family import Family
from priorbench.imputation.tables import CompletedTables
from priorbench.inference.search.g_priors import GPrior
from priorbench.inference.search.glm_problem import make_glm_problem
from priorbench.inference.search.heredity import Heredity
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.inference.search.problem import Problem, make_problem

Settings = Mapping[str, Any]


def heredity_of(terms: Sequence[Term], heredity: str) -> Heredity:
    if heredity == "none":
        return Heredity.none(len(terms))
    return Heredity.strong([frozenset(map(_uncoded, term.factors)) for term in terms])


def _uncoded(factor: str) -> str:
    """`g`, `C(g)` and `C(g, Sum)` are one variable."""
    coded = re.fullmatch(r"C\((?:`([^`]*)`|(\w+))(?:,.*)?\)", factor)
    return coded[1] or coded[2] if coded else factor


def family_of(settings: Settings) -> Family:
    return Family.named(settings["family"], settings["link"])


def candidates_of(design: Design, settings: Settings) -> list[Term]:
    return [term for term in design.terms if term.name not in settings["keep"]]


def problems_of(
    completed: CompletedTables, settings: Settings, observed: Observations
) -> Iterator[Problem]:
    tables = completed.observations(observed)
    return (problem_of(completed.design, settings, table) for table in tables)


def problem_of(design: Design, settings: Settings, observed: Observations) -> Problem:
    candidates, family = candidates_of(design, settings), family_of(settings)
    models: dict[str, Any] = {
        "terms": [term.columns for term in candidates],
        "kept": [j for term in design.terms if term.name in settings["keep"] for j in term.columns],
        "prior": GPrior(settings["prior"], settings["options"]),
        "model_prior": ModelPrior(settings["model_prior"], settings["inclusion"]),
        "heredity": heredity_of(candidates, settings["heredity"]),
    }
    if family.is_linear:
        return make_problem(observed.x, observed.y, weights=observed.weights, **models)
    return make_glm_problem(observed, family, **models)
