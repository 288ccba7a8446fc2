"""Linear dependence among columns."""

import numpy as np

from priorbench.core.arrays import Floats, qr_triangle


def first_dependent_column(design: Floats) -> int | None:
    pivots = np.abs(np.diag(qr_triangle(design / np.linalg.norm(design, axis=0))))
    dependent = np.append(pivots < 1e-11, design.shape[1] > len(pivots))
    return int(dependent.argmax()) if dependent.any() else None
