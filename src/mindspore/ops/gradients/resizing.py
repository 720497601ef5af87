"""Gradients of resizing."""

from __future__ import annotations

from typing import Any

from mindspore._arguments import needs_tensors, plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitives.resizing import _AnyKernel, _Filtering, _Nearest, _Resizing, _Transformed, _Upsampling
from sporeling.base import check
from sporeling.base.shapes import Shape
from sporeling.lib import pullbacks, resizing, views


class _ResizingGradient(_Resizing):
    def _pull(self, grads: Tensor, shape: Shape) -> Tensor:
        counts = views.require_tensor(self.name, "grads", grads).shape[self._first_axis :][: self._rank]
        return pullbacks.adjoint(self.name, resizing.resize, grads, shape, self._settings(counts))


class ResizeBilinearGrad(_ResizingGradient):
    """The gradient of `ResizeBilinearV2`."""

    @needs_tensors
    def __call__(self, grads: Tensor, image: Tensor) -> Tensor:
        return self._pull(grads, grads.shape[:2] + views.require_tensor(self.name, "image", image).shape[2:])


class ResizeBicubicGrad(ResizeBilinearGrad):
    """The gradient of `ResizeBicubic`."""

    _kernel = "tabled_cubic"


class ResizeLinear1DGrad(_Transformed, ResizeBilinearGrad):
    """The gradient of `ResizeLinear1D`."""


class ResizeNearestNeighborGrad(_Nearest, _ResizingGradient):
    """The gradient of `ResizeNearestNeighbor`, for an input of the spatial `size`."""

    def __call__(self, grads: Tensor, size: Any) -> Tensor:
        shape, first = views.require_tensor(self.name, "grads", grads).shape, self._first_axis
        return self._pull(grads, shape[:first] + self._size(size) + shape[first + 2 :])


class ResizeNearestNeighborV2Grad(ResizeNearestNeighborGrad):
    """The gradient of `ResizeNearestNeighborV2`, for an input of the spatial `size`."""


class ResizeV2Grad(_AnyKernel):
    """The gradient of `ResizeV2`, for an input of the whole shape `original_size`."""

    @needs_tensors
    def __call__(self, grads: Tensor, roi: Tensor, scales: Tensor, original_size: Any) -> Tensor:
        return pullbacks.adjoint(self.name, resizing.resize, grads, plain(original_size), self._settings(grads.shape))


class UpsampleTrilinear3DGrad(_Upsampling):
    """The gradient of `UpsampleTrilinear3D`, for an input of the whole shape `input_size`."""

    _rank = 3

    def __init__(
        self, input_size: Any = None, output_size: Any = None, scales: Any = None, align_corners: bool = False
    ) -> None:
        is_flag = isinstance(input_size, bool)
        super().__init__(output_size, scales, input_size if is_flag else align_corners)
        self.input_size = None if is_flag else input_size

    def __call__(self, dy: Tensor, input_size: Any = None, output_size: Any = None, scales: Any = None) -> Tensor:
        shape = check.integers(self.name, "input_size", plain(self.input_size if input_size is None else input_size))
        return pullbacks.adjoint(self.name, resizing.resize, dy, shape, self._scaled(shape, output_size, scales))


class UpsampleNearest3DGrad(UpsampleTrilinear3DGrad):
    """The gradient of `UpsampleNearest3D`, for an input of the whole shape `input_size`."""

    _kernel = "nearest"


class ScaleAndTranslateGrad(_Filtering):
    """The gradient of `ScaleAndTranslate`."""

    @needs_tensors
    def __call__(self, grads: Tensor, original_image: Tensor, scale: Any, translation: Any) -> Tensor:
        settings = self._settings(grads.shape[1:3], scale, translation)
        return pullbacks.adjoint(self.name, resizing.scale_and_translate, grads, original_image.shape, settings)
