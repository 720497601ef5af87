"""Pooling by a power mean, and pooling over windows at uneven, random steps."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import FLOATS, REAL
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array, Spec
from sporeling.lib import arithmetic, gathering, pooling, reductions, views
from sporeling.lib.creation import astype, iota
from sporeling.lib.elementary import floor
from sporeling.lib.geometry import Geometry
from sporeling.lib.host import host_call
from sporeling.lib.logic import equal, where
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


@composite(accepts=FLOATS, widen=True)
def lp_pool(x: T, norm_type: float, geometry: Geometry) -> T:
    """Return the root `norm_type` of each window's sum of such powers. A window that is cut short is scaled up."""
    if not check.number(geometry.op, "norm_type", norm_type):
        raise ValueError(f"For '{geometry.op}', 'norm_type' must not be 0.")
    total = pooling.avg_pool(x**norm_type, geometry) * math.prod(geometry.kernel)
    if norm_type == 1:
        return total
    return where(equal(total, 0), 0, where(equal(total, 0), 1, total) ** (1 / norm_type))


@composite(accepts=REAL)
def max_pool_with_fixed_kernel(x: T, samples: T, kernel: Shape, size: Shape, op: str) -> tuple[T, T]:
    """Return the maxima of `size` windows whose phases are `samples` in [0, 1), and their positions in the plane.

    `samples` has one number for each channel and spatial axis. For images it starts with the width's.
    """
    rank = len(kernel)
    check.rank(op, "x", x.shape, rank + 1, rank + 2)
    leading, extents = x.shape[:-rank], x.shape[-rank:]
    if samples.shape not in ((*leading, rank), (1, *leading, rank)):
        raise ValueError(f"For '{op}', the random samples must have shape {(*leading, rank)}, but got {samples.shape}.")
    if any(count + taps - 1 > extent for count, taps, extent in zip(size, kernel, extents)):
        raise ValueError(f"For '{op}', {size} distinct windows of {kernel} must fit the spatial shape {extents}.")
    shape = (math.prod(leading), *size, *kernel)
    phases = astype(views.stop_gradient(samples), dtypes.widened(samples.dtype))
    phases = phases.reshaped((shape[0], *[1] * 2 * rank, rank))
    cells: T = iota((1,) * len(shape), 0)
    for axis, (count, taps, extent) in enumerate(zip(size, kernel, extents)):
        phase, step = phases[..., 1 - axis if rank == 2 else axis], (extent - taps) / max(count - 1, 1)
        window: T = iota(shape, 1 + axis)
        start = astype(floor((window + phase) * step) - floor(phase * step), dtypes.int64)
        start = where(window < count - 1, arithmetic.clamp(start, 0, extent - taps), extent - taps)
        cells = cells * extent + start + iota(shape, 1 + rank + axis)
    cells = views.flatten(cells, -rank)
    planes = x.reshaped((shape[0], math.prod(extents)))
    values, best = reductions.extreme(gathering.take(planes, cells, 1, 1), "argmax", -1, True)
    return values.reshaped(leading + size), gathering.gather_elements(cells, -1, best).reshaped(leading + size)


def _boundaries(key: Array, axis: int, extent: int, count: int, pseudo_random: bool) -> Array:
    generator, (least, longer) = np.random.default_rng([int(key), axis]), divmod(extent, count)
    if not pseudo_random:
        return np.cumsum([0, *generator.permutation(least + (np.arange(count) < longer))])
    phase = generator.integers(count)
    return (np.arange(count + 1) * extent + phase) // count


@composite()
def boundaries(key: T, shape: Shape, ratios: Sequence[float], pseudo_random: bool, op: str) -> list[T]:
    """Cut the rows and columns of channels-last images into parts of nearly equal size, about `ratios` long.

    The longer parts are spread evenly if `pseudo_random`, and otherwise shuffled.
    """
    check.rank(op, "x", shape, 4)
    result = []
    for axis in (1, 2):
        count = int(np.float32(shape[axis]) / np.float32(ratios[axis]))
        if not count:
            raise ValueError(f"For '{op}', 'pooling_ratio' must not exceed the shape {shape}, but got {ratios}.")
        settings = axis, shape[axis], count, pseudo_random
        result += host_call(_boundaries, [key], [Spec((count + 1,), dtypes.int64)], *settings)
    return result


@composite(accepts=REAL, widen=True)
def pool_between(x: T, cuts: Sequence[T], longest: Shape, overlapping: bool, kind: str, op: str) -> T:
    """Take the "max" or "mean" of channels-last images between `cuts` of rows and columns, at most `longest` apart.

    If `overlapping`, a window includes the first cell of the next.
    """
    check.rank(op, "x", x.shape, 4)
    taps, marks = x, []
    for axis in (2, 1):
        edges = gathering.checked(op, "pooling_sequence", cuts[axis - 1], x.shape[axis] + 1, wrap=False)[:, None]
        last = arithmetic.clamp(edges[1:] - (not overlapping), 0, x.shape[axis] - 1)
        cells = edges[:-1] + iota((1, longest[axis - 1] + overlapping), 1)
        taps = gathering.pick(taps, arithmetic.minimum(cells, last), axis)
        marks.append((cells <= last).reshaped((*cells.shape, *[1] * (5 - 2 * axis))))
    if kind == "max":
        return reductions.extreme(views.flatten(views.moveaxis(taps, (2, 4), (-2, -1)), -2), "argmax", -1)[0]
    counts = marks[0] & marks[1]
    total = reductions.sum(where(counts, taps, 0), (2, 4))
    return astype(arithmetic.real_divide(total, reductions.sum(counts, (1, 3))), x.dtype)


def longest_parts(shape: Shape, cuts: Sequence[T]) -> Shape:
    """Return how far apart the `boundaries` of images of `shape` can be."""
    return tuple([shapes.ceil_div(extent, len(edges) - 1) for extent, edges in zip(shape[1:3], cuts)])
