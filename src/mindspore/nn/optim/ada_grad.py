"""Descent scaled by all gradients so far."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import renamed
from mindspore.common.api import jit
from mindspore.common.tensor import Tensor
from mindspore.nn._settings import real
from mindspore.nn.optim.optimizer import Optimizer, _Decay, _Parameters, _Rate
from sporeling.base import check
from sporeling.lib import updates


class Adagrad(Optimizer):
    """Divides the gradient by the root of the sum of its squares so far, which starts at `accum`."""

    def __init__(
        self,
        params: _Parameters,
        accum: float = 0.1,
        learning_rate: _Rate = 0.001,
        update_slots: bool = True,
        loss_scale: float = 1.0,
        weight_decay: _Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.update_slots = check.boolean("Adagrad", "update_slots", update_slots)
        self.accum = self._filled("accum", real("Adagrad", "accum", accum))

    @jit
    @renamed(grads="gradients")
    def construct(self, gradients: Sequence[Tensor]) -> None:
        for (weight, gradient, rate), total in zip(self._begin_step(gradients), self.accum):
            updates.apply(updates.adagrad, (weight, total), gradient, rate, 0, self.update_slots)
