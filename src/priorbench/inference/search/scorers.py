"""What a chain asks of its scorer. The scorer's class picks the code when the chain is compiled.

With k the current model's number of columns, and a move the terms that flip:

- propose(scorer, k, new_k, move): the log marginal likelihood after the move, up to a constant, or
  minus infinity if that model is rank-deficient;
- accept(scorer, k, move): flip these terms of the model;
- add_means(scorer, k, means): add the current model's posterior mean.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba.extending import overload

from priorbench.core.arrays import Flags
from priorbench.inference.search import glm_scorer, linear_scorer
from priorbench.inference.search.glm_problem import GlmProblem
from priorbench.inference.search.problem import LinearProblem, Problem
from priorbench.numerics.link_only import LinkOnly

Scorer = linear_scorer.Rotations | glm_scorer.Refits
_MODULES = {linear_scorer.Rotations: linear_scorer, glm_scorer.Refits: glm_scorer}


def scorers_for(problem: Problem, model: Flags) -> Callable[[], Scorer]:
    """What gives a chain its scorer for each batch of scans."""
    if isinstance(problem, LinearProblem):
        # Starting again from the data keeps rounding error from piling up.
        return partial(linear_scorer.Rotations.of, problem, model)
    assert isinstance(problem, GlmProblem)
    refits = glm_scorer.Refits.of(problem, model)
    return lambda: refits


def _by_scorer(name: str) -> Callable[..., Any]:
    def call(scorer: Scorer, *arguments: Any) -> Any:
        return getattr(_MODULES[type(scorer)], name).py_func(scorer, *arguments)

    def choose(scorer: Any, *arguments: Any) -> Callable[..., Any]:
        own = getattr(_MODULES[scorer.instance_class], name)
        return lambda scorer, *arguments: own(scorer, *arguments)

    options: Any = {
        "forceinline": True,
        "_nrt": False,
        "no_cfunc_wrapper": True,
        "pipeline_class": LinkOnly,
    }
    overload(call, jit_options=options, strict=False)(choose)
    return call


propose = _by_scorer("propose")
accept, add_means = _by_scorer("accept"), _by_scorer("add_means")
