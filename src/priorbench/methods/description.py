"""How the report names and defines a method. No fit depends on this."""

from priorbench.methods.kinds import Method, base_prior, facts_of, kind_of
from priorbench.priors.parts.prior import EMPIRICAL_BOUNDS, About

_TUNED = "at the minimum of 10-fold cross-validation"
_FORWARD = "Forward selection up to min(p, n/2) predictors, then least squares on the best by"
_RIVALS = {
    "cv_ridge": ("Ridge CV", f"Penalty β²/2, {_TUNED}"),
    "cv_lasso": ("Lasso CV", f"Penalty |β|, {_TUNED}"),
    "cv_elastic_net": (
        "Elastic net CV",
        f"Penalty mixing·|β| + (1 − mixing)·β²/2 for y of unit variance, {_TUNED}",
    ),
    "cv_group_lasso": ("Group lasso CV", f"Penalty √m_g·|β_g|, {_TUNED}"),
    "forward_bic": ("Forward BIC", f"{_FORWARD} BIC"),
    "forward_adjusted_r2": ("Forward adjusted R²", f"{_FORWARD} adjusted R²"),
    "forward_cp": ("Forward Cp", f"{_FORWARD} Mallows’ Cp"),
    "least_squares": ("Least squares", "All predictors"),
    "robust_average": (
        "Robust model average",
        "All subsets under the robust prior and the Scott–Berger model prior; MCMC above p = 20",
    ),
}


def describe(method: Method) -> dict[str, str]:
    facts, kind = facts_of(method), kind_of(method)
    options = {**facts.defaults, **method["options"]}
    if not isinstance(facts, About):
        label, statement = _RIVALS[method["prior"]]
    elif kind == "full":
        label, statement = facts.label, facts.statement
    else:
        low, high = EMPIRICAL_BOUNDS
        label = f"{facts.label} EB"
        statement = (
            f"{facts.label}, with {' and '.join(facts.tuned)} at the maximum marginal likelihood "
            f"between {low:g} and {high:,g}"
        )
        options = {key: value for key, value in options.items() if not key.startswith("lambda")}
    return {
        "kind": kind,
        "prior": base_prior(method),
        "label": label if method["name"] == method["prior"] else method["name"],
        "statement": statement,
        "options": ", ".join(
            f"{key} = {value}".removesuffix(".0") for key, value in options.items() if value
        ),
    }
