"""Stochastic gradient descent."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.api import jit
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.optim._shared import check_nesterov
from mindspore.nn.optim.optimizer import Optimizer, _Decay, _Parameters, _Rate
from sporeling.base import check
from sporeling.lib import updates


class SGD(Optimizer):
    """Steps along `velocity = momentum * velocity + (1 - dampening) * gradient`, which starts as the first gradient."""

    def __init__(
        self,
        params: _Parameters,
        learning_rate: _Rate = 0.1,
        momentum: float = 0.0,
        dampening: float = 0.0,
        weight_decay: _Decay = 0.0,
        nesterov: bool = False,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.momentum = Parameter(check.number("SGD", "momentum", momentum, 0), "momentum")
        self.dampening = check.number("SGD", "dampening", dampening, 0)
        self.nesterov = check_nesterov("SGD", nesterov, momentum, dampening)
        self.accum, self.stat = self._filled("accum"), self._filled("stat", 1)

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        for (weight, gradient, rate), *state in zip(self._begin_step(gradients), self.accum, self.stat):
            updates.apply(updates.sgd, (weight, *state), gradient, rate, self.momentum, self.dampening, self.nesterov)
