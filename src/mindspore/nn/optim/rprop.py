"""Resilient backpropagation."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.api import jit
from mindspore.common.tensor import Tensor
from mindspore.nn.optim._shared import rprop_settings
from mindspore.nn.optim.optimizer import Optimizer, _Decay, _Parameters, _Rate
from sporeling.lib import logic, updates


class Rprop(Optimizer):
    """Steps by a size for each element, which `etas` grow while the gradient keeps its sign and shrink if it turns."""

    def __init__(
        self,
        params: _Parameters,
        learning_rate: _Rate = 0.1,
        etas: tuple[float, float] = (0.5, 1.2),
        step_sizes: tuple[float, float] = (1e-6, 50.0),
        weight_decay: _Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        (self.etaminus, self.etaplus), (self.step_size_min, self.step_size_max) = rprop_settings(etas, step_sizes)
        self.prev, self.step_size = self._filled("prev"), self._filled("step_size")

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        is_first = logic.equal(self.global_step, 0)
        settings = is_first, (self.etaminus, self.etaplus), (self.step_size_min, self.step_size_max)
        for (weight, gradient, rate), *state in zip(self._begin_step(gradients), self.prev, self.step_size):
            updates.apply(updates.rprop, (weight, *state), gradient, rate, *settings)
