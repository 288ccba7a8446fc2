"""What each prior believes about one slope, and what it does to one observation of it."""

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.seeds import named_rng, named_seed
from priorbench.priors.parts.draws import draw_slopes
from priorbench.priors.parts.own import OwnPrior, draw_own_slopes
from priorbench.priors.parts.prior import make_setting, prior_named
from priorbench.study.config.locations import OWN
from priorbench.study.methods import Entry, own_key

_DRAWS = 400_000
_GROUP = 5
_EDGES = np.linspace(0, 6, 61)
_OBSERVED = np.linspace(0.2, 6, 30)


def _draws(entry: Entry, seed: int) -> Floats:
    prior, names = entry["prior"], (seed, "shapes", entry["name"])
    options = {} if own_key(entry) else entry["options"]
    if "code" in entry:
        own, sigmas = OwnPrior(prior, entry["code"], OWN), np.ones(_DRAWS // 4)
        return draw_own_slopes(own, options, 1, _GROUP, sigmas, named_seed(*names))
    # With n = 1 and this p0, the regularized horseshoe's global scale is 1 too.
    options = options | ({"p0": _GROUP / 2} if "p0" in prior_named(prior).options else {})
    setting = make_setting(prior, options, 1, _GROUP, [0] * _GROUP)
    return draw_slopes(named_rng(*names), setting, np.ones(_DRAWS), unit_global=True)


def prior_shapes(entries: list[Entry], seed: int) -> pd.DataFrame:
    """With σ and the global parameters at 1: β's density, and 1 - E(β | z)/z for z ~ N(β, 1)."""
    rows = []
    for entry in entries:
        prior, size = entry["name"], np.abs(_draws(entry, seed)[:, 0])
        counts, width = np.histogram(size, _EDGES)[0], 2 * len(size) * _EDGES[1]
        for middle, count in zip(_EDGES[:-1] + _EDGES[1] / 2, counts, strict=True):
            rows.append((prior, "density", middle, count / width, np.sqrt(count) / width))
        for z in _OBSERVED:
            # Each draw stands for both of its signs.
            near, far = np.exp(-0.5 * (z - size) ** 2), np.exp(-0.5 * (z + size) ** 2)
            moment, weight = size * (near - far), near + far
            mean = moment.sum() / weight.sum()
            error = np.linalg.norm(moment - mean * weight) / weight.sum()
            rows.append((prior, "shrinkage", z, 1 - mean / z, error / z))
    table = pd.DataFrame(rows, columns=["prior", "curve", "x", "y", "se"])
    return table.assign(label=table["prior"].map({e["name"]: e["label"] for e in entries}))
