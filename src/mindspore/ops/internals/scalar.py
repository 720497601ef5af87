"""Operator classes for Python numbers, whose arithmetic is Python's own."""

from __future__ import annotations

import math
import operator

from mindspore.ops.internals import sequences
from mindspore.ops.primitive import Primitive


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


ScalarFloordiv = sequences.ScalarFloorDiv
bool_not = BoolNot
scalar_eq = sequences.ScalarEq
scalar_ge = sequences.ScalarGe
scalar_gt = sequences.ScalarGt
scalar_le = sequences.ScalarLe
scalar_lt = sequences.ScalarLt
