"""The adaptive prior's speed, as ratios to its peers in the same run.

    python benchmarks/adaptive_speed.py [--parts small,wide,binary,huge] [--riboflavin DATA.csv]

Times are CPU seconds on one core, without compiling, summed over three seeds. The part `wide`
needs Rscript with BGLR.
"""

import argparse
import resource
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from priorbench.core.observations import Observations
from priorbench.core.posterior import Sampling
from priorbench.families.parts.family import Family
from priorbench.methods.registry import make_method
from priorbench.numerics.diagnostics import rhat_and_ess

SEEDS = (1, 2, 3)


def simulated(n, p, signals, family="normal"):
    rng = np.random.default_rng(1)
    x = rng.standard_normal((n, p))
    eta = 2 * x[:, :signals] @ rng.choice([-1, 1], signals) / np.sqrt(signals)
    return x, Family.named(family).simulate(rng, eta, np.ones(n), 1.0)


def timed(prior, x, y, family="normal", seeds=SEEDS):
    """The seconds, the least effective sample size, and whether every fit converged."""
    method = make_method(prior, family=Family.named(family), sampling=Sampling(cores=1))
    method.fit(Observations.of(*simulated(30, 5, 2, family)), 0)
    started = time.process_time()
    fits = [method.fit(Observations.of(x, y), seed) for seed in seeds]
    seconds = time.process_time() - started
    ess = sum(fit.posterior.convergence.least_ess for fit in fits if fit.posterior)
    return seconds, ess, all(fit.converged for fit in fits)


def against(label, peer, x, y, family="normal"):
    ours, theirs = (timed(prior, x, y, family) for prior in ("adaptive", peer))
    rates = (
        f"; ESS a second x {ours[1] / ours[0] / (theirs[1] / theirs[0]):.2g}" if theirs[1] else ""
    )
    print(
        f"{label}: {ours[0] / len(SEEDS):.3g} s a fit, {ours[0] / theirs[0]:.2g} of {peer}'s time"
        f"{rates}; converged: {ours[2]}, {theirs[2]}",
        flush=True,
    )
    return ours


def bayes_b_rate(x, y):
    """Its least effective sample size a second, in one long chain."""
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(np.column_stack([y, x])).rename(columns={0: "y"}).to_csv(
            Path(folder, "train.csv"), index=False
        )
        Path(folder, "settings.R").write_text("list(seed = 1, iterations = 20000, draws = TRUE)\n")
        command = ["Rscript", Path(__file__).with_name("bglr.R"), folder]
        seconds = float(subprocess.run(command, check=True, capture_output=True).stdout)
        draws = np.loadtxt(Path(folder, "draws.txt")).T[:, None]
    return np.nanmin(rhat_and_ess(draws)[1]) / seconds


def small():
    for n, p in [(20, 8), (200, 30), (1000, 10)]:
        against(f"{n} x {p}", "horseshoe", *simulated(n, p, 3))


def wide():
    for signals in (5, 400):
        x, y = simulated(120, 400, signals)
        seconds, ess, _ = against(f"120 x 400, {signals} signals", "cv_lasso", x, y)
        print(f"  ESS a second x {ess / seconds / bayes_b_rate(x, y):.2g} of BayesB's", flush=True)


def binary():
    data = simulated(80, 120, 5, "binomial")
    against("80 x 120, binary", "regularized_horseshoe", *data, "binomial")


def huge():
    for p in (5_000, 50_000):
        x, y = simulated(500, p, 10)
        seconds, _, converged = timed("adaptive", x, y, seeds=[1])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"500 x {p:,}: {seconds:.3g} s, converged: {converged}; peak {peak:,.0f} MB, for data "
            f"of {x.nbytes / 2**20:,.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--parts", default="small,wide,binary,huge")
    parser.add_argument("--riboflavin", help="A table whose response is y.")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in filter(None, arguments.parts.split(",")):
        {"small": small, "wide": wide, "binary": binary, "huge": huge}[part]()
    if arguments.riboflavin:
        table = pd.read_csv(arguments.riboflavin)
        x, y = table.drop(columns="y").to_numpy(), table["y"].to_numpy()
        against("Riboflavin", "regularized_horseshoe", x, y)
