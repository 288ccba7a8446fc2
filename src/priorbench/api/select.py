"""`priorbench.select`."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from priorbench.api.arguments import check_types, names_of
from priorbench.api.imputing import ModelAverage
from priorbench.api.response import event_of, prepare, roles_of
from priorbench.api.results.selection import Selection
from priorbench.api.results.selection_parts import Gaps, SelectionParts
from priorbench.api.selection_checks import refuse_duplicates
from priorbench.api.selection_problem import heredity_of
from priorbench.api.selection_search import Searcher
from priorbench.core.errors import InputError, SamplingWarning, listing, unknown
from priorbench.core.posterior import Progress, check_whole
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.imputation import tables
from priorbench.inference.search.g_priors import GPrior
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.inference.search.names import FAMILIES, G_PRIORS, HEREDITIES
from priorbench.numerics.threads import workers


def select(
    data: Any,
    y: Any = None,
    *,
    response: str | None = None,
    formula: str | None = None,
    family: str | None = None,
    link: str | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    weights: str | None = None,
    event: object = None,
    prior: str = "robust",
    options: Mapping[str, float] | None = None,
    model_prior: str = "scott_berger",
    inclusion: float | None = None,
    heredity: str = "strong",
    keep: Sequence[str] = (),
    search: str | None = None,
    drop: Sequence[str] = (),
    factors: Sequence[str] = (),
    drop_missing: bool = False,
    impute: bool = False,
    impute_with: Sequence[str] = (),
    seed: int = 0,
    max_iterations: int | None = None,
    cores: int | None = None,
    progress: Progress | None = None,
) -> Selection:
    """Select variables by their posterior probabilities.

    See docs/model-choice.md for the priors and the search.

    Parameters
    ----------
    data, y, response, formula, drop, factors, drop_missing, impute, impute_with
        As for `fit`.
    seed, cores, progress
        As for `fit`.
    family : {"normal", "binomial", "poisson"}, optional
        The default is binomial if the response has two values, and else normal.
    link, exposure, trials, weights, event
        As for `fit`.
    prior : {"robust", "g", "benchmark", "zellner_siow", "hyper_g", "hyper_g_n"}
        The prior on g, which scales the coefficients' prior variance.
    options : dict, optional
        `a`, `b` and `rho` for the robust prior, or `g` for the g prior.
    model_prior : {"scott_berger", "uniform", "bernoulli"}
        The prior over models. The default is uniform on the size, and then within each size.
    inclusion : float, optional
        Each term's probability under the Bernoulli model prior.
    heredity : {"strong", "none"}
        Under "strong", an interaction enters, or is kept, only with its lower-order terms.
    keep : sequence of str
        Terms that are in every model.
    search : {"exact", "mcmc"}, optional
        By default all models are enumerated where that is quick, and else MCMC runs: above 28
        terms in the normal family, and above about 16 in the others.
    max_iterations : int, optional
        The limit on the iterations of MCMC.

    Returns
    -------
    Selection
        Inclusion probabilities, the best models and model averages.

    References
    ----------
    - Bayarri, Berger, Forte and García-Donato (2012), for the robust prior.
    - Li and Clyde (2018), for its use in the binomial and Poisson families.

    Examples
    --------
    >>> priorbench.select(table, response="y").median_model
    ['a']
    """
    arguments = dict(locals())
    check_types(arguments)
    if family is not None:
        _check_family(Family.named(family, link))
    if not isinstance(prior, str):
        raise unknown("prior on g", prior, G_PRIORS)
    GPrior(prior, options or {})
    ModelPrior(model_prior, inclusion)
    if heredity not in HEREDITIES:
        raise unknown("heredity", heredity, HEREDITIES)
    check_whole("seed", seed, 0, 2**64 - 1)
    if search not in (None, "exact", "mcmc"):
        raise unknown("search", search, ["exact", "mcmc"])
    if max_iterations is not None:
        check_whole("max_iterations", max_iterations, 50, 10**9)
        if search == "exact":
            raise InputError("max_iterations conflicts with an exact search.")
    roles = roles_of(arguments, full_rank=True)
    design, model, observed = prepare(data, y, family, link, roles, None, ())
    _check_family(model)
    if design.clusters:
        raise InputError(
            "select does not take random intercepts or slopes. To choose variables beside them, "
            "use `priorbench project`."
        )
    kept = _kept_terms(design, names_of(keep), heredity)
    settings: dict[str, Any] = {
        "prior": prior,
        "options": dict(options or {}),
        "keep": kept,
        "seed": int(seed),
        "model_prior": model_prior,
        "inclusion": inclusion,
        "heredity": heredity,
        "family": model.name,
        "link": model.link,
        "event": event_of(design, model),
    }
    average = ModelAverage(design, settings)
    completed = tables.impute(design, model, observed, average, int(seed), progress=progress)
    with workers(1):
        refuse_duplicates(design, completed.x(0))
        searcher = Searcher(completed, settings, search, max_iterations, cores)
        found, averages, cautions = searcher.solve(observed, progress)
    settings["search"] = searcher.search
    for caution in cautions:
        if caution.kind != "rank":
            warnings.warn(caution.message, SamplingWarning, stacklevel=2)
    found = found._replace(warnings=[caution.message for caution in cautions])
    return Selection(
        SelectionParts(design, settings, found, averages, Gaps.of(completed), completed)
    )


def _check_family(family: Family) -> None:
    if family.name not in FAMILIES:
        raise InputError(
            f"select is for the families {', '.join(FAMILIES)}. To choose variables in the "
            f"{family.name} family, use `priorbench project`."
        )


def _kept_terms(design: Design, keep: Sequence[str], heredity: str) -> list[str]:
    """Those named, and those that heredity brings with them."""
    names, named = [term.name for term in design.terms], design.find_terms(keep)
    missing = heredity_of(design.terms, heredity).missing(np.isin(names, named))
    implied = [names[term] for term in np.flatnonzero(missing)]
    if len(implied) + len(named) == len(names):
        reason = f" Strong heredity keeps {listing(implied)} too; --heredity none does not."
        raise InputError(f"There are no variables left to select among.{reason if implied else ''}")
    return implied + named
