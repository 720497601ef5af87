"""Reductions, running totals and statistics. Without an axis, they take all elements."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.numpy._conversion import ArrayLike, DTypeLike, array_of, arrays_of, cast, dtype_of, inexact
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import cumulative, elementary, joining, reductions, statistics, views
from sporeling.lib.linalg import matrices
from sporeling.lib.numeric import summaries
from sporeling.lib.types import Axes


def _chosen(op: str, dtype: DTypeLike) -> DType | None:
    return None if dtype is None else dtype_of(op, dtype)


def sum(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, keepdims: bool = False, initial: float | None = None
) -> Tensor:
    """Add elements up, starting from `initial`. By default booleans and integers give int64."""
    total = reductions.sum(array_of(a), axis, keepdims, _chosen("sum", dtype))
    return total if initial is None else total + array_of(initial, total.dtype)


def mean(a: ArrayLike, axis: Axes = None, keepdims: bool = False, dtype: DTypeLike = None) -> Tensor:
    """Average elements. Integers give float32."""
    return cast(reductions.mean(inexact(a), axis, keepdims), dtype)


def var(x: ArrayLike, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """Return the sum of squared distances from the mean, divided by the count less `ddof`."""
    return reductions.var(array_of(x), axis, ddof, keepdims)


def std(x: ArrayLike, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """Return the square root of `var`."""
    return reductions.std(array_of(x), axis, ddof, keepdims)


def average(
    x: ArrayLike, axis: Axes = None, weights: ArrayLike | None = None, returned: bool = False
) -> Tensor | tuple[Tensor, Tensor]:
    """Return the weighted mean, and if `returned` also the sum of the weights."""
    pair = summaries.average(array_of(x), array_of(True if weights is None else weights), axis)
    return pair if returned else pair[0]


def _extreme(
    kind: str, a: ArrayLike, axis: Axes, keepdims: bool, initial: float | None, where: Tensor | bool
) -> Tensor:
    if isinstance(initial, list | tuple):
        raise TypeError(f"For '{kind}', 'initial' must be a number, but got {initial}.")
    return reductions.extreme_from(kind, array_of(a), axis, keepdims, initial, where)


def amax(
    a: ArrayLike, axis: Axes = None, keepdims: bool = False, initial: float | None = None, where: Tensor | bool = True
) -> Tensor:
    """Return the largest of `initial` and the elements that `where` marks."""
    return _extreme("max", a, axis, keepdims, initial, where)


def amin(
    a: ArrayLike, axis: Axes = None, keepdims: bool = False, initial: float | None = None, where: Tensor | bool = True
) -> Tensor:
    """Return the smallest of `initial` and the elements that `where` marks."""
    return _extreme("min", a, axis, keepdims, initial, where)


max = amax
min = amin


def ptp(x: ArrayLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return the largest elements less the smallest."""
    return reductions.ptp(array_of(x), axis, keepdims)


def argmax(a: ArrayLike, axis: int | None = None) -> Tensor:
    """Return the int64 position of the first maximum."""
    return reductions.argmax(array_of(a), axis)


def argmin(a: ArrayLike, axis: int | None = None) -> Tensor:
    """Return the int64 position of the first minimum."""
    return reductions.argmin(array_of(a), axis)


def count_nonzero(x: ArrayLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Count the elements that are not zero, as int32."""
    return statistics.count_nonzero(array_of(x), axis, keepdims, dtypes.int32)


def nansum(a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, keepdims: bool = False) -> Tensor:
    """Like `sum`, with NaN counting as 0."""
    return statistics.nansum(array_of(a), axis, keepdims, _chosen("nansum", dtype))


def nanmean(a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, keepdims: bool = False) -> Tensor:
    """Average the elements that are not NaN."""
    return cast(statistics.nanmean(inexact(a), axis, keepdims), dtype)


def nanvar(a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """Like `var`, over the elements that are not NaN."""
    return cast(summaries.nanvar(array_of(a), axis, ddof, keepdims), dtype)


def nanstd(a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """Return the square root of `nanvar`."""
    return cast(elementary.sqrt(nanvar(a, axis, None, ddof, keepdims)), dtype)


def nanmax(a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, keepdims: bool = False) -> Tensor:
    """Return the largest elements that are not NaN, or NaN if all are."""
    return cast(summaries.nan_extreme(array_of(a), True, axis, keepdims), dtype)


def nanmin(a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, keepdims: bool = False) -> Tensor:
    """Return the smallest elements that are not NaN, or NaN if all are."""
    return cast(summaries.nan_extreme(array_of(a), False, axis, keepdims), dtype)


def _line(a: ArrayLike, axis: int | None, dtype: DTypeLike) -> tuple[Tensor, int]:
    x = array_of(a, dtype)
    x = cast(x, dtypes.int32) if x.dtype not in dtypes.INEXACT and x.dtype.itemsize < 4 else x
    return views.flatten(x) if axis is None or not x.ndim else x, axis or 0


def cumsum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None) -> Tensor:
    """Return running sums. By default booleans and short integers give int32."""
    return cast(cumulative.cumsum(*_line(a, axis, dtype)), dtype)


def cumprod(a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None) -> Tensor:
    """Return running products. By default booleans and short integers give int32."""
    return cast(cumulative.cumprod(*_line(a, axis, dtype)), dtype)


def nancumsum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None) -> Tensor:
    """Like `cumsum`, with NaN counting as 0."""
    return cumsum(summaries.zero_for_nan(array_of(a)), axis, dtype)


def _variables(op: str, m: ArrayLike, y: ArrayLike | None, rowvar: bool) -> Tensor:
    parts = arrays_of([m] if y is None else [m, y])
    for part in parts:
        check.rank(op, "m", part.shape, 0, 1, 2)
    return inexact(joining.vstack([x if rowvar or x.ndim < 2 else matrices.transposed(x) for x in parts]))


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    dtype: DTypeLike = None,
) -> Tensor:
    """Return the covariances of the rows of `m` and `y`, or without `rowvar` of their columns."""
    covariances = statistics.cov(
        _variables("cov", m, y, rowvar),
        correction=int(not bias) if ddof is None else ddof,
        fweights=None if fweights is None else array_of(fweights),
        aweights=None if aweights is None else inexact(aweights),
    )
    return cast(covariances, dtype)


def corrcoef(x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, dtype: DTypeLike = None) -> Tensor:
    """Return the correlation coefficients of the variables that `cov` takes."""
    return cast(summaries.corrcoef(_variables("corrcoef", x, y, rowvar)), dtype)
