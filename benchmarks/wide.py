"""What the horseshoes cost on wide data.

    python benchmarks/wide.py [--riboflavin DATA.csv]

Every measurement is a process of its own on one core, which compiles before its clock starts.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
import warnings

import numpy as np
import pandas as pd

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


def measure(data, prior, **settings):
    command = [sys.executable, __file__, "--one", json.dumps([data, prior, settings])]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--riboflavin", help="A table whose response is y.")
    parser.add_argument("--one", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        data, prior, settings = json.loads(arguments.one)
        print(json.dumps(timed_fit(data, prior, **settings)))
        return
    for n, p, prior in GROWTH:
        found = measure((n, p), prior, max_iterations=100, chains=2)
        show({"shape": f"{n} x {p}", "prior": prior} | found)
    for seed in (1, 2, 3) if arguments.riboflavin else ():
        for prior in ("horseshoe", "regularized_horseshoe"):
            found = measure(arguments.riboflavin, prior, seed=seed)
            show({"prior": prior, "seed": seed} | found)


def show(row):
    cells = (f"{k} {v:.4g}" if isinstance(v, float) else f"{k} {v}" for k, v in row.items())
    print(*cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
