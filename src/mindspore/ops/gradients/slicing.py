"""Gradients of slices."""

from __future__ import annotations

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.slicing import _Masked, _Vector
from sporeling.lib import slicing, views


class SliceGrad(Primitive):
    """Puts `dy` where `Slice` reads `x`, among zeros."""

    def __call__(self, dy: Tensor, x: Tensor, begin: _Vector, size: _Vector) -> Tensor:
        return slicing.box_gradient(dy, views.require_tensor("SliceGrad", "x", x).shape, plain(begin), plain(size))


class StridedSliceGrad(_Masked):
    """Puts `dy` where `StridedSlice` reads a tensor of shape `shapex`, among zeros."""

    def __call__(self, dy: Tensor, shapex: _Vector, begin: _Vector, end: _Vector, strides: _Vector) -> Tensor:
        return slicing.strided_gradient(dy, plain(shapex), plain(begin), plain(end), plain(strides), self._masks)
