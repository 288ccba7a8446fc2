"""A shrinkage prior outside the normal family, or with random intercepts."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from priorbench.core.errors import InputError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.options import check_options
from priorbench.core.posterior import Caution, Posterior
from priorbench.families.parts.family import Family, reference_to
from priorbench.inference.glm.problem import Problem, make_problem
from priorbench.methods import shrinkage
from priorbench.methods.glm import describe_others
from priorbench.methods.identification import check_identified, check_kept
from priorbench.methods.method import describe_constants
from priorbench.numerics.scaling import centre_and_spread
from priorbench.priors.parts.prior import Setting, prior_named

_OF_INTERCEPT = ("mean_rate", "intercept_scale")


class OfOtherFamilies(shrinkage.Shrinkage):
    any_family = True

    @classmethod
    def can_fit(cls, family: Family) -> bool:
        return not family.is_gaussian

    @property
    def of_model(self) -> dict[str, Any]:
        known = ["sigma_scale"] if self.family.is_linear else _OF_INTERCEPT
        return {key: value for key, value in self.options.items() if key in known}

    @property
    def of_slopes(self) -> Mapping[str, Any]:
        return {key: value for key, value in self.options.items() if key not in self.of_model}

    def check(self, n: int, p: int) -> None:
        if "sigma_scale" in self.of_slopes:
            raise InputError(f"The {self.family.name} family has no σ, and so no sigma_scale.")
        check_options(self.name, self.of_model, self.of_model)
        if self.of_model.get("mean_rate", 0) >= self.family.kind.largest_rate:
            raise InputError("Option mean_rate is the chance of an event, so it must be below 1.")
        super().check(n, p)

    def problem(self, data: Observations) -> Problem:
        of_model = self.of_model
        if self.family.is_gaussian:
            check_kept(data)
            if prior_named(self.prior).needs_proper_sigma:
                of_model = {
                    "sigma_scale": float(centre_and_spread(data.y, data.weights)[2])
                } | of_model
        return make_problem(data, self.family, self.standardize, **of_model)

    def fitted(
        self,
        problem: Problem,
        posterior: Posterior,
        notes: list[Caution],
        lines: list[str],
        sigma: float = 1.0,
    ) -> Fitted:
        units = f"for {'standardised' if self.standardize else 'centred'} x"
        units += " and y" if self.family.is_linear else f", with σ = {sigma:.3g}"
        statement = [f"{self.describe().label}, {units}", *lines, *describe_others(problem)]
        return replace(Fitted.posterior_mean(posterior, statement), warned=notes)


class _BuiltIn(OfOtherFamilies, shrinkage.BuiltIn):
    @abstractmethod
    def sample(self, problem: Problem, setting: Setting, seed: int) -> Posterior: ...

    def estimate(self, data: Observations, seed: int) -> Fitted:
        tails = "light" if prior_named(self.prior).light_tails else "heavy"
        notes, problem = check_identified(data, self.family, tails), self.problem(data)
        problem = replace(problem, runs_off=bool(notes) and tails == "heavy")
        setting = self.setting(data, problem.information)
        lines = self.describe_slopes(data, setting)
        if "p0" in setting.options and not self.family.is_linear:
            lines.append(f"and the Fisher information, {setting.information:.4g}, in place of n")
        return self.fitted(problem, self.sample(problem, setting, seed), notes, lines)


class Compiled(_BuiltIn):
    engine, takes_clusters = "numba", True

    @property
    def code(self) -> list[str]:
        return [*super().code, reference_to(self.family.name, "KERNELS")]

    def sample(self, problem: Problem, setting: Setting, seed: int) -> Posterior:
        from priorbench.inference.glm.sampler import sample, shrunk_slopes

        return sample(problem, shrunk_slopes(setting), self.sampling, seed)


class ByNuts(_BuiltIn):
    engine, part = "pymc", "in_pymc"

    def sample(self, problem: Problem, setting: Setting, seed: int) -> Posterior:
        from priorbench.inference.nuts.glm import sample_shrunk

        statement = setting.part("in_pymc")
        # Only one prior's constants depend on the responses, so the others compile once.
        key = setting if "p0" in setting.options else replace(setting, information=0.0)
        return sample_shrunk(
            problem, repr(key), lambda sigma: statement(setting, sigma, False), self.sampling, seed
        )


@dataclass(frozen=True)
class Own(OfOtherFamilies, shrinkage.Own):
    def estimate(self, data: Observations, seed: int) -> Fitted:
        from priorbench.inference.nuts.glm import sample_shrunk

        notes, problem = check_identified(data, self.family, "light"), self.problem(data)
        given = data.count, int(data.shrunk.sum()), self.of_slopes
        posterior = sample_shrunk(
            problem,
            (self.own, repr(given)),
            lambda sigma: self.own.slopes(sigma, *given),
            self.sampling,
            seed,
        )
        return self.fitted(problem, posterior, notes, describe_constants(self.of_slopes))
