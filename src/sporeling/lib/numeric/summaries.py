"""Weighted averages, statistics that skip NaN, and correlation."""

from __future__ import annotations

import math

from sporeling.base import check, dtypes
from sporeling.lib import arithmetic, diagonals, elementary, gathering, logic, reductions, statistics, views
from sporeling.lib.creation import astype
from sporeling.lib.linalg.matrices import real
from sporeling.lib.types import Axes, T
from sporeling.runtime.composite import composite


@composite(promote=("x", "weights"), inexact=True, widen=True)
def average(x: T, weights: T, axis: Axes) -> tuple[T, T]:
    """Return the weighted mean and the sum of the weights. They are one number, shaped as `x`, or along one axis."""
    axes = reductions.reduced_axes("average", x, axis)
    if weights.ndim and weights.shape != x.shape:
        along_axis = axis is not None and len(axes) == 1
        check.shape("average", "weights", weights.shape, (x.shape[axes[0]],) if along_axis else x.shape)
        weights = gathering.in_line(weights, axes[0], x.ndim)
    total = reductions.sum(views.broadcast_to(weights, x.shape), axes)
    return reductions.sum(x * weights, axes) / total, total


@composite(accepts=dtypes.ORDERED)
def nan_extreme(x: T, is_max: bool, axis: Axes, keepdims: bool) -> T:
    """Return the largest or the smallest elements that are not NaN, or NaN if all are."""
    reduce, is_nan = reductions.amax if is_max else reductions.amin, logic.isnan(x)
    if not x.dtype.is_float:
        return reduce(x, axis, keepdims)
    extremes = reduce(logic.where(is_nan, -math.inf if is_max else math.inf, x), axis, keepdims)
    return logic.where(reductions.all(is_nan, axis, keepdims), math.nan, extremes)


@composite(inexact=True, widen=True)
def nanvar(x: T, axis: Axes, ddof: int, keepdims: bool) -> T:
    """Like `reductions.var`, over the elements that are not NaN."""
    is_nan = logic.isnan(x)
    distances = abs(logic.where(is_nan, 0, x - statistics.nanmean(x, axis, True)))
    freedom = reductions.sum(~is_nan, axis, keepdims) - check.integer("nanvar", "ddof", ddof)
    return logic.where(freedom > 0, reductions.sum(distances * distances, axis, keepdims) / freedom, math.nan)


@composite(inexact=True, widen=True)
def corrcoef(rows: T) -> T:
    """Return the correlation coefficients of the rows, whose columns are observations."""
    moments = statistics.cov(rows)
    if not moments.ndim:
        return moments / moments
    spreads = elementary.sqrt(real(diagonals.diagonal(moments)))
    ratios = moments / spreads / views.expand_dims(spreads, 1)
    return ratios if ratios.dtype.is_complex else arithmetic.clamp(ratios, -1, 1)


@composite()
def zero_for_nan(x: T) -> T:
    """Replace NaN by 0."""
    return astype(logic.where(logic.isnan(x), False, x), x.dtype)
