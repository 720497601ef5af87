"""Colour spaces and adjustments, for images whose last axis holds three channels."""

from __future__ import annotations

from sporeling.base.dtypes import FLOATS
from sporeling.lib import arithmetic, reductions
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.elementary import floor
from sporeling.lib.joining import stack
from sporeling.lib.logic import equal, where
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


def _channels(op: str, images: T) -> tuple[T, T, T]:
    if images.shape[-1:] != (3,):
        raise ValueError(f"For '{op}', the last axis must have length 3, but got shape {images.shape}.")
    return images[..., 0], images[..., 1], images[..., 2]


def _hue_chroma_value(op: str, images: T) -> tuple[T, T, T]:
    red, green, blue = _channels(op, images)
    value = arithmetic.maximum(arithmetic.maximum(red, green), blue)
    chroma = value - arithmetic.minimum(arithmetic.minimum(red, green), blue)
    others = where(equal(value, green), blue - red + 2 * chroma, red - green + 4 * chroma)
    hue = where(equal(value, red), green - blue, others) / (6 * where(chroma > 0, chroma, 1))
    return where(hue < 0, hue + 1, hue), chroma, value


def _rgb(hue: T, chroma: T, value: T) -> T:
    peaks: T = as_tensor([0, 1 / 3, 2 / 3], hue.dtype)
    turns = hue[..., None] - peaks
    nearness = abs(6 * (turns - floor(turns)) - 3) - 1
    return value[..., None] - chroma[..., None] * (1 - arithmetic.clamp(nearness, 0, 1))


def _saturation(chroma: T, value: T) -> T:
    return where(value > 0, chroma / where(value > 0, value, 1), 0)


@composite(accepts=FLOATS, widen=True)
def rgb_to_hsv(images: T) -> T:
    """Convert red, green and blue to hue, as a fraction of the circle, saturation and value."""
    hue, chroma, value = _hue_chroma_value("RGBToHSV", images)
    return stack([hue, _saturation(chroma, value), value], -1)


@composite(accepts=FLOATS, widen=True)
def hsv_to_rgb(x: T) -> T:
    """Undo `rgb_to_hsv`."""
    hue, saturation, value = _channels("HSVToRGB", x)
    return _rgb(hue, saturation * value, value)


@composite(accepts=FLOATS, widen=True)
def adjust_hue(image: T, delta: T) -> T:
    """Turn the hue by the fraction `delta` of the circle."""
    hue, chroma, value = _hue_chroma_value("AdjustHue", image)
    return _rgb(hue + astype(delta, image.dtype), chroma, value)


@composite(accepts=FLOATS, widen=True)
def adjust_saturation(image: T, scale: T) -> T:
    """Multiply the saturation by `scale`, within `[0, 1]`."""
    hue, chroma, value = _hue_chroma_value("AdjustSaturation", image)
    return _rgb(hue, arithmetic.clamp(_saturation(chroma, value) * astype(scale, image.dtype), 0, 1) * value, value)


@composite(accepts=FLOATS, widen=True)
def adjust_contrast(images: T, contrast_factor: T) -> T:
    """Multiply each cell's distance from the mean of its channel by `contrast_factor`."""
    mean = reductions.mean(images, (-3, -2), True)
    return (images - mean) * astype(contrast_factor, images.dtype) + mean
