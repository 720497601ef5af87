"""Special functions and other rare pointwise primitives. NumPy or SciPy compute all that have no formula."""

from __future__ import annotations

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np

from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array, Value
from sporeling.prims.formulas import Formula, fitted
from sporeling.prims.pointwise import (
    SINGLE,
    Cast,
    Pointwise,
    Special,
    abs_,
    equal,
    exp,
    imag,
    log,
    log1p,
    minimum,
    rint,
    sign,
    sin,
    sqrt,
    where,
)


def _in_double(name: str) -> Callable[..., Any]:
    function = Special(name)
    return lambda *operands: function(*[x.astype(np.float64) for x in operands])


def _difference_quotient(function: Pointwise, operands: tuple[Value, ...], position: int, scale: Value) -> Value:
    """Return a partial derivative that has no closed form, by fourth-order differences in double precision.

    `scale` is a distance over which the function changes smoothly.
    """
    wide, step = [Cast(dtypes.float64)(x) for x in operands], Cast(dtypes.float64)(scale) * 1e-3

    def across(steps: int) -> Value:
        ends = [[*wide[:position], wide[position] + step * n, *wide[position + 1 :]] for n in (steps, -steps)]
        return function(*ends[0]) - function(*ends[1])

    return Cast(scale.dtype)((8 * across(1) - across(2)) / (12 * step))


def _shape_slope(function: Pointwise, operands: tuple[Value, ...], position: int) -> Value:
    """Differentiate a distribution function by one of its shape parameters."""
    return _difference_quotient(function, operands, position, minimum(operands[position], sqrt(operands[position])))


def _log_power(base: Value, exponent: Value) -> Value:
    return exponent * log(where(equal(exponent, 0), where(equal(base, 0), 1, base), base))


def _gamma_density(a: Value, x: Value) -> Value:
    return exp(_log_power(x, a - 1) - x - lgamma(a))


def _betainc_derivative(grad: Value, out: Value, a: Value, b: Value, x: Value) -> tuple[Value, Value, Value]:
    density = exp(_log_power(x, a - 1) + _log_power(1 - x, b - 1) + lgamma(a + b) - lgamma(a) - lgamma(b))
    return grad * _shape_slope(betainc, (a, b, x), 0), grad * _shape_slope(betainc, (a, b, x), 1), grad * density


def _zeta_derivative(grad: Value, out: Value, x: Value, q: Value) -> tuple[Value, Value]:
    return grad * _difference_quotient(zeta, (x, q), 0, minimum(x - 1, 1)), -grad * x * zeta(x + 1, q)


def _over(first_order: Value, x: Value) -> Value:
    """Divide a Bessel function of the first kind and order by its argument. The limit at 0 is a half."""
    return where(equal(x, 0), 0.5, first_order / where(equal(x, 0), 1, x))


def _join(real: Array, imaginary: Array) -> Array:
    # `real + 1j * imaginary` would turn an infinite part into NaN in the other.
    result = np.empty(np.broadcast_shapes(real.shape, imaginary.shape), np.promote_types(real.dtype, np.complex64))
    result.real, result.imag = real, imaginary
    return result


def _complex_of(dtype: DType) -> DType:
    return dtypes.complex128 if dtype is dtypes.float64 else dtypes.complex64


def _count_bits(x: Array) -> Any:
    return np.bitwise_count(x.astype(f"u{x.dtype.itemsize}"))


tan = Pointwise("tan", np.tan, lambda g, y, x: (g * (1 + y * y),), native=SINGLE, cost=56)
exp2 = Pointwise("exp2", np.exp2, lambda g, y, x: (g * y * math.log(2),), native=SINGLE, cost=32)
log2 = Pointwise("log2", np.log2, lambda g, y, x: (g / (x * math.log(2)),), native=SINGLE, cost=32)
log10 = Pointwise("log10", np.log10, lambda g, y, x: (g / (x * math.log(10)),), native=SINGLE, cost=32)
fmod = Pointwise("fmod", np.fmod, lambda g, y, a, b: (g, -g * rint((a - y) / b)), native=SINGLE, cost=16)
nextafter = Pointwise("nextafter", np.nextafter, lambda g, y, a, b: (g, None))
gcd = Pointwise("gcd", np.gcd)
lcm = Pointwise("lcm", np.lcm)


def _erfinv_ratio(depth: float) -> float:
    """Return `erfinv(x) / x` where `1 - x * x` is `exp(-depth)`."""
    x = math.sqrt(-math.expm1(-depth))
    return -NormalDist().inv_cdf(math.exp(-depth) / (1 + x) / 2) / math.sqrt(2) / x


def _erfinv_middle(centred: float) -> float:
    return _erfinv_ratio(centred + 2.5)


def _erfinv_tail(centred: float) -> float:
    return _erfinv_ratio((centred + 3) ** 2)


def _erfinv(x: Value) -> Value:
    depth = -log((1 - x) * (1 + x))  # Below 1 in float32, this stays under 16.
    middle = fitted(depth - 2.5, _erfinv_middle, -2.5, 2.5, 9)
    tail = fitted(sqrt(depth) - 3, _erfinv_tail, math.sqrt(5) - 3, 1, 8)
    return x * where(depth < 5, middle, where(equal(depth, math.inf), depth, tail))


def _lgamma_ratio(logarithm: float) -> float:
    """Return `lgamma(x)` without its zeros at 1 and 2, as a multiple of its growth."""
    x = math.exp(logarithm)
    return math.lgamma(x) / ((x - 1) * (x - 2)) * x


def _lgamma(x: Value) -> Value:
    size = abs_(x)
    is_small, logarithm = size < 0.5, log(size)
    # A small argument moves up by one: lgamma(x) = lgamma(x + 1) - log(x).
    zeros = (size - 1) * where(is_small, size, size - 2) / where(is_small, size + 1, size)
    ratio = fitted(where(is_small, log1p(size), logarithm), _lgamma_ratio, math.log(0.5), math.log(8), 11)
    inverse = 1 / size
    series = inverse * (1 / 12 - inverse * inverse * (1 / 360 - inverse * inverse * (1 / 1260)))
    stirling = (size - 0.5) * (logarithm - 1) + (series + (math.log(2 * math.pi) - 1) / 2)
    positive = where(size < 8, zeros * ratio - where(is_small, logarithm, 0), stirling)
    reflected = -log(abs_(sin(math.pi * (x - rint(x)))) * (1 / math.pi)) - (logarithm + positive)
    return where(x > 0, positive, where(equal(x, rint(x)), math.inf, reflected))


population_count = Pointwise("population_count", _count_bits, result=lambda dtype: dtypes.uint8)
complex_ = Pointwise(
    "complex", _join, lambda g, y, a, b: (Cast(a.dtype)(g), imag(g)), result=_complex_of, holomorphic=False
)

erfinv = Formula("erfinv", Special("erfinv"), lambda g, y, x: (g * (math.sqrt(math.pi) / 2) * exp(y * y),), _erfinv)
lgamma: Pointwise = Formula("lgamma", Special("gammaln"), lambda g, y, x: (g * digamma(x),), _lgamma)
digamma: Pointwise = Pointwise("digamma", Special("psi"), lambda g, y, x: (g * polygamma(1, x),))
polygamma: Pointwise = Pointwise(
    "polygamma", _in_double("polygamma"), lambda g, y, n, x: (None, g * polygamma(n + 1, x))
)
zeta: Pointwise = Pointwise("zeta", Special("zeta"), _zeta_derivative)
igamma: Pointwise = Pointwise(
    "igamma", Special("gammainc"), lambda g, y, a, x: (g * _shape_slope(igamma, (a, x), 0), g * _gamma_density(a, x))
)
igammac: Pointwise = Pointwise(
    "igammac",
    Special("gammaincc"),
    lambda g, y, a, x: (g * _shape_slope(igammac, (a, x), 0), -g * _gamma_density(a, x)),
)
betainc: Pointwise = Pointwise("betainc", Special("betainc"), _betainc_derivative)

i0: Pointwise = Pointwise("i0", Special("i0"), lambda g, y, x: (g * i1(x),))
i1: Pointwise = Pointwise("i1", Special("i1"), lambda g, y, x: (g * (i0(x) - _over(y, x)),))
i0e: Pointwise = Pointwise("i0e", Special("i0e"), lambda g, y, x: (g * (i1e(x) - sign(x) * y),))
i1e: Pointwise = Pointwise("i1e", Special("i1e"), lambda g, y, x: (g * (i0e(x) - sign(x) * y - _over(y, x)),))
j0: Pointwise = Pointwise("j0", Special("j0"), lambda g, y, x: (-g * j1(x),))
j1: Pointwise = Pointwise("j1", Special("j1"), lambda g, y, x: (g * (j0(x) - _over(y, x)),))
k0: Pointwise = Pointwise("k0", Special("k0"), lambda g, y, x: (-g * k1(x),))
k1: Pointwise = Pointwise("k1", Special("k1"), lambda g, y, x: (-g * (k0(x) + y / x),))
k0e: Pointwise = Pointwise("k0e", Special("k0e"), lambda g, y, x: (g * (y - k1e(x)),))
k1e: Pointwise = Pointwise("k1e", Special("k1e"), lambda g, y, x: (g * (y - k0e(x) - y / x),))
y0: Pointwise = Pointwise("y0", Special("y0"), lambda g, y, x: (-g * y1(x),))
y1: Pointwise = Pointwise("y1", Special("y1"), lambda g, y, x: (g * (y0(x) - y / x),))
