"""Normalisation."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.ops._network import channel_axis
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import normalizers, views
from sporeling.lib.types import Axes


class BatchNorm(Primitive):
    """Normalises each channel. Returns the result, two vectors of zeros, and the mean and variance that it used.

    With `is_training` those are the batch's, and `mean` and `variance` move the fraction `momentum` toward them.
    """

    def __init__(
        self, is_training: bool = False, epsilon: float = 1e-5, momentum: float = 0.1, data_format: str = "NCHW"
    ) -> None:
        self.is_training = check.boolean(self.name, "is_training", is_training)
        self.epsilon = check.number(self.name, "epsilon", epsilon, 0, 1, "(]")
        self.momentum = check.number(self.name, "momentum", momentum, 0, 1)
        self._axis, self.data_format = channel_axis(self.name, data_format), data_format

    def __call__(
        self, input_x: Tensor, scale: Tensor, bias: Tensor, mean: Tensor, variance: Tensor
    ) -> tuple[Tensor, ...]:
        settings = self.is_training, self.momentum, self.epsilon, self._axis
        return normalizers.batch_norm_outputs(input_x, scale, bias, mean, variance, *settings)


class FusedBatchNorm(BatchNorm):
    """`BatchNorm` in training, as MindSpore 1.x spells it."""

    def __init__(self, mode: int = 0, epsilon: float = 1e-5, momentum: float = 0.1, data_format: str = "NCHW") -> None:
        super().__init__(True, epsilon, momentum, data_format)
        self.mode = check.integer(self.name, "mode", mode, 0)


class FusedBatchNormEx(FusedBatchNorm):
    """`FusedBatchNorm` with a sixth result, of zeros."""

    def __call__(
        self, input_x: Tensor, scale: Tensor, bias: Tensor, mean: Tensor, variance: Tensor
    ) -> tuple[Tensor, ...]:
        results = super().__call__(input_x, scale, bias, mean, variance)
        return (*results, results[1])


class LayerNorm(Primitive):
    """Normalises over the axes from `begin_norm_axis`, then scales and shifts. Also returns the mean and variance."""

    def __init__(self, begin_norm_axis: int = 1, begin_params_axis: int = 1, epsilon: float = 1e-7) -> None:
        self.begin_norm_axis = check.integer(self.name, "begin_norm_axis", begin_norm_axis)
        self.begin_params_axis = check.integer(self.name, "begin_params_axis", begin_params_axis)
        self.epsilon = check.number(self.name, "epsilon", epsilon, 0)

    def __call__(self, input_x: Tensor, gamma: Tensor, beta: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        shape = views.require_tensor(self.name, "input_x", input_x).shape
        first = check.axis(self.name, "begin_params_axis", self.begin_params_axis, len(shape))
        check.shape(self.name, "gamma", views.require_tensor(self.name, "gamma", gamma).shape, shape[first:])
        check.shape(self.name, "beta", views.require_tensor(self.name, "beta", beta).shape, shape[first:])
        return normalizers.layer_norm_and_moments(input_x, gamma, beta, self.begin_norm_axis, self.epsilon)


class LayerNormExt(Primitive):
    """Normalises over the last axes, then scales and shifts. Also returns the mean and the inverse deviation."""

    def __call__(
        self,
        input: Tensor,
        normalized_shape: Sequence[int],
        weight: Tensor | None = None,
        bias: Tensor | None = None,
        eps: float = 1e-5,
    ) -> tuple[Tensor, Tensor, Tensor]:
        first = normalizers.trailing_axis(self.name, input, normalized_shape)
        out, mean, variance = normalizers.layer_norm_and_moments(input, weight, bias, first, eps)
        return out, mean, (variance + eps) ** -0.5


class InstanceNorm(Primitive):
    """Normalises each channel of each sample, and moves the averages. Also returns means and inverse deviations."""

    def __init__(self, epsilon: float = 1e-5, momentum: float = 0.1) -> None:
        self.epsilon = check.number(self.name, "epsilon", epsilon, 0, 1, "(]")
        self.momentum = check.number(self.name, "momentum", momentum, 0, 1)

    def __call__(
        self, input_x: Tensor, gamma: Tensor, beta: Tensor, mean: Tensor, variance: Tensor
    ) -> tuple[Tensor, ...]:
        return normalizers.instance_norm(input_x, gamma, beta, mean, variance, self.momentum, self.epsilon)


class InstanceNormV2(InstanceNorm):
    """Like `InstanceNorm` over axes 2 and 3, with parameters and averages for each sample."""

    def __init__(self, is_training: bool = True, momentum: float = 0.1, epsilon: float = 1e-5) -> None:
        super().__init__(epsilon, momentum)
        self.is_training = check.boolean(self.name, "is_training", is_training)

    def __call__(self, x: Tensor, gamma: Tensor, beta: Tensor, mean: Tensor, variance: Tensor) -> tuple[Tensor, ...]:
        settings = self.is_training, self.momentum, self.epsilon
        return normalizers.instance_norm_per_sample(x, gamma, beta, mean, variance, *settings)


class RmsNorm(Primitive):
    """Divides by the root mean square over the axes that `gamma` covers and scales. Also returns its inverse."""

    def __init__(self, epsilon: float = 1e-6) -> None:
        self.epsilon = check.number(self.name, "epsilon", epsilon, 0)

    def __call__(self, x: Tensor, gamma: Tensor) -> tuple[Tensor, Tensor]:
        return normalizers.rms_norm(x, gamma, self.epsilon)


class _UnitLength(Primitive):
    def __init__(self, axis: Axes = 0, epsilon: float = 1e-4) -> None:
        self.axis = check.integers(self.name, "axis", axis)
        self.epsilon = check.number(self.name, "epsilon", epsilon)


class L2Normalize(_UnitLength):
    """Divides by the root of the sum of squares along `axis`. That sum counts as at least `epsilon`."""

    def __call__(self, x: Tensor) -> Tensor:
        return normalizers.l2_normalize(x, self.axis, self.epsilon)


class _LocalResponse(Primitive):
    def __init__(
        self,
        depth_radius: int = 5,
        bias: float = 1.0,
        alpha: float = 1.0,
        beta: float = 0.5,
        norm_region: str = "ACROSS_CHANNELS",
    ) -> None:
        self.depth_radius = check.integer(self.name, "depth_radius", depth_radius, 0)
        self.bias, self.alpha = check.number(self.name, "bias", bias), check.number(self.name, "alpha", alpha)
        self.beta = check.number(self.name, "beta", beta)
        self.norm_region = check.choice(self.name, "norm_region", norm_region, ["ACROSS_CHANNELS"])


class LRN(_LocalResponse):
    """Divides by `(bias + alpha * s) ** beta`, where `s` sums the squares of the channels within `depth_radius`."""

    def __call__(self, x: Tensor) -> Tensor:
        return normalizers.lrn(x, self.depth_radius, self.bias, self.alpha, self.beta)


class LayerNormV3(LayerNorm):
    """`LayerNorm`, with the inverse deviation in place of the variance."""

    def __call__(self, input_x: Tensor, gamma: Tensor, beta: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        out, mean, variance = super().__call__(input_x, gamma, beta)
        return out, mean, (variance + self.epsilon) ** -0.5


class GroupNorm(Primitive):
    """Does `ops.group_norm`. Also returns the mean and the inverse deviation of each sample's groups."""

    def __call__(
        self,
        input: Tensor,
        num_groups: int,
        weight: Tensor | None = None,
        bias: Tensor | None = None,
        eps: float = 1e-5,
    ) -> tuple[Tensor, Tensor, Tensor]:
        return normalizers.group_norm_and_moments(input, num_groups, weight, bias, eps)
