"""The normal linear model under a shrinkage prior: built in or a user's own."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Caution
from priorbench.inference.empirical import BOUNDS
from priorbench.methods.identification import check_kept
from priorbench.methods.method import Description, Method, describe_constants
from priorbench.methods.recoding import Recoded
from priorbench.numerics.regression import Regression, reduce_regression
from priorbench.priors.parts.own import OwnPrior
from priorbench.priors.parts.prior import Setting, make_setting, prior_named, reference_to

EMPIRICAL = "eb_"


def _describe_model(
    method: Method, data: Observations, label: str, lines: list[str], sigma_scale: float | None
) -> list[str]:
    units = "standardised" if method.standardize else "centred"
    kept = [] if data.shrunk.all() else ["kept slopes are flat"]
    of_sigma = f"σ ~ C⁺({sigma_scale:g})" if sigma_scale else "p(σ²) ∝ 1/σ²"
    return [f"{label}, for {units} x and y", *lines, *kept, f"{of_sigma}; flat on the intercept"]


def reduced(method: Method, data: Observations) -> Regression:
    check_kept(data)
    return reduce_regression(data, method.standardize)


class Shrinkage(Method):
    takes_kept, takes_weights, shrinks = True, True, True

    @property
    def recodes(self) -> bool:
        return True

    def with_kept(self, recoded: Recoded) -> Recoded:
        if self.guard and not recoded.data.shrunk.all():
            from priorbench.methods.guard import guarded

            recoded = guarded(recoded, self.family, self.sampling)
        return super().with_kept(recoded)

    @property
    def of_slopes(self) -> Mapping[str, Any]:
        """The options that are the prior's own."""
        return self.options


class BuiltIn(Shrinkage):
    """`part` is what the engine takes from the prior's file."""

    part = "SAMPLER"

    @property
    def known_options(self) -> Collection[str]:
        return prior_named(self.prior).options

    @property
    def grouped(self) -> bool:
        return prior_named(self.prior).grouped

    @property
    def code(self) -> list[str]:
        return [*super().code, *(reference_to(self.prior, part) for part in ("PRIOR", self.part))]

    def check(self, n: int, p: int) -> None:
        make_setting(self.prior, self.of_slopes, n, p)

    def setting(self, data: Observations, information: float | None = None) -> Setting:
        groups = [*compress(data.groups, data.shrunk)]
        n, p = data.count, len(groups)
        return make_setting(self.prior, self.of_slopes, n, p, groups, information, self.family.link)

    def prepare(self, data: Observations) -> tuple[Regression, Setting]:
        return reduced(self, data), self.setting(data)

    def describe(self) -> Description:
        prior = prior_named(self.prior)
        of_family = {} if self.family.is_linear else prior.defaults_without_sigma
        given = {**prior.defaults, **of_family, **self.options}
        return Description(prior.words.label, prior.words.statement, given)

    def describe_slopes(self, data: Observations, setting: Setting) -> list[str]:
        lines = [prior_named(self.prior).words.statement, *describe_constants(setting.options)]
        if self.grouped:
            lines.append(f"groups: {', '.join(map(str, compress(data.groups, data.shrunk)))}")
        return lines

    def describe_model(self, data: Observations, y_sd: float, setting: Setting) -> list[str]:
        label, lines = prior_named(self.prior).words.label, self.describe_slopes(data, setting)
        return _describe_model(self, data, label, lines, setting.sigma_scale(y_sd))


class Compiled(BuiltIn):
    engine = "numba"

    def estimate(self, data: Observations, seed: int) -> Fitted:
        from priorbench.inference.gibbs import sampler as gibbs

        regression, setting = self.prepare(data)
        posterior = gibbs.sample(regression, setting, self.sampling, seed)
        return Fitted.posterior_mean(posterior, self.describe_model(data, regression.y_sd, setting))


class ByNuts(BuiltIn):
    engine, part = "pymc", "in_pymc"

    def estimate(self, data: Observations, seed: int) -> Fitted:
        from priorbench.inference.nuts import shrinkage as nuts

        regression, setting = self.prepare(data)
        posterior = nuts.sample(regression, setting, self.sampling, seed)
        return Fitted.posterior_mean(posterior, self.describe_model(data, regression.y_sd, setting))


class EmpiricalBayes(BuiltIn):
    kind, engine = "empirical", "numba"

    @property
    def prior(self) -> str:
        return self.name.removeprefix(EMPIRICAL)

    def estimate(self, data: Observations, seed: int) -> Fitted:
        from priorbench.inference.empirical.search import maximise_marginal
        from priorbench.inference.gibbs import sampler as gibbs

        regression, setting = self.prepare(data)
        found = maximise_marginal(regression, setting, seed)
        posterior = gibbs.sample(regression, setting, self.sampling, seed, found.held)
        if not found.settled:
            note = "The search for the greatest marginal likelihood did not settle."
            posterior = posterior.with_cautions([Caution("unconverged", note)], fatal=True)
        statement = self.describe_model(data, regression.y_sd, setting)
        fitted = Fitted.posterior_mean(posterior, [*statement, self.describe_maximum(found)])
        return replace(fitted, at_bound=found.at_bound, tuning_error=found.tuning_error)

    def describe_maximum(self, found: Any) -> str:
        pairs = zip(prior_named(self.prior).tuned, found.values, strict=True)
        values = " and ".join(f"{name} = {value:.3g}" for name, value in pairs)
        bound = ", at the end of the range searched" if found.at_bound else ""
        return f"Empirical Bayes holds {values}{bound}, in place of its prior"

    def describe(self) -> Description:
        label, _, constants = super().describe()
        statement = (
            f"{label}, with {' and '.join(prior_named(self.prior).tuned)} at the maximum marginal "
            f"likelihood between {BOUNDS[0]:g} and {BOUNDS[1]:,g}"
        )
        used = {key: value for key, value in constants.items() if not key.startswith("lambda")}
        return Description(f"{label} EB", statement, used)


@dataclass(frozen=True)
class Own(Shrinkage):
    own: OwnPrior = field(kw_only=True)

    engine = "pymc"

    def check(self, n: int, p: int) -> None:
        self.own.check(self.of_slopes)

    def estimate(self, data: Observations, seed: int) -> Fitted:
        from priorbench.inference.nuts.shrinkage import sample_own

        regression = reduced(self, data)
        posterior = sample_own(regression, self.own, self.options, self.sampling, seed)
        scale = self.options.get("sigma_scale", regression.y_sd)
        statement = _describe_model(self, data, self.name, describe_constants(self.options), scale)
        return Fitted.posterior_mean(posterior, statement)

    def describe(self) -> Description:
        return Description(self.name, f"Your own, from {self.name}; σ ~ C⁺(sd of y)", self.options)
