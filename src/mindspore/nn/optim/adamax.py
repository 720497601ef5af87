"""Adam with the maximum norm."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.api import jit
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.optim.adam import _TwoMoments
from mindspore.nn.optim.optimizer import _Decay, _Parameters, _Rate
from sporeling.lib import updates
from sporeling.lib.subscripts import assign


class AdaMax(_TwoMoments):
    """Like `Adam`, but divides by the largest magnitude of the gradient so far, which decays by `beta2`."""

    def __init__(
        self,
        params: _Parameters,
        learning_rate: _Rate = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        weight_decay: _Decay = 0.0,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._set_decay_rates(beta1, beta2, eps)
        self.beta1_power = Parameter([1.0], "beta1_power")
        self.moment1, self.moment2 = self._filled("moment1"), self._filled("moment2")

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        steps = self._begin_step(gradients)
        assign(self.beta1_power, self.beta1_power * self.beta1)
        for (weight, gradient, rate), *state in zip(steps, self.moment1, self.moment2):
            settings = rate / (1 - self.beta1_power), self.beta1, self.beta2, self.eps
            updates.apply(updates.adamax, (weight, *state), gradient, *settings)
