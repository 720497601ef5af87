"""Boxes, their suppression, and colours."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from mindspore._arguments import needs_tensors, plain
from mindspore.common.tensor import Tensor
from mindspore.ops._network import own_generator
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import boxes as geometry, colors, creation, suppression


def _number(value: Any) -> Any:
    """Read a number that may be given as a tensor of one element."""
    return plain(value.reshape(())) if isinstance(value, Tensor) else value


class IOU(Primitive):
    """Takes each intersection over the union, or with "iof" over the true box. There is a row for each true box."""

    def __init__(self, mode: str = "iou") -> None:
        if mode not in geometry.OVERLAPS:
            raise KeyError(f"For '{self.name}', 'mode' must be one of {list(geometry.OVERLAPS)}, but got {mode!r}.")
        self.mode = mode

    def __call__(self, anchor_boxes: Tensor, gt_boxes: Tensor) -> Tensor:
        return geometry.iou(anchor_boxes, gt_boxes, self.mode)


class _Coding(Primitive):
    def __init__(
        self, means: Sequence[float] = (0.0, 0.0, 0.0, 0.0), stds: Sequence[float] = (1.0, 1.0, 1.0, 1.0)
    ) -> None:
        self.means = geometry.coefficients(self.name, "means", means)
        self.stds = geometry.coefficients(self.name, "stds", stds)


class BoundingBoxEncode(_Coding):
    """Returns the standardised shift and log-scale that take each anchor to its true box."""

    def __call__(self, anchor_box: Tensor, groundtruth_box: Tensor) -> Tensor:
        return geometry.bounding_box_encode(anchor_box, groundtruth_box, self.means, self.stds)


class BoundingBoxDecode(_Coding):
    """Undoes `BoundingBoxEncode`, within an image of `max_shape`. No side changes by more than `wh_ratio_clip`."""

    def __init__(
        self,
        max_shape: Sequence[int],
        means: Sequence[float] = (0.0, 0.0, 0.0, 0.0),
        stds: Sequence[float] = (1.0, 1.0, 1.0, 1.0),
        wh_ratio_clip: float = 0.016,
    ) -> None:
        super().__init__(means, stds)
        self.max_shape = check.per_axis(self.name, "max_shape", max_shape, 2)
        self.wh_ratio_clip = check.number(self.name, "wh_ratio_clip", wh_ratio_clip, 0, ends="()")

    def __call__(self, anchor_box: Tensor, deltas: Tensor) -> Tensor:
        settings = self.max_shape, self.means, self.stds, self.wh_ratio_clip
        return geometry.bounding_box_decode(anchor_box, deltas, *settings)


class CheckValid(Primitive):
    """Tests whether each box lies within an image whose `img_metas` are its height, its width and their scale."""

    def __call__(self, bboxes: Tensor, img_metas: Tensor) -> Tensor:
        return geometry.check_valid(bboxes, img_metas)


class NMSWithMask(Primitive):
    """Sorts boxes (x1, y1, x2, y2, score) by falling score. Also returns 0, 1, 2 and so on, and which are kept."""

    def __init__(self, iou_threshold: float = 0.5) -> None:
        self.iou_threshold = check.number(self.name, "iou_threshold", iou_threshold)

    def __call__(self, bboxes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return suppression.nms_with_mask(bboxes, self.iou_threshold)


class NonMaxSuppressionV3(Primitive):
    """Returns the positions of the boxes that overlap no better one that is kept, best first."""

    def __call__(
        self, boxes: Tensor, scores: Tensor, max_output_size: Any, iou_threshold: Any, score_threshold: Any
    ) -> Tensor:
        most, threshold, least = map(_number, (max_output_size, iou_threshold, score_threshold))
        return suppression.select(self.name, boxes, scores, most, threshold, least, False)


class NonMaxSuppressionWithOverlaps(Primitive):
    """Like `NonMaxSuppressionV3`, from the matrix of the boxes' overlaps."""

    def __call__(
        self, overlaps: Tensor, scores: Tensor, max_output_size: Any, overlap_threshold: Any, score_threshold: Any
    ) -> Tensor:
        most, threshold, least = map(_number, (max_output_size, overlap_threshold, score_threshold))
        return suppression.select(self.name, overlaps, scores, most, threshold, least, True)


class CombinedNonMaxSuppression(Primitive):
    """Suppresses within each class, and returns each image's best boxes, scores and classes, and their count."""

    def __init__(self, pad_per_class: bool = False, clip_boxes: bool = True) -> None:
        self.pad_per_class = check.boolean(self.name, "pad_per_class", pad_per_class)
        self.clip_boxes = check.boolean(self.name, "clip_boxes", clip_boxes)

    def __call__(
        self,
        boxes: Tensor,
        scores: Tensor,
        max_output_size_per_class: Any,
        max_total_size: Any,
        iou_threshold: Any,
        score_threshold: Any,
    ) -> tuple[Tensor, ...]:
        each, total, threshold, least = map(
            _number, (max_output_size_per_class, max_total_size, iou_threshold, score_threshold)
        )
        settings = each, total, threshold, least, self.pad_per_class, self.clip_boxes
        return tuple(suppression.combined_nms(boxes, scores, *settings))


class SampleDistortedBoundingBoxV2(Primitive):
    """Draws a crop that covers part of one of the boxes. Returns where it begins, its size, and its corners."""

    def __init__(
        self,
        seed: int = 0,
        seed2: int = 0,
        aspect_ratio_range: Sequence[float] = (0.75, 1.33),
        area_range: Sequence[float] = (0.05, 1.0),
        max_attempts: int = 100,
        use_image_if_no_bounding_boxes: bool = False,
    ) -> None:
        self.seed, self.seed2, self._generator = seed, seed2, own_generator(self.name, seed, seed2)
        self.aspect_ratio_range = self._range("aspect_ratio_range", aspect_ratio_range, math.inf)
        self.area_range = self._range("area_range", area_range, 1)
        self.max_attempts = check.positive_int(self.name, "max_attempts", max_attempts)
        self.use_image_if_no_bounding_boxes = check.boolean(
            self.name, "use_image_if_no_bounding_boxes", use_image_if_no_bounding_boxes
        )

    def _range(self, name: str, ends: Sequence[float], most: float) -> tuple[float, float]:
        check.shape(self.name, name, (len(ends),), (2,))
        low = check.number(self.name, name, ends[0], 0, most, "(]")
        return low, check.number(self.name, name, ends[1], low, most)

    @needs_tensors
    def __call__(self, image_size: Tensor, bounding_boxes: Tensor, min_object_covered: Any) -> tuple[Tensor, ...]:
        if not (bounding_boxes.size or self.use_image_if_no_bounding_boxes):
            raise ValueError(f"For '{self.name}', without boxes 'use_image_if_no_bounding_boxes' must be True.")
        least: Tensor = creation.as_tensor(min_object_covered)
        settings = self.aspect_ratio_range, self.area_range, self.max_attempts
        return tuple(geometry.distorted_box(image_size, bounding_boxes, least, self._generator.next_key(), *settings))


class RGBToHSV(Primitive):
    """Converts red, green and blue, on the last axis, to hue, saturation and value."""

    def __call__(self, images: Tensor) -> Tensor:
        return colors.rgb_to_hsv(images)


class HSVToRGB(Primitive):
    """Undoes `RGBToHSV`."""

    def __call__(self, x: Tensor) -> Tensor:
        return colors.hsv_to_rgb(x)


class AdjustHue(Primitive):
    """Turns the hue of channels-last images by the fraction `delta` of the circle."""

    def __call__(self, image: Tensor, delta: Tensor | float) -> Tensor:
        return colors.adjust_hue(image, creation.as_tensor(delta))


class AdjustSaturation(Primitive):
    """Multiplies the saturation of channels-last images by `scale`."""

    def __call__(self, image: Tensor, scale: Tensor | float) -> Tensor:
        return colors.adjust_saturation(image, creation.as_tensor(scale))


class AdjustContrastv2(Primitive):
    """Multiplies each cell's distance from the mean of its channel by `contrast_factor`, in channels-last images."""

    def __call__(self, images: Tensor, contrast_factor: Tensor | float) -> Tensor:
        return colors.adjust_contrast(images, creation.as_tensor(contrast_factor))
