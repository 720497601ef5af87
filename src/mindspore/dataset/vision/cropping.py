"""Transforms that crop, pad, resize and flip. A size is (height, width)."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from mindspore.dataset import _seeds
from mindspore.dataset.transforms._base import Transform
from mindspore.dataset.vision import _geometry, _options
from mindspore.dataset.vision._bases import Placed, Sometimes
from mindspore.dataset.vision._geometry import Box, Picture
from mindspore.dataset.vision._options import Range, Size
from mindspore.dataset.vision.utils import Border, Inter, SliceMode
from sporeling.base import check
from sporeling.base.bounded import affordable
from sporeling.ir.graph import Array

_SMALL_PIXELS = 64 * 64
"""Up to this size, images of a batch are cheaper to treat together than one by one."""


def _are_small(batch: Array) -> bool:
    return batch.ndim == 4 and batch.shape[1] * batch.shape[2] <= _SMALL_PIXELS


class Resize(Placed):
    """Resamples to a size. A single number is the length of the shorter side, and the shape is kept."""

    def __init__(self, size: Size, interpolation: Inter = Inter.LINEAR) -> None:
        op = type(self).__name__
        self.size, self._size, self.interpolation = size, _options.size(op, size), _options.inter(op, interpolation)
        self._is_exact = isinstance(size, Sequence) and len(size) == 2

    def _choose(self, height: int, width: int) -> tuple[int, int]:
        if self._is_exact:
            return self._size
        shorter = min(height, width)
        return self._size[0] * height // shorter, self._size[0] * width // shorter

    def _use(self, image: Picture, choice: tuple[int, int]) -> Picture:
        return _geometry.resize(image, *choice, self.interpolation)

    def _on_row(self, *values: Picture) -> Sequence[Picture]:
        return [self._apply(value) for value in values]


class RandomResize(Resize):
    """Like `Resize`, with a random way to interpolate."""

    _keeps_pillow = False

    def __init__(self, size: Size) -> None:
        super().__init__(size)

    def _use(self, image: Picture, choice: tuple[int, int]) -> Picture:
        return _geometry.resize(
            image, *choice, _seeds.draws().choice([Inter.NEAREST, Inter.LINEAR, Inter.CUBIC, Inter.AREA])
        )


class Crop(Transform):
    """Takes a rectangle whose top left corner is at `coordinates`, a (row, column)."""

    _crops_first = True

    def __init__(self, coordinates: Sequence[int], size: Size) -> None:
        self._box = Box(*_options.size("Crop", coordinates, "coordinates", 0), *_options.size("Crop", size))

    def _apply(self, value: Picture) -> Picture:
        return _geometry.crop(value, self._box)


class ResizedCrop(Crop):
    """Takes a rectangle and resizes it. A single number as `size` gives a square."""

    def __init__(
        self, top: int, left: int, height: int, width: int, size: Size, interpolation: Inter = Inter.BILINEAR
    ) -> None:
        super().__init__((top, left), (height, width))
        self._resize = Resize(_options.size("ResizedCrop", size), interpolation)

    def _apply(self, value: Picture) -> Picture:
        return self._resize._apply(super()._apply(value))


class CenterCrop(Transform):
    """Takes the middle, after padding with zeros where the image is too small."""

    _keeps_pillow = _crops_first = True

    def __init__(self, size: Size) -> None:
        self.size = _options.size(type(self).__name__, size)

    def _apply(self, value: Picture) -> Picture:
        spare = [have - want for have, want in zip(_geometry.size(value), self.size)]
        # Compat: an odd remainder is divided in one way for PIL images, and in another for arrays.
        top, left = [round(extra / 2) if isinstance(value, Image.Image) else extra // 2 for extra in spare]
        margins = [max(-extra, 0) for extra in (left, top, spare[1] - left, spare[0] - top)]
        return _geometry.crop(_geometry.pad(value, margins), Box(max(top, 0), max(left, 0), *self.size))


class Pad(Transform):
    """Adds margins: (left, top, right, bottom), (left and right, top and bottom), or one for all sides."""

    _keeps_pillow = True

    def __init__(self, padding: Size, fill_value: Size = 0, padding_mode: Border = Border.CONSTANT) -> None:
        self.padding, self.fill_value = _options.margins("Pad", padding), _options.fill("Pad", fill_value)
        self.padding_mode = _options.border("Pad", padding_mode)

    def _apply(self, value: Picture) -> Picture:
        return _geometry.pad(value, self.padding, self.fill_value, self.padding_mode)


class PadToSize(Transform):
    """Pads to a size, with the image at `offset`, a (row, column), or else in the middle."""

    def __init__(
        self, size: Size, offset: Size | None = None, fill_value: Size = 0, padding_mode: Border = Border.CONSTANT
    ) -> None:
        op = "PadToSize"
        self.size, self.offset = (
            _options.size(op, size),
            None if offset is None else _options.size(op, offset, "offset", 0),
        )
        self.fill_value, self.padding_mode = _options.fill(op, fill_value), _options.border(op, padding_mode)

    def _apply(self, value: Picture) -> Picture:
        rows, columns = [want - have for want, have in zip(self.size, _geometry.size(value))]
        top, left = self.offset or (rows // 2, columns // 2)
        margins = left, top, columns - left, rows - top
        if min(margins) < 0:
            raise RuntimeError(f"For 'PadToSize', an image of shape {value.shape} does not fit into {self.size}.")
        return _geometry.pad(value, margins, self.fill_value, self.padding_mode)


class RandomCrop(Placed):
    """Takes a rectangle at a random place, after padding as `Pad` does and, with `pad_if_needed`, until it fits."""

    _crops_first = True

    def __init__(
        self,
        size: Size,
        padding: Size | None = None,
        pad_if_needed: bool = False,
        fill_value: Size = 0,
        padding_mode: Border = Border.CONSTANT,
    ) -> None:
        op = type(self).__name__
        self.size, self.padding = _options.size(op, size), _options.margins(op, padding)
        self.pad_if_needed = check.boolean(op, "pad_if_needed", pad_if_needed)
        self.fill_value, self.padding_mode = _options.fill(op, fill_value), _options.border(op, padding_mode)

    def _room(self, height: int, width: int) -> tuple[tuple[int, ...], int, int]:
        """Return the margins, and how many rows and columns a crop can start at."""
        left, top, right, bottom = self.padding
        rows, columns = height + top + bottom - self.size[0], width + left + right - self.size[1]
        if rows >= 0 and columns >= 0:
            return self.padding, rows + 1, columns + 1
        if not self.pad_if_needed:
            raise RuntimeError(
                f"For '{type(self).__name__}', the size {self.size} exceeds an image of {height}x{width}. "
                f"Resize it first, or pass pad_if_needed=True."
            )
        down, across = max(-rows, 0), max(-columns, 0)
        return (left + across, top + down, right + across, bottom + down), abs(rows) + 1, abs(columns) + 1

    def _choose(self, height: int, width: int) -> tuple[tuple[int, ...], Box]:
        (margins, rows, columns), draw = self._room(height, width), _seeds.draws().random
        return margins, Box(int(draw() * rows), int(draw() * columns), *self.size)

    def _use(self, image: Picture, choice: tuple[tuple[int, ...], Box]) -> Picture:
        return _geometry.crop(_geometry.pad(image, choice[0], self.fill_value, self.padding_mode), choice[1])

    def _bulk(self, batch: Array) -> Array | None:
        if not _are_small(batch) or self.padding_mode is not Border.CONSTANT or any(self.fill_value):
            return None
        count, height, width, channels = batch.shape
        (left, top, right, bottom), rows, columns = self._room(height, width)
        padded = np.zeros((count, top + height + bottom, left + width + right, channels), batch.dtype)
        padded[:, top : top + height, left : left + width] = batch
        windows = np.lib.stride_tricks.sliding_window_view(padded, (*self.size, channels), (1, 2, 3))
        tops, lefts = _seeds.array_draws().integers((rows, columns), size=(count, 2)).T
        return np.asarray(windows[np.arange(count), tops, lefts, 0])


class RandomResizedCrop(Placed):
    """Takes a rectangle with a random share `scale` of the area and a random width-to-height `ratio`, and resizes it.

    If `max_attempts` draws do not fit, it takes the largest rectangle in the middle that has an allowed ratio.
    """

    _crops_first = True

    def __init__(
        self,
        size: Size,
        scale: Range = (0.08, 1.0),
        ratio: Range = (3 / 4, 4 / 3),
        interpolation: Inter = Inter.BILINEAR,
        max_attempts: int = 10,
    ) -> None:
        op = type(self).__name__
        self.size, self.interpolation = _options.size(op, size), _options.inter(op, interpolation)
        self.scale, self.ratio = _options.interval(op, "scale", scale, 0), _options.interval(op, "ratio", ratio, 1e-9)
        self.max_attempts = affordable(op, "max_attempts", max_attempts, 1)

    def _choose(self, height: int, width: int) -> Box:
        draws, (narrowest, widest) = _seeds.draws(), self.ratio
        for _ in range(self.max_attempts):
            area = height * width * draws.uniform(*self.scale)
            ratio = narrowest * (widest / narrowest) ** draws.random()
            rows, columns = round(math.sqrt(area / ratio)), round(math.sqrt(area * ratio))
            if 0 < rows <= height and 0 < columns <= width:
                return Box(draws.randint(0, height - rows), draws.randint(0, width - columns), rows, columns)
        rows, columns = min(height, max(round(width / narrowest), 1)), min(width, max(round(height * widest), 1))
        return Box((height - rows) // 2, (width - columns) // 2, rows, columns)

    def _use(self, image: Picture, choice: Box) -> Picture:
        return _geometry.resize(_geometry.crop(image, choice), *self.size, self.interpolation)


class HorizontalFlip(Transform):
    """Mirrors left and right."""

    def _apply(self, value: Picture) -> Picture:
        return _geometry.flip(value, False)


class VerticalFlip(Transform):
    """Mirrors top and bottom."""

    def _apply(self, value: Picture) -> Picture:
        return _geometry.flip(value, True)


class RandomHorizontalFlip(Sometimes):
    """Mirrors left and right with probability `prob`."""

    _keeps_pillow = True

    def __init__(self, prob: float = 0.5) -> None:
        super().__init__(HorizontalFlip(), prob)


class RandomVerticalFlip(Sometimes):
    """Mirrors top and bottom with probability `prob`."""

    _keeps_pillow = True

    def __init__(self, prob: float = 0.5) -> None:
        super().__init__(VerticalFlip(), prob)


class FiveCrop(CenterCrop):
    """Gives five images: the top left, top right, bottom left and bottom right corners, and the middle."""

    _is_simple = _crops_first = False

    def _on_row(self, *values: Picture) -> Sequence[Picture]:
        (image,) = values
        rows, columns = [have - want for have, want in zip(_geometry.size(image), self.size)]
        corners = [_geometry.crop(image, Box(top, left, *self.size)) for top in (0, rows) for left in (0, columns)]
        return [*corners, self._apply(image)]


class TenCrop(FiveCrop):
    """Gives `FiveCrop` of the image and then of its mirror image."""

    def __init__(self, size: Size, use_vertical_flip: bool = False) -> None:
        super().__init__(size)
        self.use_vertical_flip = check.boolean("TenCrop", "use_vertical_flip", use_vertical_flip)

    def _on_row(self, *values: Picture) -> Sequence[Picture]:
        return [*super()._on_row(*values), *super()._on_row(_geometry.flip(values[0], self.use_vertical_flip))]


class SlicePatches(Transform):
    """Cuts an image into a grid of equal patches, row by row, after padding or dropping the remainder."""

    _is_simple = False

    def __init__(
        self, num_height: int = 1, num_width: int = 1, slice_mode: SliceMode = SliceMode.PAD, fill_value: int = 0
    ) -> None:
        op = "SlicePatches"
        self._grid = _options.size(op, (num_height, num_width), "num_height and num_width")
        self.slice_mode = check.instance(op, "slice_mode", slice_mode, SliceMode)
        self.fill_value = _options.fill(op, fill_value)

    def _on_row(self, *values: Picture) -> Sequence[Picture]:
        (image,), (down, across) = values, self._grid
        if self.slice_mode is SliceMode.PAD:
            height, width = _geometry.size(image)
            image = _geometry.pad(image, (0, 0, -width % across, -height % down), self.fill_value)
        height, width = [extent // count for extent, count in zip(_geometry.size(image), self._grid)]
        if not (height and width):
            raise RuntimeError(f"For 'SlicePatches', an image of shape {image.shape} has no {down}x{across} patches.")
        return [_geometry.crop(image, Box(i * height, j * width, height, width)) for i, j in np.ndindex(down, across)]
