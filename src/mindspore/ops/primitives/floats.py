"""Operators about the representation of floats, and checks for overflow."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import dtypes
from sporeling.lib import creation, floats


class Eps(Primitive):
    """Gives, in the operand's shape, the distance from 1 to the next float of its dtype."""

    __call__ = staticmethod(floats.eps)


class NextAfter(Primitive):
    """Gives the float next to the first operand in the direction of the second."""

    __call__ = staticmethod(floats.nextafter)


class CheckNumerics(Primitive):
    """Passes a tensor on, and raises RuntimeError if it has an infinity or a NaN."""

    __call__ = staticmethod(floats.check_numerics)


class NanToNum(Primitive):
    """Replaces NaN and the infinities, by default with 0 and the dtype's extreme finite values."""

    def __init__(self, nan: float | None = None, posinf: float | None = None, neginf: float | None = None) -> None:
        self.nan, self.posinf, self.neginf = nan, posinf, neginf

    def __call__(self, input: Tensor) -> Tensor:
        return floats.nan_to_num(input, self.nan, self.posinf, self.neginf)


class FloatStatus(Primitive):
    """Gives one float32: 1 if the tensor has an infinity or a NaN, and otherwise 0."""

    def __call__(self, x: Tensor) -> Tensor:
        return creation.astype(floats.has_overflow([x]), dtypes.float32).reshaped((1,))


class AllFinite(Primitive):
    """Tests whether some of the tensors has an infinity or a NaN. Despite the name, True means overflow."""

    def __call__(self, tensors: Sequence[Tensor]) -> Tensor:
        return floats.has_overflow(tensors)
