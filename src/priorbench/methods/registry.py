"""A name and options give a `Method`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from priorbench import families, priors
from priorbench.core.errors import InputError, listing, unknown
from priorbench.core.posterior import Sampling
from priorbench.families.parts.family import Family
from priorbench.methods import (
    averaging,
    command,
    conjugate,
    empirical,
    engines,
    independent,
    own,
    penalised,
    subsets,
)
from priorbench.methods.engines import Engine
from priorbench.methods.method import Method
from priorbench.methods.shrinkage import Shrinkage
from priorbench.priors.parts.own import is_own, load_prior
from priorbench.priors.parts.prior import BuiltInPrior, prior_named


class Form(NamedTuple):
    """One way to fit a named method."""

    method: type[Method]
    engine: Engine


def _forms(method: type[Method], *choices: Engine) -> list[Form]:
    return [Form(method, engine) for engine in choices or [engines.LEAST_SQUARES]]


_INDEPENDENT = _forms(independent.Independent, *engines.FOR_INDEPENDENT)
# Of a name's forms, the first that can fit the data with the chosen engine is taken.
METHODS: dict[str, list[Form]] = {
    **dict.fromkeys(priors.NAMES, _forms(Shrinkage, *engines.FOR_SHRINKAGE)),
    "adaptive": _forms(Shrinkage, *engines.FOR_ADAPTIVE),
    **dict.fromkeys(conjugate.OPTIONS, _forms(conjugate.Conjugate)),
    **dict.fromkeys(independent.DEFAULTS, _INDEPENDENT),
    "flat": [*_forms(conjugate.Conjugate), *_INDEPENDENT],
    **{
        empirical.PREFIX + name: _forms(empirical.EmpiricalBayes, engines.GIBBS)
        for name in priors.NAMES
    },
    "cv_ridge": _forms(penalised.Ridge, engines.PENALISED_LIKELIHOOD),
    "cv_lasso": _forms(penalised.Lasso, engines.PENALISED_LIKELIHOOD),
    "cv_elastic_net": _forms(penalised.ElasticNet, engines.PENALISED_LIKELIHOOD),
    "cv_group_lasso": _forms(penalised.GroupLasso, engines.PENALISED_LIKELIHOOD),
    "cv_relaxed_lasso": _forms(penalised.RelaxedLasso),
    "forward_cv": _forms(penalised.Forward),
    **dict.fromkeys(("forward_bic", "forward_adjusted_r2", "forward_cp"), _forms(subsets.Forward)),
    "least_squares": _forms(subsets.LeastSquares),
    "robust_average": _forms(averaging.RobustAverage),
}
OWN_METHODS: dict[str, Any] = {
    "function": own.Function,
    "estimator": own.Estimator,
    "command": command.Command,
}


def check_name(name: Any) -> None:
    if is_own(name):
        load_prior(name)
    elif not isinstance(name, str) or name not in METHODS:
        raise unknown("prior", name, METHODS)


def make_method(
    name: Any,
    options: Mapping[str, Any] | None = None,
    *,
    family: Family | None = None,
    engine: str | None = None,
    standardize: bool = True,
    sampling: Sampling | None = None,
    resamples: int = 0,
    clustered: bool = False,
    guard: bool = True,
) -> Method:
    """`name` may also be a user's own prior: FILE.py:FUNCTION, or the function. A `clustered`
    method fits random intercepts."""
    check_name(name)
    family, options = family or Family.named("normal"), dict(options or {})
    more: dict[str, Any] = {}
    if is_own(name):
        more["slopes"] = load_prior(name)
        name, forms = str(more["slopes"]), _forms(Shrinkage, *engines.FOR_OWN_PRIOR)
    else:
        forms = METHODS[name]
        if issubclass(forms[0].method, Shrinkage):
            more["slopes"] = BuiltInPrior(name.removeprefix(empirical.PREFIX))
    form = _chosen(name, forms, family, engine, clustered)
    if of_family := {key: options.pop(key) for key in family.defaults if key in options}:
        family = Family.named(family.name, family.link, of_family)
    method = form.method(
        name,
        options,
        family,
        standardize,
        sampling or Sampling(),
        resamples=resamples,
        engine=form.engine,
        guard=guard,
        **more,
    )
    if method.kind == "empirical" and not prior_named(method.prior).tuned:
        raise InputError(f"Unknown prior {name!r}: {method.prior} has no global parameter to tune.")
    return method


def engines_of(name: str) -> list[Engine]:
    """None, if the name is not a built-in method's."""
    return [form.engine for form in METHODS.get(name, [])]


def can_fit(name: str, family: Family, clustered: bool = False) -> bool:
    return any(engine.can_fit(family, clustered) for engine in engines_of(name))


def _chosen(
    name: str, forms: list[Form], family: Family, engine: str | None, clustered: bool
) -> Form:
    able = [form for form in forms if form.engine.can_fit(family, clustered)]
    if clustered and (not able or engine == "pymc"):
        raise InputError(
            f"{name if not able else 'The pymc engine'} cannot fit random intercepts. Use the "
            "default, any other built-in shrinkage prior, or normal, t, cauchy or flat."
        )
    if not family.has_intercept and (engine == "pymc" or forms[0].engine.name == "pymc"):
        raise InputError(
            f"The pymc engine, which also fits your own priors, cannot fit the {family.name} "
            "family. Use a built-in prior, with the default engine."
        )
    if not able:
        general = (other for other in METHODS if engines_of(other)[-1].is_general)
        suited = (other for other in families.NAMES if can_fit(name, Family.named(other)))
        raise InputError(
            f"The {name} prior is only for the {' or '.join(suited)} family. For {family.name} use "
            f"{listing(general, 20)}."
        )
    # An exact posterior is never traded for a sampled one.
    for form in able if able[0].engine.name else able[:1]:
        if engine in (None, form.engine.name):
            return form
    raise InputError(
        f"{name} cannot take the engine {engine!r}. The fixed priors, and the shrinkage priors "
        "other than adaptive, have a choice of numba or pymc; an exact fit needs none."
    )
