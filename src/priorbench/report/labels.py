"""Names as the report prints them."""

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
CALIBRATED = {"sigma": "σ", "slope": "Slope", "fit": "Fit"}
EXACT_PRIORS = {"flat": "Flat", "g": "Zellner’s g = n", "nig": "Normal-inverse-gamma"}
