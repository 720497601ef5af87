"""Padding."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.ops._margins import MirrorSettings, PadSettings
from mindspore.ops.functions import margins as functions
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import (
    joining,
    padding,
    views,
)
from sporeling.lib.types import Scalar


class Pad(Primitive):
    """Surrounds every axis with zeros, by a pair of amounts for each."""

    def __init__(self, paddings: Sequence[Sequence[int]]) -> None:
        self.paddings = tuple(joining.margin_pairs(self.name, "paddings", paddings, 0))

    def __call__(self, input_x: Tensor) -> Tensor:
        check.rank(self.name, "input_x", views.require_tensor(self.name, "input_x", input_x).shape, len(self.paddings))
        return joining.pad_constant(input_x, self.paddings)


class PadV3(PadSettings):
    """Like `ops.pad`, with "edge" for "replicate". Unless contiguous, all amounts before precede all amounts after."""

    def __init__(self, mode: str = "constant", paddings_contiguous: bool = True) -> None:
        super().__init__(mode, paddings_contiguous)

    def __call__(
        self, x: Tensor, paddings: Sequence[int] | Tensor, constant_value: Scalar | Tensor | None = None
    ) -> Tensor:
        return padding.pad(x, self._margins(paddings), self._style, constant_value if self.mode == "constant" else None)


class MirrorPad(MirrorSettings):
    """The class form of `ops.mirror_pad`."""

    def __call__(self, input_x: Tensor, paddings: Tensor) -> Tensor:
        return functions.mirror_pad(input_x, paddings, self.mode)


class Padding(Primitive):
    """The class form of `ops.padding`."""

    def __init__(self, pad_dim_size: int = 8) -> None:
        self.pad_dim_size = check.positive_int(self.name, "pad_dim_size", pad_dim_size)

    def __call__(self, x: Tensor) -> Tensor:
        return functions.padding(x, self.pad_dim_size)
