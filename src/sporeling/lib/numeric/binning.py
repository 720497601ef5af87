"""Placing values among sorted ones: bins, histograms and membership."""

from __future__ import annotations

import math
from collections.abc import Sequence

from sporeling.base import check, dtypes
from sporeling.lib import arithmetic, cumulative, gathering, histograms, logic, reductions, sorting, views
from sporeling.lib.creation import as_tensor, astype, full_like, ones_like
from sporeling.lib.numeric.sampled import linspace
from sporeling.lib.types import T
from sporeling.prims.indexing import Require
from sporeling.runtime.composite import composite


def _provided(op: str, rule: str, x: T, holds: T) -> T:
    return Require(ValueError, f"For '{op}', {rule}.")(x, views.broadcast_to(reductions.all(holds), x.shape))


@composite(accepts=dtypes.ORDERED, promote=("x", "bins"))
def digitize(x: T, bins: T, right: bool) -> T:
    """Return the int32 bin of each element, between rising or falling edges. `right` closes bins at the larger edge."""
    check.rank("digitize", "bins", bins.shape, 1)
    if not (x.size and bins.size):
        return full_like(x, 0, dtypes.int32)
    is_falling = bins[0] > bins[-1]
    rising = logic.where(is_falling, bins[::-1], bins)
    places = sorting.searchsorted(rising, x, not check.boolean("digitize", "right", right), dtypes.int32)
    places = _provided("digitize", "'bins' must be monotonic", places, rising[:-1] <= rising[1:])
    return logic.where(is_falling, bins.size - places, places)


@composite(promote=("element", "test_elements"))
def isin(element: T, test_elements: T) -> T:
    """Test whether each element is among `test_elements`."""
    if test_elements.size < 64 or element.dtype.is_complex:
        return reductions.any(logic.equal(views.expand_dims(element, -1), views.flatten(test_elements)), -1)
    known = sorting.sort(views.flatten(test_elements))[0]
    places = arithmetic.minimum(sorting.searchsorted(known, element, False, dtypes.int64), known.size - 1)
    return logic.equal(gathering.pick(known, places, 0), element)


@composite(accepts=dtypes.ORDERED, inexact=True, widen=True)
def even_edges(x: T, count: int, limits: tuple[float, float] | None) -> T:
    """Return the edges of `count` equal bins between the `limits`, or over the range of `x`."""
    if limits is None and x.size:
        low, high = reductions.aminmax(views.stop_gradient(x))
    else:
        first, last = (0, 1) if limits is None else limits
        low = as_tensor(check.number("histogram", "range", first, ends="()"), dtypes.float64)
        high = as_tensor(check.number("histogram", "range", last, first, ends="[)"), dtypes.float64)
    margin = astype(logic.equal(low, high), low.dtype) / 2
    return linspace(low - margin, high + margin, check.positive_int("histogram", "bins", count) + 1, True, x.dtype, 0)[
        0
    ]


@composite()
def histogram(columns: Sequence[T], edges: Sequence[T], weights: T | None, density: bool) -> T:
    """Count, or weigh, points in a grid of bins. Each axis has a column of coordinates; its last bin is closed."""
    shape = tuple([max(bounds.size - 1, 0) for bounds in edges])
    cells, is_inside = full_like(columns[0], 0, dtypes.int64), ones_like(columns[0], dtypes.bool_)
    for x, bounds, count in zip(columns, edges, shape):
        check.rank("histogram", "bins", bounds.shape, 1)
        check.shape("histogram", "sample", x.shape, cells.shape)
        places = arithmetic.minimum(sorting.searchsorted(bounds, x, True, dtypes.int64), count) - 1
        places = _provided("histogram", "the edges must be finite and must not fall", places, bounds[:-1] <= bounds[1:])
        cells, is_inside = cells * count + places, is_inside & (places >= 0) & (x <= bounds[-1])
    dtype = dtypes.float64 if weights is not None and weights.dtype is dtypes.float64 else dtypes.float32
    size = math.prod(shape)
    counts = histograms.bounded_bincount(logic.where(is_inside, cells, size), weights, size, dtype).reshaped(shape)
    if density:
        counts = counts / reductions.sum(counts)
        for axis, bounds in enumerate(edges):
            counts = counts / gathering.in_line(astype(cumulative.diff(bounds), dtype), axis, len(edges))
    return counts
