"""True slopes: a list, or a pattern. All but `random` follow Hastie, Tibshirani and Tibshirani
(2020)."""

from typing import Any

import numpy as np

from priorbench.core.arrays import Floats


def true_slopes(spec: Any, rng: np.random.Generator) -> Floats:
    if not isinstance(spec, dict):
        return np.array(spec, float)
    pattern, p, signals = spec["pattern"], spec["p"], spec["signals"]
    beta = np.zeros(p)
    if pattern == "spaced":
        beta[np.round(np.linspace(1, p, signals)).astype(int) - 1] = 1.0
    elif pattern == "random":
        sizes = (
            rng.standard_t(spec["df"], signals) if "df" in spec else rng.standard_normal(signals)
        )
        beta[rng.choice(p, signals, replace=False)] = sizes
    else:
        beta[:signals] = np.linspace(10, 0.5, signals) if pattern == "linear" else 1.0
    if pattern == "decaying":
        beta[signals:] = 0.5 ** np.arange(1.0, p - signals + 1)
    return float(spec.get("size", 1)) * beta
