"""Comparisons, logic and bit operations."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import histograms, logic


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


class LogicalXor(Primitive):
    """Tests that exactly one operand is nonzero."""

    __call__ = staticmethod(logic.logical_xor)


class BitwiseAnd(Primitive):
    """Keeps the bits that both operands have."""

    __call__ = staticmethod(logic.bitwise_and)


class BitwiseOr(Primitive):
    """Keeps the bits that either operand has."""

    __call__ = staticmethod(logic.bitwise_or)


class BitwiseXor(Primitive):
    """Keeps the bits that exactly one operand has."""

    __call__ = staticmethod(logic.bitwise_xor)


class Invert(Primitive):
    """Flips every bit."""

    __call__ = staticmethod(logic.bitwise_not)


class LeftShift(Primitive):
    """Shifts bits toward the top."""

    __call__ = staticmethod(logic.bitwise_left_shift)


class RightShift(Primitive):
    """Shifts bits toward the bottom, keeping the sign."""

    __call__ = staticmethod(logic.bitwise_right_shift)


class PopulationCount(Primitive):
    """Counts the bits that are set in each element."""

    __call__ = staticmethod(logic.population_count)


class CompareAndBitpack(Primitive):
    """Tests `x > threshold`, and packs each eight results along the last axis into a uint8."""

    __call__ = staticmethod(histograms.compare_and_bitpack)


class IsClose(Primitive):
    """Tests `abs(input - other) <= atol + rtol * abs(other)`."""

    def __init__(self, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False) -> None:
        self.rtol, self.atol = check.number(self.name, "rtol", rtol, 0), check.number(self.name, "atol", atol, 0)
        self.equal_nan = check.boolean(self.name, "equal_nan", equal_nan)

    def __call__(self, input: Tensor, other: Tensor) -> Tensor:
        return logic.isclose(input, other, self.rtol, self.atol, self.equal_nan)


class ApproximateEqual(Primitive):
    """Tests `abs(x - y) < tolerance`."""

    def __init__(self, tolerance: float = 1e-05) -> None:
        self.tolerance = check.number(self.name, "tolerance", tolerance)

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        return logic.approximate_equal(x, y, self.tolerance)
