"""Reductions over the slices that share an id, and merging slices by index."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sporeling.base import check, dtypes
from sporeling.lib import arithmetic, gathering, joining, logic, scattering, views
from sporeling.lib.creation import astype, full, full_like
from sporeling.lib.types import Scalar, T
from sporeling.runtime import exchange
from sporeling.runtime.composite import composite


@composite(accepts=dtypes.NUMBERS, widen=True)
def reduce_segments(x: T, segment_ids: T, count: int, kind: str, empty: Scalar, op: str) -> T:
    """Reduce by "add", "mul", "max", "min" or "mean" into `count` rows; rows without members are `empty`.

    The ids cover the leading axes of `x`. Slices with a negative id are left out.
    """
    check.dtype(op, "segment_ids", segment_ids.dtype, dtypes.INTEGERS)
    check.shape(op, "segment_ids", segment_ids.shape, x.shape[: segment_ids.ndim])
    shape = (check.positive_int(op, "num_segments", count) + 1, *x.shape[segment_ids.ndim :])
    is_dropped = segment_ids < 0
    kept = gathering.checked(op, "segment_ids", logic.where(is_dropped, 0, segment_ids), count, False)
    rows = logic.where(is_dropped, count, kept)
    neutral = dtypes.extremes(x.dtype)[kind == "min"] if kind in ("max", "min") else int(kind == "mul")
    start: T = full(shape, neutral, x.dtype)
    totals = scattering.update(start, 0, rows, x, "add" if kind == "mean" else kind)[:count]
    if kind != "mean" and empty == neutral:
        return totals
    none: T = full(count + 1, 0)
    members = gathering.in_line(scattering.update(none, 0, rows, full_like(rows, 1), "add")[:count], 0, len(shape))
    if kind == "mean":
        totals = arithmetic.real_divide(totals, astype(arithmetic.maximum(members, 1), x.dtype))
    return logic.where(members > 0, totals, empty)


def unsorted_segments(x: T, segment_ids: T, count: int, kind: str, op: str) -> T:
    """Reduce by id. The maximum and the minimum of no slices are the dtype's least and greatest finite value."""
    dtype = views.require_tensor(op, "x", x).dtype
    empty: Scalar = int(kind == "mul")
    if kind in ("max", "min"):
        check.dtype(op, "x", dtype, dtypes.REAL)
        greatest = float(dtypes.float_limits(dtype).max) if dtype.is_float else 0
        empty = ((-greatest, greatest) if dtype.is_float else dtypes.extremes(dtype))[kind == "min"]
    return reduce_segments(x, segment_ids, count, kind, empty, op)


def sorted_segments(x: T, segment_ids: T, kind: str, op: str) -> T:
    """Reduce by ascending id, into as many rows as the last id needs. Skipped rows are 0, or for products 1."""
    check.rank(op, "segment_ids", views.require_tensor(op, "segment_ids", segment_ids).shape, 1)
    ids = exchange.peek(segment_ids)
    if not ids.size or ids[0] < 0 or (ids[1:] < ids[:-1]).any():
        raise ValueError(f"For '{op}', 'segment_ids' must be ascending, not negative and not empty, but got {ids}.")
    return reduce_segments(x, segment_ids, int(ids[-1]) + 1, kind, int(kind == "mul"), op)


def dynamic_stitch(indices: Sequence[T], data: Sequence[T]) -> T:
    """Return a tensor whose row `indices[m][i]` is `data[m][i]`. The last write stays, and unnamed rows are zero."""
    if len(indices) != len(data) or any(x.shape[: at.ndim] != at.shape for at, x in zip(indices, data)):
        raise ValueError(
            "For 'DynamicStitch', each of 'data' must begin with the shape of its 'indices', but got"
            f" {[x.shape for x in data]} and {[at.shape for at in indices]}."
        )
    positions = joining.concat([views.flatten(at) for at in indices])
    rows = joining.concat([gathering.as_rows(x, at.ndim) for at, x in zip(indices, data)])
    zeros: T = full((int(np.max(exchange.peek(positions), initial=-1)) + 1, *rows.shape[1:]), 0, rows.dtype)
    return scattering.scatter_slices(zeros, 0, positions, rows, None, "DynamicStitch")
