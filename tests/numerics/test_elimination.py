import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from priorbench.numerics.elimination import eliminate, padded


@numba.njit
def compiled(matrix, multipliers, first, last, size):
    eliminate(matrix, multipliers, first, last, size)


@given(st.integers(0, 9), st.integers(1, 20), st.integers(1, 20))
def test_gives_the_schur_complement_whatever_lies_outside_the_triangle(first, removed, kept):
    last, size = first + removed, first + removed + kept
    root = np.random.default_rng(size).standard_normal((size + 3, size))
    full = root.T @ root
    matrix = padded(size, size)
    matrix[:] = np.nan
    matrix[np.triu_indices(size)] = full[np.triu_indices(size)]
    compiled(matrix, padded(size, size), first, last, size)
    border = full[first:last, last:]
    expected = full[last:, last:] - border.T @ np.linalg.solve(full[first:last, first:last], border)
    assert np.triu(matrix[last:size, last:size]) == pytest.approx(np.triu(expected), abs=1e-9)
