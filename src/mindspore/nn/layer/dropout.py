"""Dropout layers."""

from __future__ import annotations

from typing import ClassVar

from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import dropouts, random


class Dropout(Cell):
    """In training, zeroes elements with probability `p` and scales the rest up. Without `p`, it keeps `keep_prob`."""

    def __init__(self, keep_prob: float = 0.5, p: float | None = None, dtype: DType = dtypes.float32) -> None:
        super().__init__()
        self.keep_prob = check.number("Dropout", "keep_prob", keep_prob, 0, 1, "(]") if p is None else keep_prob
        self.p = None if p is None else check.number("Dropout", "p", p, 0, 1, "[)")

    def construct(self, x: Tensor) -> Tensor:
        share = 1 - self.keep_prob if self.p is None else self.p
        return random.dropout(x, share) if self.training and share else x

    def extend_repr(self) -> str:
        return f"keep_prob={self.keep_prob}" if self.p is None else f"p={self.p}"


class _ChannelDropout(Cell):
    _rank: ClassVar[int]

    def __init__(self, p: float = 0.5) -> None:
        super().__init__()
        self.p = check.number(type(self).__name__, "p", p, 0, 1)

    def construct(self, x: Tensor) -> Tensor:
        return dropouts.channel_dropout(type(self).__name__, self._rank, x, self.p, self.training)


class Dropout1d(_ChannelDropout):
    """In training, zeroes whole channels of sequences with probability `p` and scales the rest up."""

    _rank = 1


class Dropout2d(_ChannelDropout):
    """In training, zeroes whole channels of images with probability `p` and scales the rest up."""

    _rank = 2


class Dropout3d(_ChannelDropout):
    """In training, zeroes whole channels of volumes with probability `p` and scales the rest up."""

    _rank = 3
