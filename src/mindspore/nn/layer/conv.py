"""Convolution layers. They pad to "same" and have no bias by default."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from mindspore import ops
from mindspore.common.initializer import Init
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer._weights import fan_in_parameter
from mindspore.ops._windows import Ints
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import convolution, geometry, views
from sporeling.runtime import exchange


class _Conv(Cell):
    _rank: ClassVar[int]
    _is_transposed: ClassVar[bool] = False
    output_padding: Ints = 0

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        pad_mode: str = "same",
        padding: Ints = 0,
        dilation: Ints = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        data_format: str | None = None,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        op = type(self).__name__
        check.integers(op, "stride", stride, 1)
        windows = geometry.sliding(
            op, self._rank, kernel_size, stride, pad_mode, padding, dilation, data_format=data_format
        )
        self._geometry, self._extra = windows, convolution.output_padding(windows, self.output_padding)
        self.in_channels, self.out_channels = in_channels, out_channels
        self.group = convolution.require_groups(op, in_channels, out_channels, group)
        self.has_bias = check.boolean(op, "has_bias", has_bias)
        # Compat: a 1-D layer has the attributes and the weight of a 2-D one of height 1.
        lifted = (1,) * (self._rank == 1)
        self.kernel_size, self.stride, self.dilation = (
            lifted + windows.kernel,
            lifted + windows.stride,
            lifted + windows.dilation,
        )
        self.pad_mode, self.padding = pad_mode, padding
        self.data_format = data_format or ("NCDHW" if self._rank == 3 else "NCHW")
        first, second = (in_channels, out_channels) if self._is_transposed else (out_channels, in_channels)
        shape = (
            (first, *self.kernel_size, second // group)
            if windows.channels_last
            else (first, second // group, *self.kernel_size)
        )
        if isinstance(weight_init, Tensor) and weight_init.ndim == 3 and lifted:
            weight_init = views.expand_dims(weight_init, 2)
        self.weight = fan_in_parameter("weight", weight_init, shape, math.prod(shape[1:]), dtype)
        self.bias = (
            fan_in_parameter("bias", bias_init, (out_channels,), math.prod(shape[1:]), dtype) if has_bias else None
        )
        if not windows.channels_last:
            convolution.arrange_weight(self.weight)

    def construct(self, x: Tensor) -> Tensor:
        exchange.restore_layouts()
        weight = views.squeeze(self.weight, 2) if self._rank == 1 else self.weight
        if self._is_transposed:
            return convolution.conv_transpose(x, weight, self.bias, self._geometry, self.group, self._extra)
        return convolution.conv(x, weight, self.bias, self._geometry, self.group)

    def _inherited_operator(self, name: str) -> Any:
        if name == "bias_add":
            return ops.BiasAdd("NHWC" if self._geometry.channels_last else "NCHW")
        if name == f"conv{self._rank}d" and not self._is_transposed:
            return lambda x, weight: convolution.conv(x, weight, None, self._geometry, self.group)
        return None

    def extend_repr(self) -> str:
        return (
            f"input_channels={self.in_channels}, output_channels={self.out_channels}, kernel_size={self.kernel_size},"
            f" stride={self.stride}, pad_mode={self.pad_mode}, padding={self.padding}, dilation={self.dilation},"
            f" group={self.group}, has_bias={self.has_bias}"
        )


class Conv1d(_Conv):
    """Convolves sequences of shape (batch, channels, length)."""

    _rank = 1

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        pad_mode: str = "same",
        padding: Ints = 0,
        dilation: Ints = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        dtype: DType = dtypes.float32,
    ) -> None:
        sizes = in_channels, out_channels, kernel_size, stride
        super().__init__(*sizes, pad_mode, padding, dilation, group, has_bias, weight_init, bias_init, None, dtype)


class Conv2d(_Conv):
    """Convolves images. A tuple of `padding` is (top, bottom, left, right)."""

    _rank = 2


class Conv3d(_Conv):
    """Convolves volumes. A tuple of `padding` is (front, back, top, bottom, left, right)."""

    _rank = 3


class Conv1dTranspose(Conv1d):
    """The adjoint of `Conv1d`. "same" padding multiplies the length by the stride."""

    _is_transposed = True


class Conv2dTranspose(_Conv):
    """The adjoint of `Conv2d`. "same" padding multiplies the extents by the stride."""

    _rank, _is_transposed = 2, True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        pad_mode: str = "same",
        padding: Ints = 0,
        output_padding: Ints = 0,
        dilation: Ints = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        dtype: DType = dtypes.float32,
    ) -> None:
        self.output_padding, sizes = output_padding, (in_channels, out_channels, kernel_size, stride)
        super().__init__(*sizes, pad_mode, padding, dilation, group, has_bias, weight_init, bias_init, None, dtype)


class Conv3dTranspose(_Conv):
    """The adjoint of `Conv3d`. "same" padding multiplies the extents by the stride."""

    _rank, _is_transposed = 3, True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        pad_mode: str = "same",
        padding: Ints = 0,
        dilation: Ints = 1,
        group: int = 1,
        output_padding: Ints = 0,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        data_format: str = "NCDHW",
        dtype: DType = dtypes.float32,
    ) -> None:
        self.output_padding, sizes = output_padding, (in_channels, out_channels, kernel_size, stride)
        super().__init__(
            *sizes, pad_mode, padding, dilation, group, has_bias, weight_init, bias_init, data_format, dtype
        )
