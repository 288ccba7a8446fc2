"""A chain's scores in the normal linear model.

The data are kept rotated so that the model's columns form a triangle in the first rows. Proposals
are scored from that, and an accepted one rotates the data again; all steps are orthogonal.
"""

import math
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.inference.search.problem import DEPENDENT, LinearProblem
from priorbench.inference.search.score_table import ScoreTable, score, table_for
from priorbench.numerics.elimination import add_multiple, dot
from priorbench.numerics.jit import kernel, large_kernel


class Rotations(NamedTuple):
    table: ScoreTable
    data: Floats  # one row for each candidate column, and the last for y
    starts: Integers
    model: Flags
    order: Integers  # the model's columns, in the triangle's order
    directions: Floats
    trial: Floats

    @classmethod
    def of(cls, problem: LinearProblem, model: Flags) -> "Rotations":
        """Unrotated, and for the thread that calls this."""
        widths, rows = np.diff(problem.starts), len(problem.reduced)
        parents = problem.heredity.parents
        families = [widths[[term, *parents[term]]].sum() for term in problem.heredity.interactions]
        widest = max([widths.max(), *families])
        return cls(
            table=table_for(problem),
            data=problem.reduced.T.copy(),
            starts=np.array(problem.starts),
            model=model,
            order=np.zeros(problem.p + 1, np.int64),
            directions=np.zeros((widest, rows)),
            trial=np.zeros((widest + 1, rows)),
        )


@kernel
def propose(scorer: Rotations, k: int, new_k: int, move: Integers) -> float:
    q = _proposed_q(scorer, k, move)
    return score(scorer.table, new_k, q)[0] if q >= 0.0 else -math.inf


@kernel
def accept(scorer: Rotations, k: int, move: Integers) -> None:
    for term in move:
        k = _flip(scorer, k, term)


@kernel
def _width(scorer: Rotations, term: int) -> int:
    return int(scorer.starts[term + 1] - scorer.starts[term])


@kernel
def _place(scorer: Rotations, column: int) -> int:
    place = 0
    while scorer.order[place] != column:
        place += 1
    return place


@kernel
def _orthogonalise(vectors: Floats, index: int, length: int) -> float:
    """Remove the unit vectors before `index` from that one, normalise it and return its norm."""
    vector = vectors[index, :length]
    for earlier in range(index):
        add_multiple(vector, -dot(vector, vectors[earlier]), vectors[earlier])
    norm = math.sqrt(dot(vector, vector))
    inverse = 1.0 / norm if norm > 0.0 else 0.0
    for i in range(length):
        vector[i] *= inverse
    return norm


@large_kernel
def _proposed_q(scorer: Rotations, k: int, move: Integers) -> float:
    """Q after these terms flip, or -1 if the model would be rank-deficient."""
    data, freed, added = scorer.data, 0, 0
    for term in move:
        if scorer.model[term]:
            for column in range(scorer.starts[term], scorer.starts[term + 1]):
                _free(scorer, k, column, freed)
                freed += 1
    for term in move:
        if not scorer.model[term]:
            for column in range(scorer.starts[term], scorer.starts[term + 1]):
                if _residual(scorer, k, data[column], freed, added) < DEPENDENT:
                    return -1.0
                added += 1
    norm = _residual(scorer, k, data[len(data) - 1], freed, added)
    return norm * norm


@kernel
def _free(scorer: Rotations, k: int, leaving: int, index: int) -> None:
    """Only the leaving column reaches along its row of the triangle's inverse."""
    direction, place = scorer.directions[index], _place(scorer, leaving)
    for i in range(place):
        direction[i] = 0.0
    for i in range(place, k):
        column = scorer.data[scorer.order[i]]
        direction[i] = ((i == place) - dot(direction[place:i], column[place:])) / column[i]
    _orthogonalise(scorer.directions, index, k)


@kernel
def _residual(scorer: Rotations, k: int, column: Floats, freed: int, added: int) -> float:
    """The norm of a column outside those that stay and those added so far."""
    vector, below = scorer.trial[added], column[k:]
    tail = len(below)
    for i in range(tail):
        vector[i] = below[i]
    for i in range(freed):
        vector[tail + i] = dot(column[:k], scorer.directions[i])
    return _orthogonalise(scorer.trial, added, tail + freed)


@large_kernel
def _flip(scorer: Rotations, k: int, term: int) -> int:
    """Returns the new number of columns."""
    data, order, leaving = scorer.data, scorer.order, scorer.model[term]
    scorer.model[term] = not leaving
    for index in range(_width(scorer, term) if leaving else 0):
        k -= 1
        for i in range(_place(scorer, scorer.starts[term] + index), k):
            order[i] = order[i + 1]
            upper, lower = data[order[i], i], data[order[i], i + 1]
            norm = math.sqrt(upper * upper + lower * lower)
            cosine, sine = upper / norm, lower / norm
            for j in range(len(data)):
                pair = data[j, i:]
                pair[0], pair[1] = (
                    cosine * pair[0] + sine * pair[1],
                    cosine * pair[1] - sine * pair[0],
                )
    for index in range(0 if leaving else _width(scorer, term)):
        order[k] = scorer.starts[term] + index
        below = data[order[k], k:]
        mirror = scorer.trial[0, : len(below)]
        for i in range(len(below)):
            mirror[i] = below[i]
        mirror[0] += math.copysign(math.sqrt(dot(below, below)), below[0])
        factor = -2.0 / dot(mirror, mirror)
        for j in range(len(data)):
            add_multiple(data[j, k:], factor * dot(mirror, data[j, k:]), mirror)
        k += 1
    return k


@large_kernel
def add_means(scorer: Rotations, k: int, means: Floats) -> None:
    shrinkage = score(scorer.table, k, _proposed_q(scorer, k, scorer.starts[:0]))[1]
    beta, response = scorer.trial[0], scorer.data[-1]
    for i in range(k):
        beta[i] = response[i]
    for i in range(k - 1, -1, -1):
        column = scorer.data[scorer.order[i]]
        beta[i] /= column[i]
        add_multiple(beta[:i], -beta[i], column)
        means[scorer.order[i]] += shrinkage * beta[i]
