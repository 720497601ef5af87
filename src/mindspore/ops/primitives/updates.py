"""Single steps of optimizers, which write to their first arguments. `use_locking` never changes a result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.lib import creation, updates

_Number = float | Tensor
_Tensors = tuple[Tensor, ...]


class _Update(Primitive):
    def __init__(self, use_locking: bool = False) -> None:
        self.use_locking = check.boolean(self.name, "use_locking", use_locking)

    def _numbers(self, like: Tensor, *values: _Number) -> list[Tensor]:
        """Return settings as tensors without dimensions, so that a new value compiles nothing."""
        dtype = dtypes.widened(check.instance(self.name, "var", like, Tensor).dtype)
        numbers: list[Tensor] = [creation.as_tensor(value, dtype) for value in values]
        if any(number.size != 1 for number in numbers):
            shapes = [number.shape for number in numbers]
            raise ValueError(f"For '{self.name}', rates and other settings must be scalars, but got shapes {shapes}.")
        return [number.reshaped(()) for number in numbers]

    def _check(self, state: Sequence[Tensor]) -> None:
        for item in state:
            check.dtype(self.name, "var", check.instance(self.name, "var", item, Tensor).dtype, dtypes.NUMBERS)
            check.shape(self.name, "the state of var", item.shape, state[0].shape)

    def _apply(
        self, rule: updates.Rule, state: _Tensors, grad: Tensor, numbers: Sequence[_Number], *fixed: Any
    ) -> _Tensors:
        self._check(state)
        check.shape(self.name, "grad", check.instance(self.name, "grad", grad, Tensor).shape, state[0].shape)
        return updates.apply(rule, state, grad, *self._numbers(state[0], *numbers), *fixed)

    def _corrected(self, var: Tensor, lr: _Number, beta1_power: _Number, beta2_power: _Number) -> Tensor:
        return updates.bias_corrected(*self._numbers(var, lr, beta1_power, beta2_power))


class _Nesterov(_Update):
    def __init__(self, use_locking: bool = False, use_nesterov: bool = False) -> None:
        super().__init__(use_locking)
        self.use_nesterov = check.boolean(self.name, "use_nesterov", use_nesterov)


class ApplyGradientDescent(_Update):
    """Subtracts `alpha * delta` from `var`."""

    def __call__(self, var: Tensor, alpha: _Number, delta: Tensor) -> Tensor:
        return self._apply(updates.descent, (var,), delta, (alpha,))[0]


class ApplyProximalGradientDescent(_Update):
    """Subtracts `alpha * delta` from `var`, and shrinks it as the penalties `l1` and `l2` ask."""

    def __call__(self, var: Tensor, alpha: _Number, l1: _Number, l2: _Number, delta: Tensor) -> Tensor:
        return self._apply(updates.proximal_descent, (var,), delta, (alpha, l1, l2))[0]


class ApplyMomentum(_Nesterov):
    """A step of `nn.Momentum`, along the gradient times `gradient_scale`."""

    def __init__(self, use_nesterov: bool = False, use_locking: bool = False, gradient_scale: float = 1.0) -> None:
        super().__init__(use_locking, use_nesterov)
        self.gradient_scale = check.number(self.name, "gradient_scale", gradient_scale)

    def __call__(
        self, variable: Tensor, accumulation: Tensor, learning_rate: _Number, gradient: Tensor, momentum: _Number
    ) -> Tensor:
        scaled = gradient if self.gradient_scale == 1 else gradient * self.gradient_scale
        return self._apply(
            updates.momentum, (variable, accumulation), scaled, (learning_rate, momentum), self.use_nesterov
        )[0]


class FusedWeightScaleApplyMomentum(_Update):
    """A step of `nn.Momentum` along `(gradient + weight_decay * variable) * loss_scale`."""

    def __call__(
        self,
        weight_decay: _Number,
        loss_scale: _Number,
        variable: Tensor,
        accumulation: Tensor,
        learning_rate: _Number,
        gradient: Tensor,
        momentum: _Number,
    ) -> Tensor:
        decay, scale = self._numbers(variable, weight_decay, loss_scale)
        scaled = (gradient + variable * decay) * scale
        return self._apply(updates.momentum, (variable, accumulation), scaled, (learning_rate, momentum), False)[0]


class ApplyKerasMomentum(_Nesterov):
    """A step with momentum in which `accum` sums steps rather than gradients."""

    def __call__(self, var: Tensor, accum: Tensor, lr: _Number, grad: Tensor, momentum: _Number) -> _Tensors:
        return self._apply(updates.keras_momentum, (var, accum), grad, (lr, momentum), self.use_nesterov)


class SGD(_Update):
    """A step of `nn.SGD`. Where `stat` is positive, `accum` starts afresh."""

    def __init__(self, dampening: float = 0.0, weight_decay: float = 0.0, nesterov: bool = False) -> None:
        self.dampening = check.number("SGD", "dampening", dampening)
        self.weight_decay = check.number("SGD", "weight_decay", weight_decay)
        self.nesterov = check.boolean("SGD", "nesterov", nesterov)
        if nesterov and dampening:
            raise ValueError(f"For 'SGD', 'nesterov' needs a 'dampening' of 0, but got {dampening}.")

    def __call__(
        self,
        parameters: Tensor,
        gradient: Tensor,
        learning_rate: _Number,
        accum: Tensor,
        momentum: _Number,
        stat: Tensor,
    ) -> Tensor:
        decayed = gradient + parameters * self.weight_decay if self.weight_decay else gradient
        state = parameters, accum, stat
        return self._apply(updates.sgd, state, decayed, (learning_rate, momentum), self.dampening, self.nesterov)[0]


class ApplyAdadelta(_Update):
    """A step of `nn.Adadelta`."""

    def __call__(
        self,
        var: Tensor,
        accum: Tensor,
        accum_update: Tensor,
        lr: _Number,
        rho: _Number,
        epsilon: _Number,
        grad: Tensor,
    ) -> _Tensors:
        return self._apply(updates.adadelta, (var, accum, accum_update), grad, (lr, rho, epsilon))


class ApplyAdagradV2(_Update):
    """A step of `nn.Adagrad`, with `epsilon` added to the root. Without `update_slots`, `accum` stays as it is."""

    def __init__(self, epsilon: float, update_slots: bool = True) -> None:
        self.epsilon = check.number(self.name, "epsilon", epsilon)
        self.update_slots = check.boolean(self.name, "update_slots", update_slots)

    def __call__(self, var: Tensor, accum: Tensor, lr: _Number, grad: Tensor) -> _Tensors:
        return self._apply(updates.adagrad, (var, accum), grad, (lr,), self.epsilon, self.update_slots)


class ApplyAdagrad(ApplyAdagradV2):
    """A step of `nn.Adagrad`."""

    def __init__(self, update_slots: bool = True) -> None:
        super().__init__(0.0, update_slots)


class ApplyAdagradDA(_Update):
    """A step of Adagrad with dual averaging, which sets `var` from the sums of the gradients and their squares."""

    def __call__(
        self,
        var: Tensor,
        gradient_accumulator: Tensor,
        gradient_squared_accumulator: Tensor,
        grad: Tensor,
        lr: _Number,
        l1: _Number,
        l2: _Number,
        global_step: _Number,
    ) -> Tensor:
        state = var, gradient_accumulator, gradient_squared_accumulator
        return self._apply(updates.dual_averaging, state, grad, (lr, l1, l2, global_step))[0]


class ApplyProximalAdagrad(_Update):
    """A step of `nn.ProximalAdagrad`."""

    def __call__(self, var: Tensor, accum: Tensor, lr: _Number, l1: _Number, l2: _Number, grad: Tensor) -> _Tensors:
        return self._apply(updates.proximal_adagrad, (var, accum), grad, (lr, l1, l2))


class ApplyFtrl(_Update):
    """A step of `nn.FTRL`."""

    def __call__(
        self,
        var: Tensor,
        accum: Tensor,
        linear: Tensor,
        grad: Tensor,
        lr: _Number,
        l1: _Number,
        l2: _Number,
        lr_power: _Number,
    ) -> Tensor:
        return self._apply(updates.ftrl, (var, accum, linear), grad, (lr, l1, l2, lr_power))[0]


class ApplyRMSProp(_Update):
    """A step of `nn.RMSProp`."""

    def __call__(
        self,
        var: Tensor,
        mean_square: Tensor,
        moment: Tensor,
        learning_rate: _Number,
        grad: Tensor,
        decay: _Number,
        momentum: _Number,
        epsilon: _Number,
    ) -> Tensor:
        return self._apply(
            updates.rmsprop, (var, mean_square, moment), grad, (learning_rate, decay, momentum, epsilon)
        )[0]


class ApplyCenteredRMSProp(_Update):
    """A step of `nn.RMSProp` with `centered`."""

    def __call__(
        self,
        var: Tensor,
        mean_gradient: Tensor,
        mean_square: Tensor,
        moment: Tensor,
        grad: Tensor,
        learning_rate: _Number,
        decay: _Number,
        momentum: _Number,
        epsilon: _Number,
    ) -> Tensor:
        state = var, mean_square, moment, mean_gradient
        return self._apply(updates.centered_rmsprop, state, grad, (learning_rate, decay, momentum, epsilon))[0]


class ApplyAddSign(_Update):
    """Steps by `lr * grad * (alpha + sign_decay * s)`, where `s` tells if `grad` and its average `m` agree in sign."""

    def __call__(
        self, var: Tensor, m: Tensor, lr: _Number, alpha: _Number, sign_decay: _Number, beta: _Number, grad: Tensor
    ) -> _Tensors:
        return self._apply(updates.signed, (var, m), grad, (lr, alpha, sign_decay, beta), False)


class ApplyPowerSign(_Update):
    """Like `ApplyAddSign`, with the factor `exp(logbase * sign_decay * s)`."""

    def __call__(
        self, var: Tensor, m: Tensor, lr: _Number, logbase: _Number, sign_decay: _Number, beta: _Number, grad: Tensor
    ) -> _Tensors:
        return self._apply(updates.signed, (var, m), grad, (lr, logbase, sign_decay, beta), True)


class LARSUpdate(_Update):
    """Returns the gradient as `nn.LARS` scales it. `norm_weight` and `norm_gradient` are sums of squares."""

    def __init__(self, epsilon: float = 1e-5, hyperpara: float = 0.001, use_clip: bool = False) -> None:
        self.epsilon = check.number(self.name, "epsilon", epsilon)
        self.hyperpara = check.number(self.name, "hyperpara", hyperpara)
        self.use_clip = check.boolean(self.name, "use_clip", use_clip)

    def __call__(
        self,
        weight: Tensor,
        gradient: Tensor,
        norm_weight: Tensor,
        norm_gradient: Tensor,
        weight_decay: _Number,
        learning_rate: _Number,
    ) -> Tensor:
        self._check((weight, gradient))
        size, slope, decay, rate = self._numbers(weight, norm_weight, norm_gradient, weight_decay, learning_rate)
        settings = decay, rate if self.use_clip else None, self.hyperpara, self.epsilon
        return updates.lars_gradient(weight, gradient, (size, slope), *settings)
