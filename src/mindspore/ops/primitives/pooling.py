"""Pooling and unpooling."""

from __future__ import annotations

from typing import ClassVar

from mindspore._arguments import plain, renamed
from mindspore.common.tensor import Tensor
from mindspore.ops import _windows
from mindspore.ops._windows import Ints, Sizes
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import geometry, pooling, views
from sporeling.lib.geometry import Geometry


class _Pool(Primitive):
    """A pool over a batched input. Its kernel size and strides have entries for the batch and channel axes too."""

    def _configure(self, windows: Geometry, pad_mode: str, data_format: str) -> None:
        self._geometry = windows
        self.kernel_size, self.strides = (1, 1, *windows.kernel), (1, 1, *windows.stride)
        self.pad_mode, self.data_format = pad_mode.upper(), data_format

    def _batched(self, x: Tensor) -> Tensor:
        check.rank(self.name, "x", views.require_tensor(self.name, "x", x).shape, self._geometry.rank + 2)
        return x


class _Unpadded(_Pool):
    """A 2-D pool with "valid" or "same" padding."""

    @renamed(ksize="kernel_size", padding="pad_mode")
    def __init__(
        self, kernel_size: Ints = 1, strides: Ints = 1, pad_mode: str = "valid", data_format: str = "NCHW"
    ) -> None:
        check.choice(self.name, "pad_mode", pad_mode, ("valid", "same"))
        check.integers(self.name, "strides", strides, 1)
        windows = geometry.sliding(self.name, 2, kernel_size, strides, pad_mode, data_format=data_format)
        self._configure(windows, pad_mode, data_format)


class MaxPool(_Unpadded):
    """Takes the maximum of each 2-D window."""

    def __call__(self, x: Tensor) -> Tensor:
        return pooling.max_pool(self._batched(x), self._geometry)


class MaxPoolV1(MaxPool):
    """Another name for `MaxPool`."""


class MaxPoolWithArgmax(_Unpadded):
    """Takes the maximum of each 2-D window, and its int32 position in the flattened sample."""

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return pooling.max_pool_with_indices(self._batched(x), self._geometry, dtypes.int32, per_sample=True)


class AvgPool(_Unpadded):
    """Takes the mean of each 2-D window. Padding does not count."""

    def __call__(self, x: Tensor) -> Tensor:
        return pooling.avg_pool(self._batched(x), self._geometry, False)


class AvgPoolV1(AvgPool):
    """Another name for `AvgPool`."""


class _Volumetric(_Pool):
    def __init__(
        self,
        kernel_size: Ints = 1,
        strides: Ints = 1,
        pad_mode: str = "VALID",
        pad_list: Ints = 0,
        ceil_mode: bool | None = None,
        data_format: str = "NCDHW",
    ) -> None:
        mode = "pad" if pad_mode == "CALCULATED" else pad_mode
        if ceil_mode and str(mode).lower() != "pad":
            raise ValueError(f"For '{self.name}', 'ceil_mode' needs 'pad_mode' to be 'pad', but got {pad_mode!r}.")
        windows = geometry.sliding(
            self.name, 3, kernel_size, strides, mode, pad_list, 1, ceil_mode or False, data_format
        )
        self._configure(windows, pad_mode, data_format)
        self.pad_list, self.ceil_mode = pad_list, ceil_mode


class MaxPool3D(_Volumetric):
    """Takes the maximum of each 3-D window. `pad_list` gives the padding before and after each axis."""

    def __call__(self, x: Tensor) -> Tensor:
        return pooling.max_pool(self._batched(x), self._geometry)


class _Averaging(_Pool):
    def __init__(
        self,
        kernel_size: Ints = 1,
        strides: Ints = 1,
        pad_mode: str = "valid",
        pad: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = 0,
        data_format: str = "NCDHW",
    ) -> None:
        windows = geometry.sliding(self.name, 3, kernel_size, strides, pad_mode, pad, 1, ceil_mode, data_format)
        self._configure(windows, pad_mode, data_format)
        self.pad, self.ceil_mode = pad, ceil_mode
        self.count_include_pad = check.boolean(self.name, "count_include_pad", count_include_pad)
        self.divisor_override = _windows.divisor(self.name, divisor_override) or 0


class AvgPool3D(_Averaging):
    """Takes the mean of each 3-D window."""

    def __call__(self, x: Tensor) -> Tensor:
        return pooling.avg_pool(self._batched(x), self._geometry, self.count_include_pad, self.divisor_override)


class _Indexed(_Pool):
    """A padded, dilated max pool that works with positions in the flattened plane."""

    _rank: ClassVar[int] = 2

    def __init__(
        self,
        kernel_size: Ints,
        strides: Ints | None = None,
        pads: Ints = 0,
        dilation: Ints = 1,
        ceil_mode: bool = False,
        argmax_type: DType = dtypes.int64,
    ) -> None:
        self._configure(
            _windows.padded_pool(self.name, self._rank, kernel_size, strides, pads, dilation, ceil_mode), "pad", "NCHW"
        )
        self.pads, self.dilation, self.ceil_mode = pads, dilation, ceil_mode
        self.argmax_type = dtypes.resolve(self.name, "argmax_type", argmax_type)
        check.dtype(self.name, "argmax_type", self.argmax_type, dtypes.INDICES)


class MaxPoolWithArgmaxV2(_Indexed):
    """Takes the maximum of each 2-D window, and its position in the flattened plane."""

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return pooling.max_pool_with_indices(self._batched(x), self._geometry, self.argmax_type)


class _IndexedVolume(_Indexed):
    _rank = 3

    def __init__(
        self,
        ksize: Ints,
        strides: Ints,
        pads: Ints,
        dilation: Ints = (1, 1, 1),
        ceil_mode: bool = False,
        data_format: str = "NCDHW",
        argmax_type: DType = dtypes.int64,
    ) -> None:
        super().__init__(ksize, strides, pads, dilation, ceil_mode, argmax_type)
        self.ksize, self.data_format = ksize, check.choice(self.name, "data_format", data_format, ["NCDHW"])


class MaxPool3DWithArgmax(_IndexedVolume):
    """Takes the maximum of each 3-D window, and its position in the flattened volume."""

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return pooling.max_pool_with_indices(self._batched(x), self._geometry, self.argmax_type)


class _Adaptive(Primitive):
    _rank: ClassVar[int] = 2

    def __init__(self, output_size: Sizes) -> None:
        self.output_size = output_size
        self._geometry = geometry.adaptive(self.name, self._rank, output_size)


class AdaptiveAvgPool2D(_Adaptive):
    """Averages over 2-D windows that give `output_size` results. None keeps an axis as it is."""

    def __call__(self, input: Tensor) -> Tensor:
        return pooling.avg_pool(input, self._geometry)


class AdaptiveAvgPool3D(AdaptiveAvgPool2D):
    """Averages over 3-D windows that give `output_size` results. None keeps an axis as it is."""

    _rank = 3


class AdaptiveMaxPool2D(_Adaptive):
    """Takes the maxima of 2-D windows that give `output_size` results, and their int64 positions."""

    def __call__(self, input: Tensor) -> tuple[Tensor, Tensor]:
        return pooling.max_pool_with_indices(input, self._geometry)


class AdaptiveMaxPool3D(Primitive):
    """Takes the maxima of 3-D windows that give `output_size` results, and their int32 positions."""

    def __call__(self, x: Tensor, output_size: Tensor | Sizes) -> tuple[Tensor, Tensor]:
        return pooling.max_pool_with_indices(x, geometry.adaptive(self.name, 3, plain(output_size)), dtypes.int32)


class _Unpool(Primitive):
    _rank: ClassVar[int] = 2

    def __init__(
        self, ksize: Ints, strides: Ints = 0, pads: Ints = 0, output_shape: Ints = (), data_format: str | None = None
    ) -> None:
        self._geometry = _windows.unpool_geometry(self.name, self._rank, ksize, strides, pads, data_format)
        self.ksize, self.strides, self.pads = ksize, strides, pads
        self.output_shape = check.integers(self.name, "output_shape", output_shape, 1)
        self.data_format = data_format or "NC" + "DHW"[-self._rank :]


class MaxUnpool2D(_Unpool):
    """Puts values back where a 2-D max pool found them, among zeros."""

    def __call__(self, x: Tensor, argmax: Tensor) -> Tensor:
        return pooling.max_unpool(x, argmax, self._geometry, self.output_shape)


class MaxUnpool3D(MaxUnpool2D):
    """Puts values back where a 3-D max pool found them, among zeros."""

    _rank = 3
