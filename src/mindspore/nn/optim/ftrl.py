"""Follow the regularized leader."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import renamed
from mindspore.common.api import jit
from mindspore.common.tensor import Tensor
from mindspore.nn._settings import real
from mindspore.nn.optim.optimizer import Optimizer, _Decay, _Parameters, _Rate
from sporeling.base import check
from sporeling.lib import updates


class FTRL(Optimizer):
    """Sets each weight to the best for all gradients so far under the penalties `l1` and `l2`, which makes many 0."""

    def __init__(
        self,
        params: _Parameters,
        initial_accum: float = 0.1,
        learning_rate: _Rate = 0.001,
        lr_power: float = -0.5,
        l1: float = 0.0,
        l2: float = 0.0,
        use_locking: bool = False,
        loss_scale: float = 1.0,
        weight_decay: _Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        if isinstance(learning_rate, int | float):
            check.number("FTRL", "learning_rate", learning_rate, 0, ends="()")
        self.lr, self.lr_power = learning_rate, real("FTRL", "lr_power", lr_power, float("-inf"), 0, "(]")
        self.l1, self.l2 = real("FTRL", "l1", l1), real("FTRL", "l2", l2)
        if not self.is_group:  # Compat: FTRL decays parameters whatever their names.
            self.decay_flags, self.exec_weight_decay = (True,) * self.param_length, weight_decay != 0
        self.use_locking = check.boolean("FTRL", "use_locking", use_locking)
        self.moments = self._filled("moments", real("FTRL", "initial_accum", initial_accum))
        self.linear = self._filled("linear")

    @jit
    @renamed(grads="gradients")
    def construct(self, gradients: Sequence[Tensor]) -> None:
        for (weight, gradient, rate), *state in zip(self._begin_step(gradients), self.moments, self.linear):
            updates.apply(updates.ftrl, (weight, *state), gradient, rate, self.l1, self.l2, self.lr_power)
