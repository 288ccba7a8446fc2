"""A user's data under a shrinkage prior, built in or their own."""

from collections.abc import Mapping
from typing import Any

from priorbench.api.request import Request
from priorbench.api.results.answer import Answer
from priorbench.core.posterior import Posterior
from priorbench.methods.estimate import Task, run_method
from priorbench.numerics.scaling import centre_and_spread
from priorbench.priors.parts.own import load_prior
from priorbench.priors.parts.prior import about, make_setting, sigma_scale


def fit_shrinkage(request: Request) -> Answer:
    prior, (n, p) = about(request.prior), request.x.shape
    setting = make_setting(request.prior, request.options, n, p, request.groups)
    spec = {"prior": request.prior, "groups": request.groups, "engine": request.engine or "numba"}
    groups = [f"groups: {', '.join(map(str, request.groups))}"] if prior.grouped else []
    lines = [prior.statement, _constants(setting.options), *groups]
    scale = sigma_scale(setting, _y_sd(request))
    return Answer(_run(spec, request), _statement(request, prior.label, lines, scale))


def fit_own_prior(request: Request) -> Answer:
    prior = load_prior(request.prior)
    prior.check(request.options)
    posterior = _run({"prior": prior.name, "code": prior.definition}, request)
    lines = [_constants(request.options)] if request.options else []
    scale = request.options.get("sigma_scale", _y_sd(request))
    return Answer(posterior, _statement(request, prior.name, lines, scale))


def _run(spec: dict[str, Any], request: Request) -> Posterior:
    task = Task(request.x, request.y, request.standardize, request.sampling, request.seed)
    posterior = run_method(spec | {"options": request.options}, task).posterior
    assert posterior is not None
    return posterior


def _y_sd(request: Request) -> float:
    return float(centre_and_spread(request.y)[2])


def _constants(options: Mapping[str, Any]) -> str:
    return "with " + ", ".join(
        f"{key} = {value}".removesuffix(".0") for key, value in options.items()
    )


def _statement(request: Request, label: str, lines: list[str], scale: float | None) -> list[str]:
    return [
        f"{label}, for {'standardised' if request.standardize else 'centred'} x and y",
        *lines,
        f"{f'σ ~ C⁺({scale:g})' if scale else 'p(σ²) ∝ 1/σ²'}; flat on the intercept",
    ]
