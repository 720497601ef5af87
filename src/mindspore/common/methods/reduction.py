"""Methods that reduce axes."""

from __future__ import annotations

from typing import Self

from mindspore._arguments import optional_dtype, plain, renamed
from sporeling.base.dtypes import DType
from sporeling.lib import reductions
from sporeling.lib.tensor import TensorBase
from sporeling.lib.types import Axes


class ReductionMethods(TensorBase):
    @renamed(dim="axis", keepdim="keepdims")
    def sum(self, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False) -> Self:
        """Add elements up. By default booleans and integers give int64."""
        return reductions.sum(self, plain(axis), keepdims, optional_dtype("sum", dtype))

    @renamed(dim="axis", keepdim="keep_dims", keepdims="keep_dims")
    def mean(self, axis: Axes = None, keep_dims: bool = False) -> Self:
        """Average elements."""
        return reductions.mean(self, plain(axis), keep_dims)

    def max(self, axis: Axes = None, keepdims: bool = False) -> Self:
        """Return the largest elements."""
        return reductions.amax(self, plain(axis), keepdims)

    def min(self, axis: Axes = None, keepdims: bool = False) -> Self:
        """Return the smallest elements."""
        return reductions.amin(self, plain(axis), keepdims)

    all = reductions.all
    any = reductions.any
    argmax = reductions.argmax
    argmin = reductions.argmin
    std = reductions.std
    var = reductions.var
