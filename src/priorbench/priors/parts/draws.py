"""Draws from the built-in priors, straight from their definitions, sharing nothing with the
samplers that calibration checks against them."""

from collections.abc import Callable

import numpy as np
from scipy import stats

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.priors.parts.prior import Setting


def draw_slopes(
    rng: np.random.Generator, setting: Setting, sigmas: Floats, unit_global: bool = False
) -> Floats:
    """One row of slopes for each σ. `unit_global` fixes each λ at its prior median."""
    options, sigma = setting.options, sigmas[:, None]
    one, each = sigma.shape, (len(sigma), setting.p)

    def half_cauchy(shape: tuple[int, ...]) -> Floats:
        return np.abs(rng.standard_cauchy(shape))

    def overall(option: str = "lambda_scale") -> Floats:
        return options[option] * (np.ones(one) if unit_global else half_cauchy(one))

    def inverse_gamma(shape: tuple[int, ...], scale: float = 1.0) -> Floats:
        return options["nu"] * scale**2 / rng.chisquare(options["nu"], shape)

    def group_lasso() -> Floats:
        sizes = np.bincount(setting.groups)
        mixing = rng.gamma((sizes + 1) / 2, 2.0, (len(sigma), len(sizes)))
        return mixing[:, setting.groups] * (sigma / overall()) ** 2

    def regularized_horseshoe() -> Floats:
        guess = options["p0"] / (setting.p - options["p0"]) / np.sqrt(setting.n)
        uncapped = (sigma * guess * overall() * half_cauchy(each)) ** 2
        return 1 / (1 / uncapped + 1 / inverse_gamma(one, options["s"]))

    if setting.name == "elastic_net":
        first, second = overall("lambda1_scale"), overall("lambda2_scale")
        theta = first / (2 * sigma * np.sqrt(second))
        # |β| is a normal's excess over θ; far out, that is exponential to rounding error.
        near = np.minimum(theta, 1e4)
        excess = stats.truncnorm.rvs(near, np.inf, size=each, random_state=rng) - near
        return np.asarray(
            rng.choice([-1, 1], each) * excess * near / theta * sigma / np.sqrt(second)
        )
    variances: dict[str, Callable[[], Floats]] = {
        "ridge": lambda: sigma**2 / overall(),
        "student_t": lambda: sigma**2 * inverse_gamma(each) / overall(),
        "lasso": lambda: (sigma / overall()) ** 2 * rng.exponential(2.0, each),
        "group_lasso": group_lasso,
        "hyperlasso": lambda: rng.exponential(1 / rng.gamma(options["nu"], overall() ** 2, each)),
        "horseshoe": lambda: (sigma * overall() * half_cauchy(each)) ** 2,
        "regularized_horseshoe": regularized_horseshoe,
        "spike_slab": lambda: np.where(
            rng.random(each) < options["inclusion"],
            inverse_gamma(each, options["s"]),
            options["spike_variance"],
        ),
    }
    if setting.name not in variances:
        raise InputError(f"There is no way to draw from the {setting.name} prior.")
    return np.sqrt(variances[setting.name]()) * rng.standard_normal(each)
