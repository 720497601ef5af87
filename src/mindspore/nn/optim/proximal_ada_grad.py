"""Adagrad with L1 and L2 penalties."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import renamed
from mindspore.common.api import jit
from mindspore.common.tensor import Tensor
from mindspore.nn._settings import real
from mindspore.nn.optim.optimizer import Optimizer, _Decay, _Parameters, _Rate
from sporeling.base import check
from sporeling.lib import updates


class ProximalAdagrad(Optimizer):
    """Takes Adagrad's step, then shrinks the weights as the penalties `l1` and `l2` ask."""

    def __init__(
        self,
        params: _Parameters,
        accum: float = 0.1,
        learning_rate: _Rate = 0.001,
        l1: float = 0.0,
        l2: float = 0.0,
        use_locking: bool = False,
        loss_scale: float = 1.0,
        weight_decay: _Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.l1, self.l2 = real("ProximalAdagrad", "l1", l1), real("ProximalAdagrad", "l2", l2)
        self.use_locking = check.boolean("ProximalAdagrad", "use_locking", use_locking)
        self.accum = self._filled("accum", real("ProximalAdagrad", "accum", accum))

    @jit
    @renamed(grads="gradients")
    def construct(self, gradients: Sequence[Tensor]) -> None:
        for (weight, gradient, rate), total in zip(self._begin_step(gradients), self.accum):
            updates.apply(updates.proximal_adagrad, (weight, total), gradient, rate, self.l1, self.l2)
