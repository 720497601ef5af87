"""Pooling by a power mean, and at uneven steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.ops._windows import Ints
from mindspore.ops.functions import images
from sporeling.base import check
from sporeling.lib import fractional, geometry


class _LPPool(Cell):
    _rank: ClassVar[int]

    def __init__(
        self, norm_type: float, kernel_size: Ints, stride: Ints | None = None, ceil_mode: bool = False
    ) -> None:
        super().__init__()
        op = type(self).__name__
        self.norm_type = check.number(op, "norm_type", norm_type)
        self.kernel_size, self.stride, self.ceil_mode = kernel_size, stride, ceil_mode
        self._geometry = geometry.sliding(op, self._rank, kernel_size, stride, ceil_mode=ceil_mode)

    def construct(self, x: Tensor) -> Tensor:
        return fractional.lp_pool(x, self.norm_type, self._geometry)


class LPPool1d(_LPPool):
    """Takes the root `norm_type` of the sum of such powers over each window of a sequence."""

    _rank = 1


class LPPool2d(_LPPool):
    """Takes the root `norm_type` of the sum of such powers over each window of an image."""

    _rank = 2


class _FractionalMaxPool(Cell):
    _rank: ClassVar[int]

    def __init__(
        self,
        kernel_size: Ints,
        output_size: Ints | None = None,
        output_ratio: float | Sequence[float] | None = None,
        return_indices: bool = False,
        _random_samples: Tensor | None = None,
    ) -> None:
        super().__init__()
        self.kernel_size, self.output_size, self.output_ratio = kernel_size, output_size, output_ratio
        self.return_indices, self._random_samples = return_indices, _random_samples

    def construct(self, input: Tensor) -> Any:
        settings = self.kernel_size, self.output_size, self.output_ratio, self.return_indices, self._random_samples
        return images._fractional_max_pool(self._rank, input, *settings)


class FractionalMaxPool2d(_FractionalMaxPool):
    """Takes the maxima of images over windows at uneven, random steps, and with `return_indices` their positions."""

    _rank = 2


class FractionalMaxPool3d(_FractionalMaxPool):
    """Takes the maxima of volumes over windows at uneven, random steps, and with `return_indices` their positions."""

    _rank = 3
