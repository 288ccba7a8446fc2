"""The names that `select` takes. Nothing heavy is imported, so a typo is caught at once."""

# Each prior with its options.
G_PRIORS: dict[str, tuple[str, ...]] = {
    "robust": ("a", "b", "rho"),
    "g": ("g",),
    "benchmark": (),
    "zellner_siow": (),
    "hyper_g": (),
    "hyper_g_n": (),
}
FAMILIES = ("normal", "binomial", "poisson")
MODEL_PRIORS = ("scott_berger", "uniform", "bernoulli")
HEREDITIES = ("strong", "none")
