"""Linear dependence among columns."""

import numpy as np

from priorbench.core.arrays import Flags, Floats, qr_triangle
from priorbench.core.errors import ExactFitError

# Residuals below this share of the response's norm are rounding error.
EXACT_FIT = 1e-11


def first_dependent_column(design: Floats) -> int | None:
    pivots = np.abs(np.diag(qr_triangle(design / np.linalg.norm(design, axis=0))))
    dependent = np.append(pivots < 1e-11, design.shape[1] > len(pivots))
    return int(dependent.argmax()) if dependent.any() else None


def independent_columns(design: Floats) -> Flags:
    """Those that are no combination of the columns before them."""
    wanted = np.ones(design.shape[1], bool)
    while wanted.any() and (place := first_dependent_column(design[:, wanted])) is not None:
        wanted[np.flatnonzero(wanted)[place]] = False
    return wanted


def refuse_exact_fit(
    design: Floats,
    response: Floats,
    leftover: float = 0.0,
    degrees: float = np.inf,
    negligible: float | None = None,
) -> None:
    """`leftover` is a sum of squares that no column can explain, and a `negligible` one is rounding
    error. A design whose rank reaches the `degrees` of freedom fits anything, and is let be."""
    negligible = negligible or EXACT_FIT**2 * float(response @ response)
    if leftover > negligible:
        return
    solution, _, rank, _ = np.linalg.lstsq(design, response, rcond=EXACT_FIT)
    if rank < degrees and np.sum((response - design @ solution) ** 2) <= negligible:
        raise ExactFitError(
            "The predictors fit the response exactly, so the noise level has no proper posterior. "
            "Look for a column computed from the response, or for repeated rows. With about as "
            "many predictors as rows, use a shrinkage prior."
        )
