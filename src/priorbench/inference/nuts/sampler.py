"""The one place that runs PyMC models. It hands back plain arrays under PyMC 5 and 6 alike.

Models are compiled once, by nutpie, which needs no C compiler; new data are swapped in.
"""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.posterior import Caution, Convergence, Posterior, Sampling
from priorbench.core.seeds import named_seed
from priorbench.numerics.compile_cache import sealed_files
from priorbench.numerics.diagnostics import MOST_RHAT, rhat_and_ess, unconverged_warning
from priorbench.numerics.pymc_bridge import nutpie
from priorbench.numerics.threads import resolve_cores, workers

TUNING = 1000
_FIRST_DRAWS = 1000
_PILOT_DRAWS, _PILOT_TUNING = 20, 300
_USUAL_CAP = 8000
_CAUTIOUS_ACCEPT = 0.99


class Trace(NamedTuple):
    draws: Floats  # parameter x chain x draw
    divergences: int


def compile_model(model: Any, **options: Any) -> Any:
    """Compile a model whose Deterministic named "parameters" holds everything of interest."""
    with warnings.catch_warnings(), sealed_files():
        warnings.simplefilter("ignore")
        return nutpie.compile_pymc_model(
            model, backend="numba", var_names=["parameters"], freeze_model=False, **options
        )


def draw(
    compiled: Any,
    data: Mapping[str, Any],
    draws: int,
    sampling: Sampling,
    seed: int,
    target_accept: float,
    tuning: int = TUNING,
) -> Trace:
    trace = _sample(
        compiled, data, sampling, seed, draws=draws, tune=tuning, target_accept=target_accept
    )
    values = np.moveaxis(trace["posterior"]["parameters"].to_numpy(), -1, 0)
    return Trace(np.ascontiguousarray(values), int(trace["sample_stats"]["diverging"].sum()))


def started_from_pilot(
    compiled: Any, data: Mapping[str, Any], sampling: Sampling, seed: int
) -> Any:
    """The model, with chains that start at draws of a short run on these data."""
    lengths = {"draws": _PILOT_DRAWS, "tune": _PILOT_TUNING}
    trace = _sample(
        compiled, data, sampling, named_seed(seed, "pilot"), store_unconstrained=True, **lengths
    )
    points = np.concatenate(trace["sample_stats"]["unconstrained_draw"].to_numpy())
    return replace(compiled, initial_point_func=lambda seed: points[seed % len(points)].copy())


def _sample(
    compiled: Any, data: Mapping[str, Any], sampling: Sampling, seed: int, **settings: Any
) -> Any:
    with workers(1), warnings.catch_warnings(), sealed_files():
        warnings.simplefilter("ignore")
        # When it blocks, nutpie answers Ctrl-C by returning the draws so far.
        sampler = nutpie.sample(
            compiled.with_data(**data),
            chains=sampling.chains,
            cores=resolve_cores(sampling.cores),
            seed=named_seed(seed, "nuts") // 2,
            save_warmup=False,
            progress_bar=False,
            blocking=False,
            **settings,
        )
        try:
            return sampler.wait()
        except BaseException:
            sampler.cancel()
            raise


def sample_until_converged(
    compiled: Any,
    data: Mapping[str, Any],
    sampling: Sampling,
    seed: int,
    target_accept: float,
    finish: Callable[[Floats], Posterior],
) -> Posterior:
    """Rerun with longer chains until the diagnostics pass, and with smaller steps once a
    transition diverges. `finish` gives the user's units."""
    cap = sampling.max_iterations or int(_USUAL_CAP * max(sampling.ess / 400, 1))
    length = min(max(_FIRST_DRAWS, 2 * sampling.ess // sampling.chains), cap)
    while True:
        if sampling.progress:
            sampling.progress(f"NUTS: {length:,} draws a chain", 0.0)
        trace = draw(compiled, data, length, sampling, seed, target_accept)
        posterior = finish(trace.draws)
        rhat, ess = rhat_and_ess(posterior.stacked)
        mixed = bool(rhat.max() <= MOST_RHAT and ess.min() >= sampling.ess)
        if trace.divergences and target_accept < _CAUTIOUS_ACCEPT:
            target_accept = _CAUTIOUS_ACCEPT
        elif mixed or length >= cap:
            break
        if not mixed:
            length = min(math.ceil(length * min(max(1.2 * sampling.ess / ess.min(), 2), 8)), cap)
    cautions = []
    if not mixed:
        cautions.append(
            Caution("unconverged", unconverged_warning(rhat, ess, sampling.ess, length))
        )
    if trace.divergences:
        message = (
            f"{trace.divergences:,} of {length * sampling.chains:,} transitions diverged, even "
            "with small steps, so the sampler may have missed part of the posterior."
        )
        cautions.append(Caution("divergences", message))
    convergence = Convergence(
        converged=not cautions,
        worst_rhat=rhat.max(),
        least_ess=ess.min(),
        iterations=length,
        cautions=cautions,
        divergences=trace.divergences,
    )
    return replace(posterior, convergence=convergence)
