"""A study's own method."""

import numpy as np


def shrunken(x, y, rng):
    design = np.column_stack([np.ones(len(y)), x])
    return 0.9 * np.linalg.lstsq(design, y)[0]
