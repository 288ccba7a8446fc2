"""The normal linear model under a prior that needs no sampling."""

from collections.abc import Collection

from priorbench.core.errors import unknown
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.options import check_options
from priorbench.core.posterior import Posterior
from priorbench.core.seeds import named_rng
from priorbench.methods.method import Description, Method

OPTIONS = {"flat": ("sigma", "a", "b"), "nig": ("mean", "variance", "a", "b"), "g": ("g",)}
_DRAWS, _MOST_VALUES = 1000, 4_000_000


class Conjugate(Method):
    needs_predictors, takes_weights = False, True

    @property
    def known_options(self) -> Collection[str]:
        return OPTIONS[self.name]

    @property
    def needs_full_rank(self) -> bool:
        return self.name != "nig"

    def suits(self, n: int, p: int) -> bool:
        return self.name == "nig" or p < n - (self.name == "flat" and not self.options)

    def check(self, n: int, p: int) -> None:
        if strays := [option for option in self.options if option not in self.known_options]:
            raise unknown(f"{self.name} option", strays[0], self.known_options)
        scalars = {key: v for key, v in self.options.items() if key not in ("mean", "variance")}
        check_options(self.name, scalars, self.known_options)

    def estimate(self, data: Observations, seed: int) -> Fitted:
        from priorbench.inference.conjugate.priors import exact_posterior

        exact, statement = exact_posterior(self.name, self.options, data, self.standardize)
        chains = self.sampling.chains
        affordable = min(_DRAWS, _MOST_VALUES // (chains * len(exact.mean)))
        draws = exact.draw(named_rng(seed), chains, max(affordable, self.sampling.ess // chains))
        return Fitted(
            exact.to_user(exact.mean), statement, Posterior.from_stacked(draws, "sigma"), exact
        )

    def describe(self) -> Description:
        from priorbench.inference.conjugate.priors import NIG_DEFAULTS

        if self.name == "nig":
            statement = "β ~ N(mean, σ²·variance), the intercept included; σ² ~ IG(a, b)"
            return Description("Normal-inverse-gamma", statement, {**NIG_DEFAULTS, **self.options})
        if self.name == "g":
            statement = "β ~ N(0, gσ²(X'X)⁻¹), with g = n by default"
            return Description("Zellner’s g", statement, self.options)
        return Description("Flat", "Flat on all coefficients", self.options)
