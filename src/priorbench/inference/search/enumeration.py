"""Exact enumeration of all models, in pieces of a fixed size so that cores change no result."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Flags, Floats, Integers, qr_triangle
from priorbench.core.errors import InputError
from priorbench.core.posterior import Progress
from priorbench.core.seeds import named_rng
from priorbench.inference.search.glm_problem import GlmProblem
from priorbench.inference.search.problem import (
    BEST_MODELS,
    DEPENDENT,
    SAMPLED_MODELS,
    LinearProblem,
    Problem,
    Search,
)
from priorbench.inference.search.score_table import table_for
from priorbench.inference.search.walk import FIRST_COLUMN, SHRUNK, WEIGHT, Walk, walk
from priorbench.numerics.threads import workers

_LANE_TERMS = 6
_WALKED_TERMS, _WALKED_COLUMNS = 16, 40
_FITTED_TERMS = 11
_PIECES_AT_ONCE = 256


class _Tally(NamedTuple):
    """Sums over some models, relative to exp(reference)."""

    reference: float
    joint: Floats
    sizes: Floats
    means: Floats
    best_scores: Floats
    best_codes: Integers
    sampled_codes: Integers
    models: int
    excluded: int


def enumerate_models(
    problem: Problem, seed: int, cores: int | None, progress: Progress | None
) -> Search:
    terms = problem.terms
    if terms > problem.most_enumerated:
        raise InputError(
            f"Exact search is limited to {problem.most_enumerated} terms, not {terms}. Use mcmc."
        )
    piece_size, search = _plan(problem, seed)
    pieces = 2**terms // piece_size
    rng, tally = named_rng(seed, "merge"), None
    with workers(cores) as each:
        for first in range(0, pieces, _PIECES_AT_ONCE):
            indices = np.arange(first, min(first + _PIECES_AT_ONCE, pieces))
            smallest = _decode(indices * piece_size, terms)
            batch = indices[~problem.heredity.missing(smallest).any(axis=1)].tolist()
            for piece, found in zip(batch, each(search, batch), strict=True):
                tally = found if tally is None else _merge(tally, found, rng)
                if progress:
                    progress(f"Enumerating the models of {terms} terms", (piece + 1) / pieces)
    assert tally is not None
    total, real = tally.sizes.sum(), tally.best_scores > -np.inf
    notes = []
    if tally.excluded:
        notes.append(
            f"{tally.excluded:,} of the {tally.models:,} models are rank-deficient or have as many "
            "columns as there are rows. They get no prior mass."
        )
    joint = np.minimum(tally.joint / total, 1.0)
    np.fill_diagonal(joint, problem.heredity.capped(np.diag(joint)))
    return Search(
        joint=joint,
        errors=np.zeros(terms),
        sizes=tally.sizes / total,
        means=tally.means / total,
        best=_decode(tally.best_codes[real], terms),
        probabilities=np.exp(tally.best_scores[real] - tally.reference) / total,
        sampled=_decode(tally.sampled_codes, terms),
        description=f"exact enumeration of all {tally.models:,} models",
        warnings=notes,
    )


def _plan(problem: Problem, seed: int) -> tuple[int, Callable[[int], _Tally]]:
    """How many models, with consecutive codes, make a piece; and what scores a piece."""
    terms = problem.terms
    if isinstance(problem, GlmProblem):
        size = 2 ** min(terms, _FITTED_TERMS)
        return size, partial(_fit_piece, problem, size, seed)
    assert isinstance(problem, LinearProblem)
    walked = min(max(terms - _LANE_TERMS, 0), _WALKED_TERMS)
    while problem.p - problem.starts[terms - walked] > _WALKED_COLUMNS:
        walked -= 1
    lanes = 2 ** min(terms - walked, _LANE_TERMS)
    return lanes << walked, partial(_walk_piece, problem, walked, lanes, seed)


def _encode(model: tuple[int, ...], terms: int) -> int:
    return sum(1 << (terms - 1 - term) for term in model)


def _decode(codes: Integers, terms: int) -> Flags:
    return np.asarray(codes[:, None] >> np.arange(terms - 1, -1, -1) & 1, bool)


def _fit_piece(problem: GlmProblem, size: int, seed: int, piece: int) -> _Tally:
    """In the order of a Gray code, so that each fit starts from a model that is one term away."""
    steps = np.arange(size)
    codes = piece * size + (steps ^ steps >> 1)
    codes = codes[~problem.heredity.missing(_decode(codes, problem.terms)).any(axis=1)]
    models = _decode(codes, problem.terms)
    (scores, means), sizes = problem.score(models), models.sum(axis=1)
    scores += problem.model_prior.log_probabilities(problem.terms)[sizes]
    reference = max(scores.max(), np.finfo(float).min)
    weights, best = np.exp(scores - reference), np.argsort(-scores, kind="stable")[:BEST_MODELS]
    totals = weights.cumsum()
    chances = named_rng(seed, "models", piece).random(SAMPLED_MODELS)
    return _Tally(
        reference=reference,
        joint=np.asarray(models.T * weights @ models, float),
        sizes=np.asarray(np.bincount(sizes, weights, problem.terms + 1), float),
        means=weights @ means,
        best_scores=scores[best],
        best_codes=codes[best],
        sampled_codes=codes[np.searchsorted(totals, chances * totals[-1])],
        models=len(codes),
        excluded=int(np.sum(scores == -np.inf)),
    )


def _walk_piece(problem: LinearProblem, walked: int, lanes: int, seed: int, piece: int) -> _Tally:
    """Each lane settles the leading terms in its own way, and the walk tries all of the rest."""
    leading = problem.terms - walked
    codes = (piece * lanes + np.arange(lanes)) << walked
    models = _decode(codes, problem.terms)
    settled = problem.starts[leading]
    taken, columns = problem.columns_of(models)[:, :settled], problem.p - settled
    triangles = _lane_triangles(problem, taken)
    dependent = (np.abs(np.diagonal(triangles, axis1=1, axis2=2)[:, :settled]) < DEPENDENT).any(1)
    barred = np.where(problem.heredity.missing(models).any(axis=1), -np.inf, -1.0 * dependent)
    parents = problem.heredity.parents[leading:]
    w = Walk(
        starts=np.array(problem.starts[leading:]) - settled,
        triangles=np.zeros((columns + 1, columns + 1, columns + 1, lanes)),
        barred=np.tile(barred, (columns + 1, 1)),
        parent_codes=np.array([_encode(own, problem.terms) for own in parents], np.int64),
        start_codes=codes,
        start_columns=taken.sum(axis=1),
        start_terms=models.sum(axis=1),
        log_prior=problem.model_prior.log_probabilities(problem.terms),
        sums=np.zeros((columns + 1, FIRST_COLUMN + 2 * columns, lanes)),
        joint=np.zeros((columns + 1, columns + 1, lanes)),
        by_size=np.zeros((walked + 1, lanes)),
        best_scores=np.full(BEST_MODELS, -np.inf),
        best_codes=np.zeros(BEST_MODELS, np.int64),
        sampled_codes=np.zeros(SAMPLED_MODELS, np.int64),
    )
    w.triangles[0] = triangles[:, settled:, settled:].transpose(1, 2, 0)
    reference, *counts = walk(named_rng(seed, "models", piece), table_for(problem), w)

    sums, firsts, flags = w.sums[0], w.starts[:-1], models[:, :leading].astype(float)
    inclusion, coefficients = sums[FIRST_COLUMN::2][firsts], sums[FIRST_COLUMN + 1 :: 2]
    upper = np.triu(w.joint.sum(axis=2)[np.ix_(firsts, firsts)], 1)
    joint = np.block(
        [
            [flags.T * sums[WEIGHT] @ flags, (inclusion @ flags).T],
            [inclusion @ flags, upper + upper.T + np.diag(inclusion.sum(axis=1))],
        ]
    )
    term_counts = np.arange(walked + 1)[:, None] + w.start_terms
    sizes: Any = np.bincount(term_counts.ravel(), w.by_size.ravel(), problem.terms + 1)
    rows = triangles[~dependent, :settled]
    known = np.vstack([-coefficients, sums[SHRUNK]]).T[~dependent, :, None]
    solved = np.linalg.solve(rows[..., :settled], rows[..., settled:] @ known)[..., 0]
    means = np.concatenate([(solved * taken[~dependent]).sum(axis=0), coefficients.sum(axis=1)])
    return _Tally(
        reference, joint, sizes, means, w.best_scores, w.best_codes, w.sampled_codes, *counts
    )


def _lane_triangles(problem: LinearProblem, taken: Flags) -> Floats:
    """A left-out column becomes a unit vector in a row of its own, so all lanes have one shape."""
    (lanes, settled), (rows, width) = taken.shape, problem.reduced.shape
    stacked = np.zeros((lanes, max(rows + settled, width), width))
    stacked[:, :rows] = problem.reduced
    stacked[:, :rows, :settled] *= taken[:, None, :]
    stacked[:, rows + np.arange(settled), np.arange(settled)] = ~taken
    return qr_triangle(stacked)


def _merge(first: _Tally, second: _Tally, rng: np.random.Generator) -> _Tally:
    reference = max(first.reference, second.reference)
    a, b = np.exp(first.reference - reference), np.exp(second.reference - reference)
    sizes = a * first.sizes + b * second.sizes
    scores = np.concatenate([first.best_scores, second.best_scores])
    best = np.argsort(-scores, kind="stable")[:BEST_MODELS]
    replaced = rng.random(SAMPLED_MODELS) * sizes.sum() < b * second.sizes.sum()
    return _Tally(
        reference,
        a * first.joint + b * second.joint,
        sizes,
        a * first.means + b * second.means,
        scores[best],
        np.concatenate([first.best_codes, second.best_codes])[best],
        np.where(replaced, second.sampled_codes, first.sampled_codes),
        first.models + second.models,
        first.excluded + second.excluded,
    )
