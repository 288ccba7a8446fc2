"""Any of the generalised linear models, in PyMC."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.posterior import Posterior, Sampling
from priorbench.inference.glm.mode import find_modes, starting_points
from priorbench.inference.glm.problem import Problem, StudentPrior
from priorbench.inference.nuts import sampler as nuts
from priorbench.numerics.pymc_bridge import pm, pt
from priorbench.priors.parts.own import OwnSetting
from priorbench.priors.parts.prior import Setting

_OUTLYING = 5.0  # a residual, over σ
_compiled: dict[Hashable, Any] = {}
Given = dict[str, Any]
# The coefficients, from the model's data and σ. Besides the fixed ones' prior, it states their own.
Statement = Callable[[Given, Any], Any]


def given_by(problem: Problem, sigma_unit: float = 1.0, **more: Any) -> Given:
    given = {"design": problem.columns.T, "y": problem.y, "weights": problem.weights, **more}
    given["scale"] = sigma_unit if problem.family.is_linear else problem.response.denominator
    given["location"] = np.append(problem.location, np.zeros(problem.fixed - 1))
    given["precisions"] = problem.precisions
    given |= {"sigma_scale": problem.sigma_scale} if problem.sigma_scale else {}
    return {name: np.array(value, float, order="C") for name, value in given.items()}


def compile_glm(problem: Problem, data: Given, key: Hashable, statement: Statement) -> Any:
    """Once for each key, family and shape of data."""
    key = key, problem.family, *((name, value.shape) for name, value in data.items())
    if key not in _compiled:
        with pm.Model() as model:
            given = {name: pm.Data(name, value, shape=value.shape) for name, value in data.items()}
            scale, sigma = given["scale"], pt.as_tensor(1.0)
            if problem.family.is_linear:
                scale = sigma = scale * pt.exp(pm.Flat("log_sigma"))
            beta = statement(given, sigma)
            each, dispersion = problem.family.in_pymc(given["y"], given["design"] @ beta, scale)
            pm.Potential("likelihood", pt.sum(given["weights"] * each))
            distances = beta[: problem.fixed] - given["location"]
            pm.Potential("fixed", -0.5 * pt.sum(given["precisions"] * distances**2))
            if "sigma_scale" in given:
                relative = dispersion / given["sigma_scale"]
                pm.Potential("of_sigma", pt.log(relative) - pt.log1p(relative**2))
            parts = [beta] if dispersion is None else [beta, dispersion[None]]
            pm.Deterministic("parameters", pt.concatenate(parts))
        _compiled[key] = nuts.compile_model(model)
    return _compiled[key]


def _run(
    problem: Problem, compiled: Any, data: Given, sampling: Sampling, seed: int, accept: float
) -> Posterior:
    def finish(values: Floats) -> Posterior:
        return problem.to_user_units(problem.layout.named(values))

    return nuts.sample_until_converged(compiled, data, sampling, seed, accept, finish)


def compile_shrunk(
    problem: Problem, key: Hashable, slopes: Callable[[Any], Any]
) -> tuple[Any, Given]:
    def statement(given: Given, sigma: Any) -> Any:
        fixed = given["location"] + pm.Flat("fixed_coefficients", shape=problem.fixed)
        return pt.concatenate([fixed, slopes(sigma)])

    data = given_by(problem, float(problem.y.std()))
    return compile_glm(problem, data, key, statement), data


def sample_built_in(problem: Problem, setting: Setting, sampling: Sampling, seed: int) -> Posterior:
    statement = setting.part("in_pymc")
    # Only one prior's constants depend on the responses, so the others compile once.
    key = repr(setting if "p0" in setting.options else replace(setting, information=0.0))
    return _sample_shrunk(
        problem, key, lambda sigma: statement(setting, sigma, False), sampling, seed
    )


def sample_own(problem: Problem, setting: OwnSetting, sampling: Sampling, seed: int) -> Posterior:
    return _sample_shrunk(problem, setting.key, setting.slopes, sampling, seed)


def _sample_shrunk(
    problem: Problem, key: Hashable, slopes: Callable[[Any], Any], sampling: Sampling, seed: int
) -> Posterior:
    """`slopes` states a shrinkage prior, given σ."""
    compiled, data = compile_shrunk(problem, key, slopes)
    if problem.family.discounts_outliers:
        # The main mode is not known in the prior's own parameters. Without the rows that it
        # discounts it is the only mode, so a short run without them finds it.
        beta, sigma = starting_points(problem, None)[0]
        usual = np.abs(problem.y - beta @ problem.columns) < _OUTLYING * sigma
        if not usual.all():
            pilot = data | {"weights": data["weights"] * usual}
            compiled = nuts.started_from_pilot(compiled, pilot, sampling, seed)
    return _run(problem, compiled, data, sampling, seed, 0.95)


def sample_independent(
    problem: Problem, prior: StudentPrior, sampling: Sampling, seed: int
) -> Posterior:
    """Under Student t priors. NUTS moves in coordinates whitened by a Laplace approximation, which
    is only a change of variables, but makes the units and offsets of the predictors irrelevant."""
    (scale, nu), size, fixed = prior, len(problem.columns), problem.fixed
    precisions = np.append(problem.precisions, np.full(size - fixed, scale**-2.0))
    mode = find_modes(problem, np.arange(size), precisions)[0]
    # A Student t with this many degrees of freedom is a normal to rounding error.
    more = {"mode": mode.beta, "root": np.linalg.inv(mode.triangle), "nu": min(nu, 1e18)}
    data = given_by(problem, mode.dispersion, inverse_scale=1 / scale, **more)

    def statement(given: Given, sigma: Any) -> Any:
        beta = given["mode"] + given["root"] @ pm.Flat("whitened", shape=size)
        squares = (beta[fixed:] * given["inverse_scale"]) ** 2
        pm.Potential("slopes", -0.5 * (given["nu"] + 1) * pt.sum(pt.log1p(squares / given["nu"])))
        return beta

    return _run(problem, compile_glm(problem, data, "t", statement), data, sampling, seed, 0.9)
