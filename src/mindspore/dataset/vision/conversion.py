"""Transforms that decode images, and change their layout, dtype and scale."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from PIL import Image

from mindspore.dataset.transforms._base import Transform
from mindspore.dataset.transforms.transforms import TypeCast
from mindspore.dataset.vision import _decoding
from mindspore.dataset.vision._geometry import Picture
from mindspore.dataset.vision._options import Range, Size
from mindspore.dataset.vision.cropping import RandomResizedCrop
from mindspore.dataset.vision.utils import ConvertMode, Inter
from sporeling.base import check, dtypes
from sporeling.ir.graph import Array


class Decode(Transform):
    """Turns a file's bytes into uint8 RGB of (height, width, 3), or with `to_pil` into a PIL image."""

    def __init__(self, to_pil: bool = False) -> None:
        self.to_pil = self._makes_pillow = check.boolean("Decode", "to_pil", to_pil)

    def _apply(self, value: Array) -> Picture:
        return _decoding.to_pillow(value) if self.to_pil else _decoding.to_array(value)

    def _fused_with(self, following: Transform) -> Transform | None:
        return _DecodePart(following) if getattr(following, "_crops_first", False) and not self.to_pil else None


class _DecodePart(Transform):
    """Decodes and crops, without decoding the rows of a JPEG below the crop."""

    def __init__(self, crop: Transform) -> None:
        self._crop = crop

    def _on_row(self, *values: Array) -> Sequence[Array]:
        return self._crop._on_row(*[_decoding.Jpeg.recognise(data) or _decoding.to_array(data) for data in values])

    def _apply(self, value: Array) -> Array:
        return self._on_row(value)[0]


class RandomCropDecodeResize(_DecodePart):
    """`Decode` and `RandomResizedCrop` in one."""

    def __init__(
        self,
        size: Size,
        scale: Range = (0.08, 1.0),
        ratio: Range = (3 / 4, 4 / 3),
        interpolation: Inter = Inter.BILINEAR,
        max_attempts: int = 10,
    ) -> None:
        super().__init__(RandomResizedCrop(size, scale, ratio, interpolation, max_attempts))


class ToPIL(Transform):
    """Turns an array of (height, width) or (height, width, channels) into a PIL image."""

    _keeps_pillow = _makes_pillow = True

    def _apply(self, value: Picture) -> Image.Image:
        return value if isinstance(value, Image.Image) else _decoding.from_array(value)


class ToNumpy(Transform):
    """Turns a PIL image into an array."""

    def _apply(self, value: Array) -> Array:
        return value

    _bulk = _apply


class ToType(TypeCast):
    """Converts to a dtype."""


class _Pixelwise(Transform):
    """Works alike on an image with channels and on a batch of them."""

    _is_table = True

    def _bulk(self, batch: Array) -> Array | None:
        return self._apply(batch) if batch.ndim >= 4 else None


class HWC2CHW(_Pixelwise):
    """Moves the channels before the height and the width. An image of (height, width) stays as it is."""

    def _apply(self, value: Array) -> Array:
        if value.ndim < 2:
            raise RuntimeError(f"For '{type(self).__name__}', the input must be an image, but got shape {value.shape}.")
        return value if value.ndim == 2 else value.swapaxes(-1, -2).swapaxes(-2, -3)


class ToTensor(HWC2CHW):
    """Divides by 255 and gives (channels, height, width) in `output_type`."""

    def __init__(self, output_type: Any = np.float32) -> None:
        self.output_type = dtypes.resolve("ToTensor", "output_type", output_type)

    def _apply(self, value: Array) -> Array:
        planes, dtype = value[None] if value.ndim == 2 else super()._apply(value), self.output_type.numpy
        return np.divide(planes, 255, dtype=np.result_type(dtype, np.float32), order="C").astype(dtype, copy=False)


class Rescale(Transform):
    """Gives `image * rescale + shift` as float32."""

    _is_table = True

    def __init__(self, rescale: float, shift: float) -> None:
        self.rescale, self.shift = check.number("Rescale", "rescale", rescale), check.number("Rescale", "shift", shift)

    def _apply(self, value: Array) -> Array:
        return np.asarray(np.multiply(value, self.rescale, dtype=np.float32, casting="unsafe") + self.shift)

    _bulk = _apply


class Normalize(_Pixelwise):
    """Gives `(image - mean) / std` as float32, with one number for each channel or one for all."""

    def __init__(self, mean: Sequence[float], std: Sequence[float], is_hwc: bool = True) -> None:
        op = type(self).__name__
        self.mean, self.std, self.is_hwc = mean, std, check.boolean(op, "is_hwc", is_hwc)
        self._mean, self._std = [np.array(values, np.float32, ndmin=1) for values in (mean, std)]
        if self._mean.shape != self._std.shape or self._mean.ndim != 1 or not (self._std > 0).all():
            raise ValueError(
                f"For '{op}', 'mean' and 'std' must be equally long and 'std' positive, but got {mean} and {std}."
            )

    def _apply(self, value: Array) -> Array:
        count = len(self._mean)
        if value.ndim < 2 or count not in (1, value.shape[-1 if self.is_hwc else -3] if value.ndim > 2 else 1):
            raise RuntimeError(
                f"For '{type(self).__name__}', 'mean' has {count} channels, but the image has shape {value.shape} "
                f"and 'is_hwc' is {self.is_hwc}."
            )
        result = value.astype(np.float32, order="C")
        if self.is_hwc and count > 1:
            # Whole rows at a time: NumPy is slow along an axis as short as the channels'.
            rows, (mean, std) = (
                result.reshape(-1, value.shape[-2] * count),
                np.tile([self._mean, self._std], value.shape[-2]),
            )
        else:
            rows, mean, std = (
                result.reshape(-1, count, *value.shape[-2:]),
                self._mean[:, None, None],
                self._std[:, None, None],
            )
        rows -= mean
        rows /= std
        return result


class NormalizePad(Normalize):
    """Like `Normalize`, in `dtype` and with one more channel of zeros."""

    _is_table = False

    def __init__(
        self, mean: Sequence[float], std: Sequence[float], dtype: str = "float32", is_hwc: bool = True
    ) -> None:
        super().__init__(mean, std, is_hwc)
        self.dtype = check.choice("NormalizePad", "dtype", dtype, ("float32", "float16"))

    def _apply(self, value: Array) -> Array:
        axis, normal = -1 if self.is_hwc else -3, super()._apply(value).astype(self.dtype)
        normal = np.expand_dims(normal, axis) if normal.ndim == 2 else normal
        return np.insert(normal, normal.shape[axis], 0, axis)


class ConvertColor(Transform):
    """Reorders, adds or drops channels."""

    def __init__(self, convert_mode: ConvertMode) -> None:
        self.convert_mode = check.instance("ConvertColor", "convert_mode", convert_mode, ConvertMode)

    def _apply(self, value: Array) -> Array:
        try:
            return cv2.cvtColor(value, self.convert_mode)
        except cv2.error:
            raise RuntimeError(
                f"For 'ConvertColor', {self.convert_mode.name} does not apply to {value.dtype} of shape {value.shape}."
            ) from None


class RgbToBgr(Transform):
    """Reverses the channels."""

    def __init__(self, is_hwc: bool = True) -> None:
        self.is_hwc = check.boolean(type(self).__name__, "is_hwc", is_hwc)

    def _apply(self, value: Array) -> Array:
        return np.flip(value, -1 if self.is_hwc else -3)


class RgbToHsv(Transform):
    """Turns RGB in [0, 1] into hue, saturation and value in [0, 1], as float64."""

    def __init__(self, is_hwc: bool = False) -> None:
        self.is_hwc = check.boolean(type(self).__name__, "is_hwc", is_hwc)

    def _convert(self, pixels: Array) -> Array:
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV) / np.array([360, 1, 1], np.float32)

    def _apply(self, value: Array) -> Array:
        axis = -1 if self.is_hwc else -3
        if value.ndim < 3 or value.shape[axis] != 3:
            raise ValueError(
                f"For '{type(self).__name__}', the image must have 3 channels, but got shape {value.shape}."
            )
        pixels = np.moveaxis(value, axis, -1).astype(np.float32)
        return np.moveaxis(self._convert(pixels.reshape(1, -1, 3)).reshape(pixels.shape), -1, axis).astype(np.float64)


class HsvToRgb(RgbToHsv):
    """The inverse of `RgbToHsv`."""

    def _convert(self, pixels: Array) -> Array:
        return cv2.cvtColor(pixels * np.array([360, 1, 1], np.float32), cv2.COLOR_HSV2RGB)


class LinearTransformation(Transform):
    """Subtracts `mean_vector` from the flattened image and multiplies by a square matrix, as in whitening."""

    def __init__(self, transformation_matrix: Array, mean_vector: Array) -> None:
        self.transformation_matrix, self.mean_vector = transformation_matrix, mean_vector
        check.shape("LinearTransformation", "transformation_matrix", transformation_matrix.shape, mean_vector.shape * 2)

    def _apply(self, value: Array) -> Array:
        return np.dot(value.reshape(-1) - self.mean_vector, self.transformation_matrix).reshape(value.shape)  # type: ignore[no-any-return]
