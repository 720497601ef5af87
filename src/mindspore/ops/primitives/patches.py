"""Operators on the cells of windows."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops._windows import Ints
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import geometry, patches, views, warping
from sporeling.lib.geometry import Geometry


def _unpadded(op: str, rank: int, kernel: Ints, strides: Ints, rates: Ints, mode: str, format: str | None) -> Geometry:
    padding = check.choice(op, "padding", mode, ("valid", "same"))
    return geometry.sliding(op, rank, kernel, check.integers(op, "strides", strides), padding, 0, rates, False, format)


class Im2Col(Primitive):
    """Returns the windows of images as (batch, channels, taps, windows)."""

    def __init__(self, ksizes: Ints, strides: Ints = 1, dilations: Ints = 1, pads: Ints = 0) -> None:
        self._geometry = geometry.sliding(self.name, 2, ksizes, strides, "pad", pads, dilations)
        self.ksizes, self.strides, self.dilations, self.pads = ksizes, strides, dilations, pads

    def __call__(self, x: Tensor) -> Tensor:
        return patches.im2col(x, self._geometry)


class Col2Im(Primitive):
    """Adds up the windows that `Im2Col` returned, into images of `output_size`."""

    def __init__(self, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1) -> None:
        self._geometry = geometry.sliding(self.name, 2, kernel_size, stride, "pad", padding, dilation)
        self.kernel_size, self.dilation, self.padding, self.stride = kernel_size, dilation, padding, stride

    def __call__(self, x: Tensor, output_size: Any) -> Tensor:
        return patches.fold(x, plain(output_size), self._geometry)


class ExtractImagePatches(Primitive):
    """Moves each window of an image into the channels, tap by tap."""

    def __init__(self, ksizes: Ints, strides: Ints, rates: Ints, padding: str = "VALID") -> None:
        self._geometry = _unpadded(self.name, 2, ksizes, strides, rates, padding, None)
        self.ksizes, self.strides, self.rates, self.padding = ksizes, strides, rates, padding.upper()

    def __call__(self, input_x: Tensor) -> Tensor:
        return patches.extract_patches(input_x, self._geometry)


class ExtractVolumePatches(Primitive):
    """Moves each window of a volume into the channels, tap by tap."""

    def __init__(self, kernel_size: Ints, strides: Ints, padding: str) -> None:
        self._geometry = _unpadded(self.name, 3, kernel_size, strides, 1, padding, None)
        self.kernel_size, self.strides, self.padding = kernel_size, strides, padding.upper()

    def __call__(self, input_x: Tensor) -> Tensor:
        return patches.extract_patches(input_x, self._geometry)


class _Morphological(Primitive):
    def __init__(self, stride: Ints, dilation: Ints, pad_mode: str = "SAME", data_format: str = "NCHW") -> None:
        self._geometry = _unpadded(self.name, 2, 1, stride, dilation, pad_mode, data_format)
        self.stride, self.dilation, self.pad_mode, self.data_format = stride, dilation, pad_mode.upper(), data_format

    def _fitted(self, filter: Tensor) -> Geometry:
        check.rank(self.name, "filter", views.require_tensor(self.name, "filter", filter).shape, 3)
        return replace(self._geometry, kernel=filter.shape[:2] if self._geometry.channels_last else filter.shape[1:])


class Dilation2D(_Morphological):
    """Takes the maximum of each window plus the (channels, height, width) `filter`."""

    def __call__(self, x: Tensor, filter: Tensor) -> Tensor:
        return patches.dilation2d(x, filter, self._fitted(filter))


class _Deforming(Primitive):
    def __init__(
        self,
        strides: Ints,
        pads: Ints,
        ksize: Ints,
        dilations: Ints = (1, 1, 1, 1),
        data_format: str = "NCHW",
        deformable_groups: int = 1,
        modulated: bool = True,
    ) -> None:
        windows = geometry.sliding(self.name, 2, ksize, strides, "pad", pads, dilations, False, data_format)
        self.strides, self.pads, self.ksize, self.dilations = strides, pads, ksize, dilations
        self.deformable_groups = check.positive_int(self.name, "deformable_groups", deformable_groups)
        self.data_format, self.modulated = data_format, check.boolean(self.name, "modulated", modulated)
        self._settings = windows, self.deformable_groups, self.modulated


class DeformableOffsets(_Deforming):
    """Lays the windows of an image side by side, with each tap read at its own shift, for a deformable convolution."""

    def __call__(self, x: Tensor, offsets: Tensor) -> Tensor:
        return warping.deformable_offsets(x, offsets, *self._settings)
