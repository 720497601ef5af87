"""Making tensors: constants, ranges and grids."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain, renamed
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import creation as functions
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import (
    grids,
)


class Zeros(Primitive):
    """The class form of `ops.zeros`."""

    __call__ = staticmethod(renamed(type="dtype")(functions.zeros))


class Ones(Primitive):
    """The class form of `ops.ones`."""

    __call__ = staticmethod(renamed(type="dtype")(functions.ones))


class ZerosLike(Primitive):
    """The class form of `ops.zeros_like`."""

    __call__ = staticmethod(functions.zeros_like)


class OnesLike(Primitive):
    """The class form of `ops.ones_like`."""

    __call__ = staticmethod(functions.ones_like)


class Fill(Primitive):
    """The class form of `ops.fill`."""

    __call__ = staticmethod(renamed(dtype="type", dims="shape", x="value")(functions.fill))


class Fills(Primitive):
    """The class form of `ops.fills`."""

    __call__ = staticmethod(functions.fills)


class Eye(Primitive):
    """The class form of `ops.eye`."""

    __call__ = staticmethod(renamed(t="dtype")(functions.eye))


class LinSpace(Primitive):
    """The class form of `ops.linspace`."""

    __call__ = staticmethod(functions.linspace)


class FillV2(Primitive):
    """Returns a tensor of `shape` filled with the 0-d tensor `value`, in its dtype."""

    def __call__(self, shape: Sequence[int] | Tensor, value: Tensor) -> Tensor:
        return functions.full(shape, value)


class Range(Primitive):
    """The class form of `ops.range`."""

    def __init__(self, maxlen: int = 1000000) -> None:
        self.maxlen = check.positive_int(self.name, "maxlen", maxlen)

    @renamed(limit="end", delta="step")
    def __call__(self, start: float | Tensor, end: float | Tensor, step: float | Tensor) -> Tensor:
        return functions.range(start, end, step, self.maxlen)


class RangeV2(Range):
    """Another name for `Range`."""


class RaggedRange(Primitive):
    """Returns where each of several ranges begins in their concatenation, as `Tsplits`, and that concatenation."""

    def __init__(self, Tsplits: DType) -> None:
        self.Tsplits = dtypes.resolve(self.name, "Tsplits", Tsplits)
        check.dtype(self.name, "Tsplits", self.Tsplits, dtypes.INDICES)

    def __call__(self, starts: Tensor, limits: Tensor, deltas: Tensor) -> tuple[Tensor, Tensor]:
        return grids.ragged_range(starts, limits, deltas, self.Tsplits)


class LogSpace(Primitive):
    """The class form of `ops.logspace`."""

    def __init__(self, steps: int = 10, base: float = 10, dtype: DType = dtypes.float32) -> None:
        self.steps, self.base, self.dtype = check.integer(self.name, "steps", steps, 0), base, dtype

    def __call__(self, start: Tensor, end: Tensor) -> Tensor:
        return functions.logspace(start, end, self.steps, self.base, dtype=self.dtype)


class Meshgrid(Primitive):
    """The class form of `ops.meshgrid`, which takes the vectors as one tuple."""

    def __init__(self, indexing: str = "xy") -> None:
        self.indexing = check.choice(self.name, "indexing", indexing, ("xy", "ij"))

    def __call__(self, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return grids.meshgrid(inputs, self.indexing)


class OneHot(Primitive):
    """The class form of `ops.one_hot`."""

    def __init__(self, axis: int = -1) -> None:
        self.axis = check.integer(self.name, "axis", axis)

    def __call__(self, indices: Tensor, depth: int, on_value: Tensor, off_value: Tensor) -> Tensor:
        return functions.one_hot(indices, depth, on_value, off_value, self.axis)


class UnravelIndex(Primitive):
    """Turns row-major positions in the shape `dims` into coordinates, which lie along a new first axis."""

    def __call__(self, indices: Tensor, dims: Tensor) -> Tensor:
        return grids.unravel_index(indices, plain(dims))
