"""Random intercepts against PyMC with nutpie, for agreement and for speed; and their cost at scale.

    python benchmarks/groups.py [peer] [scale]

Speed is the least ESS of the coefficients, σ and the groups' sd, per CPU second, with warm-up and
without compiling. The peer gets the better of its centred and non-centred forms.
"""

import resource
import sys
import time
import warnings

import numpy as np
import pandas as pd

import priorbench
from priorbench.families.parts.family import Family
from priorbench.numerics.diagnostics import mean_error, rhat_and_ess

NAMES = ["treated", "x1", "x2", "x3"]
FORMULA = f"y ~ {' + '.join(NAMES)} + (1 | g)"


def simulated(groups, size, family):
    rng, g = np.random.default_rng(1), np.repeat(np.arange(groups), size)
    x = np.column_stack([g % 2, rng.standard_normal((len(g), 3))])
    eta = x @ [0.5, 0.5, -0.3, 0] + 0.7 * rng.standard_normal(groups)[g]
    y = Family.named(family).simulate(rng, eta, np.ones(len(g)), 1.0)
    return pd.DataFrame(x, columns=NAMES).assign(g=g, y=y)


def ours(table, family, prior, ess):
    """The draws, as parameter x chain x draw, and the seconds."""
    settings = {"formula": FORMULA, "family": family, "prior": prior, "cores": 1}
    priorbench.fit(simulated(10, 10, family), **settings)
    started = time.process_time()
    fit = priorbench.fit(table, **settings, ess=ess)
    seconds, posterior = time.process_time() - started, fit.parts.fitted.posterior
    assert fit.converged
    return posterior.parameters, seconds


def peer(table, family, centred):
    """The model of our flat prior."""
    import nutpie
    import pymc as pm

    x, y, g = (table[name].to_numpy() for name in (NAMES, "y", "g"))
    with pm.Model() as model:
        beta = pm.Flat("beta", shape=1 + len(NAMES))
        tau = pm.HalfStudentT("tau", 3, y.std(ddof=1) if family == "normal" else 2.5)
        if centred:
            u = pm.Normal("u", 0, tau, shape=int(g.max()) + 1)
        else:
            u = tau * pm.Normal("u", shape=int(g.max()) + 1)
        eta, others = beta[0] + x @ beta[1:] + u[g], ["tau"]
        if family == "normal":
            sigma = pm.Deterministic("sigma", pm.math.exp(pm.Flat("log_sigma")))
            pm.Normal("y", eta, sigma, observed=y)
            others = ["sigma", "tau"]
        elif family == "binomial":
            pm.Bernoulli("y", logit_p=eta, observed=y)
        else:
            pm.Poisson("y", pm.math.exp(eta), observed=y)
    compiled, started = nutpie.compile_pymc_model(model), time.process_time()
    draws = nutpie.sample(compiled, chains=4, cores=1, seed=1, progress_bar=False).posterior
    seconds = time.process_time() - started
    of_beta = np.moveaxis(draws["beta"].to_numpy(), -1, 0)
    return np.vstack([of_beta, [draws[name].to_numpy() for name in others]]), seconds


def rate(draws, seconds):
    return rhat_and_ess(draws)[1].min() / seconds


def against_the_peer():
    for family in ("normal", "binomial", "poisson"):
        table = simulated(100, 10, family)
        theirs = max((peer(table, family, form) for form in (True, False)), key=lambda r: rate(*r))
        flat, default = (ours(table, family, prior, 1000) for prior in ("flat", "adaptive"))
        gaps = flat[0].mean(axis=(1, 2)) - theirs[0].mean(axis=(1, 2))
        z = np.abs(gaps / np.hypot(mean_error(flat[0]), mean_error(theirs[0]))).max()
        print(
            f"{family}, 100 groups of 10: nutpie has {rate(*theirs):.0f} ESS a second; the flat "
            f"prior x {rate(*flat) / rate(*theirs):.1f}, the default x "
            f"{rate(*default) / rate(*theirs):.1f}. Largest z between the means: {z:.1f}",
            flush=True,
        )


def at_scale():
    for groups in (1000, 10_000):
        for family in ("normal", "binomial"):
            _, seconds = ours(simulated(groups, 5, family), family, "adaptive", 400)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"{family}, {groups:,} groups of 5: {seconds:.3g} s, {peak:,.0f} MB", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or ["scale", "peer"]:
        {"peer": against_the_peer, "scale": at_scale}[part]()
