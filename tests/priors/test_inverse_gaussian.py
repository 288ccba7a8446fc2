import numpy as np
import pytest
from numba import njit
from scipy import stats
from scipy.special import kv

from priorbench.priors.parts.inverse_gaussian import draw_inverse_gaussian

draw = njit(lambda rng, power, low, high: draw_inverse_gaussian(rng, power, low, high))


@pytest.mark.parametrize("power", [-3.0, -0.5, 0.0, 0.5, 20.0])
@pytest.mark.parametrize(("low", "high"), [(1e-3, 0.5), (1.0, 1.0), (40.0, 3.0)])
def test_draws_have_the_known_moments(power, low, high):
    rng = np.random.default_rng(0)
    draws = np.array([draw(rng, power, low, high) for _ in range(5000)])
    root = 2 * np.sqrt(low * high)
    for order in (-0.2, 0.2):
        values = draws**order
        exact = (low / high) ** (order / 2) * kv(power + order, root) / kv(power, root)
        assert abs(values.mean() - exact) <= 4 * stats.sem(values)
