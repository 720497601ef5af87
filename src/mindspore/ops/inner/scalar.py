"""Operator classes for Python numbers, whose arithmetic is Python's own."""

from __future__ import annotations

import math
import operator

from mindspore.ops.primitive import Primitive


class ScalarAdd(Primitive):
    """Gives `x + y`."""

    __call__ = staticmethod(operator.add)


class ScalarSub(Primitive):
    """Gives `x - y`."""

    __call__ = staticmethod(operator.sub)


class ScalarMul(Primitive):
    """Gives `x * y`."""

    __call__ = staticmethod(operator.mul)


class ScalarDiv(Primitive):
    """Gives `x / y`."""

    __call__ = staticmethod(operator.truediv)


class ScalarFloorDiv(Primitive):
    """Gives `x // y`."""

    __call__ = staticmethod(operator.floordiv)


class ScalarMod(Primitive):
    """Gives `x % y`."""

    __call__ = staticmethod(operator.mod)


class ScalarPow(Primitive):
    """Gives `x ** y`."""

    __call__ = staticmethod(operator.pow)


class ScalarLog(Primitive):
    """Gives the natural logarithm."""

    __call__ = staticmethod(math.log)


class ScalarUadd(Primitive):
    """Gives `+x`."""

    __call__ = staticmethod(operator.pos)


class ScalarUsub(Primitive):
    """Gives `-x`."""

    __call__ = staticmethod(operator.neg)


class ScalarMax(Primitive):
    """Gives the larger of two numbers."""

    __call__ = staticmethod(max)


class ScalarMin(Primitive):
    """Gives the smaller of two numbers."""

    __call__ = staticmethod(min)


class ScalarEq(Primitive):
    """Gives `x == y`."""

    __call__ = staticmethod(operator.eq)


class ScalarGe(Primitive):
    """Gives `x >= y`."""

    __call__ = staticmethod(operator.ge)


class ScalarGt(Primitive):
    """Gives `x > y`."""

    __call__ = staticmethod(operator.gt)


class ScalarLe(Primitive):
    """Gives `x <= y`."""

    __call__ = staticmethod(operator.le)


class ScalarLt(Primitive):
    """Gives `x < y`."""

    __call__ = staticmethod(operator.lt)


class ScalarBool(Primitive):
    """Gives `bool(x)`."""

    __call__ = staticmethod(operator.truth)


class BoolNot(Primitive):
    """Gives `not x`."""

    __call__ = staticmethod(operator.not_)


class bit_and(Primitive):
    """Gives `x & y`."""

    __call__ = staticmethod(operator.and_)


class bit_or(Primitive):
    """Gives `x | y`."""

    __call__ = staticmethod(operator.or_)


ScalarFloordiv = ScalarFloorDiv
bool_not = BoolNot
scalar_eq = ScalarEq
scalar_ge = ScalarGe
scalar_gt = ScalarGt
scalar_le = ScalarLe
scalar_lt = ScalarLt
