"""Effective draws per CPU second: the compiled samplers against PyMC with nutpie.

    python benchmarks/samplers.py [--workers 2] [--out results/benchmark]

Each cell is one prior on one shape, measured in one process on one core. Finished cells are kept
in the output folder, so a stopped run resumes; delete the folder to start afresh.
"""

import argparse
import json
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from shapes import SHAPES, problem

from priorbench.core.observations import Observations
from priorbench.core.posterior import Sampling
from priorbench.core.seeds import named_rng
from priorbench.files.writing import write_text
from priorbench.inference.gibbs.chains import start_chains
from priorbench.inference.nuts import sampler as nuts
from priorbench.inference.nuts import shrinkage as pymc_engine
from priorbench.inference.running import Run
from priorbench.numerics.diagnostics import mean_error
from priorbench.numerics.regression import reduce_regression
from priorbench.numerics.threads import workers
from priorbench.priors.parts.prior import all_priors

SEEDS = (1, 2, 3)
DRAWS = 1000
# nutpie's own defaults. No very wide shape is compared, as it does not converge there in minutes.
PEER_TUNING, PEER_TARGET = 400, 0.8


def diagnose(draws):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import arviz

        ess = min(float(arviz.ess(parameter, method="bulk")) for parameter in draws)
        return ess, max(float(arviz.rhat(parameter)) for parameter in draws)


def run_ours(train, setting, seed, draws):
    """Timed from the raw data: reduction, set-up and warm-up all count."""
    started = time.process_time()
    regression = reduce_regression(Observations.of(train.x, train.y), standardize=False)
    rngs = [named_rng(seed, draws, chain) for chain in range(4)]
    run = Run(start_chains(regression, setting, rngs), regression.layout, draws)
    run.extend(draws)
    return run.values[: regression.layout.monitored], time.process_time() - started


def run_peer(train, setting, seed, centred, long_run):
    regression = reduce_regression(Observations.of(train.x, train.y), standardize=False)
    data = pymc_engine.model_data(regression, setting.sigma_scale(regression.y_sd))
    compiled = pymc_engine.compile_built_in(setting, regression.degrees, data, centred)
    sample = partial(nuts.draw, compiled, data, sampling=Sampling(cores=1), seed=seed)
    sample(draws=4, target_accept=PEER_TARGET, tuning=4)  # finishes any lazy compiling
    started = time.process_time()
    trace = sample(draws=DRAWS, target_accept=PEER_TARGET, tuning=PEER_TUNING).draws
    seconds = time.process_time() - started
    ess, rhat = diagnose(trace)
    gap = np.abs(trace.mean(axis=(1, 2)) - long_run.mean(axis=(1, 2)))
    off = float(np.max(gap / np.hypot(mean_error(trace), mean_error(long_run))))
    converged = bool(rhat <= 1.05 and off <= 5)
    return {"centred": centred, "peer": ess / seconds, "rhat": rhat, "off": off, "ok": converged}


def measure_cell(folder, cell):
    shape, prior = cell
    saved = folder / f"{shape}-{prior}.json"
    if not saved.exists():
        rows = []
        with workers(1):
            for seed in SEEDS:
                train, setting = problem(SHAPES[shape], prior, seed)
                run_ours(train, setting, seed, 4)  # compiles, or loads from the cache
                draws, seconds = run_ours(train, setting, seed, DRAWS)
                row = {"shape": shape, "prior": prior, "ours": diagnose(draws)[0] / seconds}
                long_run, _ = run_ours(train, setting, seed, 20 * DRAWS)
                peers = [run_peer(train, setting, seed, form, long_run) for form in (False, True)]
                rows.append(row | max(peers, key=lambda peer: (peer["ok"], peer["peer"])))
        write_text(saved, json.dumps(rows))
    return json.loads(saved.read_text())


def geometric_mean(values):
    return float(np.exp(np.log(values).mean()))


def report(rows):
    print("| Shape | Prior | Ours, ESS/s | Peer, ESS/s | Ratio (range over seeds) |")
    print("|---|---|--:|--:|---|")
    ratios = {}
    for (shape, prior), cell in rows.groupby(["shape", "prior"], sort=False):
        good = cell[cell["ok"].eq(True)]
        ratio = good["ours"] / good["peer"]
        if len(good):
            ratios[shape, prior] = geometric_mean(ratio)
            peer = f"{geometric_mean(good['peer']):,.0f}"
            verdict = f"{ratios[shape, prior]:.0f} ({ratio.min():.0f}–{ratio.max():.0f})"
            if len(good) < len(cell):
                verdict += f", on the {len(good)} of {len(cell)} seeds where the peer converged"
        else:
            peer = f"({geometric_mean(cell['peer'].dropna()):.2g})"
            rhat, off = cell["rhat"].min(), cell["off"].min()
            verdict = f"peer not converged: R-hat {rhat:.2f}, off by {off:.1f} SE"
        print(f"| {shape} | {prior} | {geometric_mean(cell['ours']):,.0f} | {peer} | {verdict} |")
    counted = {cell: ratio for cell, ratio in ratios.items() if cell[1] != "ridge"}
    least = min(counted, key=counted.get)
    print(
        f"\nGeometric mean over {len(counted)} cells, without ridge: "
        f"{geometric_mean(list(counted.values())):.0f}. Least: {counted[least]:.0f}, at {least}."
    )
    study = rows[rows["ok"].eq(True)]
    ratio = (1 / study["peer"]).sum() / (1 / study["ours"]).sum()
    print(f"For equal ESS in {len(study)} fits of the study, the peer takes {ratio:.0f}x as long.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--out", type=Path, default=Path("results/benchmark"))
    arguments = parser.parse_args()
    priors = [name for name in all_priors() if name != "adaptive"]  # NUTS cannot fit it
    with ProcessPoolExecutor(arguments.workers) as pool:
        cells = pool.map(partial(measure_cell, arguments.out), product(SHAPES, priors))
        report(pd.DataFrame([row for cell in cells for row in cell]))
