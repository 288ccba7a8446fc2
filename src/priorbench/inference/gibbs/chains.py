"""Start the chains of one fit, and advance them."""

import math
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.layout import Draws
from priorbench.inference.bundles import Bundle, find_bundles, starts_among
from priorbench.inference.gibbs.gaussian import is_wide, make_gaussian
from priorbench.inference.gibbs.pool import make_pool
from priorbench.inference.gibbs.swaps import Partners, find_partners, no_partners
from priorbench.inference.gibbs.sweep import TRIES, make_sweep
from priorbench.inference.gibbs.transition import Model, State, advance
from priorbench.inference.running import WARMUP, Chain
from priorbench.numerics.regression import Regression
from priorbench.priors.parts.prior import Setting
from priorbench.priors.parts.steps import Direct, Sampler, no_draws, no_update

# Up to a few predictors a row, a sweep of the locals is worth its time in every iteration.
_LEAST_RATIO, _LONGEST_PERIOD = 4, 16


class Held(NamedTuple):
    """The prior's global parameters, fixed: `scale` is the sampler's scale at σ = 1."""

    scale: float
    cap: float | None = None


class ExactChain:
    def __init__(self, sampler: Any, rng: np.random.Generator) -> None:
        self.sampler, self.rng = sampler, rng

    def fill(self, draws: Draws, first: int, last: int, thin: int) -> int:
        self.sampler.fill(self.rng, Draws(*(rows[:, first:last] for rows in draws)))
        return 0


class MarkovChain:
    def __init__(
        self,
        regression: Regression,
        sampler: Sampler,
        model: Model,
        partners: Partners,
        held: Held | None,
        rng: np.random.Generator,
        index: int,
        bundle: Bundle | None,
    ) -> None:
        self.rng, self.sampler, self.model = rng, sampler, model
        self.gaussian = gaussian = make_gaussian(regression)
        collapsed = index % 2 == 1 and model.free_scale and model.period > 1
        self.state = _dispersed_start(regression, sampler, model, held, rng, collapsed)
        if bundle:
            _free_slopes(self.state, bundle)
        draw_locals = (sampler.draw_locals or no_draws)()
        size = self.state.offers.size * (model.period > 1)
        pool = make_pool(
            rng, size, draw_locals, model.constants, self.state.shared, self.state.local
        )
        self.arguments = (
            *(rng, gaussian, make_sweep(gaussian, pool), partners, model, self.state),
            *(sampler.log_density(), (sampler.update_locals or no_update)(), draw_locals),
        )
        self.warm = False

    def fill(self, draws: Draws, first: int, last: int, thin: int) -> int:
        if not self.warm:
            advance(*self.arguments, draws, first, first + 1, WARMUP, True)
            self.warm = True
        return advance(*self.arguments, draws, first, last, thin, False)


def period_of(regression: Regression, sampler: Sampler | Direct) -> int:
    """Of the iterations, one in so many is full."""
    rows, p = regression.design.shape
    sweeps = isinstance(sampler, Sampler) and sampler.draw_locals is not None
    return min(p // rows, _LONGEST_PERIOD) if sweeps and p >= _LEAST_RATIO * rows else 1


def relative_sigma_scale(regression: Regression, setting: Setting) -> float:
    """In the sampler's units; 0 stands for p(σ²) ∝ 1/σ²."""
    return (setting.sigma_scale(regression.y_sd) or 0.0) / regression.y_unit


def start_chains(
    regression: Regression,
    setting: Setting,
    rngs: list[np.random.Generator],
    held: Held | None = None,
) -> list[Chain]:
    sampler: Sampler | Direct = setting.part("SAMPLER")
    scale_of_sigma = relative_sigma_scale(regression, setting)
    if isinstance(sampler, Direct):
        exact = sampler.start(regression, setting.options, scale_of_sigma, held and held.scale)
        return [ExactChain(exact, rng) for rng in rngs]
    free_scale = sampler.free_scale and held is None
    level_moves = 5 if is_wide(regression) else 2
    model = Model(
        constants=np.array(sampler.constants(setting), float),
        groups=np.array(setting.groups, np.int64),
        degrees=regression.degrees,
        sigma_scale=float(scale_of_sigma),
        sweeps=sampler.draw_locals is not None,
        free_scale=free_scale,
        free_cap=sampler.capped and (held is None or held.cap is None),
        sigma_power=sampler.sigma_power,
        level_moves=level_moves if free_scale or sampler.sigma_power else 0,
        period=period_of(regression, sampler),
    )
    partners = find_partners(regression.design) if model.sweeps else no_partners()
    bundles = []
    if model.sweeps:  # only heavy tails give a bundle a mode of its own
        bundles = find_bundles(
            regression.design, regression.response, regression.leftover, regression.degrees
        )
    given, starts = (regression, sampler, model, partners, held), starts_among(bundles, len(rngs))
    return [MarkovChain(*given, rng, index, starts[index]) for index, rng in enumerate(rngs)]


def _free_slopes(state: State, bundle: Bundle) -> None:
    """Give the bundle's slopes the prior variances that their sizes call for."""
    scale, cap, sigma = state.shared
    squares = (bundle.slopes / sigma) ** 2
    state.local[:] = np.maximum(state.local, squares / scale)
    state.shared[1] = max(cap, squares.max())
    state.saved[:] = np.concatenate([state.shared, state.local])


def _dispersed_start(
    regression: Regression,
    sampler: Sampler,
    model: Model,
    held: Held | None,
    rng: np.random.Generator,
    collapsed: bool,
) -> State:
    """Start anywhere from a close fit to almost none, or else in the mode at σ near 0."""
    p, groups = regression.p, model.groups.max() + 1
    explained_to_noise = math.exp(rng.uniform(10.0, 14.0) if collapsed else rng.uniform(-3.0, 5.0))
    sigma = math.sqrt(regression.total / model.degrees / (1.0 + explained_to_noise))
    scale = explained_to_noise * model.degrees / float(np.sum(regression.design**2))
    cap = scale * math.exp(rng.uniform(0.0, 4.0)) if sampler.capped else math.inf
    local = np.exp(rng.standard_normal(groups))
    if not model.free_scale:
        fixed = (held.scale if held else 1.0) * sigma ** (2 * sampler.sigma_power)
        local *= scale / fixed
        scale, cap = fixed, (held and held.cap) or cap
    shared = np.array([scale, cap, sigma])
    return State(
        shared=shared,
        local=local,
        steps=np.array([1.0, 2.0, 1.0, 1.0]),
        beta=np.zeros(p),
        variances=np.zeros(p),
        trial_variances=np.zeros(p),
        trial_local=np.zeros(groups),
        offers=np.zeros((TRIES, groups)),
        saved=np.concatenate([shared, local]),
        phase=np.zeros(1, np.int64),
    )
