"""Bias and coverage of a slope when its predictor's gaps depend on the response.

python benchmarks/imputation.py [RUNS] [CASE ...]

There are 300 rows, and the prior is flat. `x` has gaps, and is correlated with `z`, which has none.
Their slopes are 1 and 0.5. Of a factor's three levels, the last is set against the first.
Each figure is followed by its Monte Carlo error. "no gaps" fits the rows before any value is lost.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from scipy.special import expit

import priorbench
from priorbench.core.seeds import named_rng

ROWS, SLOPE, GROUPS = 300, 1.0, 50
CASES = ["normal-number", "normal-factor", "binary-number", "binary-factor", "grouped-number"]


def simulate(case: str, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """The whole table, and the rows that lose their x."""
    response, predictor = case.split("-")
    z, group = rng.normal(size=ROWS), np.arange(ROWS) % GROUPS
    noise, intercepts = rng.normal(size=ROWS), np.zeros(ROWS)
    if response == "grouped":
        noise = (noise + rng.normal(size=GROUPS)[group]) / np.sqrt(2)
        intercepts = rng.normal(size=GROUPS)[group]
    x = amount = 0.5 * z + np.sqrt(0.75) * noise
    if predictor == "factor":
        level = np.digitize(amount, [-0.43, 0.43])
        x, amount = np.array(["a", "b", "c"])[level], level / 2 - 0.5
    eta = SLOPE * amount + 0.5 * z + intercepts
    if response == "binary":
        y = (rng.random(ROWS) < expit(eta)).astype(float)
        # Gaps that depend on the outcome alone would bias only the intercept of a logistic model.
        # These depend on it together with z, and so bias the slope of z.
        chance = expit(-1.7 + 2 * (2 * y - 1) * z)
    else:
        y = eta + rng.normal(size=ROWS)
        chance = expit(-1.2 + 2 * y / y.std())
    return pd.DataFrame({"y": y, "x": x, "z": z, "g": group}), rng.random(ROWS) < chance


def one_run(case: str, run: int) -> list[dict[str, object]]:
    whole, lost = simulate(case, named_rng("imputation", case, run))
    with_gaps = whole.assign(x=whole["x"].mask(lost))
    formula = "y ~ x + z + (1 | g)" if case.startswith("grouped") else "y ~ x + z"
    slopes = {"x[T.c]" if case.endswith("factor") else "x": SLOPE, "z": 0.5}
    ways = {
        "no gaps": (whole, {}),
        "complete cases": (with_gaps, {"drop_missing": True}),
        "imputation": (with_gaps, {"impute": True}),
    }
    rows = []
    for way, (table, flags) in ways.items():
        fit = priorbench.fit(table, formula=formula, prior="flat", seed=run, cores=1, **flags)
        for name, truth in slopes.items():
            found = fit.summary().loc[name]
            rows.append(
                {
                    "slope": name[0],
                    "way": way,
                    "bias": found["mean"] - truth,
                    "coverage": found["lower"] <= truth <= found["upper"],
                    "width": found["upper"] - found["lower"],
                    "missing": lost.mean(),
                    "converged": fit.converged,
                }
            )
    return rows


def main(runs: int, cases: list[str]) -> None:
    warnings.simplefilter("ignore")
    for case in cases:
        found = pd.DataFrame([row for run in range(runs) for row in one_run(case, run)])
        print(
            f"{case}: {runs} runs, {found['missing'].mean():.0%} missing, "
            f"{found['converged'].mean():.1%} of fits converged"
        )
        for (slope, way), own in found.groupby(["slope", "way"]):
            figures = (
                f"{name} {own[name].mean():6.3f} ± {own[name].astype(float).sem():.3f}"
                for name in ("bias", "coverage", "width")
            )
            print(f"  {slope}  {way:15}", *figures, sep="  ", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200, sys.argv[2:] or CASES)
