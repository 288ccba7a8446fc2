"""A generalised linear model of any family, with independent priors on its coefficients."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from priorbench.core.clusters import Clustering
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.inference.glm.problem import KEPT_SCALE, Problem, StudentPrior, make_problem
from priorbench.methods.identification import check_identified, check_kept
from priorbench.methods.method import Description, Method

DEFAULTS: dict[str, dict[str, float]] = {
    "normal": {"scale": 2.5},
    "t": {"scale": 2.5, "nu": 4.0},
    "cauchy": {"scale": 2.5},
    "flat": {},
}
_NO_INTERCEPT = "no intercept: the likelihood is Cox's partial one, with Efron's rule for ties"


def describe_others(problem: Problem) -> list[str]:
    """The priors of all but the shrunk slopes, in the user's units."""
    family, unit, lines = problem.family, problem.unit, []
    if problem.fixed > 1:
        lines.append(
            "kept slopes " + (f"~ N(0, {KEPT_SCALE:g}²)" if problem.precisions[1] else "are flat")
        )
    if problem.precisions[0]:
        centre, width = (
            problem.origin + unit * problem.location,
            unit / problem.precisions[0] ** 0.5,
        )
        at = " at the mean of x" if problem.x_centre.any() or problem.location else ""
        lines.append(f"intercept ~ N({centre:g}, {width:g}²){at}")
    else:
        lines.append("flat on the intercept" if family.has_intercept else _NO_INTERCEPT)
    for term, scale in zip(problem.terms, problem.cluster_scales * unit, strict=True):
        lines.append(_describe_term(term.clustering, scale))
    if family.dispersion:
        of_sigma = f"σ ~ C⁺({problem.sigma_scale * unit:g})"
        lines.append(of_sigma if problem.sigma_scale else family.dispersion_prior)
    return lines + [f"errors with {key} = {value:g}" for key, value in family.constants.items()]


def _describe_term(term: Clustering, scale: float) -> str:
    of_sd = f"Student t⁺(3 df, scale {scale:g})"
    if not term.slopes.names:
        return f"intercepts of {term.name} ~ N(0, τ²), τ ~ {of_sd}"
    effects = f"intercepts of {term.name}, and their slopes on {' and '.join(term.slopes.names)}"
    if term.slopes.correlated:
        return f"{effects}: normal, with sds ~ {of_sd} for standardised x, correlations ~ LKJ(2)"
    return f"{effects}: independent normals, with sds ~ {of_sd} for one sd of x"


class Independent(Method):
    needs_predictors, takes_kept, takes_weights = False, True, True

    @property
    def constants(self) -> dict[str, float]:
        intercept = {"intercept_scale": 10.0 if self.standardize else 1000.0}
        is_free = self.name != "flat" and self.family.has_intercept
        return DEFAULTS[self.name] | (intercept if is_free else {})

    @property
    def known_options(self) -> Collection[str]:
        return list(self.constants)

    @property
    def needs_full_rank(self) -> bool:
        return self.name == "flat"

    @property
    def recodes(self) -> bool:
        """Without standardising, the prior is for the coefficients as they are."""
        return self.standardize and self.name != "flat"

    def suits(self, n: int, p: int) -> bool:
        return p < n - 1 or not (self.family.is_gaussian or self.name == "flat")

    def estimate(self, data: Observations, seed: int) -> Fitted:
        options, flat = {**self.constants, **self.options}, self.name == "flat"
        nu = {"cauchy": 1.0, "t": options.get("nu")}.get(self.name) or np.inf
        if self.family.is_gaussian:
            check_kept(data)
        notes = check_identified(
            data,
            self.family,
            "flat" if flat else "heavy" if nu <= 2 else "light",
            follows_sigma=False,
        )
        scaled, width = self.standardize or flat, options.get("intercept_scale", np.inf)
        problem = make_problem(data, self.family, scaled, scaled, width)
        if flat:
            problem = replace(problem, precisions=np.zeros(len(problem.columns)))
        posterior = self.sample(problem, StudentPrior(options.get("scale", 1.0), nu), seed)
        statement = self.describe_model(problem, options, nu, bool(data.shrunk.any()))
        return replace(Fitted.posterior_mean(posterior, statement), warned=notes)

    def describe(self) -> Description:
        label = {"t": "Student t", "flat": "Flat"}.get(self.name, self.name.capitalize())
        statement = f"Independent {label} priors on the slopes, with no shared parameter"
        return Description(f"{label} (fixed)", statement, {**self.constants, **self.options})

    def describe_model(
        self, problem: Problem, options: dict[str, Any], nu: float, any_shrunk: bool
    ) -> list[str]:
        if self.name == "flat":
            others = describe_others(replace(problem, precisions=np.zeros(1)))
            return ["Flat on all coefficients", *others[self.family.has_intercept :]]
        units = "standardised" if self.standardize else "the given"
        if not any_shrunk:
            return [f"No slope is shrunk. For {units} x", *describe_others(problem)]
        width = problem.unit * options["scale"]
        law = f"N(0, {width:g}²)" if nu == np.inf else f"Student t({nu:g} df, 0, scale {width:g})"
        return [f"slopes ~ {law}, for {units} x", *describe_others(problem)]
