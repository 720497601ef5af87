"""Moving blocks of neighbouring cells between the spatial axes and the channels or the batch."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.ops.functions import shape as functions
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import (
    blocks,
)


class BatchToSpaceNDV2(Primitive):
    """The class form of `ops.batch_to_space_nd`."""

    __call__ = staticmethod(functions.batch_to_space_nd)


class _Blocked(Primitive):
    def __init__(self, block_size: int) -> None:
        self.block_size = check.integer(self.name, "block_size", block_size, 2)


class DepthToSpace(_Blocked):
    """Turns shape (N, r * r * C, H, W) into (N, C, H * r, W * r); each cell of a block has a run of channels."""

    def __call__(self, x: Tensor) -> Tensor:
        return blocks.depth_to_space(x, self.block_size, False, self.name)


class SpaceToDepth(_Blocked):
    """Undoes `DepthToSpace`."""

    def __call__(self, x: Tensor) -> Tensor:
        return blocks.space_to_depth(x, self.block_size, False, self.name)


class SpaceToBatchND(Primitive):
    """The class form of `ops.space_to_batch_nd`."""

    def __init__(self, block_shape: int | Sequence[int], paddings: Sequence[Sequence[int]]) -> None:
        self.block_shape, self.paddings = blocks.block_margins(self.name, block_shape, paddings)

    def __call__(self, input_x: Tensor) -> Tensor:
        return blocks.space_to_batch(input_x, self.block_shape, self.paddings)


class BatchToSpaceND(Primitive):
    """The class form of `ops.batch_to_space_nd`."""

    def __init__(self, block_shape: int | Sequence[int], crops: Sequence[Sequence[int]]) -> None:
        self.block_shape, self.crops = blocks.block_margins(self.name, block_shape, crops)

    def __call__(self, input_x: Tensor) -> Tensor:
        return blocks.batch_to_space(input_x, self.block_shape, self.crops)


class SpaceToBatch(SpaceToBatchND):
    """`SpaceToBatchND` with a square block."""

    def __init__(self, block_size: int, paddings: Sequence[Sequence[int]]) -> None:
        self.block_size = check.integer(self.name, "block_size", block_size, 2)
        super().__init__((block_size, block_size), paddings)


class BatchToSpace(BatchToSpaceND):
    """`BatchToSpaceND` with a square block."""

    def __init__(self, block_size: int, crops: Sequence[Sequence[int]]) -> None:
        self.block_size = check.integer(self.name, "block_size", block_size, 2)
        super().__init__((block_size, block_size), crops)


class ChannelShuffle(Primitive):
    """The class form of `ops.channel_shuffle`."""

    def __init__(self, group: int) -> None:
        self.group = check.positive_int(self.name, "group", group)

    def __call__(self, x: Tensor) -> Tensor:
        return blocks.channel_shuffle(x, self.group)
