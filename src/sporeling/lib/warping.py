"""Reading images between their cells, at coordinates that a tensor holds."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS
from sporeling.base.shapes import Shape
from sporeling.lib import arithmetic, convolution, gathering, products, reductions, resizing, views
from sporeling.lib.creation import as_tensor, astype, iota
from sporeling.lib.elementary import ceil, floor, rint
from sporeling.lib.geometry import Geometry
from sporeling.lib.logic import where
from sporeling.lib.types import T
from sporeling.runtime.composite import composite

INTERPOLATIONS = ("bilinear", "nearest", "bicubic")
PADDINGS = ("zeros", "border", "reflection")


def _confined(place: T, extent: int, padding: str, align_corners: bool) -> T:
    """Move coordinates into the image, unless the padding is zeros."""
    if padding == "reflection":
        low, span = (0, extent - 1) if align_corners else (-0.5, extent)
        turns = (place - low) / (2 * span or 1)
        place = low + 2 * span * arithmetic.abs(turns - rint(turns))
    return place if padding == "zeros" else where(place <= 0, 0, where(place >= extent - 1, extent - 1, place))


def _taps(place: T, extent: int, mode: str, padding: str, align_corners: bool) -> list[tuple[T, T, T]]:
    """Return the position, the weight and whether it is off the image, of each cell that is read along one axis."""
    if mode != "bicubic" and padding != "edges":
        place = _confined(place, extent, padding, align_corners)
    below = floor(place)
    fraction = where(arithmetic.abs(place) >= np.inf, 0, place - below)
    if mode == "bicubic":
        cells = [_confined(below + step, extent, padding, align_corners) for step in range(-1, 3)]
        cells, weights = [rint(cell) for cell in cells], resizing.cubic_weights(fraction)
    elif mode == "bilinear":
        cells, weights = [below, below + 1], [1 - fraction, fraction]
        if padding == "edges":
            cells = [_confined(cell, extent, "border", align_corners) for cell in (below, ceil(place))]
    else:
        cells, weights = [rint(place)], [views.stop_gradient(0 * fraction + 1)]
    return [
        (astype(where((cell >= 0) & (cell < extent), cell, 0), dtypes.int64), weight, (cell < 0) | (cell >= extent))
        for cell, weight in zip(cells, weights)
    ]


def sample(
    images: T,
    which: T,
    places: Sequence[T],
    mode: str = "bilinear",
    padding: str = "zeros",
    align_corners: bool = False,
) -> T:
    """Interpolate channels-last `images[which]` at `places`, which hold a coordinate for each spatial axis.

    `which` is in range, and broadcasts with the coordinates. The result has their shape, and then the channels.
    The padding "edges" is as "border", but a coordinate that is exactly on a cell has no gradient.
    """
    extents = images.shape[1:-1]
    if 0 in extents:
        raise ValueError(f"An image to sample must not be empty, but its spatial shape is {extents}.")
    rows = images.reshaped((prod(images.shape[:-1]), images.shape[-1]))
    terms: list[T] = []
    for corner in itertools.product(*[_taps(*axis, mode, padding, align_corners) for axis in zip(places, extents)]):
        cells, weights, outsides = zip(*corner)
        position = which
        for cell, extent in zip(cells, extents):
            position = position * extent + cell
        values = where(functools.reduce(operator.or_, outsides)[..., None], 0, gathering.pick(rows, position, 0))
        terms.append(values * functools.reduce(operator.mul, weights)[..., None])
    return sum(terms[1:], terms[0])


@composite(accepts=FLOATS, widen=True)
def grid_sample(input: T, grid: T, mode: str, padding_mode: str, align_corners: bool) -> T:
    """Interpolate images or volumes at the points of `grid`, whose last axis holds x, y and z between -1 and 1."""
    op = "grid_sample"
    check.rank(op, "input", input.shape, 4, 5)
    if grid.ndim != input.ndim or (len(grid), grid.shape[-1]) != (len(input), input.ndim - 2):
        raise ValueError(
            f"For '{op}', 'grid' must have the rank and batch of shape {input.shape},"
            f" and {input.ndim - 2} coordinates on its last axis, but got {grid.shape}."
        )
    corners, points = check.boolean(op, "align_corners", align_corners), astype(grid, input.dtype)
    places = [
        (points[..., -1 - axis] * (extent - corners) + (extent - 1)) / 2 for axis, extent in enumerate(input.shape[2:])
    ]
    settings = check.choice(op, "mode", mode, INTERPOLATIONS), check.choice(op, "padding_mode", padding_mode, PADDINGS)
    which: T = iota(grid.shape[:-1], 0)
    return views.moveaxis(sample(views.moveaxis(input, 1, -1), which, places, *settings, corners), -1, 1)


@composite(accepts=FLOATS, widen=True)
def affine_grid(theta: T, size: Shape, align_corners: bool = False) -> T:
    """Return the grid for `grid_sample` that maps an output of the whole shape `size` through the matrices `theta`."""
    shape = check.integers("affine_grid", "size", size, 1)
    check.rank("affine_grid", "size", shape, 4, 5)
    extents, corners = shape[2:], check.boolean("affine_grid", "align_corners", align_corners)
    check.shape("affine_grid", "theta", theta.shape, (shape[0], len(extents), len(extents) + 1))
    columns = theta.reshaped((len(theta), *[1] * len(extents), *theta.shape[1:]))
    grid = columns[..., -1]
    for axis, extent in enumerate(reversed(extents)):
        steps = (2 * np.arange(extent) + 1 - extent) / max(extent - corners, 1)
        line: T = as_tensor(steps.reshape(-1, *[1] * (axis + 1)), theta.dtype)
        grid = grid + columns[..., axis] * line
    return grid


def _deformed(x: T, offsets: T, geometry: Geometry, groups: int, modulated: bool) -> T:
    """Return the shifted taps of each window, as (batch, rows, columns, tap rows, tap columns, channels)."""
    op = geometry.op
    check.rank(op, "x", x.shape, 4)
    check.rank(op, "offsets", offsets.shape, 4)
    source, moves = geometry.enter(x), astype(geometry.enter(offsets), x.dtype)
    batch, channels, *extents = source.shape
    if channels % check.positive_int(op, "deformable_groups", groups):
        raise ValueError(f"For '{op}', 'deformable_groups' must divide the {channels} channels, but got {groups}.")
    windows, parts = geometry.windows(tuple(extents)), 2 + check.boolean(op, "modulated", modulated)
    counts = tuple([along.count for along in windows])
    check.shape(op, "offsets", moves.shape, (batch, parts * groups * prod(geometry.kernel), *counts))
    moves = views.permute(moves.reshaped((batch, parts, groups, *geometry.kernel, *counts)), (1, 0, 5, 6, 3, 4, 2))
    shape, places = moves.shape[1:], []
    for axis, along in enumerate(windows):
        places.append(moves[1 - axis] + along.cell(iota(shape, 1 + axis), iota(shape, 3 + axis))[0])
    which: T = iota(shape, 0)
    images = views.moveaxis(source.reshaped((batch * groups, channels // groups, *extents)), 1, -1)
    taps = sample(images, which * groups + iota(shape, 5), places)
    return views.flatten(taps * moves[2][..., None] if modulated else taps, -2)


def cut_to(geometry: Geometry, shape: Shape, offsets: Shape) -> Geometry:
    """Return the geometry with only as many windows on an input of `shape` as offsets of that shape describe."""
    for name, given in (("x", shape), ("offsets", offsets)):
        check.rank(geometry.op, name, given, 4)
    windows = zip(geometry.windows(geometry.entered(shape)[2:]), geometry.entered(offsets)[2:])
    margins = [(along.before, replace(along, count=min(count, along.count)).after) for along, count in windows]
    return replace(geometry, margins=tuple(margins))


@composite(accepts=FLOATS, widen=True)
def deformable_offsets(x: T, offsets: T, geometry: Geometry, groups: int, modulated: bool) -> T:
    """Return an image of all the windows side by side, with each tap read at its own shift.

    The channels of `offsets` are the shifts in x, those in y and if `modulated` a factor, each by group and tap.
    """
    taps = views.permute(_deformed(x, offsets, geometry, groups, modulated), (0, 5, 1, 3, 2, 4))
    return geometry.leave(views.flatten(views.flatten(taps, 4), 2, 3))


@composite(accepts=FLOATS, widen=True)
def deformable_conv2d(
    x: T, weight: T, offsets: T, bias: T | None, geometry: Geometry, groups: int, offset_groups: int, modulated: bool
) -> T:
    """Convolve, with each tap read as in `deformable_offsets`."""
    op, taps = geometry.op, _deformed(x, offsets, geometry, offset_groups, modulated)
    check.rank(op, "weight", weight.shape, 4)
    convolution.require_groups(op, x.shape[1], len(weight), groups)
    depth, width, area = x.shape[1] // groups, len(weight) // groups, prod(geometry.kernel)
    check.shape(op, "weight", weight.shape, (len(weight), depth, *geometry.kernel))
    left = views.moveaxis(taps.reshaped((prod(taps.shape[:3]), area, groups, depth)), 2, 0)
    right = views.swapaxes(astype(weight, x.dtype).reshaped((groups, width, depth, area)), 2, 3)
    sums = products.matmul(views.flatten(left, 2), views.flatten(right, 2), False, True)
    result = views.moveaxis(views.swapaxes(sums, 0, 1).reshaped((*taps.shape[:3], len(weight))), -1, 1)
    return result if bias is None else products.bias_add(result, astype(bias, x.dtype))


@composite(accepts=FLOATS, widen=True)
def deformable_attention(value: T, extents: Sequence[Shape], starts: Shape, locations: T, weight: T) -> T:
    """Add up weighted samples of several images, which lie flattened from `starts` in (batch, cells, heads, width).

    `locations` is (batch, queries, heads, images, points, 2), with x and y as fractions of each image.
    """
    op = "multi_scale_deformable_attn_function"
    check.rank(op, "value", value.shape, 4)
    check.rank(op, "weight", weight.shape, 5)
    batch, _, heads, width = value.shape
    check.shape(op, "weight", weight.shape, (batch, weight.shape[1], heads, len(extents), weight.shape[4]))
    check.shape(op, "locations", locations.shape, (*weight.shape, 2))
    which: T = iota((batch * heads,), 0).reshaped((batch, 1, heads, 1))
    terms = []
    for level, (size, start) in enumerate(zip(extents, starts, strict=True)):
        images = views.swapaxes(views.narrow(value, 1, start, prod(size)), 1, 2).reshaped((batch * heads, *size, width))
        places = [astype(locations, value.dtype)[..., level, :, 1 - axis] * size[axis] - 0.5 for axis in (0, 1)]
        terms.append(reductions.sum(sample(images, which, places) * weight[..., level, :, None], 3))
    return views.flatten(sum(terms[1:], terms[0]), 2)
