"""Gradients of biases, dropout and normalisation."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops._network import channel_axis
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.layers import _Formatted
from mindspore.ops.primitives.normalization import _LocalResponse, _UnitLength
from sporeling.base import check
from sporeling.lib import dropouts, normalizer_gradients, normalizers, pullbacks, reductions, views

_LAYER_EPSILON = 1e-12
"""The gradients of `LayerNorm` take no epsilon, and add this one to the variance."""


class BiasAddGrad(_Formatted):
    """The gradient of the bias of `BiasAdd`."""

    def __call__(self, dout: Tensor) -> Tensor:
        check.rank(self.name, "dout", views.require_tensor(self.name, "dout", dout).shape, 2, 3, 4, 5)
        others = [axis for axis in range(dout.ndim) if axis != self._axis % dout.ndim]
        return reductions.sum(dout, others, False, dout.dtype)


class DropoutGrad(Primitive):
    """The gradient of `Dropout`."""

    def __init__(self, keep_prob: float = 0.5) -> None:
        self.keep_prob = check.number(self.name, "keep_prob", keep_prob, 0, 1, "(]")

    def __call__(self, dy: Tensor, mask: Tensor) -> Tensor:
        return dropouts.masked(dy, mask, self.keep_prob)


class _BatchNormGradient(Primitive):
    def __init__(self, is_training: bool = False, epsilon: float = 1e-5, data_format: str = "NCHW") -> None:
        self.is_training = check.boolean(self.name, "is_training", is_training)
        self.epsilon, self.data_format = check.number(self.name, "epsilon", epsilon, 0, 1, "(]"), data_format
        self._settings = self.is_training, self.epsilon, channel_axis(self.name, data_format)


class BatchNormGrad(_BatchNormGradient):
    """The gradients of the input, scale and bias of `BatchNorm`."""

    def __call__(
        self,
        dout: Tensor,
        x: Tensor,
        scale: Tensor,
        saved_mean: Tensor,
        saved_variance: Tensor,
        reserve: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        return normalizer_gradients.batch_norm_gradient(dout, x, scale, saved_mean, saved_variance, *self._settings)


class BatchNormGradGrad(_BatchNormGradient):
    """The gradients of the inputs `x`, `dy` and `scale` of `BatchNormGrad`."""

    def __call__(
        self,
        x: Tensor,
        dy: Tensor,
        scale: Tensor,
        saved_mean: Tensor,
        saved_variance: Tensor,
        dout_dx: Tensor,
        dout_dscale: Tensor,
        dout_dbias: Tensor,
    ) -> tuple[Tensor, ...]:
        operands, grads = (x, dy, scale, saved_mean, saved_variance), (dout_dx, dout_dscale, dout_dbias)
        return tuple(normalizer_gradients.batch_norm_second_gradient(operands, grads, *self._settings))


class _LayerNormGradient(Primitive):
    def __init__(self, begin_norm_axis: int = 1, begin_params_axis: int = 1) -> None:
        self.begin_norm_axis = check.integer(self.name, "begin_norm_axis", begin_norm_axis)
        self.begin_params_axis = check.integer(self.name, "begin_params_axis", begin_params_axis)


class LayerNormGrad(_LayerNormGradient):
    """The gradients of the input, weight and bias of `LayerNorm`."""

    def __call__(
        self, x: Tensor, dy: Tensor, variance: Tensor, mean: Tensor, gamma: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        return normalizer_gradients.layer_norm_gradient(
            x, dy, variance, mean, gamma, self.begin_norm_axis, _LAYER_EPSILON
        )


class LayerNormGradGrad(_LayerNormGradient):
    """The gradients of the inputs `x`, `dy` and `gamma` of `LayerNormGrad`, with the statistics taken from `x`."""

    def __call__(
        self,
        x: Tensor,
        dy: Tensor,
        variance: Tensor,
        mean: Tensor,
        gamma: Tensor,
        d_dx: Tensor,
        d_dg: Tensor,
        d_db: Tensor,
    ) -> tuple[Tensor, ...]:
        settings = self.begin_norm_axis, _LAYER_EPSILON
        return tuple(normalizer_gradients.layer_norm_second_gradient(x, dy, gamma, (d_dx, d_dg, d_db), *settings))


class InstanceNormGrad(Primitive):
    """The gradients of the input, weight and bias of `InstanceNorm`, from the statistics that it returned."""

    def __init__(self, epsilon: float = 0.0, momentum: float = 0.1) -> None:
        self.epsilon, self.momentum = epsilon, momentum

    def __call__(
        self, dy: Tensor, x: Tensor, gamma: Tensor, save_mean: Tensor, save_variance: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        return normalizer_gradients.instance_norm_gradient(dy, x, gamma, save_mean, save_variance)


class RmsNormGrad(Primitive):
    """The gradients of the input and weight of `RmsNorm`."""

    def __call__(self, dy: Tensor, x: Tensor, rstd: Tensor, gamma: Tensor) -> tuple[Tensor, Tensor]:
        return normalizer_gradients.rms_norm_gradient(dy, x, rstd, gamma)


class L2NormalizeGrad(_UnitLength):
    """The gradient of `L2Normalize`."""

    def __call__(self, input_x: Tensor, out: Tensor, dout: Tensor) -> Tensor:
        return pullbacks.gradient(self.name, normalizers.l2_normalize, dout, input_x, self.axis, self.epsilon)


class LRNGrad(_LocalResponse):
    """The gradient of `LRN`."""

    def __call__(self, grads: Tensor, x: Tensor, y: Tensor) -> Tensor:
        settings = self.depth_radius, self.bias, self.alpha, self.beta
        return pullbacks.gradient(self.name, normalizers.lrn, grads, x, *settings)


class InstanceNormV2Grad(Primitive):
    """The gradients of the input, weight and bias of `InstanceNormV2`."""

    def __init__(self, is_training: bool = True, epsilon: float = 1e-5) -> None:
        self.is_training = check.boolean(self.name, "is_training", is_training)
        self.epsilon = check.number(self.name, "epsilon", epsilon, 0, 1)

    def __call__(
        self,
        dy: Tensor,
        x: Tensor,
        gamma: Tensor,
        mean: Tensor,
        variance: Tensor,
        save_mean: Tensor,
        save_variance: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        if self.is_training:
            return normalizer_gradients.per_sample_gradient(dy, x, gamma, save_mean, save_variance, None)
        return normalizer_gradients.per_sample_gradient(dy, x, gamma, mean, variance, self.epsilon)
