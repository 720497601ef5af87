"""Rewrites strided and dilated convolutions as dense ones, where that lets Winograd's algorithm apply.

Where few channels are strided, as at the start of most image networks, the cells of each stride become channels. A
dilated axis becomes two, of which the filter spans only the first.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from operator import mul

from sporeling.backends.cpu import winograd_plan
from sporeling.backends.cpu.toom_cook import Axis
from sporeling.base import dtypes, shapes
from sporeling.base.shapes import ceil_div
from sporeling.ir.graph import Prim, Value
from sporeling.prims.convolution import Conv, Convolving, ConvTranspose, ConvWeight
from sporeling.prims.views import Permute, Reshape, Slice, padded, whole
from sporeling.prims.windows import Sliding

_MOST_WASTE = 1.5
"""How much larger padding to whole dilations may make a result."""


def _cells_first(rank: int) -> Permute:
    """Map (outer, channel, block, cell, block, cell, ...) to (outer, blocks..., channel, cells...)."""
    return Permute((0, *range(2, 2 * rank + 2, 2), 1, *range(3, 2 * rank + 2, 2)))


def _cut(x: Value, extents: Sequence[int]) -> Value:
    return Slice(whole((*x.shape[:2], *extents)))(x)


def _split(x: Value, befores: Sequence[int], blocks: Sequence[int], sizes: Sequence[int]) -> Value:
    """Pad or cut each spatial axis to so many `blocks` of some size, and make it two axes."""
    extents = [count * size for count, size in zip(blocks, sizes)]
    x = padded(x, [(before, max(new - before - old, 0)) for before, new, old in zip(befores, extents, x.shape[2:])])
    return Reshape((*x.shape[:2], *[size for pair in zip(blocks, sizes) for size in pair]))(_cut(x, extents))


def _joined(x: Value, extents: Sequence[int]) -> Value:
    """Undo `_split`."""
    return _cut(Reshape((*x.shape[:2], *map(mul, x.shape[2::2], x.shape[3::2])))(x), extents)


def _folded(x: Value, befores: Sequence[int], blocks: Sequence[int], strides: Sequence[int]) -> Value:
    """Make the cells of each block channels."""
    x = _split(x, befores, blocks, strides)
    x = Reshape((x.shape[0], *blocks, x.shape[1] * prod(strides)))(_cells_first(len(blocks))(x))
    return Permute(shapes.inverse(shapes.channels_last(len(x.shape))))(x)


def _unfolded(weight: Value, taps: Sequence[int], strides: Sequence[int]) -> Value:
    filters, channels, *blocks = weight.shape
    x = Permute(shapes.channels_last(len(weight.shape)))(weight)
    x = Reshape((filters, *blocks, channels // prod(strides), *strides))(x)
    return _joined(Permute(shapes.inverse(_cells_first(len(blocks)).axes))(x), taps)


def _is_quicker(prim: Convolving, batch: int, axes: Sequence[Axis], channels: int, columns: int) -> bool:
    if not axes or not all(axis._replace(size=2).is_possible for axis in axes):
        return False
    problem = winograd_plan.Problem(isinstance(prim, ConvWeight), 1, batch, tuple(axes), 1, channels, columns)
    return winograd_plan.plan_for(problem) is not None


def _unstrided(prim: Convolving, image: Value, other: Value) -> Value | None:
    is_gradient, (batch, channels, *_) = isinstance(prim, ConvWeight), image.shape
    strides, taps = [axis.stride for axis in prim.windows], [ceil_div(axis.taps, axis.stride) for axis in prim.windows]
    axes = [Axis(count, 1, axis.count) for count, axis in zip(taps, prim.windows)]
    if isinstance(prim, ConvTranspose) or channels >= winograd_plan.FEWEST_CHANNELS or min(taps) < 3:
        return None
    if not _is_quicker(prim, batch, axes, channels * prod(strides), other.shape[is_gradient]):
        return None
    windows = tuple([Sliding(axis.points, axis.size, axis.taps) for axis in axes])
    image = _folded(image, [axis.before for axis in prim.windows], [axis.points for axis in axes], strides)
    if is_gradient:
        return _unfolded(ConvWeight(windows, 1)(image, other), prim.taps, strides)
    return Conv(windows, 1)(image, _folded(other, [0] * len(taps), taps, strides))


def _undilated(prim: Convolving, a: Value, b: Value) -> Value | None:
    gaps, result = [axis.dilation for axis in prim.windows], prim.infer(a.spec, b.spec).shape
    dense = [
        Sliding(ceil_div(axis.extent, gap), ceil_div(axis.count, gap), axis.taps, before=axis.before // gap)
        for axis, gap in zip(prim.windows, gaps)
    ]
    axes = [Axis(axis.taps, 1, axis.extent if isinstance(prim, ConvTranspose) else axis.count) for axis in dense]
    waste = prod(axis.count for axis in dense) * prod(gaps) / prod(prim.counts)
    if waste > _MOST_WASTE or any(axis.before % axis.dilation for axis in prim.windows):
        return None
    columns = result[not isinstance(prim, ConvWeight)]
    if not _is_quicker(prim, a.shape[0] * prod(gaps), axes, a.shape[1], columns):
        return None

    def split(x: Value, is_weight: bool) -> Value:
        sizes = [1] * len(gaps) if is_weight else gaps
        return _split(x, [0] * len(gaps), list(map(ceil_div, x.shape[2:], sizes)), sizes)

    windows = tuple([part for axis, gap in zip(dense, gaps) for part in (axis, Sliding(gap, gap, 1))])
    return _joined(replace(prim, windows=windows)(split(a, False), split(b, 1 not in prim.activations)), result[2:])


def densified(prim: Prim, *operands: Value) -> Value | None:
    """Return a convolution or one of its gradients in a faster form, if it has one."""
    if not isinstance(prim, Convolving) or prim.groups > 1 or operands[0].dtype is not dtypes.float32:
        return None
    is_strided, is_dilated = any(x.stride > 1 for x in prim.windows), any(x.dilation > 1 for x in prim.windows)
    if is_strided == is_dilated or len(prim.windows) > 3 or any(axis.before < 0 for axis in prim.windows):
        return None
    return (_unstrided if is_strided else _undilated)(prim, *operands)
