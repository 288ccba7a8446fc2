"""The designs of the logistic regressions."""

from typing import Any

from priorbench.study.simulation.fitting.replicate import fit_roots

# The training rows and the slopes.
DESIGNS = {
    "Modest effects": (100, [1, -1, 0.5, -0.5, 0, 0, 0, 0]),
    "One huge effect": (100, [10, -1, 0.5, -0.5, 0, 0, 0, 0]),
}
WEAK, WEAK_DESIGN = "weak", (25, [3, -3, 2, *[0] * 12])
ITERATIONS = 4000
LABELS = {
    "normal": "Normal",
    "t": "Student t",
    "cauchy": "Cauchy",
    "horseshoe": "Horseshoe",
    "regularized_horseshoe": "Regularized horseshoe",
}


def fit_spec(design: str, name: str, prior: str, seed: int) -> dict[str, Any]:
    """As the simulation states a method in a condition."""
    n, beta = WEAK_DESIGN if design == WEAK else DESIGNS[design]
    sizes = {"n_train": n, "n_test": 500, "predictors": {"kind": "independent"}}
    return {
        "seed": seed,
        "condition": f"logistic {design}",
        "design": {"family": "binomial", "beta": beta, **sizes},
        "method": {"name": name, "prior": prior, "options": {}, "engine": "numba"},
        "bootstrap": None,
        "standardize": True,
        "sampling": {"max_iterations": ITERATIONS},
    }


def code_of_logistic() -> list[str]:
    return [root for prior in LABELS for root in fit_roots(fit_spec(WEAK, prior, prior, 0))]
