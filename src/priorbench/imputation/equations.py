"""One incomplete column's regression on the columns before it, drawn given a completed table."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.special import log_softmax

from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.imputation.regression import draw_multinomial
from priorbench.inference.penalised.forward import forward_path

_MOST_STRONG = 10
_NO_PENALTY = 1e-7
_FREE_FEATURES = 10  # beyond so many, the weak features of a factor share their prior's variance


def strong_features(x: Floats, targets: Floats) -> Flags:
    """Those that forward selection takes for any target, by the extended BIC. They are not shrunk,
    so that a near-copy is found among any number of columns."""
    rows, p = x.shape
    strong = np.zeros(p, bool)
    for target in targets.T if p else ():
        order, sums = forward_path(x, target, min(_MOST_STRONG, rows // 3))
        misfit = rows * np.log(sums + 1e-12 * sums[0] + 1e-300)
        strong[order[: np.argmin(misfit + np.arange(len(sums)) * np.log(rows * p * p))]] = True
    return strong


class AmountEquation:
    """A normal regression with random intercepts. The weak features share a ridge penalty that is
    learnt, so it fades where there are many rows and needs no limit on the columns."""

    def __init__(self, groupings: Sequence[Integers]) -> None:
        self.strong: Flags = np.zeros(0, bool)
        self._groupings, self._penalty = groupings, 0.0
        self._intercepts = [np.zeros(levels.max() + 1) for levels in groupings]
        self._variances = [0.3] * len(groupings)

    @property
    def shifts(self) -> Floats | float:
        """Each row's random intercepts."""
        pairs = zip(self._intercepts, self._groupings, strict=True)
        return sum((own[levels] for own, levels in pairs), start=0.0)

    def draw(
        self, x: Floats, gram: Floats | None, y: Floats, weights: Floats, rng: np.random.Generator
    ) -> None:
        """`x` is centred, and `gram` is its weighted cross-product unless it is wide."""
        weak = ~self.strong
        penalties = np.where(weak, self._penalty or weak.sum(), _NO_PENALTY)
        target = y - self.shifts
        mean, total = np.average(target, weights=weights), weights.sum()
        if gram is None:
            self.slopes, self.sd = _draw_wide(x, target - mean, weights, penalties, rng)
        else:
            self.slopes, self.sd = _draw_tall(x, gram, target - mean, weights, penalties, rng)
        self.intercept = mean + self.sd * rng.standard_normal() / np.sqrt(total)
        # The penalty's prior is exponential, with a mean at which the features explain half.
        rate = 1 / max(weak.sum(), 1) + np.sum(self.slopes[weak] ** 2) / (2 * self.sd**2)
        self._penalty = max(rng.gamma(1 + weak.sum() / 2) / rate, _NO_PENALTY)
        for term, levels in enumerate(self._groupings):
            own = self._intercepts[term]
            rest = y - self.intercept - x @ self.slopes - self.shifts + own[levels]
            variance = 1 / (np.bincount(levels, weights) / self.sd**2 + 1 / self._variances[term])
            own[:] = variance * np.bincount(levels, weights * rest) / self.sd**2
            own += np.sqrt(variance) * rng.standard_normal(len(own))
            self._variances[term] = (0.01 + own @ own) / rng.chisquare(len(own))


def _draw_sd(squares: float, weights: Floats, rng: np.random.Generator) -> float:
    return float(max(np.sqrt(squares / rng.chisquare(max(weights.sum() - 1, 1))), 1e-5))


def _draw_tall(
    x: Floats, gram: Floats, y: Floats, weights: Floats, penalties: Floats, rng: np.random.Generator
) -> tuple[Floats, float]:
    rounding = 1e-12 * weights.sum()
    root = np.linalg.cholesky(gram + np.diag(penalties + rounding))
    mean = cho_solve((root, True), weights * y @ x)
    sd = _draw_sd(weights @ (y - x @ mean) ** 2 + penalties @ mean**2, weights, rng)
    return mean + sd * solve_triangular(root.T, rng.standard_normal(len(mean))), sd


def _draw_wide(
    x: Floats, y: Floats, weights: Floats, penalties: Floats, rng: np.random.Generator
) -> tuple[Floats, float]:
    """By the method of Bhattacharya, Chakraborty and Mallick (2016)."""
    root = np.linalg.cholesky(x / penalties @ x.T + np.diag(1 / weights)), True
    sd = _draw_sd(y @ cho_solve(root, y), weights, rng)
    of_prior = sd * rng.standard_normal(len(penalties)) / np.sqrt(penalties)
    gaps = y - x @ of_prior - sd * rng.standard_normal(len(y)) / np.sqrt(weights)
    return of_prior + cho_solve(root, gaps) @ x / penalties, sd


class LevelEquation:
    """A multinomial regression with random intercepts."""

    def __init__(self, levels: int, groupings: Sequence[Integers]) -> None:
        self.strong: Flags = np.zeros(0, bool)
        self.levels, self._groupings = levels, groupings

    def draw(self, x: Floats, codes: Integers, weights: Floats, rng: np.random.Generator) -> None:
        """`slopes` is feature x level, and `log_odds` row x level."""
        widths = np.where(self.strong, 1.0, min(_FREE_FEATURES / max(len(self.strong), 1), 1.0))
        drawn = draw_multinomial(x * widths, codes, self.levels, weights, rng)
        self.slopes, self.log_odds = (
            drawn.coefficients[1:] * widths[:, None],
            drawn.predict(x * widths),
        )
        for levels in self._groupings:
            chances = np.exp(log_softmax(self.log_odds, axis=1))
            gradients = weights[:, None] * ((codes[:, None] == np.arange(self.levels)) - chances)
            information = weights[:, None] * chances * (1 - chances)
            # Two levels have one log odds, which each of them would otherwise move.
            share = 0.5 if self.levels == 2 else 1.0
            self.log_odds += _draw_intercepts(levels, gradients, information, share, rng)


def _draw_intercepts(
    levels: Integers, gradients: Floats, information: Floats, share: float, rng: np.random.Generator
) -> Floats:
    """For each row, from the rows' gradients and information at an intercept of 0. The variance is
    found by moments, with the groups resampled."""
    sums = np.zeros((2, levels.max() + 1, gradients.shape[1]))
    np.add.at(sums[0], levels, gradients)
    np.add.at(sums[1], levels, information)
    gradients, information = sums
    resampled = rng.exponential(size=len(gradients))
    excess = resampled @ (gradients**2 - information)
    variance = excess.clip(0) / (resampled @ information**2).clip(1e-12)
    left = variance / (1 + variance * information)
    drawn = share * left * gradients + np.sqrt(share * left) * rng.standard_normal(left.shape)
    return np.asarray(drawn[levels])
