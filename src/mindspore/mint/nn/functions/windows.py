"""Pooling and convolution with PyTorch's signatures."""

from __future__ import annotations

from typing import Any

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops import _windows
from mindspore.ops._windows import Ints, Sizes
from mindspore.ops.functions import convolution, pooling
from sporeling.lib import geometry

adaptive_avg_pool1d = pooling.adaptive_avg_pool1d
adaptive_avg_pool2d = pooling.adaptive_avg_pool2d
adaptive_avg_pool3d = pooling.adaptive_avg_pool3d
adaptive_max_pool2d = pooling.adaptive_max_pool2d
conv_transpose2d = convolution.conv_transpose2d


def adaptive_max_pool1d(input: Tensor, output_size: Sizes, return_indices: bool = False) -> Any:
    """Take the maxima of 1-D windows that give `output_size` results."""
    return _windows.max_pool(input, geometry.adaptive("adaptive_max_pool1d", 1, plain(output_size)), return_indices)


def max_pool2d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    dilation: Ints = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """Return the maximum of each 2-D window and, with `return_indices`, its position in the flattened plane."""
    return pooling.max_pool2d(input, kernel_size, stride, padding, dilation, return_indices, ceil_mode)


def max_unpool2d(
    input: Tensor,
    indices: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    output_size: Ints | None = None,
) -> Tensor:
    """Put `input` back where a 2-D max pool found it, among zeros."""
    return pooling.max_unpool2d(input, indices, kernel_size, stride, padding, output_size)


def avg_pool1d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """Return the mean of each 1-D window. The stride is the kernel size by default."""
    windows = _windows.padded_pool("avg_pool1d", 1, kernel_size, stride, padding, 1, ceil_mode)
    return _windows.avg_pool(input, windows, count_include_pad)


def avg_pool2d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """Return the mean of each 2-D window. The stride is the kernel size by default."""
    windows = _windows.padded_pool("avg_pool2d", 2, kernel_size, stride, padding, 1, ceil_mode)
    return _windows.avg_pool(input, windows, count_include_pad, divisor_override)


def avg_pool3d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """Return the mean of each 3-D window. The stride is the kernel size by default."""
    windows = _windows.padded_pool("avg_pool3d", 3, kernel_size, stride, padding, 1, ceil_mode)
    return _windows.avg_pool(input, windows, count_include_pad, divisor_override)


def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """Convolve along one axis. `padding` may be "same" or "valid"."""
    windows = _windows.conv_geometry("conv1d", 1, weight, stride, *_windows.split_padding(padding), dilation)
    return _windows.conv_unbatched(input, weight, bias, windows, groups)


def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """Convolve along two axes. `padding` may be "same" or "valid"."""
    windows = _windows.conv_geometry("conv2d", 2, weight, stride, *_windows.split_padding(padding), dilation)
    return _windows.conv_unbatched(input, weight, bias, windows, groups)


def conv3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """Convolve along three axes. `padding` may be "same" or "valid"."""
    windows = _windows.conv_geometry("conv3d", 3, weight, stride, *_windows.split_padding(padding), dilation)
    return _windows.conv_unbatched(input, weight, bias, windows, groups)
