"""Operators that move the cells of windows into channels, and back."""

from __future__ import annotations

from math import prod

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import NUMBERS, REAL
from sporeling.base.shapes import Shape
from sporeling.lib import reductions, views
from sporeling.lib.creation import astype, full
from sporeling.lib.geometry import Geometry
from sporeling.lib.logic import where
from sporeling.lib.resampling import Table, Taps, resample
from sporeling.lib.types import T
from sporeling.prims.windows import Sliding
from sporeling.runtime.composite import composite


def _cells(extent: int, windows: Sliding) -> Table:
    positions = windows.cell(np.arange(windows.count), np.arange(windows.taps)[:, None])[0].reshape(-1, 1)
    return positions, 1.0 * ((positions >= 0) & (positions < extent))


def _windowed(x: T, windows: tuple[Sliding, ...]) -> T:
    """Return (batch, channels, taps, *windows), with zeros for the padding."""
    for axis, along in reversed(list(enumerate(windows, 2))):
        x = resample(x, axis, Taps(_cells, along.extent, (along,)))
    split = x.reshaped((*x.shape[:2], *[n for along in windows for n in (along.taps, along.count)]))
    ordered = views.permute(split, (0, 1, *range(2, split.ndim, 2), *range(3, split.ndim, 2)))
    return views.flatten(ordered, 2, 1 + len(windows))


def _entered(x: T, geometry: Geometry) -> tuple[T, tuple[Sliding, ...]]:
    check.rank(geometry.op, "input", x.shape, geometry.rank + 2)
    source = geometry.enter(x)
    return source, geometry.windows(source.shape[2:])


@composite()
def im2col(x: T, geometry: Geometry) -> T:
    """Return the windows of images as (batch, channels, taps, windows)."""
    return views.flatten(_windowed(*_entered(x, geometry)), 3)


@composite()
def unfold(x: T, geometry: Geometry) -> T:
    """Return the windows of images as (batch, channels * taps, windows). The batch axis may be missing."""
    return unfold(x[None], geometry)[0] if x.ndim == 3 else views.flatten(im2col(x, geometry), 1, 2)


@composite()
def extract_patches(x: T, geometry: Geometry) -> T:
    """Return the windows as (batch, taps * channels, *windows)."""
    return views.flatten(views.swapaxes(_windowed(*_entered(x, geometry)), 1, 2), 1, 2)


@composite(accepts=NUMBERS, widen=True)
def fold(x: T, output_size: Shape, geometry: Geometry) -> T:
    """Add up what `im2col` or `unfold` returned, into images of `output_size`."""
    op, taps = geometry.op, prod(geometry.kernel)
    check.rank(op, "input", x.shape, 2, 3, 4)
    if x.ndim == 2:
        return fold(x[None], output_size, geometry)[0]
    windows = geometry.windows(check.per_axis(op, "output_size", output_size, 2))
    counts, channels = [along.count for along in windows], prod(x.shape[1:-1]) // taps
    if x.shape[1:] not in ((channels, taps, prod(counts)), (channels * taps, prod(counts))):
        raise ValueError(
            f"For '{op}', the input must hold {taps} taps of each channel for {prod(counts)} windows,"
            f" but got shape {x.shape}."
        )
    paired = views.permute(x.reshaped((len(x), channels, *geometry.kernel, *counts)), (0, 1, 2, 4, 3, 5))
    result = paired.reshaped((len(x), channels, *[along.taps * along.count for along in windows]))
    for axis, along in enumerate(windows, 2):
        result = resample(result, axis, Taps(_cells, along.extent, (along,), True))
    return result


@composite(accepts=REAL, widen=True)
def dilation2d(x: T, filter: T, geometry: Geometry) -> T:
    """Return the maximum of each window plus the (channels, height, width) `filter`. Padding does not count."""
    source, windows = _entered(x, geometry)
    heights = astype(views.moveaxis(filter, -1, 0) if geometry.channels_last else filter, x.dtype)
    check.shape(geometry.op, "filter", heights.shape, (source.shape[1], *geometry.kernel))
    sums = _windowed(source, windows) + heights.reshaped((len(heights), prod(geometry.kernel), 1, 1))
    is_inside: T = _windowed(full((1, 1, *source.shape[2:]), True), windows)
    return geometry.leave(reductions.extreme(where(is_inside, sums, dtypes.extremes(x.dtype)[0]), "argmax", 2)[0])
