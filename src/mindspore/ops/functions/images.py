"""Functions on windows, boxes and sampling grids of images."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore._arguments import plain, renamed
from mindspore.common.tensor import Tensor
from mindspore.ops._windows import Ints
from sporeling.base import check, dtypes
from sporeling.lib import (
    boxes as box_geometry,
    fractional,
    geometry,
    patches,
    random,
    regions,
    resizing,
    views,
    warping,
)

bounding_box_decode = box_geometry.bounding_box_decode
bounding_box_encode = box_geometry.bounding_box_encode
check_valid = box_geometry.check_valid
iou = box_geometry.iou


@renamed(input_x="input", interpolation_mode="mode")
def grid_sample(
    input: Tensor, grid: Tensor, mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool | None = None
) -> Tensor:
    """Interpolate images or volumes at the points of `grid`, whose last axis holds x, y and z between -1 and 1."""
    return warping.grid_sample(input, grid, mode, padding_mode, False if align_corners is None else align_corners)


@renamed(output_size="size")
def affine_grid(theta: Tensor, size: Any, align_corners: bool = False) -> Tensor:
    """Return the grid for `grid_sample` that maps an output of the whole shape `size` through the matrices `theta`."""
    return warping.affine_grid(theta, plain(size), align_corners)


def crop_and_resize(
    image: Tensor,
    boxes: Tensor,
    box_indices: Tensor,
    crop_size: Any,
    method: str = "bilinear",
    extrapolation_value: float = 0.0,
) -> Tensor:
    """Sample each box (y1, x1, y2, x2), given as fractions, of channels-last images at `crop_size` points."""
    return regions.crop_and_resize(image, boxes, box_indices, plain(crop_size), method, extrapolation_value)


def unfold(input: Tensor, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1) -> Tensor:
    """Return the windows of images as (batch, channels * taps, windows)."""
    return patches.unfold(input, geometry.sliding("unfold", 2, kernel_size, stride, "pad", padding, dilation))


def fold(
    input: Tensor, output_size: Any, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1
) -> Tensor:
    """Add up the windows that `unfold` returned, into images of `output_size`."""
    windows = geometry.sliding("fold", 2, kernel_size, stride, "pad", padding, dilation)
    return patches.fold(input, plain(output_size), windows)


def col2im(
    input_x: Tensor, output_size: Any, kernel_size: Ints, dilation: Ints, padding_value: Ints, stride: Ints
) -> Tensor:
    """Like `fold`, for (batch, channels, taps, windows)."""
    return fold(input_x, output_size, kernel_size, dilation, padding_value, stride)


def deformable_conv2d(
    x: Tensor,
    weight: Tensor,
    offsets: Tensor,
    kernel_size: Ints,
    strides: Ints,
    padding: Ints,
    bias: Tensor | None = None,
    dilations: Ints = (1, 1, 1, 1),
    groups: int = 1,
    deformable_groups: int = 1,
    modulated: bool = True,
) -> Tensor:
    """Convolve with shifted taps. The channels of `offsets` are the shifts in x, those in y, and the taps' factors."""
    windows = geometry.sliding("deformable_conv2d", 2, kernel_size, strides, "pad", padding, dilations)
    return warping.deformable_conv2d(x, weight, offsets, bias, windows, groups, deformable_groups, modulated)


def lp_pool1d(
    x: Tensor, norm_type: float, kernel_size: int, stride: int | None = None, ceil_mode: bool = False
) -> Tensor:
    """Return the root `norm_type` of the sum of such powers over each window of a sequence."""
    return fractional.lp_pool(x, norm_type, geometry.sliding("lp_pool1d", 1, kernel_size, stride, ceil_mode=ceil_mode))


def lp_pool2d(
    x: Tensor, norm_type: float, kernel_size: Ints, stride: Ints | None = None, ceil_mode: bool = False
) -> Tensor:
    """Return the root `norm_type` of the sum of such powers over each window of an image."""
    return fractional.lp_pool(x, norm_type, geometry.sliding("lp_pool2d", 2, kernel_size, stride, ceil_mode=ceil_mode))


def _fractional_max_pool(
    rank: int, input: Tensor, kernel_size: Ints, size: Any, ratio: Any, return_indices: bool, samples: Tensor | None
) -> Any:
    op = f"fractional_max_pool{rank}d"
    check.rank(op, "input", views.require_tensor(op, "input", input).shape, rank + 1, rank + 2)
    if (size is None) == (ratio is None):
        raise ValueError(f"For '{op}', exactly one of 'output_size' and 'output_ratio' must be given.")
    counts = check.per_axis(op, "output_size", resizing.output_size(op, input.shape[-rank:], size, ratio)[0], rank)
    if samples is None:
        samples = random.uniform(random.default.next_key(), (*input.shape[:-rank], rank), dtypes.float32)
    kernel = check.per_axis(op, "kernel_size", kernel_size, rank)
    results = fractional.max_pool_with_fixed_kernel(input, samples, kernel, counts, op)
    return results if check.boolean(op, "return_indices", return_indices) else results[0]


def fractional_max_pool2d(
    input: Tensor,
    kernel_size: Ints,
    output_size: Ints | None = None,
    output_ratio: float | Sequence[float] | None = None,
    return_indices: bool = False,
    _random_samples: Tensor | None = None,
) -> Any:
    """Take the maxima of images over windows at uneven, random steps, and with `return_indices` their positions."""
    return _fractional_max_pool(2, input, kernel_size, output_size, output_ratio, return_indices, _random_samples)


def fractional_max_pool3d(
    input: Tensor,
    kernel_size: Ints,
    output_size: Ints | None = None,
    output_ratio: float | Sequence[float] | None = None,
    return_indices: bool = False,
    _random_samples: Tensor | None = None,
) -> Any:
    """Like `fractional_max_pool2d`, for volumes."""
    return _fractional_max_pool(3, input, kernel_size, output_size, output_ratio, return_indices, _random_samples)


def multi_scale_deformable_attn_function(
    value: Tensor, shape: Tensor, offset: Tensor, locations: Tensor, weight: Tensor
) -> Tensor:
    """Add up weighted samples of the images of the sizes `shape`, which lie flattened in `value` from `offset`."""
    return warping.deformable_attention(value, plain(shape), plain(offset), locations, weight)
