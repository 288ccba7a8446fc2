"""How the priors on g are named and drawn."""

from typing import Any

from priorbench.report.style import INK

G_PRIORS = {
    "robust": "Robust",
    "g": "g = n",
    "benchmark": "Benchmark",
    "zellner_siow": "Zellner–Siow",
    "hyper_g": "Hyper-g",
    "hyper_g_n": "Hyper-g/n",
    "fixed_g": "g = 100",
    "vague": "Vague normal",
    "identity": "N(0, σ²I)",
    "unscaled": "Not scaled by σ",
}
TRUTHS = {"sparse": "Sparse truth", "no_effect": "Null truth"}
REGRESSIONS = {"binomial": "Logistic", "poisson": "Poisson"}
# Told apart by line and marker, as the colours belong to the shrinkage priors.
_LINES = {
    "robust": (INK, "-", "o"),
    "g": ("#0077BB", "--", "s"),
    "benchmark": ("#33BBEE", ":", "v"),
    "zellner_siow": ("#009988", "-.", "^"),
    "hyper_g": ("#CC3311", "--", "D"),
    "hyper_g_n": ("#EE7733", ":", "P"),
    "fixed_g": ("#999999", "-", "X"),
    "vague": ("#EE3377", "-", "x"),
}


def line_of(prior: str) -> dict[str, Any]:
    colour, line, marker = _LINES[prior]
    return {"color": colour, "linestyle": line, "marker": marker, "markersize": 3.5}
