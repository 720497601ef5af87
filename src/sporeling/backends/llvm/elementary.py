"""Elementary functions of float32 vectors, accurate to a few units in the last place.

Each reduces its argument to a short interval and evaluates a polynomial there. The coefficients come from
interpolating at Chebyshev nodes, which is within a small factor of the best fit.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from sporeling.backends.llvm.builder import Reg
from sporeling.prims.formulas import chebyshev_fit

_LN2_HIGH = 0.693359375  # Has so few bits that multiples of it are exact.
_LN2_LOW = math.log(2) - _LN2_HIGH
_ROUNDER = 1.5 * 2**23 + 254  # Adding this rounds to an integer, which lands in the low bits with two exponent biases.


def polynomial(x: Reg, function: Callable[[float], float], low: float, high: float, degree: int) -> Reg:
    *rest, leading = chebyshev_fit(function, low, high, degree)
    result = x.like(leading)
    for coefficient in reversed(rest):
        result = x.builder.fma(result, x, coefficient)
    return result


def _exp_remainder(r: float) -> float:
    return sum(r**k / math.factorial(k + 2) for k in range(16))


def _log_remainder(f: float) -> float:
    return -sum((-f) ** k / (k + 2) for k in range(48))


def _erf_ratio(square: float) -> float:
    return math.erf(math.sqrt(square)) / math.sqrt(square) - 1


def _log_erfc(x: float) -> float:
    return math.log(math.erfc(x + 2.5))


def _near_expm1(r: Reg) -> Reg:
    return r.builder.fma(r * r, polynomial(r, _exp_remainder, -0.35, 0.35, 4), r)


def _split_exp(x: Reg) -> tuple[Reg, Reg]:
    """Return `n` and `f` with `exp(x) = 2**n * (1 + f)`, the former as `n + 254` in the low bits of an integer."""
    fma = x.builder.fma
    shifted = fma(x, 1 / math.log(2), _ROUNDER)
    whole = shifted - _ROUNDER
    r = fma(whole, -_LN2_LOW, fma(whole, -_LN2_HIGH, x))
    return shifted.bits("i32"), _near_expm1(r)


def _power_of_two(n: Reg) -> Reg:
    return ((n - 127) << 23).bits("float")


def _scaled(fraction: Reg, n: Reg, vanishes: Reg | None = None) -> Reg:
    """Return `2**n * (1 + fraction)`, in two steps so that results near overflow and underflow come out right."""
    first, second = ((n >> 1) << 23).bits("float"), ((n - (n >> 1)) << 23).bits("float")
    return fraction.builder.fma(fraction, first, first) * (second if vanishes is None else vanishes.select(0.0, second))


def scaled_exp(whole: Reg, r: Reg) -> Reg:
    """Return `2**whole * exp(r)` for `r` within 0.35 of zero."""
    return _scaled(_near_expm1(r), (whole + _ROUNDER).bits("i32"), whole < -150.0)


def exp(x: Reg) -> Reg:
    n, fraction = _split_exp(x.at_least(-104.0).at_most(89.0))
    # Multiplying down to zero would cost some processors a slow path for subnormals, as in every masked softmax.
    return _scaled(fraction, n, x < -104.0)


def _moderate_expm1(x: Reg) -> Reg:
    n, fraction = _split_exp(x)
    scale = _power_of_two(n)
    return x.builder.fma(fraction, scale, scale - 1.0)


def expm1(x: Reg) -> Reg:
    n, fraction = _split_exp(x.at_least(-20.0).at_most(89.0))
    return (x > 20.0).select(_scaled(fraction, n), _moderate_expm1(x.at_least(-20.0).at_most(89.0)))


def split_log(x: Reg) -> tuple[Reg, Reg]:
    """Return a whole `n` and `f` near zero with `x = 2**n * (1 + f)`."""
    subnormal = x < 2.0**-126
    bits = subnormal.select(x * 2.0**23, x).bits("i32")
    exponent = (bits - 0x3F3504F3) >> 23  # Leaves a mantissa between the square roots of 1/2 and 2.
    f = (bits - (exponent << 23)).bits("float") - 1.0
    return subnormal.select(exponent - 23, exponent).convert("sitofp", "float"), f


def log(x: Reg) -> Reg:
    fma, (whole, f) = x.builder.fma, split_log(x)
    mantissa = fma(f * f, polynomial(f, _log_remainder, -0.293, 0.415, 8), fma(whole, _LN2_LOW, f))
    special = x.equals(0.0).select(-math.inf, (x < 0.0).select(math.nan, x))
    return ((x > 0.0) & (x < math.inf)).select(fma(whole, _LN2_HIGH, mantissa), special)


def log1p(x: Reg) -> Reg:
    total = x + 1.0
    lost = (x - (total - 1.0)) / total
    return log(total) + ((total > 0.0) & (total < math.inf)).select(lost, 0.0)


def tanh(x: Reg) -> Reg:
    grown = _moderate_expm1(x.builder.intrinsic("fabs", x).at_most(10.0) * 2.0)
    return x.builder.intrinsic("copysign", grown / (grown + 2.0), x)


def erf(x: Reg) -> Reg:
    size = x.builder.intrinsic("fabs", x)
    near = x.builder.fma(x, polynomial(x * x, _erf_ratio, 0.0, 1.0, 6), x)
    n, fraction = _split_exp(polynomial(size.at_most(4.0) - 2.5, _log_erfc, -1.5, 1.5, 8))
    far = x.builder.intrinsic("copysign", 1.0 - (fraction + 1.0) * _power_of_two(n), x)
    return (size >= 1.0).select(far, near)


FUNCTIONS = {"exp": exp, "expm1": expm1, "log": log, "log1p": log1p, "tanh": tanh, "erf": erf}
