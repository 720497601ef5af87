"""Gradient descent with momentum."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.api import jit
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn._settings import real
from mindspore.nn.optim.optimizer import Optimizer, _Decay, _Parameters, _Rate
from sporeling.base import check
from sporeling.lib import updates


class Momentum(Optimizer):
    """Steps along `velocity = momentum * velocity + gradient`, or with `use_nesterov` along its next value."""

    def __init__(
        self,
        params: _Parameters,
        learning_rate: _Rate,
        momentum: float,
        weight_decay: _Decay = 0.0,
        loss_scale: float = 1.0,
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.momentum = Parameter(real("Momentum", "momentum", momentum), "momentum")
        self.use_nesterov = check.boolean("Momentum", "use_nesterov", use_nesterov)
        self.params, self.moments = self.parameters, self._filled("moments")

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        for (weight, gradient, rate), velocity in zip(self._begin_step(gradients), self.moments):
            updates.apply(updates.momentum, (weight, velocity), gradient, rate, self.momentum, self.use_nesterov)
