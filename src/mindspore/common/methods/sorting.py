"""Methods that sort, search and find distinct elements."""

from __future__ import annotations

from typing import Self

from mindspore._arguments import renamed
from sporeling.base import check, dtypes
from sporeling.lib import creation, joining, sets, sorting
from sporeling.lib.tensor import TensorBase
from sporeling.lib.types import Scalar


class SortingMethods(TensorBase):
    @renamed(axis="dim")
    def sort(self, dim: int = -1, descending: bool = False, stable: bool = False) -> tuple[Self, Self]:
        """Return the elements in order along an axis, and the positions that they had. The sort is always stable."""
        return sorting.sort(self, dim, descending, dtypes.int32)

    @renamed(axis="dim")
    def argsort(self, dim: int = -1, descending: bool = False, stable: bool = False) -> Self:
        """Return the positions that would sort an axis. The sort is always stable."""
        return sorting.argsort(self, dim, descending, dtypes.int32)

    def msort(self) -> Self:
        """Return the elements in order along axis 0."""
        return sorting.sort(self, 0)[0]

    def topk(
        self, k: int | TensorBase, dim: int | None = None, largest: bool = True, sorted: bool = True
    ) -> tuple[Self, Self]:
        """Return the `k` greatest or least elements along an axis in order, and their positions."""
        count = check.integer("topk", "k", k.__index__() if isinstance(k, TensorBase) else k, 0)
        return sorting.topk(self, count, -1 if dim is None else dim, largest, dtypes.int32)

    def top_k(self, k: int, sorted: bool = True) -> tuple[Self, Self]:
        """Return the `k` greatest elements along the last axis in order, and their positions."""
        return self.topk(k)

    def kthvalue(self, k: int, dim: int = -1, keepdim: bool = False) -> tuple[Self, Self]:
        """Return the `k`th least element along an axis, counting from 1, and its position."""
        return sorting.kthvalue(self, k, dim, keepdim)

    def searchsorted(self, v: Self | float, side: str = "left", sorter: Self | None = None) -> Self:
        """Return where `v` belongs in this ascending vector, to one `side` of equal elements."""
        is_right = check.choice("searchsorted", "side", side, ("left", "right")) == "right"
        order: Self | None = None if sorter is None else creation.as_tensor(sorter)
        return sorting.searchsorted(self, v, is_right, dtypes.int32, order)

    def unique(
        self, sorted: bool = True, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
    ) -> Self | tuple[Self, ...]:
        """Return the distinct elements or slices in order; on request also each one's place there, and their counts."""
        return sets.unique(self, True, dim).chosen(return_inverse, return_counts)

    @renamed(return_idx="return_inverse", axis="dim")
    def unique_consecutive(
        self, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
    ) -> Self | tuple[Self, ...]:
        """Keep one of each run of equal elements or slices; on request also each one's run, and the runs' lengths."""
        return sets.unique_consecutive(self, dim).chosen(return_inverse, return_counts)

    def unique_with_pad(self, pad_num: Scalar | Self) -> tuple[Self, Self]:
        """Return the distinct elements as they first appear, padded to this length, and each one's place there."""
        check.rank("unique_with_pad", "x", self.shape, 1)
        values, inverse, _ = sets.unique(
            self, False, None, self.dtype if self.dtype in dtypes.INDICES else dtypes.int32
        )
        return joining.pad_constant(values, [(0, self.size - values.size)], pad_num), inverse
