"""Methods that rearrange or select elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from mindspore._arguments import unpacked
from sporeling.lib import joining, views
from sporeling.lib.tensor import TensorBase


class ShapeMethods(TensorBase):
    def reshape(self, *shape: int | Sequence[int]) -> Self:
        """Show the elements under another shape, in which one extent may be -1."""
        return views.reshape(self, unpacked(shape))

    view = reshape

    def permute(self, *axis: int | Sequence[int]) -> Self:
        """Reorder the axes."""
        return views.permute(self, unpacked(axis))

    def transpose(self, *axes: int | Sequence[int] | None) -> Self:
        """Reorder all axes, by default in reverse. Given two of more than two axes, exchange them."""
        order = unpacked(axes)
        if len(axes) == 2:
            # Compat: for a matrix, (0, 1) exchanges the axes as (1, 0) does.
            return views.swapaxes(self, *order)
        return views.permute(self, tuple(reversed(range(self.ndim))) if order in ((), (None,)) else order)

    @property
    def T(self) -> Self:
        """The tensor with its axes reversed."""
        return self.transpose()

    def unsqueeze(self, dim: int) -> Self:
        """Insert an axis of length 1."""
        return views.expand_dims(self, dim)

    broadcast_to = views.broadcast_to
    expand_dims = views.expand_dims
    flatten = views.flatten
    narrow = views.narrow
    split = views.split
    squeeze = views.squeeze
    swapaxes = views.swapaxes
    tile = joining.tile
