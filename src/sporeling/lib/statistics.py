"""Order statistics, moments and reductions that pass over NaN."""

from __future__ import annotations

import math

from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import FLOATS, INTEGERS, NUMBERS, ORDERED, DType
from sporeling.lib import arithmetic, compound, gathering, logic, products, reductions, sorting, views
from sporeling.lib.creation import as_tensor, astype, ones_like, zeros_like
from sporeling.lib.types import Axes, T
from sporeling.prims import pointwise
from sporeling.prims.indexing import Gather, Require
from sporeling.runtime.composite import composite


@composite(inexact=True, widen=True)
def var_mean(input: T, axis: Axes = None, ddof: float = 0, keepdims: bool = False) -> tuple[T, T]:
    """Return the variance, with the count less `ddof` as its divisor, and the mean."""
    return reductions.var(input, axis, ddof, keepdims), reductions.mean(input, axis, keepdims)


@composite(inexact=True, widen=True)
def std_mean(input: T, axis: Axes = None, ddof: float = 0, keepdims: bool = False) -> tuple[T, T]:
    """Return the square root of the variance that `var_mean` gives, and the mean."""
    return reductions.std(input, axis, ddof, keepdims), reductions.mean(input, axis, keepdims)


@composite(widen=True)
def centered(input: T, axis: Axes = None) -> T:
    """Subtract the mean."""
    return input - reductions.mean(input, axis, True)


@composite(accepts=NUMBERS, widen=True)
def sum_of_squares(input: T) -> T:
    """Add up the squared magnitudes, in the input's dtype."""
    return reductions.sum(input * pointwise.conj(input), None, False, input.dtype)


@composite()
def count_nonzero(input: T, axis: Axes = None, keepdims: bool = False, dtype: DType = dtypes.int64) -> T:
    """Count the elements that are not zero."""
    return astype(reductions.sum(astype(input, dtypes.bool_), axis, keepdims), dtype)


@composite()
def nansum(input: T, axis: Axes = None, keepdims: bool = False, dtype: DType | None = None) -> T:
    """Like `reductions.sum`, with NaN counting as 0."""
    return reductions.sum(logic.where(logic.isnan(input), False, input), axis, keepdims, dtype)


@composite(inexact=True, widen=True)
def nanmean(input: T, axis: Axes = None, keepdims: bool = False) -> T:
    """Average the elements that are not NaN."""
    return nansum(input, axis, keepdims) / reductions.sum(~logic.isnan(input), axis, keepdims)


def _ranked(op: str, input: T, axis: int | None) -> tuple[T, int, T, T]:
    """Return the tensor to rank, its axis, the positions that sort it with NaN last, and the counts of numbers."""
    source = views.flatten(input) if axis is None or not input.ndim else input
    position = check.axis(op, "axis", 0 if axis is None else axis, source.ndim)
    if not source.shape[position]:
        raise ValueError(f"For '{op}', the reduced axis must not be empty, but got axis {axis} of shape {input.shape}.")
    return source, position, sorting.argsort(source, position), reductions.sum(~logic.isnan(source), position, True)


def _reduced_shape(op: str, input: T, axis: int | None, keepdims: bool) -> tuple[int, ...]:
    axes = reductions.reduced_axes(op, input, axis)
    is_kept = check.boolean(op, "keepdims", keepdims)
    return tuple([1 if at in axes else extent for at, extent in enumerate(input.shape) if is_kept or at not in axes])


@composite(accepts=ORDERED)
def median(input: T, axis: int | None = None, keepdims: bool = False, ignore_nan: bool = False) -> tuple[T, T]:
    """Return the middle elements, the lower of two, and their int64 positions. A NaN wins unless it is ignored."""
    source, position, order, count = _ranked("median", input, axis)
    rank = arithmetic.maximum(count - 1, 0) // 2
    found = Gather(position)(order, rank if ignore_nan else logic.where(count < source.shape[position], count, rank))
    shape = _reduced_shape("median", input, axis, keepdims)
    return Gather(position)(source, found).reshaped(shape), found.reshaped(shape)


@composite(accepts=dtypes.REAL)
def median_gradient(grad: T, input: T, value: T, positions: T | None, axis: int | None) -> T:
    """Return the gradient of `median`. Without an axis, all elements equal to the median share it."""
    if axis is None or positions is None:
        is_median = logic.equal(input, value.reshaped(()))
        return logic.where(is_median, grad.reshaped(()) / reductions.sum(is_median), 0)
    kept = shapes.replace(input.shape, check.axis("MedianGrad", "axis", axis, input.ndim), 1)
    zeros = zeros_like(input, grad.dtype)
    return gathering.scatter_elements(zeros, axis, views.reshape(positions, kept), views.reshape(grad, kept))


@composite(accepts=ORDERED, inexact=True, widen=True)
def quantile(input: T, q: T | float, axis: int | None = None, keepdims: bool = False, ignore_nan: bool = False) -> T:
    """Return quantiles, by linear interpolation. If `q` is a vector, its axis comes first in the result."""
    levels: T = as_tensor(check.number("quantile", "q", q, 0, 1) if isinstance(q, int | float) else q, dtypes.float64)
    check.rank("quantile", "q", levels.shape, 0, 1)
    source, position, order, count = _ranked("quantile", input, axis)
    line = gathering.in_line(levels, position, source.ndim)
    place = line * arithmetic.maximum(count - 1, 0)
    message = "For 'quantile', every element of 'q' must be in [0, 1]."
    below = Require(ValueError, message)(astype(place, dtypes.int64), (line >= 0) & (line <= 1))
    above = below + (place > below)
    low, high = (Gather(position)(source, Gather(position)(order, rank)) for rank in (below, above))
    result = logic.where(logic.equal(below, above), low, compound.lerp(low, high, astype(place - below, input.dtype)))
    if not ignore_nan:
        result = logic.where(count < source.shape[position], math.nan, result)
    shape = _reduced_shape("quantile", input, axis, keepdims)
    return views.moveaxis(result, position, 0).reshaped(levels.shape + shape)


def _weights(name: str, weights: T | None, allowed: frozenset[DType], ones: T) -> T:
    if weights is None:
        return ones
    check.dtype("cov", name, weights.dtype, allowed)
    check.shape("cov", name, weights.shape or (1,), ones.shape)
    negatives = reductions.sum(weights < 0)
    message = f"For 'cov', '{name}' must not be negative, but {{}} of them are."
    return ones * astype(weights + Require(ValueError, message)(negatives, logic.equal(negatives, 0)), ones.dtype)


@composite(accepts=NUMBERS, inexact=True, widen=True)
def cov(input: T, *, correction: int = 1, fweights: T | None = None, aweights: T | None = None) -> T:
    """Return the covariances of the rows of `input`, whose columns are observations.

    `fweights` say how often each observation occurs, and `aweights` how much it counts.
    """
    check.rank("cov", "input", input.shape, 0, 1, 2)
    rows = input if input.ndim == 2 else input.reshaped((1, input.size))
    ones = ones_like(reductions.sum(rows, 0), dtypes.real_part(rows.dtype))
    importance = _weights("aweights", aweights, FLOATS, ones)
    weights = _weights("fweights", fweights, INTEGERS, ones) * importance
    total = reductions.sum(weights)
    distances = rows - reductions.sum(rows * weights, 1, True) / total
    freedom = total - check.integer("cov", "correction", correction) * reductions.sum(weights * importance) / total
    moments = products.matmul(distances * weights, pointwise.conj(distances), False, True)
    return views.squeeze(moments / arithmetic.maximum(freedom, 0))
