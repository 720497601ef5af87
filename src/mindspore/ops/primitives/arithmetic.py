"""Arithmetic, element by element, with broadcasting and promotion."""

from __future__ import annotations

from mindspore.ops.primitive import Primitive
from sporeling.lib import arithmetic, elementary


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
    """Divides 1 by each element."""

    __call__ = staticmethod(arithmetic.reciprocal)


class Maximum(Primitive):
    """Gives the larger of each pair, or NaN if either is."""

    __call__ = staticmethod(arithmetic.maximum)


class Minimum(Primitive):
    """Gives the smaller of each pair, or NaN if either is."""

    __call__ = staticmethod(arithmetic.minimum)


class Sqrt(Primitive):
    """The class form of the function of the same name."""

    __call__ = staticmethod(elementary.sqrt)


class Rsqrt(Primitive):
    """The class form of the function of the same name."""

    __call__ = staticmethod(elementary.rsqrt)


class Exp(Primitive):
    """The class form of the function of the same name."""

    __call__ = staticmethod(elementary.exp)


class Log(Primitive):
    """The class form of the function of the same name."""

    __call__ = staticmethod(elementary.log)


class Sin(Primitive):
    """The class form of the function of the same name."""

    __call__ = staticmethod(elementary.sin)


class Cos(Primitive):
    """The class form of the function of the same name."""

    __call__ = staticmethod(elementary.cos)


class Tanh(Primitive):
    """The class form of the function of the same name."""

    __call__ = staticmethod(elementary.tanh)


class Floor(Primitive):
    """The class form of the function of the same name."""

    __call__ = staticmethod(elementary.floor)


TensorAdd = Add
