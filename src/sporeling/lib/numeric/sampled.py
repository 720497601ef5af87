"""Functions that are given by samples: spacing, interpolation, derivatives and phase unwrapping."""

from __future__ import annotations

import math

from sporeling.base import check, dtypes, promotion
from sporeling.base.dtypes import DType
from sporeling.lib import arithmetic, cumulative, elementary, gathering, joining, logic, sorting, views
from sporeling.lib.creation import astype, iota
from sporeling.lib.linalg.solvers import safe_reciprocal
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


def _ramp(op: str, start: T, stop: T, num: int, endpoint: bool) -> tuple[T, T]:
    first, last = [astype(x, promotion.promote(x.dtype, dtypes.float64)) for x in (start, stop)]
    steps = check.integer(op, "num", num, 0) - check.boolean(op, "endpoint", endpoint)
    step = (last - first) / max(steps, 1)
    counts: T = iota((num, *step.shape), 0)
    values = logic.where(logic.equal(counts, max(steps, 1)), last, first + counts * step)
    return values, step if steps > 0 else step * math.nan


@composite()
def linspace(start: T, stop: T, num: int, endpoint: bool, dtype: DType, axis: int) -> tuple[T, T]:
    """Return `num` evenly spaced values along a new axis, rounded down for an integer dtype, and their spacing."""
    values, step = _ramp("linspace", start, stop, num, endpoint)
    values = elementary.floor(values) if dtype.is_integer else values
    return views.moveaxis(astype(values, dtype), 0, axis), astype(step, promotion.inexact(dtype))


@composite()
def logspace(start: T, stop: T, num: int, endpoint: bool, base: T, dtype: DType, axis: int) -> T:
    """Return `base` to the powers that `linspace` gives."""
    return views.moveaxis(astype(base ** _ramp("logspace", start, stop, num, endpoint)[0], dtype), 0, axis)


@composite()
def geomspace(start: T, stop: T, num: int, endpoint: bool, dtype: DType, axis: int) -> T:
    """Return `num` values along a new axis, each the same multiple of the one before."""
    ratio = stop / astype(start, promotion.promote(start.dtype, dtypes.float64))
    values = start * ratio ** _ramp("geomspace", ratio * 0, ratio * 0 + 1, num, endpoint)[0]
    # Whole numbers that come out a rounding error short must not be truncated to the number below.
    return views.moveaxis(astype(values * (1 + 1e-14) if dtype.is_integer else values, dtype), 0, axis)


@composite(accepts=dtypes.ORDERED, promote=("x", "xp", "fp", "left", "right"), inexact=True, widen=True)
def interp(x: T, xp: T, fp: T, left: T | None, right: T | None) -> T:
    """Interpolate linearly between the points (`xp`, `fp`). Outside them give `left` and `right`, or the end values."""
    check.rank("interp", "xp", xp.shape, 1)
    check.shape("interp", "fp", fp.shape, (check.positive_int("interp", "len(xp)", xp.size),))
    after = sorting.searchsorted(xp, x, True, dtypes.int64)
    low, high = arithmetic.maximum(after - 1, 0), arithmetic.minimum(after, xp.size - 1)
    (x0, x1), (y0, y1) = [[gathering.pick(points, end, 0) for end in (low, high)] for points in (xp, fp)]
    inside = y0 + (arithmetic.clamp(x, xp[0], xp[-1]) - x0) * safe_reciprocal(x1 - x0) * (y1 - y0)
    inside = inside if left is None else logic.where(x < xp[0], left, inside)
    return inside if right is None else logic.where(x > xp[-1], right, inside)


@composite(inexact=True, widen=True)
def gradient(f: T, spacing: T, axis: int, edge_order: int) -> T:
    """Differentiate along an axis whose samples are `spacing` apart, or at the coordinates that it lists."""
    count = f.shape[axis]
    if count <= check.number("gradient", "edge_order", check.integer("gradient", "edge_order", edge_order), 1, 2):
        raise ValueError(f"For 'gradient', axis {axis} of shape {f.shape} must have more than {edge_order} samples.")
    check.shape("gradient", "varargs", spacing.shape, (count,) if spacing.ndim else ())
    steps = astype(cumulative.diff(spacing) if spacing.ndim else views.broadcast_to(spacing, [count - 1]), f.dtype)
    slopes = cumulative.diff(views.moveaxis(f, axis, -1)) / steps
    # Half the second derivative of the parabola through each three neighbours.
    bends = cumulative.diff(slopes) / (steps[:-1] + steps[1:])
    first, last = slopes[..., :1], slopes[..., -1:]
    if edge_order == 2:
        first, last = first - bends[..., :1] * steps[0], last + bends[..., -1:] * steps[-1]
    return views.moveaxis(joining.concat([first, slopes[..., :-1] + bends * steps[:-1], last], -1), -1, axis)


@composite(accepts=dtypes.REAL, inexact=True, widen=True)
def unwrap(p: T, discont: float, axis: int) -> T:
    """Add whole turns to angles, so that no jump along the axis is above both `discont` and half a turn."""
    jumps = cumulative.diff(p, 1, axis, views.narrow(p, axis, 0, min(p.shape[axis], 1)))
    turns = arithmetic.sign(jumps) * elementary.ceil(abs(jumps) / math.tau - 0.5)
    limit = check.number("unwrap", "discont", discont)
    return p - math.tau * cumulative.cumsum(logic.where(abs(jumps) < limit, 0, turns), axis)
