"""Moving pixels, in PIL images and in arrays of (height, width) or (..., height, width, channels)."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

from mindspore.dataset.vision._decoding import extents, from_array
from mindspore.dataset.vision.utils import Border, Inter
from sporeling.ir.graph import Array

Picture = Any
"""An array or a PIL image."""
Fill = tuple[int, int, int]

_OPENCV = {
    Inter.NEAREST: cv2.INTER_NEAREST,
    Inter.LINEAR: cv2.INTER_LINEAR,
    Inter.CUBIC: cv2.INTER_CUBIC,
    Inter.AREA: cv2.INTER_AREA,
}
_PILLOW_NAMES = {"ANTIALIAS": "LANCZOS", "AREA": "BOX", "CUBIC": "BICUBIC", "LINEAR": "BILINEAR", "PILCUBIC": "BICUBIC"}
_PILLOW = {way: Image.Resampling[_PILLOW_NAMES.get(way.name, way.name)] for way in Inter}
_BORDERS = {
    Border.CONSTANT: cv2.BORDER_CONSTANT,
    Border.EDGE: cv2.BORDER_REPLICATE,
    Border.REFLECT: cv2.BORDER_REFLECT_101,
    Border.SYMMETRIC: cv2.BORDER_REFLECT,
}
_RESAMPLED = frozenset(map(np.dtype, ("uint8", "uint16", "int16", "float32", "float64")))


class Box(NamedTuple):
    """A rectangle of pixels."""

    top: int
    left: int
    height: int
    width: int


def size(image: Picture) -> tuple[int, int]:
    """Return the height and the width."""
    return extents(image)[:2]


def by_opencv(work: Callable[[Array], Array], image: Array) -> Array:
    """Apply an OpenCV function, keeping the leading axes, the channel axis and the dtype."""
    size(image)
    if image.ndim > 3:
        return np.stack([by_opencv(work, frame) for frame in image])
    if image.dtype not in _RESAMPLED:
        result = by_opencv(work, image.astype(np.float64))
        return (result.round() if image.dtype.kind in "iub" else result).astype(image.dtype)
    result = work(image)
    return result if result.ndim == image.ndim else result[..., None]


def by_pillow(work: Callable[[Image.Image], Image.Image], image: Picture) -> Picture:
    """Apply a Pillow function, and return an array if given one."""
    if isinstance(image, Image.Image):
        return work(image)
    if image.ndim > 3:
        return np.stack([by_pillow(work, frame) for frame in image])
    result = np.asarray(work(from_array(image)))
    return result if result.ndim >= image.ndim else result[..., None]


def crop(image: Picture, box: Box) -> Picture:
    """Return a rectangle that lies within the image."""
    top, left, height, width = box
    rows, columns = size(image)
    if min(top, left) < 0 or top + height > rows or left + width > columns:
        raise RuntimeError(f"A crop of {height}x{width} at ({top}, {left}) does not fit an image of {rows}x{columns}.")
    if isinstance(image, Image.Image):
        return image.crop((left, top, left + width, top + height))
    if image.ndim == 2:
        return image[top : top + height, left : left + width]
    return image[..., top : top + height, left : left + width, :]


def resize(image: Picture, height: int, width: int, inter: Inter) -> Picture:
    """Resample to a size."""
    if isinstance(image, Image.Image) or inter not in _OPENCV:
        return by_pillow(lambda picture: picture.resize((width, height), _PILLOW[inter]), image)
    return by_opencv(lambda array: cv2.resize(array, (width, height), None, 0, 0, _OPENCV[inter]), image)


def flip(image: Picture, is_vertical: bool) -> Picture:
    """Mirror left and right, or top and bottom."""
    if isinstance(image, Image.Image):
        return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM if is_vertical else Image.Transpose.FLIP_LEFT_RIGHT)
    size(image)
    if image.dtype == np.uint8 and image.shape[2:] == (3,):
        return cv2.flip(image, 0 if is_vertical else 1)
    return np.flip(image, max(image.ndim - 3, 0) + (not is_vertical))


def _pillow_fill(image: Image.Image, fill: Fill) -> int | tuple[int, ...]:
    return fill if len(image.getbands()) >= 3 else fill[0]


def pad(image: Picture, margins: Sequence[int], fill: Fill | None = None, mode: Border = Border.CONSTANT) -> Picture:
    """Add margins: left, top, right and bottom. They are zeros, or `fill`.

    A grey `fill` is for all channels of an array. In a PIL image, a `fill` is opaque.
    """
    left, top, right, bottom = margins
    if not any(margins):
        return image
    border, is_pillow = (top, bottom, left, right, _BORDERS[mode]), isinstance(image, Image.Image)
    levels = (0,) if fill is None else (*fill, 255 if is_pillow else fill[0] * (len(set(fill)) == 1))
    pixels = by_opencv(lambda array: cv2.copyMakeBorder(array, *border, value=levels), np.asarray(image))
    if not is_pillow:
        return pixels
    padded = from_array(pixels)
    if image.mode == "P":
        padded.putpalette(image.getpalette() or [])
    return padded


def _sources(inverse: Array, height: int, width: int, steps: int) -> list[Array]:
    """Return the x and the y that each pixel is read from, on a grid of `steps` to a pixel."""
    rows, columns = np.arange(height)[:, None], np.arange(width)
    if len(inverse) == 3:
        x, y, depth = [across * columns + (down * rows + start) for across, down, start in inverse]
        with np.errstate(all="ignore"):
            places = [np.rint(np.nan_to_num(part * (steps / depth)).clip(-(2**24), 2**24)) for part in (x, y)]
    else:
        terms = [(across * columns, down * rows + start + 0.5 / steps) for across, down, start in inverse]
        fixed = [[np.rint(term * 1024).clip(-(2**29), 2**29).astype(np.int32) for term in pair] for pair in terms]
        places = [(along + start) >> (10 - steps.bit_length() + 1) for along, start in fixed]
    return [np.multiply(place, 1 / steps, dtype=np.float32) for place in places]


def _warp(image: Array, inverse: Array, shape: tuple[int, int], inter: Inter, fill: Fill) -> Array:
    """Read each pixel of the result from where the matrix `inverse` takes its (column, row)."""
    # Compat: MindSpore's OpenCV 4 rounds these places to 1/32 pixel. OpenCV 5 does not, and differs by several levels.
    x, y = _sources(inverse, *shape, 1 if inter is Inter.NEAREST else 32)
    method = _OPENCV.get(Inter.LINEAR if inter is Inter.AREA else inter, cv2.INTER_CUBIC)
    return by_opencv(lambda array: cv2.remap(array, x, y, method, borderValue=fill), image)


def rotate(
    image: Picture, degrees: float, inter: Inter, expand: bool, center: tuple[float, float] | None, fill: Fill
) -> Picture:
    """Turn anticlockwise about `center`, an (x, y). With `expand` the result is large enough for all of the image."""
    if isinstance(image, Image.Image):
        return image.rotate(degrees, _PILLOW[inter], expand, center, fillcolor=_pillow_fill(image, fill))
    height, width = size(image)
    matrix = cv2.getRotationMatrix2D(center or ((width - 1) / 2, (height - 1) / 2), degrees, 1)
    if expand:
        outline = cv2.RotatedRect((0, 0), (width, height), degrees).boundingRect2f()
        matrix[:, 2] = matrix[:, 2] + [(outline[2] - width) / 2, (outline[3] - height) / 2]
        height, width = round(outline[3]), round(outline[2])
    return _warp(image, cv2.invertAffineTransform(matrix), (height, width), inter, fill)


def affine(
    image: Picture,
    degrees: float,
    shift: Sequence[float],
    scale: float,
    shear: Sequence[float],
    inter: Inter,
    fill: Fill,
) -> Picture:
    """Shear, scale and turn about the centre, and then move by `shift` pixels, an (x, y)."""
    angle, shear_x, shear_y = map(math.radians, (degrees, *shear))
    is_pillow = isinstance(image, Image.Image)
    # Compat: MindSpore shears PIL images by turning each axis on its own, and takes their centre half a pixel too far.
    across, down = (angle + shear_y, angle + shear_x) if is_pillow else (angle, angle)
    linear = scale * np.array([[math.cos(across), -math.sin(down)], [math.sin(across), math.cos(down)]])
    if not is_pillow:
        linear = linear @ np.array([[1, 0], [-math.tan(shear_y), 1]]) @ np.array([[1, -math.tan(shear_x)], [0, 1]])
    centre = (np.array(size(image)[::-1]) + (1 if is_pillow else -1)) / 2
    back = np.linalg.inv(linear)
    inverse = np.column_stack([back, centre - back @ (centre + shift)])
    if is_pillow:
        options = inverse.ravel().tolist(), _PILLOW[inter]
        return image.transform(image.size, Image.Transform.AFFINE, *options, fillcolor=_pillow_fill(image, fill))
    return _warp(image, inverse, size(image), inter, fill)


def perspective(image: Picture, start: Sequence[Sequence[int]], end: Sequence[Sequence[int]], inter: Inter) -> Picture:
    """Warp so that four (x, y) points move from `start` to `end`."""
    inverse = cv2.getPerspectiveTransform(np.array(end, np.float32), np.array(start, np.float32))
    if isinstance(image, Image.Image):
        return image.transform(image.size, Image.Transform.PERSPECTIVE, inverse.ravel()[:8].tolist(), _PILLOW[inter])
    return _warp(image, inverse, size(image), inter, (0, 0, 0))
