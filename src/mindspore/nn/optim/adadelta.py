"""Descent that sets its own step size."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import renamed
from mindspore.common.api import jit
from mindspore.common.tensor import Tensor
from mindspore.nn._settings import real
from mindspore.nn.optim.optimizer import Optimizer, _Decay, _Parameters, _Rate
from sporeling.lib import updates


class Adadelta(Optimizer):
    """Scales the gradient by the ratio of two running root mean squares: the step's over its own."""

    def __init__(
        self,
        params: _Parameters,
        learning_rate: _Rate = 1.0,
        rho: float = 0.9,
        epsilon: float = 1e-6,
        loss_scale: float = 1.0,
        weight_decay: _Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.rho, self.epsilon = real("Adadelta", "rho", rho, 0, 1, "[]"), real("Adadelta", "epsilon", epsilon)
        self.accum, self.accum_update = self._filled("accum"), self._filled("accum_update")

    @jit
    @renamed(grads="gradients")
    def construct(self, gradients: Sequence[Tensor]) -> None:
        for (weight, gradient, rate), *state in zip(self._begin_step(gradients), self.accum, self.accum_update):
            updates.apply(updates.adadelta, (weight, *state), gradient, rate, self.rho, self.epsilon)
