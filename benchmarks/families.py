"""Effective draws per CPU second outside the normal family: our sampler against nutpie.

    python benchmarks/families.py [--workers 2] [--out results/benchmark-families]

Both fit the same model, and count their warm-up but not their compiling. The figure is the least
bulk ESS over the slopes. Finished cells are kept in the output folder, so a stopped run resumes.
"""

import argparse
import json
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer

import priorbench
from priorbench.core.observations import Observations
from priorbench.core.posterior import Sampling
from priorbench.core.seeds import named_rng
from priorbench.data.simulated.predictors import draw_predictors
from priorbench.families.parts.family import Family
from priorbench.files.writing import write_text
from priorbench.methods.registry import make_method
from priorbench.numerics.diagnostics import rhat_and_ess

FAMILIES = ("binomial", "poisson", "negative_binomial")
PRIORS = ("horseshoe", "regularized_horseshoe")
# Rows, predictors, the correlation of neighbours, and the intercept.
SHAPES = {
    "tall": (1000, 20, 0.3, 0.0),
    "collinear": (400, 30, 0.95, 0.0),
    "wide": (80, 120, 0.3, 0.0),
    "rare": (2000, 30, 0.3, -4.5),
}
PEER_TUNING, PEER_TARGET, PEER_DRAWS = 400, 0.8, 500  # the first two are nutpie's defaults


def data_for(family, shape):
    if (family, shape) == ("binomial", "collinear"):
        x, y = load_breast_cancer(return_X_y=True)
        return Observations.of(x, y.astype(float))
    (n, p, rho, intercept), rng = SHAPES.get(shape, shape), named_rng("benchmark", family, shape)
    x, beta = draw_predictors(rng, n, p, {"kind": "autoregressive", "rho": rho}), np.zeros(p)
    beta[np.linspace(0, p - 1, 5).astype(int)] = [1.0, -0.8, 0.6, 0.4, -0.2]
    eta = intercept + x @ beta * (1.0 if family == "binomial" else 0.6)
    return Observations.of(x, Family.named(family).simulate(rng, eta, 1.0, 2.0).astype(float))


def rate(slopes, seconds):
    rhat, ess = rhat_and_ess(slopes)
    return float(ess.min() / seconds), float(rhat.max())


def run_ours(data, family, prior):
    """The whole fit at default settings, with its checks of the data and of convergence."""
    method = make_method(prior, family=Family.named(family), sampling=Sampling(cores=1))
    method.fit(data_for(family, (30, 5, 0.0, 0.0)), 0)
    started = time.process_time()
    posterior = method.fit(data, 1).posterior
    return rate(posterior.slopes, time.process_time() - started)


def run_peer(data, family, prior):
    from priorbench.inference.nuts import glm, sampler

    method = make_method(prior, family=Family.named(family), engine="pymc")
    problem = method.problem(data)
    setting = method.setting(data, problem.information)
    statement = partial(setting.part("in_pymc"), setting, centred=False)
    compiled, given = glm.compile_shrunk(problem, repr(setting), statement)
    draw = partial(sampler.draw, compiled, given, sampling=Sampling(cores=1), seed=1)
    draw(draws=4, target_accept=PEER_TARGET, tuning=4)  # finishes any lazy compiling
    started = time.process_time()
    trace = draw(draws=PEER_DRAWS, target_accept=PEER_TARGET, tuning=PEER_TUNING)
    seconds = time.process_time() - started
    return *rate(trace.draws[1 : 1 + setting.p], seconds), trace.divergences


def measure_cell(folder, cell):
    family, shape, prior = cell
    saved = folder / f"{'-'.join(cell)}.json"
    if not saved.exists():
        data = data_for(family, shape)
        row = [*cell, *run_ours(data, family, prior), *run_peer(data, family, prior)]
        write_text(saved, json.dumps(row))
    return json.loads(saved.read_text())


def time_whole_fits():
    for n, p in ((200, 10), (200, 10), (100_000, 20)):
        data, started = data_for("binomial", (n, p, 0.3, 0.0)), time.perf_counter()
        fit = priorbench.fit(data.x, data.y, family="binomial", prior="horseshoe", cores=1)
        yield f"{n:,} x {p}: {time.perf_counter() - started:.2f} s, converged: {fit.converged}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--out", type=Path, default=Path("results/benchmark-families"))
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.workers) as pool:
        cells = pool.map(partial(measure_cell, arguments.out), product(FAMILIES, SHAPES, PRIORS))
        columns = ["family", "shape", "prior", "ours", "rhat", "peer", "peer_rhat", "diverged"]
        rows = pd.DataFrame(cells, columns=columns)
    rows["ratio"] = rows["ours"] / rows["peer"]
    print(rows.round(3).to_string(index=False))
    for name, some in (
        ("all", rows),
        ("with the peer's R-hat ≤ 1.05", rows.query("peer_rhat <= 1.05")),
    ):
        mean = np.exp(np.log(some["ratio"]).mean())
        print(
            f"{len(some)} cells, {name}: geometric mean {mean:.0f}, least {some['ratio'].min():.1f}"
        )
    print(*list(time_whole_fits())[1:], sep="\n")
