"""`priorbench.select`."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from priorbench.api.arguments import check_types, names_of
from priorbench.api.response import roles_of
from priorbench.api.results.selection import Averages, Selection, heredity_of, problem_of
from priorbench.core.errors import InputError, SamplingWarning, listing, unknown
from priorbench.core.posterior import Progress, check_whole
from priorbench.core.seeds import named_rng
from priorbench.data.dataset import make_dataset
from priorbench.data.design import Design
from priorbench.inference.search.averaging import draw_parameters
from priorbench.inference.search.g_priors import GPrior
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.inference.search.names import G_PRIORS, HEREDITIES
from priorbench.inference.search.problem import DEPENDENT
from priorbench.methods.defaults import default_family
from priorbench.numerics.rank import refuse_exact_fit
from priorbench.numerics.scaling import centre_and_spread
from priorbench.numerics.threads import workers

# Fixed, so that the same data get the same search on any machine.
MOST_TERMS_BY_DEFAULT = 28
_USE_PROJECT = "To choose variables in another family, use `priorbench project`."


def select(
    data: Any,
    y: Any = None,
    *,
    response: str | None = None,
    formula: str | None = None,
    family: str | None = None,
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
    seed: int = 0,
    max_iterations: int | None = None,
    cores: int | None = None,
    progress: Progress | None = None,
) -> Selection:
    """Select variables in the normal linear model, by their posterior probabilities.

    See docs/model-choice.md for the priors and the search.

    Parameters
    ----------
    data, y, response, formula, drop, factors, drop_missing, seed, cores, progress
        As for `fit`.
    family : {"normal"}, optional
        A response with two values is refused unless this is given.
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
        By default all models are enumerated for up to 28 terms, and MCMC runs above that.
    max_iterations : int, optional
        The limit on the iterations of MCMC.

    Returns
    -------
    Selection
        Inclusion probabilities, the best models and model averages.

    References
    ----------
    - Bayarri, Berger, Forte and García-Donato (2012), for the robust prior.

    Examples
    --------
    >>> priorbench.select(table, response="y").median_model
    ['a']
    """
    arguments = dict(locals())
    check_types(arguments)
    if family not in (None, "normal"):
        raise InputError(f"select is for the normal family, not {family!r}. {_USE_PROJECT}")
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
    design = Design(make_dataset(data, y, roles_of(arguments, full_rank=True)))
    if family is None and default_family(design) != "normal":
        raise InputError(
            f"The response {design.response_name!r} has two values, so it is binomial, and select "
            f"is for the normal family. {_USE_PROJECT} To treat two numbers as normal all the "
            "same, use --family normal"
        )
    design.check(design.response())
    kept = _kept_terms(design, names_of(keep), heredity)
    settings = {
        "prior": prior,
        "options": dict(options or {}),
        "keep": kept,
        "seed": int(seed),
        "model_prior": model_prior,
        "inclusion": inclusion,
        "heredity": heredity,
        "search": search
        or ("mcmc" if len(design.terms) - len(kept) > MOST_TERMS_BY_DEFAULT else "exact"),
    }
    with workers(1):
        _refuse_duplicates(design)
        problem = problem_of(design, settings)
        candidates, rest = problem.reduced[:, :-1], problem.reduced[:, -1]
        refuse_exact_fit(candidates, rest, degrees=problem.n - problem.k0, negligible=1e-26)
        if settings["search"] == "exact":
            from priorbench.inference.search.enumeration import enumerate_models

            found = enumerate_models(problem, int(seed), cores, progress)
        else:
            from priorbench.inference.search.mcmc import sample_models

            found = sample_models(problem, int(seed), cores, progress, max_iterations)
        if not found.converged:
            warnings.warn(found.warnings[0], SamplingWarning, stacklevel=2)
        draws = draw_parameters(problem, found.sampled, named_rng(int(seed), "averaging"))
        return Selection(design, settings, found, Averages.of(problem, found, draws))


def _kept_terms(design: Design, keep: Sequence[str], heredity: str) -> list[str]:
    """Those named, and those that heredity brings with them."""
    names, named = [term.name for term in design.terms], design.find_terms(keep)
    missing = heredity_of(design.terms, heredity).missing(np.isin(names, named))
    implied = [names[term] for term in np.flatnonzero(missing)]
    if len(implied) + len(named) == len(names):
        reason = f" Strong heredity keeps {listing(implied)} too; --heredity none does not."
        raise InputError(f"There are no variables left to select among.{reason if implied else ''}")
    return implied + named


def _refuse_duplicates(design: Design) -> None:
    """Copies, in any units, would split their evidence and each look unimportant."""
    columns = centre_and_spread(design.x)[0] / np.sqrt(len(design.x) - 1)
    # Copies project alike on any direction, so only neighbours in that order need comparing.
    projections = np.abs(np.cos(np.arange(len(columns)) ** 2.0) @ columns)
    order = np.argsort(projections, kind="stable")
    for first, second in np.sort(np.column_stack([order[:-1], order[1:]])):
        a, b = columns[:, first], columns[:, second]
        if min(np.linalg.norm(a - b), np.linalg.norm(a + b)) < DEPENDENT:
            option = design.option_without([design.term_of(second)])
            raise InputError(
                f"Columns {design.names[first]!r} and {design.names[second]!r} are duplicates, up "
                f"to their units. Leave one out with {option}"
            )
