"""The options of image transforms, and reading and writing image files."""

from __future__ import annotations

import enum
import io
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from mindspore.dataset import _values
from mindspore.dataset._checks import Location
from mindspore.dataset.vision import _decoding
from sporeling.base import check
from sporeling.ir.graph import Array


class Inter(enum.IntEnum):
    """Ways to interpolate. Arrays are resampled by OpenCV and PIL images by Pillow, unless only one has the way."""

    NEAREST = 0
    ANTIALIAS = 1
    BILINEAR = LINEAR = 2
    BICUBIC = CUBIC = 3
    AREA = 4
    PILCUBIC = 5


class Border(enum.StrEnum):
    """Ways to fill a margin, named as in `numpy.pad`."""

    CONSTANT = "constant"
    EDGE = "edge"
    REFLECT = "reflect"
    SYMMETRIC = "symmetric"


class ImageBatchFormat(enum.IntEnum):
    """The order of a batch's axes."""

    NHWC = 0
    NCHW = 1


class ConvertMode(enum.IntEnum):
    """Conversions between orders of channels, with OpenCV's numbers."""

    COLOR_BGR2BGRA = COLOR_RGB2RGBA = 0
    COLOR_BGRA2BGR = COLOR_RGBA2RGB = 1
    COLOR_BGR2RGBA = COLOR_RGB2BGRA = 2
    COLOR_RGBA2BGR = COLOR_BGRA2RGB = 3
    COLOR_BGR2RGB = COLOR_RGB2BGR = 4
    COLOR_BGRA2RGBA = COLOR_RGBA2BGRA = 5
    COLOR_BGR2GRAY = 6
    COLOR_RGB2GRAY = 7
    COLOR_GRAY2BGR = COLOR_GRAY2RGB = 8
    COLOR_GRAY2BGRA = COLOR_GRAY2RGBA = 9
    COLOR_BGRA2GRAY = 10
    COLOR_RGBA2GRAY = 11


class SliceMode(enum.IntEnum):
    """What `SlicePatches` does with a remainder."""

    PAD = 0
    DROP = 1


class AutoAugmentPolicy(enum.StrEnum):
    """The data sets that AutoAugment's policies were learned on."""

    IMAGENET = "imagenet"
    CIFAR10 = "cifar10"
    SVHN = "svhn"


class ImageReadMode(enum.IntEnum):
    """The channels that `read_image` gives."""

    UNCHANGED = 0
    GRAYSCALE = 1
    COLOR = 2


def get_image_size(image: Array | Image.Image) -> list[int]:
    """Return an image's height and width."""
    return list(_decoding.extents(image)[:2])


def get_image_num_channels(image: Array | Image.Image) -> int:
    """Return an image's number of channels."""
    return _decoding.extents(image)[2]


def read_file(filename: Location) -> Array:
    """Return a file's bytes as a uint8 vector."""
    return np.asarray(_values.read_bytes(str(filename)))


def _bytes_only(op: str, name: str, value: Array) -> Array:
    if check.instance(op, name, value, np.ndarray).dtype != np.uint8:
        raise RuntimeError(f"For '{op}', '{name}' must be uint8, but got {value.dtype}.")
    return value


def write_file(filename: Location, data: Array) -> None:
    """Write a uint8 vector to a file."""
    Path(filename).write_bytes(_bytes_only("write_file", "data", data).tobytes())


def read_image(filename: Location, mode: ImageReadMode = ImageReadMode.UNCHANGED) -> Array:
    """Return an image file's pixels as (height, width, channels).

    UNCHANGED keeps 16-bit levels and transparency. The other modes give uint8, turned upright as EXIF data say.
    """
    flags = cv2.IMREAD_UNCHANGED, cv2.IMREAD_GRAYSCALE, cv2.IMREAD_COLOR
    chosen = flags[check.instance("read_image", "mode", mode, ImageReadMode)]
    return _decoding.to_channels(_values.read_bytes(str(filename)), chosen)


def _encoded(image: Array, kind: str, **options: Any) -> Array:
    buffer = io.BytesIO()
    _decoding.from_array(_bytes_only(f"encode_{kind}", "image", image)).save(buffer, kind, **options)
    return np.frombuffer(buffer.getbuffer(), np.uint8)


def encode_jpeg(image: Array, quality: int = 75) -> Array:
    """Return the bytes of a JPEG file."""
    return _encoded(image, "jpeg", quality=int(check.number("encode_jpeg", "quality", quality, 1, 100)))


def encode_png(image: Array, compression_level: int = 6) -> Array:
    """Return the bytes of a PNG file."""
    level = int(check.number("encode_png", "compression_level", compression_level, 0, 9))
    return _encoded(image, "png", compress_level=level)


def write_jpeg(filename: Location, image: Array, quality: int = 75) -> None:
    """Write a JPEG file."""
    write_file(filename, encode_jpeg(image, quality))


def write_png(filename: Location, image: Array, compression_level: int = 6) -> None:
    """Write a PNG file."""
    write_file(filename, encode_png(image, compression_level))
