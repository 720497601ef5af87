"""Rearranging, joining and splitting."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import needs_tensors, plain, renamed
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import shape as functions
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import (
    joining,
    views,
)
from sporeling.lib.types import Axes


class Reshape(Primitive):
    """The class form of `ops.reshape`."""

    __call__ = staticmethod(functions.reshape)


class TransShape(Primitive):
    """The class form of `ops.reshape`."""

    __call__ = staticmethod(functions.reshape)


class ExpandDims(Primitive):
    """The class form of `ops.expand_dims`."""

    __call__ = staticmethod(functions.expand_dims)


class Transpose(Primitive):
    """The class form of `ops.transpose`."""

    __call__ = staticmethod(functions.transpose)


class Tile(Primitive):
    """The class form of `ops.tile`."""

    __call__ = staticmethod(functions.tile)


class Expand(Primitive):
    """The class form of `ops.expand`."""

    __call__ = staticmethod(functions.expand)


class Flatten(Primitive):
    """Joins all axes but the first."""

    def __call__(self, input_x: Tensor) -> Tensor:
        views.require_tensor(self.name, "input_x", input_x)
        return views.flatten(input_x, 1) if input_x.ndim > 1 else views.reshape(input_x, (input_x.size, 1))


class Squeeze(Primitive):
    """The class form of `ops.squeeze`."""

    def __init__(self, axis: Axes = ()) -> None:
        self.axis = check.integers(self.name, "axis", () if axis is None else axis)

    def __call__(self, input: Tensor) -> Tensor:
        return functions.squeeze(input, self.axis)


class _AlongAxis(Primitive):
    def __init__(self, axis: int = 0) -> None:
        self.axis = check.integer(self.name, "axis", axis)


class Unsqueeze(_AlongAxis):
    """The class form of `ops.unsqueeze`."""

    def __call__(self, input: Tensor) -> Tensor:
        return views.expand_dims(input, self.axis)


class BroadcastTo(Primitive):
    """The class form of `ops.broadcast_to`."""

    def __init__(self, shape: Sequence[int]) -> None:
        self.shape = check.integers(self.name, "shape", plain(shape), -1)

    def __call__(self, input: Tensor) -> Tensor:
        return views.broadcast_to(input, self.shape)


class Concat(_AlongAxis):
    """The class form of `ops.concat`."""

    def __call__(self, tensors: Sequence[Tensor]) -> Tensor:
        return joining.concat(tensors, self.axis)


class ParallelConcat(Primitive):
    """Joins tensors of one shape, whose first axis has length 1, along that axis."""

    def __call__(self, values: Sequence[Tensor]) -> Tensor:
        joined = joining.concat(values)
        check.shape(self.name, "values", values[0].shape, (1, *joined.shape[1:]))
        check.shape(self.name, "the result", joined.shape, (len(values), *joined.shape[1:]))
        return joined


class Stack(_AlongAxis):
    """The class form of `ops.stack`."""

    def __call__(self, input_x: Sequence[Tensor]) -> Tensor:
        return joining.stack(input_x, self.axis)


class Unstack(_AlongAxis):
    """The class form of `ops.unstack`. `num` is the number of slices to expect."""

    def __init__(self, axis: int = 0, num: int | None = None) -> None:
        super().__init__(axis)
        self.num = num

    def __call__(self, input_x: Tensor) -> tuple[Tensor, ...]:
        slices = views.unbind(input_x, self.axis)
        if self.num not in (None, len(slices)):
            raise ValueError(f"For 'Unstack', 'num' must be {len(slices)}, the axis's length, but got {self.num}.")
        return slices


class Pack(Stack):
    """An older name for `Stack`."""


class Unpack(Unstack):
    """An older name for `Unstack`."""


class Split(_AlongAxis):
    """Cuts an axis into `output_num` equal parts."""

    def __init__(self, axis: int = 0, output_num: int = 1) -> None:
        super().__init__(axis)
        self.output_num = check.positive_int(self.name, "output_num", output_num)

    def __call__(self, input_x: Tensor) -> tuple[Tensor, ...]:
        return views.split_evenly(input_x, self.output_num, self.axis)


class SplitV(Primitive):
    """Cuts an axis into `num_split` parts of the given sizes, of which one may be -1 for the rest."""

    def __init__(self, size_splits: Sequence[int], split_dim: int, num_split: int) -> None:
        self.size_splits = check.integers(self.name, "size_splits", size_splits, -1)
        self.split_dim, self.num_split = check.integer(self.name, "split_dim", split_dim), num_split
        if check.positive_int(self.name, "num_split", num_split) != len(self.size_splits):
            raise ValueError(f"For 'SplitV', 'size_splits' must hold {num_split} sizes, but got {size_splits}.")

    @needs_tensors
    def __call__(self, input_x: Tensor) -> tuple[Tensor, ...]:
        extent = input_x.shape[check.axis(self.name, "split_dim", self.split_dim, input_x.ndim)]
        rest = extent - sum(self.size_splits) - 1
        return views.split(input_x, [rest if size < 0 else size for size in self.size_splits], self.split_dim)


class ReverseV2(Primitive):
    """The class form of `ops.reverse`."""

    def __init__(self, axis: Sequence[int]) -> None:
        self.axis = check.integers(self.name, "axis", axis)

    def __call__(self, input: Tensor) -> Tensor:
        return functions.flip(input, self.axis)


class Roll(Primitive):
    """The class form of `ops.roll`."""

    @renamed(shift="shifts", axis="dims")
    def __init__(self, shifts: int | Sequence[int], dims: Axes = None) -> None:
        self.shifts = check.integers(self.name, "shifts", shifts)
        self.dims = None if dims is None else check.integers(self.name, "dims", dims)

    def __call__(self, input: Tensor) -> Tensor:
        return joining.roll(input, self.shifts, self.dims)


class TransposeView(Transpose):
    """Another name for `Transpose`."""


class TransposeExtView(Primitive):
    """The class form of `ops.swapdims`."""

    __call__ = staticmethod(functions.swapdims)
