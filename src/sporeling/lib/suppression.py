"""Non-maximum suppression: going down the scores, a box is kept unless it overlaps one that was."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS
from sporeling.ir.graph import Array, Spec
from sporeling.lib import gathering, views
from sporeling.lib.creation import as_tensor, astype, iota
from sporeling.lib.host import host_call
from sporeling.lib.types import T
from sporeling.runtime import exchange
from sporeling.runtime.composite import composite

Overlaps = Callable[[int, Array], Array]
"""Gives the overlaps of one box with some others."""


def _overlaps(boxes: Array) -> Overlaps:
    """Return the intersection over union, for boxes that are given by any two opposite corners."""
    corners = boxes.astype(np.result_type(np.float32, boxes.dtype if boxes.itemsize > 2 else np.float32))
    low, high = np.minimum(corners[:, :2], corners[:, 2:4]).T, np.maximum(corners[:, :2], corners[:, 2:4]).T
    areas = (high - low).prod(0)

    def overlaps(box: int, others: Array) -> Array:
        sides = np.minimum(high[:, others], high[:, box, None]) - np.maximum(low[:, others], low[:, box, None])
        shared = np.maximum(sides, 0).prod(0)
        result: Array = shared / np.where(shared > 0, areas[box] + areas[others] - shared, 1)
        return result

    return overlaps


def _by_score(scores: Array) -> Array:
    return np.argsort(-scores.astype(np.float64), kind="stable")


def _survivors(pending: Array, overlaps: Overlaps, most: int, threshold: float) -> Array:
    kept: list[int] = []
    while pending.size and len(kept) < most:
        kept.append(pending[0])
        pending = pending[1:][~(overlaps(pending[0], pending[1:]) > threshold)]
    return np.array(kept, np.int64)


def _select(scores: Array, overlaps: Overlaps, most: int, threshold: float, least: float) -> Array:
    order = _by_score(scores)
    return _survivors(order[scores[order] > least], overlaps, most, threshold)


def _order_and_mask(boxes: Array, threshold: float) -> tuple[Array, Array]:
    order = _by_score(boxes[:, 4])
    return order, np.isin(order, _survivors(order, _overlaps(boxes), len(boxes), threshold))


@composite(accepts=FLOATS)
def nms_with_mask(bboxes: T, iou_threshold: float) -> tuple[T, T, T]:
    """Sort boxes (x1, y1, x2, y2, score) by falling score. Also return 0, 1, 2 and so on, and which boxes are kept."""
    if bboxes.shape[1:] not in ((5,), (8,)):
        raise ValueError(f"For 'NMSWithMask', 'bboxes' must have shape (boxes, 5), but got {bboxes.shape}.")
    results = [Spec(bboxes.shape[:1], dtype) for dtype in (dtypes.int64, dtypes.bool_)]
    order, mask = host_call(_order_and_mask, [views.stop_gradient(bboxes)], results, iou_threshold)
    return gathering.pick(bboxes[:, :5], order, 0), iota(order.shape, 0, dtypes.int32), mask


def select(op: str, boxes: T, scores: T, most: int, threshold: float, least: float, are_overlaps: bool) -> T:
    """Return the int32 positions of at `most` kept boxes that score above `least`.

    With `are_overlaps`, `boxes` is instead the matrix of their overlaps.
    """
    check.rank(op, "scores", views.require_tensor(op, "scores", scores).shape, 1)
    shape = (scores.size, scores.size if are_overlaps else 4)
    check.shape(op, "boxes", views.require_tensor(op, "boxes", boxes).shape, shape)
    check.number(op, "threshold", threshold, *(() if are_overlaps else (0, 1)))
    given = exchange.peek(boxes)
    overlaps: Overlaps = (lambda box, others: given[others, box]) if are_overlaps else _overlaps(given)
    kept = _select(exchange.peek(scores), overlaps, check.integer(op, "max_output_size", most, 0), threshold, least)
    return as_tensor(kept, dtypes.int32)


def _combined(
    boxes: Array, scores: Array, per_class: int, total: int, threshold: float, least: float, clip: bool
) -> list[Array]:
    batch, _, classes = scores.shape
    boxes = np.broadcast_to(boxes, (*scores.shape, 4))
    results = [np.zeros(shape) for shape in ((batch, total, 4), (batch, total), (batch, total), (batch,))]
    for image in range(batch):
        kept = [
            _select(scores[image, :, label], _overlaps(boxes[image, :, label]), per_class, threshold, least)
            for label in range(classes)
        ]
        places, labels = np.concatenate(kept), np.repeat(np.arange(classes), [len(part) for part in kept])
        best = _by_score(scores[image, places, labels])[:total]
        chosen = image, places[best], labels[best]
        for result, values in zip(
            results, (boxes[chosen].clip(0, 1) if clip else boxes[chosen], scores[chosen], chosen[2])
        ):
            result[image, : len(best)] = values
        results[3][image] = len(best)
    return results


@composite(accepts=FLOATS)
def combined_nms(
    boxes: T, scores: T, per_class: int, total: int, threshold: float, least: float, pad_per_class: bool, clip: bool
) -> list[T]:
    """Suppress within each class, and return each image's `total` best boxes, scores and classes, and their count.

    `scores` is (batch, boxes, classes), and `boxes` has 4 coordinates for each class, or for all together.
    """
    op = "CombinedNonMaxSuppression"
    check.rank(op, "scores", scores.shape, 3)
    if boxes.shape not in ((*scores.shape, 4), (*scores.shape[:2], 1, 4)):
        raise ValueError(
            f"For '{op}', 'boxes' must have shape {(*scores.shape, 4)}, or 1 class, but got {boxes.shape}."
        )
    check.positive_int(op, "max_output_size_per_class", per_class)
    check.number(op, "iou_threshold", threshold, 0, 1)
    count = min(check.integer(op, "max_total_size", total, 0), per_class * scores.shape[2] if pad_per_class else total)
    results = [Spec((len(boxes), count, *rest), boxes.dtype) for rest in ((4,), (), ())]
    operands = [views.stop_gradient(astype(x, dtypes.widened(x.dtype))) for x in (boxes, scores)]
    settings = per_class, count, threshold, least, clip
    return host_call(_combined, operands, [*results, Spec(boxes.shape[:1], dtypes.int32)], *settings)
