"""Pointwise primitives that compiled code computes from simpler ones.

The formulas serve float32, to a few units in the last place. Other dtypes, and tiny tensors, take one NumPy call.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from sporeling.base import dtypes
from sporeling.ir.graph import Value
from sporeling.prims.pointwise import (
    Cast,
    Derivative,
    Pointwise,
    Special,
    abs_,
    equal,
    exp,
    expm1,
    log1p,
    maximum,
    minimum,
    or_,
    sign,
    sqrt,
    trunc,
    where,
)

_HUGE = 1e9  # Beyond this, 1 is lost beside the number itself.


class Formula(Pointwise):
    """A function of scalars that gives way to `formula(*operands)` in float32 kernels, and so fuses."""

    def __init__(
        self, name: str, function: Callable[..., Any], derivative: Derivative, formula: Callable[..., Value]
    ) -> None:
        super().__init__(name, function, derivative)
        self._formula = formula

    def prepare(self, *operands: Value) -> Value | None:
        return self._formula(*operands) if operands[-1].dtype is dtypes.float32 else None


@cache
def chebyshev_fit(function: Callable[[float], float], low: float, high: float, degree: int) -> list[float]:
    """Return the coefficients, lowest first, of the polynomial that meets `function` at the Chebyshev nodes."""
    fitted = np.polynomial.Chebyshev.interpolate(np.vectorize(function), degree, domain=[low, high])
    return [float(value) for value in fitted.convert(kind=np.polynomial.Polynomial, domain=[-1, 1]).coef]


def fitted(x: Value, function: Callable[[float], float], low: float, high: float, degree: int) -> Value:
    """Return the polynomial in `x` that stands for `function` between `low` and `high`."""
    constant, *middle, leading = chebyshev_fit(function, low, high, degree)
    result = x * leading
    for coefficient in reversed(middle):
        result = (result + coefficient) * x
    return result + constant


def _odd(x: Value, of_magnitude: Value) -> Value:
    """Extend a function of `abs(x)` that is 0 at 0, keeping the sign of zero."""
    return where(x > 0, of_magnitude, where(x < 0, -of_magnitude, x))


def _has_minus(x: Value) -> Value:
    return or_(x < 0, 1 / x < 0)


def _sinh(x: Value) -> Value:
    # exp(89) overflows but sinh(89) does not, so this is 2 sinh(x / 2) cosh(x / 2).
    excess = expm1(minimum(abs_(x), 170) * 0.5)
    root = excess + 1
    inverse = 1 / root
    return _odd(x, (0.5 * (excess + excess * inverse)) * (root + inverse))


def _cosh(x: Value) -> Value:
    root = exp(abs_(x) * 0.5)
    half = (0.5 * root) * root
    return half + 0.25 / half


def _log_of_double(x: Value, excess: Value) -> Value:
    """Return `log(1 + excess)`, which for a huge `x` is `log(2 * x)`."""
    logarithm = log1p(where(x > _HUGE, x, excess))
    return where(x > _HUGE, logarithm + math.log(2), logarithm)


def _asinh(x: Value) -> Value:
    size = abs_(x)
    return _odd(x, _log_of_double(size, size + x * x / (1 + sqrt(1 + x * x))))


def _acosh(x: Value) -> Value:
    return _log_of_double(x, (x - 1) + sqrt(x - 1) * sqrt(x + 1))


def _atanh(x: Value) -> Value:
    size = abs_(x)
    return _odd(x, 0.5 * log1p(2 * size / (1 - size)))


def _atan_remainder(square: float) -> float:
    return (math.atan(math.sqrt(square)) / math.sqrt(square) - 1) / square


def _acute(ratio: Value, is_steep: Value) -> Value:
    """Return the angle whose tangent, or if steep whose cotangent, is `ratio` in `[0, 1]`."""
    square = ratio * ratio
    angle = ratio + ratio * square * fitted(square, _atan_remainder, 0, 1, 8)
    return where(is_steep, math.pi / 2 - angle, angle)


def _atan(x: Value) -> Value:
    size = abs_(x)
    return _odd(x, _acute(minimum(size, 1 / size), size > 1))


def _atan2(y: Value, x: Value) -> Value:
    short, long = minimum(abs_(y), abs_(x)), maximum(abs_(y), abs_(x))
    angle = _acute(where(equal(short, long), sign(long), short / long), abs_(y) > abs_(x))
    angle = where(_has_minus(x), math.pi - angle, angle)
    return where(_has_minus(y), -angle, angle)


def other_side(x: Value) -> Value:
    """Return `sqrt(1 - x * x)`, accurately near 1."""
    return sqrt((1 - x) * (1 + x))


def _hypot(x: Value, y: Value) -> Value:
    wide_x, wide_y = Cast(dtypes.float64)(x), Cast(dtypes.float64)(y)
    length = Cast(x.dtype)(sqrt(wide_x * wide_x + wide_y * wide_y))
    return where(or_(equal(abs_(x), math.inf), equal(abs_(y), math.inf)), math.inf, length)


def _erfc_remainder(squeezed: float) -> float:
    x = 2 * (1 + squeezed) / (1 - squeezed)
    return (math.exp(-x * x) / math.erfc(x) - 1) / x


def _erfc(x: Value) -> Value:
    size = minimum(abs_(x), 11)
    coarse = trunc(size * 256) * (1 / 256)  # Has so few bits that its square is exact.
    bell = exp((coarse - size) * (coarse + size)) * exp(-(coarse * coarse))
    tail = bell / (1 + size * fitted((size - 2) / (size + 2), _erfc_remainder, -1, 9 / 13, 9))
    return where(x < 0, 2 - tail, tail)


def _share(part: Value, length: Value) -> Value:
    return part / where(equal(length, 0), 1, length)


def _atan2_derivative(grad: Value, out: Value, y: Value, x: Value) -> tuple[Value, Value]:
    length = hypot(y, x)
    scaled = _share(grad, length)
    return scaled * _share(x, length), -scaled * _share(y, length)


def _asinh_derivative(grad: Value, out: Value, x: Value) -> tuple[Value]:
    return (grad / (sqrt(1 + x * x) if x.dtype.is_complex else hypot(x, 1)),)


sinh: Formula = Formula("sinh", np.sinh, lambda g, y, x: (g * cosh(x),), _sinh)
cosh: Formula = Formula("cosh", np.cosh, lambda g, y, x: (g * sinh(x),), _cosh)
asinh = Formula("asinh", np.arcsinh, _asinh_derivative, _asinh)
acosh = Formula("acosh", np.arccosh, lambda g, y, x: (g / (sqrt(x - 1) * sqrt(x + 1)),), _acosh)
atanh = Formula("atanh", np.arctanh, lambda g, y, x: (g / ((1 - x) * (1 + x)),), _atanh)
asin = Formula("asin", np.arcsin, lambda g, y, x: (g / other_side(x),), lambda x: _atan2(x, other_side(x)))
acos = Formula("acos", np.arccos, lambda g, y, x: (-g / other_side(x),), lambda x: _atan2(other_side(x), x))
atan = Formula("atan", np.arctan, lambda g, y, x: (g / (1 + x * x),), _atan)
atan2 = Formula("atan2", np.arctan2, _atan2_derivative, _atan2)
hypot: Formula = Formula("hypot", np.hypot, lambda g, y, a, b: (g * _share(a, y), g * _share(b, y)), _hypot)
erfc = Formula("erfc", Special("erfc"), lambda g, y, x: (g * (-2 / math.sqrt(math.pi)) * exp(-(x * x)),), _erfc)
