"""Pooling and cropping over boxes that a tensor holds."""

from __future__ import annotations

import math

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS, REAL, DType
from sporeling.base.shapes import Shape
from sporeling.lib import arithmetic, gathering, random, reductions, views, warping
from sporeling.lib.creation import astype, full_like, iota
from sporeling.lib.elementary import ceil, floor, trunc
from sporeling.lib.errors import MismatchError
from sporeling.lib.logic import where
from sporeling.lib.types import T
from sporeling.runtime import exchange
from sporeling.runtime.composite import composite

CROP_METHODS = ("bilinear", "nearest", "bilinear_v2")


def _image_numbers(op: str, name: str, numbers: T, batch: int) -> T:
    return gathering.checked(op, name, astype(numbers, dtypes.int64), batch, wrap=False)


def _bins(rois: T, axis: int, count: int, scale: float, end_mode: int) -> tuple[T, T]:
    """Return where the boxes start along axis 0 (y) or 1 (x), and the size of their bins."""
    start = rois[:, -3 - axis] * scale
    size = (rois[:, -1 - axis] + end_mode) * scale - start
    return start, (size if end_mode else arithmetic.clamp(size, 1)) / count


@composite(accepts=FLOATS, widen=True)
def roi_align(features: T, rois: T, size: Shape, scale: float, samples: Shape, adapts: bool, end_mode: int) -> T:
    """Cut each box (image, x1, y1, x2, y2) into `size` bins, and average a grid of `samples` points in each.

    If it `adapts`, a small box uses fewer. An `end_mode` of 1 includes the last pixel.
    """
    check.rank("ROIAlign", "features", features.shape, 4)
    boxes, shape = views.stop_gradient(astype(rois, features.dtype)), (len(rois), *size, *samples)
    column = (len(rois), 1, 1, 1, 1)
    places, shares = [], []
    for axis, extent in enumerate(features.shape[2:]):
        start, step = [part.reshaped(column) for part in _bins(boxes, axis, size[axis], scale, end_mode)]
        count = ceil(step) if adapts else full_like(step, samples[axis])
        point: T = iota(shape, 3 + axis, features.dtype)
        places.append(place := start + step * ((point + 0.5) / arithmetic.maximum(count, 1) + iota(shape, 1 + axis)))
        counts = (place >= -1) & (place <= extent) & (point < count)
        shares.append(astype(counts, features.dtype) / arithmetic.maximum(count, 1))
    which = _image_numbers("ROIAlign", "rois", boxes[:, 0] * (rois.shape[1] == 5), len(features)).reshaped(column)
    values = warping.sample(views.moveaxis(features, 1, -1), which, places, "bilinear", "border")
    return views.moveaxis(reductions.sum(values * (shares[0] * shares[1])[..., None], (3, 4)), -1, 1)


def roi_settings(
    rois: T, dtype: DType, size: Shape, scale: float, sample_num: int, end_mode: int
) -> tuple[Shape, float, Shape, bool, int]:
    """Return the settings of `roi_align`. A `sample_num` of 0 or less takes about one point for each cell."""
    if views.require_tensor("ROIAlign", "rois", rois).shape[1:] not in ((4,), (5,)):
        raise ValueError(f"For 'ROIAlign', 'rois' must have shape (boxes, 5), but got {rois.shape}.")
    samples = [sample_num] * 2
    if sample_num <= 0:
        boxes = astype(rois, dtypes.widened(dtype))
        steps = [exchange.peek(_bins(boxes, axis, size[axis], scale, end_mode)[1]) for axis in (0, 1)]
        samples = [math.ceil(step[np.isfinite(step)].max(initial=1)) for step in steps]
    return size, scale, tuple(samples), sample_num <= 0, end_mode


@composite(accepts=FLOATS, widen=True)
def ps_roi_pool(features: T, rois: T, scale: float, bins: int, depth: int) -> T:
    """Cut each box into `bins` by `bins` parts, and average each over channels of its own, `depth` of them.

    `rois` is (groups, 5, boxes), and lists (image, x1, y1, x2, y2) box after box.
    """
    op = "PSROIPooling"
    check.shape(op, "rois", rois.shape, (len(rois), 5, rois.shape[-1]))
    # Compat: the numbers are read in fives whatever the shape.
    boxes = views.reshape(views.stop_gradient(astype(rois, features.dtype)), (-1, 5))
    return _bin_means(op, features, boxes, trunc(boxes * scale + where(boxes < 0, -0.5, 0.5)), bins, depth)


@composite(accepts=FLOATS, widen=True)
def ps_roi_pool_of_pixels(features: T, rois: T, scale: float, bins: int, depth: int) -> T:
    """Like `ps_roi_pool` with a row for each box, whose corners are rounded before scaling and count the last pixel."""
    op = "PsROIPooling"
    check.shape(op, "rois", rois.shape, (len(rois), 5))
    boxes = views.stop_gradient(astype(rois, features.dtype))
    column: T = iota((1, 5), 1)
    corners = (trunc(boxes + where(boxes < 0, -0.5, 0.5)) + (column > 2)) * scale
    return _bin_means(op, features, boxes, corners, bins, depth)


def _bin_means(op: str, features: T, boxes: T, corners: T, bins: int, depth: int) -> T:
    check.rank(op, "features", features.shape, 4)
    (batch, channels, height, width), means = features.shape, []
    if channels != depth * bins * bins:
        raise MismatchError(f"For '{op}', 'features' must have {depth * bins * bins} channels, but got {channels}.")
    for axis, extent in enumerate((height, width)):
        start = corners[:, 2 - axis, None, None]
        step = arithmetic.clamp(corners[:, 4 - axis, None, None] - start, 0.1) / bins
        part: T = iota((1, bins, 1), 1, features.dtype)
        cell: T = iota((1, 1, extent), 2, features.dtype)
        stop = ceil((part + 1) * step + start)
        inside = astype((cell >= floor(part * step + start)) & (cell < stop), features.dtype)
        means.append(inside / arithmetic.clamp(reductions.sum(inside, 2, True), 1))
    which = _image_numbers(op, "rois", boxes[:, 0], batch)
    chosen = gathering.pick(features.reshaped((batch, depth, bins, bins, height, width)), which, 0)
    rows = reductions.sum(chosen * means[1][:, None, None, :, None], 5)
    return reductions.sum(rows * means[0][:, None, :, None], 4)


def _crop_places(first: T, last: T, extent: int, count: int, method: str) -> T:
    steps: T = iota((1, count), 1, first.dtype)
    if method == "bilinear_v2":
        low = trunc(first * extent)
        cells = arithmetic.clamp(trunc(last * extent) - low + 1, 1)
        return low + arithmetic.clamp((steps + 0.5) * cells / count - 0.5, 0, cells - 1)
    if count == 1:
        return (first + last) * (extent - 1) / 2
    place = first * (extent - 1) + steps * ((last - first) * (extent - 1) / (count - 1))
    # Rounding must not push a point off a box that ends on the image's edge.
    ends = first * (extent - 1), last * (extent - 1)
    is_stray = (place > arithmetic.maximum(*ends)) | (place < arithmetic.minimum(*ends))
    return where(is_stray, ends[1], place)


@composite(accepts=REAL)
def crop_and_resize(image: T, boxes: T, box_indices: T, crop_size: Shape, method: str, extrapolation_value: float) -> T:
    """Sample each box (y1, x1, y2, x2), given as fractions, of channels-last images at `crop_size` points."""
    op = "CropAndResize"
    check.rank(op, "image", image.shape, 4)
    check.shape(op, "boxes", boxes.shape, (box_indices.size, 4))
    check.dtype(op, "box_indices", box_indices.dtype, dtypes.INTEGERS)
    kind, counts = check.choice(op, "method", method, CROP_METHODS), check.integers(op, "crop_size", crop_size, 1)
    if len(counts) != 2:
        raise ValueError(f"For '{op}', 'crop_size' must have 2 entries, but got {crop_size}.")
    source = astype(image, dtypes.float64 if image.dtype is dtypes.float64 else dtypes.float32)
    corners, (height, width) = astype(boxes, source.dtype)[..., None], image.shape[1:3]
    y = _crop_places(corners[:, 0], corners[:, 2], height, counts[0], kind)[:, :, None]
    x = _crop_places(corners[:, 1], corners[:, 3], width, counts[1], kind)[:, None]
    which = _image_numbers(op, "box_indices", box_indices, len(image)).reshaped((len(boxes), 1, 1))
    if kind == "nearest":
        values = warping.sample(source, which, [floor(y + 0.5), floor(x + 0.5)], "nearest")
    else:
        values = warping.sample(source, which, [y, x], "bilinear", "edges")
    if kind == "bilinear_v2":
        return values
    is_outside = (y < 0) | (y > height - 1) | (x < 0) | (x > width - 1)
    return where(is_outside[..., None], check.number(op, "extrapolation_value", extrapolation_value), values)


@composite(accepts=FLOATS, widen=True)
def extract_glimpse(x: T, offsets: T, key: T, size: Shape, centered: bool, normalized: bool, noise: str) -> T:
    """Return a window of `size` around one (y, x) point of each channels-last image, with `noise` outside the image.

    The point counts from the centre if `centered`, and if `normalized` is a fraction of the reach from there.
    """
    op = "ExtractGlimpse"
    check.rank(op, "x", x.shape, 4)
    check.shape(op, "offsets", offsets.shape, (len(x), 2))
    shape, places = (len(x), *check.per_axis(op, "size", size, 2)), []
    for axis, extent in enumerate(x.shape[1:3]):
        centre = astype(offsets, x.dtype)[:, axis, None, None] * (extent if normalized else 1)
        centre = (centre + extent) / 2 if centered else centre
        places.append(trunc(centre - shape[1 + axis] / 2) + iota(shape, 1 + axis))
    window = warping.sample(x, iota(shape, 0), places, "nearest")
    if noise == "zero":
        return window
    if noise == "uniform":
        low, high = reductions.amin(x, (1, 2, 3), True), reductions.amax(x, (1, 2, 3), True)
        filling = low + (high - low) * random.uniform(key, window.shape, x.dtype)
    else:
        spread = reductions.std(x, (1, 2), 0, True) * random.normal(key, window.shape, x.dtype)
        filling = reductions.mean(x, (1, 2), True) + spread
    is_outside = (places[0] < 0) | (places[0] >= x.shape[1]) | (places[1] < 0) | (places[1] >= x.shape[2])
    return where(is_outside[..., None], views.stop_gradient(filling), window)
