"""Methods that reduce axes or run along them. Most take both NumPy's keywords and PyTorch's."""

from __future__ import annotations

from typing import Any, Self

from mindspore import _extremes
from mindspore._arguments import dtype_or, optional_dtype, plain, renamed
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import arithmetic, creation, cumulative, histograms, reductions, statistics, views
from sporeling.lib.tensor import TensorBase
from sporeling.lib.types import Axes, Scalar, T

_keepdims = renamed(dim="axis", keepdim="keepdims", keep_dims="keepdims")
_keep_dims = renamed(dim="axis", keepdim="keep_dims", keepdims="keep_dims")


def _cast(op: str, tensor: T, dtype: object) -> T:
    return creation.astype(tensor, dtype_or(op, dtype, tensor.dtype))


def _extreme(
    kind: str,
    tensor: T,
    positional: tuple[Any, bool | None],
    like_numpy: tuple[Axes, bool | None],
    like_torch: tuple[int | None, bool | None],
    initial: T | Scalar | None,
    where: T | bool,
    return_indices: bool | None,
) -> Any:
    spellings = positional, like_numpy, like_torch
    axes = [axis for axis, _ in spellings if axis is not None]
    flags = [flag for _, flag in spellings if flag is not None]
    if len(axes) > 1 or len(flags) > 1:
        raise TypeError(f"For '{kind}', the axis and whether to keep it must each be given at most once.")
    axis, keepdims = plain(axes[0]) if axes else None, flags[0] if flags else False
    # Compat: a call that fits PyTorch's signature gives positions too, as it does there.
    fits_torch = type(axis) is int and like_numpy == (None, None) and initial is None and where is True
    mask = None if where is True else where
    if fits_torch if return_indices is None else return_indices:
        return _extremes.with_position(kind, tensor, axis, keepdims, initial, mask)
    return reductions.extreme_from(kind, tensor, axis, keepdims, initial, mask)


def _spread_settings(
    axis: Axes, ddof: int, keepdims: bool, dim: Axes, correction: int | None, keepdim: bool | None
) -> tuple[Axes, int, bool]:
    """Merge the two signatures of `var` and `std`. PyTorch's keywords bring its divisor, the count less 1."""
    if correction is None:
        correction = ddof if ddof or (dim is None and keepdim is None) else 1
    return plain(axis if dim is None else dim), correction, keepdims if keepdim is None else keepdim


class ReductionMethods(TensorBase):
    cov = statistics.cov
    diff = cumulative.diff
    histc = histograms.histc

    @_keepdims
    def sum(
        self,
        axis: Axes = None,
        dtype: DType | bool | None = None,
        keepdims: bool = False,
        initial: Scalar | None = None,
    ) -> Self:
        """Add elements up, from `initial`. By default booleans and integers give int64."""
        if isinstance(dtype, bool):  # PyTorch's order of arguments
            return reductions.sum(self, plain(axis), dtype)
        total = reductions.sum(self, plain(axis), keepdims, optional_dtype("sum", dtype))
        return total if initial is None else creation.astype(arithmetic.add(total, initial), total.dtype)

    @_keep_dims
    def prod(self, axis: Axes = None, keep_dims: bool = False, dtype: DType | None = None) -> Self:
        """Multiply elements together. By default booleans and integers give int64."""
        return reductions.prod(self, plain(axis), keep_dims, optional_dtype("prod", dtype))

    @_keep_dims
    def mean(self, axis: Axes = None, keep_dims: bool = False, *, dtype: DType | None = None) -> Self:
        """Average elements, after converting them to `dtype`."""
        return reductions.mean(_cast("mean", self, dtype), plain(axis), keep_dims)

    @_keep_dims
    def all(self, axis: Axes = None, keep_dims: bool = False) -> Self:
        """Test whether every element is nonzero."""
        return reductions.all(self, plain(axis), keep_dims)

    @_keep_dims
    def any(self, axis: Axes = None, keep_dims: bool = False) -> Self:
        """Test whether some element is nonzero."""
        return reductions.any(self, plain(axis), keep_dims)

    def max(
        self,
        along: Axes = None,
        keep: bool | None = None,
        /,
        *,
        axis: Axes = None,
        keepdims: bool | None = None,
        dim: int | None = None,
        keepdim: bool | None = None,
        initial: Self | Scalar | None = None,
        where: Self | bool = True,
        return_indices: bool | None = None,
    ) -> Any:
        """Return the largest elements: `max(axis=0)` gives values, `max(0)` and `max(dim=0)` values and positions."""
        return _extreme("max", self, (along, keep), (axis, keepdims), (dim, keepdim), initial, where, return_indices)

    def min(
        self,
        along: Axes = None,
        keep: bool | None = None,
        /,
        *,
        axis: Axes = None,
        keepdims: bool | None = None,
        dim: int | None = None,
        keepdim: bool | None = None,
        initial: Self | Scalar | None = None,
        where: Self | bool = True,
        return_indices: bool | None = None,
    ) -> Any:
        """Return the smallest elements: `min(axis=0)` gives values, `min(0)` and `min(dim=0)` values and positions."""
        return _extreme("min", self, (along, keep), (axis, keepdims), (dim, keepdim), initial, where, return_indices)

    @_keepdims
    def amax(
        self, axis: Axes = None, keepdims: bool = False, *, initial: Scalar | None = None, where: Self | None = None
    ) -> Self:
        """Return the largest of `initial` and the elements that `where` marks."""
        return reductions.extreme_from("max", self, plain(axis), keepdims, initial, where)

    @_keepdims
    def amin(
        self, axis: Axes = None, keepdims: bool = False, *, initial: Scalar | None = None, where: Self | None = None
    ) -> Self:
        """Return the smallest of `initial` and the elements that `where` marks."""
        return reductions.extreme_from("min", self, plain(axis), keepdims, initial, where)

    def aminmax(self, *, axis: int | None = 0, keepdims: bool = False) -> tuple[Self, Self]:
        """Return the smallest elements and the largest."""
        return reductions.aminmax(self, plain(axis), keepdims)

    def ptp(self, axis: Axes = None, keepdims: bool = False) -> Self:
        """Return the largest elements less the smallest."""
        return reductions.ptp(self, plain(axis), keepdims)

    @_keepdims
    def argmax(self, axis: int | None = None, keepdims: bool = False) -> Self:
        """Return the int64 position of the first maximum."""
        return _extremes.position("max", self, axis, keepdims, dtypes.int64)

    @_keepdims
    def argmin(self, axis: int | None = None, keepdims: bool = False) -> Self:
        """Return the int32 position of the first minimum."""
        return _extremes.position("min", self, axis, keepdims, dtypes.int32)

    def argmax_with_value(self, axis: int = 0, keep_dims: bool = False) -> tuple[Self, Self]:
        """Return the first maxima along an axis, and then their positions."""
        return _extremes.with_position("max", self, axis, keep_dims)

    def argmin_with_value(self, axis: int = 0, keep_dims: bool = False) -> tuple[Self, Self]:
        """Return the first minima along an axis, and then their positions."""
        return _extremes.with_position("min", self, axis, keep_dims)

    @renamed(axis="dim", keepdims="keepdim")
    def logsumexp(self, dim: Axes, keepdim: bool = False) -> Self:
        """Return `log(sum(exp(self)))`, without overflow."""
        return reductions.logsumexp(self, plain(dim), keepdim)

    def var(
        self,
        axis: Axes = None,
        ddof: int = 0,
        keepdims: bool = False,
        *,
        dim: Axes = None,
        correction: int | None = None,
        keepdim: bool | None = None,
    ) -> Self:
        """Return the variance. Its divisor is the count less `ddof`, or with PyTorch's keywords less `correction`."""
        return reductions.var(self, *_spread_settings(axis, ddof, keepdims, dim, correction, keepdim))

    def std(
        self,
        axis: Axes = None,
        ddof: int = 0,
        keepdims: bool = False,
        *,
        dim: Axes = None,
        correction: int | None = None,
        keepdim: bool | None = None,
    ) -> Self:
        """Return the square root of `var`."""
        return reductions.std(self, *_spread_settings(axis, ddof, keepdims, dim, correction, keepdim))

    @_keepdims
    def median(self, axis: int = -1, keepdims: bool = False) -> tuple[Self, Self]:
        """Return the middle elements along an axis, the lower of two, and their positions. A NaN wins."""
        return statistics.median(self, axis, keepdims)

    def nanmedian(self, axis: int = -1, keepdims: bool = False) -> tuple[Self, Self]:
        """Like `median`, passing over NaN."""
        return statistics.median(self, axis, keepdims, True)

    def quantile(self, q: Self | float, axis: int | None = None, keepdims: bool = False) -> Self:
        """Return quantiles, by linear interpolation."""
        return statistics.quantile(self, q, axis, keepdims)

    def nanquantile(self, q: Self | float, axis: int | None = None, keepdims: bool = False) -> Self:
        """Like `quantile`, passing over NaN."""
        return statistics.quantile(self, q, axis, keepdims, True)

    @_keepdims
    def nansum(self, axis: Axes | Self = None, keepdims: bool = False, dtype: DType | None = None) -> Self:
        """Add up the elements that are not NaN, by default in their own dtype. Booleans give int64."""
        default = dtypes.int64 if self.dtype is dtypes.bool_ else self.dtype
        return statistics.nansum(self, plain(axis), keepdims, dtype_or("nansum", dtype, default))

    def nanmean(self, axis: Axes | Self = None, keepdims: bool = False, *, dtype: DType | None = None) -> Self:
        """Average the elements that are not NaN, and convert the result to `dtype`."""
        return _cast("nanmean", statistics.nanmean(self, plain(axis), keepdims), dtype)

    @_keep_dims
    def count_nonzero(self, axis: Axes = (), keep_dims: bool = False, dtype: DType | None = None) -> Self:
        """Count the elements that are not zero, by default as int32."""
        return statistics.count_nonzero(self, plain(axis), keep_dims, dtype_or("count_nonzero", dtype, dtypes.int32))

    def bincount(self, weights: Self | None = None, minlength: int = 0) -> Self:
        """Return how often each number from 0 occurs in this vector, or the sum of its `weights`, as floats."""
        is_double = isinstance(weights, TensorBase) and weights.dtype is dtypes.float64
        return histograms.bincount(self, weights, minlength, dtypes.float64 if is_double else dtypes.float32)

    @renamed(dim="axis")
    def cumsum(self, axis: int | None = None, dtype: DType | None = None) -> Self:
        """Return running sums along an axis, or of the flattened tensor. Booleans and narrow integers give int32."""
        is_narrow = self.dtype not in dtypes.INEXACT and self.dtype.itemsize < 4
        wanted = dtype_or("cumsum", dtype, dtypes.int32 if is_narrow else self.dtype)
        if axis is None:
            return cumulative.cumsum(views.flatten(self), 0, wanted)
        return cumulative.cumsum(self, plain(axis), wanted)

    @renamed(axis="dim")
    def cumprod(self, dim: int, dtype: DType | None = None) -> Self:
        """Return running products. By default booleans and integers give int64."""
        return cumulative.cumprod(self, plain(dim), dtype_or("cumprod", dtype, reductions.total_dtype(self.dtype)))

    @renamed(dim="axis")
    def cummax(self, axis: int) -> tuple[Self, Self]:
        """Return the running maxima and their int64 positions."""
        return cumulative.running_extreme(self, "cummax", axis)

    @renamed(dim="axis")
    def cummin(self, axis: int) -> tuple[Self, Self]:
        """Return the running minima and their int32 positions."""
        return cumulative.running_extreme(self, "cummin", axis, dtypes.int32)

    def logcumsumexp(self, axis: int) -> Self:
        """Return `log(cumsum(exp(self)))`, without overflow."""
        return cumulative.logcumsumexp(self, axis)
