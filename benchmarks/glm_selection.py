"""Models per second of `select` for binary and count outcomes, against one statsmodels fit each.

python benchmarks/glm_selection.py
"""

import time

import numpy as np
import statsmodels.api as sm

import priorbench
from priorbench.numerics.threads import workers

N, P, BASELINE_MODELS = 500, 15, 300
LINKS = sm.families.links
# The family, and statsmodels' own class for it if there is one, which is quicker than its GLM.
CASES = {
    "logit": ("binomial", sm.families.Binomial(), sm.Logit),
    "probit": ("binomial", sm.families.Binomial(LINKS.Probit()), sm.Probit),
    "cloglog": ("binomial", sm.families.Binomial(LINKS.CLogLog()), None),
    "log": ("poisson", sm.families.Poisson(), sm.Poisson),
}


def peer_rate(kind, x, y, models, **options):
    started = time.process_time()
    with workers(1):
        for model in models:
            kind(y, sm.add_constant(x[:, model]), **options).fit(disp=0)
    return len(models) / (time.process_time() - started)


rng = np.random.default_rng(1)
x = (rng.standard_normal((N, P)) + rng.standard_normal((N, 1))) / np.sqrt(2)
eta = x[:, :5] @ [0.6, -0.6, 0.3, 0.2, 0.1]
models = rng.random((BASELINE_MODELS, P)) < 0.5
print(f"n = {N}, {2**P:,} models. Models a second, and how many times the peer's:")
for link, (family, peer, discrete) in CASES.items():
    rate = peer.link.inverse(eta)
    y = rng.poisson(rate) if family == "poisson" else rng.binomial(1, rate)
    priorbench.select(x[:, :3], y, family=family, link=link, cores=1)  # compiles, or loads
    started = time.process_time()
    priorbench.select(x, y, family=family, link=link, search="exact", cores=1)
    ours = 2**P / (time.process_time() - started)
    peers = {"GLM": peer_rate(sm.GLM, x, y, models, family=peer)}
    if discrete:
        peers[discrete.__name__] = peer_rate(discrete, x, y, models)
    against = "; ".join(f"{name} {rate:,.0f} ({ours / rate:.0f})" for name, rate in peers.items())
    print(f"{link}: ours {ours:,.0f}; {against}")
