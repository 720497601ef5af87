"""Transforms that blank out parts of an image, or mix the images of a batch."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mindspore.dataset import _seeds
from mindspore.dataset.transforms._base import Transform
from mindspore.dataset.vision import _geometry, _options
from mindspore.dataset.vision._options import Range
from mindspore.dataset.vision.utils import ImageBatchFormat
from sporeling.base import check
from sporeling.base.bounded import affordable
from sporeling.ir.graph import Array


def _around(height: int, width: int, rows: int, columns: int) -> tuple[slice, slice]:
    """Return a rectangle about a random pixel, which the edges may cut short."""
    draws = _seeds.draws()
    top, left = draws.randrange(height) - rows // 2, draws.randrange(width) - columns // 2
    return slice(max(top, 0), top + rows), slice(max(left, 0), left + columns)


class CutOut(Transform):
    """Sets `num_patches` squares at random places, which may lie across the edges, to zero."""

    def __init__(self, length: int, num_patches: int = 1, is_hwc: bool = True) -> None:
        self.length = check.positive_int("CutOut", "length", length)
        self.num_patches = affordable("CutOut", "num_patches", num_patches, 1)
        self.is_hwc = check.boolean("CutOut", "is_hwc", is_hwc)

    def _apply(self, value: Array) -> Array:
        result = value.copy()
        image = result if self.is_hwc or result.ndim == 2 else np.moveaxis(result, 0, -1)
        for _ in range(self.num_patches):
            bottom, right = [_seeds.draws().randint(0, extent + self.length) for extent in _geometry.size(image)]
            image[max(bottom - self.length, 0) : bottom, max(right - self.length, 0) : right] = 0
        return result


class Erase(Transform):
    """Sets a rectangle of an image of (height, width, channels) to `value`. The edges may cut it short."""

    def __init__(self, top: int, left: int, height: int, width: int, value: Range = 0, inplace: bool = False) -> None:
        self._box = _geometry.Box(
            *_options.size("Erase", (top, left), "top and left", 0), *_options.size("Erase", (height, width))
        )
        levels = value if isinstance(value, Sequence) else [value]
        self.value = [check.number("Erase", "value", level, 0, 255) for level in levels]

    def _apply(self, value: Array) -> Array:
        (top, left, height, width), (rows, columns), result = self._box, _geometry.size(value), value.copy()
        if top > rows or left > columns:
            raise RuntimeError(f"For 'Erase', the corner ({top}, {left}) lies outside an image of {rows}x{columns}.")
        inside = _geometry.Box(top, left, min(height, rows - top), min(width, columns - left))
        _geometry.crop(result, inside)[...] = self.value
        return result


class RandomErasing(Transform):
    """With probability `prob`, sets a random rectangle of an image of (channels, height, width) to `value`.

    `scale` is its share of the area, and `ratio` its width to its height. The value "random" is normal noise.
    """

    def __init__(
        self,
        prob: float = 0.5,
        scale: Range = (0.02, 0.33),
        ratio: Range = (0.3, 3.3),
        value: Range | str = 0,
        inplace: bool = False,
        max_attempts: int = 10,
    ) -> None:
        op = "RandomErasing"
        self.prob, self.max_attempts = _options.chance(op, prob), affordable(op, "max_attempts", max_attempts, 1)
        self.scale, self.ratio = _options.interval(op, "scale", scale, 0), _options.interval(op, "ratio", ratio, 1e-9)
        self.value = (
            check.choice(op, "value", value, ["random"]) if isinstance(value, str) else np.reshape(value, (-1, 1, 1))
        )

    def _apply(self, value: Array) -> Array:
        check.rank("RandomErasing", "image", value.shape, 3)
        draws, (channels, height, width) = _seeds.draws(), value.shape
        for _ in range(self.max_attempts if draws.random() < self.prob else 0):
            area, ratio = height * width * draws.uniform(*self.scale), draws.uniform(*self.ratio)
            rows, columns = round(math.sqrt(area / ratio)), round(math.sqrt(area * ratio))
            if rows < height and columns < width:
                top, left, result = draws.randint(0, height - rows), draws.randint(0, width - columns), value.copy()
                is_noise = isinstance(self.value, str)
                patch = _seeds.array_draws().normal(size=(channels, rows, columns)) if is_noise else self.value
                result[:, top : top + rows, left : left + columns] = patch
                return result
        return value


def _require_batch(op: str, images: Array, labels: Array) -> None:
    if images.ndim != 4 or labels.ndim < 2 or len(images) != len(labels):
        raise RuntimeError(
            f"For '{op}', the inputs must be a batch of images and its one-hot labels, "
            f"but got shapes {images.shape} and {labels.shape}."
        )


def _mixed(batch: Array, partners: Array, shares: Any, dtype: Any = np.float32) -> Array:
    share = np.reshape(shares, (-1,) + (1,) * (batch.ndim - 1)).astype(dtype)
    return np.asarray(share * batch + (1 - share) * partners, dtype)


class MixUpBatch(Transform):
    """Blends each image of a batch, and its one-hot label, with another, by a share from Beta(alpha, alpha)."""

    _is_simple = False

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = check.number(type(self).__name__, "alpha", alpha, 0, ends="()")

    def _on_row(self, *values: Array) -> Sequence[Array]:
        (images, labels), draws = values, _seeds.array_draws()
        _require_batch("MixUpBatch", images, labels)
        partners, share = draws.permutation(len(images)), draws.beta(self.alpha, self.alpha)
        return _mixed(images, images[partners], share).astype(images.dtype), _mixed(labels, labels[partners], share)


class MixUp:
    """Blends each image of a batch, and its label, with the next one; unless `is_single`, with the batch before."""

    def __init__(self, batch_size: int, alpha: float, is_single: bool = True) -> None:
        self.batch_size = check.positive_int("MixUp", "batch_size", batch_size)
        self.alpha = check.number("MixUp", "alpha", alpha, 0, ends="()")
        self.is_single = check.boolean("MixUp", "is_single", is_single)
        self._before: tuple[Array, ...] | None = None

    def __call__(self, image: Array, label: Array) -> tuple[Array, ...]:
        shares = _seeds.array_draws().beta(self.alpha, self.alpha, len(image))
        if self.is_single:
            return tuple([_mixed(batch, np.roll(batch, -1, 0), shares, float) for batch in (image, label)])
        pairs = zip((image, label), self._before or (image, label))
        self._before = tuple([_mixed(batch, np.resize(before, batch.shape), shares, float) for batch, before in pairs])
        return self._before


class CutMixBatch(MixUpBatch):
    """With probability `prob`, pastes into each image a rectangle of another, and mixes their labels by area."""

    def __init__(self, image_batch_format: ImageBatchFormat, alpha: float = 1.0, prob: float = 1.0) -> None:
        super().__init__(alpha)
        self.image_batch_format = check.instance(
            "CutMixBatch", "image_batch_format", image_batch_format, ImageBatchFormat
        )
        self.prob = _options.chance("CutMixBatch", prob)

    def _on_row(self, *values: Array) -> Sequence[Array]:
        (images, labels), draws = values, _seeds.array_draws()
        _require_batch("CutMixBatch", images, labels)
        result, partners, shares = images.copy(), draws.permutation(len(images)), np.ones(len(images))
        axis = 1 if self.image_batch_format is ImageBatchFormat.NCHW else -1
        sources, targets = np.moveaxis(images, axis, -1), np.moveaxis(result, axis, -1)
        height, width = _geometry.size(sources)
        for row in np.flatnonzero(draws.random(len(images)) < self.prob):
            side = math.sqrt(1 - draws.beta(self.alpha, self.alpha))
            region = _around(height, width, int(height * side), int(width * side))
            targets[row][region] = sources[partners[row]][region]
            shares[row] = 1 - targets[row][region].size / targets[row].size
        return result, _mixed(labels, labels[partners], shares)
