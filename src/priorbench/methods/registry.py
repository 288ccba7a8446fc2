"""A name and options give a `Method`."""

from collections.abc import Mapping
from typing import Any

from priorbench import families, priors
from priorbench.core.errors import InputError, listing, unknown
from priorbench.core.posterior import Sampling
from priorbench.families.parts.family import Family
from priorbench.methods import (
    adaptive,
    averaging,
    command,
    conjugate,
    glm,
    own,
    penalised,
    shrinkage,
    shrinkage_glm,
    subsets,
)
from priorbench.methods.method import Method
from priorbench.priors.parts.own import is_own, load_prior
from priorbench.priors.parts.prior import prior_named

# Of the kinds that a name has, the first that can do the family and the engine is taken.
METHODS: dict[str, tuple[type[Method], ...]] = {
    **dict.fromkeys(
        priors.NAMES,
        (shrinkage.Compiled, shrinkage.ByNuts, shrinkage_glm.Compiled, shrinkage_glm.ByNuts),
    ),
    "adaptive": (adaptive.Linear, adaptive.OfOtherFamilies),
    **dict.fromkeys(conjugate.OPTIONS, (conjugate.Conjugate,)),
    **dict.fromkeys(glm.DEFAULTS, (glm.Compiled, glm.ByNuts)),
    "flat": (conjugate.Conjugate, glm.Compiled, glm.ByNuts),
    **{shrinkage.EMPIRICAL + name: (shrinkage.EmpiricalBayes,) for name in priors.NAMES},
    "cv_ridge": (penalised.Ridge,),
    "cv_lasso": (penalised.Lasso,),
    "cv_elastic_net": (penalised.ElasticNet,),
    "cv_group_lasso": (penalised.GroupLasso,),
    "cv_relaxed_lasso": (penalised.RelaxedLasso,),
    "forward_cv": (penalised.Forward,),
    **dict.fromkeys(("forward_bic", "forward_adjusted_r2", "forward_cp"), (subsets.Forward,)),
    "least_squares": (subsets.LeastSquares,),
    "robust_average": (averaging.RobustAverage,),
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
    theirs: dict[str, Any] = {"own": load_prior(name)} if is_own(name) else {}
    name, family = str(theirs.get("own", name)), family or Family.named("normal")
    kinds = (shrinkage.Own, shrinkage_glm.Own) if theirs else METHODS[name]
    able = [kind for kind in kinds if (kind.takes_clusters if clustered else kind.can_fit(family))]
    if clustered and (not able or engine == "pymc"):
        raise InputError(
            f"{name if not able else 'The pymc engine'} cannot fit random intercepts. Use the "
            "default, any other built-in shrinkage prior, or normal, t, cauchy or flat."
        )
    if not able:
        others = (other for other, kinds in METHODS.items() if kinds[-1].any_family)
        suited = (n for n in families.NAMES if any(k.can_fit(Family.named(n)) for k in kinds))
        raise InputError(
            f"The {name} prior is only for the {' or '.join(suited)} family. For {family.name} use "
            f"{listing(others, 20)}."
        )
    # An exact posterior is never traded for a sampled one.
    able = able if able[0].engine else able[:1]
    if not (chosen := [kind for kind in able if engine in (None, kind.engine)]):
        raise InputError(
            f"{name} cannot take the engine {engine!r}. The fixed priors, and the shrinkage priors "
            "other than adaptive, have a choice of numba or pymc; an exact fit needs none."
        )
    options = dict(options or {})
    if of_family := {key: options.pop(key) for key in family.defaults if key in options}:
        family = Family.named(family.name, family.link, of_family)
    settings = (options, family, standardize, sampling or Sampling(), resamples, guard)
    method = chosen[0](name, *settings, **theirs)
    if method.kind == "empirical" and not prior_named(method.prior).tuned:
        raise InputError(f"Unknown prior {name!r}: {method.prior} has no global parameter to tune.")
    return method
