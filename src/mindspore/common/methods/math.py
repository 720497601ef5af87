"""Methods that work element by element."""

from __future__ import annotations

from typing import Self

from mindspore._arguments import optional_dtype, renamed
from mindspore.common.methods.in_place import InPlaceMethods
from sporeling.base.dtypes import DType
from sporeling.lib import (
    arithmetic,
    complexes,
    compound,
    creation,
    elementary,
    floats,
    logarithms,
    logic,
    reductions,
    special,
    trigonometry,
)
from sporeling.lib.types import Scalar

_value, _x, _y = renamed(value="other"), renamed(x="other"), renamed(y="other")


class MathMethods(InPlaceMethods):
    abs = absolute = arithmetic.abs
    div = divide = _value(arithmetic.div)
    floor_divide = arithmetic.floor_divide
    fmod = arithmetic.fmod
    gcd = arithmetic.gcd
    inv = arithmetic.inv
    lcm = arithmetic.lcm
    maximum = arithmetic.maximum
    minimum = arithmetic.minimum
    mul = multiply = _value(arithmetic.mul)
    neg = negative = arithmetic.neg
    positive = arithmetic.positive
    pow = renamed(power="exponent")(arithmetic.pow)
    reciprocal = arithmetic.reciprocal
    remainder = renamed(divisor="other")(arithmetic.remainder)
    sgn = sign = arithmetic.sign
    square = arithmetic.square
    true_divide = _value(arithmetic.true_divide)

    add = _y(compound.add)
    addcdiv = compound.addcdiv
    addcmul = compound.addcmul
    lerp = compound.lerp
    sub = subtract = _y(compound.sub)
    xdivy = compound.xdivy

    ceil = elementary.ceil
    cos = elementary.cos
    erf = elementary.erf
    exp = elementary.exp
    expm1 = elementary.expm1
    floor = elementary.floor
    frac = elementary.frac
    log = elementary.log
    log1p = elementary.log1p
    round = elementary.round
    rsqrt = elementary.rsqrt
    sin = elementary.sin
    sqrt = elementary.sqrt
    tanh = elementary.tanh
    trunc = elementary.trunc

    acos = arccos = trigonometry.acos
    acosh = arccosh = trigonometry.acosh
    asin = arcsin = trigonometry.asin
    asinh = arcsinh = trigonometry.asinh
    atan = arctan = trigonometry.atan
    atan2 = arctan2 = trigonometry.atan2
    atanh = arctanh = trigonometry.atanh
    cosh = trigonometry.cosh
    deg2rad = trigonometry.deg2rad
    hypot = trigonometry.hypot
    rad2deg = trigonometry.rad2deg
    sinc = trigonometry.sinc
    sinh = trigonometry.sinh
    tan = trigonometry.tan

    float_power = renamed(other="exponent")(logarithms.float_power)
    ldexp = logarithms.ldexp
    log2 = logarithms.log2
    log10 = logarithms.log10
    logaddexp = logarithms.logaddexp
    logaddexp2 = logarithms.logaddexp2
    logit = logarithms.logit
    xlogy = _y(logarithms.xlogy)

    digamma = special.digamma
    erfc = special.erfc
    erfinv = special.erfinv
    i0 = special.bessel_i0
    igamma = special.igamma
    igammac = special.igammac
    lgamma = special.lgamma
    mvlgamma = special.mvlgamma

    copysign = floats.copysign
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
    real = complexes.real

    approximate_equal = renamed(other="y")(logic.approximate_equal)
    bitwise_and = logic.bitwise_and
    bitwise_left_shift = logic.bitwise_left_shift
    bitwise_not = invert = logic.bitwise_not
    bitwise_or = logic.bitwise_or
    bitwise_right_shift = logic.bitwise_right_shift
    bitwise_xor = logic.bitwise_xor
    eq = equal = logic.equal
    ge = greater_equal = _x(logic.greater_equal)
    gt = greater = _x(logic.greater)
    isclose = renamed(x2="other")(logic.isclose)
    isfinite = logic.isfinite
    isinf = logic.isinf
    isnan = logic.isnan
    isneginf = logic.isneginf
    isposinf = logic.isposinf
    le = less_equal = logic.less_equal
    logical_and = logic.logical_and
    logical_not = logic.logical_not
    logical_or = logic.logical_or
    logical_xor = logic.logical_xor
    lt = less = logic.less
    ne = not_equal = logic.not_equal

    @renamed(xmin="min", xmax="max")
    def clamp(
        self, min: Self | Scalar | None = None, max: Self | Scalar | None = None, dtype: DType | None = None
    ) -> Self:
        """Limit elements to `[min, max]`; where the bounds cross, `max` wins."""
        result = arithmetic.clamp(self, min, max)
        return creation.astype(result, optional_dtype("clamp", dtype) or result.dtype)

    clip = clamp

    def allclose(self, other: Self, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False) -> bool:
        """Test whether `isclose` holds throughout."""
        return bool(reductions.all(logic.isclose(self, other, rtol, atol, equal_nan)))

    def where(self, condition: Self, y: Self | Scalar) -> Self:
        """Keep the elements where `condition` holds, and take `y` elsewhere."""
        return logic.where(condition, self, y)
