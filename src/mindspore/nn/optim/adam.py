"""Adaptive moment estimation."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mindspore._arguments import renamed
from mindspore.common.api import jit
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn._settings import positive, real
from mindspore.nn.optim.optimizer import Optimizer, _Decay, _Parameters, _Rate
from sporeling.base import check
from sporeling.lib import creation, updates
from sporeling.lib.subscripts import assign


class _TwoMoments(Optimizer):
    """An optimizer that averages the gradient and its magnitude."""

    def _set_decay_rates(self, beta1: float, beta2: float, eps: float) -> None:
        op = type(self).__name__
        # Their powers are kept in float32, and the correction for the start must use the same numbers.
        self.beta1 = float(np.float32(real(op, "beta1", beta1, 0, 1)))
        self.beta2 = float(np.float32(real(op, "beta2", beta2, 0, 1)))
        self.eps = positive(op, "eps", eps)


class Adam(_TwoMoments):
    """Steps by the gradient's running mean over the root of its running square, both corrected for their start at 0.

    `eps` is added to the uncorrected root. `use_amsgrad` divides by the largest root so far. Gradients are dense and
    state stays with the weights, so `use_lazy` and `use_offload` change nothing.
    """

    _power_shape: tuple[int, ...] = ()

    @renamed(lr="learning_rate")
    def __init__(
        self,
        params: _Parameters,
        learning_rate: _Rate = 1e-3,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        use_locking: bool = False,
        use_nesterov: bool = False,
        weight_decay: _Decay = 0.0,
        loss_scale: float = 1.0,
        use_amsgrad: bool = False,
        *,
        use_lazy: bool = False,
        use_offload: bool = False,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        op = type(self).__name__
        self._set_decay_rates(beta1, beta2, eps)
        self.use_locking = check.boolean(op, "use_locking", use_locking)
        self.use_nesterov = check.boolean(op, "use_nesterov", use_nesterov)
        self.use_amsgrad = check.boolean(op, "use_amsgrad", use_amsgrad)
        self.use_lazy = check.boolean(op, "use_lazy", use_lazy)
        self.use_offload = check.boolean(op, "use_offload", use_offload)
        one: Tensor = creation.full(self._power_shape, 1.0)
        self.beta1_power, self.beta2_power = Parameter(one, "beta1_power"), Parameter(one, "beta2_power")
        self.moment1, self.moment2 = self._filled("moment1"), self._filled("moment2")
        if use_amsgrad:
            self.vhat = self._filled("vhat")

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        steps = self._begin_step(gradients)
        assign(self.beta1_power, self.beta1_power * self.beta1)
        assign(self.beta2_power, self.beta2_power * self.beta2)
        rule, extra = (updates.amsgrad, [self.vhat]) if self.use_amsgrad else (updates.adam, [])
        for (weight, gradient, rate), *state in zip(steps, self.moment1, self.moment2, *extra):
            rate = updates.bias_corrected(rate, self.beta1_power, self.beta2_power)
            updates.apply(rule, (weight, *state), gradient, rate, self.beta1, self.beta2, self.eps, self.use_nesterov)


class AdamOffload(Adam):
    """Adam under the name that asks for updates on the host, which does not change results."""

    _power_shape = (1,)


class AdamWeightDecay(_TwoMoments):
    """Adam without bias correction, whose weights lose `learning_rate * weight_decay` of themselves at each step."""

    def __init__(
        self,
        params: _Parameters,
        learning_rate: _Rate = 1e-3,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-6,
        weight_decay: _Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self._set_decay_rates(beta1, beta2, eps)
        self.moments1, self.moments2 = self._filled("adam_m"), self._filled("adam_v")

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        decays, steps = self._decays(), self._begin_step(gradients, decay=False)
        for (weight, gradient, rate), decay, *state in zip(steps, decays, self.moments1, self.moments2):
            settings = rate, self.beta1, self.beta2, self.eps, False, None if decay is None else rate * decay
            updates.apply(updates.adam, (weight, *state), gradient, *settings)
