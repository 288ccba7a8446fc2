"""`priorbench.compare`."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.response import observations_of
from priorbench.api.results.comparison import Comparison
from priorbench.core.errors import InputError, SamplingWarning, errors_at
from priorbench.core.posterior import Progress, Sampling, check_whole
from priorbench.core.seeds import named_rng, named_seed
from priorbench.data.dataset import Roles, make_dataset
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.methods.method import Method, fit_with_constants
from priorbench.methods.registry import make_method
from priorbench.priors.parts.prior import all_priors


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
    methods = _methods(all_priors() if priors is None else priors, options or {}, sampling)
    if groups is not None and not any(method.grouped for method in methods):
        raise InputError("Groups conflict with these priors, which would all ignore them.")
    full_rank = any(method.needs_full_rank for method in methods)
    roles = Roles(response, formula, None, None, drop, factors, drop_missing, full_rank=full_rank)
    design = Design(make_dataset(data, y, roles))
    design.check(design.response())
    labels = design.group_labels(groups)
    if priors is None and groups is None and len(set(labels)) == len(labels):
        methods = [method for method in methods if method.options or not method.grouped]
    named = {method.name: method for method in methods}
    return cross_validate(named, design, labels, folds, seed, progress)


def cross_validate(
    named: Mapping[str, Method],
    design: Design,
    labels: Sequence[object],
    folds: int,
    seed: int,
    progress: Progress | None = None,
) -> Comparison:
    frame = design.dataset.frame
    check_whole("folds", folds, 2, len(frame))
    if len(frame) + len(frame) // -folds < 3:
        raise InputError(f"Too few rows: {folds} folds of {len(frame)} leave under 3 to fit.")
    fold_of = named_rng(int(seed), "folds").permutation(len(frame)) % folds
    errors = pd.DataFrame(0.0, frame.index, list(named))
    unconverged, constants, notes = dict.fromkeys(named, 0), 0, []
    for fold in range(folds):
        # Knots, centres and scales all come from the training rows alone.
        test = frame[fold_of == fold]
        with errors_at(f"In fold {fold + 1}"):
            train = Design(replace(design.dataset, frame=frame[fold_of != fold]), whole=design)
            x, observed = train.encode(test), train.response(test)
        training = replace(observations_of(train, Family.named("normal")), groups=labels, x_new=x)
        for index, (name, method) in enumerate(named.items()):
            with errors_at(f"{name}, in fold {fold + 1}"):
                fitted = fit_with_constants(method, training, named_seed(int(seed), fold, name))
            predicted = fitted.predict(x) if fitted.predictions is None else fitted.predictions
            errors.iloc[fold_of == fold, index] = (observed - predicted) ** 2
            unconverged[name] += not fitted.converged
            if fitted.converged and fitted.warnings:
                notes.append(f"{name}, in fold {fold + 1}: {fitted.warnings[0]}")
            if progress:
                progress("Cross-validating", (fold * len(named) + index + 1) / (folds * len(named)))
        constants += int(np.sum(np.ptp(train.x, axis=0) == 0))
    for name in (name for name, count in unconverged.items() if count):
        notes.append(
            f"{name} did not converge in {unconverged[name]} of {folds} folds, which are kept."
        )
        warnings.warn(notes[-1], SamplingWarning, stacklevel=3)
    return Comparison(design.dataset, errors, fold_of, unconverged, constants, notes)


def _methods(priors: Any, options: Mapping[str, Any], sampling: Sampling) -> list[Method]:
    named = {}
    for prior in [priors] if isinstance(priors, str) else priors:
        method = make_method(prior, sampling=sampling)
        if method.name in named:
            raise InputError(f"The prior {method.name} is listed twice.")
        named[method.name] = replace(method, options=options.get(method.name, {}))
    if len(named) < 2:
        raise InputError("A comparison needs at least two priors.")
    for name in options.keys() - named.keys():
        raise InputError(f"There are options for {name!r}, which is not among the priors.")
    return list(named.values())
