"""Draws from the generalised inverse Gaussian law."""

import math

import numpy as np

from priorbench.numerics.jit import kernel, large_kernel


@kernel
def _fall(t: float, power: float, near: float, far: float) -> float:
    """How far the log density of log x lies below its peak, at a distance t from the mode."""
    return near * math.expm1(-t) + far * math.expm1(t) - power * t


@large_kernel
def draw_inverse_gaussian(rng: np.random.Generator, power: float, low: float, high: float) -> float:
    """x with density ∝ x^(power - 1) exp(-low/x - high·x).

    The density of log x is log-concave, so a plateau with two exponential tails bounds it, and
    rejection is efficient for all parameters (Devroye 2014).
    """
    low = max(low, 1e-200)
    root = math.sqrt(power * power + 4.0 * low * high)
    mode = (power + root) / (2.0 * high) if power >= 0.0 else 2.0 * low / (root - power)
    near, far = low / mode, high * mode
    left = right = min(math.sqrt(2.0 / (near + far)), 2.0)
    while _fall(right, power, near, far) < 0.5:
        right *= 1.5
    while _fall(-left, power, near, far) < 0.5:
        left *= 1.5
    left_fall, right_fall = _fall(-left, power, near, far), _fall(right, power, near, far)
    left_tail = left * math.exp(-left_fall) / left_fall
    right_tail = right * math.exp(-right_fall) / right_fall
    while True:
        t, bound = rng.random() * (left_tail + left + right + right_tail) - left_tail - left, 0.0
        if t > right or t < -left:
            end, fall = (right, right_fall) if t > 0.0 else (-left, left_fall)
            bound = fall + rng.standard_exponential()
            t = end * bound / fall
        if not _fall(t, power, near, far) - bound > rng.standard_exponential():
            return mode * math.exp(t)
