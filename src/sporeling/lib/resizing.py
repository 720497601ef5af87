"""Resizing of sequences, images and volumes, one axis at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import REAL
from sporeling.base.shapes import Shape
from sporeling.lib import geometry, pooling, views
from sporeling.lib.creation import astype
from sporeling.lib.resampling import Table, Taps, resample
from sporeling.lib.types import T
from sporeling.runtime.composite import composite

ALIGNMENTS = ("asymmetric", "half_pixel", "align_corners")
"""Which points of the input and the output coincide: their first cells, their outer edges, or both end cells."""
_RANKS = {"linear": 1, "bilinear": 2, "bicubic": 2, "trilinear": 3}
_MODES = (*_RANKS, "nearest", "nearest-exact", "area")


def alignment(op: str, align_corners: object, half_pixel_centers: object) -> str:
    """Return the alignment that the two flags ask for."""
    corners = check.boolean(op, "align_corners", align_corners)
    if check.boolean(op, "half_pixel_centers", half_pixel_centers):
        if corners:
            raise ValueError(f"For '{op}', 'align_corners' and 'half_pixel_centers' must not both be True.")
        return "half_pixel"
    return "align_corners" if corners else "asymmetric"


def _step(extent: int, count: int, aligned: str, scale: float | None) -> float:
    if aligned == "align_corners" and count > 1:
        return (extent - 1) / (count - 1)
    return 1 / scale if scale else extent / count


def _sources(extent: int, count: int, aligned: str, scale: float | None) -> Any:
    half = 0.5 if aligned == "half_pixel" else 0
    return (np.arange(count)[:, None] + half) * _step(extent, count, aligned, scale) - half


def _nearest(extent: int, count: int, aligned: str, scale: float | None) -> Table:
    # Compat: single precision decides which cell a position on a border falls in.
    places = np.arange(count, dtype=np.float32)[:, None] + np.float32(0.5 * (aligned == "half_pixel"))
    sources = places * np.float32(_step(extent, count, aligned, scale))
    return np.floor(sources + 0.5 * (aligned == "align_corners")), np.ones((1, 1))


def _linear(extent: int, count: int, aligned: str, scale: float | None) -> Table:
    below, fraction = np.divmod(np.clip(_sources(extent, count, aligned, scale), 0, extent - 1), 1)
    return below + np.arange(2), np.hstack([1 - fraction, fraction])


def cubic_weights(fraction: Any) -> list[Any]:
    """Return the weights of the four cells around a point, by Keys' kernel with a slope of -0.75."""
    rest = 1 - fraction
    inner = [(1.25 * distance - 2.25) * distance * distance + 1 for distance in (fraction, rest)]
    return [-0.75 * fraction * rest * rest, *inner, -0.75 * rest * fraction * fraction]


def _cubic(extent: int, count: int, aligned: str, scale: float | None) -> Table:
    below, fraction = np.divmod(_sources(extent, count, aligned, scale), 1)
    return below + np.arange(-1, 3), np.hstack(cubic_weights(fraction))


def _tabled_cubic(extent: int, count: int, aligned: str, scale: float | None) -> Table:
    # Compat: the weights come from a table of 1024 steps. With half-pixel centres the kernel has a slope of -0.5,
    # and cells outside the image are left out.
    below, fraction = np.divmod(_sources(extent, count, aligned, scale), 1)
    cells, fraction = below + np.arange(-1, 3), np.rint(fraction * 1024) / 1024
    if aligned != "half_pixel":
        return cells, np.hstack(cubic_weights(fraction))
    weights = _FILTERS["keyscubic"][1](np.abs(np.arange(-1, 3) - fraction)) * ((cells >= 0) & (cells < extent))
    return cells, weights / weights.sum(1, keepdims=True)


def _area(extent: int, count: int, aligned: str, scale: float | None) -> Table:
    step = _step(extent, count, aligned, scale) or 1
    starts = _sources(extent, count, aligned, scale)
    cells = np.floor(starts) + np.arange(math.ceil(step) + 1)
    return cells, np.maximum(np.minimum(cells + 1, starts + step) - np.maximum(cells, starts), 0) / step


_KERNELS: dict[str, Callable[..., Table]] = {
    "nearest": _nearest,
    "linear": _linear,
    "cubic": _cubic,
    "tabled_cubic": _tabled_cubic,
    "area": _area,
}


@composite()
def resize(
    x: T,
    size: Shape,
    kernel: str,
    aligned: str,
    op: str,
    scales: Sequence[float] | None = None,
    first_axis: int = 2,
) -> T:
    """Give the spatial axes, which start at `first_axis`, the extents `size`. Interpolated integers give float32.

    `kernel` is "nearest", "linear", "cubic", "tabled_cubic" or "area". `scales` replace the ratios of the extents.
    """
    counts = check.integers(op, "size", size, 1)
    check.rank(op, "input", x.shape, len(counts) + 2)
    axes = range(first_axis, first_axis + len(counts))
    if 0 in x.shape[first_axis : axes.stop]:
        raise ValueError(f"For '{op}', the resized axes must not be empty, but got shape {x.shape}.")
    if kernel != "nearest":
        check.dtype(op, "input", x.dtype, REAL)
    dtype = x.dtype if kernel == "nearest" or x.dtype.is_float else dtypes.float32
    result = x if kernel == "nearest" else astype(x, dtypes.widened(dtype))
    steps = list(zip_longest(axes, counts, scales or ()))
    # The last axis is the slow one to gather along, so it goes when the tensor is smallest.
    for axis, count, scale in steps[:: -1 if math.prod(counts) > math.prod(x.shape[first_axis : axes.stop]) else 1]:
        result = resample(result, axis, Taps(_KERNELS[kernel], x.shape[axis], (count, aligned, scale)))
    return astype(result, dtype)


def output_size(op: str, extents: Shape, size: object, scale_factor: object) -> tuple[Shape, tuple[float, ...] | None]:
    """Return the extents that a size or a scale factor asks for, and the factors if they were given."""
    if (size is None) == (scale_factor is None):
        raise ValueError(f"For '{op}', exactly one of 'size' and 'scale_factor' must be given.")
    if size is not None:
        return check.per_axis(op, "size", size, len(extents)), None
    given = scale_factor if isinstance(scale_factor, tuple | list) else [scale_factor] * len(extents)
    if len(given) != len(extents):
        raise ValueError(f"For '{op}', 'scale_factor' must be one number or {len(extents)}, but got {scale_factor}.")
    factors = tuple([check.number(op, "scale_factor", factor, 0, ends="()") for factor in given])
    return tuple([math.floor(extent * factor) for extent, factor in zip(extents, factors)]), factors


def interpolate(
    input: T,
    size: object,
    scale_factor: object,
    mode: str,
    align_corners: bool | None,
    recompute: bool | None,
    cubic: str = "tabled_cubic",
) -> T:
    """Resize the axes after the second to `size`, or by `scale_factor`. `cubic` is the kernel of "bicubic"."""
    op = "interpolate"
    kind, shape = check.choice(op, "mode", mode, _MODES), views.require_tensor(op, "input", input).shape
    check.rank(op, "input", shape, *([_RANKS[kind] + 2] if kind in _RANKS else [3, 4, 5]))
    if align_corners and kind not in _RANKS:
        raise ValueError(f"For '{op}', 'align_corners' needs one of the modes {list(_RANKS)}, but got {mode!r}.")
    if recompute and size is not None:
        raise ValueError(f"For '{op}', 'recompute_scale_factor' must not be True when 'size' is given.")
    counts, factors = output_size(op, shape[2:], size, scale_factor)
    if kind == "area":
        return pooling.avg_pool(input, geometry.adaptive(op, len(counts), counts))
    corners = align_corners is not None and check.boolean(op, "align_corners", align_corners)
    aligned = "align_corners" if corners else "asymmetric" if kind == "nearest" else "half_pixel"
    kernel = cubic if kind == "bicubic" else "linear" if kind in _RANKS else "nearest"
    return resize(input, counts, kernel, aligned, op, None if recompute else factors)


def _lanczos(radius: int) -> Callable[[Any], Any]:
    return lambda x: np.sinc(x) * np.sinc(x / radius)


_FILTERS: dict[str, tuple[float, Callable[[Any], Any]]] = {
    "lanczos1": (1, _lanczos(1)),
    "lanczos3": (3, _lanczos(3)),
    "lanczos5": (5, _lanczos(5)),
    "gaussian": (1.5, lambda x: np.exp(-2 * x * x) * (x < 1.5)),
    "box": (1, lambda x: np.heaviside(0.5 - x, 0.5)),
    "triangle": (1, lambda x: 1 - x),
    "keyscubic": (2, lambda x: np.where(x < 1, (1.5 * x - 2.5) * x * x + 1, ((2.5 - 0.5 * x) * x - 4) * x + 2)),
    "mitchellcubic": (2, lambda x: np.where(x < 1, (21 * x - 36) * x * x + 16, ((36 - 7 * x) * x - 60) * x + 32) / 18),
}
FILTER_NAMES = tuple(_FILTERS)


def _filtered(extent: int, count: int, scale: float, shift: float, name: str, antialias: bool) -> Table:
    radius, curve = _FILTERS[name]
    stretch = max(1 / scale, 1) if antialias else 1
    centres = (np.arange(count)[:, None] + 0.5 - shift) / scale
    first = np.clip(np.ceil(centres - radius * stretch - 0.5), 0, extent - 1)
    cells = first + np.arange(min(2 * math.ceil(radius * stretch) + 1, extent))
    distances = np.abs(cells + 0.5 - centres) / stretch
    counts = (distances <= radius) & (cells < extent) & (centres >= 0) & (centres <= extent)
    weights = np.where(counts, curve(distances), 0)
    totals = weights.sum(1, keepdims=True)
    return cells, weights / np.where(np.abs(totals) > 1e-30, totals, np.inf)


@composite(accepts=REAL)
def scale_and_translate(
    images: T, size: Shape, scale: Sequence[float], translation: Sequence[float], kernel: str, antialias: bool
) -> T:
    """Magnify and then shift channels-last images, and return the float32 window of `size`. Outside them it is 0."""
    op = "ScaleAndTranslate"
    check.rank(op, "images", images.shape, 4)
    if not len(size) == len(scale) == len(translation) == 2:
        raise ValueError(f"For '{op}', 'size', 'scale' and 'translation' must each have 2 entries.")
    result = astype(images, dtypes.float64 if images.dtype is dtypes.float64 else dtypes.float32)
    for axis, count, factor, shift in zip((1, 2), check.integers(op, "size", size, 1), scale, translation):
        settings = count, check.number(op, "scale", factor, 0, ends="()"), shift, kernel, antialias
        result = resample(result, axis, Taps(_filtered, images.shape[axis], settings))
    return astype(result, dtypes.float32)
