"""Convolution and transposed convolution. `pad` gives the padding before and after each axis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops import _windows
from mindspore.ops._windows import Ints
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.lib import convolution, geometry, views


class _Convolution(Primitive):
    _rank: ClassVar[int] = 2

    def __init__(
        self,
        out_channel: int,
        kernel_size: Ints,
        mode: int = 1,
        pad_mode: str = "valid",
        pad: Ints = 0,
        stride: Ints = 1,
        dilation: Ints = 1,
        group: int = 1,
        data_format: str | None = None,
    ) -> None:
        if mode != 1:
            raise ValueError(f"For '{self.name}', 'mode' must be 1, but got {mode}.")
        check.integers(self.name, "stride", stride, 1)
        windows = geometry.sliding(
            self.name, self._rank, kernel_size, stride, pad_mode, pad, dilation, data_format=data_format
        )
        self._geometry = windows
        self.out_channel = check.positive_int(self.name, "out_channel", out_channel)
        self.kernel_size, self.mode, self.pad_mode, self.pad = windows.kernel, mode, pad_mode, pad
        self.stride, self.dilation = (1, 1, *windows.stride), (1, 1, *windows.dilation)
        self.group = check.positive_int(self.name, "group", group)
        self.data_format = data_format or "NC" + "DHW"[-self._rank :]

    def _require_channels(self, name: str, expected: int, weight: Tensor, axis: int = 0, groups: int = 1) -> None:
        check.rank(self.name, "weight", views.require_tensor(self.name, "weight", weight).shape, self._rank + 2)
        if self._geometry.entered(weight.shape)[axis] * groups != expected:
            raise ValueError(
                f"For '{self.name}', '{name}' must agree with the weight of shape {weight.shape}, but got {expected}."
            )


class Conv2D(_Convolution):
    """Convolves along two axes with a weight of shape (out_channel, channels / group, *kernel_size)."""

    def __call__(self, x: Tensor, weight: Tensor) -> Tensor:
        self._require_channels("out_channel", self.out_channel, weight)
        return convolution.conv(x, weight, None, self._geometry, self.group)


class Conv3D(Conv2D):
    """Convolves along three axes with a weight of shape (out_channel, channels / group, *kernel_size)."""

    _rank = 3


class _Depthwise(_Convolution):
    """A convolution of each channel alone, whose weight is (channel_multiplier, channels, *kernel_size)."""

    def __init__(
        self,
        channel_multiplier: int,
        kernel_size: Ints,
        mode: int = 3,
        pad_mode: str = "valid",
        pad: Ints = 0,
        stride: Ints = 1,
        dilation: Ints = 1,
        group: int = 1,
    ) -> None:
        super().__init__(channel_multiplier, kernel_size, 1, pad_mode, pad, stride, dilation, group)
        self.channel_multiplier, self.mode = channel_multiplier, mode

    def _filters(self, weight: Tensor) -> Tensor:
        self._require_channels("channel_multiplier", self.channel_multiplier, weight)
        return views.reshape(views.swapaxes(weight, 0, 1), (-1, 1, *weight.shape[2:]))


class DepthwiseConv2dNative(_Depthwise):
    """Convolves each channel with `channel_multiplier` filters of its own."""

    def __call__(self, x: Tensor, weight: Tensor) -> Tensor:
        return convolution.conv(x, self._filters(weight), None, self._geometry, weight.shape[1])


class Conv2DBackpropInput(_Convolution):
    """The gradient of `Conv2D` for an input of shape `input_size`."""

    def __init__(
        self,
        out_channel: int,
        kernel_size: Ints,
        pad_mode: str = "valid",
        pad: Ints = 0,
        pad_list: Sequence[int] | None = None,
        mode: int = 1,
        stride: Ints = 1,
        dilation: Ints = 1,
        group: int = 1,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(out_channel, kernel_size, mode, pad_mode, pad, stride, dilation, group, data_format)
        self._geometry, self.pad_list = _windows.with_margins(self._geometry, pad_list), pad_list

    def __call__(self, dout: Tensor, weight: Tensor, input_size: Ints | Tensor) -> Tensor:
        return convolution.conv_input_gradient(dout, weight, plain(input_size), self._geometry, self.group)


class Conv2DTranspose(Conv2DBackpropInput):
    """The adjoint of `Conv2D`, with a result of shape `input_size`. A float16 weight also serves wider inputs."""

    def __call__(self, dout: Tensor, weight: Tensor, input_size: Ints | Tensor) -> Tensor:
        is_narrower = isinstance(weight, Tensor) and isinstance(dout, Tensor) and weight.dtype is dtypes.float16
        return super().__call__(
            dout, weight.astype(dout.dtype) if is_narrower and dout.dtype.is_float else weight, input_size
        )


class Conv3DBackpropInput(_Convolution):
    """The gradient of `Conv3D` for an input of shape `input_size`."""

    _rank = 3

    def __call__(self, weight: Tensor, dout: Tensor, input_size: Ints | Tensor) -> Tensor:
        return convolution.conv_input_gradient(dout, weight, plain(input_size), self._geometry, self.group)


class Conv3DTranspose(_Convolution):
    """The adjoint of `Conv3D`, with a weight of shape (in_channel, out_channel / group, *kernel_size)."""

    _rank = 3

    def __init__(
        self,
        in_channel: int,
        out_channel: int,
        kernel_size: Ints,
        mode: int = 1,
        pad_mode: str = "valid",
        pad: Ints = 0,
        stride: Ints = 1,
        dilation: Ints = 1,
        group: int = 1,
        output_padding: Ints = 0,
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__(out_channel, kernel_size, mode, pad_mode, pad, stride, dilation, group, data_format)
        self.in_channel = check.positive_int(self.name, "in_channel", in_channel)
        self.output_padding = convolution.output_padding(self._geometry, output_padding)

    def __call__(self, dout: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        self._require_channels("in_channel", self.in_channel, weight)
        self._require_channels("out_channel", self.out_channel, weight, 1, self.group)
        return convolution.conv_transpose(dout, weight, bias, self._geometry, self.group, self.output_padding)
