"""`priorbench.project`."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from priorbench.api.fit import fit
from priorbench.api.results.fit import Fit
from priorbench.api.results.projection import Projection
from priorbench.api.results.selection import heredity_of
from priorbench.assess.held_out import HeldOut, on_new_rows
from priorbench.core.errors import InputError, SamplingWarning, unknown
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior, Progress, check_whole
from priorbench.families.parts.family import Family
from priorbench.inference.projection import draws
from priorbench.inference.projection.search import search_forward
from priorbench.inference.search.names import HEREDITIES
from priorbench.numerics.threads import workers

_USUAL_TERMS, _DRAWS_IN_FOLDS, _DRAWS_IN_SEARCH = 20, 100, 400


def project(
    data: Any,
    y: Any = None,
    *,
    folds: int = 10,
    max_size: int | None = None,
    heredity: str = "strong",
    progress: Progress | None = None,
    **settings: Any,
) -> Projection:
    """Find the few terms that predict as well as a shrinkage fit. See docs/deciding.md.

    Give a `Fit`, or the arguments of `fit`. The prior is the horseshoe by default, and the
    regularized one outside the normal family. The search adds up to 20 terms to the kept ones,
    or runs to `max_size`.

    >>> priorbench.project(table, response="y").order[0]
    'a'
    """
    if heredity not in HEREDITIES:
        raise unknown("heredity", heredity, HEREDITIES)
    check_whole("folds", folds, 2, 10**6)
    reference = _reference(data, y, settings, progress)
    design, family, recipe = reference._design, reference._family, reference._record.recipe
    if recipe is None:
        raise InputError("This fit does not say how it was made. Give `project` the data instead.")
    names, rules = [term.name for term in design.terms], heredity_of(design.terms, heredity)
    named = np.isin(names, design.find_terms(recipe.keep))
    kept = np.flatnonzero(named | rules.missing(named)).tolist()
    size = (
        min(len(kept) + _USUAL_TERMS, reference._data.count // 2) if max_size is None else max_size
    )
    check_whole("max_size", size, len(kept), 10**6)
    size, terms = min(size, len(names)), [term.columns for term in design.terms]

    def search(posterior: Posterior, rows: Observations) -> list[int]:
        coefficients = draws.thinned(posterior, _DRAWS_IN_SEARCH).pooled("coefficients")
        rates = draws.rates_of(family, coefficients, rows.x).mean(axis=0)
        return search_forward(family, rows, rates, terms, rules.parents, kept, size)

    with workers(1):
        order, orders, parts, unconverged = search(reference._posterior, reference._data), [], [], 0
        for fitted, train, test in recipe.refit(
            design, family, min(folds, reference._data.count), progress
        ):
            assert fitted.posterior
            orders.append(search(fitted.posterior, train))
            models = [
                [j for t in orders[-1][:k] for j in terms[t]] for k in range(len(kept), size + 1)
            ]
            parts.append(_held_out(family, fitted.posterior, train, test, models))
            unconverged += not fitted.converged
    full, *held = map(HeldOut.joined, zip(*parts, strict=True))
    notes = [f"The fits of {unconverged} folds did not converge, and are kept."] * bool(unconverged)
    labelled = [[names[term] for term in own] for own in (order, *orders)]
    found = Projection(
        reference, labelled[0], labelled[1:], dict(enumerate(held, len(kept))), full, notes
    )
    for message in notes:
        warnings.warn(message, SamplingWarning, stacklevel=2)
    return found


def _reference(data: Any, y: Any, settings: dict[str, Any], progress: Progress | None) -> Fit:
    given = isinstance(data, Fit)
    if given and (y is not None or settings):
        raise InputError("A fit has its settings already. Give the data to change them.")
    family = data._family.name if given else settings.get("family", "normal")
    if family == "student":
        raise InputError("Projection is not available for the student family.")
    if given:
        return data
    usual = "horseshoe" if family == "normal" else "regularized_horseshoe"
    settings["prior"] = settings.get("prior") or usual
    found = fit(data, y, **settings, progress=progress)
    found._record.command = found._record.command.replace("priorbench.fit", "priorbench.project", 1)
    return found


def _held_out(
    family: Family,
    posterior: Posterior,
    train: Observations,
    test: Observations,
    models: list[list[int]],
) -> list[HeldOut]:
    """Of the full fit and then of each model, from the same draws, so that their noise cancels."""
    some = draws.thinned(posterior, _DRAWS_IN_FOLDS)
    found = [(some, test)]
    found += [
        (
            draws.project(family, some, train, train.x[:, columns]),
            replace(test, x=test.x[:, columns]),
        )
        for columns in models
    ]
    return [on_new_rows(family, Fitted.posterior_mean(own, []), train, rows) for own, rows in found]
