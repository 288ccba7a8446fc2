"""`priorbench.fit`."""

import inspect
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from priorbench.api.arguments import check_types, names_of
from priorbench.api.response import check_suits, needs_full_rank, prepare, roles_of
from priorbench.core.errors import SamplingWarning
from priorbench.core.posterior import Progress, check_whole
from priorbench.methods.defaults import default_prior

if TYPE_CHECKING:
    from priorbench.api.results.fit import Fit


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
    family: str | None = None,
    link: str | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    weights: str | None = None,
    event: object = None,
    at: float | None = None,
    keep: Sequence[str] = (),
    guard: bool = True,
    curves: bool = False,
    drop: Sequence[str] = (),
    factors: Sequence[str] = (),
    drop_missing: bool = False,
    impute: bool = False,
    impute_with: Sequence[str] = (),
    seed: int = 0,
    ess: int = 400,
    chains: int = 4,
    max_iterations: int | None = None,
    cores: int | None = None,
    progress: Progress | None = None,
) -> "Fit":
    """Fit a Bayesian regression.

    Name the response with `response`, give its values as `y`, or state the model as a `formula`.
    See docs/own-data.md for the priors and families.

    Parameters
    ----------
    data : DataFrame, array, path or table
        The data: a data frame, an array of predictors, a file, or what `read_table` returns.
    y : array-like, optional
        The response's values, one for each row of `data`.
    response : str, optional
        The response's column. All the other columns are predictors.
    formula : str, optional
        The model, such as `"y ~ a + log(b)"`. See docs/formulas.md.
    prior : str or callable, optional
        The name of a prior or a classical method, or your own prior. The default is "adaptive",
        which learns how many slopes are large. See docs/models.md.
    options : dict, optional
        The options of the prior or the family, such as `{"nu": 3}`.
    groups : sequence, optional
        A group's label for each predictor, for a grouped prior such as the group lasso.
    standardize : bool
        Whether the prior applies to standardised predictors. Results are in the data's units either
        way.
    engine : str, optional
        "pymc" fits an independent statement of the prior by NUTS, as a much slower check. It cannot
        fit the adaptive prior, so its default is the regularized horseshoe.
    family : str, optional
        "normal", "student", "poisson", "negative_binomial", "binomial", "beta_binomial", "gamma"
        or "cox". The default is cox for `Surv(time, event)` in a formula, binomial if the response
        has two values, and else normal.
    link : str, optional
        "logit" (the default), "probit" or "cloglog" for the binomial; "log" (the default) or
        "inverse" for the gamma. The other families have one link each.
    exposure : str, optional
        The column of exposures, for a Poisson or negative binomial response.
    trials : str, optional
        The column of numbers of trials, for a binomial response that counts events.
    weights : str, optional
        The column that says how many times each row counts.
    event : scalar, optional
        Which of the response's two values has its chance modelled. The default is the second.
        For a time to event it is the value that means the event. See docs/survival.md.
    at : float, optional
        For a time to event, the time by which risks are scored and compared. By default it is a
        round time by which about half of the events had come.
    keep : sequence of str
        Terms that are not shrunk.
    guard : bool
        Whether a shrinkage prior keeps the effects of shrunk confounders out of the kept slopes.
        See docs/effects.md.
    curves : bool
        Whether each numeric column with eight or more values may bend, as `s(x)` does in a formula.
        Kept columns stay straight. See docs/curves.md.
    drop : sequence of str
        Columns to leave out.
    factors : sequence of str
        Columns to treat as factors, even if they hold numbers.
    drop_missing : bool
        Whether to leave out rows with a missing value. Otherwise such data are refused.
    impute : bool
        Whether to fill in missing predictors by multiple imputation, here and in new rows. Then
        `drop_missing` leaves out only the rows that lack something else. See docs/gaps.md.
    impute_with : sequence of str
        Further columns that help the imputation, and are not in the model.
    seed : int
        The seed of all random draws.
    ess : int
        The effective sample size that sampling must reach.
    chains : int
        The number of Markov chains.
    max_iterations : int, optional
        The limit on each chain's iterations. Raise it if a fit has not converged.
    cores : int, optional
        The most cores to use. It does not change the result.
    progress : callable, optional
        Called during long work with a description and the share that is done, from 0 to 1.

    Returns
    -------
    Fit
        The fitted model. Check its `converged` and `warnings`.

    References
    ----------
    - van Erp, Oberski and Mulder (2019), for nine of the shrinkage priors in docs/models.md.
    - Zhou, Carbonetto and Stephens (2013), for the model behind the adaptive prior.
    - Carvalho, Polson and Scott (2010), for the horseshoe.
    - Piironen and Vehtari (2017), for the regularized horseshoe.

    Examples
    --------
    >>> fit = priorbench.fit(table, response="y")
    >>> fit.selected()
    ['a']
    """
    arguments = dict(locals())
    check_types(arguments)
    check_whole("seed", seed, 0, 2**64 - 1)
    keep, groups = names_of(keep), None if groups is None else list(groups)
    roles = roles_of(arguments, full_rank=prior is not None and needs_full_rank(prior))
    design, model, observed = prepare(data, y, family, link, roles, groups, keep, curves, at)
    # Only now, so that a fault in the table is named without the wait for Numba and the samplers.
    from priorbench.api.recipe import Recipe
    from priorbench.api.results.fit import Fit
    from priorbench.api.results.fitting import fit_design

    if prior is None:
        prior = default_prior(observed, engine)
    check_suits(prior, model, family)
    recipe = Recipe(
        prior=prior,
        options=dict(options or {}),
        groups=groups,
        keep=keep,
        standardize=standardize,
        engine=engine,
        seed=int(seed),
        ess=ess,
        chains=chains,
        max_iterations=max_iterations,
        cores=cores,
        guard=guard,
    )
    parts = fit_design(design, model, observed, recipe, progress)
    for message in [*parts.fitted.warnings, *parts.record.doubts]:
        warnings.warn(message, SamplingWarning, stacklevel=2)
    chosen: dict[str, Any] = {
        "family": model.name,
        "prior": recipe.method(design, model).name,
        "keep": keep,
        "groups": groups,
    }
    chosen |= {"response": design.response_name if formula is None else None}
    chosen |= {"event": roles.event, "drop": roles.drop, "factors": roles.factors}
    chosen |= {"impute_with": roles.impute_with}
    parts.record.command = _call(arguments | chosen)
    return Fit(parts)


def _call(arguments: Mapping[str, Any]) -> str:
    """The call that repeats a fit, for its page."""
    words = ["data"]
    for name, parameter in inspect.signature(fit).parameters.items():
        value = arguments[name]
        changes_result = name not in ("data", "y", "cores", "progress")
        if changes_result and repr(value) not in (repr(parameter.default), "[]", "{}"):
            words.append(f"{name}={value!r}")
    return f"priorbench.fit({', '.join(words)})"
