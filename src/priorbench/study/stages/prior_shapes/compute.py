"""What each prior believes about one slope, and what it does to one observation of it."""

import numpy as np
import pandas as pd

from priorbench.core.seeds import named_rng
from priorbench.priors.parts.draws import draw_slopes
from priorbench.priors.parts.prior import make_setting, prior_named

_DRAWS = 400_000
_GROUP = 5
_EDGES = np.linspace(0, 6, 61)
_OBSERVED = np.linspace(0.2, 6, 30)


def prior_shapes(priors: list[str], seed: int) -> pd.DataFrame:
    """With σ and the global parameters at 1: β's density, and 1 - E(β | z)/z for z ~ N(β, 1)."""
    rows = []
    for prior in priors:
        # With n = 1 and this p0, the regularized horseshoe's global scale is 1 too.
        options = {"p0": _GROUP / 2} if "p0" in prior_named(prior).options else {}
        setting = make_setting(prior, options, 1, _GROUP, [0] * _GROUP)
        rng = named_rng(seed, "shapes", prior)
        size = np.abs(draw_slopes(rng, setting, np.ones(_DRAWS), unit_global=True)[:, 0])
        counts, width = np.histogram(size, _EDGES)[0], 2 * _DRAWS * _EDGES[1]
        for middle, count in zip(_EDGES[:-1] + _EDGES[1] / 2, counts, strict=True):
            rows.append((prior, "density", middle, count / width, np.sqrt(count) / width))
        for z in _OBSERVED:
            # Each draw stands for both of its signs.
            near, far = np.exp(-0.5 * (z - size) ** 2), np.exp(-0.5 * (z + size) ** 2)
            moment, weight = size * (near - far), near + far
            mean = moment.sum() / weight.sum()
            error = np.linalg.norm(moment - mean * weight) / weight.sum()
            rows.append((prior, "shrinkage", z, 1 - mean / z, error / z))
    return pd.DataFrame(rows, columns=["prior", "curve", "x", "y", "se"])
