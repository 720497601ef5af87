"""Max and average pooling, unpooling, and their gradients, for any number of spatial axes.

An input is (batch, channels, *spatial), or lacks the batch axis. Indices are flat within one unpadded plane.
"""

from __future__ import annotations

import functools
from math import prod

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import NUMBERS, ORDERED, DType
from sporeling.base.shapes import Shape, ceil_div
from sporeling.lib import arithmetic, gathering, reductions, views
from sporeling.lib.creation import as_tensor, astype, full, iota
from sporeling.lib.geometry import AdaptiveGeometry, Frame, Geometry
from sporeling.lib.types import T
from sporeling.prims.indexing import Gather, Scatter
from sporeling.prims.pooling import Pooling, WindowArgmax, WindowReduce, WindowRoute, WindowSpread
from sporeling.prims.windows import Sliding, Windows
from sporeling.runtime.composite import composite

AnyGeometry = Geometry | AdaptiveGeometry


def _trimmed(axis: Sliding) -> Sliding:
    """Return windows on the same cells that reach less far into the padding, so that work is bounded by the input."""
    if axis.span <= 2 * axis.extent + 16:
        return axis
    # Where the stride passes the extent, only the first window's end and the last one's start can lie in the input.
    closer = max(axis.stride - axis.extent, 0) // axis.dilation
    stride, spared = axis.stride - closer * axis.dilation, (axis.count - 1) * closer
    taps, before = axis.taps - spared, axis.before - spared * axis.dilation
    travel = (axis.count - 1) * stride
    first = max(ceil_div(before - travel, axis.dilation), 0)
    taps = min(taps, ceil_div(before + axis.extent, axis.dilation)) - first
    if taps < 1:  # The taps step over the whole input.
        return Sliding(axis.extent, axis.count, 1, before=axis.count)
    dilation = axis.dilation if taps > 1 else 1
    return Sliding(axis.extent, axis.count, taps, stride, dilation, before - first * axis.dilation)


def _windows(geometry: AnyGeometry, shape: Shape) -> tuple[Windows, ...]:
    """Return the windows over an input whose shape is in the user's format."""
    rank = geometry.rank
    check.rank(geometry.op, "x", shape, *([] if geometry.channels_last else [rank + 1]), rank + 2)
    if isinstance(geometry, Geometry) and geometry.margins is not None:  # noqa: SIM102
        if any(max(pair) >= span for pair, span in zip(geometry.margins, geometry.spans())):
            raise ValueError(
                f"For '{geometry.op}', 'padding' must be smaller than the window {geometry.spans()},"
                f" but got {geometry.margins}."
            )
    windows = geometry.windows(geometry.entered(shape)[-rank:])
    return tuple([_trimmed(axis) if isinstance(axis, Sliding) else axis for axis in windows])


def _like_output(geometry: AnyGeometry, shape: Shape, name: str, value: T) -> T:
    """Check that `value` is shaped as the pool of an input of `shape`, and put its channels first."""
    pooled = geometry.entered(shape)[: -geometry.rank] + Pooling(_windows(geometry, shape)).counts
    check.shape(
        geometry.op, name, value.shape, (pooled[0], *pooled[2:], pooled[1]) if geometry.channels_last else pooled
    )
    return geometry.enter(value)


@composite(accepts=ORDERED)
def max_pool(x: T, geometry: AnyGeometry) -> T:
    """Return each window's maximum, or NaN if it has one. The gradient goes to the first maximum."""
    return geometry.leave(WindowReduce(_windows(geometry, x.shape), "max")(geometry.enter(x)))


@composite(accepts=ORDERED)
def max_pool_with_indices(
    x: T, geometry: AnyGeometry, index_dtype: DType = dtypes.int64, per_sample: bool = False
) -> tuple[T, T]:
    """Also return where the first maximum is. With `per_sample`, the index is flat within a sample, in its format."""
    windows = _windows(geometry, x.shape)
    indices = astype(WindowArgmax(windows)(geometry.enter(x)), index_dtype)
    if per_sample:
        channel: T = iota(indices.shape, 1, index_dtype)
        plane = prod(Pooling(windows).extents)
        indices = indices * indices.shape[1] + channel if geometry.channels_last else channel * plane + indices
    return max_pool(x, geometry), geometry.leave(indices)


@composite(accepts=ORDERED)
def max_pool_gradient(x: T, grad: T, geometry: AnyGeometry) -> T:
    """Send each window's gradient to its first maximum in `x`."""
    windows = _windows(geometry, x.shape)
    chosen = WindowArgmax(windows)(geometry.enter(x))
    return geometry.leave(WindowRoute(windows)(_like_output(geometry, x.shape, "grad", grad), chosen))


def _lines(frame: Frame, x: T, rank: int, per_sample: bool) -> T:
    """Flatten what an index counts through: a sample, or a plane."""
    return views.flatten(x, 1) if per_sample else views.flatten(frame.enter(x), -rank)


def _place(
    frame: Frame, values: T, indices: T, shape: Shape, rank: int, combine: str | None, per_sample: bool = False
) -> T:
    """Return zeros of `shape`, with `values` at `indices`."""
    check.shape(frame.op, "indices", indices.shape, values.shape)
    target = shape if per_sample else frame.entered(shape)
    updates = _lines(frame, values, rank, per_sample)
    length = prod(target[updates.ndim - 1 :])
    check.shape(frame.op, "grad", updates.shape[:-1], target[: updates.ndim - 1])
    positions = gathering.checked(frame.op, "indices", _lines(frame, indices, rank, per_sample), length, wrap=False)
    zeros: T = full((*updates.shape[:-1], length), 0, values.dtype)
    placed = Scatter(updates.ndim - 1, combine)(zeros, positions, updates).reshaped(target)
    return placed if per_sample else frame.leave(placed)


@composite(accepts=NUMBERS)
def add_at_indices(grad: T, indices: T, shape: Shape, frame: Frame, rank: int, per_sample: bool = False) -> T:
    """Return the gradient of a max pool over an input of `shape`, trusting the `indices` that the pool gave."""
    check.rank(frame.op, "x", shape, rank + 1, rank + 2)
    check.rank(frame.op, "grad", grad.shape, len(shape))
    return _place(frame, grad, indices, shape, rank, "add", per_sample)


@composite()
def read_at_indices(source: T, indices: T, frame: Frame, rank: int, per_sample: bool = False) -> T:
    """Return the elements of `source` that a max pool's `indices` point at."""
    check.rank(frame.op, "grad", source.shape, rank + 1, rank + 2)
    check.rank(frame.op, "indices", indices.shape, source.ndim)
    lines, positions = _lines(frame, source, rank, per_sample), _lines(frame, indices, rank, per_sample)
    check.shape(frame.op, "indices", positions.shape[:-1], lines.shape[:-1])
    picked = Gather(lines.ndim - 1)(
        lines, gathering.checked(frame.op, "indices", positions, lines.shape[-1], wrap=False)
    )
    return picked.reshaped(indices.shape) if per_sample else frame.leave(picked.reshaped(frame.entered(indices.shape)))


@composite()
def max_unpool(x: T, indices: T, geometry: Geometry, output_size: Shape | None = None) -> T:
    """Put `x` back where a max pool found it, among zeros. Of values with one index, the last stays.

    `output_size` is the spatial shape or the whole shape, and may differ from the default by less than a stride.
    """
    op, rank = geometry.op, geometry.rank
    check.rank(op, "x", x.shape, *([] if geometry.channels_last else [rank + 1]), rank + 2)
    leading, counts = geometry.entered(x.shape)[:-rank], geometry.entered(x.shape)[-rank:]
    sizes = zip(counts, geometry.stride, geometry.kernel, geometry.margins_for(counts))
    extents = default = tuple([(count - 1) * stride + taps - sum(pair) for count, stride, taps, pair in sizes])
    if output_size:
        given = check.integers(op, "output_size", output_size, 1)
        is_whole = len(given) in (x.ndim, rank + 2)
        given = geometry.entered(given) if is_whole else given
        extents = given[-rank:]
        is_near = all(abs(extent - usual) < stride for extent, usual, stride in zip(extents, default, geometry.stride))
        if not is_near or (given[-x.ndim : -rank] != leading if is_whole else len(given) != rank):
            raise ValueError(
                f"For '{op}', 'output_size' must be less than a stride {geometry.stride} from {default},"
                f" alone or after {leading}, but got {output_size}."
            )
    if min(extents) < 1:
        raise ValueError(f"For '{op}', 'padding' must leave an output, but the spatial shape would be {extents}.")
    shape = (leading[0], *extents, leading[1]) if geometry.channels_last else leading + extents
    return _place(geometry, x, indices, shape, rank, None)


def _divisor(geometry: AnyGeometry, windows: tuple[Windows, ...], include_padding: bool, like: T) -> T:
    """Count the cells of each window. What `ceil_mode` adds beyond the padding never counts."""
    if include_padding and isinstance(geometry, Geometry):
        extents, counts = Pooling(windows).extents, []
        for axis, margins in zip(geometry.windows(extents), geometry.margins_for(extents)):
            last = min(axis.taps, axis.extent + sum(margins) - (axis.count - 1) * axis.stride)
            counts.append(np.append(np.full(axis.count - 1, float(axis.taps)), float(last)))
    else:
        counts = [Pooling((axis,)).table()[1].sum(1) for axis in windows]
    narrowed = [count[:1] if (count == count[0]).all() else count for count in counts]
    product = functools.reduce(np.multiply.outer, narrowed)
    product = np.minimum(product, 2**62) if like.dtype.is_integer else product
    return as_tensor(product.reshape(()) if product.size == 1 else product, like.dtype)


@composite(accepts=NUMBERS, widen=True)
def avg_pool(x: T, geometry: AnyGeometry, count_include_pad: bool = True, divisor_override: int | None = None) -> T:
    """Return each window's mean, truncated for integers. `divisor_override` replaces the number of cells."""
    windows = _windows(geometry, x.shape)
    source = astype(geometry.enter(x), dtypes.int64) if x.dtype.is_integer else geometry.enter(x)
    if all(axis.count == 1 and axis.taps == axis.extent and not getattr(axis, "before", 0) for axis in windows):
        total = reductions.sum(source, tuple(range(-len(windows), 0)), True)
    else:
        total = WindowReduce(windows, "add")(source)
    divisor = divisor_override or _divisor(geometry, windows, count_include_pad, source)
    return geometry.leave(astype(arithmetic.real_divide(total, divisor), x.dtype))


@composite(accepts=dtypes.INEXACT, widen=True)
def avg_pool_gradient(
    grad: T, shape: Shape, geometry: AnyGeometry, count_include_pad: bool = True, divisor_override: int | None = None
) -> T:
    """Return the gradient of `avg_pool` for an input of `shape`."""
    windows = _windows(geometry, check.integers(geometry.op, "origin_input_shape", shape, 0))
    divisor = divisor_override or _divisor(geometry, windows, count_include_pad, grad)
    return geometry.leave(WindowSpread(windows)(_like_output(geometry, shape, "grad", grad) / divisor))
