"""Layers that resize images or move their cells between channels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore._aliases import also_at
from mindspore._arguments import plain, renamed
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.ops.primitives.patches import ExtractImagePatches
from sporeling.base import check
from sporeling.lib import blocks, resizing, views

also_at(__name__, "mindspore.nn.layer", "channel_shuffle")


class Upsample(Cell):
    """Resizes the axes after the second to `size`, or by `scale_factor`."""

    def __init__(
        self,
        size: int | Sequence[int] | None = None,
        scale_factor: float | Sequence[float] | None = None,
        mode: str = "nearest",
        align_corners: bool | None = None,
        recompute_scale_factor: bool | None = None,
    ) -> None:
        super().__init__()
        self.size, self.scale_factor, self.mode = plain(size), scale_factor, mode
        self.align_corners, self.recompute_scale_factor = align_corners, recompute_scale_factor

    @renamed(input="x")
    def construct(self, x: Tensor) -> Tensor:
        settings = self.mode, self.align_corners, self.recompute_scale_factor
        return resizing.interpolate(x, self.size, self.scale_factor, *settings)


class ResizeBilinear(Cell):
    """Resizes images by linear interpolation, to the size or by the factor that the call gives."""

    def __init__(self, half_pixel_centers: bool = False) -> None:
        super().__init__()
        self.half_pixel_centers = check.boolean("ResizeBilinear", "half_pixel_centers", half_pixel_centers)

    def construct(self, x: Tensor, size: Any = None, scale_factor: Any = None, align_corners: bool = False) -> Tensor:
        op = "ResizeBilinear"
        check.rank(op, "x", views.require_tensor(op, "x", x).shape, 4)
        if (size is None) == (scale_factor is None):
            state = "none" if size is None else "not none"
            raise ValueError(f"For '{op}', exactly one must be given, but got 'size' and 'scale' both {state}.")
        counts, _ = resizing.output_size(op, x.shape[2:], plain(size), plain(scale_factor))
        return resizing.resize(x, counts, "linear", resizing.alignment(op, align_corners, self.half_pixel_centers), op)


class PixelShuffle(Cell):
    """Spreads each group of `upscale_factor ** 2` channels over a square of pixels."""

    def __init__(self, upscale_factor: int) -> None:
        super().__init__()
        self.upscale_factor = check.positive_int("PixelShuffle", "upscale_factor", upscale_factor)

    def construct(self, input: Tensor) -> Tensor:
        return blocks.pixel_shuffle(input, self.upscale_factor)


class PixelUnshuffle(Cell):
    """Undoes `PixelShuffle`."""

    def __init__(self, downscale_factor: int) -> None:
        super().__init__()
        self.downscale_factor = check.positive_int("PixelUnshuffle", "downscale_factor", downscale_factor)

    def construct(self, input: Tensor) -> Tensor:
        return blocks.pixel_unshuffle(input, self.downscale_factor)


class ChannelShuffle(Cell):
    """Interleaves the channels of `groups` groups."""

    def __init__(self, groups: int) -> None:
        super().__init__()
        self.groups = check.positive_int("ChannelShuffle", "groups", groups)

    def construct(self, x: Tensor) -> Tensor:
        return blocks.channel_shuffle(x, self.groups)


class Unfold(Cell):
    """Moves each window of an image into the channels. The sizes are given as (1, rows, columns, 1)."""

    def __init__(
        self, ksizes: Sequence[int], strides: Sequence[int], rates: Sequence[int], padding: str = "valid"
    ) -> None:
        super().__init__()
        self.extract_image_patches = ExtractImagePatches(ksizes, strides, rates, padding)

    def construct(self, input_x: Tensor) -> Tensor:
        return self.extract_image_patches(input_x)
