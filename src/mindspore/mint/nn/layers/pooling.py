"""Pooling layers with PyTorch's signatures: the stride is the kernel size by default."""

from __future__ import annotations

from mindspore.nn.layer import pooling
from mindspore.ops._windows import Ints
from sporeling.lib import geometry

AdaptiveAvgPool1d = pooling.AdaptiveAvgPool1d
AdaptiveAvgPool2d = pooling.AdaptiveAvgPool2d
AdaptiveAvgPool3d = pooling.AdaptiveAvgPool3d
AdaptiveMaxPool1d = pooling.AdaptiveMaxPool1d
AdaptiveMaxPool2d = pooling.AdaptiveMaxPool2d
MaxUnpool2d = pooling.MaxUnpool2d


class MaxPool2d(pooling.MaxPool2d):
    """Takes the maximum of each window of an image and, with `return_indices`, its position in the flattened plane."""

    def __init__(
        self,
        kernel_size: Ints = 1,
        stride: Ints | None = None,
        padding: Ints = 0,
        dilation: Ints = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__(
            kernel_size, kernel_size if stride is None else stride, "pad", padding, dilation, return_indices, ceil_mode
        )


class _AvgPool(pooling._AvgPool):
    def __init__(
        self,
        kernel_size: Ints,
        stride: Ints | None = None,
        padding: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        step = kernel_size if stride is None else stride
        super().__init__(kernel_size, step, "pad", padding, ceil_mode, count_include_pad, divisor_override)
        geometry.half_padded(self._geometry)


class AvgPool1d(_AvgPool):
    """Takes the mean of each window of a sequence."""

    _rank = 1


class AvgPool2d(_AvgPool):
    """Takes the mean of each window of an image."""

    _rank = 2


class AvgPool3d(_AvgPool):
    """Takes the mean of each window of a volume."""

    _rank = 3
