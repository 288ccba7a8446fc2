"""How often `performance()`'s estimate ± 1.96 SE holds the fitted model's value on new rows.

python benchmarks/performance_errors.py [RUNS]

With 120 rows. The true value is measured on 20,000 new ones. A calibration slope counts only in
the runs that give one, whose share is printed as `slopes`.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import priorbench
from priorbench.core.posterior import pooled
from priorbench.core.response import Response
from priorbench.families.parts.family import Family

ROWS, NEW_ROWS = 120, 20_000
# The family, the prior, the predictors, the first one's slope, and any folds in place of PSIS-LOO.
CASES = [
    *(("binomial", "regularized_horseshoe", 5, slope, None) for slope in (0, 0.3, 1)),
    ("binomial", "regularized_horseshoe", 20, 0.3, None),
    ("binomial", "normal", 1, 0, None),
    ("binomial", "normal", 5, 0, None),
    ("binomial", "normal", 5, 0.3, None),
    ("binomial", "normal", 5, 0, 5),
    *(("normal", "horseshoe", 5, slope, None) for slope in (0, 0.2, 1)),
]


def true_values(family, fit, x, y):
    draws = fit.parts.fitted.posterior.thinned_to(100)
    beta = pooled(draws.coefficients)
    # The mean is exact; only the spread about it comes from the thinned draws.
    beta = beta - beta.mean(axis=1, keepdims=True) + fit.parts.fitted.coefficients[:, None]
    eta = beta[0] + x @ beta[1:]
    mean = family.rate(eta).mean(axis=1)
    density = np.exp(family.log_likelihood(Response.of(y[:, None]), eta, draws.dispersions))
    found, mse = {"log_score": np.log(density.mean(axis=1)).mean()}, np.mean((y - mean) ** 2)
    if family.is_linear:
        return found | {"rmse": mse**0.5, "r2": 1 - mse / y.var()}
    odds = family.linear_predictor(mean)[:, None]
    slope = LogisticRegression(C=1e12).fit((odds - odds.mean()) / odds.std(), y).coef_.item()
    slope /= odds.std()
    return found | {"auc": roc_auc_score(y, mean), "brier": mse, "calibration_slope": slope}


def covered(name, prior, p, slope, folds, run):
    rng, family = np.random.default_rng(run), Family.named(name)
    x = rng.standard_normal((ROWS + NEW_ROWS, p))
    y = family.simulate(rng, slope * x[:, 0], np.ones(len(x)), 1.0)
    fit = priorbench.fit(x[:ROWS], y[:ROWS], family=name, prior=prior, seed=run, cores=1)
    found = fit.performance(folds)
    gaps = found["estimate"] - pd.Series(true_values(family, fit, x[ROWS:], y[ROWS:]))
    return (gaps.abs() <= 1.96 * found["se"]).astype(float).where(found["estimate"].notna())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    for case in CASES:
        table = pd.DataFrame([covered(*case, run) for run in range(runs)])
        cells = [f"{key} {table[key].mean():.0%} ({table[key].sem():.1%})" for key in table]
        if "calibration_slope" in table:
            cells.append(f"slopes {table['calibration_slope'].notna().mean():.0%}")
        print(*case, "|", ", ".join(cells), flush=True)
