"""Image operators that public ones have replaced."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives import resizing, warping
from sporeling.base import check, dtypes
from sporeling.lib import creation, regions, views


class DynamicResizeNearestNeighbor(Primitive):
    """`ResizeNearestNeighbor`, which takes the size with each call."""

    def __init__(self, align_corners: bool = False) -> None:
        self.align_corners = check.boolean(self.name, "align_corners", align_corners)

    def __call__(self, input_x: Tensor, size: Sequence[int] | Tensor) -> Tensor:
        return resizing.ResizeNearestNeighbor(plain(size), self.align_corners)(input_x)


class PsROIPooling(warping._PositionSensitive):
    """`PSROIPooling` with a row for each box, as in R-FCN. Also returns the channel that each result was read from."""

    def __init__(
        self, pooled_height: int, pooled_width: int, num_rois: int, spatial_scale: float, out_dim: int, group_size: int
    ) -> None:
        super().__init__(spatial_scale, group_size, out_dim)
        check.shape(self.name, "the pooled size", (pooled_height, pooled_width), (group_size, group_size))
        self.num_rois = check.integer(self.name, "num_rois", num_rois, 0)

    def __call__(self, features: Tensor, rois: Tensor) -> tuple[Tensor, Tensor]:
        pooled = regions.ps_roi_pool_of_pixels(features, rois, *self._settings)
        channels: Tensor = creation.iota(features.shape, 1, dtypes.int32)
        return pooled, views.broadcast_to(channels.reshaped(pooled.shape[1:]), pooled.shape)
