"""Convolution and transposed convolution."""

from __future__ import annotations

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from mindspore.ops import _windows
from mindspore.ops._windows import Ints
from sporeling.lib import convolution
from sporeling.runtime.composite import fused


@fused
def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    pad_mode: str = "valid",
    padding: Ints = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """Convolve along one axis with a weight of shape (filters, channels / groups, *kernel)."""
    windows = _windows.conv_geometry("conv1d", 1, weight, stride, pad_mode, padding, dilation)
    return convolution.conv(input, weight, bias, windows, groups)


@renamed(inputs="input", group="groups")
@fused
def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    pad_mode: str = "valid",
    padding: Ints = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """Convolve along two axes with a weight of shape (filters, channels / groups, *kernel)."""
    windows = _windows.conv_geometry("conv2d", 2, weight, stride, pad_mode, padding, dilation)
    return convolution.conv(input, weight, bias, windows, groups)


@fused
def conv3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    pad_mode: str = "valid",
    padding: Ints = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """Convolve along three axes with a weight of shape (filters, channels / groups, *kernel)."""
    windows = _windows.conv_geometry("conv3d", 3, weight, stride, pad_mode, padding, dilation)
    return convolution.conv(input, weight, bias, windows, groups)


@fused
def conv_transpose2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints = 0,
    output_padding: Ints = 0,
    groups: int = 1,
    dilation: Ints = 1,
) -> Tensor:
    """Apply the adjoint of a 2-D convolution, with a weight of shape (channels, filters / groups, *kernel)."""
    windows = _windows.conv_geometry("conv_transpose2d", 2, weight, stride, "pad", padding, dilation)
    return _windows.conv_unbatched(input, weight, bias, windows, groups, output_padding)


@fused
def conv3d_transpose(
    inputs: Tensor,
    weight: Tensor,
    pad_mode: str = "valid",
    padding: Ints = 0,
    stride: Ints = 1,
    dilation: Ints = 1,
    group: int = 1,
    output_padding: Ints = 0,
) -> Tensor:
    """Apply the adjoint of a 3-D convolution, with a weight of shape (channels, filters / groups, *kernel)."""
    windows = _windows.conv_geometry("conv3d_transpose", 3, weight, stride, pad_mode, padding, dilation)
    return _windows.conv_unbatched(inputs, weight, None, windows, group, output_padding)
