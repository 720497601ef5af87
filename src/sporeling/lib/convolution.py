"""Convolution, transposed convolution and their gradients, for any number of spatial axes.

A weight is (filters, channels / groups, *kernel); in channels-last format its channel axis comes last too.
"""

from __future__ import annotations

from dataclasses import replace

from sporeling.backends import devices
from sporeling.base import check
from sporeling.base.dtypes import NUMBERS
from sporeling.base.shapes import Shape, channels_last
from sporeling.lib.geometry import Geometry, spatial
from sporeling.lib.products import per_channel
from sporeling.lib.types import T
from sporeling.prims.convolution import Conv, ConvTranspose, ConvWeight, weight_order
from sporeling.prims.windows import Sliding
from sporeling.runtime import exchange
from sporeling.runtime.composite import composite


def arrange_weight(weight: T) -> T:
    """Move a layer's new channels-first weight to the layout that kernels read fastest, and return it."""
    exchange.rearrange(weight, (channels_last if devices.current() == "GPU" else weight_order)(weight.ndim))
    return weight


def _windows(geometry: Geometry, image: Shape, weight: Shape, groups: int) -> tuple[Sliding, ...]:
    """Check the channels-first shapes of an image and a weight against each other."""
    op = geometry.op
    if weight[2:] != geometry.kernel:
        raise ValueError(f"For '{op}', the weight must have the kernel size {geometry.kernel}, but got shape {weight}.")
    if weight[0] % check.positive_int(op, "group", groups) or image[1] != weight[1] * groups:
        raise ValueError(
            f"For '{op}', a weight of shape {weight} with 'group' {groups} needs a first axis that it divides and"
            f" an input of {weight[1] * groups} channels, but got shape {image}."
        )
    return geometry.windows(image[2:])


def _entered(geometry: Geometry, **tensors: T) -> list[T]:
    check.same_dtype(geometry.op, **{name: tensor.dtype for name, tensor in tensors.items()})
    for name, tensor in tensors.items():
        check.rank(geometry.op, name, tensor.shape, geometry.rank + 2)
    return [geometry.enter(tensor) for tensor in tensors.values()]


def _finished(geometry: Geometry, result: T, bias: T | None) -> T:
    if bias is not None:
        check.same_dtype(geometry.op, x=result.dtype, bias=bias.dtype)
        result = result + per_channel(geometry.op, "bias", bias, result)
    return geometry.leave(result)


def _given_shape(geometry: Geometry, name: str, shape: Shape) -> Shape:
    extents = check.integers(geometry.op, name, shape, 0)
    check.rank(geometry.op, name, extents, geometry.rank + 2)
    return geometry.entered(extents)


def _require_features(
    geometry: Geometry, features: T, image: Shape, weight: Shape, windows: tuple[Sliding, ...]
) -> None:
    check.shape(geometry.op, "dout", features.shape, (image[0], weight[0], *[axis.count for axis in windows]))


@composite(accepts=NUMBERS)
def conv(x: T, weight: T, bias: T | None, geometry: Geometry, groups: int = 1) -> T:
    """Slide each filter over its group of channels, without flipping it, and add one bias per filter."""
    image, filters = _entered(geometry, x=x, weight=weight)
    return _finished(
        geometry, Conv(_windows(geometry, image.shape, filters.shape, groups), groups)(image, filters), bias
    )


@composite(accepts=NUMBERS)
def conv_input_gradient(dout: T, weight: T, shape: Shape, geometry: Geometry, groups: int = 1) -> T:
    """Return the gradient of `conv` for an input of `shape`."""
    features, filters = _entered(geometry, dout=dout, weight=weight)
    image = _given_shape(geometry, "input_size", shape)
    windows = _windows(geometry, image, filters.shape, groups)
    _require_features(geometry, features, image, filters.shape, windows)
    return geometry.leave(ConvTranspose(windows, groups)(features, filters))


@composite(accepts=NUMBERS)
def conv_weight_gradient(dout: T, x: T, shape: Shape, geometry: Geometry, groups: int = 1) -> T:
    """Return the gradient of `conv` for a weight of `shape`."""
    features, image = _entered(geometry, dout=dout, x=x)
    filters = _given_shape(geometry, "filter_size", shape)
    windows = _windows(geometry, image.shape, filters, groups)
    _require_features(geometry, features, image.shape, filters, windows)
    return geometry.leave(ConvWeight(windows, groups)(image, features))


def require_groups(op: str, in_channels: int, out_channels: int, groups: int) -> int:
    """Check a layer's channel counts, and return its number of groups."""
    counts = check.positive_int(op, "in_channels", in_channels), check.positive_int(op, "out_channels", out_channels)
    if any(count % check.positive_int(op, "group", groups) for count in counts):
        raise ValueError(
            f"For '{op}', 'group' must divide {in_channels} and {out_channels} channels, but got {groups}."
        )
    return groups


def spread_extents(geometry: Geometry, counts: Shape) -> Shape:
    """Return the spatial shape that a transposed convolution gives, before its output padding."""
    sizes = zip(counts, geometry.stride, geometry.spans())
    if geometry.margins is None or geometry.is_valid:
        return tuple([count * stride + max(span - stride, 0) * geometry.is_valid for count, stride, span in sizes])
    return tuple(
        [(count - 1) * stride + span - sum(pair) for (count, stride, span), pair in zip(sizes, geometry.margins)]
    )


def output_padding(geometry: Geometry, value: object) -> Shape:
    """Check the `output_padding` of a transposed convolution."""
    op, extra = geometry.op, spatial(geometry.op, "output_padding", value, geometry.rank, least=0)
    if any(extra) and (geometry.margins is None or geometry.is_valid):
        raise ValueError(f"For '{op}', 'output_padding' must be 0 unless 'pad_mode' is 'pad', but got {value}.")
    if any(cells >= max(pair) for cells, *pair in zip(extra, geometry.stride, geometry.dilation)):
        raise ValueError(f"For '{op}', 'output_padding' must be less than the stride or the dilation, but got {value}.")
    return extra


@composite(accepts=NUMBERS)
def conv_transpose(x: T, weight: T, bias: T | None, geometry: Geometry, groups: int, extra: Shape) -> T:
    """Spread each element of `x` over a window of the result: the adjoint of `conv` with the same weight.

    Margins are cut off the result and `extra` cells are added at its ends. "same" gives the extents times the stride,
    and "valid" at least that.
    """
    op, (features, filters) = geometry.op, _entered(geometry, x=x, weight=weight)
    counts = features.shape[2:]
    extents = tuple([extent + cells for extent, cells in zip(spread_extents(geometry, counts), extra)])
    if min(*extents, *counts) < 1:
        raise ValueError(
            f"For '{op}', the padding {geometry.margins} must leave an output, but its shape would be {extents}."
        )
    if features.shape[1] != filters.shape[0]:
        raise ValueError(
            f"For '{op}', 'x' must have {filters.shape[0]} channels, as the weight does, but got shape {x.shape}."
        )
    image = (features.shape[0], filters.shape[1] * groups, *extents)
    windows = tuple(
        [replace(axis, count=n) for axis, n in zip(_windows(geometry, image, filters.shape, groups), counts)]
    )
    return _finished(geometry, ConvTranspose(windows, groups)(features, filters), bias)
