"""Layer-wise adaptive moments, for large batches."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.api import jit
from mindspore.common.tensor import Tensor
from mindspore.nn.optim.adam import _TwoMoments
from mindspore.nn.optim.optimizer import _Decay, _Parameters, _Rate
from sporeling.lib import updates


class Lamb(_TwoMoments):
    """Takes Adam's step with decoupled weight decay, scaled for each parameter to be in proportion to its norm."""

    def __init__(
        self,
        params: _Parameters,
        learning_rate: _Rate,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-6,
        weight_decay: _Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self._set_decay_rates(beta1, beta2, eps)
        self.params, self.moments1, self.moments2 = self.parameters, self._filled("lamb_m"), self._filled("lamb_v")

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        decays, steps = self._decays(), self._begin_step(gradients, decay=False)
        for (weight, gradient, rate), decay, *state in zip(steps, decays, self.moments1, self.moments2):
            settings = rate, self.beta1, self.beta2, self.eps, 0 if decay is None else decay, self.global_step
            updates.apply(updates.lamb, (weight, *state), gradient, *settings)
