"""Arithmetic, element by element. A `dtype` converts the result."""

from __future__ import annotations

from collections.abc import Callable

from mindspore._paths import offer
from mindspore.common.tensor import Tensor
from mindspore.numpy._conversion import ArrayLike, DTypeLike, array_of, arrays_of, cast, inexact, operands
from mindspore.numpy._elementwise import binary, unary
from sporeling.base import dtypes
from sporeling.lib import arithmetic, creation, elementary, floats, logarithms, logic, trigonometry
from sporeling.lib.numeric import scalars

__getattr__ = offer(__name__, "mindspore.numpy.reductions", "mindspore.numpy.products", "mindspore.numpy.analysis")

abs = fabs = absolute = unary(arithmetic.abs)
negative = unary(arithmetic.neg)
positive = unary(creation.copy)
sign = unary(arithmetic.sign)
square = unary(arithmetic.square)
sqrt = unary(elementary.sqrt)
cbrt = unary(scalars.cbrt)
exp = unary(elementary.exp)
exp2 = unary(logarithms.exp2)
expm1 = unary(elementary.expm1)
log = unary(elementary.log)
log2 = unary(logarithms.log2)
log10 = unary(logarithms.log10)
log1p = unary(elementary.log1p)
sin = unary(elementary.sin)
cos = unary(elementary.cos)
tan = unary(trigonometry.tan)
arcsin = unary(trigonometry.asin)
arccos = unary(trigonometry.acos)
arctan = unary(trigonometry.atan)
sinh = unary(trigonometry.sinh)
cosh = unary(trigonometry.cosh)
tanh = unary(elementary.tanh)
arcsinh = unary(trigonometry.asinh)
arccosh = unary(trigonometry.acosh)
arctanh = unary(trigonometry.atanh)
radians = deg2rad = unary(trigonometry.deg2rad)
rad2deg = unary(trigonometry.rad2deg)
floor = unary(elementary.floor)
ceil = unary(elementary.ceil)
fix = trunc = unary(elementary.trunc)
rint = unary(elementary.rint)
bitwise_not = invert = unary(logic.bitwise_not)

add = binary(arithmetic.add)
subtract = binary(arithmetic.sub)
multiply = binary(arithmetic.mul)
divide = true_divide = binary(arithmetic.true_divide)
floor_divide = binary(arithmetic.floor_divide)
mod = remainder = binary(arithmetic.remainder)
fmod = binary(arithmetic.fmod)
power = binary(arithmetic.pow)
maximum = binary(arithmetic.maximum)
minimum = binary(arithmetic.minimum)
logaddexp = binary(logarithms.logaddexp)
logaddexp2 = binary(logarithms.logaddexp2)
arctan2 = binary(trigonometry.atan2)
hypot = binary(trigonometry.hypot)
copysign = binary(floats.copysign)
heaviside = binary(floats.heaviside)
bitwise_and = binary(logic.bitwise_and)
bitwise_or = binary(logic.bitwise_or)
bitwise_xor = binary(logic.bitwise_xor)


def reciprocal(x: ArrayLike, dtype: DTypeLike = None) -> Tensor:
    """Return `1 / x` in the dtype of `x`, so that integers truncate."""
    return cast(arithmetic.real_divide(1, array_of(x)), dtype)


def float_power(x1: ArrayLike, x2: ArrayLike, dtype: DTypeLike = None) -> Tensor:
    """Like `power`, with integers taken as floats."""
    return power(inexact(x1), x2, dtype)


def divmod(x1: ArrayLike, x2: ArrayLike, dtype: DTypeLike = None) -> tuple[Tensor, Tensor]:
    """Return `floor_divide` and `remainder`."""
    return floor_divide(x1, x2, dtype), remainder(x1, x2, dtype)


def _on_whole_numbers(
    function: Callable[[Tensor, Tensor], Tensor], x1: ArrayLike, x2: ArrayLike, dtype: DTypeLike
) -> Tensor:
    a, b = arrays_of([x1, x2])
    return cast(function(cast(a, dtypes.int64), cast(b, dtypes.int64)), dtype or a.dtype)


def gcd(x1: ArrayLike, x2: ArrayLike, dtype: DTypeLike = None) -> Tensor:
    """Return the greatest common divisors of whole numbers, which may be held as floats."""
    return _on_whole_numbers(arithmetic.gcd, x1, x2, dtype)


def lcm(x1: ArrayLike, x2: ArrayLike, dtype: DTypeLike = None) -> Tensor:
    """Return the least common multiples of whole numbers, which may be held as floats."""
    return _on_whole_numbers(arithmetic.lcm, x1, x2, dtype)


def clip(x: ArrayLike, xmin: ArrayLike | None, xmax: ArrayLike | None, dtype: DTypeLike = None) -> Tensor:
    """Limit elements to `[xmin, xmax]`; where the bounds cross, `xmax` wins."""
    return cast(arithmetic.clamp(*operands(array_of(x), xmin, xmax)), dtype)


def around(a: ArrayLike, decimals: int = 0) -> Tensor:
    """Round to so many decimal places; halves go to the even neighbour."""
    return elementary.round(array_of(a), decimals)


round = around
