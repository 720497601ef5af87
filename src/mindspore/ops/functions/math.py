"""Arithmetic, comparisons and functions of single elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from sporeling.lib import arithmetic, complexes, compound, elementary, floats, logarithms, logic, special, trigonometry
from sporeling.lib.types import Scalar

_x, _xy, _method = renamed(x="input"), renamed(x="input", y="other"), renamed(input="self")

abs = absolute = arithmetic.abs
add = tensor_add = arithmetic.add
div = divide = arithmetic.div
floor_div = floordiv = floor_divide = tensor_floordiv = _xy(arithmetic.floor_divide)
floor_mod = floormod = remainder = tensor_mod = _xy(arithmetic.remainder)
fmod = arithmetic.fmod
gcd = arithmetic.gcd
inv = arithmetic.inv
lcm = arithmetic.lcm
maximum = _xy(arithmetic.maximum)
minimum = _xy(arithmetic.minimum)
mul = multiply = tensor_mul = tensor_muls = arithmetic.mul
neg = negative = neg_tensor = arithmetic.neg
positive = arithmetic.positive
pow = pows = tensor_pow = arithmetic.pow
reciprocal = arithmetic.reciprocal
sgn = sign = arithmetic.sign
square = arithmetic.square
sub = tensor_sub = arithmetic.sub
tensor_div = _xy(arithmetic.real_divide)
true_divide = renamed(dividend="input", divisor="other")(arithmetic.true_divide)
truncate_div = _xy(arithmetic.truncate_divide)
truncate_mod = _xy(arithmetic.fmod)

addcdiv = compound.addcdiv
addcmul = compound.addcmul
addn = accumulate_n = compound.addn
assign_add = compound.assign_add
assign_sub = compound.assign_sub
lerp = compound.lerp
subtract = compound.sub
xdivy = compound.xdivy

ceil = elementary.ceil
cos = elementary.cos
erf = elementary.erf
exp = tensor_exp = elementary.exp
expm1 = tensor_expm1 = elementary.expm1
floor = elementary.floor
frac = _x(elementary.frac)
log = elementary.log
log1p = elementary.log1p
round = elementary.round
rsqrt = elementary.rsqrt
sin = elementary.sin
sqrt = _x(elementary.sqrt)
tanh = elementary.tanh
trunc = elementary.trunc

acos = arccos = trigonometry.acos
acosh = arccosh = trigonometry.acosh
asin = arcsin = _x(trigonometry.asin)
asinh = arcsinh = _x(trigonometry.asinh)
atan = arctan = trigonometry.atan
atan2 = arctan2 = trigonometry.atan2
atanh = arctanh = _x(trigonometry.atanh)
cosh = trigonometry.cosh
deg2rad = trigonometry.deg2rad
hypot = trigonometry.hypot
rad2deg = trigonometry.rad2deg
sinc = trigonometry.sinc
sinh = trigonometry.sinh
tan = trigonometry.tan

exp2 = logarithms.exp2
float_power = logarithms.float_power
ldexp = logarithms.ldexp
log2 = logarithms.log2
log10 = logarithms.log10
logaddexp = logarithms.logaddexp
logaddexp2 = logarithms.logaddexp2
logit = logarithms.logit
xlogy = logarithms.xlogy

bessel_i0 = special.bessel_i0
bessel_i0e = special.bessel_i0e
bessel_i1 = special.bessel_i1
bessel_i1e = special.bessel_i1e
bessel_j0 = special.bessel_j0
bessel_j1 = special.bessel_j1
bessel_k0 = special.bessel_k0
bessel_k0e = special.bessel_k0e
bessel_k1 = special.bessel_k1
bessel_k1e = special.bessel_k1e
bessel_y0 = special.bessel_y0
bessel_y1 = special.bessel_y1
digamma = special.digamma
erfc = special.erfc
erfinv = special.erfinv
i0 = renamed(input="x")(special.bessel_i0)
igamma = special.igamma
igammac = special.igammac
lgamma = special.lgamma
mvlgamma = special.mvlgamma
polygamma = special.polygamma
zeta = special.zeta

copysign = floats.copysign
eps = floats.eps
fmax = floats.fmax
fmin = floats.fmin
heaviside = floats.heaviside
nan_to_num = floats.nan_to_num
nextafter = floats.nextafter
signbit = floats.signbit

angle = complexes.angle
conj = complexes.conj
imag = complexes.imag
isreal = complexes.isreal
polar = complexes.polar
real = complexes.real
view_as_real = complexes.view_as_real

approximate_equal = logic.approximate_equal
bitwise_and = logic.bitwise_and
bitwise_left_shift = logic.bitwise_left_shift
bitwise_or = logic.bitwise_or
bitwise_right_shift = logic.bitwise_right_shift
bitwise_xor = logic.bitwise_xor
eq = equal = logic.equal
ge = greater_equal = tensor_ge = _xy(logic.greater_equal)
gt = greater = tensor_gt = _xy(logic.greater)
invert = _x(logic.bitwise_not)
isclose = renamed(x1="input", x2="other")(logic.isclose)
isfinite = _x(logic.isfinite)
isinf = logic.isinf
isnan = _x(logic.isnan)
isneginf = logic.isneginf
isposinf = logic.isposinf
le = less_equal = tensor_le = _xy(logic.less_equal)
logical_and = logic.logical_and
logical_not = logic.logical_not
logical_or = logic.logical_or
logical_xor = logic.logical_xor
lt = less = tensor_lt = _xy(logic.less)
ne = not_equal = _xy(logic.not_equal)
population_count = logic.population_count

clamp_ = _method(Tensor.clamp_)
erfinv_ = _method(Tensor.erfinv_)
tanh_ = _method(Tensor.tanh_)


@renamed(cond="condition", x="input", y="other")
def where(condition: Tensor, input: Tensor | Scalar, other: Tensor | Scalar) -> Tensor:
    """Take `input` where `condition` holds, and `other` elsewhere."""
    return logic.where(condition, input, other)


select = where


def clip_by_value(
    x: Tensor | Sequence[Tensor],
    clip_value_min: Tensor | float | None = None,
    clip_value_max: Tensor | float | None = None,
) -> Any:
    """Limit the elements of a tensor, or of each of several, to a range. The dtype stays."""
    if isinstance(x, Sequence):
        return tuple([compound.clip_by_value(tensor, clip_value_min, clip_value_max) for tensor in x])
    return compound.clip_by_value(x, clip_value_min, clip_value_max)


def clamp(
    input: Tensor | Sequence[Tensor], min: Tensor | Scalar | None = None, max: Tensor | Scalar | None = None
) -> Any:
    """Limit the elements of a tensor, or of each of several, to `[min, max]`. Where the bounds cross, `max` wins."""
    if isinstance(input, tuple | list) and all(isinstance(x, Tensor) for x in input):
        return tuple([arithmetic.clamp(x, min, max) for x in input])
    return arithmetic.clamp(cast("Tensor", input), min, max)


clip = _x(clamp)
