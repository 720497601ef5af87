"""Gradients of convolutions."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops import _windows
from mindspore.ops._windows import Ints
from mindspore.ops.primitives import convolution as _forward
from sporeling.lib import convolution, views

Conv2DBackpropInput = _forward.Conv2DBackpropInput


class Conv2DBackpropFilter(_forward._Convolution):
    """The gradient of `Conv2D` for a weight of shape `filter_size`."""

    def __init__(
        self,
        out_channel: int,
        kernel_size: Ints,
        pad_mode: str = "valid",
        pad: Ints = 0,
        pad_list: Sequence[int] = (0, 0, 0, 0),
        mode: int = 1,
        stride: Ints = (1, 1),
        dilation: Ints = (1, 1, 1, 1),
        group: int = 1,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(out_channel, kernel_size, mode, pad_mode, pad, stride, dilation, group, data_format)
        self._geometry, self.pad_list = _windows.with_margins(self._geometry, pad_list), pad_list

    def __call__(self, dout: Tensor, x: Tensor, filter_size: Ints | Tensor) -> Tensor:
        return convolution.conv_weight_gradient(dout, x, plain(filter_size), self._geometry, self.group)


class Conv3DBackpropFilter(_forward._Convolution):
    """The gradient of `Conv3D` for a weight of shape `filter_size`."""

    _rank = 3

    def __call__(self, x: Tensor, dout: Tensor, filter_size: Ints | Tensor) -> Tensor:
        return convolution.conv_weight_gradient(dout, x, plain(filter_size), self._geometry, self.group)


class _DepthwiseGradient(_forward._Depthwise):
    def __init__(
        self,
        channel_multiplier: int,
        kernel_size: Ints,
        pad_mode: str = "valid",
        pad: Ints = 0,
        pad_list: Sequence[int] = (0, 0, 0, 0),
        mode: int = 3,
        stride: Ints = 1,
        dilation: Ints = 1,
        group: int = 1,
    ) -> None:
        super().__init__(channel_multiplier, kernel_size, mode, pad_mode, pad, stride, dilation, group)
        self._geometry, self.pad_list = _windows.with_margins(self._geometry, pad_list), pad_list


class DepthwiseConv2dNativeBackpropInput(_DepthwiseGradient):
    """The gradient of `DepthwiseConv2dNative` for an input of shape `input_size`."""

    def __call__(self, input_size: Ints | Tensor, weight: Tensor, dout: Tensor) -> Tensor:
        return convolution.conv_input_gradient(
            dout, self._filters(weight), plain(input_size), self._geometry, weight.shape[1]
        )


class DepthwiseConv2dNativeBackpropFilter(_DepthwiseGradient):
    """The gradient of `DepthwiseConv2dNative` for a weight of shape `filter_size`."""

    def __call__(self, x: Tensor, filter_size: Ints | Tensor, dout: Tensor) -> Tensor:
        multiplier, channels, *kernel = plain(filter_size)
        filters = convolution.conv_weight_gradient(
            dout, x, (channels * multiplier, 1, *kernel), self._geometry, channels
        )
        return views.swapaxes(views.reshape(filters, (channels, multiplier, *kernel)), 0, 1)
