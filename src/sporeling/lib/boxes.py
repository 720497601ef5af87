"""Geometry of boxes (x1, y1, x2, y2), whose last pixel is included."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS, REAL
from sporeling.ir.graph import Array, Spec
from sporeling.lib import arithmetic, joining, reductions, views
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.distributions import numpy_generator
from sporeling.lib.elementary import exp, log
from sporeling.lib.host import host_call
from sporeling.lib.types import T
from sporeling.runtime.composite import composite

Range = tuple[float, float]
OVERLAPS = ("iou", "iof")


def _require_boxes(op: str, **named: T) -> None:
    for name, boxes in named.items():
        if boxes.shape[1:] != (4,):
            raise ValueError(f"For '{op}', '{name}' must have shape (boxes, 4), but got {boxes.shape}.")


def _area(low: T, high: T) -> T:
    return (high[..., 0] - low[..., 0] + 1) * (high[..., 1] - low[..., 1] + 1)


@composite(accepts=FLOATS, promote=("anchor_boxes", "gt_boxes"), widen=True)
def iou(anchor_boxes: T, gt_boxes: T, mode: str = "iou") -> T:
    """Return each intersection over the union, or with "iof" over the true box. There is a row for each true box."""
    _require_boxes("iou", anchor_boxes=anchor_boxes, gt_boxes=gt_boxes)
    anchors, truths = (anchor_boxes[:, :2], anchor_boxes[:, 2:]), (gt_boxes[:, None, :2], gt_boxes[:, None, 2:])
    low, high = arithmetic.maximum(anchors[0], truths[0]), arithmetic.minimum(anchors[1], truths[1])
    shared, whole = _area(low, arithmetic.maximum(high, low - 1)), _area(*truths)
    if check.choice("iou", "mode", mode, OVERLAPS) == "iou":
        whole = whole + _area(*anchors) - shared
    return shared / (whole + 1e-10)


def coefficients(op: str, name: str, values: object) -> tuple[float, ...]:
    """Return one number for each of a box's four deltas."""
    if not isinstance(values, tuple | list):
        raise TypeError(f"For '{op}', '{name}' must be a tuple or list, but got {values!r}.")
    if len(values) != 4:
        raise ValueError(f"For '{op}', '{name}' must have 4 entries, but got {values}.")
    return tuple([check.number(op, name, value) for value in values])


def _scaling(op: str, means: Sequence[float], stds: Sequence[float], like: T) -> list[T]:
    return [as_tensor(coefficients(op, *named), like.dtype) for named in (("means", means), ("stds", stds))]


def _centre_and_size(boxes: T) -> tuple[T, T]:
    return (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2] + 1


@composite(accepts=FLOATS, promote=("anchor_box", "groundtruth_box"), widen=True)
def bounding_box_encode(
    anchor_box: T,
    groundtruth_box: T,
    means: Sequence[float] = (0.0, 0.0, 0.0, 0.0),
    stds: Sequence[float] = (1.0, 1.0, 1.0, 1.0),
) -> T:
    """Return the standardised shift and log-scale that take each anchor to its true box."""
    op = "bounding_box_encode"
    _require_boxes(op, anchor_box=anchor_box)
    check.shape(op, "groundtruth_box", groundtruth_box.shape, anchor_box.shape)
    (centre, size), (true_centre, true_size) = _centre_and_size(anchor_box), _centre_and_size(groundtruth_box)
    mean, spread = _scaling(op, means, stds, size)
    return (joining.concat([(true_centre - centre) / size, log(true_size / size)], 1) - mean) / spread


@composite(accepts=FLOATS, promote=("anchor_box", "deltas"), widen=True)
def bounding_box_decode(
    anchor_box: T,
    deltas: T,
    max_shape: Sequence[int],
    means: Sequence[float] = (0.0, 0.0, 0.0, 0.0),
    stds: Sequence[float] = (1.0, 1.0, 1.0, 1.0),
    wh_ratio_clip: float = 0.016,
) -> T:
    """Undo `bounding_box_encode`, within an image of `max_shape`. No side changes by more than `wh_ratio_clip`."""
    op = "bounding_box_decode"
    _require_boxes(op, anchor_box=anchor_box)
    check.shape(op, "deltas", deltas.shape, anchor_box.shape)
    mean, spread = _scaling(op, means, stds, deltas)
    most = abs(math.log(check.number(op, "wh_ratio_clip", wh_ratio_clip, 0, ends="()")))
    (centre, size), moves = _centre_and_size(anchor_box), deltas * spread + mean
    centre, reach = centre + size * moves[:, :2], (size * exp(arithmetic.clamp(moves[:, 2:], -most, most)) - 1) / 2
    height, width = check.per_axis(op, "max_shape", max_shape, 2)
    limits: T = as_tensor([width - 1, height - 1] * 2, deltas.dtype)
    return arithmetic.clamp(joining.concat([centre - reach, centre + reach], 1), 0, limits)


@composite(accepts=REAL)
def check_valid(bboxes: T, img_metas: T) -> T:
    """Test whether each box lies within an image whose `img_metas` are its height, its width and their scale."""
    _require_boxes("check_valid", bboxes=bboxes)
    check.shape("check_valid", "img_metas", img_metas.shape, (3,))
    metas = astype(img_metas, dtypes.widened(img_metas.dtype) if img_metas.dtype.is_float else dtypes.int64)
    limits = views.flip(metas[:2], [0]) * metas[2] - 1
    return reductions.all((bboxes[:, :2] >= 0) & (astype(bboxes[:, 2:], limits.dtype) <= limits), 1)


def _distorted(
    key: Array, image: Array, objects: Array, least: Array, aspects: Range, areas: Range, attempts: int
) -> tuple[Array, Array, Array]:
    generator, extents = numpy_generator(key), image[:2].astype(np.int64)
    if (extents < 1).any() or not (objects.min(initial=0) >= 0 and objects.max(initial=0) <= 1 and 0 <= least <= 1):
        raise ValueError("For 'SampleDistortedBoundingBoxV2', the image must not be empty, nor a share outside [0, 1].")
    aspect, area = generator.uniform(*aspects, (attempts, 1)), generator.uniform(*areas, (attempts, 1)) * extents.prod()
    sizes = np.rint(np.sqrt(area * aspect ** np.array([-1, 1])))
    begins = np.floor(generator.random((attempts, 2)) * (extents - sizes + 1))
    corners = (objects.reshape(-1, 1, 2, 2) if objects.size else np.array([[[[0, 0], [1, 1]]]])) * extents
    low, high = corners[:, :, 0], corners[:, :, 1]
    shared = np.maximum(np.minimum(high, begins + sizes) - np.maximum(low, begins), 0).prod(-1)
    share = sizes.prod(1) / extents.prod()
    fits = ((sizes >= 1) & (sizes <= extents)).all(1) & (share >= areas[0]) & (share <= areas[1])
    found = np.flatnonzero(fits & (shared >= least * (high - low).prod(-1)).any(0))
    begin, size = (begins[found[0]], sizes[found[0]]) if found.size else (0 * extents, extents)
    box = np.stack([begin, begin + size]) / extents
    return np.append(begin, 0), np.append(size, -1).astype(np.int64), box.reshape(1, 1, 4)


@composite(accepts=dtypes.INTEGERS)
def distorted_box(image_size: T, objects: T, least: T, key: T, aspects: Range, areas: Range, attempts: int) -> list[T]:
    """Draw a crop that covers the share `least` of one of `objects`, or else take the whole image.

    Return where it begins, its size, and its corners (y1, x1, y2, x2) as fractions, as the objects are given.
    """
    op = "SampleDistortedBoundingBoxV2"
    check.shape(op, "image_size", image_size.shape, (3,))
    check.shape(op, "bounding_boxes", objects.shape, (*objects.shape[:2], 4))
    results = [Spec((3,), image_size.dtype)] * 2 + [Spec((1, 1, 4), dtypes.float32)]
    operands = [key, image_size, views.stop_gradient(objects), views.stop_gradient(views.reshape(least, ()))]
    return host_call(_distorted, operands, results, aspects, areas, attempts)
