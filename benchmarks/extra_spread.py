"""How often a column of pure noise is selected, when pass rates vary more than the binomial allows.

python benchmarks/extra_spread.py [RUNS]

80 schools have 20 to 180 pupils each. One predictor matters and one is noise; the prior is the
default, and a slope is selected if its 95% interval excludes 0. `in silence` is selected with no
warning of overdispersion. The schools' chances vary in two ways: by the beta law that the family
assumes, and by normal noise in the log odds, which it does not. Each share has its Monte Carlo
standard error in brackets; one that is seen as 0 may still be as large as 3/RUNS.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from scipy.special import expit

import priorbench

SCHOOLS, PRECISION, NOISE_SD = 80, 6.0, 0.87  # either gives a dispersion of about 15
SPREADS = {
    "beta": lambda rng, eta: rng.beta(PRECISION * expit(eta), PRECISION * expit(-eta)),
    "normal log odds": lambda rng, eta: expit(rng.normal(eta, NOISE_SD)),
    "none": lambda rng, eta: expit(eta),
}


def schools(spread, run):
    rng = np.random.default_rng(run)
    (x, noise), pupils = rng.standard_normal((2, SCHOOLS)), rng.integers(20, 181, SCHOOLS)
    passed = rng.binomial(pupils, SPREADS[spread](rng, 0.4 + 0.7 * x))
    return pd.DataFrame({"passed": passed, "pupils": pupils, "x": x, "noise": noise})


def outcome(table, family, run):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit = priorbench.fit(
            table, response="passed", trials="pupils", family=family, seed=run, cores=1
        )
    warned = any("overdispersed" in str(warning.message) for warning in caught)
    selected = fit.selected()
    return {
        "dispersion": (fit.residuals()["pearson"] ** 2).sum() / (SCHOOLS - len(fit.names)),
        "signal selected": "x" in selected,
        "noise selected": "noise" in selected,
        "in silence": "noise" in selected and not warned,
        "warned": warned,
        "converged": fit.parts.fitted.posterior.convergence.converged,
    }


def main(runs):
    rows = {}
    for spread in SPREADS:
        for family in ("binomial", "beta_binomial"):
            found = pd.DataFrame(outcome(schools(spread, run), family, run) for run in range(runs))
            rows[spread, family] = {
                name: f"{values.mean():.3f} ({values.sem():.3f})"
                for name, values in found.astype(float).items()
            }
    print(f"{runs} runs")
    print(pd.DataFrame(rows).T.to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
