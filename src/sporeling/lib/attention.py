"""Scaled dot-product attention."""

from __future__ import annotations

import math
from collections.abc import Sequence

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS
from sporeling.lib import joining, random, views
from sporeling.lib.activations import softmax
from sporeling.lib.creation import astype, iota
from sporeling.lib.logic import where
from sporeling.lib.products import matmul
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


@composite()
def distances(query: T, key: T) -> T:
    """Return how many positions each key (a column) lies after each query (a row)."""
    rows: T = iota((query.shape[-2], 1), 0)
    columns: T = iota((1, key.shape[-2]), 1)
    return columns - rows


@composite(accepts=FLOATS, widen=True)
def _weights(query: T, key: T, masks: Sequence[T], is_causal: bool, scale: float | None) -> T:
    scores = matmul(query * (1 / math.sqrt(query.shape[-1]) if scale is None else scale), key, transpose_b=True)
    for mask in masks:
        check.dtype("attention", "mask", mask.dtype, FLOATS | dtypes.BOOL)
        views.broadcast_to(mask, scores.shape)
        scores = scores + astype(mask, scores.dtype) if mask.dtype.is_float else where(mask, -math.inf, scores)
    if is_causal:
        scores = where(distances(query, key) > 0, -math.inf, scores)
    return softmax(scores)


def attend(
    query: T,
    key: T,
    value: T,
    masks: Sequence[T] = (),
    is_causal: bool = False,
    dropout: float = 0.0,
    scale: float | None = None,
) -> tuple[T, T]:
    """Return the values mixed for each query, and the weights. All are (..., positions, features).

    A float mask is added to the scores, and a boolean one is true where a query must not look.
    """
    weights = _weights(query, key, list(masks), is_causal, scale)
    weights = random.dropout(weights, dropout) if dropout else weights
    return matmul(weights, value), weights


def split_heads(x: T, heads: int) -> T:
    """Turn (batch, positions, features) into (batch, heads, positions, features of a head)."""
    return views.swapaxes(views.reshape(x, (*x.shape[:2], heads, x.shape[2] // heads)), 1, 2)


def join_heads(x: T) -> T:
    """Undo `split_heads`."""
    return views.flatten(views.swapaxes(x, 1, 2), 2)


@composite(accepts=FLOATS, promote=("x", "cos", "sin"), widen=True)
def rotated(x: T, cos: T, sin: T, interleaved: bool) -> T:
    """Turn pairs of features by their angles. A pair is two neighbours, or else one of each half of the last axis."""
    if not x.ndim or x.shape[-1] % 2:
        raise ValueError(f"For 'rotary_position_embedding', the last axis of 'x' must be even, but got {x.shape}.")
    half, axis = x.shape[-1] // 2, -1 if interleaved else -2
    first, second = views.unbind(views.unflatten(x, -1, (half, 2) if interleaved else (2, half)), axis)
    return x * cos + joining.stack([-second, first], axis).reshaped(x.shape) * sin


@composite()
def beyond(lengths: T, count: int) -> T:
    """Return a mask for the scores that bars, of each sample's `count` keys, those past its length."""
    positions: T = iota((1, 1, 1, count), 3)
    return positions >= views.reshape(lengths, (-1, 1, 1, 1))
