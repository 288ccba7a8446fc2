"""The names that users may give. Nothing heavy is imported, so a typo is caught at once."""

from typing import Any

from priorbench.core.errors import unknown
from priorbench.priors.parts.own import is_own, load_prior
from priorbench.priors.parts.prior import catalogue

# Each prior with its options.
EXACT_PRIORS = {"flat": ("sigma", "a", "b"), "nig": ("mean", "variance", "a", "b"), "g": ("g",)}
G_PRIORS: dict[str, tuple[str, ...]] = {
    "robust": ("a", "b", "rho"),
    "g": ("g",),
    "benchmark": (),
    "zellner_siow": (),
    "hyper_g": (),
    "hyper_g_n": (),
}
GLM_PRIORS = ("normal", "t", "cauchy", "flat")
HEREDITIES = ("strong", "none")
FULL_RANK_PRIORS = ("flat", "g")
MODEL_PRIORS = ("scott_berger", "uniform", "bernoulli")
# The first link of each family is its default.
LINKS = {
    "normal": ("identity",),
    "poisson": ("log",),
    "binomial": ("logit", "probit", "cloglog"),
    "gamma": ("log", "inverse"),
    "negative_binomial": ("log",),
}


def check_prior(prior: Any) -> None:
    """Refuse a prior that `fit` does not have."""
    known = [*catalogue(), *dict.fromkeys([*EXACT_PRIORS, *GLM_PRIORS])]
    if is_own(prior):
        load_prior(prior)
    elif prior not in known:
        raise unknown("prior", prior, known)
