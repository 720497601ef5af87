"""Gradients of operators that sample images or pool them unevenly."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from mindspore._arguments import needs_tensors, plain, renamed
from mindspore.common.tensor import Tensor
from mindspore.ops._windows import Ints
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.fractional import _Framed
from mindspore.ops.primitives.patches import _Deforming, _Morphological
from mindspore.ops.primitives.warping import _Affine, _Aligning, _PositionSensitive, _Sampling
from sporeling.base import check, dtypes
from sporeling.lib import creation, fractional, patches, pooling, pullbacks, regions, warping


class GridSampler2DGrad(_Sampling):
    """The gradients of the input and the grid of `GridSampler2D`. `output_mask` is a hint: both are computed."""

    def __init__(
        self,
        interpolation_mode: str = "bilinear",
        padding_mode: str = "zeros",
        align_corners: bool = False,
        output_mask: Sequence[int] = (1, 1),
    ) -> None:
        super().__init__(interpolation_mode, padding_mode, align_corners)
        self.output_mask = output_mask

    def __call__(self, grad: Tensor, input_x: Tensor, grid: Tensor) -> tuple[Tensor, ...]:
        return tuple(pullbacks.gradients(self.name, warping.grid_sample, [grad], self._arguments(input_x, grid), 2))


class GridSampler3DGrad(GridSampler2DGrad):
    """The gradients of the input and the grid of `GridSampler3D`."""

    _rank = 3


class AffineGridGrad(_Affine):
    """The gradient of `AffineGrid`."""

    def __call__(self, y_grad: Tensor, x_size: Any) -> Tensor:
        shape, settings = (len(y_grad), y_grad.shape[-1], y_grad.shape[-1] + 1), (plain(x_size), self.align_corners)
        return pullbacks.adjoint(self.name, warping.affine_grid, y_grad, shape, settings)


class ROIAlignGrad(_Aligning):
    """The gradient of `ROIAlign`, for features of the shape `xdiff_shape`."""

    @needs_tensors
    def __call__(self, ydiff: Tensor, rois: Tensor, xdiff_shape: Any) -> Tensor:
        settings = rois, *regions.roi_settings(rois, ydiff.dtype, *self._settings)
        return pullbacks.adjoint(self.name, regions.roi_align, ydiff, plain(xdiff_shape), settings)


class PSROIPoolingGrad(_PositionSensitive):
    """The gradient of `PSROIPooling`, for features of the spatial shape `input_size`."""

    def __init__(self, input_size: Ints, spatial_scale: float, group_size: int, output_dim: int) -> None:
        super().__init__(spatial_scale, group_size, output_dim)
        self.input_size = check.per_axis(self.name, "input_size", input_size, 2)

    def __call__(self, x: Tensor, rois: Tensor) -> Tensor:
        batch = len(check.instance(self.name, "rois", rois, Tensor))
        shape = (batch, self.output_dim * self.group_size**2, *self.input_size)
        return pullbacks.adjoint(self.name, regions.ps_roi_pool, x, shape, (rois, *self._settings))


class DeformableOffsetsGrad(_Deforming):
    """The gradients of the input and the offsets of `DeformableOffsets`."""

    @renamed(kernel_size="ksize")
    def __init__(
        self,
        strides: Ints,
        pads: Ints,
        ksize: Ints,
        dilations: Ints = (1, 1, 1, 1),
        data_format: str = "NCHW",
        deformable_groups: int = 1,
        modulated: bool = True,
    ) -> None:
        super().__init__(strides, pads, ksize, dilations, data_format, deformable_groups, modulated)

    @needs_tensors
    def __call__(self, out_backprop: Tensor, input: Tensor, offsets: Tensor) -> tuple[Tensor, ...]:
        windows, *settings = self._settings
        arguments = input, offsets, warping.cut_to(windows, input.shape, offsets.shape), *settings
        return tuple(pullbacks.gradients(self.name, warping.deformable_offsets, [out_backprop], arguments, 2))


class Dilation2DBackpropInput(_Morphological):
    """The gradient of the input of `Dilation2D`."""

    _count: ClassVar[int] = 1

    def __call__(self, x: Tensor, filter: Tensor, out_backprop: Tensor) -> Tensor:
        arguments = x, filter, self._fitted(filter)
        return pullbacks.gradients(self.name, patches.dilation2d, [out_backprop], arguments, self._count)[-1]


class Dilation2DBackpropFilter(Dilation2DBackpropInput):
    """The gradient of the filter of `Dilation2D`."""

    _count = 2


class _FractionalGradient(Primitive):
    def __init__(self, overlapping: bool = False) -> None:
        self.overlapping = check.boolean(self.name, "overlapping", overlapping)

    def _settings(self, kind: str, *cuts: Tensor) -> tuple[Any, ...]:
        return cuts, tuple([int(np.diff(plain(edges)).max()) for edges in cuts]), self.overlapping, kind, self.name


class FractionalMaxPoolGrad(_FractionalGradient):
    """The gradient of `FractionalMaxPool`, from the cuts that it returned."""

    def __call__(
        self,
        orig_input: Tensor,
        orig_output: Tensor,
        out_backprop: Tensor,
        row_pooling_sequence: Tensor,
        col_pooling_sequence: Tensor,
    ) -> Tensor:
        settings = self._settings("max", row_pooling_sequence, col_pooling_sequence)
        return pullbacks.gradient(self.name, fractional.pool_between, out_backprop, orig_input, *settings)


class FractionalAvgPoolGrad(_FractionalGradient):
    """The gradient of `FractionalAvgPool`, from the cuts that it returned."""

    @needs_tensors
    def __call__(
        self,
        orig_input_tensor_shape: Any,
        out_backprop: Tensor,
        row_pooling_sequence: Tensor,
        col_pooling_sequence: Tensor,
    ) -> Tensor:
        settings = self._settings("mean", row_pooling_sequence, col_pooling_sequence)
        grad = out_backprop if out_backprop.dtype.is_float else creation.astype(out_backprop, dtypes.float64)
        result = pullbacks.adjoint(self.name, fractional.pool_between, grad, plain(orig_input_tensor_shape), settings)
        return creation.astype(result, out_backprop.dtype)


class FractionalMaxPoolGradWithFixedKsize(_Framed):
    """The gradient of `FractionalMaxPoolWithFixedKsize`, from the positions that it returned."""

    @needs_tensors
    def __call__(self, origin_input: Tensor, out_backprop: Tensor, argmax: Tensor) -> Tensor:
        return pooling.add_at_indices(out_backprop, argmax, origin_input.shape, self._frame, self._rank)


class FractionalMaxPool3DGradWithFixedKsize(FractionalMaxPoolGradWithFixedKsize):
    """The gradient of `FractionalMaxPool3DWithFixedKsize`, from the positions that it returned."""

    _rank = 3


class PsROIPoolingGrad(_PositionSensitive):
    """The gradient of `_inner_ops.PsROIPooling`."""

    def __init__(
        self,
        batch_size: int,
        channels: int,
        height: int,
        width: int,
        num_rois: int,
        pooled_height: int,
        pooled_width: int,
        spatial_scale: float,
        out_dim: int,
    ) -> None:
        super().__init__(spatial_scale, pooled_height, out_dim)
        check.shape(self.name, "the pooled size", (pooled_height, pooled_width), (pooled_height, pooled_height))
        self.input_shape = check.integers(self.name, "the input's shape", (batch_size, channels, height, width), 1)

    def __call__(self, ydiff: Tensor, rois: Tensor, mapping_channel: Tensor) -> Tensor:
        settings = rois, *self._settings
        return pullbacks.adjoint(self.name, regions.ps_roi_pool_of_pixels, ydiff, self.input_shape, settings)
