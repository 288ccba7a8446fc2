"""A generalised linear model of any family, with independent priors on its coefficients."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, listing
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.methods.method import Description, Method
from priorbench.numerics.rank import first_dependent_column, refuse_exact_fit
from priorbench.numerics.scaling import centre_and_spread

DEFAULTS: dict[str, dict[str, float]] = {
    "normal": {"scale": 2.5},
    "t": {"scale": 2.5, "nu": 4.0},
    "cauchy": {"scale": 2.5},
    "flat": {},
}


class Glm(Method):
    engine, any_family, needs_predictors = "pymc", True, False

    @property
    def constants(self) -> dict[str, float]:
        intercept = {"intercept_scale": 10.0 if self.standardize else 1000.0}
        return {} if self.name == "flat" else DEFAULTS[self.name] | intercept

    @property
    def known_options(self) -> Collection[str]:
        return list(self.constants)

    @property
    def needs_full_rank(self) -> bool:
        return self.name == "flat"

    def suits(self, n: int, p: int) -> bool:
        return p < n - 1 or not (self.family.is_linear or self.name == "flat")

    def estimate(self, data: Observations, seed: int) -> Fitted:
        from priorbench.inference.nuts.glm import CoefficientPrior, sample_glm

        family, p, options = self.family, data.x.shape[1], {**self.constants, **self.options}
        x, centre, spread = centre_and_spread(data.x)
        notes = self._check_identified(data, np.column_stack([np.ones(len(x)), x]))
        # The linear predictor has the units of y under the identity link, of 1/y under the inverse.
        origin, unit = 0.0, 1.0
        if self.standardize or self.name == "flat":
            origin = float(family.linear_predictor(data.y.sum() / data.scale.sum()))
            units = {"identity": float(centre_and_spread(data.y)[2]), "inverse": origin}
            unit = units.get(family.link, 1.0)
        else:
            x, centre, spread = data.x, np.zeros(p), np.ones(p)
        scales = [options.get("intercept_scale", np.inf), *[options.get("scale", np.inf)] * p]
        nu = {"cauchy": 1.0, "t": options.get("nu")}.get(self.name) or np.inf
        prior = CoefficientPrior(
            np.append(origin, np.zeros(p)), unit * np.array(scales), np.array([np.inf, *[nu] * p])
        )
        posterior = sample_glm(family, replace(data, x=x), prior, self.sampling, seed)
        intercept, slopes = posterior["intercept"], posterior["slopes"]
        slopes /= spread[:, None, None]
        intercept -= np.tensordot(centre, slopes, 1)
        posterior = replace(posterior, warnings=[*notes, *posterior.warnings])
        return Fitted.posterior_mean(posterior, self.describe_model(options, origin, unit, nu))

    def _check_identified(self, data: Observations, design: Floats) -> list[str]:
        """Refuse an improper posterior; return a warning where only the prior keeps it proper."""
        from priorbench.families.parts.separation import separating_columns

        names, flat = ["Intercept", *data.names], self.name == "flat"
        if (self.family.extremes(data.y, data.scale) > 0).all():
            raise InputError("Every trial is a success, so there is nothing to explain.")
        if self.family.is_linear:
            refuse_exact_fit(design, centre_and_spread(data.y)[0])
        if flat and (dependent := first_dependent_column(design)) is not None:
            raise InputError(
                f"Column {names[dependent]!r} is a combination of those before it, so the flat "
                "prior has no proper posterior. Use the normal prior."
            )
        columns = separating_columns(self.family, design, data.y, data.scale)
        if not (separating := [names[j] for j in columns if j]):
            return []
        cause = f"Separation: some outcomes are predicted perfectly by {listing(separating)}"
        if flat:
            raise InputError(
                f"{cause}, so the flat prior has no proper posterior. Use the normal prior."
            )
        return [f"{cause}. Only the prior limits how large these coefficients are."]

    def describe(self) -> Description:
        label = {"t": "Student t", "flat": "Flat"}.get(self.name, self.name.capitalize())
        statement = f"Independent {label} priors on the slopes, with no shared parameter"
        return Description(f"{label} (fixed)", statement, {**self.constants, **self.options})

    def describe_model(
        self, options: dict[str, float], origin: float, unit: float, nu: float
    ) -> list[str]:
        of_dispersion = [self.family.dispersion_prior] * bool(self.family.dispersion)
        if self.name == "flat":
            return ["Flat on all coefficients", *of_dispersion]
        width = unit * options["scale"]
        law = f"N(0, {width:g}²)" if nu == np.inf else f"Student t({nu:g} df, 0, scale {width:g})"
        return [
            f"slopes ~ {law}, for {'standardised' if self.standardize else 'the given'} x",
            f"intercept ~ N({origin:g}, {unit * options['intercept_scale']:g}²)"
            + " at the mean of x" * self.standardize,
            *of_dispersion,
        ]
