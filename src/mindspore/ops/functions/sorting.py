"""Sorting, searching and distinct elements. Sorts are stable, and NaN counts as the greatest value."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from sporeling.base import check, dtypes
from sporeling.lib import creation, sets, sorting, views
from sporeling.lib.types import Scalar
from sporeling.runtime.composite import fused

intopk = sorting.in_top_k


@renamed(input="input_x")
def sort(input_x: Tensor, axis: int = -1, descending: bool = False) -> tuple[Tensor, Tensor]:
    """Return the elements in order along an axis, and the int32 positions that they had."""
    return sorting.sort(input_x, axis, descending, dtypes.int32)


def argsort(input: Tensor, axis: int = -1, descending: bool = False) -> Tensor:
    """Return the int32 positions that would sort an axis."""
    return sorting.argsort(input, axis, descending, dtypes.int32)


def msort(input: Tensor) -> Tensor:
    """Return the elements in order along axis 0."""
    return sorting.sort(input, 0)[0]


@fused
def topk(
    input: Tensor, k: int | Tensor, dim: int | None = None, largest: bool = True, sorted: bool = True
) -> tuple[Tensor, Tensor]:
    """Return the `k` greatest or least elements along an axis, by default the last, and their int32 positions.

    They are in order, whatever `sorted` allows.
    """
    return views.require_tensor("topk", "input", input).topk(k, dim, largest, sorted)


def top_k(input_x: Tensor, k: int | Tensor, sorted: bool = True) -> tuple[Tensor, Tensor]:
    """Return the `k` greatest elements along the last axis, and their int32 positions."""
    return topk(input_x, k, sorted=sorted)


def searchsorted(
    sorted_sequence: Tensor,
    values: Tensor | float,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    """Return where `values` belong in the ascending last axis: before equal elements, or to their `right`.

    `sorter` holds the positions that sort a sequence that is not.
    """
    is_right = right if side is None else check.choice("searchsorted", "side", side, ("left", "right")) == "right"
    if right and not is_right:
        raise ValueError("For 'searchsorted', 'side' must not be 'left' while 'right' is True.")
    return sorting.searchsorted(sorted_sequence, values, is_right, dtypes.int32 if out_int32 else dtypes.int64, sorter)


def bucketize(input: Tensor, boundaries: Sequence[float] | Tensor, *, right: bool = False) -> Tensor:
    """Count, for each element, the ascending `boundaries` that are smaller, or with `right` not greater."""
    dtype = views.require_tensor("bucketize", "input", input).dtype
    precision = dtypes.widened(dtype) if dtype.is_float else dtypes.float64
    edges: Tensor = boundaries if isinstance(boundaries, Tensor) else creation.as_tensor(boundaries, precision)
    return sorting.searchsorted(edges, input, right, dtypes.int32)


@renamed(x="input", input_x="input")
def unique(input: Tensor) -> tuple[Tensor, Tensor]:
    """Return the distinct elements as they first appear, and for each of the input's its position among them."""
    is_long = views.require_tensor("unique", "input", input).dtype is dtypes.int64
    return sets.unique(input, False, None, dtypes.int64 if is_long else dtypes.int32)[:2]


def unique_with_pad(x: Tensor, pad_num: Scalar | Tensor) -> tuple[Tensor, Tensor]:
    """Like `unique`, with the distinct elements padded by `pad_num` to the size of `x`."""
    return views.require_tensor("unique_with_pad", "x", x).unique_with_pad(pad_num)


@renamed(return_idx="return_inverse", axis="dim")
def unique_consecutive(
    input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Tensor | tuple[Tensor, ...]:
    """Keep one of each run of equal elements or slices; on request also each one's run, and the runs' lengths."""
    return sets.unique_consecutive(input, dim).chosen(return_inverse, return_counts)
