"""Names for the array types used throughout, and a typed QR."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def qr_triangle(matrix: Floats) -> Floats:
    """R of the QR decomposition, of each matrix if they are stacked."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))
