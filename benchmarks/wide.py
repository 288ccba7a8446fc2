"""Wide data, against the released code in the same run.

    python benchmarks/wide.py [--parts rates,growth] [--riboflavin DATA.csv]

Every measurement is a process of its own on one core, which compiles before its clock starts.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

RELEASED = "29b64f5"
ROOT = Path(__file__).parents[1]
HEAVY = ("horseshoe", "regularized_horseshoe", "student_t", "hyperlasso", "spike_slab")
# Rows, predictors, iterations a chain, and priors.
RATES = [(50, 2000, 1500, HEAVY), (100, 500, 1500, HEAVY[:2]), (40, 200, 5000, HEAVY[:2])]
RATES += [(40, 100, 5000, HEAVY[:1]), (200, 30, 20_000, HEAVY[:1])]
GROWTH = [(50, 2000, "horseshoe"), (500, 2000, "horseshoe"), (50, 20_000, "horseshoe")]
GROWTH += [(200, 20_000, "horseshoe"), (200, 20_000, "nig")]


def timed_fit(data, prior, **settings):
    import priorbench

    def simulated(n, p):
        rng = np.random.default_rng(1)
        x = rng.standard_normal((n, p))
        return x, x[:, :5] @ [3, -2, 2, 1.5, -1.5] + rng.standard_normal(n)

    warnings.simplefilter("ignore")
    priorbench.fit(*simulated(10, 60), prior=prior, max_iterations=20).summary()
    given = (pd.read_csv(data), "y") if isinstance(data, str) else simulated(*data)
    started = time.process_time()
    fit = priorbench.fit(*given, prior=prior, cores=1, **settings)
    seconds = time.process_time() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    rows = fit.summary()[1:]
    found = {
        "sigma_ess": rows["ess"].iloc[-1],
        "ess": rows["ess"].min(),
        "rhat": rows["rhat"].max(),
    }
    return found | {"seconds": seconds, "megabytes": megabytes, "converged": float(fit.converged)}


@contextmanager
def released_code():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "-q", ROOT, folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", "-q", RELEASED], check=True)
        yield Path(folder)


def run(source, *arguments):
    environment = os.environ | {"PYTHONPATH": str(source / "src"), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout


def measure(source, data, prior, **settings):
    return json.loads(run(source, __file__, "--one", json.dumps([data, prior, settings])))


def rates(released):
    for n, p, iterations, priors in RATES:
        for prior in priors:
            # An ESS out of reach makes both run for the same number of iterations.
            settings = {"max_iterations": iterations, "ess": 4 * iterations}
            old, new = (measure(source, (n, p), prior, **settings) for source in (released, ROOT))
            row = {"shape": f"{n} x {p}", "prior": prior}
            for name in ("sigma_ess", "ess"):
                before, after = old[name] / old["seconds"], new[name] / new["seconds"]
                row |= {f"{name}/s": after, f"{name} ratio": after / before}
            yield row | {"rhat then": old["rhat"], "rhat now": new["rhat"]}


def growth(_):
    for n, p, prior in GROWTH:
        found = measure(ROOT, (n, p), prior, max_iterations=100, chains=2)
        yield {"shape": f"{n} x {p}", "prior": prior} | found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--parts", default="rates,growth")
    parser.add_argument("--riboflavin", help="A table whose response is y.")
    parser.add_argument("--one", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        data, prior, settings = json.loads(arguments.one)
        print(json.dumps(timed_fit(data, prior, **settings)))
        return
    with released_code() as released:
        for part in filter(None, arguments.parts.split(",")):
            for row in {"rates": rates, "growth": growth}[part](released):
                show(row)
    for seed in (1, 2, 3) if arguments.riboflavin else ():
        for prior in HEAVY[:2]:
            found = measure(ROOT, arguments.riboflavin, prior, seed=seed)
            show({"prior": prior, "seed": seed} | found)


def show(row):
    cells = (f"{k} {v:.4g}" if isinstance(v, float) else f"{k} {v}" for k, v in row.items())
    print(*cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
