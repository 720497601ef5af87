"""Pooling and unpooling layers. The stride of a pool is 1 by default, whatever its kernel size."""

from __future__ import annotations

from typing import Any, ClassVar

from mindspore._arguments import plain, renamed
from mindspore._paths import offer
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.ops import _windows
from mindspore.ops._windows import Ints, Sizes
from sporeling.base import check, dtypes
from sporeling.lib import geometry, pooling

__getattr__ = offer(__name__, "mindspore.nn.layer", "mindspore._extended")


class _Pool(Cell):
    _rank: ClassVar[int]

    def __init__(
        self,
        kernel_size: Ints,
        stride: Ints,
        pad_mode: str,
        padding: Ints,
        dilation: Ints,
        ceil_mode: bool,
        data_format: str | None,
    ) -> None:
        super().__init__()
        op = type(self).__name__
        check.integers(op, "stride", stride, 1)
        self._geometry = geometry.sliding(
            op, self._rank, kernel_size, stride, pad_mode, padding, dilation, ceil_mode, data_format
        )
        self.kernel_size, self.stride, self.pad_mode = kernel_size, stride, pad_mode.upper()
        self.padding, self.ceil_mode = padding, ceil_mode

    def extend_repr(self) -> str:
        return f"kernel_size={self.kernel_size}, stride={self.stride}, pad_mode={self.pad_mode}"


class _MaxPool(_Pool):
    """Padding, dilation, `return_indices` and `ceil_mode` need `pad_mode="pad"`."""

    def __init__(
        self,
        kernel_size: Ints = 1,
        stride: Ints = 1,
        pad_mode: str = "valid",
        padding: Ints = 0,
        dilation: Ints = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
        data_format: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, dilation, ceil_mode, data_format)
        op, windows = type(self).__name__, geometry.half_padded(self._geometry)
        self.dilation, self.return_indices = dilation, check.boolean(op, "return_indices", return_indices)
        if self.pad_mode != "PAD" and (return_indices or ceil_mode or max(windows.dilation) > 1):
            raise ValueError(
                f"For '{op}', 'dilation', 'return_indices' and 'ceil_mode' need 'pad_mode' to be 'pad',"
                f" but got {pad_mode!r}."
            )

    @renamed(input="x")
    def construct(self, x: Tensor) -> Any:
        return _windows.max_pool(x, self._geometry, self.return_indices)


class MaxPool1d(_MaxPool):
    """Takes the maximum of each window of a sequence and, with `return_indices`, its position."""

    _rank = 1


class MaxPool2d(_MaxPool):
    """Takes the maximum of each window of an image and, with `return_indices`, its position in the flattened plane."""

    _rank = 2


class MaxPool3d(_MaxPool):
    """Takes the maximum of each window of a volume and, with `return_indices`, its position in the flattened volume."""

    _rank = 3


class _AvgPool(_Pool):
    def __init__(
        self,
        kernel_size: Ints = 1,
        stride: Ints = 1,
        pad_mode: str = "valid",
        padding: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
        data_format: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, 1, ceil_mode, data_format)
        self.count_include_pad = check.boolean(type(self).__name__, "count_include_pad", count_include_pad)
        self.divisor_override = _windows.divisor(type(self).__name__, divisor_override)

    @renamed(input="x")
    def construct(self, x: Tensor) -> Tensor:
        # Compat: "same" padding counts toward the divisor in three dimensions only.
        include = self.count_include_pad and (self.pad_mode != "SAME" or self._rank == 3)
        return pooling.avg_pool(x, self._geometry, include, self.divisor_override)


class AvgPool1d(_AvgPool):
    """Takes the mean of each window of a sequence."""

    _rank = 1


class AvgPool2d(_AvgPool):
    """Takes the mean of each window of an image."""

    _rank = 2


class AvgPool3d(_AvgPool):
    """Takes the mean of each window of a volume."""

    _rank = 3


class _Adaptive(Cell):
    _rank: ClassVar[int]

    def __init__(self, output_size: Sizes) -> None:
        super().__init__()
        self.output_size = output_size
        self._geometry = geometry.adaptive(type(self).__name__, self._rank, output_size)


class _AdaptiveAvgPool(_Adaptive):
    def construct(self, input: Tensor) -> Tensor:
        return pooling.avg_pool(input, self._geometry)


class AdaptiveAvgPool1d(_AdaptiveAvgPool):
    """Averages a sequence down to `output_size` values."""

    _rank = 1


class AdaptiveAvgPool2d(_AdaptiveAvgPool):
    """Averages an image down to `output_size`. None keeps an axis as it is."""

    _rank = 2


class AdaptiveAvgPool3d(_AdaptiveAvgPool):
    """Averages a volume down to `output_size`. None keeps an axis as it is."""

    _rank = 3


class _AdaptiveMaxPool(_Adaptive):
    def __init__(self, output_size: Sizes, return_indices: bool = False) -> None:
        super().__init__(output_size)
        self.return_indices = check.boolean(type(self).__name__, "return_indices", return_indices)

    @renamed(x="input")
    def construct(self, input: Tensor) -> Any:
        # Compat: the indices are int32 in three dimensions only.
        return _windows.max_pool(
            input, self._geometry, self.return_indices, dtypes.int32 if self._rank == 3 else dtypes.int64
        )


class AdaptiveMaxPool1d(_AdaptiveMaxPool):
    """Takes `output_size` maxima along a sequence."""

    _rank = 1


class AdaptiveMaxPool2d(_AdaptiveMaxPool):
    """Takes maxima over an image, down to `output_size`. None keeps an axis as it is."""

    _rank = 2


class AdaptiveMaxPool3d(_AdaptiveMaxPool):
    """Takes maxima over a volume, down to `output_size`. None keeps an axis as it is."""

    _rank = 3


class _MaxUnpool(Cell):
    _rank: ClassVar[int]

    def __init__(self, kernel_size: Ints, stride: Ints | None = None, padding: Ints = 0) -> None:
        super().__init__()
        self._geometry = _windows.unpool_geometry(type(self).__name__, self._rank, kernel_size, stride, padding)
        self.kernel_size, self.stride, self.padding = kernel_size, stride or kernel_size, padding

    @renamed(input="x")
    def construct(self, x: Tensor, indices: Tensor, output_size: Ints | None = None) -> Tensor:
        return pooling.max_unpool(x, indices, self._geometry, plain(output_size))


class MaxUnpool1d(_MaxUnpool):
    """Puts values back where `MaxPool1d` found them, among zeros. The stride is the kernel size by default."""

    _rank = 1


class MaxUnpool2d(_MaxUnpool):
    """Puts values back where `MaxPool2d` found them, among zeros. The stride is the kernel size by default."""

    _rank = 2


class MaxUnpool3d(_MaxUnpool):
    """Puts values back where `MaxPool3d` found them, among zeros. The stride is the kernel size by default."""

    _rank = 3
