"""Operators on shapes and axes that are held in tensors."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.lib import creation, gathering, joining, views


class _Formats(Primitive):
    def __init__(self, src_format: str = "NHWC", dst_format: str = "NCHW") -> None:
        self.src_format = check.choice(self.name, "src_format", src_format, ("NHWC", "NCHW"))
        self.dst_format = check.choice(self.name, "dst_format", dst_format, ("NHWC", "NCHW"))
        self._order = [self.src_format.index(letter) for letter in self.dst_format]


class DataFormatDimMap(_Formats):
    """Turns each axis number into the axis of the source format that the destination format has there."""

    def __call__(self, input_x: Tensor) -> Tensor:
        dtype = views.require_tensor(self.name, "input_x", input_x).dtype
        table: Tensor = creation.as_tensor(self._order, dtype)
        return gathering.take_with_mode(table, input_x, None, "wrap")


class DataFormatVecPermute(_Formats):
    """Reorders four values, or four pairs, from the source format's order of axes to the destination format's."""

    def __call__(self, input_x: Tensor) -> Tensor:
        if views.require_tensor(self.name, "input_x", input_x).shape not in ((4,), (4, 2)):
            raise ValueError(f"For '{self.name}', 'input_x' must have shape (4,) or (4, 2), but got {input_x.shape}.")
        return gathering.take(input_x, creation.as_tensor(self._order))


class ConcatOffsetV1(Primitive):
    """Returns, for each of the shapes `x`, the coordinates at which it begins in their concatenation."""

    def __call__(self, axis: Tensor, x: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return tuple([creation.as_tensor(row, dtypes.int32) for row in joining.concat_offsets(plain(x), int(axis))])
