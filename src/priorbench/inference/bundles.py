"""Columns that carry an effect between them, which none of them shows alone.

The difference of two near-copies may matter, or that of a total and its items. A sampler that frees
one slope at a time never finds such a bundle, and its chains then agree on the wrong answer. So
bundles are looked for beforehand, and chains start in them. They do not change the posterior.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.seeds import named_rng
from priorbench.inference.gibbs.swaps import find_partners

MOST_BUNDLES, LARGEST_BUNDLE = 16, 40
_LEAST_GAIN = 10.0
_CLEAR = 3.0  # standard errors
_MOST_STRONG = 60
_LIGHT_PENALTY = 1e-9  # for columns of unit length
_EXACT_OPERATIONS, _SKETCH_ROWS = 1e10, 48


class Bundle(NamedTuple):
    columns: Integers
    gain: float  # in χ²: what they explain together, beyond the sum of what each does
    slopes: Floats  # of all the columns, by least squares on these and the strong ones
    is_likely: bool  # chance alone would seldom give such a gain
    is_decisive: bool  # it outweighs what any heavy-tailed prior holds against such slopes


def starts_among(bundles: Sequence[Bundle], chains: int) -> list[Bundle | None]:
    """Where each chain starts. Unless the data leave no doubt, only half start in the best bundle,
    so that R-hat tells if the chains cannot cross."""
    if not (bundles and bundles[0].is_likely):
        return [None] * chains
    return [bundles[0] if bundles[0].is_decisive or i % 2 else None for i in range(chains)]


def find_bundles(
    design: Floats, response: Floats, leftover: float = 0.0, degrees: float = 0.0
) -> list[Bundle]:
    """The best first, among pairs of close columns and what a lightly penalised fit picks out.

    The noise's variance is 1, unless it has `degrees` of freedom. `leftover` is a sum of squares
    that no column can explain.
    """
    norms = np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    search = _Search(design / norms, response, leftover, degrees)
    candidates = [*search.best_pairs(), search.clear_in_light_fit()]
    found = (search.fitted(columns) for columns in candidates if len(columns))
    best = sorted((own for own in found if own.gain > _LEAST_GAIN), key=lambda own: -own.gain)
    return [own._replace(slopes=own.slopes / norms) for own in best[:MOST_BUNDLES]]


class _Search:
    """Of columns of unit length. It first takes out the strong ones, which show alone."""

    def __init__(self, design: Floats, response: Floats, leftover: float, degrees: float) -> None:
        self.design, self.response, self.strong = design, response, list[int]()
        rows, p = design.shape
        most = min(_MOST_STRONG, p, (degrees or rows) / 2)
        while True:
            self.residual = self._least_squares(self.strong)[1]
            squares = float(self.residual @ self.residual) + leftover
            self.noise = max(squares / (degrees - len(self.strong)), 1e-300) if degrees else 1.0
            self.scores = self.residual @ design / math.sqrt(self.noise)
            best = int(np.abs(self.scores).argmax())
            if self.scores[best] ** 2 < 2 * math.log(p) + 4 or len(self.strong) + 1 > most:
                break
            self.strong.append(best)

    def _least_squares(self, columns: Sequence[int]) -> tuple[Floats, Floats]:
        slopes = np.linalg.lstsq(self.design[:, columns], self.response, rcond=1e-8)[0]
        return np.asarray(slopes), self.response - self.design[:, columns] @ slopes

    def best_pairs(self) -> Integers:
        pairs = _close_pairs(self.design)
        overlap = np.array([self.design[:, a] @ self.design[:, b] for a, b in pairs])
        one, other = self.scores[pairs.T]
        gains = (other - overlap * one) ** 2 / np.maximum(1 - overlap**2, 1e-12) - other**2
        best = np.argsort(-gains, kind="stable")[:MOST_BUNDLES]
        return pairs[best[gains[best] > _LEAST_GAIN / 2]]

    def clear_in_light_fit(self) -> Integers:
        rows, p = self.design.shape
        if p > rows:  # it would fit anything
            return np.zeros(0, np.int64)
        values, vectors = np.linalg.eigh(self.design.T @ self.design)
        inverse = 1 / (values.clip(0) + _LIGHT_PENALTY)
        slopes = vectors @ (inverse * (self.scores @ vectors))
        errors = np.sqrt(vectors**2 @ (values.clip(0) * inverse**2))
        strengths = np.abs(slopes) / np.maximum(errors, 1e-300)
        strongest = np.argsort(-strengths, kind="stable")[:LARGEST_BUNDLE]
        return np.sort(strongest[strengths[strongest] > _CLEAR])

    def fitted(self, columns: Integers) -> Bundle:
        used, slopes = sorted({*self.strong, *columns}), np.zeros(len(self.scores))
        slopes[used], residual = self._least_squares(used)
        explained = (self.residual @ self.residual - residual @ residual) / self.noise
        gain = float(explained - np.sum(self.scores[columns] ** 2))
        of_choice = 2 * len(columns) * math.log(len(slopes))
        of_size = float(np.log1p(slopes[columns] ** 2 / self.noise).sum())
        return Bundle(
            columns,
            gain,
            slopes,
            is_likely=gain > of_choice + _LEAST_GAIN,
            is_decisive=gain > of_choice + 1.5 * of_size + _LEAST_GAIN,
        )


def _close_pairs(design: Floats) -> Integers:
    rows, p = design.shape
    if p * p * rows > _EXACT_OPERATIONS and rows > _SKETCH_ROWS:
        # A random projection keeps near-copies near, at a fraction of the cost.
        sketch = named_rng("sketch").standard_normal((_SKETCH_ROWS, rows)) @ design
        design = sketch.astype(np.float32)
    partners = find_partners(design)
    first, place = np.nonzero(np.arange(partners.column.shape[1]) < partners.number[:, None])
    return np.unique(np.sort(np.column_stack([first, partners.column[first, place]])), axis=0)
