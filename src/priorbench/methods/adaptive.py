"""The adaptive prior, which has samplers of its own."""

from dataclasses import replace

import numpy as np

from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.families.parts.family import reference_to
from priorbench.methods import shrinkage, shrinkage_glm
from priorbench.methods.identification import check_identified
from priorbench.priors.adaptive import latent_sd

_UNTOLD = 0.8  # the width of the share's interval, beyond which its median would mislead


def with_what_was_learnt(fitted: Fitted, p: int) -> Fitted:
    if p == 1 or not fitted.posterior:
        return fitted
    split = [fitted.posterior.hyperparameters[name] for name in ("large_count", "large_share")]
    counts, shares = np.quantile(split, [0.5, 0.05, 0.95], axis=(1, 2), method="nearest").T
    count = f"{counts[0]:,.0f} of the {p:,} slopes {'is' if counts[0] == 1 else 'are'} large"
    of_count = f"90% interval {counts[1]:,.0f} to {counts[2]:,.0f}"
    of_share = f"{shares[1]:.0%} to {shares[2]:.0%}"
    sentence = f"About {count} ({of_count}), with about {shares[0]:.0%} of the signal ({of_share})."
    if shares[2] - shares[1] > _UNTOLD:
        sentence = (
            f"The data cannot tell a few large slopes from many small ones: perhaps {count} "
            f"({of_count}), with anything from {of_share} of the signal."
        )
    return replace(fitted, learnt=sentence)


class Linear(shrinkage.BuiltIn):
    engine, part = "numba", "PRIOR"

    def estimate(self, data: Observations, seed: int) -> Fitted:
        from priorbench.inference.adaptive.linear import sample

        regression, setting = self.prepare(data)
        posterior = sample(regression, setting, self.sampling, seed)
        statement = self.describe_model(data, regression.y_sd, setting)
        return with_what_was_learnt(Fitted.posterior_mean(posterior, statement), setting.p)


class OfOtherFamilies(shrinkage_glm.OfOtherFamilies, shrinkage.BuiltIn):
    engine, part, takes_clusters = "numba", "PRIOR", True

    @property
    def code(self) -> list[str]:
        return [*super().code, reference_to(self.family.name, "KERNELS")]

    def estimate(self, data: Observations, seed: int) -> Fitted:
        from priorbench.inference.adaptive.glm import sample

        setting = self.setting(data)
        notes = check_identified(
            data, self.family, "light" if setting.options["b"] > 1 else "heavy"
        )
        problem, lines = self.problem(data), self.describe_slopes(data, setting)
        posterior = sample(problem, setting, self.sampling, seed)
        fitted = self.fitted(problem, posterior, notes, lines, latent_sd(self.family.link))
        return with_what_was_learnt(fitted, setting.p)
