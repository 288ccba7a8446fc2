"""Separation: a direction in which the coefficients can grow for ever and only fit better."""

import numpy as np
from scipy.optimize import linprog

from priorbench.core.arrays import Floats
from priorbench.families.parts.family import Family


def separating_columns(family: Family, design: Floats, y: Floats, scale: Floats) -> list[int]:
    """The columns of such a direction, if there is one, by linear programming (Konis 2007)."""
    signs = family.extremes(y, scale)
    extreme, inside = design[signs != 0] * signs[signs != 0, None], design[signs == 0]
    if not len(extreme) or np.linalg.matrix_rank(inside) == design.shape[1]:
        return []
    # The direction of least L1 norm names few columns. It is split into its two signs.
    both = np.hstack([extreme, -extreme])
    equalities = np.vstack([np.hstack([inside, -inside]), both.sum(axis=0)])
    targets = np.append(np.zeros(len(inside)), len(extreme))
    found = linprog(np.ones(both.shape[1]), -both, np.zeros(len(both)), equalities, targets)
    if not found.success:
        return []
    direction = np.abs(np.subtract(*np.split(found.x, 2)))
    return np.flatnonzero(direction > 1e-7 * direction.max()).tolist()
