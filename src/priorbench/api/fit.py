"""`priorbench.fit`."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from priorbench.api.recipe import Recipe
from priorbench.api.response import prepare
from priorbench.api.results.fit import Fit
from priorbench.api.results.record import Record
from priorbench.assess.checks import doubts_about
from priorbench.core.errors import InputError, SamplingWarning
from priorbench.core.posterior import Progress, check_whole
from priorbench.data.dataset import Roles
from priorbench.data.numbers import label_of
from priorbench.families.parts.family import Family
from priorbench.numerics.threads import workers


def fit(
    data: Any,
    y: Any = None,
    *,
    response: str | None = None,
    formula: str | None = None,
    prior: Any = None,
    options: Mapping[str, Any] | None = None,
    groups: Sequence[object] | None = None,
    standardize: bool = True,
    engine: str | None = None,
    family: str = "normal",
    link: str | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    weights: str | None = None,
    event: object = None,
    keep: Sequence[str] = (),
    drop: Sequence[str] = (),
    factors: Sequence[str] = (),
    drop_missing: bool = False,
    seed: int = 0,
    ess: int = 400,
    chains: int = 4,
    max_iterations: int | None = None,
    cores: int | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Fit a Bayesian regression. docs/own-data.md describes every argument.

    `data` is a DataFrame, an array or the path of a file. Name the response with `response`, give
    its values as `y`, or state the model as a `formula`. The prior is the horseshoe by default, or
    "normal" for a binomial, count or gamma response.

    >>> fit = priorbench.fit(table, response="y", prior="horseshoe")
    >>> fit.selected()
    ['a']
    """
    check_whole("seed", seed, 0, 2**64 - 1)
    model = Family.named(family, link)
    prior = prior or ("horseshoe" if model.is_linear else "normal")
    keep, sampling = [keep] if isinstance(keep, str) else list(keep), (ess, chains, max_iterations)
    groups = None if groups is None else list(groups)
    recipe = Recipe(
        prior, dict(options or {}), groups, keep, standardize, engine, int(seed), *sampling, cores
    )
    method = recipe.method(model, progress)
    if groups is not None and not method.grouped:
        raise InputError(f"Groups conflict with the {method.name} prior, which would ignore them.")
    columns = (response, formula, exposure, trials, drop, factors, drop_missing)
    level = None if event is None else label_of(event)
    roles = Roles(*columns, full_rank=method.needs_full_rank, weights=weights, event=level)
    design, observed = prepare(data, y, model, roles, groups, keep)
    found = method.fit(observed, int(seed))
    if keep:
        names = ", ".join(design.find_terms(keep))
        found = replace(found, statement=[*found.statement, f"kept, and not shrunk: {names}"])
    with workers(1):
        doubts = doubts_about(method.family, observed, found)
    for message in [*found.warnings, *doubts]:
        warnings.warn(message, SamplingWarning, stacklevel=2)
    given = {"response": design.response_name} if formula is None else {"formula": formula}
    given |= {"family": family, "prior": method.name}
    others: dict[str, Any] = {
        "link": link,
        "exposure": exposure,
        "trials": trials,
        "weights": weights,
        "event": level,
    }
    others |= {"options": options, "keep": keep, "seed": seed}
    words = (f"{key}={value!r}" for key, value in (given | others).items() if value)
    command = f"priorbench.fit(data, {', '.join(words)}{', standardize=False' * (not standardize)})"
    return Fit(design, method.family, found, Record(recipe, doubts, command))
