"""Operators for quantisation-aware training."""

from __future__ import annotations

from mindspore._arguments import needs_tensors
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import creation, logic, pullbacks, quantization, subscripts, views


class _Quantizing(Primitive):
    """`ema` and `ema_decay` only record how the range is kept. In training, `quant_delay` calls change nothing."""

    channel_axis: int | None = None

    def __init__(
        self,
        num_bits: int = 8,
        ema: bool = False,
        ema_decay: float = 0.999,
        quant_delay: int = 0,
        symmetric: bool = False,
        narrow_range: bool = False,
        training: bool = True,
    ) -> None:
        op = self.name
        self.num_bits = check.integer(op, "num_bits", num_bits)
        check.number(op, "num_bits", num_bits, 2, 64)
        self.ema, self.ema_decay = check.boolean(op, "ema", ema), check.number(op, "ema_decay", ema_decay, 0, 1)
        self.quant_delay = check.integer(op, "quant_delay", quant_delay, 0)
        self.symmetric = check.boolean(op, "symmetric", symmetric)
        self.narrow_range = check.boolean(op, "narrow_range", narrow_range)
        self.training, self._calls = check.boolean(op, "training", training), Parameter(0, requires_grad=False)

    def _settings(self) -> tuple[int, bool, bool, int | None, str]:
        return self.num_bits, self.narrow_range, self.symmetric, self.channel_axis, self.name

    def _after_delay(self, result: Tensor, unchanged: Tensor) -> Tensor:
        if not (self.training and self.quant_delay):
            return result
        is_waiting = self._calls < self.quant_delay
        subscripts.assign(self._calls, self._calls + is_waiting)
        return logic.where(is_waiting, unchanged, result)


class FakeQuantPerLayer(_Quantizing):
    """Rounds to `2 ** num_bits` levels between `min` and `max`. The gradient ignores the rounding."""

    def __call__(self, x: Tensor, min: Tensor, max: Tensor) -> Tensor:
        return self._after_delay(quantization.fake_quantize(x, min, max, *self._settings()), x)


class FakeQuantPerChannel(FakeQuantPerLayer):
    """Like `FakeQuantPerLayer`, with a range for each position along `channel_axis`."""

    def __init__(
        self,
        num_bits: int = 8,
        ema: bool = False,
        ema_decay: float = 0.999,
        quant_delay: int = 0,
        symmetric: bool = False,
        narrow_range: bool = False,
        training: bool = True,
        channel_axis: int = 1,
    ) -> None:
        super().__init__(num_bits, ema, ema_decay, quant_delay, symmetric, narrow_range, training)
        self.channel_axis = check.integer(self.name, "channel_axis", channel_axis)


class FakeQuantWithMinMaxVars(FakeQuantPerLayer):
    """`FakeQuantPerLayer` with fewer settings."""

    def __init__(self, num_bits: int = 8, narrow_range: bool = False) -> None:
        super().__init__(num_bits, narrow_range=narrow_range)


class FakeQuantWithMinMaxVarsPerChannel(FakeQuantWithMinMaxVars):
    """`FakeQuantPerChannel` for the last axis."""

    channel_axis = -1


class FakeQuantPerLayerGrad(_Quantizing):
    """The gradient of `FakeQuantPerLayer`."""

    def __init__(
        self, num_bits: int = 8, quant_delay: int = 0, symmetric: bool = False, narrow_range: bool = False
    ) -> None:
        super().__init__(num_bits, quant_delay=quant_delay, symmetric=symmetric, narrow_range=narrow_range)

    @needs_tensors
    def __call__(self, dout: Tensor, x: Tensor, min: Tensor, max: Tensor) -> Tensor:
        grad = views.reshape(dout, x.shape)
        result = pullbacks.gradient(self.name, quantization.fake_quantize, grad, x, min, max, *self._settings())
        return self._after_delay(result.reshaped(dout.shape), dout)


class FakeQuantPerChannelGrad(FakeQuantPerLayerGrad):
    """The gradient of `FakeQuantPerChannel`."""

    def __init__(
        self,
        num_bits: int = 8,
        quant_delay: int = 0,
        symmetric: bool = False,
        narrow_range: bool = False,
        channel_axis: int = 1,
    ) -> None:
        super().__init__(num_bits, quant_delay, symmetric, narrow_range)
        self.channel_axis = check.integer(self.name, "channel_axis", channel_axis)


class MinMaxUpdatePerLayer(Primitive):
    """Returns the range of `x`, widened to include 0. With `ema` it keeps the share `ema_decay` of the old range."""

    channel_axis: int | None = None

    def __init__(self, ema: bool = False, ema_decay: float = 0.999) -> None:
        self.ema = check.boolean(self.name, "ema", ema)
        self.ema_decay = check.number(self.name, "ema_decay", ema_decay, 0, 1)

    def __call__(self, x: Tensor, min: Tensor, max: Tensor) -> tuple[Tensor, Tensor]:
        return quantization.observed_range(x, min, max, self.ema * self.ema_decay, self.channel_axis, self.name)


class MinMaxUpdatePerChannel(MinMaxUpdatePerLayer):
    """Like `MinMaxUpdatePerLayer`, for each position along `channel_axis`."""

    def __init__(self, ema: bool = False, ema_decay: float = 0.999, channel_axis: int = 1) -> None:
        super().__init__(ema, ema_decay)
        self.channel_axis = check.integer(self.name, "channel_axis", channel_axis)


class _Freezing(Primitive):
    """Uses the batch's statistics in training, until the step `freeze_bn`."""

    is_training = True

    def __init__(self, freeze_bn: int = 0) -> None:
        self.freeze_bn = check.integer(self.name, "freeze_bn", freeze_bn)

    def _is_live(self, global_step: Tensor) -> Tensor:
        return (views.reshape(global_step, ()) < self.freeze_bn) & self.is_training


class BatchNormFold(_Freezing):
    """Returns the batch's mean and deviation and the running ones, and updates those, keeping the share `momentum`."""

    def __init__(
        self, momentum: float = 0.9, epsilon: float = 1e-5, is_training: bool = True, freeze_bn: int = 0
    ) -> None:
        super().__init__(freeze_bn)
        self.momentum = check.number(self.name, "momentum", momentum, 0, 1)
        self.epsilon = check.number(self.name, "epsilon", epsilon, 0)
        self.is_training = check.boolean(self.name, "is_training", is_training)

    def __call__(self, x: Tensor, mean: Tensor, variance: Tensor, global_step: Tensor) -> tuple[Tensor, ...]:
        return quantization.fold_statistics(x, mean, variance, self._is_live(global_step), self.momentum, self.epsilon)


class BatchNormFoldGrad(_Freezing):
    """The gradient of `BatchNormFold`."""

    def __init__(self, epsilon: float = 1e-5, is_training: bool = True, freeze_bn: int = 0) -> None:
        super().__init__(freeze_bn)
        self.epsilon, self.is_training = epsilon, check.boolean(self.name, "is_training", is_training)

    def __call__(
        self,
        d_batch_mean: Tensor,
        d_batch_std: Tensor,
        x: Tensor,
        batch_mean: Tensor,
        batch_std: Tensor,
        global_step: Tensor,
    ) -> Tensor:
        operands = d_batch_mean, d_batch_std, x, batch_mean, batch_std
        return quantization.fold_statistics_gradient(*operands, self._is_live(global_step))


class BatchNormFold2(_Freezing):
    """Completes a batch norm whose running scale was folded into the weights."""

    def __call__(
        self,
        x: Tensor,
        beta: Tensor,
        gamma: Tensor,
        batch_std: Tensor,
        batch_mean: Tensor,
        running_std: Tensor,
        running_mean: Tensor,
        global_step: Tensor,
    ) -> Tensor:
        statistics = batch_std, batch_mean, running_std, running_mean
        return quantization.finish_fold(x, beta, gamma, *statistics, self._is_live(global_step))


class _Correcting(Primitive):
    def __init__(self, channel_axis: int = 0) -> None:
        self.channel_axis = check.integer(self.name, "channel_axis", channel_axis)


class CorrectionMul(_Correcting):
    """Multiplies each channel by `batch_std / running_std`."""

    def __call__(self, x: Tensor, batch_std: Tensor, running_std: Tensor) -> Tensor:
        return quantization.correct(x, batch_std, running_std, self.channel_axis)


class CorrectionMulGrad(_Correcting):
    """The gradients of the input and of `batch_std` of `CorrectionMul`."""

    def __call__(self, dout: Tensor, x: Tensor, batch_std: Tensor, running_std: Tensor) -> tuple[Tensor, ...]:
        arguments = x, batch_std, running_std, self.channel_axis
        return tuple(pullbacks.gradients(self.name, quantization.correct, [dout], arguments, 2))


class BatchNormFold2Grad(_Freezing):
    """The gradients of `BatchNormFold2` for `batch_std`, `batch_mean`, `beta`, `gamma` and `x`."""

    def __call__(
        self,
        dout: Tensor,
        x: Tensor,
        gamma: Tensor,
        batch_std: Tensor,
        batch_mean: Tensor,
        running_std: Tensor,
        running_mean: Tensor,
        global_step: Tensor,
    ) -> tuple[Tensor, ...]:
        statistics = batch_std, batch_mean, running_std, running_mean
        arguments = x, creation.zeros_like(gamma), gamma, *statistics, self._is_live(global_step)
        dx, dbeta, dgamma, dstd, dmean = pullbacks.gradients(self.name, quantization.finish_fold, [dout], arguments, 5)
        return dstd, dmean, dbeta, dgamma, dx


class _LearnedScale(_Quantizing):
    def __init__(self, quant_delay: int = 0, neg_trunc: bool = False, training: bool = True) -> None:
        super().__init__(quant_delay=quant_delay, training=training)
        self.neg_trunc = check.boolean(self.name, "neg_trunc", neg_trunc)


class FakeLearnedScaleQuantPerLayer(_LearnedScale):
    """Rounds to multiples of `alpha / quant_max` between `-alpha`, or with `neg_trunc` 0, and `alpha`."""

    def __call__(self, input_x: Tensor, alpha: Tensor, quant_max: Tensor) -> Tensor:
        settings = self.neg_trunc, self.channel_axis, self.name
        return self._after_delay(quantization.learned_scale_quantize(input_x, alpha, quant_max, *settings), input_x)


class FakeLearnedScaleQuantPerChannel(FakeLearnedScaleQuantPerLayer):
    """Like `FakeLearnedScaleQuantPerLayer`, with an `alpha` for each position along `channel_axis`."""

    def __init__(
        self, quant_delay: int = 0, neg_trunc: bool = False, training: bool = True, channel_axis: int = 1
    ) -> None:
        super().__init__(quant_delay, neg_trunc, training)
        self.channel_axis = check.integer(self.name, "channel_axis", channel_axis)


class FakeLearnedScaleQuantPerLayerGrad(_LearnedScale):
    """The gradients of `FakeLearnedScaleQuantPerLayer` for the input and `alpha`."""

    def __call__(self, dout: Tensor, x: Tensor, alpha: Tensor, quant_max: Tensor) -> tuple[Tensor, Tensor]:
        arguments = x, alpha, quant_max, self.neg_trunc, self.channel_axis, self.name
        dx, dalpha = pullbacks.gradients(self.name, quantization.learned_scale_quantize, [dout], arguments, 2)
        dalpha = logic.where(self._calls < self.quant_delay, 0, dalpha)
        return self._after_delay(dx, dout), dalpha


class FakeLearnedScaleQuantPerChannelGrad(FakeLearnedScaleQuantPerLayerGrad):
    """The gradients of `FakeLearnedScaleQuantPerChannel` for the input and `alpha`."""

    def __init__(self, quant_delay: int = 0, neg_trunc: bool = False, channel_axis: int = 1) -> None:
        super().__init__(quant_delay, neg_trunc)
        self.channel_axis = check.integer(self.name, "channel_axis", channel_axis)
