"""Random effects against PyMC with nutpie, for agreement and for speed; and their cost at scale.

    python benchmarks/groups.py [peer] [scale]

Speed is the least ESS of the coefficients, σ and the groups' sds and correlation, per CPU second,
with warm-up and without compiling. The peer gets the better of its centred and non-centred forms.
"""

import resource
import sys
import time
import warnings
from itertools import product

import numpy as np
import pandas as pd

import priorbench
from priorbench.families.parts.family import Family
from priorbench.numerics.diagnostics import mean_error, rhat_and_ess

NAMES = ["treated", "x1", "x2", "x3"]
TERMS = {False: "(1 | g)", True: "(1 + x1 | g)"}  # by whether a slope varies


def visits(rng, family, slope_sd):
    """The generator of random_slopes.yaml: 30 patients, each seen 8 times."""
    patient, week = np.repeat(np.arange(30), 8), np.tile(np.arange(8) - 3.5, 30)
    x = rng.standard_normal((240, 3))
    eta = rng.standard_normal(30)[patient] + rng.normal(0.3, slope_sd, 30)[patient] * week
    y = Family.named(family).simulate(rng, eta + 0.5 * x[:, 0], np.ones(240), 1.0)
    table = pd.DataFrame(x).add_prefix("x").assign(y=y, week=week, patient=patient)
    return {"table": table, "truth": {"week": 0.3}}


def simulated(groups, size, family, slopes):
    rng, g = np.random.default_rng(1), np.repeat(np.arange(groups), size)
    x = np.column_stack([g % 2, rng.standard_normal((len(g), 3))])
    eta = x @ [0.5, 0.5, -0.3, 0] + 0.7 * rng.standard_normal(groups)[g]
    if slopes:
        eta += 0.5 * rng.standard_normal(groups)[g] * x[:, 1]
    y = Family.named(family).simulate(rng, eta, np.ones(len(g)), 1.0)
    return pd.DataFrame(x, columns=NAMES).assign(g=g, y=y)


def ours(table, family, slopes, prior, ess):
    """The draws, as parameter x chain x draw, and the seconds."""
    formula = f"y ~ {' + '.join(NAMES)} + {TERMS[slopes]}"
    settings = {"formula": formula, "family": family, "prior": prior, "cores": 1}
    priorbench.fit(simulated(10, 10, family, slopes), **settings)
    started = time.process_time()
    fit = priorbench.fit(table, **settings, ess=ess)
    seconds, posterior = time.process_time() - started, fit.parts.fitted.posterior
    assert fit.converged
    return posterior.parameters, seconds


def peer(table, family, slopes, centred):
    """The model of our flat prior."""
    import nutpie
    import pymc as pm

    x, y, g = (table[name].to_numpy() for name in (NAMES, "y", "g"))
    with pm.Model() as model:
        beta = pm.Flat("beta", shape=1 + len(NAMES))
        scale, count = y.std(ddof=1) if family == "normal" else 2.5, int(g.max()) + 1

        def effects(name, mean, sd):
            if centred:
                return pm.Normal(name, mean, sd, shape=count)
            return mean + sd * pm.Normal(name, shape=count)

        tau = pm.HalfStudentT("tau", 3, scale)
        u = effects("u", 0, tau)
        eta, others = beta[0] + x @ beta[1:] + u[g], ["tau"]
        if slopes:
            omega, rho = pm.HalfStudentT("omega", 3, scale), 2 * pm.Beta("share", 2, 2) - 1
            v = effects("v", rho * omega / tau * u, omega * pm.math.sqrt(1 - rho**2))
            centre, unit = x[:, 1].mean(), x[:, 1].std(ddof=1)
            eta += v[g] * (x[:, 1] - centre) / unit
            # As we report them: for the column as it is given.
            shift = omega * centre / unit
            at_zero = pm.math.sqrt(tau**2 - 2 * rho * tau * shift + shift**2)
            named = {"sd": at_zero, "slope_sd": omega / unit, "cor": (rho * tau - shift) / at_zero}
            others = [pm.Deterministic(*pair).name for pair in named.items()]
        if family == "normal":
            sigma = pm.Deterministic("sigma", pm.math.exp(pm.Flat("log_sigma")))
            pm.Normal("y", eta, sigma, observed=y)
            others = ["sigma", *others]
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
    for slopes, family in product(TERMS, ("normal", "binomial", "poisson")):
        case = simulated(100, 10, family, slopes), family, slopes
        theirs = max((peer(*case, form) for form in (True, False)), key=lambda r: rate(*r))
        flat, default = (ours(*case, prior, 1000) for prior in ("flat", "adaptive"))
        gaps = flat[0].mean(axis=(1, 2)) - theirs[0].mean(axis=(1, 2))
        z = np.abs(gaps / np.hypot(mean_error(flat[0]), mean_error(theirs[0]))).max()
        print(
            f"{family}, {TERMS[slopes]}, 100 groups of 10: nutpie has {rate(*theirs):.0f} ESS a "
            f"second; the flat prior x {rate(*flat) / rate(*theirs):.1f}, the default x "
            f"{rate(*default) / rate(*theirs):.1f}. Largest z between the means: {z:.1f}",
            flush=True,
        )


def at_scale():
    for groups in (1000, 10_000):
        for slopes, family in product(TERMS, ("normal", "binomial")):
            _, seconds = ours(simulated(groups, 5, family, slopes), family, slopes, "adaptive", 400)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            case = f"{family}, {TERMS[slopes]}, {groups:,} groups of 5"
            print(f"{case}: {seconds:.3g} s, {peak:,.0f} MB", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or ["scale", "peer"]:
        {"peer": against_the_peer, "scale": at_scale}[part]()
