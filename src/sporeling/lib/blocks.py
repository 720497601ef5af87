"""Moving blocks of neighbouring cells between the spatial axes and the channels or the batch."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from sporeling.base import check
from sporeling.lib import joining, views
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


def _divided(op: str, what: str, extent: int, divisor: int) -> int:
    if extent % divisor:
        raise ValueError(f"For '{op}', {what} must be a multiple of {divisor}, but got {extent}.")
    return extent // divisor


def _images(op: str, input: T, size: int) -> tuple[int, int, int, int]:
    check.positive_int(op, "block size", size)
    if input.ndim < 3:
        raise ValueError(f"For '{op}', the input must have at least 3 dimensions, but got shape {input.shape}.")
    return prod(input.shape[:-3]), input.shape[-3], input.shape[-2], input.shape[-1]


@composite()
def depth_to_space(input: T, size: int, channels_outside: bool, op: str) -> T:
    """Spread channels over blocks of `size` by `size` cells.

    With `channels_outside`, neighbouring channels fill one block; otherwise each cell of a block has a run of them.
    """
    count, depth, height, width = _images(op, input, size)
    channels = _divided(op, "the number of channels", depth, size * size)
    if channels_outside:
        spread = views.permute(input.reshaped((count, channels, size, size, height, width)), (0, 1, 4, 2, 5, 3))
    else:
        spread = views.permute(input.reshaped((count, size, size, channels, height, width)), (0, 3, 4, 1, 5, 2))
    return spread.reshaped((*input.shape[:-3], channels, height * size, width * size))


@composite()
def space_to_depth(input: T, size: int, channels_outside: bool, op: str) -> T:
    """Undo `depth_to_space`."""
    count, channels, height, width = _images(op, input, size)
    rows, columns = _divided(op, "the height", height, size), _divided(op, "the width", width, size)
    cut = input.reshaped((count, channels, rows, size, columns, size))
    stacked = views.permute(cut, (0, 1, 3, 5, 2, 4) if channels_outside else (0, 3, 5, 1, 2, 4))
    return stacked.reshaped((*input.shape[:-3], channels * size * size, rows, columns))


def pixel_shuffle(input: T, upscale_factor: int) -> T:
    """Turn shape (..., C * r * r, H, W) into (..., C, H * r, W * r); neighbouring channels fill one block."""
    return depth_to_space(input, upscale_factor, True, "pixel_shuffle")


def pixel_unshuffle(input: T, downscale_factor: int) -> T:
    """Undo `pixel_shuffle`."""
    return space_to_depth(input, downscale_factor, True, "pixel_unshuffle")


@composite()
def channel_shuffle(x: T, groups: int) -> T:
    """Deal the channels of so many groups out in turn."""
    if x.ndim < 3:
        raise ValueError(f"For 'channel_shuffle', 'x' must have at least 3 dimensions, but got shape {x.shape}.")
    count = check.positive_int("channel_shuffle", "groups", groups)
    size = _divided("channel_shuffle", "the number of channels", x.shape[1], count)
    return views.swapaxes(views.unflatten(x, 1, (count, size)), 1, 2).reshaped(x.shape)


def block_margins(
    op: str, block: int | Sequence[int], margins: Sequence[Sequence[int]]
) -> tuple[tuple[int, ...], list[tuple[int, int]]]:
    """Check a block's extents, and a pair of margins for each."""
    pairs = joining.margin_pairs(op, "paddings or crops", margins, 0)
    return check.per_axis(op, "block_shape", block, len(pairs)), pairs


def _batched_order(op: str, input: T, count: int) -> tuple[int, list[int]]:
    """Return how many axes precede `count` spatial ones, and the order that puts the cells of blocks first."""
    lead = input.ndim - count
    if lead < 1:
        raise ValueError(f"For '{op}', the input must have more than {count} dimensions, but got shape {input.shape}.")
    return lead, [*range(lead + 1, lead + 2 * count, 2), *range(lead), *range(lead, lead + 2 * count, 2)]


@composite()
def space_to_batch(input_x: T, block_size: int | Sequence[int], paddings: Sequence[Sequence[int]]) -> T:
    """Pad the last axes with zeros, cut them into blocks, and make a batch of each cell of the block."""
    block, margins = block_margins("space_to_batch_nd", block_size, paddings)
    lead, order = _batched_order("space_to_batch_nd", input_x, len(block))
    padded = joining.pad_constant(input_x, margins)
    counts = [_divided("space_to_batch_nd", "a padded extent", n, size) for n, size in zip(padded.shape[lead:], block)]
    cut = padded.reshaped((*padded.shape[:lead], *[n for pair in zip(counts, block) for n in pair]))
    return views.flatten(views.permute(cut, order), 0, len(block))


@composite()
def batch_to_space(input_x: T, block_shape: int | Sequence[int], crops: Sequence[Sequence[int]]) -> T:
    """Undo `space_to_batch`, cutting `crops` off where it pads."""
    block, margins = block_margins("batch_to_space_nd", block_shape, crops)
    lead, order = _batched_order("batch_to_space_nd", input_x, len(block))
    batch = _divided("batch_to_space_nd", "the batch size", len(input_x), prod(block))
    cut = views.moveaxis(views.unflatten(input_x, 0, (*block, batch)), list(range(len(order))), order)
    joined = cut.reshaped((*cut.shape[:lead], *[n * size for n, size in zip(input_x.shape[lead:], block)]))
    return joining.pad_constant(joined, [(-before, -after) for before, after in margins])
