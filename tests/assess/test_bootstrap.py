"""The bootstrap of a median, against a list of every resample."""

from itertools import product

import numpy as np
import pytest

from priorbench.assess.bootstrap import RESAMPLES, bootstrap_median


@pytest.mark.parametrize("n", [2, 3, 4, 5, 6])
def test_the_error_of_a_median_is_that_of_all_resamples(n):
    values = np.array([4.0, 0.0, 9.0, 1.0, 25.0, 16.0])[:n]
    medians = np.median(list(product(values, repeat=n)), axis=1)
    squares = (medians - medians.mean()) ** 2
    runs = 50
    found = np.mean([bootstrap_median(values, seed).se ** 2 for seed in range(runs)])
    assert abs(found - squares.mean()) < 4 * squares.std() / np.sqrt(runs * RESAMPLES)
