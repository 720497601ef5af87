"""Arithmetic, element by element, with broadcasting and promotion."""

from __future__ import annotations

from typing import cast

from sporeling.base import dtypes, promotion
from sporeling.base.dtypes import INEXACT, INTEGERS, NUMBERS, ORDERED, REAL
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.types import Scalar, T
from sporeling.prims import pointwise, special
from sporeling.prims.indexing import Require
from sporeling.runtime.composite import composite
from sporeling.runtime.core import TensorCore

PAIR = ("input", "other")


@composite(promote=PAIR, widen=True)
def add(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input + other`."""
    return pointwise.add(input, other)


@composite(accepts=NUMBERS, promote=PAIR, widen=True)
def sub(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input - other`."""
    return pointwise.sub(input, other)


@composite(promote=PAIR, widen=True)
def mul(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input * other`."""
    return pointwise.mul(input, other)


@composite(promote=PAIR, inexact=True, widen=True)
def true_divide(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input / other`. Integers give float32."""
    return pointwise.div(input, other)


def _divisor(op: str, other: T | Scalar) -> T:
    divisor = cast("T", other)
    if not divisor.dtype.is_integer:
        return divisor
    return Require(ZeroDivisionError, f"For '{op}', an integer divisor must not be {{}}.")(
        divisor, astype(divisor, dtypes.bool_)
    )


@composite(accepts=NUMBERS, promote=PAIR, widen=True)
def real_divide(input: T | Scalar, other: T | Scalar) -> T:
    """Divide within the operands' dtype: integers truncate toward zero."""
    return pointwise.div(input, _divisor("div", other))


@composite(accepts=REAL, promote=PAIR, widen=True)
def floor_divide(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input // other`, rounded down as in Python."""
    return pointwise.floor_div(input, _divisor("floor_divide", other))


@composite(accepts=REAL, promote=PAIR, widen=True)
def remainder(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input % other`, which as in Python has the sign of `other`."""
    return pointwise.mod(input, _divisor("remainder", other))


@composite(accepts=REAL, promote=PAIR, widen=True)
def truncate_divide(input: T | Scalar, other: T | Scalar) -> T:
    """Divide, and round toward zero."""
    quotient = pointwise.div(input, _divisor("truncate_div", other))
    return pointwise.trunc(quotient) if quotient.dtype.is_float else quotient


@composite(accepts=REAL, promote=PAIR, widen=True)
def fmod(input: T | Scalar, other: T | Scalar) -> T:
    """Return the remainder of `truncate_divide`, which has the sign of `input`."""
    divisor = _divisor("fmod", other)
    if divisor.dtype.is_float:
        return special.fmod(input, divisor)
    return input - pointwise.div(input, divisor) * divisor


def div(input: T | Scalar, other: T | Scalar, *, rounding_mode: str | None = None) -> T:
    """Divide. With a `rounding_mode` of "floor" or "trunc", round the quotient down or toward zero."""
    if rounding_mode is None:
        return true_divide(input, other)
    if rounding_mode not in ("floor", "trunc"):
        raise ValueError(f"For 'div', 'rounding_mode' must be None, 'floor' or 'trunc', but got {rounding_mode!r}.")
    return floor_divide(input, other) if rounding_mode == "floor" else truncate_divide(input, other)


@composite(accepts=INTEGERS, promote=PAIR)
def gcd(input: T | Scalar, other: T | Scalar) -> T:
    """Return the greatest common divisor of each pair."""
    return special.gcd(input, other)


@composite(accepts=INTEGERS, promote=PAIR)
def lcm(input: T | Scalar, other: T | Scalar) -> T:
    """Return the least common multiple of each pair."""
    return special.lcm(input, other)


@composite(accepts=NUMBERS, promote=("input", "exponent"), widen=True)
def _pow(input: T | Scalar, exponent: T | Scalar) -> T:
    return pointwise.pow_(input, exponent)


@composite(widen=True)
def _fixed_power(input: T, exponent: float) -> T:
    base = astype(input, promotion.result_type([input.dtype, type(exponent)]))
    return pointwise.pow_(base, as_tensor(exponent, base.dtype))


def pow(input: T | Scalar, exponent: T | Scalar) -> T:
    """Raise `input` to `exponent`. A negative power of an integer is truncated."""
    # The compiler turns these powers into multiplications and roots, if it sees them as constants.
    if type(exponent) in (int, float) and exponent in (1, 2, 3, 4, 0.5, -0.5, -1, -2) and isinstance(input, TensorCore):
        return _fixed_power(input, cast("float", exponent))
    return _pow(input, exponent)


@composite()
def positive(input: T) -> T:
    """Return a copy of `input`."""
    return pointwise.Copy()(input)


@composite(accepts=NUMBERS)
def neg(input: T) -> T:
    """Return `-input`."""
    return pointwise.neg(input)


@composite()
def abs(input: T) -> T:
    """Return the magnitude of each element."""
    return input if input.dtype is dtypes.bool_ else pointwise.abs_(input)


@composite()
def sign(input: T) -> T:
    """Return each element divided by its magnitude, and 0 for 0."""
    return input if input.dtype is dtypes.bool_ else pointwise.sign(input)


@composite()
def square(input: T) -> T:
    """Return `input * input`."""
    return pointwise.mul(input, input)


@composite(accepts=INEXACT | ORDERED, inexact=True)
def reciprocal(input: T) -> T:
    """Return `1 / input`."""
    return true_divide(1, input)


@composite(accepts=NUMBERS)
def inv(x: T) -> T:
    """Return `1 / x` within the dtype of `x`: integers truncate toward zero."""
    return real_divide(1, x)


@composite(accepts=ORDERED, promote=PAIR)
def maximum(input: T | Scalar, other: T | Scalar) -> T:
    """Return the larger of each pair, or NaN if either is. A tie shares the gradient."""
    return pointwise.maximum(input, other)


@composite(accepts=ORDERED, promote=PAIR)
def minimum(input: T | Scalar, other: T | Scalar) -> T:
    """Return the smaller of each pair, or NaN if either is. A tie shares the gradient."""
    return pointwise.minimum(input, other)


@composite(accepts=ORDERED, promote=("input", "min", "max"))
def clamp(input: T, min: T | Scalar | None = None, max: T | Scalar | None = None) -> T:
    """Limit elements to `[min, max]`; where the bounds cross, `max` wins. At a bound the gradient goes to `input`."""
    if min is None and max is None:
        raise ValueError("For 'clamp', at least one of 'min' and 'max' must be given.")
    for bound, is_lower in ((cast("T | None", min), True), (cast("T | None", max), False)):
        if bound is not None:
            input = pointwise.where((input < bound if is_lower else input > bound) | (bound != bound), bound, input)
    return input
