"""Slices that are described by vectors of bounds."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from sporeling.lib import slicing

_Vector = Sequence[int] | Tensor


def slice(input_x: Tensor, begin: _Vector, size: _Vector) -> Tensor:
    """Return a view of `size` elements from `begin` on each axis. A size of -1 reaches to the end."""
    return slicing.box(input_x, plain(begin), plain(size))


tensor_slice = slice


def strided_slice(
    input_x: Tensor,
    begin: _Vector,
    end: _Vector,
    strides: _Vector,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Tensor:
    """Return the view `input_x[begin[0]:end[0]:strides[0], ...]`.

    Bit `i` of a mask changes entry `i`: it drops its start or end, or makes it `...`, `None` or just `begin[i]`.
    """
    masks = slicing.Masks(begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    return slicing.strided(input_x, plain(begin), plain(end), plain(strides), masks)
