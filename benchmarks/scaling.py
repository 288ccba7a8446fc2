"""How the cost of an iteration grows with p and with n.

python benchmarks/scaling.py
"""

import time

from shapes import problem, sparse

from priorbench.core.seeds import named_rng
from priorbench.inference.gibbs.chains import start_chains
from priorbench.inference.gibbs.running import Run
from priorbench.numerics.regression import reduce_regression
from priorbench.numerics.threads import workers


def microseconds(prior, n, p, iterations):
    train, setting = problem(sparse(n, p), prior, 1)
    regression = reduce_regression(train.x, train.y, standardize=True)
    run = Run(start_chains(regression, setting, [named_rng(1)]), p, iterations + 1)
    run.extend(1)
    started = time.process_time()
    run.extend(iterations)
    return (time.process_time() - started) / iterations * 1e6


with workers(1):
    for prior in ("lasso", "horseshoe"):
        for shapes, iterations in [
            ([(100, 500), (100, 5000)], 200),
            ([(10**4, 30), (10**5, 30)], 20000),
        ]:
            small, large = (microseconds(prior, *shape, iterations) for shape in shapes)
            print(
                f"{prior} at {shapes}: {small:,.0f} and {large:,.0f} µs, ratio {large / small:.1f}"
            )
