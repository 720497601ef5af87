"""The settings that padding classes share with their gradients."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import (
    padding,
)


class PadSettings(Primitive):
    def __init__(self, mode: str = "reflect", paddings_contiguous: bool = True) -> None:
        self.mode = check.choice(self.name, "mode", mode, ("constant", "reflect", "edge", "circular", "symmetric"))
        self.paddings_contiguous = check.boolean(self.name, "paddings_contiguous", paddings_contiguous)
        self._style = "replicate" if self.mode == "edge" else self.mode

    def _margins(self, paddings: Sequence[int] | Tensor) -> padding.Margins:
        amounts = plain(paddings)
        margins = padding.last_axis_first(self.name, amounts)
        return margins if self.paddings_contiguous else tuple(zip(amounts, amounts[len(margins) :]))[::-1]


class MirrorSettings(Primitive):
    def __init__(self, mode: str = "REFLECT") -> None:
        self.mode = check.choice(self.name, "mode", mode, ("REFLECT", "SYMMETRIC"))
