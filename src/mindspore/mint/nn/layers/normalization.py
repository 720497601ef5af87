"""Normalisation layers with PyTorch's signatures and parameter names."""

from __future__ import annotations

from typing import ClassVar

from mindspore._arguments import dtype_or
from mindspore.common.initializer import initializer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.mint.nn.functions import layers as functions
from mindspore.nn.cell import Cell
from mindspore.ops._windows import Ints
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import normalizers, subscripts, views


def _filled(name: str, value: int, shape: Ints, dtype: DType | None, is_trained: bool = True) -> Parameter:
    return Parameter(initializer(value, shape, dtype_or(name, dtype, dtypes.float32)), name, is_trained)


class _BatchNorm(Cell):
    """`momentum` is the weight of the batch's statistics. With None, the running ones are plain averages."""

    _ranks: ClassVar[tuple[int, ...]]

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        dtype: DType | None = None,
    ) -> None:
        super().__init__()
        op, size = type(self).__name__, num_features
        self.num_features, self.eps = check.positive_int(op, "num_features", size), check.number(op, "eps", eps, 0)
        self.momentum = None if momentum is None else check.number(op, "momentum", momentum, 0, 1)
        self.affine = check.boolean(op, "affine", affine)
        self.track_running_stats = tracks = check.boolean(op, "track_running_stats", track_running_stats)
        self.weight = _filled("weight", 1, size, dtype) if affine else None
        self.bias = _filled("bias", 0, size, dtype) if affine else None
        self.running_mean = _filled("running_mean", 0, size, dtype, False) if tracks else None
        self.running_var = _filled("running_var", 1, size, dtype, False) if tracks else None
        self.num_batches_tracked = _filled("num_batches_tracked", 0, (), dtypes.int64, False) if tracks else None

    def construct(self, input: Tensor) -> Tensor:
        op, count, momentum = type(self).__name__, self.num_batches_tracked, self.momentum or 0.0
        check.rank(op, "input", views.require_tensor(op, "input", input).shape, *self._ranks)
        if self.training and count is not None:
            subscripts.assign(count, count + 1)
            momentum = 1 / int(count) if self.momentum is None else momentum
        parameters = self.running_mean, self.running_var, self.weight, self.bias
        return functions.batch_norm(input, *parameters, self.training or count is None, momentum, self.eps)


class BatchNorm1d(_BatchNorm):
    """Batch normalisation of (batch, channels) or (batch, channels, length)."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Batch normalisation of images."""

    _ranks = (4,)


class BatchNorm3d(_BatchNorm):
    """Batch normalisation of volumes."""

    _ranks = (5,)


class GroupNorm(Cell):
    """Normalises each sample's channels in `num_groups` groups, then scales and shifts each channel."""

    def __init__(
        self, num_groups: int, num_channels: int, eps: float = 1e-5, affine: bool = True, dtype: DType | None = None
    ) -> None:
        super().__init__()
        self.num_channels = check.positive_int("GroupNorm", "num_channels", num_channels)
        self.num_groups = normalizers.require_groups(num_groups, num_channels)
        self.eps, self.affine = check.number("GroupNorm", "eps", eps, 0), check.boolean("GroupNorm", "affine", affine)
        self.weight = _filled("weight", 1, num_channels, dtype, affine)
        self.bias = _filled("bias", 0, num_channels, dtype, affine)

    def construct(self, input: Tensor) -> Tensor:
        return normalizers.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)


class LayerNorm(Cell):
    """Normalises over the last axes, which have `normalized_shape`, then scales and shifts."""

    def __init__(
        self,
        normalized_shape: Ints,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        dtype: DType | None = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = shape = check.integers("LayerNorm", "normalized_shape", normalized_shape, 1)
        self.eps = check.number("LayerNorm", "eps", eps, 0)
        self.elementwise_affine = check.boolean("LayerNorm", "elementwise_affine", elementwise_affine)
        self.weight = _filled("weight", 1, shape, dtype) if elementwise_affine else None
        self.bias = _filled("bias", 0, shape, dtype) if elementwise_affine and bias else None

    def construct(self, input: Tensor) -> Tensor:
        return normalizers.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)
