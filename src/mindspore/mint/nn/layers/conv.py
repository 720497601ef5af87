"""Convolution layers with PyTorch's signatures: no padding and a bias by default."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import ClassVar

from mindspore._arguments import dtype_or, plain
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer._weights import fan_in_parameter
from mindspore.ops import _windows
from mindspore.ops._windows import Ints
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import convolution, geometry, views
from sporeling.lib.padding import MODES, pad_from_inside
from sporeling.runtime import exchange


class _Conv(Cell):
    _rank: ClassVar[int]
    _is_transposed: ClassVar[bool] = False

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        padding: Ints | str = 0,
        dilation: Ints = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        dtype: DType | None = None,
    ) -> None:
        super().__init__()
        op = type(self).__name__
        windows = self._geometry = geometry.sliding(
            op, self._rank, kernel_size, stride, *_windows.split_padding(padding), dilation
        )
        self.in_channels, self.out_channels = in_channels, out_channels
        self.groups = convolution.require_groups(op, in_channels, out_channels, groups)
        self.kernel_size, self.stride, self.padding, self.dilation = (
            windows.kernel,
            windows.stride,
            padding,
            windows.dilation,
        )
        modes = ["zeros"] if self._is_transposed else ["zeros", *MODES[1:]]
        self.padding_mode = check.choice(op, "padding_mode", padding_mode, modes)
        first, second = (in_channels, out_channels) if self._is_transposed else (out_channels, in_channels)
        shape, kind = (first, second // groups, *windows.kernel), dtype_or(op, dtype, dtypes.float32)
        self.weight = convolution.arrange_weight(fan_in_parameter("weight", None, shape, math.prod(shape[1:]), kind))
        has_bias = check.boolean(op, "bias", bias)
        self.bias = fan_in_parameter("bias", None, (out_channels,), math.prod(shape[1:]), kind) if has_bias else None

    def construct(self, input: Tensor) -> Tensor:
        exchange.restore_layouts()
        windows = self._geometry
        if self.padding_mode != "zeros":
            margins = windows.margins_for(views.require_tensor(windows.op, "input", input).shape[-self._rank :])
            input = pad_from_inside(input, margins, self.padding_mode)
            windows = replace(windows, margins=((0, 0),) * self._rank)
        return _windows.conv_unbatched(input, self.weight, self.bias, windows, self.groups)


class Conv1d(_Conv):
    """Convolves sequences. `padding` may be "same" or "valid"."""

    _rank = 1


class Conv2d(_Conv):
    """Convolves images. `padding` may be "same" or "valid"."""

    _rank = 2


class Conv3d(_Conv):
    """Convolves volumes. `padding` may be "same" or "valid"."""

    _rank = 3


class ConvTranspose2d(_Conv):
    """The adjoint of `Conv2d`. An `output_size` in the call takes the place of `output_padding`."""

    _rank, _is_transposed = 2, True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        padding: Ints = 0,
        output_padding: Ints = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Ints = 1,
        padding_mode: str = "zeros",
        dtype: DType | None = None,
    ) -> None:
        margins = check.integers("ConvTranspose2d", "padding", padding, 0)
        super().__init__(
            in_channels, out_channels, kernel_size, stride, margins, dilation, groups, bias, padding_mode, dtype
        )
        self.output_padding = convolution.output_padding(self._geometry, output_padding)

    def construct(self, input: Tensor, output_size: Ints | None = None) -> Tensor:
        exchange.restore_layouts()
        windows, extra = self._geometry, self.output_padding
        if output_size is not None:
            least = convolution.spread_extents(windows, views.require_tensor(windows.op, "input", input).shape[-2:])
            wanted = check.integers(windows.op, "output_size", plain(output_size))[-2:]
            extra = tuple([size - base for size, base in zip(wanted, least, strict=True)])
        return _windows.conv_unbatched(input, self.weight, self.bias, windows, self.groups, extra)
