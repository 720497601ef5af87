"""Resizing."""

from __future__ import annotations

from typing import Any, ClassVar

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops._network import channel_axis
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.shapes import Shape
from sporeling.lib import creation, resizing, views


class _Resizing(Primitive):
    """Resizes by `_kernel`. Without either flag, the first cells of the input and the output coincide."""

    _kernel: ClassVar[str] = "linear"
    _rank: ClassVar[int] = 2
    _first_axis = 2

    def __init__(self, align_corners: bool = False, half_pixel_centers: bool = False) -> None:
        self._aligned = resizing.alignment(self.name, align_corners, half_pixel_centers)
        self.align_corners, self.half_pixel_centers = align_corners, half_pixel_centers

    def _size(self, size: Any) -> Shape:
        counts = check.integers(self.name, "size", plain(size), 1)
        if len(counts) != self._rank:
            raise ValueError(f"For '{self.name}', 'size' must have {self._rank} entries, but got {counts}.")
        return counts

    def _settings(self, size: Any, scales: Any = None) -> tuple[Any, ...]:
        return self._size(size), self._kernel, self._aligned, self.name, scales, self._first_axis


class _Sized(_Resizing):
    def __init__(self, size: Any, align_corners: bool = False, half_pixel_centers: bool = False) -> None:
        super().__init__(align_corners, half_pixel_centers)
        self.size = self._size(size)

    def __call__(self, input_x: Tensor) -> Tensor:
        return resizing.resize(input_x, *self._settings(self.size))


class _Unsized(_Resizing):
    def __call__(self, image: Tensor, size: Any) -> Tensor:
        return resizing.resize(image, *self._settings(size))


class ResizeBilinear(_Sized):
    """Resizes images to a fixed `size` by linear interpolation."""


class ResizeNearestNeighbor(_Sized):
    """Resizes images to a fixed `size` by copying cells."""

    _kernel = "nearest"


class ResizeBilinearV2(_Unsized):
    """Resizes images by linear interpolation."""


class ResizeBicubic(_Unsized):
    """Resizes images by cubic interpolation."""

    _kernel = "tabled_cubic"


class _Nearest(_Resizing):
    _kernel = "nearest"

    def __init__(
        self, align_corners: bool = False, half_pixel_centers: bool = False, data_format: str = "NCHW"
    ) -> None:
        super().__init__(align_corners, half_pixel_centers)
        self._first_axis, self.data_format = 2 if channel_axis(self.name, data_format) == 1 else 1, data_format


class ResizeNearestNeighborV2(_Nearest, _Unsized):
    """Resizes images by copying cells."""


class ResizeArea(_Resizing):
    """Resizes channels-last images to float32, by averaging over the area that each result covers."""

    _kernel, _first_axis = "area", 1

    def __init__(self, align_corners: bool = False) -> None:
        super().__init__(align_corners)

    def __call__(self, images: Tensor, size: Any) -> Tensor:
        wide = creation.astype(views.require_tensor(self.name, "images", images), dtypes.widened(images.dtype))
        return creation.astype(resizing.resize(wide, *self._settings(size)), dtypes.float32)


class _Transformed(_Resizing):
    _rank = 1

    def __init__(self, coordinate_transformation_mode: str = "align_corners") -> None:
        self.coordinate_transformation_mode = self._aligned = check.choice(
            self.name, "coordinate_transformation_mode", coordinate_transformation_mode, resizing.ALIGNMENTS
        )

    def _settings(self, size: Any, scales: Any = None) -> tuple[Any, ...]:
        counts = self._size(size)
        # Compat: a single result is the first cell, not the centre.
        return counts, self._kernel, "asymmetric" if counts == (1,) else self._aligned, self.name


class ResizeLinear1D(_Transformed):
    """Resizes sequences by linear interpolation."""

    def __call__(self, x: Tensor, size: Any) -> Tensor:
        return resizing.resize(x, *self._settings(size))


class _AnyKernel(_Transformed):
    _rank = 2

    def __init__(self, coordinate_transformation_mode: str = "half_pixel", mode: str = "nearest") -> None:
        super().__init__(coordinate_transformation_mode)
        self.mode = check.choice(self.name, "mode", mode, ("nearest", "linear", "cubic"))

    def _settings(self, size: Any, scales: Any = None) -> tuple[Any, ...]:
        aligned = "asymmetric" if self.mode == "nearest" else self._aligned
        return self._size(plain(size)[2:]), self.mode, aligned, self.name


class ResizeV2(_AnyKernel):
    """Resizes images to the whole shape `sizes`. `roi` and `scales` are reserved, and do not count."""

    def __call__(self, x: Tensor, roi: Tensor, scales: Tensor, sizes: Any) -> Tensor:
        return resizing.resize(x, *self._settings(sizes))


class _Upsampling(_Resizing):
    """Takes `output_size` or `scales` in the call, or as MindSpore 2.0 does in the constructor."""

    def __init__(self, output_size: Any = None, scales: Any = None, align_corners: bool = False) -> None:
        if isinstance(output_size, bool):
            output_size, align_corners = None, output_size
        self.output_size, self.scales = output_size, scales
        self.align_corners = check.boolean(self.name, "align_corners", align_corners)

    def _scaled(self, shape: Shape, output_size: Any, scales: Any, align_corners: bool = False) -> tuple[Any, ...]:
        check.rank(self.name, "x", shape, self._rank + 2)
        size = plain(self.output_size if output_size is None else output_size) or None
        factors = plain(self.scales if scales is None else scales) or None
        counts, factors = resizing.output_size(self.name, shape[2:], size, factors)
        corners = "align_corners" if self.align_corners or align_corners else "half_pixel"
        return counts, self._kernel, "asymmetric" if self._kernel == "nearest" else corners, self.name, factors


class _Upsample(_Upsampling):
    def __call__(self, x: Tensor, output_size: Any = None, scales: Any = None, align_corners: bool = False) -> Tensor:
        shape = views.require_tensor(self.name, "x", x).shape
        return resizing.resize(x, *self._scaled(shape, output_size, scales, align_corners))


class UpsampleNearest1D(_Upsample):
    """Resizes sequences by copying cells."""

    _kernel, _rank = "nearest", 1


class UpsampleNearest2D(_Upsample):
    """Resizes images by copying cells."""

    _kernel = "nearest"


class UpsampleNearest3D(_Upsample):
    """Resizes volumes by copying cells."""

    _kernel, _rank = "nearest", 3


class UpsampleLinear1D(_Upsample):
    """Resizes sequences by linear interpolation."""

    _rank = 1


class UpsampleBilinear2D(_Upsample):
    """Resizes images by linear interpolation."""


class UpsampleTrilinear3D(_Upsample):
    """Resizes volumes by linear interpolation."""

    _rank = 3


class _Filtering(Primitive):
    def __init__(self, kernel_type: str = "lanczos3", antialias: bool = True) -> None:
        self.kernel_type = check.choice(self.name, "kernel_type", kernel_type, resizing.FILTER_NAMES)
        self.antialias = check.boolean(self.name, "antialias", antialias)

    def _settings(self, size: Any, scale: Any, translation: Any) -> tuple[Any, ...]:
        return plain(size), plain(scale), plain(translation), self.kernel_type, self.antialias


class ScaleAndTranslate(_Filtering):
    """Magnifies and then shifts channels-last images, and returns the float32 window of `size`."""

    def __call__(self, images: Tensor, size: Any, scale: Any, translation: Any) -> Tensor:
        return resizing.scale_and_translate(images, *self._settings(size, scale, translation))
