"""Reductions over some or all axes."""

from __future__ import annotations

import builtins
import math

from sporeling.base import check, dtypes
from sporeling.base.dtypes import NUMBERS, ORDERED, DType
from sporeling.lib import arithmetic, elementary, logic, views
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.types import Axes, Scalar, T
from sporeling.prims.indexing import Gather
from sporeling.prims.reductions import ArgReduce, Reduce
from sporeling.runtime.composite import composite


def reduced_axes(op: str, input: T, axis: Axes) -> tuple[int, ...]:
    """Return the axes that `axis` names, sorted."""
    return tuple(sorted(check.axes(op, "axis", () if axis is None else axis, input.ndim) or range(input.ndim)))


def count_of(input: T, axes: tuple[int, ...]) -> int:
    """Return how many elements go into each result."""
    return math.prod(input.shape[axis] for axis in axes)


def finish(op: str, kept: T, axes: tuple[int, ...], keepdims: bool) -> T:
    """Drop the reduced axes, which have length 1, unless `keepdims`."""
    if check.boolean(op, "keepdims", keepdims):
        return kept
    return kept.reshaped(tuple([extent for axis, extent in enumerate(kept.shape) if axis not in axes]))


def _reduce(op: str, kind: str, input: T, axis: Axes, keepdims: bool) -> T:
    axes = reduced_axes(op, input, axis)
    if op in ("amax", "amin") and not count_of(input, axes):
        raise ValueError(f"For '{op}', the reduced axes must not be empty, but got axis {axis} of shape {input.shape}.")
    return finish(op, Reduce(kind, axes)(input), axes, keepdims)


def total_dtype(dtype: DType) -> DType:
    """Return the dtype of sums and products by default: int64 for booleans and integers."""
    return dtype if dtype in dtypes.INEXACT else dtypes.int64


def _accumulated(input: T, dtype: DType | None) -> T:
    return astype(input, dtype or total_dtype(input.dtype))


@composite()
def sum(input: T, axis: Axes = None, keepdims: bool = False, dtype: DType | None = None) -> T:
    """Add elements up, in `dtype`. By default booleans and integers give int64."""
    return _reduce("sum", "add", _accumulated(input, dtype), axis, keepdims)


@composite()
def prod(input: T, axis: Axes = None, keepdims: bool = False, dtype: DType | None = None) -> T:
    """Multiply elements together, in `dtype`. By default booleans and integers give int64."""
    return _reduce("prod", "mul", _accumulated(input, dtype), axis, keepdims)


@composite(accepts=NUMBERS | dtypes.BOOL, widen=True)
def mean(input: T, axis: Axes = None, keepdims: bool = False) -> T:
    """Average elements. The mean of integers is truncated to their dtype, and that of nothing is NaN."""
    count, total = count_of(input, reduced_axes("mean", input, axis)), sum(input, axis, keepdims)
    return astype(arithmetic.real_divide(total, count), input.dtype) if input.dtype.is_integer else total / count


@composite(accepts=ORDERED)
def amax(input: T, axis: Axes = None, keepdims: bool = False) -> T:
    """Return the largest elements, or NaN where there is one. Ties share the gradient."""
    return _reduce("amax", "max", input, axis, keepdims)


@composite(accepts=ORDERED)
def amin(input: T, axis: Axes = None, keepdims: bool = False) -> T:
    """Return the smallest elements, or NaN where there is one. Ties share the gradient."""
    return _reduce("amin", "min", input, axis, keepdims)


def limited(op: str, kind: str, input: T, initial: T | Scalar | None, where: T | bool | None) -> T:
    """Ready `input` for a "max" or "min" that starts from `initial` and sees only the elements `where` marks."""
    if initial is None:
        if where is not None and where is not True:
            raise ValueError(f"For '{op}', 'where' needs an 'initial' value, but got None.")
        return input
    start: T = as_tensor(initial, views.require_tensor(op, "input", input).dtype)
    check.shape(op, "initial", () if start.size == 1 else start.shape, ())
    start = start.reshaped(())
    bounded = arithmetic.maximum(input, start) if kind == "max" else arithmetic.minimum(input, start)
    if where is None:
        return bounded
    return logic.where(views.broadcast_to(as_tensor(where, dtypes.bool_), input.shape), bounded, start)


def extreme_from(
    kind: str, input: T, axis: Axes, keepdims: bool, initial: T | Scalar | None, where: T | bool | None
) -> T:
    """Return `amax` or `amin`, by `kind`, of what `limited` leaves. That of nothing is `initial`."""
    source = limited(kind, kind, input, initial, where)
    if initial is not None and not input.size:
        return limited(kind, kind, _reduce(kind, kind, source, axis, keepdims), initial, None)
    return amax(source, axis, keepdims) if kind == "max" else amin(source, axis, keepdims)


@composite(accepts=ORDERED)
def aminmax(input: T, axis: Axes = None, keepdims: bool = False) -> tuple[T, T]:
    """Return the smallest elements and the largest."""
    return amin(input, axis, keepdims), amax(input, axis, keepdims)


@composite(accepts=dtypes.REAL)
def ptp(input: T, axis: Axes = None, keepdims: bool = False) -> T:
    """Return the largest elements less the smallest."""
    return amax(input, axis, keepdims) - amin(input, axis, keepdims)


@composite()
def any(input: T, axis: Axes = None, keepdims: bool = False) -> T:
    """Test whether some element is nonzero."""
    return _reduce("any", "max", astype(input, dtypes.bool_), axis, keepdims)


@composite()
def all(input: T, axis: Axes = None, keepdims: bool = False) -> T:
    """Test whether every element is nonzero."""
    return _reduce("all", "min", astype(input, dtypes.bool_), axis, keepdims)


@composite(accepts=ORDERED)
def extreme(input: T, kind: str, axis: int | None = None, keepdims: bool = False) -> tuple[T, T]:
    """Return the first "argmax" or "argmin" along an axis, or of the flattened tensor, as (values, int64 positions)."""
    source = views.flatten(input) if axis is None or not input.ndim else input
    position = check.axis(kind, "axis", axis or 0, source.ndim)
    if not source.shape[position]:
        raise ValueError(
            f"For '{kind}', the reduced axis must not be empty, but got axis {axis} of shape {input.shape}."
        )
    found = ArgReduce(kind, (position,))(source)
    pair = Gather(position)(source, found), found
    if source is not input:
        return pair[0].reshaped(shape := (1,) * input.ndim if keepdims else ()), found.reshaped(shape)
    return finish(kind, pair[0], (position,), keepdims), finish(kind, found, (position,), keepdims)


@composite(accepts=ORDERED)
def argmax(input: T, axis: int | None = None, keepdims: bool = False) -> T:
    """Return the int64 position of the first maximum or NaN."""
    return extreme(input, "argmax", axis, keepdims)[1]


@composite(accepts=ORDERED)
def argmin(input: T, axis: int | None = None, keepdims: bool = False) -> T:
    """Return the int64 position of the first minimum or NaN."""
    return extreme(input, "argmin", axis, keepdims)[1]


@composite(inexact=True, widen=True)
def var(input: T, axis: Axes = None, ddof: float = 0, keepdims: bool = False) -> T:
    """Return the sum of squared distances from the mean, divided by the count less `ddof`."""
    distance = input - mean(input, axis, True)
    distance = arithmetic.abs(distance) if input.dtype.is_complex else distance
    return sum(distance * distance, axis, keepdims) / builtins.max(
        count_of(input, reduced_axes("var", input, axis)) - ddof, 0
    )


@composite(inexact=True, widen=True)
def std(input: T, axis: Axes = None, ddof: float = 0, keepdims: bool = False) -> T:
    """Return the square root of `var`."""
    return elementary.root(var(input, axis, ddof, keepdims))


def peak(input: T, axes: tuple[int, ...]) -> T:
    """Return the maximum, as a constant, to subtract before exponentiating."""
    return Reduce("max", axes)(views.stop_gradient(input))


@composite(accepts=ORDERED, inexact=True, widen=True)
def logsumexp(input: T, axis: Axes = None, keepdims: bool = False) -> T:
    """Return `log(sum(exp(input)))`, without overflow."""
    axes = reduced_axes("logsumexp", input, axis)
    shift = peak(input, axes)
    shift = logic.where(logic.isfinite(shift), shift, 0)
    return finish(
        "logsumexp", elementary.log(Reduce("add", axes)(elementary.exp(input - shift))) + shift, axes, keepdims
    )
