"""The seven criteria of Bayarri et al. (2012), each checked numerically for several priors.

A check returns its verdict and the evidence in words; those with a limit to see also add curves.
"""

import math
from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from scipy import integrate as quadrature
from scipy.special import erf, softmax

from priorbench.core.arrays import Floats, qr_triangle
from priorbench.core.seeds import named_rng
from priorbench.inference.search.g_priors import Fixed, GPrior, Mixing, integrate
from priorbench.inference.search.marginals import log_marginal, log_prior_density
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.study.stages.criteria.robust_prior import log_b, properties

G_PRIORS = {
    name: GPrior(name, {}) for name in ("robust", "zellner_siow", "hyper_g_n", "hyper_g", "g")
}
G_PRIORS["vague"] = GPrior("g", {"g": 1e12})
# Priors outside the family: what each changes in `log_marginal`, and the criteria it is there for.
CONTRASTS = {
    "identity": ({"identity_scale": True}, (5, 6, 7)),
    "unscaled": ({"scaled_by_sigma": False}, (6, 7)),
}
_EQUAL = 1e-8
Verdict = tuple[bool, str]


class _Checks:
    def __init__(self, prior: str, replicates: int, seed: int) -> None:
        self.prior, self.replicates, self.seed = prior, replicates, seed
        self.curves: list[tuple[str, str, float, float, float]] = []

    def mixing(self, n: int, k0: int, k: int) -> Mixing:
        if self.prior in CONTRASTS:
            return Fixed(1.0 if self.prior == "identity" else n)
        return G_PRIORS[self.prior].mixing(n, k0, k, k)

    def basic(self) -> Verdict:
        n, mixing = 50, self.mixing(50, 1, 1)
        mass = 1.0
        if not isinstance(mixing, Fixed):
            mass = quadrature.quad(
                lambda u: np.exp(mixing.log_density(u)), -60, 120, points=[0, 5, 20]
            )[0]
        log_g, log_weights = mixing.nodes(n / 2, 1, -50.0)
        believable = np.exp(log_weights) @ erf(100 / np.sqrt(2 * np.exp(log_g) / n))
        evidence = f"Mass {mass:.8f}, of which {believable:.4f} is on effects below 100σ."
        return abs(mass - 1) < _EQUAL and believable > 0.5, evidence

    def consistency(self) -> Verdict:
        """Only the data's QR triangle matters, and it can be drawn directly for any n."""
        models, ends = np.array(list(product([False, True], repeat=3))), []
        sizes, log_prior = models.sum(axis=1), ModelPrior().log_probabilities(3)
        for truth, beta in (("sparse", np.array([0.5, 0, 0])), ("no_effect", np.zeros(3))):
            misses = {}
            for n in (10**power for power in range(2, 11)):
                log_q = _simulate_log_q(
                    named_rng(self.seed, "criteria", truth, n), n, beta, models, self.replicates
                )
                scores = np.column_stack(
                    [
                        integrate(self.mixing(n, 1, k), n, 1, k, log_q[:, m])[0]
                        for m, k in enumerate(sizes)
                    ]
                )
                chances = softmax(scores + log_prior[sizes], axis=1)[
                    :, (models == (beta != 0)).all(axis=1)
                ]
                mean, error = chances.mean(), chances.std(ddof=1) / math.sqrt(self.replicates)
                self.curves.append((truth, self.prior, n, mean, error))
                misses[n] = np.median(1 - chances)
            # A huge fixed g gets close to 1 but no closer, so the shortfall must also shrink.
            shrinking = misses[10**6] / misses[10**10]
            words = f"{mean:.4f} (SE {error:.1g}), and the shortfall shrinks {shrinking:.1f}-fold"
            ends.append((mean > 0.99 and shrinking > 10, words))
        evidence = f"P(true model) reaches {ends[0][1]} if sparse; {ends[1][1]} if null."
        return all(passed for passed, _ in ends), evidence

    def information(self) -> Verdict:
        n, k, digits = 5, 3, np.array([1.0, 2, 5, 10, 20, 50, 100, 200])
        values = log_b(self.mixing(n, 1, k), n, k, digits)
        self.curves += [
            ("information", self.prior, *point, 0) for point in zip(digits, values, strict=True)
        ]
        gain = values[-1] - values[-2]
        evidence = f"At n = k₀ + k + 1, log B gains {gain:z.3f} as Q falls from 10⁻¹⁰⁰ to 10⁻²⁰⁰."
        return bool(gain > 0.1), evidence

    def intrinsic(self) -> Verdict:
        sizes = [10**power for power in range(2, 11)]
        densities = np.array(
            [log_prior_density(self.mixing(n, 1, 1), n, 1, np.array([0.3, 1, 3])) for n in sizes]
        )
        self.curves += [
            ("intrinsic", self.prior, n, math.exp(d[1]), 0)
            for n, d in zip(sizes, densities, strict=True)
        ]
        drift = np.abs(densities[-1] - densities[-3]).max()
        return bool(
            drift < 1e-3
        ), f"From n = 10⁸ to 10¹⁰ the log prior density moves by {drift:.4f}."

    def _log_b(self, fixed: Floats, candidates: Floats, y: Floats) -> float:
        mixing = self.mixing(len(y), fixed.shape[1], candidates.shape[1])
        changes = CONTRASTS[self.prior][0] if self.prior in CONTRASTS else {}
        null = log_marginal(fixed, candidates[:, :0], y, Fixed(1.0))
        return log_marginal(fixed, candidates, y, mixing, **changes) - null

    def _data(self, n: int, k: int) -> tuple[Floats, Floats, Floats]:
        rng = named_rng(self.seed, "criteria", n, k)
        fixed = np.column_stack([np.ones(n), rng.standard_normal(n)])
        candidates = rng.standard_normal((n, k))
        return fixed, candidates, candidates[:, 0] + rng.standard_normal(n)

    def matching(self) -> Verdict:
        smallest = abs(self._log_b(*self._data(3, 1)))
        fixed, candidates, y = self._data(5, 6)
        first, second = (self._log_b(fixed, half, y) for half in np.hsplit(candidates, 2))
        gaps = (smallest, max(abs(first), abs(second)), abs(first - second))
        evidence = (
            "Log marginals differ from the null's by {} at n = k₀ + 1 and by {} at n = k₀ + k, and "
            "between two models of that size by {}."
        )
        return max(gaps) < _EQUAL, evidence.format(*map(_gap, gaps))

    def units(self) -> Verdict:
        fixed, candidates, y = self._data(20, 3)
        changed = self._log_b(fixed, candidates * [0.01, 1, 50], 1000 * y)
        gap = abs(changed - self._log_b(fixed, candidates, y))
        return gap < _EQUAL, f"New units for y and the columns change log B by {_gap(gap)}."

    def group(self) -> Verdict:
        fixed, candidates, y = self._data(20, 3)
        gap = abs(
            self._log_b(fixed, candidates, 7 * y + fixed @ [30, -4])
            - self._log_b(fixed, candidates, y)
        )
        return gap < _EQUAL, f"y → cy + X₀v changes log B by {_gap(gap)}."


def _gap(value: float) -> str:
    return "under 10⁻⁸" if value < _EQUAL else f"{value:.3g}"


def _simulate_log_q(
    rng: np.random.Generator, n: int, beta: Floats, models: Floats, count: int
) -> Floats:
    """Each model's log Q for independent normal predictors, by Bartlett's decomposition."""
    width = len(beta) + 1
    triangles = np.triu(rng.standard_normal((count, width, width)), 1)
    triangles += np.eye(width) * np.sqrt(rng.chisquare(n - 1 - np.arange(width), (count, 1, width)))
    triangles[..., -1] += triangles[..., :-1] @ beta
    residuals = [qr_triangle(triangles[..., np.append(model, True)])[:, -1, -1] for model in models]
    return np.asarray(np.minimum(2 * np.log(np.abs(np.array(residuals) / residuals[0])).T, 0.0))


CRITERIA: dict[str, Callable[[_Checks], Verdict]] = {
    "Basic": _Checks.basic,
    "Model selection consistency": _Checks.consistency,
    "Information consistency": _Checks.information,
    "Intrinsic prior consistency": _Checks.intrinsic,
    "Predictive matching": _Checks.matching,
    "Measurement invariance": _Checks.units,
    "Group invariance": _Checks.group,
}


def check_criteria(replicates: int, seed: int) -> dict[str, pd.DataFrame]:
    checks = [_Checks(prior, replicates, seed) for prior in [*G_PRIORS, *CONTRASTS]]
    verdicts = [
        (number, name, of_prior.prior, *check(of_prior))
        for number, (name, check) in enumerate(CRITERIA.items(), 1)
        for of_prior in checks
        if of_prior.prior in G_PRIORS or number in CONTRASTS[of_prior.prior][1]
    ]
    facts, curves = properties()
    curves += [point for of_prior in checks for point in of_prior.curves]
    table = pd.DataFrame(verdicts, columns=["number", "criterion", "prior", "passed", "evidence"])
    return {
        "criteria": table.drop(columns="evidence"),
        "criteria_evidence": table,
        "robust_properties": facts,
        "criteria_curves": pd.DataFrame(curves, columns=["panel", "series", "x", "y", "se"]),
    }
