"""A user's data under a generalised linear model."""

from dataclasses import replace

import numpy as np

from priorbench.api.request import Request
from priorbench.api.results.answer import Answer
from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, listing
from priorbench.families.parts.separation import separating_columns
from priorbench.numerics.rank import first_dependent_column
from priorbench.numerics.scaling import centre_and_spread
from priorbench.priors.parts.prior import check_options

_DEFAULTS: dict[str, dict[str, float]] = {
    "normal": {"scale": 2.5},
    "t": {"scale": 2.5, "nu": 4.0},
    "cauchy": {"scale": 2.5},
    "flat": {},
}
_DISPERSION_PRIORS = {
    "normal": "p(σ²) ∝ 1/σ²",
    "gamma": "shape ~ Exp(1)",
    "negative_binomial": "1/√size ~ Exp(1)",
}


def fit_glm(request: Request) -> Answer:
    family, y, (n, p) = request.family, request.y, request.x.shape
    scale = np.ones(n) if request.scale is None else request.scale
    flat, options = request.prior == "flat", dict(_DEFAULTS[request.prior])
    if not flat:
        options["intercept_scale"] = 10.0 if request.standardize else 1000.0
    check_options(request.prior, request.options, list(options))
    options |= request.options
    standardised, centre, spread = centre_and_spread(request.x)
    design = np.column_stack([np.ones(n), standardised])
    notes = _check_identified(request, design, scale, flat)

    # The linear predictor has the units of y under the identity link, and of 1/y under the inverse.
    origin, unit = 0.0, 1.0
    if request.standardize or flat:
        origin = float(family.linear_predictor(y.sum() / scale.sum()))
        unit = {"identity": float(centre_and_spread(y)[2]), "inverse": origin}.get(family.link, 1.0)
    else:
        design[:, 1:], centre, spread = request.x, np.zeros(p), np.ones(p)
    scales = [options.get("intercept_scale", np.inf), *[options.get("scale", np.inf)] * p]
    nu = {"cauchy": 1.0, "t": options.get("nu")}.get(request.prior) or np.inf

    from priorbench.inference.nuts.glm import CoefficientPrior, Observations, sample_glm

    prior = CoefficientPrior(
        np.append(origin, np.zeros(p)), unit * np.array(scales), np.array([np.inf, *[nu] * p])
    )
    posterior = sample_glm(
        family, Observations(design, y, scale), prior, request.sampling, request.seed
    )
    draws = posterior.draws
    draws[1 : p + 1] /= spread[:, None, None]
    draws[0] -= np.tensordot(centre, draws[1 : p + 1], 1)
    statement = ["Flat on all coefficients"]
    if not flat:
        width = unit * options["scale"]
        slopes = (
            f"N(0, {width:g}²)" if nu == np.inf else f"Student t({nu:g} df, 0, scale {width:g})"
        )
        statement = [
            f"slopes ~ {slopes}, for {'standardised' if request.standardize else 'the given'} x",
            f"intercept ~ N({origin:g}, {unit * options['intercept_scale']:g}²)"
            + " at the mean of x" * request.standardize,
        ]
    statement += [_DISPERSION_PRIORS[family.name]] if family.dispersion else []
    return Answer(replace(posterior, warnings=[*notes, *posterior.warnings]), statement)


def _check_identified(request: Request, design: Floats, scale: Floats, flat: bool) -> list[str]:
    """Refuse an improper posterior; return a warning where only the prior keeps it proper."""
    names = ["Intercept", *request.names]
    if request.family.name == "binomial" and (request.y == scale).all():
        raise InputError("Every trial is a success, so there is nothing to explain.")
    if request.family.name == "normal":
        solution = np.linalg.lstsq(design, y := centre_and_spread(request.y)[0])[0]
        if np.std(y - design @ solution) < 1e-11:
            raise InputError(
                f"The predictors can fit the response exactly, so σ has no proper posterior under "
                f"the {request.prior} prior. With this many predictors, use a shrinkage prior."
            )
    if flat and (dependent := first_dependent_column(design)) is not None:
        raise InputError(
            f"Column {names[dependent]!r} is a combination of those before it, so the flat prior "
            "has no proper posterior. Use the normal prior."
        )
    separating = [
        names[j] for j in separating_columns(request.family, design, request.y, scale) if j
    ]
    if not separating:
        return []
    cause = f"Separation: some outcomes are predicted perfectly by {listing(separating)}"
    if flat:
        raise InputError(
            f"{cause}, so the flat prior has no proper posterior. Use the normal prior."
        )
    return [f"{cause}. Only the prior limits how large these coefficients are."]
