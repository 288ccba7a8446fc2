"""A shrinkage prior whose global parameters are held at the maximum marginal likelihood."""

from dataclasses import replace

from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Caution
from priorbench.inference.empirical import BOUNDS
from priorbench.methods.method import Description
from priorbench.methods.shrinkage import Shrinkage
from priorbench.priors.parts.prior import Setting

PREFIX = "eb_"


class EmpiricalBayes(Shrinkage):
    kind = "empirical"

    def estimate(self, data: Observations, seed: int) -> Fitted:
        from priorbench.inference.empirical.search import maximise_marginal

        regression, setting = self.regression(data), self.setting(data)
        assert isinstance(setting, Setting)
        found = maximise_marginal(regression, setting, seed)
        posterior = self.sample(regression, setting, seed, held=found.held)
        if not found.settled:
            note = "The search for the greatest marginal likelihood did not settle."
            posterior = posterior.with_cautions([Caution("unconverged", note)], fatal=True)
        pairs = zip(self.slopes.facts.tuned, found.values, strict=True)
        values = " and ".join(f"{name} = {value:.3g}" for name, value in pairs)
        bound = ", at the end of the range searched" if found.at_bound else ""
        statement = self.describe_linear_model(data, regression, setting)
        statement.append(f"Empirical Bayes holds {values}{bound}, in place of its prior")
        fitted = self.fitted(data, posterior, statement)
        return replace(fitted, at_bound=found.at_bound, tuning_error=found.tuning_error)

    def describe(self) -> Description:
        label, _, constants = super().describe()
        statement = (
            f"{label}, with {' and '.join(self.slopes.facts.tuned)} at the maximum marginal "
            f"likelihood between {BOUNDS[0]:g} and {BOUNDS[1]:,g}"
        )
        used = {key: value for key, value in constants.items() if not key.startswith("lambda")}
        return Description(f"{label} EB", statement, used)
