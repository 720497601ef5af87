"""Resizing and sampling."""

from __future__ import annotations

from typing import Any

from mindspore._arguments import plain, renamed
from mindspore.common.tensor import Tensor
from sporeling.base import check
from sporeling.lib import resizing, views
from sporeling.runtime.composite import fused


@renamed(x="input")
@fused
def interpolate(
    input: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: Any = None,
    align_corners: Any = None,
    recompute_scale_factor: Any = None,
    *,
    roi: Any = None,
    scales: Any = None,
    sizes: Any = None,
    coordinate_transformation_mode: str | None = None,
) -> Tensor:
    """Resize the axes after the second to `size`, or by `scale_factor`. The `mode` is "nearest" by default.

    The form of MindSpore 1.x, `interpolate(x, roi, scales, sizes, coordinate_transformation_mode, mode)`, works too.
    """
    if isinstance(align_corners, str) or not isinstance(mode, str | None):
        old_mode, old_sizes = (mode, sizes) if isinstance(mode, str) else (recompute_scale_factor, mode)
        return _interpolate_by_transformation(
            input, scale_factor, old_sizes, align_corners or coordinate_transformation_mode, old_mode
        )
    if sizes is not None or scales is not None:
        return _interpolate_by_transformation(input, scales, sizes, coordinate_transformation_mode, mode)
    kind = "nearest" if mode is None else mode
    return resizing.interpolate(input, plain(size), plain(scale_factor), kind, align_corners, recompute_scale_factor)


def _interpolate_by_transformation(x: Tensor, scales: Any, sizes: Any, alignment: str | None, mode: Any) -> Tensor:
    op = "interpolate"
    check.choice(op, "mode", mode or "linear", ("linear", "bilinear"))
    aligned = check.choice(op, "coordinate_transformation_mode", alignment or "align_corners", resizing.ALIGNMENTS)
    extents = views.require_tensor(op, "x", x).shape[2:]
    counts, _ = resizing.output_size(op, extents, plain(sizes), None if scales is None else plain(scales)[2:])
    return resizing.resize(x, counts, "linear", aligned, op)


upsample = interpolate
