"""Sorting, searching and distinct elements."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain, renamed
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import sorting as functions
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import DType
from sporeling.lib import (
    sets,
    sorting,
)


class Unique(Primitive):
    """The class form of `ops.unique`."""

    __call__ = staticmethod(functions.unique)


class UniqueWithPad(Primitive):
    """The class form of `ops.unique_with_pad`."""

    __call__ = staticmethod(functions.unique_with_pad)


class Sort(Primitive):
    """The class form of `ops.sort`."""

    def __init__(self, axis: int = -1, descending: bool = False) -> None:
        self.axis = check.integer(self.name, "axis", axis)
        self.descending = check.boolean(self.name, "descending", descending)

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return functions.sort(x, self.axis, self.descending)


class TopK(Primitive):
    """The class form of `ops.top_k`. The result is in order, whatever `sorted` allows."""

    def __init__(self, sorted: bool = True) -> None:
        self.sorted = check.boolean(self.name, "sorted", sorted)

    def __call__(self, input_x: Tensor, k: int | Tensor) -> tuple[Tensor, Tensor]:
        return functions.top_k(input_x, k)


class InTopK(Primitive):
    """The class form of `ops.intopk`."""

    def __init__(self, k: int) -> None:
        self.k = check.integer(self.name, "k", k)

    def __call__(self, x1: Tensor, x2: Tensor) -> Tensor:
        return sorting.in_top_k(x1, x2, self.k)


class NthElement(Primitive):
    """Returns the element that would be at position `n` of the sorted last axis; with `reverse`, descending."""

    def __init__(self, reverse: bool = False) -> None:
        self.reverse = check.boolean(self.name, "reverse", reverse)

    def __call__(self, input: Tensor, n: int | Tensor) -> Tensor:
        return sorting.kthvalue(input, check.integer(self.name, "n", plain(n), 0) + 1, -1, False, self.reverse)[0]


class SearchSorted(Primitive):
    """The class form of `ops.searchsorted`."""

    def __init__(self, dtype: DType = dtypes.int64, right: bool = False) -> None:
        self.dtype, self.right = dtypes.resolve(self.name, "dtype", dtype), check.boolean(self.name, "right", right)

    def __call__(self, sorted_sequence: Tensor, values: Tensor, sorter: Tensor | None = None) -> Tensor:
        return sorting.searchsorted(sorted_sequence, values, self.right, self.dtype, sorter)


class _Bound(Primitive):
    _right: bool

    def __init__(self, out_type: DType = dtypes.int32) -> None:
        self.out_type = dtypes.resolve(self.name, "out_type", out_type)

    def __call__(self, sorted_x: Tensor, values: Tensor) -> Tensor:
        return sorting.searchsorted(sorted_x, values, self._right, self.out_type)


class LowerBound(_Bound):
    """Counts, for each of `values`, the smaller elements in its row of `sorted_x`."""

    _right = False


class UpperBound(_Bound):
    """Counts, for each of `values`, the elements in its row of `sorted_x` that are not greater."""

    _right = True


class Bucketize(Primitive):
    """Counts, for each element, the ascending `boundaries` that are not greater."""

    def __init__(self, boundaries: Sequence[float]) -> None:
        self.boundaries = [
            check.number(self.name, "boundaries", x) for x in check.instance(self.name, "boundaries", boundaries, list)
        ]

    def __call__(self, input: Tensor) -> Tensor:
        return functions.bucketize(input, self.boundaries, right=True)


class UniqueConsecutive(Primitive):
    """The class form of `ops.unique_consecutive`. It always returns all three results."""

    @renamed(return_idx="return_inverse", axis="dim")
    def __init__(self, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None) -> None:
        self.return_inverse = check.boolean(self.name, "return_inverse", return_inverse)
        self.return_counts, self.dim = check.boolean(self.name, "return_counts", return_counts), dim

    def __call__(self, input: Tensor) -> tuple[Tensor, ...]:
        return tuple(sets.unique_consecutive(input, self.dim))


class ListDiff(Primitive):
    """Returns the elements of the vector `x` that the vector `y` lacks, and their positions."""

    def __init__(self, out_idx: DType = dtypes.int32) -> None:
        self.out_idx = dtypes.resolve(self.name, "out_idx", out_idx)
        check.dtype(self.name, "out_idx", self.out_idx, dtypes.INDICES)

    def __call__(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        return sets.difference(x, y, self.out_idx)


class InvertPermutation(Primitive):
    """Returns the tuple `y` for which `y[input_x[i]]` is `i`."""

    def __call__(self, input_x: Sequence[int]) -> tuple[int, ...]:
        order = check.integers(self.name, "input_x", plain(input_x))
        if sorted(order) != list(range(len(order))):
            raise ValueError(f"For 'InvertPermutation', 'input_x' must hold each position once, but got {input_x}.")
        return shapes.inverse(order)


class TopkExt(Primitive):
    """The class form of `mint.topk`."""

    def __call__(
        self, input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
    ) -> tuple[Tensor, Tensor]:
        return sorting.topk(input, check.integer(self.name, "k", k, 0), dim, largest)
