"""Fit a shrinkage prior by NUTS."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.core.options import check_options
from priorbench.core.posterior import Posterior, Sampling
from priorbench.core.seeds import named_rng
from priorbench.inference.nuts import sampler as nuts
from priorbench.numerics.pymc_bridge import pm, pt
from priorbench.numerics.regression import Regression
from priorbench.priors.parts.own import OwnSetting
from priorbench.priors.parts.prior import Setting

# The funnels of shrinkage priors need small steps.
TARGET_ACCEPT = 0.95
_compiled: dict[object, Any] = {}


def model_data(regression: Regression, scale_of_sigma: float | None) -> dict[str, Any]:
    data = {
        "design": regression.design,
        "response": regression.response,
        "leftover": np.array(regression.leftover),
    }
    if scale_of_sigma:
        data["sigma_scale"] = np.array(scale_of_sigma / regression.y_unit)
    return data


def compile_regression(
    key: Hashable, slopes: Callable[[Any], Any], degrees: float, data: dict[str, Any]
) -> Any:
    """Compile the model with these slopes, once for each key and shape of data."""
    key = (key, degrees, data["design"].shape, *sorted(data))
    if key not in _compiled:
        with pm.Model() as model:
            given = {name: pm.Data(name, value, shape=value.shape) for name, value in data.items()}
            if "sigma_scale" in given:
                sigma = given["sigma_scale"] * pm.HalfCauchy("relative_sigma", 1.0)
            else:
                sigma = pt.exp(pm.Flat("log_sigma"))
            beta = slopes(sigma)
            misfit = pt.sum((given["response"] - given["design"] @ beta) ** 2) + given["leftover"]
            pm.Potential("likelihood", -degrees * pt.log(sigma) - misfit / (2 * sigma**2))
            pm.Deterministic("parameters", pt.concatenate([beta, sigma[None]]))
        _compiled[key] = nuts.compile_model(model)
    return _compiled[key]


def compile_built_in(setting: Setting, degrees: float, data: dict[str, Any], centred: bool) -> Any:
    statement = setting.part("in_pymc")
    return compile_regression(
        repr((setting, centred)), lambda sigma: statement(setting, sigma, centred), degrees, data
    )


def run(
    compiled: Any, data: dict[str, Any], regression: Regression, sampling: Sampling, seed: int
) -> Posterior:
    def finish(values: Floats) -> Posterior:
        draws = regression.layout.named(values)
        return regression.to_user_units(draws, named_rng(seed, "intercept"))

    return nuts.sample_until_converged(compiled, data, sampling, seed, TARGET_ACCEPT, finish)


def sample(regression: Regression, setting: Setting, sampling: Sampling, seed: int) -> Posterior:
    data = model_data(regression, setting.sigma_scale(regression.y_sd))
    return run(
        compile_built_in(setting, regression.degrees, data, centred=False),
        data,
        regression,
        sampling,
        seed,
    )


def sample_own(
    regression: Regression, setting: OwnSetting, sampling: Sampling, seed: int
) -> Posterior:
    prior, scale = setting.prior, setting.sigma_scale(regression.y_sd)
    check_options(prior.name, {"sigma_scale": scale}, ["sigma_scale"])
    data = model_data(regression, scale)
    try:
        compiled = compile_regression(setting.key, setting.slopes, regression.degrees, data)
        return run(compiled, data, regression, sampling, seed)
    except InputError:
        raise
    except (ValueError, RuntimeError, TypeError, NotImplementedError) as error:
        raise InputError(f"NUTS cannot sample {prior}: {str(error).splitlines()[0]}") from error
