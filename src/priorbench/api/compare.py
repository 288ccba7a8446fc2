"""`priorbench.compare`."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from priorbench.api.dispatch import answer_with_constants, takes_groups
from priorbench.api.request import Request
from priorbench.api.results.comparison import Comparison
from priorbench.core.errors import InputError, SamplingWarning
from priorbench.core.posterior import Progress, Sampling, check_whole
from priorbench.core.seeds import named_rng, named_seed
from priorbench.data.dataset import Roles, make_dataset
from priorbench.data.design import Design
from priorbench.inference.search.names import FULL_RANK_PRIORS, check_prior
from priorbench.priors.parts.own import is_own, load_prior
from priorbench.priors.parts.prior import catalogue


def compare(
    data: Any,
    y: Any = None,
    *,
    response: str | None = None,
    formula: str | None = None,
    priors: Sequence[Any] | None = None,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    groups: Sequence[object] | None = None,
    folds: int = 5,
    drop: Sequence[str] = (),
    factors: Sequence[str] = (),
    drop_missing: bool = False,
    seed: int = 0,
    ess: int = 400,
    max_iterations: int | None = None,
    cores: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Rank priors by their cross-validated squared error on these data.

    The data are given as for `fit`. `options` maps a prior's name to its options. By default all
    the built-in shrinkage priors run, the group lasso only if some group has several columns.
    """
    sampling = Sampling(ess, max_iterations=max_iterations, cores=cores)
    check_whole("seed", seed, 0, 2**64 - 1)
    priors = [priors] if isinstance(priors, str) else priors
    full_rank = any(prior in FULL_RANK_PRIORS for prior in priors or ())
    roles = Roles(response, formula, None, None, drop, factors, drop_missing, full_rank=full_rank)
    design = Design(make_dataset(data, y, roles))
    design.check(design.response())
    labels, frame = design.group_labels(groups), design.dataset.frame
    named = _named_priors(priors, options or {}, len(set(labels)) < len(labels), groups is not None)
    check_whole("folds", folds, 2, len(frame))
    if len(frame) + len(frame) // -folds < 3:
        raise InputError(f"Too few rows: {folds} folds of {len(frame)} leave under 3 to fit.")
    fold_of = named_rng(int(seed), "folds").permutation(len(frame)) % folds
    errors = pd.DataFrame(0.0, frame.index, list(named))
    unconverged, constants, notes = dict.fromkeys(named, 0), 0, []
    for fold in range(folds):
        # Knots, centres and scales all come from the training rows alone.
        test = frame[fold_of == fold]
        try:
            train = Design(replace(design.dataset, frame=frame[fold_of != fold]), whole=design)
            x, observed = train.encode(test), train.response(test)
        except InputError as error:
            raise InputError(f"In fold {fold + 1}: {error}") from error
        for index, (name, prior) in enumerate(named.items()):
            request = Request(
                *(train.x, train.response(), train.names, prior, (options or {}).get(name, {})),
                *(labels, True, sampling, named_seed(int(seed), fold, name)),
            )
            try:
                beta, posterior, constant = answer_with_constants(request)
            except InputError as error:
                raise InputError(f"{name}, in fold {fold + 1}: {error}") from error
            errors.iloc[fold_of == fold, index] = (observed - beta[0] - x @ beta[1:]) ** 2
            unconverged[name] += not posterior.converged
            if posterior.converged and posterior.warnings:
                notes.append(f"{name}, in fold {fold + 1}: {posterior.warnings[0]}")
            if progress:
                progress("Cross-validating", (fold * len(named) + index + 1) / (folds * len(named)))
        constants += constant
    for name in (name for name, count in unconverged.items() if count):
        notes.append(
            f"{name} did not converge in {unconverged[name]} of {folds} folds, which are kept."
        )
        warnings.warn(notes[-1], SamplingWarning, stacklevel=2)
    return Comparison(design.dataset, errors, fold_of, unconverged, constants, notes)


def _named_priors(
    priors: Sequence[Any] | None, options: Mapping[str, Any], has_groups: bool, groups_given: bool
) -> dict[str, Any]:
    if priors is None:
        priors = [
            name for name in catalogue() if has_groups or groups_given or not takes_groups(name)
        ]
    named = {}
    for prior in priors:
        check_prior(prior)
        loaded = load_prior(prior) if is_own(prior) else prior
        if str(loaded) in named:
            raise InputError(f"The prior {loaded} is listed twice.")
        named[str(loaded)] = loaded
    if len(named) < 2:
        raise InputError("A comparison needs at least two priors.")
    for name in options.keys() - named.keys():
        raise InputError(f"There are options for {name!r}, which is not among the priors.")
    if groups_given and not any(map(takes_groups, named)):
        raise InputError("Groups conflict with these priors, which would all ignore them.")
    return named
