"""What theory says of the robust prior, measured: its threshold, its tails and its constants."""

import math

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.inference.search.g_priors import Fixed, GPrior, Mixing, integrate, log_bayes_factor
from priorbench.inference.search.marginals import log_prior_density

Curves = list[tuple[str, str, float, float, float]]  # panel, series, x, y and its error


def log_b(mixing: Mixing, n: int, k: int, digits: Floats) -> Floats:
    """With an intercept only, at Q = 10^-digits."""
    return integrate(mixing, n, 1, k, -math.log(10) * digits)[0]


def _robust(a: float, n: int, k: int) -> Mixing:
    return GPrior("robust", {"a": a}).mixing(n, 1, k, k)


def properties() -> tuple[pd.DataFrame, Curves]:
    facts, curves = [], _constants()
    digits, k = np.arange(1.0, 13), 3
    for a in (0.5, 1.0, 2.0, 3.5):
        sizes = range(1 + k, 1 + k + 12)
        gains = [np.diff(log_b(_robust(a, n, k), n, k, np.array([100.0, 200.0])))[0] for n in sizes]
        first = next((n for n, gain in zip(sizes, gains, strict=True) if gain > 0.1), math.nan)
        facts.append(
            ("Least n with unbounded B", f"a = {a:g}, k₀ = 1, k = {k}", 1 + k + 2 * a, first)
        )
    for n, place in ((7, "one below"), (8, "at"), (9, "one above")):
        values = log_b(_robust(2.0, n, k), n, k, digits)
        curves += [
            ("threshold", f"n = {n}: {place}", *xy, 0) for xy in zip(digits, values, strict=True)
        ]
    radii = np.logspace(-1, 5, 13)
    for a in (0.5, 1.0, 2.0):
        for slopes in (1, 3):
            values = log_prior_density(_robust(a, 50, slopes), 50, slopes, radii) / math.log(10)
            exponent = (values[-2] - values[-1]) / math.log10(radii[-1] / radii[-2])
            facts.append(("Tail exponent", f"a = {a:g}, k = {slopes}", slopes + 2 * a, exponent))
            if slopes == 1:
                curves += [
                    ("tails", f"a = {a:g}", *xy, 0) for xy in zip(radii, values, strict=True)
                ]
    table = pd.DataFrame(facts, columns=["property", "setting", "theory", "measured"])
    return table.assign(passed=(table["theory"] - table["measured"]).abs() < 1e-4), curves


def _constants() -> Curves:
    """log B at n = 50 and k = 3, as one constant moves and the others stay."""
    curves: Curves = []
    ranges = {
        "a": np.logspace(-2, 1.5, 15),
        "b": np.logspace(-2, 2, 15),
        "rho": np.logspace(-1.5, 2, 15),
    }
    for name, values in ranges.items():
        for q in (0.5, 0.7, 0.9):
            for value in values:
                curves.append(
                    (name, f"Q = {q}", value, log_bayes_factor(50, 1, 3, q, **{name: value}), 0)
                )
    for g in np.logspace(0, 14, 15):
        curves.append(("vague", "vague", g, log_b(Fixed(g), 50, 3, np.array([0.3]))[0], 0))
    return curves
