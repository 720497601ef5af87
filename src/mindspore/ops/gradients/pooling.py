"""Gradients of pooling and unpooling. Those of max pools without indices find the maxima again, from the input."""

from __future__ import annotations

from typing import ClassVar

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops._windows import Ints
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.pooling import (
    _Averaging,
    _Indexed,
    _IndexedVolume,
    _Pool,
    _Unpadded,
    _Unpool,
    _Volumetric,
)
from sporeling.base import check
from sporeling.base.shapes import Shape
from sporeling.lib import geometry, pooling, views


def _shape(value: Tensor | Ints) -> Shape:
    """Read the input's shape, which releases of MindSpore pass as the input, as a tuple or as a vector."""
    is_input = isinstance(value, Tensor) and not (value.ndim == 1 and value.dtype.is_integer)
    return (
        value.shape if is_input and isinstance(value, Tensor) else check.integers("gradient", "shape", plain(value), 0)
    )


class _MaxGradient(_Pool):
    def __call__(self, x: Tensor, out: Tensor, grad: Tensor) -> Tensor:
        return pooling.max_pool_gradient(self._batched(x), grad, self._geometry)


class _MaxSecondGradient(_Pool):
    def __call__(self, x: Tensor, out: Tensor, grad: Tensor) -> Tensor:
        check.shape(self.name, "grad", views.require_tensor(self.name, "grad", grad).shape, self._batched(x).shape)
        _, indices = pooling.max_pool_with_indices(x, self._geometry)
        return pooling.read_at_indices(grad, indices, self._geometry, self._geometry.rank)


class _IndexedGradient(_Pool):
    _per_sample: ClassVar[bool] = False

    def __call__(self, x: Tensor, grad: Tensor, argmax: Tensor) -> Tensor:
        windows = self._geometry
        return pooling.add_at_indices(grad, argmax, self._batched(x).shape, windows, windows.rank, self._per_sample)


class MaxPoolGrad(_MaxGradient, _Unpadded):
    """The gradient of `MaxPool`."""


class MaxPoolGradV1(MaxPoolGrad):
    """Another name for `MaxPoolGrad`."""


class MaxPool3DGrad(_MaxGradient, _Volumetric):
    """The gradient of `MaxPool3D`."""

    def __init__(
        self,
        kernel_size: Ints = 1,
        strides: Ints = 1,
        pad_mode: str = "VALID",
        pad_list: Ints = 0,
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__(kernel_size, strides, pad_mode, pad_list, None, data_format)


class MaxPoolGradGrad(_MaxSecondGradient, _Unpadded):
    """Reads `grad`, which is shaped as the input, at the maximum of each 2-D window."""


class MaxPool3DGradGrad(_MaxSecondGradient, _Volumetric):
    """Reads `grad`, which is shaped as the input, at the maximum of each 3-D window."""

    def __init__(
        self, kernel_size: Ints = 1, strides: Ints = 1, pad_mode: str = "VALID", data_format: str = "NCDHW"
    ) -> None:
        super().__init__(kernel_size, strides, pad_mode, data_format=data_format)


class MaxPoolGradWithArgmax(_IndexedGradient, _Unpadded):
    """The gradient of `MaxPoolWithArgmax`, from its indices."""

    _per_sample = True


class MaxPoolGradGradWithArgmax(_Unpadded):
    """Reads `grad`, which is shaped as the input, at the indices that `MaxPoolWithArgmax` gave."""

    def __call__(self, x: Tensor, grad: Tensor, argmax: Tensor) -> Tensor:
        return pooling.read_at_indices(self._batched(grad), argmax, self._geometry, 2, per_sample=True)


class MaxPoolGradWithArgmaxV2(_IndexedGradient, _Indexed):
    """The gradient of `MaxPoolWithArgmaxV2`, from its indices."""


class MaxPool3DGradWithArgmax(_IndexedGradient, _IndexedVolume):
    """The gradient of `MaxPool3DWithArgmax`, from its indices."""


class AvgPoolGrad(_Unpadded):
    """The gradient of `AvgPool`."""

    def __call__(self, x: Tensor, out: Tensor, dout: Tensor) -> Tensor:
        return pooling.avg_pool_gradient(dout, self._batched(x).shape, self._geometry, False)


class AvgPoolGradV1(_Unpadded):
    """The gradient of `AvgPool`, given the input's shape."""

    def __call__(self, orig_input_shape: Tensor | Ints, input_grad: Tensor) -> Tensor:
        return pooling.avg_pool_gradient(input_grad, _shape(orig_input_shape), self._geometry, False)


class AvgPool3DGrad(_Averaging):
    """The gradient of `AvgPool3D`, given the input's shape."""

    def __init__(
        self,
        kernel_size: Ints = 1,
        strides: Ints = 1,
        pads: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = 0,
        data_format: str = "NCDHW",
        pad_mode: str = "pad",
    ) -> None:
        super().__init__(
            kernel_size, strides, pad_mode, pads, ceil_mode, count_include_pad, divisor_override, data_format
        )

    def __call__(self, origin_input_shape: Tensor | Ints, grads: Tensor) -> Tensor:
        shape = _shape(origin_input_shape)
        return pooling.avg_pool_gradient(grads, shape, self._geometry, self.count_include_pad, self.divisor_override)


class AdaptiveAvgPool2DGrad(Primitive):
    """The gradient of `AdaptiveAvgPool2D`, given the input's shape."""

    _rank: ClassVar[int] = 2

    def __call__(self, input_grad: Tensor, orig_input_shape: Tensor | Ints) -> Tensor:
        counts = views.require_tensor(self.name, "input_grad", input_grad).shape[-self._rank :]
        return pooling.avg_pool_gradient(
            input_grad, _shape(orig_input_shape), geometry.adaptive(self.name, self._rank, counts)
        )


class AdaptiveAvgPool3DGrad(AdaptiveAvgPool2DGrad):
    """The gradient of `AdaptiveAvgPool3D`, given the input's shape."""

    _rank = 3


class AdaptiveMaxPool2DGrad(Primitive):
    """The gradient of `AdaptiveMaxPool2D`, from its indices."""

    _rank: ClassVar[int] = 2

    def __call__(self, y_grad: Tensor, x: Tensor, argmax: Tensor) -> Tensor:
        shape = views.require_tensor(self.name, "x", x).shape
        return pooling.add_at_indices(y_grad, argmax, shape, geometry.Frame(self.name, False), self._rank)


class AdaptiveMaxPool3DGrad(AdaptiveMaxPool2DGrad):
    """The gradient of `AdaptiveMaxPool3D`, from its indices."""

    _rank = 3


class MaxUnpool2DGrad(_Unpool):
    """Reads `grads` at the indices that `MaxUnpool2D` wrote to."""

    def __call__(self, x: Tensor, grads: Tensor, argmax: Tensor) -> Tensor:
        return pooling.read_at_indices(grads, argmax, self._geometry, self._rank)


class MaxUnpool3DGrad(MaxUnpool2DGrad):
    """Reads `grads` at the indices that `MaxUnpool3D` wrote to."""

    _rank = 3
