"""Methods that rearrange, repeat and split."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from mindspore._arguments import plain, renamed, unpacked
from mindspore.common.methods.filling import FillingMethods
from sporeling.base import check
from sporeling.base.dtypes import DType
from sporeling.lib import creation, diagonals, joining, reductions, reinterpreting, views
from sporeling.lib.tensor import TensorBase
from sporeling.lib.types import Axes
from sporeling.runtime.composite import fused
from sporeling.runtime.viewing import repeatable

_Extents = int | Sequence[int] | TensorBase


def _listed(op: str, values: tuple[Any, ...], keyword: Any) -> Any:
    """Return integers that were passed one by one, as one sequence, or by keyword."""
    if values and keyword is not None:
        raise TypeError(f"For '{op}', pass the extents or axes by position or by keyword, not both.")
    return unpacked(values if keyword is None else (keyword,))


class ShapeMethods(FillingMethods):
    @repeatable
    def reshape(self, *extents: _Extents, shape: _Extents | None = None) -> Self:
        """Show the elements under another shape, in which one extent may be -1."""
        return views.reshape(self, _listed("reshape", extents, shape))

    @repeatable
    def view(self, *extents: _Extents | DType, shape: _Extents | None = None, dtype: DType | None = None) -> Self:
        """Like `reshape`. Given a dtype, return a copy of the bytes as that, with the last axis resized to fit."""
        if dtype is None and not (extents and isinstance(extents[0], DType)):
            return views.reshape(self, _listed("view", extents, shape))
        return reinterpreting.reinterpret(self, check.instance("view", "dtype", dtype or extents[0], DType))

    def view_as(self, other: TensorBase) -> Self:
        """Show the elements under the shape of `other`."""
        return views.reshape(self, views.require_tensor("view_as", "other", other).shape)

    reshape_as = view_as

    def resize(self, *new_shape: _Extents) -> Self:
        """Return the elements under a shape of any size, cut off or followed by zeros."""
        shape = check.integers("resize", "new_shape", unpacked(new_shape) or self.shape, 0)
        return joining.pad_constant(self.ravel(), [(0, int(np.prod(shape)) - self.size)]).reshaped(shape)

    def flatten(self, *dims: Any, order: str = "C", start_dim: int = 0, end_dim: int = -1) -> Self:
        """Join the axes from `start_dim` to `end_dim`. Order "F" reverses the axes first.

        The positional arguments are either the two axes or the order.
        """
        if len(dims) == 1 and isinstance(dims[0], str):
            order = dims[0]
        elif dims:
            start_dim, end_dim = dims if len(dims) > 1 else (dims[0], end_dim)
        source = self if order == "C" or check.choice("flatten", "order", order, ("C", "F")) == "C" else self.T
        return views.flatten(source, start_dim, end_dim)

    def ravel(self) -> Self:
        """Show the elements as a vector."""
        return views.flatten(self)

    @renamed(axis="dim")
    def unsqueeze(self, dim: int) -> Self:
        """Insert an axis of length 1."""
        return views.expand_dims(self, dim)

    @renamed(dim="axis")
    def squeeze(self, *axes: Axes, axis: Axes = None) -> Self:
        """Remove those of the given axes that have length 1, or by default all that have."""
        listed = _listed("squeeze", axes, axis)
        if listed in ((), (None,)):
            return views.squeeze(self)
        return views.squeeze_where_possible(self, listed)

    @renamed(axis="dims")
    @repeatable
    def permute(self, *axes: _Extents, dims: _Extents | None = None) -> Self:
        """Reorder the axes, by default in reverse."""
        return views.permute(self, _listed("permute", axes, dims) or tuple(reversed(range(self.ndim))))

    @repeatable
    def transpose(self, *axes: _Extents | None, dim0: int | None = None, dim1: int | None = None) -> Self:
        """Reorder all axes, by default in reverse. Given two of more than two axes, exchange them."""
        axes += tuple([axis for axis in (dim0, dim1) if axis is not None])
        order = unpacked(axes)
        if len(axes) == 2:
            # Compat: for a matrix, (0, 1) exchanges the axes as (1, 0) does.
            return views.swapaxes(self, *order)
        return views.permute(self, tuple(reversed(range(self.ndim))) if order in ((), (None,)) else order)

    @property
    def T(self) -> Self:
        """The tensor with its axes reversed."""
        return self.transpose()

    def t(self) -> Self:
        """Transpose a matrix. A tensor of lower rank stays as it is."""
        check.rank("t", "input", self.shape, 0, 1, 2)
        return self.transpose()

    def swapdims(self, dim0: int, dim1: int) -> Self:
        """Exchange two axes."""
        return views.swapaxes(self, dim0, dim1)

    @renamed(size="shape")
    def broadcast_to(self, *extents: _Extents, shape: _Extents | None = None) -> Self:
        """Repeat axes of length 1, and add leading ones. An extent of -1 keeps this tensor's."""
        return views.broadcast_to(self, _listed("broadcast_to", extents, shape))

    expand = broadcast_to

    @renamed(x="other")
    def expand_as(self, other: TensorBase) -> Self:
        """Broadcast to the shape of `other`."""
        return views.broadcast_to(self, views.require_tensor("expand_as", "other", other).shape)

    def sum_to_size(self, *size: _Extents) -> Self:
        """Sum down to a shape that broadcasts to this tensor's."""
        shape = check.integers("sum_to_size", "size", unpacked(size), 0)
        lined = (1,) * (self.ndim - len(shape)) + shape
        if len(lined) != self.ndim or any(n not in (1, extent) for n, extent in zip(lined, self.shape)):
            raise ValueError(f"For 'sum_to_size', 'size' must broadcast to shape {self.shape}, but got {shape}.")
        axes = [axis for axis, extent in enumerate(self.shape) if lined[axis] != extent]
        return (reductions.sum(self, axes, True, self.dtype) if axes else self).reshaped(shape)

    @renamed(reps="dims", multiples="dims")
    def tile(self, *counts: _Extents, dims: _Extents | None = None) -> Self:
        """Repeat the whole tensor so many times along each of its last axes, adding leading axes as needed."""
        return joining.tile(self, _listed("tile", counts, dims))

    def repeat(self, *counts: _Extents, repeats: _Extents | None = None, axis: int | None = None) -> Self:
        """Tile by a count for each axis.

        With `axis`, or fewer counts than axes, the arguments are those of `repeat_interleave`, as in MindSpore 2.0.
        """
        listed = _listed("repeat", counts, repeats)
        if axis is not None:
            return joining.repeat_interleave(self, listed, axis)
        if len(counts) == 2 and (self.ndim > 2 or isinstance(listed[0], tuple)):
            return joining.repeat_interleave(self, *listed)
        return joining.tile(self, listed) if len(listed) >= self.ndim else joining.repeat_interleave(self, listed)

    @renamed(axis="dim")
    def repeat_interleave(self, repeats: _Extents, dim: int | None = None, *, output_size: int | None = None) -> Self:
        """Repeat each slice along an axis, or each element of the flattened tensor, by one count or by its own."""
        result = joining.repeat_interleave(self, plain(repeats), dim)
        if output_size not in (None, extent := result.shape[dim or 0]):
            raise ValueError(f"For 'repeat_interleave', 'output_size' must be {extent}, but got {output_size}.")
        return result

    def roll(self, shifts: _Extents, dims: Axes = None) -> Self:
        """Shift elements cyclically along the given axes, or by default along the flattened tensor."""
        return joining.roll(self, plain(shifts), plain(dims))

    @renamed(axis="dims")
    @fused
    def flip(self, *axes: _Extents, dims: _Extents | None = None) -> Self:
        """Return a copy with the given axes reversed."""
        return creation.copy(views.flip(self, _listed("flip", axes, dims)))

    reverse = flip

    def fliplr(self) -> Self:
        """Return a copy with axis 1 reversed."""
        return self.flip(1)

    def flipud(self) -> Self:
        """Return a copy with axis 0 reversed."""
        return self.flip(0)

    def rot90(self, k: int = 1, dims: Sequence[int] = (0, 1)) -> Self:
        """Return a copy turned `k` quarter turns in the plane of two axes, from the first towards the second."""
        return creation.copy(views.rot90(self, k, dims))

    @renamed(axis="dim")
    def narrow(self, dim: int, start: int, length: int) -> Self:
        """Keep `length` positions of one axis, from `start`."""
        return views.narrow(self, dim, plain(start), plain(length))

    @renamed(axis="dim", split_size_or_sections="split_size")
    def split(self, split_size: _Extents, dim: int = 0) -> tuple[Self, ...]:
        """Cut an axis into parts of the given sizes, or of one size with a shorter last part."""
        return views.split(self, plain(split_size), dim)

    def hsplit(self, indices_or_sections: int | Sequence[int]) -> tuple[Self, ...]:
        """Apply `tensor_split` to axis 1."""
        return views.tensor_split(self, indices_or_sections, 1)

    def vsplit(self, indices_or_sections: int | Sequence[int]) -> tuple[Self, ...]:
        """Apply `tensor_split` to axis 0."""
        return views.tensor_split(self, indices_or_sections, 0)

    def dsplit(self, indices_or_sections: int | Sequence[int]) -> tuple[Self, ...]:
        """Apply `tensor_split` to axis 2."""
        return views.tensor_split(self, indices_or_sections, 2)

    def diag(self, diagonal: int | None = None) -> Self:
        """Do `ops.diag`. Given a `diagonal`, put this vector on it, or return it from this matrix."""
        return diagonals.tensor_diag(self) if diagonal is None else diagonals.diag(self, diagonal)

    chunk = renamed(dim="axis")(views.chunk)
    diagflat = diagonals.diagflat
    diagonal = renamed(axis1="dim1", axis2="dim2")(diagonals.diagonal)
    diagonal_scatter = diagonals.diagonal_scatter
    expand_dims = views.expand_dims
    moveaxis = movedim = views.moveaxis
    swapaxes = views.swapaxes
    tensor_split = views.tensor_split
    tril = diagonals.tril
    triu = diagonals.triu
    unbind = renamed(dim="axis")(views.unbind)
    unflatten = renamed(dim="axis")(views.unflatten)
