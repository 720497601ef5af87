"""Running totals and extremes along an axis, and the differences that undo them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sporeling.base import check, dtypes, promotion
from sporeling.base.dtypes import ORDERED, DType
from sporeling.ir.graph import Array, Spec
from sporeling.lib import elementary, joining, logic, reductions, views
from sporeling.lib.creation import astype, iota
from sporeling.lib.host import host_call
from sporeling.lib.types import T
from sporeling.prims import pointwise
from sporeling.prims.indexing import Gather
from sporeling.prims.running import Running
from sporeling.runtime.composite import composite, with_gradient

_LONGEST_DOUBLED = 32
"""Up to this length a recurrence is solved by doubling its reach, which takes fewer steps but a pass for each."""


def _accumulate_logs(x: Array, axis: int) -> Any:
    # A long running total drifts in single precision.
    return np.logaddexp.accumulate(x, axis, np.float64)


def _shifted(input: T, axis: int, steps: int, fill: float) -> T:
    """Move elements `steps` places along an axis, toward its start if negative, and fill the gap."""
    return joining.pad_constant(input, [(steps, -steps), *[(0, 0)] * (input.ndim - axis - 1)], fill)


def _carried_back(grad: T, links: T, axis: int) -> T:
    """Solve `s[i] = grad[i] + links[i] * s[i + 1]`, without division."""
    if grad.shape[axis] > _LONGEST_DOUBLED:
        return _carried_in_pairs(grad, links, axis)
    for level in range((grad.shape[axis] - 1).bit_length()):
        grad = grad + links * _shifted(grad, axis, -(2**level), 0)
        links = links * _shifted(links, axis, -(2**level), 0)
    return grad


def _carried_in_pairs(grad: T, links: T, axis: int) -> T:
    """Solve for the even places, which is a problem of half the length, and then fill in the odd ones."""
    extent = grad.shape[axis]
    margins = [(0, extent % 2), *[(0, 0)] * (grad.ndim - axis - 1)]
    (even, odd), (even_links, odd_links) = [
        views.unbind(views.unflatten(joining.pad_constant(x, margins), axis, (-1, 2)), axis + 1) for x in (grad, links)
    ]
    at_even = _carried_back(even + even_links * odd, even_links * odd_links, axis)
    pairs = joining.stack([at_even, odd + odd_links * _shifted(at_even, axis, -1, 0)], axis + 1)
    return views.narrow(views.flatten(pairs, axis, axis + 1), axis, 0, extent)


def _sum_rule(grad: T, out: T, input: T, axis: int) -> tuple[T]:
    return (cumsum(grad, axis, reverse=True),)


def _product_rule(grad: T, out: T, input: T, axis: int) -> tuple[T]:
    before, links = pointwise.conj(_shifted(out, axis, 1, 1)), pointwise.conj(_shifted(input, axis, -1, 0))
    return (before * _carried_back(grad, links, axis),)


def _log_sum_rule(grad: T, out: T, input: T, axis: int) -> tuple[T]:
    def share(part: T, whole: T) -> T:
        return elementary.exp(logic.where(logic.isneginf(part), -math.inf, part - whole))

    return (share(input, out) * _carried_back(grad, share(out, _shifted(out, axis, -1, math.inf)), axis),)


def _running(
    op: str, combine: np.ufunc, rule: Callable[..., tuple[T]], input: T, axis: int, exclusive: bool, reverse: bool
) -> T:
    position = check.axis(op, "axis", axis, input.ndim)
    if not input.size:
        return input
    flipped = [position] if check.boolean(op, "reverse", reverse) else []
    source = views.flip(input.reshaped(input.shape or (1,)), flipped)
    if check.boolean(op, "exclusive", exclusive):
        source = _shifted(source, position, 1, combine.identity)
    if combine is np.logaddexp:
        (totals,) = host_call(_accumulate_logs, [source], [Spec(source.shape, source.dtype)], position)
    else:
        totals = Running("add" if combine is np.add else "mul", position)(source)
    return views.flip(with_gradient(totals, rule, [source], position), flipped).reshaped(input.shape)


@composite()
def cumsum(input: T, axis: int, dtype: DType | None = None, exclusive: bool = False, reverse: bool = False) -> T:
    """Return running sums in `dtype`, by default the input's. With `exclusive`, each leaves its own element out."""
    source = astype(input, dtype or input.dtype)
    wide = astype(source, dtypes.widened(source.dtype))
    return astype(_running("cumsum", np.add, _sum_rule, wide, axis, exclusive, reverse), source.dtype)


@composite()
def cumprod(input: T, axis: int, dtype: DType | None = None, exclusive: bool = False, reverse: bool = False) -> T:
    """Return running products, with the options of `cumsum`."""
    source = astype(input, dtype or input.dtype)
    wide = astype(source, dtypes.widened(source.dtype))
    return astype(_running("cumprod", np.multiply, _product_rule, wide, axis, exclusive, reverse), source.dtype)


@composite(accepts=ORDERED, inexact=True, widen=True)
def logcumsumexp(input: T, axis: int, exclusive: bool = False, reverse: bool = False) -> T:
    """Return `log(cumsum(exp(input)))`, without overflow."""
    return _running("logcumsumexp", np.logaddexp, _log_sum_rule, input, axis, exclusive, reverse)


@composite(accepts=ORDERED)
def running_extreme(input: T, op: str, axis: int, index_dtype: DType = dtypes.int64) -> tuple[T, T]:
    """Return the "cummax" or "cummin" values and their positions. The latest of equals counts, and NaN beats all."""
    position, source = check.axis(op, "axis", axis, input.ndim), input.reshaped(input.shape or (1,))
    wide = astype(views.stop_gradient(source), dtypes.widened(source.dtype))
    is_record = logic.equal(wide, Running(op.removeprefix("cum"), position)(wide)) | logic.isnan(wide)
    found = Running("max", position)(logic.where(is_record, iota(source.shape, position), 0))
    return Gather(position)(source, found).reshaped(input.shape), astype(found, index_dtype).reshaped(input.shape)


def _neighbours(input: T, axis: int) -> tuple[T, T]:
    """Return all but the first element along an axis, and all but the last."""
    count = max(input.shape[axis] - 1, 0)
    return views.narrow(input, axis, input.shape[axis] - count, count), views.narrow(input, axis, 0, count)


def _line_axis(op: str, input: T, axis: int) -> int:
    if not input.ndim:
        raise ValueError(f"For '{op}', the input must have at least one dimension.")
    return check.axis(op, "axis", axis, input.ndim)


@composite()
def diff(x: T, n: int = 1, axis: int = -1, prepend: T | None = None, append: T | None = None) -> T:
    """Subtract from each element the one before it, `n` times over, after joining `prepend` and `append` on."""
    position = _line_axis("diff", x, axis)
    parts = [part for part in (prepend, x, append) if part is not None]
    dtype = promotion.result_type([part.dtype for part in parts])
    result = joining.concat([astype(part, dtype) for part in parts], position)
    for _ in range(min(check.integer("diff", "n", n, 0), result.shape[position])):
        later, earlier = _neighbours(result, position)
        result = later ^ earlier if dtype is dtypes.bool_ else later - earlier
    return result


@composite(inexact=True, widen=True)
def trapz(y: T, x: T | None = None, *, dx: float = 1.0, dim: int = -1) -> T:
    """Integrate along `dim` by the trapezoidal rule, over the points `x` or else with the spacing `dx`."""
    position = _line_axis("trapz", y, dim)
    later, earlier = _neighbours(y, position)
    if x is None:
        return reductions.sum(later + earlier, position) * (check.number("trapz", "dx", dx) / 2)
    points = x.reshaped((*x.shape, *[1] * (y.ndim - position - 1))) if x.ndim == 1 else x
    from_end = position - y.ndim
    if points.ndim < -from_end or points.shape[from_end] != y.shape[position]:
        raise ValueError(f"For 'trapz', 'x' must have a point for each of {y.shape} on axis {dim}, but got {x.shape}.")
    points = astype(points, promotion.promote(points.dtype, y.dtype))
    return reductions.sum((later + earlier) * diff(points, 1, from_end), from_end) / 2
