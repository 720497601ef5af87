"""Reductions, statistics and running totals."""

from __future__ import annotations

from mindspore import _extremes
from mindspore._arguments import dtype_or, optional_dtype, plain, renamed
from mindspore.common.tensor import Tensor
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import cumulative, histograms, reductions, statistics, views
from sporeling.lib.types import Axes
from sporeling.runtime.composite import fused

_Axes = Axes | Tensor
_Initial = Tensor | float | None
_Pair = tuple[Tensor, Tensor]

cov = statistics.cov
diff = cumulative.diff
histc = histograms.histc
trapz = cumulative.trapz


@fused
def sum(input: Tensor, dim: _Axes = None, keepdim: bool = False, *, dtype: DType | None = None) -> Tensor:
    """Add elements up. By default booleans and integers give int64."""
    return reductions.sum(input, plain(dim), keepdim, optional_dtype("sum", dtype))


@fused
def prod(input: Tensor, axis: _Axes = None, keep_dims: bool = False, dtype: DType | None = None) -> Tensor:
    """Multiply elements together. By default booleans and integers give int64."""
    return reductions.prod(input, plain(axis), keep_dims, optional_dtype("prod", dtype))


@fused
def mean(x: Tensor, axis: _Axes = None, keep_dims: bool = False) -> Tensor:
    """Average elements. The mean of nothing is NaN."""
    return reductions.mean(x, plain(axis), keep_dims)


def reduce_sum(x: Tensor, axis: _Axes = ()) -> Tensor:
    """Add elements up, in their own dtype."""
    return reductions.sum(x, plain(axis), False, views.require_tensor("reduce_sum", "x", x).dtype)


def reduce_prod(x: Tensor, axis: _Axes = ()) -> Tensor:
    """Multiply elements together, in their own dtype."""
    return reductions.prod(x, plain(axis), False, views.require_tensor("reduce_prod", "x", x).dtype)


def reduce_mean(x: Tensor, axis: _Axes = ()) -> Tensor:
    """Average elements."""
    return reductions.mean(x, plain(axis))


def reduce_max(x: Tensor, axis: _Axes = ()) -> Tensor:
    """Return the largest elements."""
    return reductions.amax(x, plain(axis))


def reduce_min(x: Tensor, axis: _Axes = ()) -> Tensor:
    """Return the smallest elements."""
    return reductions.amin(x, plain(axis))


@fused
def all(input: Tensor, axis: _Axes = None, keep_dims: bool = False) -> Tensor:
    """Test whether every element is nonzero."""
    return reductions.all(input, plain(axis), keep_dims)


@fused
def any(input: Tensor, axis: _Axes = None, keep_dims: bool = False) -> Tensor:
    """Test whether some element is nonzero."""
    return reductions.any(input, plain(axis), keep_dims)


@fused
def amax(
    input: Tensor, axis: _Axes = None, keepdims: bool = False, *, initial: _Initial = None, where: Tensor | None = None
) -> Tensor:
    """Return the largest of `initial` and the elements that `where` marks. Ties share the gradient."""
    return reductions.extreme_from("max", input, plain(axis), keepdims, initial, where)


@fused
def amin(
    input: Tensor, axis: _Axes = None, keepdims: bool = False, *, initial: _Initial = None, where: Tensor | None = None
) -> Tensor:
    """Return the smallest of `initial` and the elements that `where` marks. Ties share the gradient."""
    return reductions.extreme_from("min", input, plain(axis), keepdims, initial, where)


def aminmax(input: Tensor, *, axis: int | None = 0, keepdims: bool = False) -> _Pair:
    """Return the smallest elements and the largest."""
    return reductions.aminmax(input, plain(axis), keepdims)


@renamed(keep_dims="keepdims")
@fused
def max(
    input: Tensor,
    axis: int | None = None,
    keepdims: bool = False,
    *,
    initial: _Initial = None,
    where: Tensor | None = None,
) -> _Pair:
    """Return the first maxima along an axis and their positions, or without an axis the one maximum and 0."""
    return _extremes.with_position("max", input, axis, keepdims, initial, where)


@renamed(keep_dims="keepdims")
@fused
def min(
    input: Tensor,
    axis: int | None = None,
    keepdims: bool = False,
    *,
    initial: _Initial = None,
    where: Tensor | None = None,
) -> _Pair:
    """Return the first minima along an axis and their positions, or without an axis the one minimum and 0."""
    return _extremes.with_position("min", input, axis, keepdims, initial, where)


@renamed(x="input", axis="dim", keepdims="keepdim")
@fused
def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """Return the int64 position of the first maximum."""
    return _extremes.position("max", input, dim, keepdim, dtypes.int64)


@renamed(x="input")
@fused
def argmin(input: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """Return the int32 position of the first minimum."""
    return _extremes.position("min", input, axis, keepdims, dtypes.int32)


@renamed(axis="dim", keep_dims="keepdim")
def logsumexp(input: Tensor, dim: _Axes, keepdim: bool = False) -> Tensor:
    """Return `log(sum(exp(input)))`, without overflow."""
    return reductions.logsumexp(input, plain(dim), keepdim)


@fused
def var(input: Tensor, axis: _Axes = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """Return the sum of squared distances from the mean, divided by the count less `ddof`."""
    return reductions.var(input, plain(axis), ddof, keepdims)


@fused
def std(input: Tensor, axis: _Axes = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """Return the square root of `var`."""
    return reductions.std(input, plain(axis), ddof, keepdims)


def var_mean(input: Tensor, axis: _Axes = None, ddof: int = 0, keepdims: bool = False) -> _Pair:
    """Return `var` and `mean`."""
    return statistics.var_mean(input, plain(axis), ddof, keepdims)


def std_mean(input: Tensor, axis: _Axes = None, ddof: int = 0, keepdims: bool = False) -> _Pair:
    """Return `std` and `mean`."""
    return statistics.std_mean(input, plain(axis), ddof, keepdims)


def median(input: Tensor, axis: int = -1, keepdims: bool = False) -> _Pair:
    """Return the middle elements along an axis, the lower of two, and their positions. A NaN wins."""
    return statistics.median(input, axis, keepdims)


def nanmedian(input: Tensor, axis: int = -1, keepdims: bool = False) -> _Pair:
    """Like `median`, passing over NaN."""
    return statistics.median(input, axis, keepdims, True)


def quantile(input: Tensor, q: Tensor | float, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """Return quantiles, by linear interpolation. If `q` is a vector, its axis comes first in the result."""
    return statistics.quantile(input, q, axis, keepdims)


def nanquantile(input: Tensor, q: Tensor | float, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """Like `quantile`, passing over NaN."""
    return statistics.quantile(input, q, axis, keepdims, True)


def nansum(input: Tensor, axis: _Axes = None, keepdims: bool = False, *, dtype: DType | None = None) -> Tensor:
    """Add up the elements that are not NaN."""
    return views.require_tensor("nansum", "input", input).nansum(axis, keepdims, dtype=dtype)


def nanmean(input: Tensor, axis: _Axes = None, keepdims: bool = False, *, dtype: DType | None = None) -> Tensor:
    """Average the elements that are not NaN."""
    return views.require_tensor("nanmean", "input", input).nanmean(axis, keepdims, dtype=dtype)


@renamed(input="x", dim="axis")
@fused
def count_nonzero(x: Tensor, axis: _Axes = (), keep_dims: bool = False, dtype: DType = dtypes.int32) -> Tensor:
    """Count the elements that are not zero."""
    return statistics.count_nonzero(x, plain(axis), keep_dims, dtype_or("count_nonzero", dtype, dtypes.int32))


def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """Return how often each number from 0 occurs in a vector, or the sum of its `weights`, as floats."""
    return views.require_tensor("bincount", "input", input).bincount(weights, minlength)


@fused
def cumsum(x: Tensor, axis: int, dtype: DType | None = None) -> Tensor:
    """Return running sums, by default in the input's dtype. Booleans give int32."""
    is_mask = views.require_tensor("cumsum", "x", x).dtype is dtypes.bool_
    return cumulative.cumsum(x, plain(axis), dtype_or("cumsum", dtype, dtypes.int32 if is_mask else x.dtype))


@fused
def cumprod(input: Tensor, dim: int, dtype: DType | None = None) -> Tensor:
    """Return running products. By default booleans and integers give int64."""
    return views.require_tensor("cumprod", "input", input).cumprod(dim, dtype)


def cummax(input: Tensor, axis: int) -> _Pair:
    """Return the running maxima and their int64 positions."""
    return cumulative.running_extreme(input, "cummax", axis)


def cummin(input: Tensor, axis: int) -> _Pair:
    """Return the running minima and their int32 positions."""
    return cumulative.running_extreme(input, "cummin", axis, dtypes.int32)


def logcumsumexp(input: Tensor, axis: int) -> Tensor:
    """Return `log(cumsum(exp(input)))`, without overflow."""
    return cumulative.logcumsumexp(input, axis)
