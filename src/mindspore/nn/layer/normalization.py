"""Normalisation layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from mindspore._paths import offer
from mindspore.common.initializer import Init, initializer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.ops.primitives import normalization as primitives
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import normalization, normalizers, views

__getattr__ = offer(__name__, "mindspore.nn.layer", "mindspore._extended")


class _BatchNorm(Cell):
    """Normalises each channel: in training by the batch's statistics, and otherwise by their moving averages.

    `momentum` is the weight of the old average. `use_batch_statistics` overrides the cell's mode.
    """

    _ranks: ClassVar[tuple[int, ...]] = (2, 3, 4, 5)

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        moving_mean_init: Init = "zeros",
        moving_var_init: Init = "ones",
        use_batch_statistics: bool | None = None,
        data_format: str = "NCHW",
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        op = type(self).__name__
        self.num_features = check.positive_int(op, "num_features", num_features)
        self.eps, self.momentum = check.number(op, "eps", eps, 0), check.number(op, "momentum", momentum, 0, 1)
        self.affine = check.boolean(op, "affine", affine)
        self.use_batch_statistics = use_batch_statistics
        if use_batch_statistics is not None:
            check.boolean(op, "use_batch_statistics", use_batch_statistics)
        self.format = check.choice(op, "data_format", data_format, ("NCHW", "NHWC", "NCDHW"))
        self.moving_mean = Parameter(initializer(moving_mean_init, num_features, dtype), "mean", False)
        self.moving_variance = Parameter(initializer(moving_var_init, num_features, dtype), "variance", False)
        self.gamma = Parameter(initializer(gamma_init, num_features, dtype), "gamma", affine)
        self.beta = Parameter(initializer(beta_init, num_features, dtype), "beta", affine)

    def construct(self, x: Tensor) -> Tensor:
        op = type(self).__name__
        check.rank(op, "x", views.require_tensor(op, "x", x).shape, *self._ranks)
        training = self.training if self.use_batch_statistics is None else self.use_batch_statistics
        statistics, axis = (self.moving_mean, self.moving_variance), -1 if self.format == "NHWC" else 1
        return normalization.batch_norm(
            x, *statistics, self.gamma, self.beta, training, 1 - self.momentum, self.eps, axis
        )

    def extend_repr(self) -> str:
        return f"num_features={self.num_features}, eps={self.eps}, momentum={self.momentum}"


class BatchNorm1d(_BatchNorm):
    """Batch normalisation of (batch, channels) or (batch, channels, length)."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Batch normalisation of images."""

    _ranks = (4,)


class BatchNorm3d(Cell):
    """Batch normalisation of volumes."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        moving_mean_init: Init = "zeros",
        moving_var_init: Init = "ones",
        use_batch_statistics: bool | None = None,
        dtype: DType = dtypes.float32,
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__()
        inits = gamma_init, beta_init, moving_mean_init, moving_var_init
        layout = check.choice("BatchNorm3d", "data_format", data_format, ["NCDHW"])
        # Compat: checkpoints have the parameters under "bn2d".
        self.bn2d = _BatchNorm(num_features, eps, momentum, affine, *inits, use_batch_statistics, layout, dtype)

    def construct(self, x: Tensor) -> Tensor:
        check.rank("BatchNorm3d", "x", views.require_tensor("BatchNorm3d", "x", x).shape, 5)
        return self.bn2d.construct(x)


class LayerNorm(Cell):
    """Normalises over the axes from `begin_norm_axis`, then scales and shifts those from `begin_params_axis`."""

    def __init__(
        self,
        normalized_shape: Sequence[int],
        begin_norm_axis: int = -1,
        begin_params_axis: int = -1,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        epsilon: float = 1e-7,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        self.normalized_shape = check.integers("LayerNorm", "normalized_shape", normalized_shape, 1)
        self.begin_norm_axis = check.integer("LayerNorm", "begin_norm_axis", begin_norm_axis)
        self.begin_params_axis = check.integer("LayerNorm", "begin_params_axis", begin_params_axis)
        self.epsilon = check.number("LayerNorm", "epsilon", epsilon, 0)
        self.gamma = Parameter(initializer(gamma_init, self.normalized_shape, dtype), "gamma")
        self.beta = Parameter(initializer(beta_init, self.normalized_shape, dtype), "beta")

    def construct(self, input_x: Tensor) -> Tensor:
        shape = views.require_tensor("LayerNorm", "input_x", input_x).shape
        first = check.axis("LayerNorm", "begin_params_axis", self.begin_params_axis, len(shape))
        check.shape("LayerNorm", "gamma", self.gamma.shape, shape[first:])
        return normalization.layer_norm(input_x, self.begin_norm_axis, self.gamma, self.beta, self.epsilon)

    def _inherited_operator(self, name: str) -> Any:
        if name != "layer_norm":
            return None
        return primitives.LayerNorm(self.begin_norm_axis, self.begin_params_axis, self.epsilon)

    def extend_repr(self) -> str:
        return (
            f"normalized_shape={self.normalized_shape}, begin_norm_axis={self.begin_norm_axis}, epsilon={self.epsilon}"
        )


class GroupNorm(Cell):
    """Normalises each sample's channels in `num_groups` groups, then scales and shifts each channel."""

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        self.num_channels = check.positive_int("GroupNorm", "num_channels", num_channels)
        self.num_groups = normalizers.require_groups(num_groups, num_channels)
        self.eps, self.affine = check.number("GroupNorm", "eps", eps, 0), check.boolean("GroupNorm", "affine", affine)
        self.gamma = Parameter(initializer(gamma_init, num_channels, dtype), "gamma", affine)
        self.beta = Parameter(initializer(beta_init, num_channels, dtype), "beta", affine)

    def construct(self, x: Tensor) -> Tensor:
        return normalizers.group_norm(x, self.num_groups, self.gamma, self.beta, self.eps)


class _InstanceNorm(Cell):
    """Uses each sample's own statistics in every mode. The moving averages are kept, but never read."""

    _rank: ClassVar[int]

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.1,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        op = type(self).__name__
        self.num_features = check.positive_int(op, "num_features", num_features)
        self.eps, self.momentum = check.number(op, "eps", eps, 0), check.number(op, "momentum", momentum, 0, 1)
        self.affine = check.boolean(op, "affine", affine)
        self.moving_mean = Parameter(initializer("zeros", num_features, dtype), "mean", False)
        self.moving_variance = Parameter(initializer("ones", num_features, dtype), "variance", False)
        self.gamma = Parameter(initializer(gamma_init, num_features, dtype), "gamma", affine)
        self.beta = Parameter(initializer(beta_init, num_features, dtype), "beta", affine)

    def construct(self, x: Tensor) -> Tensor:
        op = type(self).__name__
        check.rank(op, "x", views.require_tensor(op, "x", x).shape, self._rank + 2)
        averages = self.moving_mean, self.moving_variance
        return normalizers.instance_norm(x, self.gamma, self.beta, *averages, self.momentum, self.eps)[0]


class InstanceNorm1d(_InstanceNorm):
    """Normalises each channel of each sequence, then scales and shifts it."""

    _rank = 1


class InstanceNorm2d(_InstanceNorm):
    """Normalises each channel of each image, then scales and shifts it."""

    _rank = 2


class InstanceNorm3d(_InstanceNorm):
    """Normalises each channel of each volume, then scales and shifts it."""

    _rank = 3


class LRN(Cell):
    """Divides by `(bias + alpha * s) ** beta`, where `s` sums the squares of the channels within `depth_radius`."""

    def __init__(
        self,
        depth_radius: int = 5,
        bias: float = 1.0,
        alpha: float = 1.0,
        beta: float = 0.5,
        norm_region: str = "ACROSS_CHANNELS",
    ) -> None:
        super().__init__()
        self.lrn_op = primitives.LRN(depth_radius, bias, alpha, beta, norm_region)

    def construct(self, input_x: Tensor) -> Tensor:
        return self.lrn_op(input_x)
