"""Dropout of whole channels, and dropout whose mask is handed out."""

from __future__ import annotations

from math import prod

from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import NUMBERS, DType
from sporeling.base.shapes import Shape
from sporeling.lib import random, reductions, views
from sporeling.lib.creation import astype, iota, zeros_like
from sporeling.lib.logic import where
from sporeling.lib.types import T
from sporeling.runtime.composite import composite

_MASK_BITS = 128
"""A packed mask holds a multiple of this many bits."""


def channel_shape(op: str, input: T, rank: int) -> Shape:
    """Return the shape of a mask with one entry for each channel of an input with `rank` spatial axes."""
    shape = views.require_tensor(op, "input", input).shape
    check.rank(op, "input", shape, rank + 1, rank + 2)
    return shape[:-rank] + (1,) * rank


def channel_dropout(op: str, rank: int, input: T, p: float, training: bool) -> T:
    """In training, zero whole channels with probability `p` and scale the rest to keep the mean."""
    share, shape = check.number(op, "p", p, 0, 1), channel_shape(op, input, rank)
    if not (check.boolean(op, "training", training) and share):
        return input
    if input.dtype in dtypes.INEXACT:
        return random.dropout(input, share, shape=shape)
    return dropout_and_mask(input, random.default.next_key(), 1 - share, shape, dtypes.bool_)[0]


@composite(accepts=NUMBERS, widen=True)
def masked(input: T, mask: T, keep_prob: T | float) -> T:
    """Keep the elements where `mask` is nonzero, divided by `keep_prob`."""
    return astype(where(astype(mask, dtypes.bool_), input / keep_prob, 0), input.dtype)


@composite(accepts=NUMBERS)
def dropout_and_mask(input: T, key: T, keep_prob: float, shape: Shape, dtype: DType) -> tuple[T, T]:
    """Apply a random mask of `shape`. Also return it, broadcast to the input's shape and converted to `dtype`."""
    mask = random.keep_mask(key, shape, 1 - keep_prob)
    kept: T = masked(input, mask, keep_prob) if keep_prob else zeros_like(input)
    return kept, astype(views.broadcast_to(mask, input.shape), dtype)


@composite()
def packed_mask(key: T, shape: Shape, keep_prob: T | float) -> T:
    """Return a random mask for a tensor of `shape`, with 8 entries to a byte and the lowest bit first."""
    count = shapes.round_up(prod(check.integers("DropoutGenMask", "shape", shape, 0)), _MASK_BITS) // 8
    places: T = iota((count, 8), 1, dtypes.uint8)
    kept = astype(random.uniform(key, (count, 8)) < keep_prob, dtypes.uint8)
    return reductions.sum(kept << places, 1, False, dtypes.uint8)


@composite(accepts=NUMBERS)
def apply_packed_mask(input: T, mask: T, keep_prob: T | float) -> T:
    """Like `masked`, for a `packed_mask`."""
    check.dtype("DropoutDoMask", "mask", mask.dtype, {dtypes.uint8})
    check.shape("DropoutDoMask", "mask", mask.shape, (shapes.round_up(input.size, _MASK_BITS) // 8,))
    places: T = iota((1, 8), 1, dtypes.uint8)
    bits = views.flatten((mask[:, None] >> places) & 1)
    return masked(input, bits[: input.size].reshaped(input.shape), keep_prob)
