"""`priorbench.fit`."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from priorbench.api.dispatch import answer, takes_groups
from priorbench.api.request import Request
from priorbench.api.response import check_roles, response_of, scale_of
from priorbench.api.results.fit import Fit
from priorbench.core.errors import InputError, SamplingWarning
from priorbench.core.posterior import Progress, Sampling, check_whole
from priorbench.data.dataset import Roles, make_dataset
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.inference.search.names import FULL_RANK_PRIORS, check_prior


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
    "normal" for a family other than the normal.
    """
    check_whole("seed", seed, 0, 2**64 - 1)
    sampling = Sampling(ess, chains, max_iterations, cores, progress)
    model = Family.named(family, link)
    prior = prior or ("horseshoe" if family == "normal" else "normal")
    check_prior(prior)
    if groups is not None and not takes_groups(prior):
        raise InputError(f"Groups conflict with the {prior} prior, which would ignore them.")
    roles = Roles(
        response,
        formula,
        exposure,
        trials,
        drop,
        factors,
        drop_missing,
        full_rank=prior in FULL_RANK_PRIORS,
    )
    check_roles(model, roles)
    design = Design(make_dataset(data, y, roles))
    values, scale = response_of(design, model), scale_of(design, design.dataset.frame)
    design.check(values / scale)
    request = Request(
        *(design.x, values, design.names, prior, dict(options or {}), design.group_labels(groups)),
        *(standardize, sampling, int(seed), engine, model, scale),
    )
    found = answer(request)
    for message in found.posterior.warnings:
        warnings.warn(message, SamplingWarning, stacklevel=2)
    return Fit(design, model, found)
