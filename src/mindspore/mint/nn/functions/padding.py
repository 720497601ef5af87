"""Padding."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from sporeling.lib import padding
from sporeling.lib.types import Scalar


def pad(input: Tensor, pad: Sequence[int] | Tensor, mode: str = "constant", value: Scalar | None = None) -> Tensor:
    """Pad before and after the last axis, then the one before it, and so on. A negative amount crops.

    `mode` is "constant", "reflect", "replicate" or "circular".
    """
    return padding.pad(input, padding.last_axis_first("pad", plain(pad)), mode, value)
