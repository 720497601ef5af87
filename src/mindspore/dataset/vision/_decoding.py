"""Turning the bytes of image files into pixels."""

from __future__ import annotations

import io
import struct
from typing import Any

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from sporeling.ir.graph import Array

# Pipelines have their own workers. OpenCV's would fight them for the cores, and do not survive a fork.
cv2.setNumThreads(0)
# Once glibc has freed a block this large, it keeps the memory of images for reuse instead of faulting it in afresh.
np.empty(30 * 2**20, np.uint8)

_FRAME_MARKERS = (0xC0, 0xC1)
_MARGIN_ROWS = 4
"""Colour is interpolated from the next rows, which must be decoded too for the rows above to be exact."""


def _unreadable(data: Array, error: Exception | str) -> RuntimeError:
    reason = "its format is unknown" if isinstance(error, UnidentifiedImageError) else error
    origin = getattr(data, "origin", "") or f"of {data.nbytes} bytes"
    return RuntimeError(f"The image {origin} cannot be decoded: {reason}")


def _bytes(data: Array) -> Array:
    if data.dtype.kind != "S" and (data.dtype != np.uint8 or data.ndim != 1):
        raise RuntimeError(
            f"For 'Decode', the input must be a file's bytes, but got shape {data.shape} and dtype {data.dtype}. "
            f"Is it decoded already?"
        )
    return np.ascontiguousarray(data).reshape(-1).view(np.uint8)


def to_pillow(data: Array) -> Image.Image:
    """Decode an image to RGB, dropping transparency."""
    content = _bytes(data)
    try:
        image: Image.Image = Image.open(io.BytesIO(content.data))
        image.load()
    except (OSError, SyntaxError, ValueError, struct.error, Image.DecompressionBombError) as error:
        raise _unreadable(data, error) from None
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode == "P" and image.has_transparency_data:
        image = image.convert("RGBA")
    return image if image.mode == "RGB" else image.convert("RGB")


def to_channels(data: Array, flags: int) -> Array:
    """Decode an image to (height, width, channels), as OpenCV's `flags` say. Colours come as RGB or RGBA."""
    try:
        pixels = cv2.imdecode(_bytes(data), flags)
    except cv2.error as error:
        raise _unreadable(data, error) from None
    if pixels is None:
        raise _unreadable(data, "it is damaged, or its format is unknown")
    return pixels[..., None] if pixels.ndim == 2 else pixels.take((2, 1, 0, 3)[: pixels.shape[2]], 2)


def extents(image: Array | Image.Image) -> tuple[int, int, int]:
    """Return the height, the width and the number of channels. An array may have further axes before those."""
    if isinstance(image, Image.Image):
        return image.height, image.width, len(image.getbands())
    shape = image.shape
    if len(shape) < 2:
        raise RuntimeError(f"An image must have at least 2 dimensions, but got shape {shape}. Is it decoded?")
    if 0 in shape:
        raise RuntimeError(f"An image must not be empty, but got shape {shape}.")
    height, width, channels = shape[-3:] if len(shape) > 2 else (*shape, 1)
    return height, width, channels


def from_array(array: Array) -> Image.Image:
    """Return an array of (height, width) or (height, width, channels) as a PIL image."""
    return Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array)


class Jpeg:
    """A baseline colour JPEG that is decoded when it is sliced, and only down to the slice's last row."""

    ndim = 3

    def __init__(self, data: Array, height_at: int, height: int, width: int) -> None:
        self.data, self.height_at, self.shape = data, height_at, (height, width, 3)

    @classmethod
    def recognise(cls, data: Array) -> Jpeg | None:
        """Read the frame header, or return None for any other kind of file."""
        view, at = _bytes(data).data, 2
        while bytes(view[:2]) == b"\xff\xd8" and at + 10 < len(view) and view[at] == 0xFF and view[at + 1] != 0xDA:
            marker, length, bits, height, width, channels = struct.unpack_from(">xBHBHHB", view, at)
            if marker in _FRAME_MARKERS:
                is_usual = (bits, channels) == (8, 3) and 0 < height * width <= (Image.MAX_IMAGE_PIXELS or 2**32)
                return cls(data, at + 5, height, width) if is_usual else None
            at += 2 + length
        return None

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        pixels = cv2.imdecode(_bytes(self.data), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
        return np.array(to_pillow(self.data)) if pixels is None else pixels

    def __getitem__(self, key: tuple[Any, slice, slice, slice]) -> Array:
        (height, width, _), (_, rows, columns, _) = self.shape, key
        needed, shortened = min(rows.stop + _MARGIN_ROWS, height), bytearray(_bytes(self.data).data)
        # A file without its end mark may be cut short, which should not go unnoticed for some crops.
        if not shortened.endswith(b"\xff\xd9"):
            return np.asarray(self)[key]
        struct.pack_into(">H", shortened, self.height_at, needed)
        # Pillow decodes here, since OpenCV would print a warning about the rows that are left over.
        pixels = np.empty((needed, width, 4), np.uint8)
        top = Image.frombuffer("RGBX", (width, needed), pixels, "raw", "RGBX", 0, 1)
        try:
            top.frombytes(shortened, "jpeg", "RGB", "")
        except ValueError:
            return np.asarray(self)[key]
        # An image stays marked read-only for as long as it shares the array's memory.
        return cv2.cvtColor((pixels if top.readonly else np.asarray(top))[rows, columns], cv2.COLOR_RGBA2RGB)


def to_array(data: Array) -> Array:
    """Decode an image to uint8 RGB."""
    jpeg = Jpeg.recognise(data)
    return np.array(to_pillow(data)) if jpeg is None else np.asarray(jpeg)
