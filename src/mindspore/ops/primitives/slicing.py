"""Slices that are described by vectors of bounds."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.lib import slicing

_Vector = Sequence[int] | Tensor


class Slice(Primitive):
    """Takes `size` elements from `begin` on each axis. A size of -1 reaches to the end."""

    def __call__(self, input: Tensor, begin: _Vector, size: _Vector) -> Tensor:
        return slicing.box(input, plain(begin), plain(size))


class _Masked(Primitive):
    def __init__(
        self,
        begin_mask: int = 0,
        end_mask: int = 0,
        ellipsis_mask: int = 0,
        new_axis_mask: int = 0,
        shrink_axis_mask: int = 0,
    ) -> None:
        self.begin_mask, self.end_mask, self.ellipsis_mask = begin_mask, end_mask, ellipsis_mask
        self.new_axis_mask, self.shrink_axis_mask = new_axis_mask, shrink_axis_mask
        self._masks = slicing.Masks(begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)


class StridedSlice(_Masked):
    """The class form of `ops.strided_slice`."""

    def __call__(self, input_x: Tensor, begin: _Vector, end: _Vector, strides: _Vector) -> Tensor:
        return slicing.strided(input_x, plain(begin), plain(end), plain(strides), self._masks)
