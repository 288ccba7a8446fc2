"""A shrinkage prior, built in or a user's own, composed with an engine."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

from priorbench.core.errors import InputError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.options import check_options
from priorbench.core.posterior import Posterior
from priorbench.inference.glm.problem import Problem, make_problem
from priorbench.methods.identification import check_identified, check_kept
from priorbench.methods.independent import describe_others
from priorbench.methods.method import Description, Method, describe_constants
from priorbench.methods.recoding import Recoded
from priorbench.numerics.regression import Regression, reduce_regression
from priorbench.numerics.scaling import centre_and_spread
from priorbench.priors.parts.own import OwnPrior, OwnSetting
from priorbench.priors.parts.prior import BuiltInPrior, Setting

_OF_INTERCEPT = ("mean_rate", "intercept_scale")


@dataclass(frozen=True)
class Shrinkage(Method):
    slopes: BuiltInPrior | OwnPrior = field(kw_only=True)

    takes_kept, takes_weights, shrinks = True, True, True

    @property
    def prior(self) -> str:
        return self.slopes.name

    @property
    def known_options(self) -> Collection[str]:
        return self.slopes.facts.options

    @property
    def grouped(self) -> bool:
        return self.slopes.facts.grouped

    @property
    def recodes(self) -> bool:
        return True

    @property
    def code(self) -> list[str]:
        return [*super().code, *self.slopes.code(self.engine.prior_part)]

    @property
    def _model_options(self) -> dict[str, Any]:
        """Those that are not the slopes' prior's. The linear engines take them all from that."""
        of_intercept = _OF_INTERCEPT if self.family.has_intercept else ()
        known = ["sigma_scale"] if self.family.is_linear else of_intercept
        return {k: v for k, v in self.options.items() if self.engine.is_general and k in known}

    @property
    def _slope_options(self) -> Mapping[str, Any]:
        return {key: value for key, value in self.options.items() if key not in self._model_options}

    def check(self, n: int, p: int) -> None:
        if "sigma_scale" in self.options and not self.family.is_linear:
            raise InputError(f"The {self.family.name} family has no σ, and so no sigma_scale.")
        check_options(self.name, self._model_options, self._model_options)
        if self._model_options.get("mean_rate", 0) >= self.family.kind.largest_rate:
            raise InputError("Option mean_rate is the chance of an event, so it must be below 1.")
        self.slopes.setting(self._slope_options, n, p)

    def with_kept(self, recoded: Recoded) -> Recoded:
        if self.guard and not recoded.data.shrunk.all():
            from priorbench.methods.guard import guarded

            recoded = guarded(recoded, self.family, self.sampling)
        return super().with_kept(recoded)

    def setting(self, data: Observations, information: float | None = None) -> Setting | OwnSetting:
        groups = [*compress(data.groups, data.shrunk)]
        return self.slopes.setting(
            self._slope_options, data.count, len(groups), groups, information, self.family.link
        )

    def estimate(self, data: Observations, seed: int) -> Fitted:
        if self.engine.is_general:
            return self._in_general_model(data, seed)
        regression, setting = self.regression(data), self.setting(data)
        posterior = self.sample(regression, setting, seed)
        return self.fitted(data, posterior, self.describe_linear_model(data, regression, setting))

    def regression(self, data: Observations) -> Regression:
        check_kept(data)
        return reduce_regression(data, self.standardize)

    def problem(self, data: Observations) -> Problem:
        options = self._model_options
        if self.family.is_gaussian:
            check_kept(data)
            if self.slopes.facts.needs_proper_sigma:
                options.setdefault("sigma_scale", float(centre_and_spread(data.y, data.weights)[2]))
        return make_problem(data, self.family, self.standardize, **options)

    def _in_general_model(self, data: Observations, seed: int) -> Fitted:
        facts, description = self.slopes.facts, self.describe()
        tails = "light" if facts.has_light_tails(description.constants) else "heavy"
        notes, problem = check_identified(data, self.family, tails), self.problem(data)
        problem = replace(problem, runs_off=bool(notes) and tails == "heavy")
        setting = self.setting(data, problem.information)
        units = f"{'standardised' if self.standardize else 'centred'} x"
        lines = self._describe_slopes(data, setting)
        if self.family.is_linear:
            units += " and y"
        else:
            units += f", with σ = {facts.sigma_by_link(self.family.link):.3g}"
            if "p0" in facts.options:
                lines.append(
                    f"and the Fisher information, {problem.information:.4g}, in place of n"
                )
        statement = [f"{description.label}, for {units}", *lines, *describe_others(problem)]
        fitted = self.fitted(data, self.sample(problem, setting, seed), statement)
        return replace(fitted, warned=notes)

    def fitted(self, data: Observations, posterior: Posterior, statement: list[str]) -> Fitted:
        learnt = self.slopes.facts.learnt(posterior.hyperparameters, int(data.shrunk.sum()))
        return replace(Fitted.posterior_mean(posterior, statement), learnt=learnt)

    def describe(self) -> Description:
        facts = self.slopes.facts
        of_family = {} if self.family.is_linear else facts.defaults_without_sigma
        constants = {**facts.defaults, **of_family, **self.options}
        return Description(facts.words.label, facts.words.statement, constants)

    def _describe_slopes(self, data: Observations, setting: Setting | OwnSetting) -> list[str]:
        lines = [*self.slopes.statement, *describe_constants(setting.options)]
        if self.grouped:
            lines.append(f"groups: {', '.join(map(str, compress(data.groups, data.shrunk)))}")
        return lines

    def describe_linear_model(
        self, data: Observations, regression: Regression, setting: Setting | OwnSetting
    ) -> list[str]:
        units, scale = (
            "standardised" if self.standardize else "centred",
            setting.sigma_scale(regression.y_sd),
        )
        return [
            f"{self.slopes.facts.words.label}, for {units} x and y",
            *self._describe_slopes(data, setting),
            *([] if data.shrunk.all() else ["kept slopes are flat"]),
            f"{f'σ ~ C⁺({scale:g})' if scale else 'p(σ²) ∝ 1/σ²'}; flat on the intercept",
        ]
