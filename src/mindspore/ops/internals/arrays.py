"""Array operators that MindSpore keeps for its own use."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import needs_tensors, plain
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import creation as makers, shape as arrangers
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.slicing import StridedSlice
from sporeling.base import check, dtypes
from sporeling.lib import creation, diagonals, joining, reductions, segments, slicing, subscripts, views

_Vector = Sequence[int] | Tensor


class DynamicBroadcastTo(Primitive):
    """The class form of `ops.broadcast_to`, which takes the shape with each call."""

    __call__ = staticmethod(arrangers.broadcast_to)


class DynamicBroadcastGradientArgs(Primitive):
    """Like `ops.broadcast_gradient_args`, with int64 vectors for results."""

    def __call__(self, s0: _Vector, s1: _Vector) -> tuple[Tensor, ...]:
        return tuple([creation.as_tensor(axes, dtypes.int64) for axes in arrangers.broadcast_gradient_args(s0, s1)])


class DynamicStitch(Primitive):
    """Returns a tensor whose row `indices[m][i]` is `data[m][i]`. The last write stays, and unnamed rows are zero."""

    __call__ = staticmethod(segments.dynamic_stitch)


class SequenceMask(Primitive):
    """The class form of `ops.sequence_mask`."""

    __call__ = staticmethod(makers.sequence_mask)


class TensorCopySlices(Primitive):
    """Returns a copy of `x` with `value` where `StridedSlice` would read."""

    @needs_tensors
    def __call__(self, x: Tensor, value: Tensor, begin: _Vector, end: _Vector, strides: _Vector) -> Tensor:
        result = creation.copy(views.require_tensor(self.name, "x", x))
        part = slicing.strided(result, plain(begin), plain(end), plain(strides), slicing.Masks())
        subscripts.setitem(part, ..., views.reshape(value, part.shape) if value.size == part.size else value)
        return result


class MatrixDiag(Primitive):
    """Puts the last axis of `x` on the diagonals of matrices. `assist` holds identity matrices of their shape."""

    @needs_tensors
    def __call__(self, x: Tensor, assist: Tensor) -> Tensor:
        return diagonals.diagonal_scatter(creation.zeros_like(assist, x.dtype), x, 0, -2, -1)


class MatrixDiagPart(Primitive):
    """Returns the diagonals of the last two axes. `assist` holds identity matrices of the same shape."""

    @needs_tensors
    def __call__(self, x: Tensor, assist: Tensor) -> Tensor:
        check.shape(self.name, "assist", assist.shape, x.shape)
        return diagonals.diagonal(x, 0, -2, -1)


class MatrixSetDiag(Primitive):
    """Returns `x` with other diagonals. `assist` holds identity matrices of the same shape."""

    @needs_tensors
    def __call__(self, x: Tensor, diagonal: Tensor, assist: Tensor) -> Tensor:
        check.shape(self.name, "assist", assist.shape, x.shape)
        return diagonals.diagonal_scatter(x, diagonal, 0, -2, -1)


class SameTypeShape(Primitive):
    """Returns `x`, provided that it has the dtype and the shape of `y`."""

    @needs_tensors
    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        check.same_dtype(self.name, x=x.dtype, y=y.dtype)
        check.shape(self.name, "x", x.shape, y.shape)
        return x


class StridedSliceV2(StridedSlice):
    """Another name for `StridedSlice`."""


class FlattenConcat(Primitive):
    """Joins the elements of tensors into a vector for each dtype, or several of at most `fusion_size` bytes."""

    def __init__(self, fusion_size: int = 0) -> None:
        self.fusion_size = check.integer(self.name, "fusion_size", fusion_size, 0)

    def __call__(self, tensors: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return tuple(joining.packed_by_dtype(tensors, self.fusion_size))


class ArgminV2(Primitive):
    """Gives the int32 position of the first minimum along an axis."""

    def __call__(self, x: Tensor, axis: int | Tensor = -1) -> Tensor:
        return creation.astype(reductions.argmin(x, plain(axis)), dtypes.int32)


class DetTriangle(Primitive):
    """Gives the determinants of triangular matrices. It reads their diagonals, whichever triangle `fill_mode` names."""

    def __init__(self, fill_mode: int = 0) -> None:
        self.fill_mode = check.integer(self.name, "fill_mode", fill_mode, 0)

    def __call__(self, input_x: Tensor) -> Tensor:
        return reductions.prod(diagonals.diagonal(input_x, 0, -2, -1), -1, False, input_x.dtype)


class TileSize(Primitive):
    """Gives the counts by which `Tile` takes the first `ndim` extents of `shape` to those of `out_shape`."""

    def __call__(self, shape: Sequence[int], out_shape: Sequence[int], ndim: int) -> tuple[int, ...]:
        counts = [1 if old == new else new for old, new in zip(shape, out_shape)]
        return tuple((counts + [1] * ndim)[:ndim])
