"""Sampling at points and in boxes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from mindspore._arguments import needs_tensors, plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation, pullbacks, random, regions, views, warping


class _Sampling(Primitive):
    _rank: ClassVar[int] = 2

    def __init__(
        self, interpolation_mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool = False
    ) -> None:
        self.interpolation_mode = check.choice(
            self.name, "interpolation_mode", interpolation_mode, warping.INTERPOLATIONS
        )
        self.padding_mode = check.choice(self.name, "padding_mode", padding_mode, warping.PADDINGS)
        self.align_corners = check.boolean(self.name, "align_corners", align_corners)

    def _arguments(self, input_x: Tensor, grid: Tensor) -> tuple[Tensor, Tensor, str, str, bool]:
        check.rank(self.name, "input_x", views.require_tensor(self.name, "input_x", input_x).shape, self._rank + 2)
        return input_x, grid, self.interpolation_mode, self.padding_mode, self.align_corners


class GridSampler2D(_Sampling):
    """Interpolates images at the points of `grid`, whose last axis holds x and y between -1 and 1."""

    def __call__(self, input_x: Tensor, grid: Tensor) -> Tensor:
        return warping.grid_sample(*self._arguments(input_x, grid))


class GridSampler3D(GridSampler2D):
    """Interpolates volumes at the points of `grid`, whose last axis holds x, y and z between -1 and 1."""

    _rank = 3


class _Affine(Primitive):
    def __init__(self, align_corners: bool = False) -> None:
        self.align_corners = check.boolean(self.name, "align_corners", align_corners)


class AffineGrid(_Affine):
    """Returns the sampling grid that maps an output of the whole shape `output_size` through the matrices `theta`."""

    def __call__(self, theta: Tensor, output_size: Any) -> Tensor:
        return warping.affine_grid(theta, plain(output_size), self.align_corners)


class _Aligning(Primitive):
    def __init__(
        self, pooled_height: int, pooled_width: int, spatial_scale: float, sample_num: int = 2, roi_end_mode: int = 1
    ) -> None:
        self.pooled_height = check.positive_int(self.name, "pooled_height", pooled_height)
        self.pooled_width = check.positive_int(self.name, "pooled_width", pooled_width)
        self.spatial_scale = check.number(self.name, "spatial_scale", spatial_scale)
        self.sample_num = check.integer(self.name, "sample_num", sample_num)
        self.roi_end_mode = check.integer(self.name, "roi_end_mode", roi_end_mode)
        check.number(self.name, "roi_end_mode", roi_end_mode, 0, 1)
        self._settings = (self.pooled_height, self.pooled_width), self.spatial_scale, self.sample_num, self.roi_end_mode


class ROIAlign(_Aligning):
    """Cuts each box (image, x1, y1, x2, y2) into bins, and averages `sample_num` by `sample_num` points in each."""

    def __call__(self, features: Tensor, rois: Tensor) -> Tensor:
        dtype = views.require_tensor(self.name, "features", features).dtype
        return regions.roi_align(features, rois, *regions.roi_settings(rois, dtype, *self._settings))


class _PositionSensitive(Primitive):
    def __init__(self, spatial_scale: float, group_size: int, output_dim: int) -> None:
        self.spatial_scale = check.number(self.name, "spatial_scale", spatial_scale, 0, ends="()")
        self.group_size = check.positive_int(self.name, "group_size", group_size)
        self.output_dim = check.positive_int(self.name, "output_dim", output_dim)
        self._settings = self.spatial_scale, self.group_size, self.output_dim


class PSROIPooling(_PositionSensitive):
    """Cuts each box into `group_size` by `group_size` bins, and averages each over `output_dim` channels of its own."""

    def __call__(self, features: Tensor, rois: Tensor) -> Tensor:
        return regions.ps_roi_pool(features, rois, *self._settings)


class _Cropping(Primitive):
    def __init__(self, method: str = "bilinear", extrapolation_value: float = 0.0) -> None:
        self.method = check.choice(self.name, "method", method, regions.CROP_METHODS)
        self.extrapolation_value = check.number(self.name, "extrapolation_value", extrapolation_value)

    def _settings(self, crop_size: Sequence[int]) -> tuple[tuple[int, ...], str, float]:
        return plain(crop_size), self.method, self.extrapolation_value


class CropAndResize(_Cropping):
    """Samples each box (y1, x1, y2, x2), given as fractions, of channels-last images at `crop_size` points."""

    def __call__(self, x: Tensor, boxes: Tensor, box_index: Tensor, crop_size: Any) -> Tensor:
        return regions.crop_and_resize(x, boxes, box_index, *self._settings(crop_size))


class CropAndResizeGradBoxes(_Cropping):
    """The gradient of the boxes of `CropAndResize`."""

    @needs_tensors
    def __call__(self, grads: Tensor, images: Tensor, boxes: Tensor, box_index: Tensor) -> Tensor:
        source = creation.astype(images, dtypes.widened(boxes.dtype))
        arguments = source, boxes, box_index, *self._settings(grads.shape[1:3])
        return pullbacks.gradients(self.name, regions.crop_and_resize, [grads], arguments, 2)[1]


class CropAndResizeGradImage(_Cropping):
    """The gradient, of dtype `T`, of the images of `CropAndResize`."""

    def __init__(self, T: DType, method: str = "bilinear") -> None:
        super().__init__(method)
        self.T = dtypes.resolve(self.name, "T", T)

    @needs_tensors
    def __call__(self, grads: Tensor, boxes: Tensor, box_index: Tensor, image_size: Any) -> Tensor:
        settings = boxes, box_index, *self._settings(grads.shape[1:3])
        result = pullbacks.adjoint(self.name, regions.crop_and_resize, grads, plain(image_size), settings)
        return creation.astype(result, self.T)


class ExtractGlimpse(Primitive):
    """Returns a window of `size` around one point of each channels-last image, with noise outside the image."""

    def __init__(
        self, centered: bool = True, normalized: bool = True, uniform_noise: bool = True, noise: str = "uniform"
    ) -> None:
        self.centered = check.boolean(self.name, "centered", centered)
        self.normalized = check.boolean(self.name, "normalized", normalized)
        self.noise = check.choice(self.name, "noise", noise, ("uniform", "gaussian", "zero"))
        self.uniform_noise = check.boolean(self.name, "uniform_noise", uniform_noise)
        if uniform_noise and self.noise != "uniform":
            raise ValueError(f"For '{self.name}', 'noise' must be 'uniform' with 'uniform_noise', but got {noise!r}.")

    def __call__(self, x: Tensor, size: Any, offsets: Tensor) -> Tensor:
        settings = plain(size), self.centered, self.normalized, self.noise
        return regions.extract_glimpse(x, offsets, random.default.next_key(), *settings)
