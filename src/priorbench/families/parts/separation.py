"""Separation: a direction in which the coefficients can grow for ever and only fit better.

Designs have the intercept first. A row's sign is that of `Family.extremes`.
"""

import numpy as np
from scipy.special import expit

from priorbench.core.arrays import Flags, Floats

_NEWTON_STEPS = 14
_MOST_ROUNDS = 50


def separating_columns(design: Floats, signs: Floats) -> list[int]:
    """Every column that separates on its own, and then small sets that separate the other rows."""
    found: set[int] = set()
    for _ in range(_MOST_ROUNDS):
        # With one kind of row left, the intercept would separate them, and the whole does not.
        if not signs.any() or (signs == signs[0]).all():
            break
        columns, predicted = _alone(design, signs)
        if not columns:
            if _has_a_minimum(design, signs) or (direction := _direction(design, signs)) is None:
                break
            columns = set(
                np.flatnonzero(np.abs(direction) > 1e-7 * np.abs(direction).max()).tolist()
            )
            predicted = design @ direction * signs > 1e-7
        found |= columns
        design, signs = design[~predicted], signs[~predicted]
    return sorted(found - {0})


def _alone(design: Floats, signs: Floats) -> tuple[set[int], Flags]:
    """The columns with a cut that has no row on its wrong side, and the rows beyond such cuts."""
    columns: set[int] = set()
    predicted = np.zeros(len(signs), bool)
    for side in (1, -1):
        low = np.max(side * design[signs <= 0], axis=0, initial=-np.inf)
        high = np.min(side * design[signs >= 0], axis=0, initial=np.inf)
        for j in np.flatnonzero(low <= high):
            beyond = side * design[:, j] != (low[j] + high[j]) / 2
            if beyond.any():
                columns.add(int(j))
                predicted |= beyond
    return columns, predicted


def _has_a_minimum(design: Floats, signs: Floats) -> bool:
    """A logistic loss has one just when there is no separation, and Newton's method shows that far
    sooner than a linear programme. False only means that it was not shown."""
    eta = np.zeros(len(signs))
    for _ in range(_NEWTON_STEPS):
        wrong = expit(-signs * eta)
        scores, weights = (
            np.where(signs, signs * wrong, -eta),
            np.where(signs, wrong * (1 - wrong), 1),
        )
        step = design @ np.linalg.lstsq(design.T * weights @ design, scores @ design, 1e-14)[0]
        eta += step
        if np.abs(step).max() < 1e-3:
            return True
    return False


def _direction(design: Floats, signs: Floats) -> Floats | None:
    """That of least L1 norm, which names few columns, by linear programming (Konis 2007)."""
    from scipy.optimize import linprog

    extreme, inside = design[signs != 0] * signs[signs != 0, None], design[signs == 0]
    # The direction is split into its two signs.
    both = np.hstack([extreme, -extreme])
    equalities = np.vstack([np.hstack([inside, -inside]), both.sum(axis=0)])
    targets = np.append(np.zeros(len(inside)), len(extreme))
    found = linprog(np.ones(both.shape[1]), -both, np.zeros(len(both)), equalities, targets)
    return np.subtract(*np.split(found.x, 2)) if found.success else None
