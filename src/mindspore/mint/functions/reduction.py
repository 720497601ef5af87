"""Reductions, statistics and running totals. Positions and counts are int64."""

from __future__ import annotations

from typing import Any

from mindspore._arguments import dtype_or, optional_dtype, plain
from mindspore.common.tensor import Tensor
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import arithmetic, cumulative, histograms, reductions, statistics, views
from sporeling.lib.types import Axes

_Pair = tuple[Tensor, Tensor]

histc = histograms.histc


def sum(input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: DType | None = None) -> Tensor:
    """Add elements up. By default booleans and integers give int64."""
    return reductions.sum(input, plain(dim), keepdim, optional_dtype("sum", dtype))


def nansum(input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: DType | None = None) -> Tensor:
    """Like `sum`, with NaN counting as 0."""
    return statistics.nansum(input, plain(dim), keepdim, optional_dtype("nansum", dtype))


def prod(input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: DType | None = None) -> Tensor:
    """Multiply elements together. By default booleans and integers give int64."""
    return reductions.prod(input, plain(dim), keepdim, optional_dtype("prod", dtype))


def mean(input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: DType | None = None) -> Tensor:
    """Average elements, after converting them to `dtype`. The mean of nothing is NaN."""
    return views.require_tensor("mean", "input", input).mean(dim, keepdim, dtype=dtype)


def all(input: Tensor, dim: Axes = None, keepdim: bool = False) -> Tensor:
    """Test whether every element is nonzero."""
    return reductions.all(input, plain(dim), keepdim)


def any(input: Tensor, dim: Axes = None, keepdim: bool = False) -> Tensor:
    """Test whether some element is nonzero."""
    return reductions.any(input, plain(dim), keepdim)


def amax(input: Tensor, dim: Axes = (), keepdim: bool = False) -> Tensor:
    """Return the largest elements. Ties share the gradient."""
    return reductions.amax(input, plain(dim), keepdim)


def amin(input: Tensor, dim: Axes = (), keepdim: bool = False) -> Tensor:
    """Return the smallest elements. Ties share the gradient."""
    return reductions.amin(input, plain(dim), keepdim)


def max(input: Tensor, dim: int | Tensor | None = None, keepdim: bool = False, *, other: Tensor | None = None) -> Any:
    """Return the largest element; with `dim`, the maxima along it and their positions; with a tensor, `maximum`."""
    if (second := dim if isinstance(dim, Tensor) else other) is not None:
        return arithmetic.maximum(input, second)
    if dim is None:
        return reductions.amax(input, None, keepdim)
    return reductions.extreme(input, "argmax", plain(dim), keepdim)


def min(input: Tensor, dim: int | Tensor | None = None, keepdim: bool = False, *, other: Tensor | None = None) -> Any:
    """Return the smallest element; with `dim`, the minima along it and their positions; with a tensor, `minimum`."""
    if (second := dim if isinstance(dim, Tensor) else other) is not None:
        return arithmetic.minimum(input, second)
    if dim is None:
        return reductions.amin(input, None, keepdim)
    return reductions.extreme(input, "argmin", plain(dim), keepdim)


def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """Return the position of the first maximum."""
    return reductions.argmax(input, dim, keepdim)


def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """Return the position of the first minimum."""
    return reductions.argmin(input, dim, keepdim)


def logsumexp(input: Tensor, dim: Axes, keepdim: bool = False) -> Tensor:
    """Return `log(sum(exp(input)))`, without overflow."""
    return reductions.logsumexp(input, plain(dim), keepdim)


def var(input: Tensor, dim: Axes = None, *, correction: int = 1, keepdim: bool = False) -> Tensor:
    """Return the sum of squared distances from the mean, divided by the count less `correction`."""
    return reductions.var(input, plain(dim), correction, keepdim)


def std(input: Tensor, dim: Axes = None, *, correction: int = 1, keepdim: bool = False) -> Tensor:
    """Return the square root of `var`."""
    return reductions.std(input, plain(dim), correction, keepdim)


def var_mean(input: Tensor, dim: Axes = None, *, correction: int = 1, keepdim: bool = False) -> _Pair:
    """Return `var` and `mean`."""
    return statistics.var_mean(input, plain(dim), correction, keepdim)


def std_mean(input: Tensor, dim: Axes = None, *, correction: int = 1, keepdim: bool = False) -> _Pair:
    """Return `std` and `mean`."""
    return statistics.std_mean(input, plain(dim), correction, keepdim)


def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """Return the middle element, the lower of two; with `dim`, those along it and their positions."""
    return statistics.median(input)[0] if dim is None else statistics.median(input, dim, keepdim)


def count_nonzero(input: Tensor, dim: Axes = None) -> Tensor:
    """Count the elements that are not zero."""
    return statistics.count_nonzero(input, plain(dim))


def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """Return how often each number from 0 occurs in a vector, or the sum of its `weights`.

    Weights that are not float32 give float64.
    """
    if weights is None:
        return histograms.bincount(input, None, minlength, dtypes.int64)
    is_single = views.require_tensor("bincount", "weights", weights).dtype is dtypes.float32
    return histograms.bincount(input, weights, minlength, dtypes.float32 if is_single else dtypes.float64)


def cumsum(input: Tensor, dim: int, dtype: DType | None = None) -> Tensor:
    """Return running sums. By default booleans and integers give int64."""
    default = reductions.total_dtype(views.require_tensor("cumsum", "input", input).dtype)
    return cumulative.cumsum(input, plain(dim), dtype_or("cumsum", dtype, default))


def cumprod(input: Tensor, dim: int, dtype: DType | None = None) -> Tensor:
    """Return running products. By default booleans and integers give int64."""
    return views.require_tensor("cumprod", "input", input).cumprod(dim, dtype)


def cummax(input: Tensor, dim: int) -> _Pair:
    """Return the running maxima and their positions."""
    return cumulative.running_extreme(input, "cummax", dim)


def cummin(input: Tensor, dim: int) -> _Pair:
    """Return the running minima and their positions."""
    return cumulative.running_extreme(input, "cummin", dim)


def diff(
    input: Tensor, n: int = 1, dim: int = -1, prepend: Tensor | None = None, append: Tensor | None = None
) -> Tensor:
    """Subtract from each element the one before it, `n` times over, after joining `prepend` and `append` on."""
    return cumulative.diff(input, n, dim, prepend, append)
