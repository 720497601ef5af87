"""Comparisons, logic and bit operations."""

from __future__ import annotations

from mindspore.ops.primitive import Primitive
from sporeling.lib import logic


class Equal(Primitive):
    """Tests each pair for equality."""

    __call__ = staticmethod(logic.equal)


class NotEqual(Primitive):
    """Tests each pair for inequality."""

    __call__ = staticmethod(logic.not_equal)


class Less(Primitive):
    """Tests whether the first of each pair is the smaller."""

    __call__ = staticmethod(logic.less)


class LessEqual(Primitive):
    """Tests whether the first of each pair is at most the second."""

    __call__ = staticmethod(logic.less_equal)


class Greater(Primitive):
    """Tests whether the first of each pair is the larger."""

    __call__ = staticmethod(logic.greater)


class GreaterEqual(Primitive):
    """Tests whether the first of each pair is at least the second."""

    __call__ = staticmethod(logic.greater_equal)


class Select(Primitive):
    """Takes the second operand where the first holds, and the third elsewhere."""

    __call__ = staticmethod(logic.where)


class LogicalAnd(Primitive):
    """Tests that both operands are nonzero."""

    __call__ = staticmethod(logic.logical_and)


class LogicalOr(Primitive):
    """Tests that either operand is nonzero."""

    __call__ = staticmethod(logic.logical_or)


class LogicalNot(Primitive):
    """Tests for zero."""

    __call__ = staticmethod(logic.logical_not)


class IsNan(Primitive):
    """Tests for NaN."""

    __call__ = staticmethod(logic.isnan)


class IsInf(Primitive):
    """Tests for either infinity."""

    __call__ = staticmethod(logic.isinf)


class IsFinite(Primitive):
    """Tests for being neither infinite nor NaN."""

    __call__ = staticmethod(logic.isfinite)
