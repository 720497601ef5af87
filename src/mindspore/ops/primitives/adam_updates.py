"""Steps of Adam and its variants."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.ops.primitives.updates import _Nesterov, _Number, _Tensors, _Update
from sporeling.base import check
from sporeling.lib import creation, updates


class Adam(_Nesterov):
    """A step of `nn.Adam`."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        beta1_power: _Number,
        beta2_power: _Number,
        lr: _Number,
        beta1: _Number,
        beta2: _Number,
        epsilon: _Number,
        gradient: Tensor,
    ) -> _Tensors:
        numbers = self._corrected(var, lr, beta1_power, beta2_power), beta1, beta2, epsilon
        return self._apply(updates.adam, (var, m, v), gradient, numbers, self.use_nesterov)


class AdamNoUpdateParam(_Nesterov):
    """Updates the averages of `nn.Adam`, and returns what should be added to the weight."""

    def __call__(
        self,
        m: Tensor,
        v: Tensor,
        beta1_power: _Number,
        beta2_power: _Number,
        lr: _Number,
        beta1: _Number,
        beta2: _Number,
        epsilon: _Number,
        gradient: Tensor,
    ) -> Tensor:
        numbers = self._corrected(m, lr, beta1_power, beta2_power), beta1, beta2, epsilon
        return self._apply(updates.adam, (creation.zeros_like(m), m, v), gradient, numbers, self.use_nesterov)[0]


class AdamWeightDecay(_Update):
    """A step of `nn.AdamWeightDecay`."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        lr: _Number,
        beta1: _Number,
        beta2: _Number,
        epsilon: _Number,
        decay: _Number,
        gradient: Tensor,
    ) -> _Tensors:
        rate, amount = self._numbers(var, lr, decay)
        return self._apply(updates.adam, (var, m, v), gradient, (rate, beta1, beta2, epsilon), False, rate * amount)


class FusedCastAdamWeightDecay(_Update):
    """A step of `nn.AdamWeightDecay` along `gradient / global_norm`, which may be of a narrower dtype than `var`."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        lr: _Number,
        beta1: _Number,
        beta2: _Number,
        epsilon: _Number,
        decay: _Number,
        gradient: Tensor,
        global_norm: _Number = 1.0,
    ) -> _Tensors:
        scaled = gradient / self._numbers(var, global_norm)[0]
        return AdamWeightDecay()(var, m, v, lr, beta1, beta2, epsilon, decay, scaled)


class ApplyAdamWithAmsgradV2(_Update):
    """A step of `nn.Adam` with `use_amsgrad`."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        vhat: Tensor,
        beta1_power: _Number,
        beta2_power: _Number,
        lr: _Number,
        beta1: _Number,
        beta2: _Number,
        epsilon: _Number,
        grad: Tensor,
    ) -> _Tensors:
        numbers = self._corrected(var, lr, beta1_power, beta2_power), beta1, beta2, epsilon
        return self._apply(updates.amsgrad, (var, m, v, vhat), grad, numbers)


class ApplyAdamWithAmsgrad(_Update):
    """Like `ApplyAdamWithAmsgradV2`, with fixed settings."""

    def __init__(
        self, beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-8, use_locking: bool = False
    ) -> None:
        super().__init__(use_locking)
        self.beta1, self.beta2 = check.number(self.name, "beta1", beta1), check.number(self.name, "beta2", beta2)
        self.epsilon = check.number(self.name, "epsilon", epsilon)

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        vhat: Tensor,
        beta1_power: _Number,
        beta2_power: _Number,
        lr: _Number,
        grad: Tensor,
    ) -> _Tensors:
        numbers = self._corrected(var, lr, beta1_power, beta2_power), self.beta1, self.beta2, self.epsilon
        return self._apply(updates.amsgrad, (var, m, v, vhat), grad, numbers)


class ApplyAdaMax(_Update):
    """A step of `nn.AdaMax`."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        beta1_power: _Number,
        lr: _Number,
        beta1: _Number,
        beta2: _Number,
        epsilon: _Number,
        grad: Tensor,
    ) -> _Tensors:
        rate, power = self._numbers(var, lr, beta1_power)
        return self._apply(updates.adamax, (var, m, v), grad, (rate / (1 - power), beta1, beta2, epsilon))


class FusedAdaFactor(_Update):
    """A step of `nn.AdaFactor`, along `gradient / global_norm`."""

    def __init__(
        self, enable_scale_parameter: bool = False, enable_first_moment: bool = False, enable_weight_decay: bool = False
    ) -> None:
        self.enable_scale_parameter = check.boolean(self.name, "enable_scale_parameter", enable_scale_parameter)
        self.enable_first_moment = check.boolean(self.name, "enable_first_moment", enable_first_moment)
        self.enable_weight_decay = check.boolean(self.name, "enable_weight_decay", enable_weight_decay)

    def __call__(
        self,
        epsilon: Sequence[float] | Tensor,
        clip_threshold: _Number,
        beta1: _Number,
        beta2: _Number,
        weight_decay: _Number,
        learning_rate: _Number,
        gradient: Tensor,
        param: Tensor,
        exp_avg: Tensor,
        exp_avg_sq_row: Tensor,
        exp_avg_sq_col: Tensor,
        exp_avg_sq: Tensor,
        global_norm: _Number = 1.0,
    ) -> Tensor:
        self._check((param, gradient))
        given = learning_rate, beta1, beta2, epsilon[0], epsilon[1], clip_threshold, weight_decay, global_norm
        rate, first, second, floor, least, threshold, decay, norm = self._numbers(param, *given)
        state = param, exp_avg, exp_avg_sq_row, exp_avg_sq_col, exp_avg_sq
        settings = (
            first if self.enable_first_moment else None,
            second,
            (floor, least),
            threshold,
            decay if self.enable_weight_decay else 0,
        )
        return updates.apply(updates.adafactor, state, gradient / norm, rate, *settings, self.enable_scale_parameter)[0]


class FusedAdaFactorWithGlobalNorm(FusedAdaFactor):
    """The same as `FusedAdaFactor`."""
