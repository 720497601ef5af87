"""Roots, exponentials, logarithms and rounding. Integers are accepted, and give float32 unless rounded."""

from __future__ import annotations

from sporeling.base import check, dtypes
from sporeling.base.dtypes import ORDERED, REAL
from sporeling.lib import logic
from sporeling.lib.creation import astype
from sporeling.lib.types import T
from sporeling.prims import pointwise
from sporeling.runtime.composite import composite


@composite(inexact=True)
def sqrt(input: T) -> T:
    """Return the square root of each element."""
    return pointwise.sqrt(input)


@composite(inexact=True, widen=True)
def rsqrt(input: T) -> T:
    """Return the reciprocal of each element's square root."""
    return 1 / pointwise.sqrt(input)


@composite(inexact=True)
def exp(input: T) -> T:
    """Return e to the power of each element."""
    return pointwise.exp(input)


@composite(inexact=True)
def expm1(input: T) -> T:
    """Return `exp(input) - 1`, accurately near zero."""
    return pointwise.expm1(input)


@composite(inexact=True)
def log(input: T) -> T:
    """Return the natural logarithm of each element."""
    return pointwise.log(input)


@composite(inexact=True)
def log1p(input: T) -> T:
    """Return `log(1 + input)`, accurately near zero."""
    return pointwise.log1p(input)


@composite(inexact=True)
def sin(input: T) -> T:
    """Return the sine of each element."""
    return pointwise.sin(input)


@composite(inexact=True)
def cos(input: T) -> T:
    """Return the cosine of each element."""
    return pointwise.cos(input)


@composite(inexact=True)
def tanh(input: T) -> T:
    """Return the hyperbolic tangent of each element."""
    return pointwise.tanh(input)


@composite(accepts=ORDERED, inexact=True)
def erf(input: T) -> T:
    """Return the error function of each element."""
    return pointwise.erf(input)


@composite(accepts=ORDERED)
def floor(input: T) -> T:
    """Round down."""
    return pointwise.floor(input) if input.dtype.is_float else input


@composite(accepts=ORDERED)
def ceil(input: T) -> T:
    """Round up."""
    return pointwise.ceil(input) if input.dtype.is_float else input


@composite(accepts=ORDERED)
def trunc(input: T) -> T:
    """Round toward zero."""
    return pointwise.trunc(input) if input.dtype.is_float else input


@composite(accepts=ORDERED)
def rint(input: T) -> T:
    """Round to the nearest integer, and a half to the even one."""
    return pointwise.rint(input) if input.dtype.is_float else input


@composite(accepts=ORDERED, widen=True)
def round(input: T, decimals: int = 0) -> T:
    """Round to so many decimal places, and a half to the even digit. A negative count rounds to tens and so on."""
    if check.integer("round", "decimals", decimals) == 0 or (decimals > 0 and not input.dtype.is_float):
        return rint(input)
    scale = 10.0 ** min(abs(decimals), 308)
    wide = input if input.dtype.is_float and scale < 1e38 else astype(input, dtypes.float64)
    if decimals < 0:
        return astype(rint(wide / scale) * scale, input.dtype)
    scaled = wide * scale
    return astype(logic.where(logic.isfinite(scaled), rint(scaled) / scale, wide), input.dtype)


@composite(accepts=REAL)
def frac(input: T) -> T:
    """Return what `trunc` removes, which has the sign of `input`."""
    return input - trunc(input)


def root(input: T) -> T:
    """Return the square root of a sum of squares. At 0, where such a length has a kink, the gradient is 0."""
    is_zero = input <= 0
    return logic.where(is_zero, 0, sqrt(logic.where(is_zero, 1, input)))
