"""Reductions."""

from __future__ import annotations

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation, reductions, views
from sporeling.lib.types import Axes

_Axes = Axes | Tensor


class _Reduction(Primitive):
    def __init__(self, keep_dims: bool = False) -> None:
        self.keep_dims = check.boolean(self.name, "keep_dims", keep_dims)

    def _dtype_of(self, x: Tensor) -> DType:
        return views.require_tensor(self.name, "x", x).dtype


class ReduceSum(_Reduction):
    """Adds elements up, in their own dtype. No axes means all, or with `skip_mode` none."""

    def __init__(self, keep_dims: bool = False, skip_mode: bool = False) -> None:
        super().__init__(keep_dims)
        self.skip_mode = check.boolean(self.name, "skip_mode", skip_mode)

    def __call__(self, x: Tensor, axis: _Axes = ()) -> Tensor:
        axes, dtype = plain(axis), self._dtype_of(x)
        return creation.copy(x) if self.skip_mode and axes == () else reductions.sum(x, axes, self.keep_dims, dtype)


class ReduceProd(_Reduction):
    """Multiplies elements together, in their own dtype."""

    def __call__(self, x: Tensor, axis: _Axes = ()) -> Tensor:
        return reductions.prod(x, plain(axis), self.keep_dims, self._dtype_of(x))


class ReduceMean(_Reduction):
    """Averages elements."""

    def __call__(self, x: Tensor, axis: _Axes = ()) -> Tensor:
        return reductions.mean(x, plain(axis), self.keep_dims)


class ReduceMax(_Reduction):
    """Gives the largest elements. Ties share the gradient."""

    def __call__(self, x: Tensor, axis: _Axes = ()) -> Tensor:
        return reductions.amax(x, plain(axis), self.keep_dims)


class ReduceMin(_Reduction):
    """Gives the smallest elements. Ties share the gradient."""

    def __call__(self, x: Tensor, axis: _Axes = ()) -> Tensor:
        return reductions.amin(x, plain(axis), self.keep_dims)


class ReduceAll(_Reduction):
    """Tests whether every element is nonzero."""

    def __call__(self, input: Tensor, axis: _Axes = None) -> Tensor:
        return reductions.all(input, plain(axis), self.keep_dims)


class ReduceAny(_Reduction):
    """Tests whether some element is nonzero."""

    def __call__(self, x: Tensor, axis: _Axes = ()) -> Tensor:
        return reductions.any(x, plain(axis), self.keep_dims)


class _Position(Primitive):
    def __init__(self, axis: int = -1, output_type: DType = dtypes.int32) -> None:
        self.axis = check.integer(self.name, "axis", axis)
        self.output_type = dtypes.resolve(self.name, "output_type", output_type)
        check.dtype(self.name, "output_type", self.output_type, dtypes.INDICES)


class Argmax(_Position):
    """Gives the position of the first maximum along an axis."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return creation.astype(reductions.argmax(input_x, self.axis), self.output_type)


class Argmin(_Position):
    """Gives the position of the first minimum along an axis."""

    def __call__(self, x: Tensor) -> Tensor:
        return creation.astype(reductions.argmin(x, self.axis), self.output_type)


class _PositionAndValue(_Reduction):
    _kind: str

    def __init__(self, axis: int = 0, keep_dims: bool = False) -> None:
        super().__init__(keep_dims)
        self.axis = check.integer(self.name, "axis", axis)

    def __call__(self, input: Tensor) -> tuple[Tensor, Tensor]:
        values, positions = reductions.extreme(input, self._kind, self.axis, self.keep_dims)
        return positions, values


class ArgMaxWithValue(_PositionAndValue):
    """Gives the position of the first maximum along an axis, and then the maximum."""

    _kind = "argmax"


class ArgMinWithValue(_PositionAndValue):
    """Gives the position of the first minimum along an axis, and then the minimum."""

    _kind = "argmin"
