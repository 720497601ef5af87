"""Padding, one-hot codes and pixel shuffles."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from sporeling.base import check
from sporeling.lib import blocks, gathering, padding, reductions
from sporeling.lib.types import Scalar

pixel_shuffle = blocks.pixel_shuffle


def pad(input: Tensor, pad: Sequence[int] | Tensor, mode: str = "constant", value: Scalar | None = None) -> Tensor:
    """Pad before and after the last axis, then the one before it, and so on. A negative amount crops.

    `mode` is "constant", "reflect", "replicate" or "circular".
    """
    return padding.pad(input, padding.last_axis_first("pad", plain(pad)), mode, value)


def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """Add a last axis of int64 zeros with a one at each index. By default it just fits the greatest."""
    depth = check.integer("one_hot", "num_classes", num_classes, -1)
    return gathering.one_hot(tensor, int(reductions.amax(tensor)) + 1 if depth < 0 else depth)
