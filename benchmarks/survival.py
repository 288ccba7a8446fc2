"""What Cox's model costs under the default prior, as a ratio to the binomial on the same columns.

    python benchmarks/survival.py

Times are CPU seconds of `fit` on one core, without compiling.
"""

import time
import warnings

import numpy as np
import pandas as pd

import priorbench

SHAPES = [(1000, 20, 5), (10_000, 20, 5), (100_000, 20, 5), (200, 2000, 5), (200, 2000, 2000)]


def simulated(n, p, signals):
    """The linear predictor has an sd of 1.2, and about a third of the times are censored."""
    rng = np.random.default_rng(1)
    x = rng.standard_normal((n, p))
    times = rng.exponential(np.exp(-1.2 * x[:, :signals].sum(axis=1) / np.sqrt(signals)))
    ends = rng.exponential(2.5, n)
    table = pd.DataFrame(x).add_prefix("x")
    return table.assign(time=np.minimum(times, ends), event=times <= ends)


def timed(table, formula):
    started = time.process_time()
    fit = priorbench.fit(table, formula=formula, cores=1)
    return time.process_time() - started, "" if fit.converged else " (not converged)"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    cox, binomial = "Surv(time, event) ~ .", "event ~ . - time"
    for formula in (cox, binomial):
        timed(simulated(100, 5, 2), formula)
    for n, p, signals in SHAPES:
        (seconds, doubt), (peer, _) = (timed(simulated(n, p, signals), f) for f in (cox, binomial))
        print(
            f"{n:,} x {p:,}, {signals:,} signals: {seconds:.3g} s{doubt}, {seconds / peer:.2g} "
            "times the binomial's",
            flush=True,
        )
