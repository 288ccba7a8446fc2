"""Models per second of exact enumeration, against one LAPACK least-squares solve for each model.

python benchmarks/enumeration.py
"""

import resource
import time

import numpy as np

import priorbench
from priorbench.numerics.threads import workers

N, P, BASELINE_MODELS = 178, 27, 20_000

rng = np.random.default_rng(1)
x = rng.standard_normal((N, P)) + rng.standard_normal((N, 1))
y = x[:, :5] @ [1, -1, 0.5, 0.3, 0.2] + 2 * rng.standard_normal(N)
priorbench.select(x[:, :8], y, cores=1)  # compiles, or loads from the cache

with workers(1):
    started = time.process_time()
    for model in rng.random((BASELINE_MODELS, P)) < 0.5:
        np.linalg.lstsq(x[:, model], y)
    baseline = BASELINE_MODELS / (time.process_time() - started)

started = time.process_time()
priorbench.select(x, y, search="exact", cores=1)
ours = 2**P / (time.process_time() - started)
megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(
    f"p = {P}: {ours:,.0f} models/s against {baseline:,.0f}, {ours / baseline:,.0f} times as many"
)
print(f"Peak memory: {megabytes:.0f} MB")
