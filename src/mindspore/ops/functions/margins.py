"""Padding."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from sporeling.base import check
from sporeling.lib import joining, padding as _padding, views
from sporeling.lib.types import Scalar
from sporeling.runtime.composite import fused

_Vector = Sequence[int] | Tensor


@fused
def pad(
    input_x: Tensor,
    padding: _Vector | None = None,
    mode: str = "constant",
    value: Scalar | Tensor | None = None,
    *,
    paddings: Any = None,
) -> Tensor:
    """Pad before and after the last axis, then the one before it, and so on. A negative amount crops.

    `mode` is "constant", "reflect", "replicate" or "circular". As in MindSpore 1, `padding` may instead hold a pair
    for every axis, from the first, and be called `paddings`.
    """
    if (padding is None) == (paddings is None):
        raise TypeError("For 'pad', give either 'padding' or 'paddings'.")
    amounts = plain(paddings if padding is None else padding)
    if isinstance(amounts, tuple) and amounts and isinstance(amounts[0], tuple):
        return _pad_every_axis("pad", input_x, amounts, mode, value)
    return _padding.pad(input_x, _padding.last_axis_first("pad", amounts), mode, value)


def _pad_every_axis(op: str, input: Tensor, paddings: Any, mode: str, value: Scalar | Tensor | None = None) -> Tensor:
    margins = joining.margin_pairs(op, "paddings", paddings, 0)
    check.rank(op, "input_x", views.require_tensor(op, "input_x", input).shape, len(margins))
    return _padding.pad(input, margins, mode, value)


def mirror_pad(input_x: Tensor, paddings: Tensor | Sequence[Sequence[int]], mode: str) -> Tensor:
    """Pad every axis by a pair of amounts with its mirror image: "REFLECT" leaves the edge out, "SYMMETRIC" not."""
    style = check.choice("mirror_pad", "mode", mode, ("reflect", "symmetric"))
    return _pad_every_axis("mirror_pad", input_x, plain(paddings), style)


def padding(x: Tensor, pad_dim_size: int = 8) -> Tensor:
    """Extend a last axis of length 1 with zeros, to length `pad_dim_size`."""
    if views.require_tensor("padding", "x", x).ndim < 2 or x.shape[-1] != 1:
        raise ValueError(f"For 'padding', 'x' must have 2 or more axes, the last of length 1, but got shape {x.shape}.")
    return joining.pad_constant(x, [(0, check.positive_int("padding", "pad_dim_size", pad_dim_size) - 1)])
