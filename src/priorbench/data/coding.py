"""Columns under which no prior can tell a level's name, the baseline, or a column's origin.

A factor of three or more levels gets a column for every level. Variables are centred before they
are multiplied, wherever the model has the lower-order terms that make this the same model. Each
such column and each of the user's is a polynomial in the variables, so one set is found from the
other by algebra. That holds for new rows too, however few the training rows are.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from priorbench.core.arrays import Floats
from priorbench.core.coding import Coding
from priorbench.numerics.scaling import centre_and_spread, far_values, half_gaps, standardised

Monomial = tuple[tuple[int, int], ...]  # sorted pairs of a variable and its level, 0 for a number
Polynomial = dict[Monomial, float]
Shape = tuple[int, ...]  # the sorted variables of a product, in which a power repeats its base


class Variable(NamedTuple):
    """A number, or a factor whose `values` are the places of its levels."""

    label: str
    values: Floats
    levels: Sequence[str] = ()


class TermAlgebra(NamedTuple):
    columns: list[Polynomial]  # the user's
    shapes: list[Shape]  # one; or one for each column of a spline


def multiply(parts: Iterable[Polynomial]) -> Polynomial:
    total: Polynomial = {(): 1.0}
    for part in parts:
        grown: Polynomial = defaultdict(float)
        for (one, a), (other, b) in product(total.items(), part.items()):
            grown[tuple(sorted(one + other))] += a * b
        total = grown
    return total


def of_levels(variable: int, weights: Floats) -> Polynomial:
    """The column that has these values at a factor's levels. The indicators sum to 1, so the first
    level's is written by way of the others."""
    steps = weights - weights[0]
    found: Polynomial = {((variable, int(k)),): steps[k] for k in np.flatnonzero(steps)}
    return found | ({(): weights[0]} if weights[0] else {})


class _Part(NamedTuple):
    """A number, or one level's indicator."""

    label: str
    polynomial: Polynomial
    values: Floats  # NaN where the value is far out
    rarity: float


class _Parts:
    def __init__(self, variables: Sequence[Variable], weights: Floats) -> None:
        self._variables, self._weights = variables, weights
        self._found: dict[tuple[int, bool], list[_Part]] = {}

    def of(self, place: int, centred: bool) -> list[_Part]:
        if (place, centred) not in self._found:
            self._found[place, centred] = list(self._each(place, centred))
        return self._found[place, centred]

    def _each(self, place: int, centred: bool) -> Iterator[_Part]:
        label, values, levels = self._variables[place]
        if not levels:
            yield self._part(label, {((place, 0),): 1.0}, values, centred)
        # Once they are centred, the indicators of two levels differ only in sign.
        for level in range(1 if centred and len(levels) == 2 else 0, len(levels)):
            indicator = of_levels(place, 1.0 * (np.arange(len(levels)) == level))
            yield self._part(f"{label}[{levels[level]}]", indicator, values == level, centred)

    def _part(self, label: str, polynomial: Polynomial, values: Any, centred: bool) -> _Part:
        column = np.asarray(values, float)[:, None]
        _, (centre,), (spread,) = standardised(column, self._weights)
        rarity = np.nan_to_num(half_gaps(column)[0] / (spread or 1.0), nan=1.0)
        usual = np.where(far_values(column, self._weights), np.nan, column)[:, 0]
        if centred:
            polynomial, usual = polynomial | {(): polynomial.get((), 0.0) - centre}, usual - centre
        return _Part(label, polynomial, usual, float(rarity))


def make_coding(
    variables: Sequence[Variable],
    terms: Sequence[TermAlgebra],
    names: Sequence[str],
    weights: Floats,
) -> Coding | None:
    """None if the user's columns will do. `names` are theirs."""
    is_factor = [bool(variable.levels) for variable in variables]

    def is_plain(shape: Shape) -> bool:
        return len(shape) == 1 and len(variables[shape[0]].levels) <= 2

    if all(is_plain(shape) for term in terms for shape in term.shapes):
        return None
    first_degree: dict[Shape, int] = {(): 0}  # of a term that spans this product
    for shape in (shape for term in terms for shape in term.shapes):
        for block in _lowered(shape, [v for v in shape if is_factor[v]]):
            first_degree[block] = min(first_degree.get(block, len(shape)), len(shape))
    parts, first = _Parts(variables, weights), 0
    made: list[_Column] = []
    for number, term in enumerate(terms):
        own = range(first, first + len(term.columns))
        first += len(own)
        if all(map(is_plain, term.shapes)):
            made += [_Column(names[j], None, j, number) for j in own]
            continue
        for place, shape in enumerate(term.shapes):
            centred = _centred(shape, is_factor, first_degree)
            for chosen in product(*(parts.of(v, v in centred) for v in shape)):
                made.append(_product(chosen, own[min(place, len(own) - 1)], number, weights))
    return Coding(
        _solve([column for term in terms for column in term.columns], made),
        names=[column.name for column in made],
        sources=np.array([column.source for column in made]),
        terms=np.array([column.term for column in made]),
        spreads=np.array([column.spread for column in made]),
        rarities=np.array([column.rarity for column in made]),
    )


class _Column(NamedTuple):
    name: str
    polynomial: Polynomial | None  # None if it is the user's column as it stands
    source: int
    term: int
    spread: float = math.nan
    rarity: float = 1.0


def _product(parts: Sequence[_Part], source: int, term: int, weights: Floats) -> _Column:
    values = np.prod([part.values for part in parts], axis=0)
    usual = ~np.isnan(values)
    spread = float(centre_and_spread(values[usual], weights[usual])[2]) if usual.any() else 0.0
    return _Column(
        ":".join(part.label for part in parts),
        multiply(part.polynomial for part in parts),
        source,
        term,
        spread=spread or math.nan,
        rarity=math.prod(part.rarity for part in parts),
    )


def _lowered(shape: Shape, removable: Iterable[int]) -> set[Shape]:
    """The products that are left when any of these variables are struck out, or none."""
    found = {shape}
    for variable in removable:
        for block in [block for block in found if variable in block]:
            place = block.index(variable)
            found.add(block[:place] + block[place + 1 :])
    return found


def _centred(shape: Shape, is_factor: Sequence[bool], first_degree: dict[Shape, int]) -> set[int]:
    """The variables that can be centred, as terms of lower degree take up all that this adds."""

    def can_centre(chosen: Sequence[int]) -> bool:
        added = _lowered(shape, [v for v in shape if v in chosen]) - {shape}
        factors = [v for v in shape if is_factor[v]]
        blocks = (block for lower in added for block in _lowered(lower, factors))
        return all(first_degree.get(block, len(shape)) < len(shape) for block in blocks)

    alone = [variable for variable in set(shape) if can_centre([variable])]
    for size in range(len(alone), 0, -1):
        # A choice between equals would depend on their order, so then it is not made.
        if len(sets := [own for own in combinations(alone, size) if can_centre(own)]) == 1:
            return set(sets[0])
    return set()


def _solve(users: Sequence[Polynomial], made: Sequence[_Column]) -> Any:
    """T, such that the user's columns times T are the sampler's, but for constants."""
    places: dict[Monomial, int] = {}

    def entries(polynomials: Iterable[Polynomial | None]) -> Any:
        found = [
            (value, places.setdefault(monomial, len(places)), column)
            for column, polynomial in enumerate(polynomials)
            for monomial, value in (polynomial or {}).items()
            if monomial and value
        ]
        values, rows, columns = np.array(found, float).reshape(-1, 3).T
        return values, (rows.astype(int), columns.astype(int))

    of_users, of_made = entries(users), entries(column.polynomial for column in made)
    given = sparse.csc_array(of_users, (len(places), len(users)))
    wanted = sparse.csc_array(of_made, (len(places), len(made)))
    plain = [j for j, column in enumerate(made) if column.polynomial is None]
    as_they_stand = sparse.csr_array(
        (np.ones(len(plain)), ([made[j].source for j in plain], plain)), (len(users), len(made))
    )
    return sparse.csr_array(_pseudo_inverse(given) @ wanted + as_they_stand)


def _pseudo_inverse(matrix: Any) -> Any:
    """By blocks of columns that share rows. Under the usual contrasts each is a single column."""
    from scipy.sparse.csgraph import connected_components

    _, blocks = connected_components(abs(matrix).T @ abs(matrix), directed=False)
    sizes, squares = np.bincount(blocks), (matrix * matrix).sum(axis=0)
    alone = (sizes[blocks] == 1) & (squares > 0)
    inverse = sparse.diags_array(alone / np.where(alone, squares, 1.0)) @ matrix.T
    for block in np.flatnonzero(sizes > 1):
        columns = np.flatnonzero(blocks == block)
        rows = np.unique(matrix[:, columns].indices)
        found = np.linalg.pinv(matrix[:, columns][rows].toarray())
        places = np.repeat(columns, len(rows)), np.tile(rows, len(columns))
        inverse = inverse + sparse.csr_array((found.ravel(), places), inverse.shape)
    return inverse
