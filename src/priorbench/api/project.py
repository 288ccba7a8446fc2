"""`priorbench.project`."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from priorbench.api.arguments import check_types
from priorbench.api.fit import fit
from priorbench.api.recipe import assign_folds, each_fold
from priorbench.api.response import observations_of
from priorbench.api.results.fit import Fit
from priorbench.api.results.projection import Projection
from priorbench.api.results.selection import heredity_of
from priorbench.assess.held_out import HeldOut, on_new_rows
from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, SamplingWarning, unknown
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior, Progress, check_whole
from priorbench.data.design import Design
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
    """Find the few terms that predict as well as a shrinkage fit.

    This is projection predictive selection, for every family but the student. See docs/deciding.md.

    Parameters
    ----------
    data : Fit, DataFrame, array, path or table
        The full fit, or data as for `fit`.
    y, progress
        As for `fit`.
    folds : int
        The number of folds in which the fit and the search are repeated, to score each size.
    max_size : int, optional
        The most terms in a model, counting the kept ones. By default the search adds up to 20 terms
        to those, and stops at half the number of rows.
    heredity : {"strong", "none"}
        Under "strong", an interaction brings its main effects. Under "none" it enters alone.
    **settings
        Other arguments of `fit`, unless `data` is a `Fit`.

    Returns
    -------
    Projection
        The order of the terms, each size's score, and the suggested model.

    References
    ----------
    - Piironen, Paasiniemi and Vehtari (2020).

    Examples
    --------
    >>> priorbench.project(table, response="y").order[0]
    'a'
    """
    check_types(locals() | settings)
    if heredity not in HEREDITIES:
        raise unknown("heredity", heredity, HEREDITIES)
    check_whole("folds", folds, 2, 10**6)
    reference = _reference(data, y, settings, progress)
    design, family, recipe = (
        reference.parts.design,
        reference.parts.family,
        reference.parts.record.recipe,
    )
    if recipe is None:
        raise InputError("This fit does not say how it was made. Give `project` the data instead.")
    names, rules = [term.name for term in design.terms], heredity_of(design.terms, heredity)
    named = np.isin(names, design.find_terms(recipe.keep))
    kept = np.flatnonzero(named | rules.missing(named)).tolist()
    size = (
        min(len(kept) + _USUAL_TERMS, reference.parts.observations.count // 2)
        if max_size is None
        else max_size
    )
    check_whole("max_size", size, len(kept), 10**6)
    size, whole = min(size, len(names)), reference.parts.observations
    terms, recoded = _columns_of_terms(design)

    def search(posterior: Posterior, rows: Observations, columns: Floats) -> list[int]:
        coefficients = draws.thinned(posterior, _DRAWS_IN_SEARCH).pooled("coefficients")
        rates = draws.rates_of(family, coefficients, rows.x).mean(axis=0)
        candidates = replace(rows, x=columns)
        return search_forward(family, candidates, rates, terms, rules.parents, kept, size)

    folds, orders, parts, unconverged = min(folds, whole.count), [], [], 0
    assigned = assign_folds(whole, family, folds, recipe.seed)
    recoded_folds = [
        each_fold(alone, family, observations_of(alone, family), assigned) for alone in recoded
    ]
    with workers(1):
        order = search(reference.parts.posterior, whole, _side_by_side([whole, *recoded]))
        for fitted, train, test in recipe.refit(design, family, folds, progress):
            assert fitted.posterior
            sides = zip((train, test), *map(next, recoded_folds), strict=True)
            of_train, of_test = map(_side_by_side, sides)
            orders.append(search(fitted.posterior, train, of_train))
            models = (
                [j for t in orders[-1][:k] for j in terms[t]] for k in range(len(kept), size + 1)
            )
            columns = ((of_train[:, model], of_test[:, model]) for model in models)
            parts.append(_held_out(family, fitted.posterior, train, test, columns))
            unconverged += not fitted.converged
    full, *held = map(HeldOut.joined, zip(*parts, strict=True))
    labelled = [[names[term] for term in own] for own in (order, *orders)]
    found = Projection(
        reference,
        order=labelled[0],
        orders=labelled[1:],
        held=dict(enumerate(held, len(kept))),
        full=full,
        unconverged_folds=unconverged,
    )
    for message in found.warnings[len(reference.warnings) :]:
        warnings.warn(message, SamplingWarning, stacklevel=2)
    return found


def _reference(data: Any, y: Any, settings: dict[str, Any], progress: Progress | None) -> Fit:
    given = isinstance(data, Fit)
    if given and (y is not None or settings):
        raise InputError("A fit has its settings already. Give the data to change them.")
    family = data.parts.family.name if given else settings.get("family")
    if family == "student":
        raise InputError("Projection is not available for the student family.")
    if given:
        return data
    found = fit(data, y, **settings, progress=progress)
    found.parts.record.command = found.parts.record.command.replace(
        "priorbench.fit", "priorbench.project", 1
    )
    return found


def _columns_of_terms(design: Design) -> tuple[list[list[int]], list[Design]]:
    """Each term's columns, among those of the design followed by those of the recoded terms.

    A formula codes an interaction by the other terms that it has: beside `x`, `g:x` has a column
    for each level but the first, and alone it has one for every level. Any model spans what its
    terms span alone, so with those columns the model that is scored is the one that is returned.
    """
    terms, recoded, width = [], [], len(design.names)
    for term in design.terms:
        alone = design.only([term.name]) if len(term.factors) > 1 else None
        if alone is None or len(alone.names) == len(term.columns):
            terms.append(term.columns)
        else:
            terms.append(list(range(width, width + len(alone.names))))
            recoded.append(alone)
            width += len(alone.names)
    return terms, recoded


def _side_by_side(parts: Iterable[Observations | Design]) -> Floats:
    return np.hstack([part.x for part in parts])


def _held_out(
    family: Family,
    posterior: Posterior,
    train: Observations,
    test: Observations,
    models: Iterable[tuple[Floats, Floats]],
) -> list[HeldOut]:
    """Of the full fit and then of each model, which is given by its training and its test columns.
    All come from the same draws, so that their noise cancels."""
    some = draws.thinned(posterior, _DRAWS_IN_FOLDS)
    found = [on_new_rows(family, Fitted.posterior_mean(some, []), train, test)]
    for of_train, of_test in models:
        small = Fitted.posterior_mean(draws.project(family, some, train, of_train), [])
        found.append(
            on_new_rows(family, small, replace(train, x=of_train), replace(test, x=of_test))
        )
    return found
