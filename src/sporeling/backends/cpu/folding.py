"""Turns a strided convolution of few channels, as begins most image networks, into a dense one of more channels.

The cells of each stride become channels. That adds some zeros to the filter, but lets Winograd's algorithm apply.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from sporeling.backends.cpu import winograd_plan
from sporeling.backends.cpu.toom_cook import Axis
from sporeling.base import dtypes, shapes
from sporeling.base.shapes import ceil_div
from sporeling.ir.graph import Prim, Value
from sporeling.prims.convolution import Conv, ConvWeight
from sporeling.prims.views import Permute, Reshape, Slice, padded, whole
from sporeling.prims.windows import Sliding


def _cells_first(rank: int) -> Permute:
    """Map (outer, channel, block, cell, block, cell, ...) to (outer, blocks..., channel, cells...)."""
    return Permute((0, *range(2, 2 * rank + 2, 2), 1, *range(3, 2 * rank + 2, 2)))


def _folded(x: Value, befores: Sequence[int], blocks: Sequence[int], strides: Sequence[int]) -> Value:
    """Pad or cut the spatial axes to `blocks` of `strides` cells, and make the cells of each block channels."""
    extents = [count * stride for count, stride in zip(blocks, strides)]
    x = padded(x, [(before, max(new - before - old, 0)) for before, new, old in zip(befores, extents, x.shape[2:])])
    x = Slice(whole((*x.shape[:2], *extents)))(x)
    x = Reshape((*x.shape[:2], *[size for pair in zip(blocks, strides) for size in pair]))(x)
    x = Reshape((x.shape[0], *blocks, x.shape[1] * prod(strides)))(_cells_first(len(blocks))(x))
    return Permute(shapes.inverse(shapes.channels_last(len(x.shape))))(x)


def _unfolded(weight: Value, taps: Sequence[int], strides: Sequence[int]) -> Value:
    filters, channels, *blocks = weight.shape
    x = Permute(shapes.channels_last(len(weight.shape)))(weight)
    x = Reshape((filters, *blocks, channels // prod(strides), *strides))(x)
    x = Permute(shapes.inverse(_cells_first(len(blocks)).axes))(x)
    x = Reshape((*x.shape[:2], *[count * stride for count, stride in zip(blocks, strides)]))(x)
    return Slice(whole((*x.shape[:2], *taps)))(x)


def folded(prim: Prim, *operands: Value) -> Value | None:
    """Return a convolution or its weight gradient as a dense one, if Winograd's algorithm then makes it faster."""
    if not isinstance(prim, Conv | ConvWeight):
        return None
    image, other = operands
    is_gradient, (batch, channels, *_) = isinstance(prim, ConvWeight), image.shape
    strides, befores = [axis.stride for axis in prim.windows], [axis.before for axis in prim.windows]
    taps = [ceil_div(axis.taps, axis.stride) for axis in prim.windows]
    axes = tuple([Axis(count, 1, axis.count) for count, axis in zip(taps, prim.windows)])
    is_plain = prim.groups == 1 and all(axis.dilation == 1 and axis.before >= 0 for axis in prim.windows)
    if not is_plain or image.dtype is not dtypes.float32 or channels >= winograd_plan.FEWEST_CHANNELS:
        return None
    if len(axes) > 3 or not all(axis.taps > 2 and axis._replace(size=2).is_possible for axis in axes):
        return None
    problem = winograd_plan.Problem(is_gradient, 1, batch, axes, 1, channels * prod(strides), other.shape[is_gradient])
    if winograd_plan.plan_for(problem) is None:
        return None
    windows = tuple([Sliding(axis.points, axis.size, axis.taps) for axis in axes])
    image = _folded(image, befores, [axis.points for axis in axes], strides)
    if is_gradient:
        return _unfolded(ConvWeight(windows, 1)(image, other), prim.taps, strides)
    return Conv(windows, 1)(image, _folded(other, [0] * len(taps), taps, strides))
