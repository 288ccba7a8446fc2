"""exp and log as plain arithmetic, so that a loop over rows is vectorised. The system's are calls,
and took most of a likelihood's time. Both are right to about 13 digits."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from priorbench.numerics.bits import bits_of, from_bits
from priorbench.numerics.jit import kernel
from priorbench.numerics.lanes import intrinsic

_LOG_TWO = math.log(2.0)
_LIMIT = 700.0
_EXPONENT_IN_LOW_BITS = 2.0**52 + 1023.0
_ROOT_HALF, _ONE = (int(np.float64(value).view(np.int64)) for value in (math.sqrt(0.5), 1.0))
_EXP_TERMS = tuple(1 / math.factorial(k) for k in range(11, -1, -1))
_ATANH_TERMS = tuple(2 / (2 * k + 1) for k in range(13, -1, -1))


def _polynomial(terms: tuple[float, ...]) -> Any:
    """Horner's rule, unrolled, as an inner loop would keep the outer one from being vectorised."""

    @intrinsic
    def evaluate(_: Any, x: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            total = ir.DoubleType()(terms[0])
            for term in terms[1:]:
                product = builder.fmul(total, arguments[0], flags=["contract"])
                total = builder.fadd(product, ir.DoubleType()(term), flags=["contract"])
            return total

        return types.float64(types.float64), emit

    return evaluate


_exp_near_zero, _twice_atanh_over_root = _polynomial(_EXP_TERMS), _polynomial(_ATANH_TERMS)


@kernel
def exp(x: float) -> float:
    """It stays within e^±700."""
    x = _LIMIT if x > _LIMIT else x
    x = -_LIMIT if x < -_LIMIT else x
    halvings = np.rint(x * (1.0 / _LOG_TWO))
    power = from_bits(bits_of(halvings + _EXPONENT_IN_LOW_BITS) << 52)
    result: float = power * _exp_near_zero(x - halvings * _LOG_TWO)
    return result


@kernel
def log_one_plus(x: float) -> float:
    """For x from -1/2 to 1."""
    z = x / (2.0 + x)
    result: float = z * _twice_atanh_over_root(z * z)
    return result


@kernel
def log(x: float) -> float:
    """For a positive x."""
    shifted = bits_of(x) + (_ONE - _ROOT_HALF)
    mantissa = from_bits((shifted & (2**52 - 1)) + _ROOT_HALF)
    exponent = np.float64(np.int32(shifted >> 52) - np.int32(1023))
    return float(exponent * _LOG_TWO + log_one_plus(mantissa - 1.0))


@kernel
def softplus_and_slope(x: float) -> tuple[float, float]:
    """log(1 + eˣ), and the logistic function."""
    small = exp(-abs(x))
    above = x > 0.0
    return (x if above else 0.0) + log_one_plus(small), (1.0 if above else small) / (1.0 + small)
