"""A generalised linear model under any built-in prior."""

from dataclasses import replace
from operator import methodcaller

import numpy as np

from priorbench.core.posterior import Posterior, Sampling
from priorbench.inference.glm.chains import Chain, Slopes, start_chains
from priorbench.inference.glm.curvature import curvature_at
from priorbench.inference.glm.problem import Points, Problem, StudentPrior
from priorbench.inference.glm.running import run_chains
from priorbench.inference.running import Map
from priorbench.priors import student_t
from priorbench.priors.parts import steps
from priorbench.priors.parts.prior import Setting

# After each window but the last, the chains pool what they have seen of the curvature.
_WINDOWS = (10, 20, 40, 80, 50)
_SHORT_WINDOWS = (5, 10, 15, 20)  # with many rows a coefficient, the mode's is nearly right
_MANY_ROWS = 500


def sample_shrunk(problem: Problem, setting: Setting, sampling: Sampling, seed: int) -> Posterior:
    sampler = setting.part("SAMPLER")
    sampler = sampler.otherwise if isinstance(sampler, steps.Direct) else sampler
    slopes = Slopes(sampler, sampler.constants(setting), setting.groups)
    return _sample(problem, slopes, sampling, seed)


def sample_independent(
    problem: Problem, prior: StudentPrior, sampling: Sampling, seed: int
) -> Posterior:
    update = student_t.update_locals if prior.nu < np.inf else None
    sampler = steps.Sampler(
        lambda _: [], steps.no_density, update, free_scale=False, sigma_power=-1
    )
    groups = tuple(range(len(problem.columns) - problem.fixed))
    return _sample(
        problem, Slopes(sampler, [1.0, prior.nu], groups, prior.scale**2), sampling, seed
    )


def warm_up(problem: Problem, chains: list[Chain], sampling: Sampling, each: Map = map) -> None:
    size, n = problem.columns.shape
    windows, done = _SHORT_WINDOWS if n > _MANY_ROWS * size else _WINDOWS, 0
    for length in windows:
        seen = Points.among(each(methodcaller("tune", length, 4 + done), chains), length // 4)
        done += length
        if done < sum(windows):
            curvature = curvature_at(problem, seen, chains[0].curvature.negligible)
            for chain in chains:
                chain.curvature = curvature
        if sampling.progress:
            sampling.progress("Warming up", done / sum(windows))


def _sample(problem: Problem, slopes: Slopes, sampling: Sampling, seed: int) -> Posterior:
    def warmed_up(problem: Problem, rngs: list[np.random.Generator], each: Map) -> list[Chain]:
        chains = start_chains(problem, slopes, rngs)
        warm_up(problem, chains, sampling, each)
        return chains

    size, n = problem.columns.shape
    operations = (40.0 * size + 500) * n + min(size, 3 * n) ** 3
    run, convergence = run_chains(problem, warmed_up, operations, sampling, seed)
    return replace(problem.to_user_units(run.draws), convergence=convergence)
