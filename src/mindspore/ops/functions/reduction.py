"""Reductions."""

from __future__ import annotations

from mindspore._arguments import optional_dtype, plain
from mindspore.common.tensor import Tensor
from sporeling.base.dtypes import DType
from sporeling.lib import reductions
from sporeling.lib.types import Axes

amax = reductions.amax
amin = reductions.amin


def sum(input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: DType | None = None) -> Tensor:
    """Add elements up. By default booleans and integers give int64."""
    return reductions.sum(input, plain(dim), keepdim, optional_dtype("sum", dtype))


def mean(x: Tensor, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """Average elements. The mean of nothing is NaN."""
    return reductions.mean(x, plain(axis), keep_dims)


def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """Return the int64 position of the first maximum."""
    return reductions.argmax(input, dim, keepdim)
