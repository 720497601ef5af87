"""Arithmetic, element by element, with broadcasting and promotion."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.lib import arithmetic, complexes, compound, floats


class Add(Primitive):
    """Adds two operands."""

    __call__ = staticmethod(arithmetic.add)


class Sub(Primitive):
    """Subtracts the second operand from the first."""

    __call__ = staticmethod(arithmetic.sub)


class Mul(Primitive):
    """Multiplies two operands."""

    __call__ = staticmethod(arithmetic.mul)


class Div(Primitive):
    """Divides the first operand by the second. Integers give float32."""

    __call__ = staticmethod(arithmetic.true_divide)


class RealDiv(Primitive):
    """Divides within the operands' dtype: integers truncate toward zero."""

    __call__ = staticmethod(arithmetic.real_divide)


class FloorDiv(Primitive):
    """Divides and rounds down."""

    __call__ = staticmethod(arithmetic.floor_divide)


class FloorMod(Primitive):
    """Gives the remainder of `FloorDiv`, which has the divisor's sign."""

    __call__ = staticmethod(arithmetic.remainder)


class TruncateDiv(Primitive):
    """Divides and rounds toward zero."""

    __call__ = staticmethod(arithmetic.truncate_divide)


class TruncateMod(Primitive):
    """Gives the remainder of `TruncateDiv`, which has the dividend's sign."""

    __call__ = staticmethod(arithmetic.fmod)


class Mod(Primitive):
    """Gives the remainder that has the dividend's sign, unlike Python's `%`."""

    __call__ = staticmethod(arithmetic.fmod)


class Gcd(Primitive):
    """Gives the greatest common divisor of each pair."""

    __call__ = staticmethod(arithmetic.gcd)


class Lcm(Primitive):
    """Gives the least common multiple of each pair."""

    __call__ = staticmethod(arithmetic.lcm)


class Pow(Primitive):
    """Raises the first operand to the second."""

    __call__ = staticmethod(arithmetic.pow)


class Neg(Primitive):
    """Negates each element."""

    __call__ = staticmethod(arithmetic.neg)


class Abs(Primitive):
    """Gives each element's magnitude."""

    __call__ = staticmethod(arithmetic.abs)


class Sign(Primitive):
    """Gives -1, 0 or 1 by each element's sign."""

    __call__ = staticmethod(arithmetic.sign)


class Square(Primitive):
    """Squares each element."""

    __call__ = staticmethod(arithmetic.square)


class Reciprocal(Primitive):
    """Divides 1 by each element. Integers give float32."""

    __call__ = staticmethod(arithmetic.reciprocal)


class Inv(Primitive):
    """Divides 1 by each element, within its dtype."""

    __call__ = staticmethod(arithmetic.inv)


class Maximum(Primitive):
    """Gives the larger of each pair, or NaN if either is."""

    __call__ = staticmethod(arithmetic.maximum)


class Minimum(Primitive):
    """Gives the smaller of each pair, or NaN if either is."""

    __call__ = staticmethod(arithmetic.minimum)


class Fmax(Primitive):
    """Gives the larger of each pair, passing over a NaN."""

    __call__ = staticmethod(floats.fmax)


class Fmin(Primitive):
    """Gives the smaller of each pair, passing over a NaN."""

    __call__ = staticmethod(floats.fmin)


class Heaviside(Primitive):
    """Gives 0 for negative elements, the second operand for zeros and 1 for positive ones."""

    __call__ = staticmethod(floats.heaviside)


class AddN(Primitive):
    """Adds up a sequence of tensors of one shape and dtype."""

    __call__ = staticmethod(compound.addn)


class Addcmul(Primitive):
    """Gives `input + value * tensor1 * tensor2`."""

    __call__ = staticmethod(compound.addcmul)


class Addcdiv(Primitive):
    """Gives `input + value * tensor1 / tensor2`."""

    __call__ = staticmethod(compound.addcdiv)


class Lerp(Primitive):
    """Gives `input + weight * (end - input)`."""

    __call__ = staticmethod(compound.lerp)


class SquaredDifference(Primitive):
    """Squares the distance between each pair."""

    __call__ = staticmethod(compound.squared_difference)


class DivNoNan(Primitive):
    """Divides, giving 0 where the divisor is 0."""

    __call__ = staticmethod(compound.div_no_nan)


class MulNoNan(Primitive):
    """Multiplies, giving 0 wherever the second operand is 0."""

    __call__ = staticmethod(compound.mul_no_nan)


class Xdivy(Primitive):
    """Divides, giving 0 where the dividend is 0."""

    __call__ = staticmethod(compound.xdivy)


class AssignAdd(Primitive):
    """Adds a value to a variable in place."""

    __call__ = staticmethod(compound.assign_add)


class AssignSub(Primitive):
    """Subtracts a value from a variable in place."""

    __call__ = staticmethod(compound.assign_sub)


class Real(Primitive):
    """Gives each element's real part."""

    __call__ = staticmethod(complexes.real)


class Imag(Primitive):
    """Gives each element's imaginary part."""

    __call__ = staticmethod(complexes.imag)


class Conj(Primitive):
    """Negates each element's imaginary part."""

    __call__ = staticmethod(complexes.conj)


class Angle(Primitive):
    """Gives each element's argument."""

    __call__ = staticmethod(complexes.angle)


class ComplexAbs(Primitive):
    """Gives the magnitude of each complex element."""

    __call__ = staticmethod(arithmetic.abs)


class Complex(Primitive):
    """Makes complex numbers from real and imaginary parts."""

    __call__ = staticmethod(complexes.complex)


class Polar(Primitive):
    """Makes complex numbers from magnitudes and arguments."""

    __call__ = staticmethod(complexes.polar)


class DivMod(Primitive):
    """Divides. With a `rounding_mode` of "floor" or "trunc", it rounds the quotient down or toward zero."""

    def __call__(self, input: Tensor, other: Tensor, rounding_mode: str | None = None) -> Tensor:
        return arithmetic.div(input, other, rounding_mode=rounding_mode)


TensorAdd = AddV2 = Add
AccumulateNV2 = AddN
AddcdivExt = Addcdiv
AddcmulExt = Addcmul
LerpScalar = Lerp
