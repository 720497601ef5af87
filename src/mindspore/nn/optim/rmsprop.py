"""Descent scaled by the gradient's running root mean square."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.api import jit
from mindspore.common.tensor import Tensor
from mindspore.nn._settings import positive, real
from mindspore.nn.optim.optimizer import Optimizer, _Decay, _Parameters, _Rate
from sporeling.base import check
from sporeling.lib import updates


class RMSProp(Optimizer):
    """Divides the gradient by the root of its running square, which starts at 1; if `centered`, of its variance."""

    def __init__(
        self,
        params: _Parameters,
        learning_rate: _Rate = 0.1,
        decay: float = 0.9,
        momentum: float = 0.0,
        epsilon: float = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        loss_scale: float = 1.0,
        weight_decay: _Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.decay, self.momentum = real("RMSProp", "decay", decay), real("RMSProp", "momentum", momentum)
        self.epsilon = positive("RMSProp", "epsilon", epsilon)
        self.use_locking = check.boolean("RMSProp", "use_locking", use_locking)
        self.centered = check.boolean("RMSProp", "centered", centered)
        if centered:
            self.mg = self._filled("mean_grad")
        self.ms, self.moment = self._filled("mean_square", 1), self._filled("moment")

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        rule, extra = (updates.centered_rmsprop, [self.mg]) if self.centered else (updates.rmsprop, [])
        for (weight, gradient, rate), *state in zip(self._begin_step(gradients), self.ms, self.moment, *extra):
            updates.apply(rule, (weight, *state), gradient, rate, self.decay, self.momentum, self.epsilon)
