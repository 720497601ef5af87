"""Changing the values of pixels, in PIL images and in arrays of (height, width) or (height, width, channels)."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from mindspore.dataset.vision._geometry import Picture, by_opencv, by_pillow
from sporeling.ir.graph import Array

_LEVELS = np.arange(256, dtype=np.uint8)
_SMOOTHING = np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]], np.float32) / 13


def _blend(image: Array, other: Array, factor: float, offset: float = 0) -> Array:
    """Return `factor` of the image and the rest of `other`. Integers saturate."""
    return by_opencv(
        lambda array: cv2.addWeighted(array, factor, other.astype(array.dtype, copy=False), 1 - factor, offset), image
    )


def _scaled(image: Array, factor: float, offset: float) -> Array:
    return by_opencv(lambda array: cv2.addWeighted(array, factor, array, 0, offset), image)


def _is_colour(op: str, image: Array) -> bool:
    if image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,)):
        raise RuntimeError(f"For '{op}', the image must be grey or (height, width, 3), but got shape {image.shape}.")
    return image.ndim == 3 and int(image.shape[2]) == 3


def _grey(image: Array) -> Array:
    return cv2.cvtColor(image if image.dtype in (np.uint8, np.uint16) else image.astype(np.float32), cv2.COLOR_RGB2GRAY)


def _require_bytes(op: str, image: Array) -> Array:
    if image.dtype != np.uint8:
        raise RuntimeError(f"For '{op}', the image must be uint8, but got {image.dtype}.")
    return image


def _looked_up(op: str, image: Array, table: Array) -> Array:
    return cv2.LUT(_require_bytes(op, image), table.astype(np.uint8)).reshape(image.shape)


def on_colours(work: Callable[[Image.Image], Image.Image], image: Picture) -> Picture:
    """Apply a Pillow function of grey or RGB images. Transparency stays as it is, and a palette becomes RGB."""

    def apply(picture: Image.Image) -> Image.Image:
        if picture.mode not in ("LA", "RGBA"):
            return work(picture.convert("RGB") if picture.mode == "P" else picture)
        result = work(picture.convert(picture.mode[:-1]))
        result.putalpha(picture.getchannel("A"))
        return result

    return by_pillow(apply, image)


def brightness(image: Picture, factor: float) -> Picture:
    """Blend with black."""
    return (
        ImageEnhance.Brightness(image).enhance(factor) if isinstance(image, Image.Image) else _scaled(image, factor, 0)
    )


def contrast(image: Picture, factor: float) -> Picture:
    """Blend with the mean grey."""
    if isinstance(image, Image.Image):
        return ImageEnhance.Contrast(image).enhance(factor)
    mean = cv2.mean(_grey(image))[0] if _is_colour("AdjustContrast", image) else float(image.mean())
    return _scaled(image, factor, (1 - factor) * (int(mean + 0.5) if image.dtype.kind in "iu" else mean))


def saturation(image: Picture, factor: float) -> Picture:
    """Blend with the grey image."""
    if isinstance(image, Image.Image):
        return ImageEnhance.Color(image).enhance(factor)
    if not _is_colour("AdjustSaturation", image):
        return image
    return _blend(image, cv2.cvtColor(_grey(image), cv2.COLOR_GRAY2RGB), factor)


def sharpness(image: Picture, factor: float) -> Picture:
    """Blend with a smoothed image, except along the edges."""
    if isinstance(image, Image.Image):
        return ImageEnhance.Sharpness(image).enhance(factor)
    smooth = image.copy()
    smooth[1:-1, 1:-1] = by_opencv(lambda array: cv2.filter2D(array, -1, _SMOOTHING), image)[1:-1, 1:-1]
    return _blend(image, smooth, factor)


def hue(image: Picture, turn: float) -> Picture:
    """Move each hue by a share of the colour circle."""
    shifted = np.stack([_LEVELS + np.uint8(int(turn * 255) % 256), _LEVELS, _LEVELS])
    if isinstance(image, Image.Image):
        if Image.getmodebase(image.mode) == "L":
            return image
        return on_colours(lambda rgb: rgb.convert("HSV").point(shifted.ravel().tolist()).convert(rgb.mode), image)
    if not _is_colour("AdjustHue", image):
        return image
    if image.dtype == np.uint8:
        moved = cv2.LUT(cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL), np.ascontiguousarray(shifted.T)[:, None])
        return cv2.cvtColor(moved, cv2.COLOR_HSV2RGB_FULL)
    moved = cv2.cvtColor(image.astype(np.float32), cv2.COLOR_RGB2HSV)
    moved[..., 0] = (moved[..., 0] + 360 * turn) % 360
    return cv2.cvtColor(moved, cv2.COLOR_HSV2RGB).astype(image.dtype)


def gamma(image: Picture, power: float, gain: float) -> Picture:
    """Raise each level, as a share of white, to `power`. White is 1 in a float image."""
    levels = gain * (_LEVELS / 255) ** power
    if isinstance(image, Image.Image):
        table = np.clip(levels * 255.999, 0, 255).astype(int).tolist()
        return on_colours(lambda picture: picture.point(table * len(picture.getbands())), image)
    if image.dtype.kind == "f":
        return np.clip(gain * image**power, 0, 1)
    if image.dtype != np.uint8:
        return np.clip(255 * gain * (image / 255) ** power, 0, 255).astype(image.dtype)
    return _looked_up("AdjustGamma", image, np.clip(levels * 255, 0, 255))


def invert(image: Picture) -> Picture:
    """Give the negative. White is 255, whatever the dtype."""
    return on_colours(ImageOps.invert, image) if isinstance(image, Image.Image) else 255 - image


def posterize(image: Array, bits: int) -> Array:
    """Keep the highest bits."""
    return _require_bytes("Posterize", image) & np.uint8(0xFF00 >> bits & 0xFF)


def solarize(image: Array, least: float, most: float) -> Array:
    """Invert the levels from `least` to `most`, or if those are equal from there up."""
    most = most if least < most else 255
    if image.dtype != np.uint8:
        return np.where((least <= image) & (image <= most), 255 - image, image)
    return _looked_up("Solarize", image, np.where((least <= _LEVELS) & (most >= _LEVELS), ~_LEVELS, _LEVELS))


def equalize(image: Picture) -> Picture:
    """Flatten each channel's histogram."""
    if isinstance(image, Image.Image):
        return on_colours(ImageOps.equalize, image)
    planes = cv2.split(_require_bytes("Equalize", image))
    return cv2.merge([cv2.equalizeHist(plane) for plane in planes]).reshape(image.shape)


def auto_contrast(image: Picture, cutoff: float, ignore: Sequence[int]) -> Picture:
    """Stretch each channel to all levels, disregarding `cutoff` percent at each end and the levels in `ignore`."""
    if not isinstance(image, Image.Image):
        _require_bytes("AutoContrast", image)
    return on_colours(lambda picture: ImageOps.autocontrast(picture, cutoff, ignore), image)
