"""Argument handling that the spellings of pooling and convolution share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from sporeling.base import check, dtypes
from sporeling.base.bounded import remembering
from sporeling.base.dtypes import DType
from sporeling.lib import convolution, geometry, pooling, views
from sporeling.lib.geometry import Geometry

Ints = int | Sequence[int]
Sizes = int | Sequence[int | None]


def max_pool(x: Tensor, windows: pooling.AnyGeometry, return_indices: bool, index_dtype: DType = dtypes.int64) -> Any:
    """Return the maxima, or the maxima and their indices."""
    if check.boolean(windows.op, "return_indices", return_indices):
        return pooling.max_pool_with_indices(x, windows, index_dtype)
    return pooling.max_pool(x, windows)


@remembering
def padded_pool(
    op: str, rank: int, kernel_size: Ints, stride: Ints | None, padding: Ints, dilation: Ints, ceil_mode: bool
) -> Geometry:
    """Check the arguments of a pool that is modelled on PyTorch's."""
    return geometry.half_padded(geometry.sliding(op, rank, kernel_size, stride, "pad", padding, dilation, ceil_mode))


def divisor(op: str, value: int | None) -> int | None:
    """Check a `divisor_override`, for which 0 and None both mean none."""
    return None if value is None else check.integer(op, "divisor_override", value, 0) or None


def avg_pool(x: Tensor, windows: Geometry, count_include_pad: bool, divisor_override: int | None = None) -> Tensor:
    """Check the options of an average pool, and apply it."""
    include = check.boolean(windows.op, "count_include_pad", count_include_pad)
    return pooling.avg_pool(x, windows, include, divisor(windows.op, divisor_override))


def unpool_geometry(
    op: str, rank: int, kernel_size: Ints, stride: Ints | None, padding: Ints, data_format: str | None = None
) -> Geometry:
    """Check the arguments of an unpool, whose stride is the kernel size if it is None or 0."""
    if isinstance(padding, tuple) and len(padding) == 2 + rank != 2 * rank and padding[:2] == (1, 1):
        padding = padding[2:]  # Compat: the gradient classes take a 1 for batch and channel even here.
    is_given = stride is not None and any(check.integers(op, "stride", stride, 0))
    return geometry.sliding(
        op, rank, kernel_size, stride if is_given else None, "pad", padding, data_format=data_format
    )


def unpool(
    op: str, rank: int, x: Tensor, indices: Tensor, kernel_size: Ints, stride: Ints | None, padding: Ints, size: Any
) -> Tensor:
    """Check the arguments of an unpool, and apply it."""
    return pooling.max_unpool(x, indices, unpool_geometry(op, rank, kernel_size, stride, padding), plain(size))


def conv_geometry(
    op: str, rank: int, weight: Tensor, stride: Ints, pad_mode: str, padding: Ints, dilation: Ints
) -> Geometry:
    """Check the arguments of a convolution that takes its kernel size from a channels-first weight."""
    check.rank(op, "weight", views.require_tensor(op, "weight", weight).shape, rank + 2)
    return geometry.sliding(
        op, rank, weight.shape[2:], check.integers(op, "stride", stride), pad_mode, padding, dilation
    )


def split_padding(padding: Ints | str) -> tuple[str, Ints]:
    """Turn PyTorch's `padding`, which may be "same" or "valid", into a mode and a padding."""
    return (padding, 0) if isinstance(padding, str) else ("pad", padding)


def conv_unbatched(
    x: Tensor, weight: Tensor, bias: Tensor | None, windows: Geometry, groups: int, output_padding: Ints | None = None
) -> Tensor:
    """Convolve an input that may lack the batch axis; transposed, if there is an `output_padding`."""
    if views.require_tensor(windows.op, "input", x).ndim == windows.rank + 1:
        return conv_unbatched(views.expand_dims(x, 0), weight, bias, windows, groups, output_padding)[0]
    if output_padding is None:
        return convolution.conv(x, weight, bias, windows, groups)
    extra = convolution.output_padding(windows, output_padding)
    return convolution.conv_transpose(x, weight, bias, windows, groups, extra)


def with_margins(windows: Geometry, pad_list: Sequence[int] | None) -> Geometry:
    """Let a `pad_list` that is given and not all zero replace the padding."""
    if not pad_list or not any(pad_list):
        return windows
    return replace(windows, margins=geometry.margins(windows.op, "pad_list", "pad", pad_list, windows.rank))
