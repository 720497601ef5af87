"""Arithmetic, comparisons and functions of single elements."""

from __future__ import annotations

from typing import Any

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from sporeling.lib import (
    arithmetic,
    complexes,
    compound,
    elementary,
    floats,
    logarithms,
    logic,
    masking,
    reductions,
    special,
    trigonometry,
    views,
)
from sporeling.lib.types import Scalar

abs = arithmetic.abs
clamp = clip = arithmetic.clamp
div = divide = arithmetic.div
floor_divide = arithmetic.floor_divide
fmod = arithmetic.fmod
gcd = arithmetic.gcd
maximum = arithmetic.maximum
minimum = arithmetic.minimum
mul = arithmetic.mul
neg = negative = arithmetic.neg
pow = arithmetic.pow
reciprocal = arithmetic.reciprocal
remainder = arithmetic.remainder
sign = arithmetic.sign
square = arithmetic.square

add = compound.add
addcdiv = compound.addcdiv
addcmul = compound.addcmul
lerp = compound.lerp
sub = compound.sub

ceil = elementary.ceil
cos = elementary.cos
erf = elementary.erf
exp = elementary.exp
expm1 = elementary.expm1
fix = trunc = elementary.trunc
floor = elementary.floor
frac = elementary.frac
log = elementary.log
log1p = elementary.log1p
round = elementary.round
rsqrt = elementary.rsqrt
sin = elementary.sin
sqrt = elementary.sqrt
tanh = elementary.tanh

acos = arccos = trigonometry.acos
acosh = arccosh = trigonometry.acosh
asin = trigonometry.asin
arcsin = renamed(x="input")(trigonometry.asin)
asinh = arcsinh = trigonometry.asinh
atan = arctan = trigonometry.atan
atan2 = arctan2 = trigonometry.atan2
atanh = arctanh = trigonometry.atanh
cosh = trigonometry.cosh
sinc = trigonometry.sinc
sinh = trigonometry.sinh
tan = trigonometry.tan

exp2 = logarithms.exp2
float_power = logarithms.float_power
log2 = logarithms.log2
log10 = logarithms.log10
logaddexp = logarithms.logaddexp
logaddexp2 = logarithms.logaddexp2
xlogy = logarithms.xlogy

erfc = special.erfc
erfinv = special.erfinv
imag = complexes.imag
nan_to_num = floats.nan_to_num
polar = complexes.polar
real = complexes.real

bitwise_and = logic.bitwise_and
bitwise_not = logic.bitwise_not
bitwise_or = logic.bitwise_or
bitwise_xor = logic.bitwise_xor
eq = logic.equal
ge = greater_equal = logic.greater_equal
gt = greater = logic.greater
isclose = logic.isclose
isfinite = logic.isfinite
isinf = logic.isinf
isnan = renamed(tensor="input")(logic.isnan)
isneginf = logic.isneginf
le = less_equal = logic.less_equal
logical_and = logic.logical_and
logical_not = logic.logical_not
logical_or = logic.logical_or
logical_xor = logic.logical_xor
lt = less = logic.less
ne = not_equal = logic.not_equal


def allclose(input: Tensor, other: Tensor, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False) -> bool:
    """Test whether `isclose` holds throughout."""
    return views.require_tensor("allclose", "input", input).allclose(other, rtol, atol, equal_nan)


def equal(input: Tensor, other: Tensor) -> bool:
    """Test whether two tensors have the same shape and elements."""
    shape = views.require_tensor("equal", "input", input).shape
    return shape == views.require_tensor("equal", "other", other).shape and bool(reductions.all(eq(input, other)))


def where(condition: Tensor, input: Tensor | Scalar | None = None, other: Tensor | Scalar | None = None) -> Any:
    """Take `input` where `condition` holds, and `other` elsewhere. Without them, list where it holds, by axis."""
    if input is not None and other is not None:
        return logic.where(condition, input, other)
    if input is not None or other is not None:
        raise TypeError("For 'where', pass both 'input' and 'other', or neither.")
    return masking.nonzero_by_axis(condition)
