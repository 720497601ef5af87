"""Transforms of an image together with its bounding boxes, whose rows begin with x, y, width and height."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mindspore.dataset import _seeds
from mindspore.dataset.transforms import _base
from mindspore.dataset.vision import _geometry, _options
from mindspore.dataset.vision._bases import Placed
from mindspore.dataset.vision._geometry import Box
from mindspore.dataset.vision.cropping import RandomCrop, RandomResize, RandomResizedCrop, Resize
from mindspore.dataset.vision.utils import Inter
from sporeling.base import check
from sporeling.ir.graph import Array


class _WithBoxes(Placed):
    _is_simple = _keeps_pillow = _crops_first = False

    def _moved(self, boxes: Array, choice: Any, height: int, width: int) -> Array:
        """Return the boxes, which may be changed in place, for an image of that size."""
        return boxes

    def _checked(self, values: Sequence[Array]) -> tuple[Array, Array]:
        if len(values) != 2 or values[1].ndim != 2 or values[1].shape[1] < 4:
            raise RuntimeError(f"For '{type(self).__name__}', the inputs must be an image and a matrix of boxes.")
        image, boxes = values[0], values[1].astype(np.float32)
        if (boxes[:, :2] < 0).any() or (boxes[:, :2] + boxes[:, 2:4] > np.add(_geometry.size(image)[::-1], 1e-3)).any():
            raise RuntimeError(f"For '{type(self).__name__}', boxes must lie within {image.shape}, but got {boxes}.")
        return image, boxes

    def _on_row(self, *values: Array) -> Sequence[Array]:
        image, boxes = self._checked(values)
        choice = self._choose(*_geometry.size(image))
        return self._use(image, choice), self._moved(boxes, choice, *_geometry.size(image))


def _scaled(boxes: Array, old: Sequence[int], new: Sequence[int]) -> Array:
    boxes[:, :4] *= [new[1] / old[1], new[0] / old[0]] * 2
    return boxes


def _cropped(boxes: Array, window: Box) -> Array:
    """Cut the boxes to a window, and drop those outside it."""
    origin, extent = (window.left, window.top), (window.width, window.height)
    first, last = [np.clip(corner - origin, 0, extent) for corner in (boxes[:, :2], boxes[:, :2] + boxes[:, 2:4])]
    boxes[:, :2], boxes[:, 2:4] = first, last - first
    return boxes[(last > first).all(axis=1)]


class ResizeWithBBox(_WithBoxes, Resize):
    """`Resize` that moves the boxes too."""

    def _moved(self, boxes: Array, choice: tuple[int, int], height: int, width: int) -> Array:
        return _scaled(boxes, (height, width), choice)


class RandomResizeWithBBox(ResizeWithBBox, RandomResize):
    """`RandomResize` that moves the boxes too."""


class RandomCropWithBBox(_WithBoxes, RandomCrop):
    """`RandomCrop` that cuts the boxes too, and drops those outside."""

    def _moved(self, boxes: Array, choice: tuple[tuple[int, ...], Box], height: int, width: int) -> Array:
        boxes[:, :2] += choice[0][:2]
        return _cropped(boxes, choice[1])


class RandomResizedCropWithBBox(_WithBoxes, RandomResizedCrop):
    """`RandomResizedCrop` that cuts and moves the boxes too, and drops those outside."""

    def _moved(self, boxes: Array, choice: Box, height: int, width: int) -> Array:
        return _scaled(_cropped(boxes, choice), choice[2:], self.size)


class RandomHorizontalFlipWithBBox(_WithBoxes):
    """Mirrors left and right with probability `prob`, and the boxes too."""

    _axis = 0

    def __init__(self, prob: float = 0.5) -> None:
        self.prob = _options.chance(type(self).__name__, prob)

    def _choose(self, height: int, width: int) -> bool:
        return _seeds.draws().random() < self.prob

    def _use(self, image: Array, choice: bool) -> Any:
        return _geometry.flip(image, bool(self._axis)) if choice else image

    def _moved(self, boxes: Array, choice: bool, height: int, width: int) -> Array:
        if choice:
            boxes[:, self._axis] = (width, height)[self._axis] - boxes[:, self._axis] - boxes[:, self._axis + 2]
        return boxes


class RandomVerticalFlipWithBBox(RandomHorizontalFlipWithBBox):
    """Mirrors top and bottom with probability `prob`, and the boxes too."""

    _axis = 1


class BoundingBoxAugment(_WithBoxes):
    """Applies `transform` to the inside of each box with probability `ratio`."""

    def __init__(self, transform: _base.Operation, ratio: float = 0.3) -> None:
        self._parts = _base.listed("BoundingBoxAugment", "transform", transform)
        self.ratio = check.number("BoundingBoxAugment", "ratio", ratio, 0, 1)

    def _on_row(self, *values: Array) -> Sequence[Array]:
        image, boxes = self._checked(values)
        result = image.copy()
        for left, top, width, height in boxes[:, :4].astype(int).tolist():
            if _seeds.draws().random() < self.ratio and width and height:
                inside = _geometry.crop(result, Box(top, left, height, width))
                (changed,) = _base.in_turn(self._parts, [inside])
                inside[...] = _geometry.resize(np.asarray(changed), height, width, Inter.LINEAR)
        return result, boxes
