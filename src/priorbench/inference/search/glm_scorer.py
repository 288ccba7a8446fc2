"""A chain's scores for a binomial or Poisson response.

A proposal is fitted from the coefficients of the current model. A chain proposes the same models
again and again, so their scores are remembered, in a table in which the newer replaces the older.
"""

import math
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.core.seeds import named_rng
from priorbench.inference.search.glm_fit import Data, Work, add_mean, fit_model, keep_coefficients
from priorbench.inference.search.glm_problem import GlmProblem
from priorbench.numerics.jit import kernel, large_kernel

_SLOTS = 2**20


class Refits(NamedTuple):
    data: Data
    work: Work
    starts: Integers
    model: Flags
    taken: Flags  # the columns of the model to fit
    start: Floats
    term_keys: Integers  # random; a model's key is the exclusive or of its terms', and the last
    keys: Integers
    scores: Floats
    fitted: Integers  # the key and the width of the model that `work` describes

    @classmethod
    def of(cls, problem: GlmProblem, model: Flags) -> "Refits":
        return cls(
            data=problem.data,
            work=problem.new_work(),
            starts=np.array(problem.starts),
            model=model,
            taken=np.zeros(problem.p, bool),
            start=np.zeros(problem.mean_count),
            term_keys=named_rng(0, "model keys").integers(1, 2**63, problem.terms + 1),
            keys=np.zeros(_SLOTS, np.int64),
            scores=np.zeros(_SLOTS),
            fitted=np.zeros(2, np.int64),
        )


@large_kernel
def propose(scorer: Refits, k: int, new_k: int, move: Integers) -> float:
    key = _key_after(scorer, move)
    slot = key % _SLOTS
    if scorer.keys[slot] != key:
        _take(scorer, move)
        found = fit_model(scorer.data, scorer.work, scorer.taken, scorer.start)
        scorer.keys[slot], scorer.scores[slot] = key, found.log_marginal
        scorer.fitted[0] = key if found.log_marginal > -math.inf else 0
        scorer.fitted[1] = found.width
    return float(scorer.scores[slot])


@kernel
def accept(scorer: Refits, k: int, move: Integers) -> None:
    if _key_after(scorer, move) == scorer.fitted[0]:
        keep_coefficients(scorer.work, scorer.fitted[1], scorer.start)
    for term in move:
        scorer.model[term] = not scorer.model[term]


@large_kernel
def add_means(scorer: Refits, k: int, means: Floats) -> None:
    _take(scorer, scorer.starts[:0])
    found = fit_model(scorer.data, scorer.work, scorer.taken, scorer.start)
    scorer.fitted[0] = 0
    keep_coefficients(scorer.work, found.width, scorer.start)
    add_mean(scorer.data, scorer.work, found, means)


@kernel
def _key_after(scorer: Refits, move: Integers) -> int:
    key = scorer.term_keys[len(scorer.model)]
    for term in range(len(scorer.model)):
        key ^= scorer.term_keys[term] if scorer.model[term] else 0
    for term in move:
        key ^= scorer.term_keys[term]
    return int(key)


@kernel
def _take(scorer: Refits, move: Integers) -> None:
    for term in range(len(scorer.model)):
        inside = scorer.model[term]
        for moved in move:
            inside ^= moved == term
        for column in range(scorer.starts[term], scorer.starts[term + 1]):
            scorer.taken[column] = inside
