"""Pooling and unpooling. An input is (batch, channels, *spatial), or lacks the batch axis."""

from __future__ import annotations

from typing import Any

from mindspore._arguments import plain, renamed
from mindspore.common.tensor import Tensor
from mindspore.ops import _windows
from mindspore.ops._windows import Ints, Sizes
from sporeling.base import dtypes
from sporeling.lib import geometry, pooling
from sporeling.runtime.composite import fused


@fused
def max_pool2d(
    x: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    dilation: Ints = 1,
    return_indices: bool = False,
    ceil_mode: bool = False,
) -> Any:
    """Return the maximum of each 2-D window and, with `return_indices`, its int64 position in the flattened plane."""
    return _windows.max_pool(
        x, _windows.padded_pool("max_pool2d", 2, kernel_size, stride, padding, dilation, ceil_mode), return_indices
    )


@fused
def max_pool3d(
    x: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    dilation: Ints = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """Return the maximum of each 3-D window and, with `return_indices`, its int64 position in the flattened volume."""
    return _windows.max_pool(
        x, _windows.padded_pool("max_pool3d", 3, kernel_size, stride, padding, dilation, ceil_mode), return_indices
    )


@fused
def avg_pool1d(
    input_x: Tensor,
    kernel_size: Ints = 1,
    stride: Ints = 1,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """Return the mean of each 1-D window."""
    windows = geometry.sliding("avg_pool1d", 1, kernel_size, stride, "pad", padding, 1, ceil_mode)
    return _windows.avg_pool(input_x, windows, count_include_pad)


@renamed(x="input_x", strides="stride")
@fused
def avg_pool2d(
    input_x: Tensor,
    kernel_size: Ints = 1,
    stride: Ints = 1,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = 0,
) -> Tensor:
    """Return the mean of each 2-D window."""
    windows = geometry.sliding("avg_pool2d", 2, kernel_size, stride, "pad", padding, 1, ceil_mode)
    return _windows.avg_pool(input_x, windows, count_include_pad, divisor_override)


@fused
def avg_pool3d(
    input_x: Tensor,
    kernel_size: Ints = 1,
    stride: Ints = 1,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = 0,
) -> Tensor:
    """Return the mean of each 3-D window."""
    windows = geometry.sliding("avg_pool3d", 3, kernel_size, stride, "pad", padding, 1, ceil_mode)
    return _windows.avg_pool(input_x, windows, count_include_pad, divisor_override)


@fused
def adaptive_avg_pool1d(input: Tensor, output_size: Sizes) -> Tensor:
    """Average over 1-D windows that give `output_size` results."""
    return pooling.avg_pool(input, geometry.adaptive("adaptive_avg_pool1d", 1, plain(output_size)))


@fused
def adaptive_avg_pool2d(input: Tensor, output_size: Sizes) -> Tensor:
    """Average over 2-D windows that give `output_size` results."""
    return pooling.avg_pool(input, geometry.adaptive("adaptive_avg_pool2d", 2, plain(output_size)))


@fused
def adaptive_avg_pool3d(input: Tensor, output_size: Sizes) -> Tensor:
    """Average over 3-D windows that give `output_size` results."""
    return pooling.avg_pool(input, geometry.adaptive("adaptive_avg_pool3d", 3, plain(output_size)))


@fused
def adaptive_max_pool1d(input: Tensor, output_size: Sizes) -> Tensor:
    """Take the maxima of 1-D windows that give `output_size` results."""
    return pooling.max_pool(input, geometry.adaptive("adaptive_max_pool1d", 1, plain(output_size)))


@fused
def adaptive_max_pool2d(input: Tensor, output_size: Sizes, return_indices: bool = False) -> Any:
    """Take the maxima of 2-D windows that give `output_size` results. The indices are int64."""
    return _windows.max_pool(input, geometry.adaptive("adaptive_max_pool2d", 2, plain(output_size)), return_indices)


@fused
def adaptive_max_pool3d(input: Tensor, output_size: Sizes, return_indices: bool = False) -> Any:
    """Take the maxima of 3-D windows that give `output_size` results. The indices are int32."""
    return _windows.max_pool(
        input, geometry.adaptive("adaptive_max_pool3d", 3, plain(output_size)), return_indices, dtypes.int32
    )


def max_unpool1d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    output_size: Ints | None = None,
) -> Tensor:
    """Put `x` back where a 1-D max pool found it, among zeros."""
    return _windows.unpool("max_unpool1d", 1, x, indices, kernel_size, stride, padding, output_size)


def max_unpool2d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    output_size: Ints | None = None,
) -> Tensor:
    """Put `x` back where a 2-D max pool found it, among zeros."""
    return _windows.unpool("max_unpool2d", 2, x, indices, kernel_size, stride, padding, output_size)


def max_unpool3d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    output_size: Ints | None = None,
) -> Tensor:
    """Put `x` back where a 3-D max pool found it, among zeros."""
    return _windows.unpool("max_unpool3d", 3, x, indices, kernel_size, stride, padding, output_size)
