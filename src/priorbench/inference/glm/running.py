"""What the two compiled samplers of a generalised linear model share: their start and their run."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice

import numpy as np

from priorbench.core.posterior import Convergence, Sampling
from priorbench.core.seeds import named_rng
from priorbench.inference.clusters.blocks import centred_by_pilot, grouping_of, start_block
from priorbench.inference.clusters.state import Block
from priorbench.inference.glm.likelihood import Rows, make_rows
from priorbench.inference.glm.problem import Problem
from priorbench.inference.running import Chain, Map, Run, run_until_converged
from priorbench.numerics.threads import workers

# Gives one chain its rows and, if the problem has random effects, those.
StartRows = Callable[[np.random.Generator], tuple[Rows, Block | None]]
# Gives a warmed-up chain for each generator.
WarmUp = Callable[[Problem, list[np.random.Generator], Map], Sequence[Chain]]


def rows_starter(problem: Problem) -> StartRows:
    if not problem.terms:
        return lambda rng: (make_rows(*problem.for_kernels), None)
    grouping = grouping_of(problem)
    return lambda rng: start_block(problem, grouping, rng)


def run_chains(
    problem: Problem, warm_up: WarmUp, operations: float, sampling: Sampling, seed: int
) -> tuple[Run, Convergence]:
    rngs: Iterator[np.random.Generator] = (named_rng(seed, "chain", chain) for chain in count())
    with workers(sampling.cores) as each:
        sampled = problem
        if problem.terms:
            sampled = centred_by_pilot(problem, lambda own: warm_up(own, [next(rngs)], each)[0])
            operations += 500.0 * sum(term.size**2 for term in problem.terms) * len(problem.y)
        chains = warm_up(sampled, [*islice(rngs, sampling.chains)], each)
        return run_until_converged(
            chains, problem.layout, operations, sampling, each, problem.to_user_units
        )
