"""Operators on types."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import language
from mindspore.ops.primitive import Primitive
from sporeling.base import check


class IsParameter(Primitive):
    """Tells whether a value is a Parameter."""

    def __call__(self, x: object) -> bool:
        return isinstance(x, Parameter)


class IsConstant(Primitive):
    """The class form of `ops.isconstant`."""

    __call__ = staticmethod(language.isconstant)


class MixedPrecisionCast(Primitive):
    """The class form of `ops.mixed_precision_cast`."""

    __call__ = staticmethod(language.mixed_precision_cast)


class CheckBprop(Primitive):
    """Returns the gradients `input_x`, provided that they have the dtypes and shapes of the inputs `input_y`."""

    def __init__(self, prim_to_check: str = "") -> None:
        self.prim_to_check = prim_to_check

    def __call__(self, input_x: Sequence[Tensor], input_y: Sequence[Tensor]) -> Sequence[Tensor]:
        op = self.prim_to_check or self.name
        if len(input_x) != len(input_y):
            raise ValueError(f"For '{op}', there must be {len(input_y)} gradients, but got {len(input_x)}.")
        for gradient, value in zip(input_x, input_y):
            check.same_dtype(op, gradient=gradient.dtype, input=value.dtype)
            check.shape(op, "gradient", gradient.shape, value.shape)
        return input_x


class IsInstance(Primitive):
    """The class form of `ops.isinstance_`."""

    __call__ = staticmethod(language.isinstance_)


class IsSubClass(Primitive):
    """The class form of `ops.issubclass_`."""

    __call__ = staticmethod(language.issubclass_)
